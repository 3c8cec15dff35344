"""The textbook's best-first searches and hill climbing. They try actions in the domain's order."""

from planner.heuristics.heuristic import Heuristic
from planner.search.eager import EagerSearch
from planner.search.hill_climbing import HillClimbing
from planner.search.preferring import PreferringSearch
from planner.solving.run import Run, Steps
from planner.solving.tables import PARTS, chosen_heuristic

DEFAULT_WEIGHT = 2
WEIGHT_DENOMINATOR = 1000  # Weights are whole numbers, so a user's counts to three decimals.


def best_first(
    run: Run,
    heuristic: Heuristic | None = None,
    *,
    cost_weight: int = 1,
    estimate_weight: int = 1,
    unit_costs: bool = False,
    loop: type[EagerSearch] = EagerSearch,
) -> Steps:
    """Lengths, `top` and proofs where costs are not exact have loops of their own."""
    is_astar = cost_weight == estimate_weight and (heuristic is None or heuristic.admissible)
    if run.options.top is not None or (is_astar and not unit_costs and not run.scale.exact):
        yield from PARTS["graph plans"](run, heuristic)
        return
    if run.options.bounded:
        search = PARTS["bounded search"](
            run,
            heuristic,
            cost_weight=cost_weight,
            estimate_weight=estimate_weight,
            unit_costs=unit_costs,
        )
    else:
        search = loop(
            run.problem,
            run.meter,
            heuristic,
            cost_weight=cost_weight,
            estimate_weight=estimate_weight,
            unit_costs=unit_costs,
            in_domain_order=True,
        )
    yield from run.follow(search)


def breadth_first(run: Run) -> Steps:
    # Where all steps cost the same, it is a uniform-cost search, and so proves its plan optimal.
    return best_first(run, unit_costs=not run.scale.uniform)


def greedy(run: Run) -> Steps:
    return best_first(run, chosen_heuristic(run), cost_weight=0)


def greedy_preferred(run: Run) -> Steps:
    return run.follow(PreferringSearch(run.problem, run.meter, chosen_heuristic(run)))


def astar(run: Run) -> Steps:
    return best_first(run, chosen_heuristic(run))


def weighted_astar(run: Run) -> Steps:
    weight = DEFAULT_WEIGHT if run.options.weight is None else run.options.weight
    heuristic, scaled = chosen_heuristic(run), round(weight * WEIGHT_DENOMINATOR)
    return best_first(run, heuristic, cost_weight=WEIGHT_DENOMINATOR, estimate_weight=scaled)


def hill_climbing(run: Run) -> Steps:
    return run.follow(HillClimbing(run.problem, run.meter, chosen_heuristic(run)))


def enforced_hill_climbing(run: Run) -> Steps:
    return run.follow(HillClimbing(run.problem, run.meter, chosen_heuristic(run), enforced=True))
