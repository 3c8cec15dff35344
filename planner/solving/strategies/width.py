"""Best-first width search, first on single facts and then on pairs."""

from planner.heuristics.additive import ff
from planner.heuristics.heuristic import UNIT_COSTS
from planner.search.width import WidthSearch
from planner.solving.run import Run, Steps
from planner.solving.strategies.shortening import shortened


def width_steps(run: Run) -> Steps:
    for width in (1, 2):
        heuristic = ff(run.workspace, run.meter, UNIT_COSTS)
        yield from run.follow(WidthSearch(run.problem, run.meter, heuristic, width=width))


def bfws(run: Run) -> Steps:
    return shortened(run, width_steps(run))
