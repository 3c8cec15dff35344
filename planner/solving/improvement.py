"""Ways to a cheaper plan, once there is one. Each looks only below the best cost known."""

from __future__ import annotations

from planner.containers.arrays import ints
from planner.containers.meter import Meter
from planner.heuristics.heuristic import COSTS_PLUS_ONE, UNIT_COSTS
from planner.model.errors import UnsupportedError
from planner.solving import estimates
from planner.solving.portfolio import Member, Portfolio
from planner.solving.quick_proofs import has_small_space, try_exhaustively, try_lmcut

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.solving.run import Run, Steps

WEIGHTS = (5, 3, 2, 1)
# Budgets of work. A million is about a millisecond.
BLINK = 20_000_000
GLANCE = 600_000
LEAST_POLISH = 2_000_000


def shorten_best(run: Run) -> None:
    from planner.improving.action_elimination import Eliminator

    run.secure()
    if run.best is not None and not (run.settled and run.ground.scale.uniform):
        operators = ints(run.best)
        try:
            Eliminator(run.exact_space, run.meter, operators).shorten()
        finally:
            run.offer(operators.tolist())


def neighbourhoods(run: Run, meter: Meter) -> Steps:
    from planner.improving.neighbourhood import Neighbourhood

    searched = None
    while run.best is not None and run.best is not searched:
        searched = run.best
        for plan in run.follow(Neighbourhood(run.space, meter, ints(searched))):
            yield plan
            if run.best is not searched:
                break


def restarts(run: Run, meter: Meter) -> Steps:
    """Greedy, then ever less so (Richter, Thayer and Ruml 2010). The last search is complete."""
    from planner.search.lazy import Deferred

    uniform = run.ground.scale.uniform
    costs = UNIT_COSTS if uniform else COSTS_PLUS_ONE
    step = max(run.ground.operators.costs.tolist(), default=1) if uniform else 1

    def search(cost_weight: int, estimate_weight: int) -> Steps:
        heuristic = estimates.ff(run, meter, costs)
        second = estimates.landmarks(run, meter, UNIT_COSTS) if uniform else None
        return run.follow(
            Deferred(run.space, meter, heuristic, second, None, False, cost_weight, estimate_weight)
        )

    yield from search(0, 1)
    for weight in WEIGHTS:
        yield from search(1, weight * step)
    while not run.settled:
        yield from search(1, step)


def cheaper_plans(portfolio: Portfolio, budget: float = float("inf")) -> Steps:
    run = portfolio.run
    for plan in portfolio.plans(budget):
        if plan is not None and run.offer(plan):
            shorten_best(run)
            yield run.best


def _polish(run: Run) -> None:
    """Spends a little work, in proportion to what the first plan took."""
    budget = LEAST_POLISH + run.meter.work // 8
    try_lmcut(run, GLANCE)
    if not run.settled and has_small_space(run):
        from planner.solving.pruning import pruned_astar

        try_exhaustively(
            run, BLINK, pruned_astar(run, run.meter, estimates.scp(run, run.meter), BLINK)
        )
    if not run.settled:
        members = [Member(restarts), Member(neighbourhoods, 0.5)]
        for _ in cheaper_plans(Portfolio(run, members), budget):
            pass
    if not (run.finished or run.scale.exact):
        from planner.solving.exact import prove_best

        # No other search looks for gains, so this one always gets a blink for them.
        budget += BLINK * (has_small_space(run) or run.scale.gains)
        for _ in cheaper_plans(Portfolio(run, [Member(prove_best)]), budget):
            pass


def polished(run: Run, thorough: bool = True) -> Steps:
    """Gives the best plan, improved."""
    if run.best is None:
        return
    run.phase = "improving"
    try:
        shorten_best(run)
        if thorough and not run.finished:
            before = run.best
            _polish(run)
            if run.settled and run.best is not before:
                shorten_best(run)
    except UnsupportedError:
        pass  # A number has grown too large, in a state that the plan in hand does not pass.
    yield run.best


def proved_exactly(run: Run) -> Steps:
    """Follows a search that has a plan of the lowest search cost, and gives one that is optimal."""
    if run.best is not None and not run.finished:
        from planner.solving.exact import prove_best

        run.secure()
        yield from last_of(run, prove_best(run, run.meter))
    else:
        yield run.best


def last_of(run: Run, steps: Steps) -> Steps:
    """Offers each plan, and gives only the best."""
    for plan in steps:
        if plan is not None:
            run.offer(plan)
        yield None
    yield run.best
