"""Reads a plan that was made for a task as it once was."""

from planner.api.sources import Steps, steps_source
from planner.model.results import Plan
from planner.model.task import Ground, Task
from planner.reading.plans import read_plan


def old_steps(task: Task, plan: Steps) -> tuple[Ground, ...]:
    """Its objects may be gone by now. An action that the domain lacks is still a mistake."""
    if isinstance(plan, Plan):
        return plan.actions
    return tuple(read_plan(steps_source(plan), task, checks_objects=False))
