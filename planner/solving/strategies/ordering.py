"""Puts the plans of a depth-first search in the order of their exact costs.

A plan waits until the search's threshold shows that no cheaper one is still to come. Where steps
can gain without a known bound, that is only when the search has ended.
"""

from __future__ import annotations

from heapq import heappop, heappush, nsmallest

from planner.model.formulas import Number
from planner.search.depth_first import DepthFirstSearch
from planner.solving.bounds import INFINITY
from planner.solving.run import Run, Steps

# Costs with many digits seldom tie, so a threshold that rose by the least amount would let each
# pass see only one more state. This much more costs a few needless states in the last pass.
THRESHOLD_GROWTH = 0.03


def in_exact_order(run: Run, search: DepthFirstSearch, most: float) -> Steps:
    """At most so many plans. With the option `optimal`, only those as cheap as the first."""
    bounded, ties_only = run.scale.bounded, run.options.optimal and run.options.top is None
    waiting: list[tuple[Number, int, list[int]]] = []
    found = given = 0
    steps = run.follow(search, plans=INFINITY)
    while True:
        plan = next(steps, False)
        if isinstance(plan, list):
            run.bounds.keep(plan)
            found += 1
            cost = run.bounds.exact_cost(plan)
            if not ties_only or cost == run.bounds.exact_upper:
                heappush(waiting, (cost, found, plan))
            if len(waiting) > 2 * most:
                waiting = nsmallest(int(most), waiting)
        floor = INFINITY if plan is False else search.floor if bounded else -INFINITY
        while waiting and waiting[0][0] <= floor:
            cost, _, cheapest = heappop(waiting)
            if ties_only and cost > run.bounds.exact_upper:
                break
            if not (given or run.options.bounded or run.scale.gains):
                run.bounds.prove_exact(cost)
            yield cheapest
            given += 1
            if given == most:
                return
        if plan is False or (ties_only and floor > run.bounds.exact_upper):
            return
        yield None
