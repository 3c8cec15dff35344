"""Which constraints are why a task has no plan, found by solving it without some of them."""

from __future__ import annotations

import time

from planner.model.errors import UnsupportedError
from planner.model.task import Constraint, Task
from planner.situations.validation import InvalidPlan, Validator
from planner.solving.options import Options
from planner.solving.solve import solve

LEAST_SECONDS = 2  # For all trials together, which may also take twice as long as the verdict did.
MOST_NAMED = 6


class Trials:
    """Solves variants of a task, each in at most half of the time that is left."""

    def __init__(
        self, seconds_spent: float, time_limit: float | None, memory_limit: int | None
    ) -> None:
        seconds = LEAST_SECONDS + 2 * seconds_spent
        if time_limit is not None:
            seconds = min(seconds, time_limit - seconds_spent)
        self.deadline, self.memory_limit = time.monotonic() + seconds, memory_limit

    def has_plan(self, task: Task) -> bool | None:
        """None if that could not be told."""
        if (seconds := (self.deadline - time.monotonic()) / 2) <= 0:
            return None
        options = Options(first=True, jobs=1, time_limit=seconds, memory_limit=self.memory_limit)
        try:
            result = solve(task, options)
        except UnsupportedError:
            return None
        return True if result.plan else False if result.status == "unsolvable" else None


def blamed_constraints(task: Task, trials: Trials) -> list[str]:
    """Nothing if the task has no plan even without its constraints."""
    try:
        Validator(task).replay(())
    except InvalidPlan as failure:
        return [f"{failure}{_at(failure.constraint)}"]
    is_solvable = trials.has_plan(task.replace(constraints=()))
    if is_solvable is False:
        return []
    needed, is_minimal = list(task.constraints), bool(is_solvable)
    for constraint in task.constraints if task.constraints[1:] else ():
        others = [one for one in needed if one is not constraint]
        has_plan = (
            trials.has_plan(task.replace(constraints=tuple(others))) if others else is_solvable
        )
        needed, is_minimal = (
            others if has_plan is False else needed,
            is_minimal and has_plan is not None,
        )
    if len(needed) == 1:
        lines = [f"no plan keeps the constraint {needed[0]}{_at(needed[0])}"]
    else:
        lines = ["no plan keeps these constraints together:"]
        lines += [f"  {one}{_at(one)}" for one in needed[:MOST_NAMED]]
        lines += [f"  and {len(needed) - MOST_NAMED} more"] * (len(needed) > MOST_NAMED)
    if is_minimal and len(needed) > 1:
        lines.append("without any one of them, the others could be kept")
    elif is_solvable:
        lines.append(
            f"without {'constraints' if task.constraints[1:] else 'it'}, there would be a plan"
        )
    return lines


def _at(constraint: Constraint | None) -> str:
    place = constraint and constraint.place
    return f", at {place.file}:{place.line}" if place else ""
