"""The textbook's best-first strategies, which try actions in the order of the domain."""

from __future__ import annotations

from planner.model.errors import UsageError
from planner.search.best_first import BestFirst
from planner.solving.estimates import chosen_heuristic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.solving.run import Run, Steps

DEFAULT_WEIGHT = 2
WEIGHT_DENOMINATOR = 1000


def breadth_first(run: Run) -> Steps:
    uniform = run.ground.scale.uniform
    if run.options.optimal and not uniform:
        raise UsageError("bfs finds a shortest plan, which here need not be a cheapest: use ucs")
    return run.follow(BestFirst(run.space, run.meter, by_depth=not uniform, in_domain_order=True))


def uniform_cost(run: Run) -> Steps:
    return run.follow(BestFirst(run.space, run.meter, in_domain_order=True))


def greedy(run: Run, prefers: bool = False) -> Steps:
    heuristic = chosen_heuristic(run, run.meter, "ff")
    return run.follow(
        BestFirst(run.space, run.meter, heuristic, 0, in_domain_order=True, prefers=prefers)
    )


def greedy_preferred(run: Run) -> Steps:
    return greedy(run, prefers=True)


def astar(run: Run) -> Steps:
    heuristic = chosen_heuristic(run, run.meter, "lmcut")
    return run.follow(BestFirst(run.space, run.meter, heuristic, in_domain_order=True))


def weighted_astar(run: Run) -> Steps:
    heuristic = chosen_heuristic(run, run.meter, "ff")
    weight = round((run.options.weight or DEFAULT_WEIGHT) * WEIGHT_DENOMINATOR)
    return run.follow(
        BestFirst(run.space, run.meter, heuristic, WEIGHT_DENOMINATOR, weight, in_domain_order=True)
    )
