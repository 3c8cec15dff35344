"""The improver for a task with preferences."""

from planner.improving.wishes import WishSearch
from planner.solving.run import Run, Steps


def wishful_plans(run: Run) -> Steps:
    """It starts anew whenever another search has found a better plan."""
    bounds = run.bounds
    if not bounds.best:
        return
    search = WishSearch(run.workspace, run.meter, closing=bounds.best[-1])
    search.start_from(bounds.best)
    while search.wishes:
        if bounds.exact_upper < search.value:
            search.start_from(bounds.best)
        yield from search.round()
        yield search.plan if search.value < bounds.exact_upper else None
