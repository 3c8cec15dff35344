"""The improvers for a task with preferences."""

from itertools import chain

from planner.improving.wish_search import WishSearch
from planner.improving.wishes import Wishes
from planner.search.search import FOUND, RUNNING
from planner.solving.monitor import SLICE
from planner.solving.run import Run, Steps
from planner.solving.strategies.lazy import lama_search
from planner.spaces.workspace import Workspace

# Each plan that is shown is judged state by state on the interpreter. So the next waits until the
# search's work has grown by this part, or this much.
SHOWING_PART = 0.15
LONGEST_WAIT = 50_000_000
ALL_WISHES_WORK = 600_000_000


def wishful_plans(run: Run) -> Steps:
    """It goes on from any better plan that another search has found."""
    bounds, meter = run.bounds, run.meter
    if not bounds.best:
        return
    search = WishSearch(run.workspace, meter, closing=bounds.best[-1])
    search.start_from(bounds.best)
    next_pause = next_showing = 0.0
    while search.wishes.facts:
        if bounds.exact_upper < search.value:
            search.start_from(bounds.best)
        for _ in chain(search.round(), [None]):
            if search.value < bounds.exact_upper and meter.work > next_showing:
                next_showing = meter.work + min(SHOWING_PART * meter.work, LONGEST_WAIT)
                yield search.plan
            elif meter.work > next_pause:
                next_pause = meter.work + SLICE
                yield None


def plan_for_all_wishes(run: Run) -> Steps:
    """Often they can all be had, though not by taking them one at a time."""
    if not run.bounds.best:
        return
    closing = run.bounds.best[-1]
    workspace = Workspace(Wishes(run.task, closing).task, run.meter, space=run.workspace.space)
    search, outcome = lama_search(workspace, run.meter), RUNNING
    while outcome == RUNNING and run.meter.work < ALL_WISHES_WORK:
        outcome = run.advance(search)
        yield [*search.plan.tolist(), closing] if outcome == FOUND else None
