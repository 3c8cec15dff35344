"""`--anytime`: a first plan, then cheaper ones until a limit or a proof."""

from planner.solving.portfolios.default import first_plan
from planner.solving.portfolios.improvers import Improvers
from planner.solving.portfolios.optimal import Provers
from planner.solving.portfolios.polishing import try_proofs
from planner.solving.portfolios.portfolio import interleaved
from planner.solving.run import Run, Steps

ANNEALING_SHARE = 2.5  # It goes on gaining for longer than the other improvers do.
PROVERS_SHARE = 0.3  # More would prove more plans optimal, and leave the others dearer.
# The work that the provers wait for. Before a first plan, they are needed only to show that none is
# cheap enough. After it, they wait for about as long as their set-up takes.
PROVERS_DELAY = 20_000_000
PROVERS_DELAY_PER_SIZE = 500


def better_plans(run: Run) -> Steps:
    bounds, provers = run.bounds, []
    if run.options.max_cost is not None:
        provers = Provers(run, share=PROVERS_SHARE, delay=PROVERS_DELAY).members
    yield from first_plan(run, provers)
    yield bounds.best
    if bounds.best is not None:
        try_proofs(run)
        yield bounds.best
        if not bounds.finished:
            yield from _improve_and_prove(run)


def plans_within_cost(run: Run) -> Steps:
    """It ends at the first that is within `max_cost`."""
    steps = better_plans(run)
    for _ in steps:
        if run.bounds.has_answer:
            break
        yield None
    steps.close()


def _improve_and_prove(run: Run) -> Steps:
    improvers = Improvers(run, annealing_share=ANNEALING_SHARE)
    provers = Provers(run, share=PROVERS_SHARE, delay=PROVERS_DELAY_PER_SIZE * run.task.size)

    def rebalance() -> None:
        improvers.rebalance()
        provers.rebalance()

    members = improvers.members + provers.members
    return improvers.plans(interleaved(run, members, rebalance=rebalance))
