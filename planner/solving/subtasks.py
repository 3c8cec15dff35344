"""Plans from subtasks, which are ground where the whole is too large. They prove nothing."""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.grounding.ground import Grounder
from planner.grounding.size import SizeEstimate
from planner.model.errors import UnsupportedError
from planner.model.results import Plan
from planner.model.task import Ground, Task
from planner.runtime.sliced import Sliced
from planner.solving.bounds import Bounds
from planner.solving.referee import Referee
from planner.solving.run import Run
from planner.solving.strategies.shortening import shorten_first
from planner.solving.tables import PARTS
from planner.spaces.workspace import Workspace
from planner.transforms.subtasks import around_plan, growing_subsets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from planner.ground_task.task import GroundTask
    from planner.spaces.ground import GroundSpace

MOST_OPERATORS = 5_000_000  # Of a subset of the objects, by the estimate.
LEAST_WORK = 10_000_000  # For the search on a subset, which also gets as much as all before it.


def subset_plans(referee: Referee, meter: Meter) -> Iterator[list[Ground] | None]:
    """On ever more objects. Each plan is valid on the whole task."""
    for subtask in growing_subsets(referee.task):
        meter.spend(200 * len(referee.task.init))
        if SizeEstimate(subtask).total() > MOST_OPERATORS:
            return
        ground = yield from Sliced(Grounder(subtask).ground).slices(meter, referee.monitor.tick)
        if not ground.goal_reachable:
            continue
        deadline = LEAST_WORK + 2 * meter.work
        for plan in PARTS["yahsp"](run_on(subtask, ground, referee, meter)):
            steps = None if plan is None else list(map(ground.names.action, plan))
            yield steps if steps is not None and referee.is_plan(steps) else None
            if meter.work > deadline:
                break


def polish(referee: Referee, plan: Plan, most_operators: float) -> Plan:
    """Takes needless steps out of a plan, and with room for more operators, improves it."""
    steps, meter = referee.closed(plan), Meter(referee.monitor.tick)
    subtask, referee.monitor.phase = around_plan(referee.task, steps, most_operators), "improving"
    try:
        run = run_on(subtask, Grounder(subtask).ground(meter), referee, meter)
    except UnsupportedError:
        return plan  # A number is too large, in an operator that the plan does not use.
    if (operators := run.operators_for(steps)) is None:
        return plan
    run.bounds.offer(operators)
    try:
        shorten_first(run)
        if most_operators:
            PARTS["improvement"](run)
    finally:  # A limit must not lose what has been gained.
        better = tuple(map(run.task.names.action, run.bounds.best or ()))
        if better != steps:
            plan = referee.accept(better) or plan
    return plan


def run_on(
    subtask: Task,
    ground: GroundTask,
    referee: Referee,
    meter: Meter,
    space: GroundSpace | None = None,
) -> Run:
    """With bounds of its own, so that nothing that it proves is taken to hold for the whole."""
    spare_memory = referee.monitor.limits.spare_memory
    workspace = Workspace(ground, meter, spare_memory=spare_memory, space=space)
    bounds = Bounds(workspace.exact_space(meter))
    return Run(subtask, referee.options, workspace, meter, bounds, referee.monitor, {})
