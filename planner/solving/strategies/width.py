"""Best-first width search: quick and incomplete at first, and then complete (dual-BFWS)."""

from planner.heuristics.additive import ff
from planner.heuristics.heuristic import UNIT_COSTS
from planner.heuristics.landmarks import landmark_count
from planner.heuristics.novel_first import NovelFirst
from planner.heuristics.novelty import Novelty
from planner.search.lazy import LazySearch
from planner.search.width import WidthSearch
from planner.solving.bounds import INFINITY
from planner.solving.run import Run, Steps
from planner.solving.strategies.shortening import shortened

FIRST_PHASE = 100_000_000  # The work that each of its searches may take, if there is a second.
FIRST_PHASE_PER_SIZE = 1000


def width_steps(run: Run, budget: float = INFINITY) -> Steps:
    """First on single facts, and then on pairs."""
    for width in (1, 2):
        heuristic = ff(run.workspace, run.meter, UNIT_COSTS)
        search = WidthSearch(run.problem, run.meter, heuristic, width=width)
        yield from run.follow(search, budget=budget)
        del search


def novel_landmarks(run: Run) -> Steps:
    """Lazy search that takes turns by FF, and by novelty among states with as many landmarks left.

    It drops no state (after Corrêa and Seipp 2025).
    """
    workspace, meter = run.workspace, run.meter
    heuristic = ff(workspace, meter, UNIT_COSTS)
    novelty = Novelty(run.task, heuristic.relaxation.is_needed, meter, pairs=False)
    second = NovelFirst(landmark_count(workspace, meter, UNIT_COSTS), novelty)
    return run.follow(LazySearch(run.problem, meter, heuristic, second=second))


def both_phases(run: Run) -> Steps:
    yield from width_steps(run, FIRST_PHASE + FIRST_PHASE_PER_SIZE * run.task.size)
    yield from novel_landmarks(run)


def bfws(run: Run) -> Steps:
    return shortened(run, both_phases(run))
