"""The actions of a plan, in whatever form the caller has given it."""

from planner.api.sources import Steps, steps_source
from planner.model.results import Plan
from planner.model.task import Ground, Task
from planner.reading.plans import read_plan


def actions_of(task: Task, plan: Steps, *, checks_objects: bool = True) -> tuple[Ground, ...]:
    """An old plan may name objects that are gone. An unknown action is a mistake in any case."""
    if isinstance(plan, Plan):
        return plan.actions
    return tuple(read_plan(steps_source(plan), task, checks_objects=checks_objects))
