"""`--optimal`: searches that prove lower bounds, interleaved, under the best plan known."""

from __future__ import annotations

from planner.search.best_first import BestFirst
from planner.solving import estimates
from planner.solving.portfolio import Member, Portfolio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.containers.meter import Meter
    from planner.solving.run import Run, Steps


def lmcut_astar(run: Run, meter: Meter) -> Steps:
    return run.follow(BestFirst(run.space, meter, estimates.lmcut(run, meter)))


def provers(run: Run) -> list[Member]:
    return [Member(lmcut_astar)]


def cheapest_plan(run: Run) -> Steps:
    for plan in Portfolio(run, provers(run)).plans():
        if plan is not None and run.offer(plan):
            yield plan
