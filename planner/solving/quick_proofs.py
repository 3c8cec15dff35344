"""Short searches that settle an easy task, before or after a portfolio."""

from __future__ import annotations

from planner.model.errors import UnsupportedError
from planner.search.eager import BestFirst
from planner.solving import estimates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.solving.run import Run

TINY = 200_000  # Work: about a fifth of a millisecond.
SMALL_SPACE = 2**30  # In combinations of values, of which few are usually reachable.


def has_small_space(run: Run) -> bool:
    return _combinations(run) <= SMALL_SPACE and run.ground.numerics.slot_count <= 4


def _combinations(run: Run) -> int:
    """Of the variables' values, or some number past SMALL_SPACE."""
    starts = run.ground.first_fact
    combinations = 1
    for variable in range(min(run.ground.basic_count, 32)):
        combinations *= starts[variable + 1] - starts[variable]
    return combinations


def try_exhaustively(run: Run, budget: float, search: BestFirst) -> None:
    """Settles the run, if this A* can within the budget."""
    try:
        for plan in run.follow(search, budget):
            if plan is not None:
                run.offer(plan)
    except UnsupportedError:
        pass  # A number has overflowed, in a state that other searches may never meet.


def try_if_tiny(run: Run) -> None:
    """A blind search may be over before a heuristic could even be imported."""
    if run.ground.size < TINY // 100:
        try_exhaustively(run, TINY, BestFirst(run.space, run.meter))
    elif _combinations(run) <= run.ground.size and not run.ground.numerics.slot_count:
        # The task spells out its states, as a map does. On a long path, heuristics are quadratic.
        try_exhaustively(run, 100 * run.ground.size, BestFirst(run.space, run.meter))


def try_lmcut(run: Run, budget: int) -> None:
    """Unless a few evaluations, each of many passes over the task, would use up the budget."""
    passes = max(len(run.ground.goal) + 10, len(run.best or ()))
    if not run.settled and run.ground.size * passes < budget:
        search = BestFirst(run.space, run.meter, estimates.lmcut(run, run.meter))
        try_exhaustively(run, budget, search)
