"""Makes a first plan better, for work in proportion to what it took to find."""

from __future__ import annotations

from planner.containers.arrays import ints
from planner.containers.meter import Meter
from planner.model.errors import LimitError
from planner.search.best_first import BestFirst
from planner.solving import estimates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.heuristics.heuristic import Heuristic
    from planner.solving.run import Run, Steps


def try_exhaustively(run: Run, budget: float, heuristic: Heuristic | None = None) -> None:
    """Settles the run, if A* can within the budget."""
    for plan in run.follow(BestFirst(run.space, Meter(run.tick), heuristic), budget):
        if plan is not None:
            run.offer(plan)


def shorten(run: Run, plan: list[int], meter: Meter) -> list[int]:
    from planner.search.elimination import Eliminator

    operators = ints(plan)
    Eliminator(run.space, meter, operators).shorten()
    return operators.tolist()


def polished(run: Run, thorough: bool = True) -> Steps:
    """Gives the best plan, improved. A limit or an interruption does not lose it."""
    if run.best is None:
        return
    run.phase = "improving"
    try:
        if not run.settled or not run.ground.scale.uniform:
            shorter = shorten(run, run.best, run.meter)
            run.offer(shorter)
            run.best = shorter
        if thorough and not run.settled:
            try_exhaustively(run, 1_000_000, estimates.lmcut(run, run.meter))
    except (LimitError, MemoryError):
        pass
    except KeyboardInterrupt:
        yield run.best
        raise
    yield run.best
