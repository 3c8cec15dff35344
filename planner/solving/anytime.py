"""`--anytime`: the default's plan, then cheaper ones until a limit or a proof."""

from __future__ import annotations

from planner.solving.agile import good_plan
from planner.solving.improvement import cheaper_plans, neighbourhoods, restarts
from planner.solving.optimal import Provers
from planner.solving.portfolio import Member, Portfolio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.solving.run import Run, Steps


def better_plans(run: Run) -> Steps:
    yield from good_plan(run)
    if run.best is not None and not run.finished:
        provers = Provers(run)
        members = [Member(restarts, 8), Member(neighbourhoods, 3), *provers.members]
        yield from cheaper_plans(Portfolio(run, members, provers.rebalance))
