"""The short searches that may settle a small task before a portfolio has been imported."""

from __future__ import annotations

from planner.ground_task.task import GroundTask
from planner.search.eager import EagerSearch
from planner.solving.run import Run
from planner.solving.tables import HEURISTICS

TINY = 200_000  # Work: about a fifth of a millisecond, which is what an import takes.
WORK_PER_SIZE = 100
SMALL_SPACE = 2**30  # In combinations of values, of which few are usually reachable.
FEW_SLOTS = 4


def has_small_space(task: GroundTask) -> bool:
    return _combinations(task) <= SMALL_SPACE and task.numerics.slot_count <= FEW_SLOTS


def _combinations(task: GroundTask) -> int:
    """Of the variables' values, or some number past SMALL_SPACE."""
    combinations = 1
    for variable in range(min(task.basic_count, SMALL_SPACE.bit_length() + 1)):
        combinations *= task.first_fact[variable + 1] - task.first_fact[variable]
    return combinations


def try_to_settle(run: Run, search: EagerSearch, budget: float) -> None:
    """With this A*, if it can within the budget."""
    run.try_all(run.follow(search, budget=budget))


def try_if_tiny(run: Run) -> None:
    task = run.task
    if task.size * WORK_PER_SIZE < TINY:
        try_to_settle(run, EagerSearch(run.problem, run.meter), TINY)
    elif _combinations(task) <= task.size and not task.numerics.slot_count:
        # The task spells out its states, as a map does. On a long path, heuristics are quadratic.
        try_to_settle(run, EagerSearch(run.problem, run.meter), WORK_PER_SIZE * task.size)


def try_lmcut(run: Run, budget: int) -> None:
    """Unless a few evaluations, each of many passes over the task, would use up the budget."""
    passes = max(len(run.task.goal) + 10, len(run.bounds.best or ()))
    if not run.bounds.settled and run.task.size * passes < budget:
        heuristic = HEURISTICS["lmcut"].build(run.workspace, run.meter)
        try_to_settle(run, EagerSearch(run.problem, run.meter, heuristic), budget)
