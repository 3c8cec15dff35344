"""The textbook's strategies, which try actions in the order of the domain."""

from __future__ import annotations

from planner.search.eager import BestFirst
from planner.solving.estimates import chosen_heuristic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.heuristics.heuristic import Heuristic
    from planner.solving.run import Run, Steps

DEFAULT_WEIGHT = 2
WEIGHT_DENOMINATOR = 1000


def best_first(
    run: Run,
    heuristic: Heuristic | None = None,
    cost_weight: int = 1,
    estimate_weight: int = 1,
    by_depth: bool = False,
) -> Steps:
    options, space, meter = run.options, run.space, run.meter
    order = heuristic, cost_weight, estimate_weight, by_depth
    admissible = heuristic is None or heuristic.admissible
    promises = admissible and cost_weight == estimate_weight == 1 and not by_depth
    needs_graph = options.top is not None or (promises and not run.scale.exact)
    if not (needs_graph or options.bounded):
        return run.follow(BestFirst(space, meter, *order, in_domain_order=True))
    from planner.search.bounded import Layered
    from planner.solving.answers import cheapest_plans, lengths

    if needs_graph:
        return cheapest_plans(run, heuristic)
    return run.follow(Layered(space, meter, lengths(options), *order))


def breadth_first(run: Run) -> Steps:
    return best_first(run, by_depth=not run.ground.scale.uniform)


def uniform_cost(run: Run) -> Steps:
    return best_first(run)


def greedy(run: Run) -> Steps:
    return best_first(run, chosen_heuristic(run, run.meter, "ff"), 0)


def greedy_preferred(run: Run) -> Steps:
    heuristic = chosen_heuristic(run, run.meter, "ff")
    return run.follow(
        BestFirst(run.space, run.meter, heuristic, 0, in_domain_order=True, prefers=True)
    )


def astar(run: Run) -> Steps:
    return best_first(run, chosen_heuristic(run, run.meter, "lmcut"))


def weighted_astar(run: Run) -> Steps:
    weight = DEFAULT_WEIGHT if run.options.weight is None else run.options.weight
    heuristic = chosen_heuristic(run, run.meter, "ff")
    return best_first(run, heuristic, WEIGHT_DENOMINATOR, round(weight * WEIGHT_DENOMINATOR))


def hill_climbing(run: Run, enforced: bool = False) -> Steps:
    from planner.search.hill_climbing import Climbing

    heuristic = chosen_heuristic(run, run.meter, "ff")
    return run.follow(Climbing(run.space, run.meter, heuristic, enforced))


def enforced_hill_climbing(run: Run) -> Steps:
    return hill_climbing(run, enforced=True)


def backward(run: Run) -> Steps:
    from planner.search.backward import Backward
    from planner.solving.improvement import proved_exactly

    for plan in run.follow(Backward(run.space, run.meter)):
        if plan is not None:
            run.offer(plan)
    yield from proved_exactly(run)
