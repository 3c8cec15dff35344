"""Takes the needless actions out of a run's best plan."""

from planner.containers.arrays import ints
from planner.improving.action_elimination import ActionElimination
from planner.model.errors import UnsupportedError
from planner.solving.run import Run, Steps

LEAST_WORK = 10_000_000  # More would shorten longer plans, and show them later.


def shorten_best(run: Run) -> None:
    """With work in proportion to the run's so far."""
    bounds = run.bounds
    if run.secure:
        run.secure()
    if bounds.best is None or (bounds.settled and run.scale.uniform):
        return
    plan = ints(bounds.best)
    try:
        ActionElimination(run.workspace.exact_space(run.meter), run.meter, plan).shorten(
            LEAST_WORK + run.meter.work // 4
        )
    except UnsupportedError:
        pass  # A number has grown too large, in a state that the plan in hand does not pass.
    finally:
        bounds.offer(plan.tolist())


def shortened(run: Run, steps: Steps) -> Steps:
    """Offers the first plan, and shortens it."""
    for plan in steps:
        if plan is not None:
            run.bounds.offer(plan)
            break
        yield None
    steps.close()
    run.monitor.phase = "improving"
    shorten_best(run)
