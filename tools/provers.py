"""Runs each way to prove that there is no plan by itself, for `differential --provers`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count
from unittest.mock import patch

from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.grounding.ground import ground
from planner.proving.refuter import PAIR_KINDS, SINGLE_KINDS, Refuter
from planner.solving.options import Options
from planner.solving.solve import Solver
from planner.solving.strategies import symbolic
from planner.solving.tables import PARTS
from planner.transforms.h2_pruning import prune_by_h2
from tools.random_puzzles import puzzle_task
from tools.random_stocks import stock_task
from tools.random_tasks import OddTask, odd_task
from tools.reference import explore, task_from

PROVED, FOUND, SILENT = "proved", "found a plan", "said nothing"
SEARCHES = ("supply", "exhaustion", "symbolic reachability")
ALLOWANCE = 100_000_000
FEW_NODES = 1 << 16  # A table of the usual size takes longer to make than these tasks do to search.
DRAWS = 1000  # The seeds that each case may draw from.


def texts_case(texts: tuple[str, str], *features: str) -> OddTask:
    task = task_from(*texts)
    return OddTask(features, *texts, task, explore(task))


def prover_case(seed: int) -> OddTask:
    """It has a plan just if the seed is even. Three in four are puzzles."""
    makers: list[Callable[[int], OddTask]] = [lambda n: texts_case(puzzle_task(n))] * 6
    makers += [odd_task, lambda n: texts_case(stock_task(n))]
    kind = seed // 2 % len(makers)
    cases = (makers[kind](6 * draw + kind) for draw in count(seed * DRAWS))
    return next(case for case in cases if bool(case.graph.goals) == (seed % 2 == 0))


def verdicts(case: OddTask, seed: int) -> Iterator[tuple[str, str]]:
    """The invariants get the task with all its operators, or only the useful ones, by turns."""
    grounded = ground(case.task, keep_all_plans=seed // 16 % 2 == 0)
    if not grounded.goal_reachable:
        yield "grounding", PROVED
        return
    pruned = prune_by_h2(grounded, Meter(), ALLOWANCE) if seed // 32 % 2 else None
    task = pruned.task if pruned and pruned.task.goal_reachable else grounded
    yield "limits", PROVED if Refuter(task, Meter()).by_limits() else SILENT
    for kind in SINGLE_KINDS + PAIR_KINDS:
        yield kind, PROVED if Refuter(task, Meter()).by_counts([kind], ALLOWANCE) else SILENT
    for part in SEARCHES:
        yield part, _search(case, grounded, part)


def _search(case: OddTask, grounded: GroundTask, part: str) -> str:
    solver = Solver(case.task, Options())
    run = solver.run_on(grounded)
    with patch.object(symbolic, "FIRST_NODES", FEW_NODES):
        plan = next((plan for plan in PARTS[part](run) if plan is not None), None)
    if plan is not None:
        solver.referee.validate_operators(plan)
    return FOUND if plan is not None else PROVED if run.bounds.unsolvable else SILENT
