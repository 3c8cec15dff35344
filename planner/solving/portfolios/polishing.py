"""Ways to a cheaper plan, once there is one. Each looks only below the best cost known."""

from planner.analysis.goal_bound import goal_bound
from planner.containers.arrays import ints
from planner.improving.neighbourhood import NeighbourhoodSearch
from planner.solving.openings import has_small_space, try_lmcut
from planner.solving.portfolios.portfolio import interleaved, member
from planner.solving.run import Run, Steps
from planner.solving.strategies.shortening import cheaper_plans, shorten_best
from planner.solving.tables import PARTS

# Budgets of work, of which a million take about a millisecond. More would give more proofs, later.
LMCUT_BUDGET = 600_000
SMALL_SPACE_BUDGET = 20_000_000


def neighbourhoods(run: Run) -> Steps:
    searched = None
    while run.bounds.best is not None and run.bounds.best is not searched:
        searched = run.bounds.best
        for plan in run.follow(
            NeighbourhoodSearch(run.problem, run.workspace.space, run.meter, ints(searched))
        ):
            yield plan
            if run.bounds.best is not searched:
                break


def try_proofs(run: Run) -> None:
    """A small task gets its best plan, and the proof, for a little work."""
    bounds, first, is_small = run.bounds, run.bounds.best, has_small_space(run.task)
    bounds.prove(min(goal_bound(run.task, run.meter), bounds.upper))
    try_lmcut(run, LMCUT_BUDGET)
    if not bounds.settled and is_small:
        PARTS["quick proof"](run, SMALL_SPACE_BUDGET)
    if not (bounds.finished or run.scale.exact) and (is_small or run.scale.gains):
        exact = interleaved(run, [member(run, PARTS["exact A*"])], budget=SMALL_SPACE_BUDGET)
        run.try_all(cheaper_plans(run, exact))
    if bounds.settled and bounds.best is not first:
        shorten_best(run)
