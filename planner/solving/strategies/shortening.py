"""Takes the needless actions out of a run's best plan."""

from planner.containers.arrays import ints
from planner.improving.action_elimination import ActionElimination
from planner.model.errors import UnsupportedError
from planner.solving.run import Run, Steps
from planner.solving.tables import PARTS

LEAST_WORK = 10_000_000  # More would shorten longer plans, and show them later.
LONG_PLAN = 40  # Steps. A shorter one would seldom gain what the import of hoisting costs.


def shorten_best(run: Run, *, hoists: bool = False) -> None:
    """With work in proportion to the run's so far."""
    bounds = run.bounds
    if run.secure:
        run.secure()
    if bounds.best is None or (bounds.settled and run.scale.uniform):
        return
    plan = ints(bounds.best)
    if hoists:
        plan = PARTS["hoisting"](run.workspace.start_cursor(run.meter), plan).hoisted()
        if plan.tolist() == bounds.best:
            return
    try:
        ActionElimination(run.workspace.exact_space(run.meter), run.meter, plan).shorten(
            LEAST_WORK + run.meter.work // 4
        )
    except UnsupportedError:
        pass  # A number has grown too large, in a state that the plan in hand does not pass.
    finally:
        bounds.offer(plan.tolist())


def shorten_first(run: Run) -> None:
    """A first plan may also make journeys that taking its other steps earlier would save."""
    shorten_best(run)
    is_plain = not (run.task.operators.conditions.count or run.task.has_derived)
    if is_plain and len(run.bounds.best or ()) >= LONG_PLAN:
        shorten_best(run, hoists=True)


def shortened(run: Run, steps: Steps) -> Steps:
    """Offers the first plan, and shortens it."""
    for plan in steps:
        if plan is not None:
            run.bounds.offer(plan)
            break
        yield None
    steps.close()
    run.monitor.phase = "improving"
    shorten_first(run)


def cheaper_plans(run: Run, steps: Steps) -> Steps:
    """Offers each plan. After one that is better, it gives the best with no needless action."""
    for plan in steps:
        if plan is not None and run.bounds.offer(plan):
            shorten_best(run)
            yield run.bounds.best
