"""Ways to a cheaper plan, once there is one. Each looks only below the best cost known."""

from planner.containers.arrays import ints
from planner.improving.neighbourhood import NeighbourhoodSearch
from planner.model.errors import UnsupportedError
from planner.search.eager import EagerSearch
from planner.solving.openings import has_small_space, try_to_settle
from planner.solving.portfolios.portfolio import interleaved, member
from planner.solving.run import Run, Steps
from planner.solving.strategies.lazy import restarts
from planner.solving.strategies.shortening import shorten_best
from planner.solving.tables import HEURISTICS, PARTS

# Budgets of work, of which a million take about a millisecond. More would give cheaper plans and
# more proofs, later.
LMCUT_BUDGET = 600_000
SMALL_SPACE_BUDGET = 20_000_000
LEAST_BUDGET = 2_000_000
BUDGET_SHARE = 8  # One part in so many of the work that the first plan took is added to that.


def cheaper_plans(run: Run, steps: Steps) -> Steps:
    """Offers each plan. After one that is better, it gives the best with no needless action."""
    for plan in steps:
        if plan is not None and run.bounds.offer(plan):
            shorten_best(run)
            yield run.bounds.best


def neighbourhoods(run: Run) -> Steps:
    searched = None
    while run.bounds.best is not None and run.bounds.best is not searched:
        searched = run.bounds.best
        for plan in run.follow(NeighbourhoodSearch(run.problem, run.meter, ints(searched))):
            yield plan
            if run.bounds.best is not searched:
                break


def try_lmcut(run: Run, budget: int) -> None:
    """Unless a few evaluations, each of many passes over the task, would use up the budget."""
    passes = max(len(run.task.goal) + 10, len(run.bounds.best or ()))
    if not run.bounds.settled and run.task.size * passes < budget:
        heuristic = HEURISTICS["lmcut"].build(run.workspace, run.meter)
        try_to_settle(run, EagerSearch(run.problem, run.meter, heuristic), budget)


def polish(run: Run) -> None:
    """Spends a little work on a proof or a cheaper plan, in proportion to what the first took."""
    bounds, first, is_small = run.bounds, run.bounds.best, has_small_space(run.task)
    budget = LEAST_BUDGET + run.meter.work // BUDGET_SHARE
    try:
        try_lmcut(run, LMCUT_BUDGET)
        if not bounds.settled and is_small:
            PARTS["quick proof"](run, SMALL_SPACE_BUDGET)
        if not bounds.settled:
            members = [member(run, restarts), member(run, neighbourhoods, share=0.5)]
            run.exhaust(cheaper_plans(run, interleaved(run, members, budget=budget)))
        if not (bounds.finished or run.scale.exact):
            if is_small or run.scale.gains:  # No other search looks for gains.
                budget += SMALL_SPACE_BUDGET
            exact = interleaved(run, [member(run, PARTS["exact A*"])], budget=budget)
            run.exhaust(cheaper_plans(run, exact))
    except UnsupportedError:
        pass  # A number has grown too large, in a state that the plan in hand does not pass.
    if bounds.settled and bounds.best is not first:
        shorten_best(run)
