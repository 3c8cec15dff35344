"""How long the default goes on improving its plan: for as long as that pays."""

from planner.solving.portfolios.improvers import Improvers
from planner.solving.portfolios.polishing import neighbourhoods, try_proofs
from planner.solving.portfolios.portfolio import interleaved, member
from planner.solving.run import Run
from planner.solving.strategies.jobs import annealing
from planner.solving.strategies.shortening import shorten_best

# Amounts of work, of which a million take about a millisecond.
START_UP = 30_000_000  # What any run takes,
GROUNDING_PER_SIZE = 100  # and what the size of its task adds to that.
# More of each of these would give cheaper plans, later.
LEAST_TRIAL = 8_000_000
# What is added where numbers limit what can be done, since gains then come by fits and starts.
NUMERIC_TRIAL = 10_000_000
NUMERIC_COSTS_TRIAL = 200_000_000
MOST_WORK = 1_200_000_000  # For the whole run, unless the first plan took nearly as much.
LATE_WORK = 300_000_000  # The most that is added then.
# The searches for a first plan count steps. Where costs differ they leave more to gain, so the
# trial is so many times longer, and a gain buys so many times more.
COSTS_FACTOR = 3
PATIENCE = 4  # A gain of one percent buys so many percent more time.
NEAR = 200  # A plan within one part in so many of the lower bound is good enough.


def improve(run: Run) -> None:
    """The improvers get a trial about as long as the first plan took, and then earn their time."""
    bounds, spent = run.bounds, GROUNDING_PER_SIZE * run.task.size + run.meter.work
    try_proofs(run)
    if bounds.finished:
        return
    improvers, first = Improvers(run), bounds.best
    trial, patience = LEAST_TRIAL + spent, PATIENCE
    if not run.scale.uniform:
        trial, patience = COSTS_FACTOR * trial, COSTS_FACTOR * patience
    if run.task.has_numeric_fluents:
        trial += NUMERIC_TRIAL if run.scale.uniform else NUMERIC_COSTS_TRIAL

    def has_enough() -> bool:
        if run.scale.exact and bounds.upper - bounds.lower < bounds.upper // NEAR:
            return True
        work = improvers.work
        return work > max(trial, patience * improvers.recent_gain() * (START_UP + spent + work))

    steps = interleaved(
        run,
        improvers.members,
        budget=max(MOST_WORK - spent, min(spent // 4, LATE_WORK)),
        rebalance=improvers.rebalance,
        has_enough=has_enough,
    )
    run.try_all(improvers.plans(steps))
    if bounds.best is not first:
        shorten_best(run)


def improve_briefly(run: Run, budget: int) -> None:
    """For a plan that was good before it was mended, so only the searches that stay near it."""
    members = [member(run, annealing), member(run, neighbourhoods, share=0.3)]
    run.try_all(interleaved(run, members, budget=budget))
