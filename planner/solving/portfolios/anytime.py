"""`--anytime`: the default's plan, then cheaper ones until a limit or a proof."""

from planner.solving.portfolios.default import good_plan
from planner.solving.portfolios.optimal import Provers
from planner.solving.portfolios.polishing import cheaper_plans, neighbourhoods
from planner.solving.portfolios.portfolio import interleaved, member
from planner.solving.run import Run, Steps
from planner.solving.strategies.lazy import restarts


def better_plans(run: Run) -> Steps:
    yield from good_plan(run)
    if run.bounds.best is not None and not run.bounds.finished:
        provers = Provers(run)
        finders = [member(run, restarts, share=8), member(run, neighbourhoods, share=3)]
        plans = interleaved(run, finders + provers.members, rebalance=provers.rebalance)
        yield from cheaper_plans(run, plans)
