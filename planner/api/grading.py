"""Many plans for one task, and one domain beside another."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Unpack

from planner.api.explaining import best_plan
from planner.api.keywords import Limits
from planner.api.sources import Start, Steps, task_of
from planner.api.validating import validate
from planner.model.errors import TaskError, UsageError
from planner.model.findings import Difference, Grades, Validation
from planner.model.task import Task
from planner.runtime import limits as runtime
from planner.solving.checks import check_limits
from planner.solving.options import Options
from planner.using.equivalence import Comparison, Side
from planner.using.normal_forms import are_written_alike

DIFF_SECONDS = 60.0  # With no time limit, since the states may have no end.


def grade(
    task: Start,
    plans: Mapping[str, Steps] | Iterable[Steps],
    *,
    gap: bool = False,
    **limits: Unpack[Limits],
) -> Grades:
    """Each plan's verdict. With `gap`, the best cost too, as far as the time allows."""
    task = task_of(task)
    if isinstance(plans, str | os.PathLike):
        raise UsageError("grade takes a list of plans, or a mapping from names to plans")
    named = plans.items() if isinstance(plans, Mapping) else map(_named, enumerate(plans, 1))
    grades = Grades(tuple([(name, _judged(task, plan)) for name, plan in named]))
    return with_best(task, grades, limits) if gap else grades


def with_best(task: Task, grades: Grades, limits: Limits) -> Grades:
    result, maximizes = best_plan(task, limits, 0.8), bool(task.metric and not task.metric.minimize)
    found = [result.plan, *[validation.plan for _, validation in grades.plans]]
    best = (max if maximizes else min)([plan.cost for plan in found if plan], default=None)
    return grades.replace(best=best, optimal=result.optimal, maximizes=maximizes)


def _named(numbered: tuple[int, Steps]) -> tuple[str, Steps]:
    number, plan = numbered
    is_path = isinstance(plan, os.PathLike) or (isinstance(plan, str) and os.path.exists(plan))
    return str(plan) if is_path else f"plan {number}", plan


def _judged(task: Task, plan: Steps) -> Validation:
    """One file that cannot be read must not cost the others their verdicts."""
    try:
        return validate(task, plan)
    except TaskError as error:
        return Validation((), diagnostics=error.diagnostics)


def diff(
    task: Start,
    other: Start,
    *,
    names: tuple[str, str] = ("the first", "the second"),
    time_limit: float | None = None,
    memory_limit: int | None = None,
) -> Difference:
    """The shortest actions after which the two behave differently, and how."""
    check_limits(Options(time_limit=time_limit, memory_limit=memory_limit))
    tasks = task_of(task), task_of(other)
    tick = runtime.Limits(time_limit or DIFF_SECONDS, memory_limit).check
    if are_written_alike(*tasks):
        return Difference("same")
    sides = [Side(one, name, tick) for one, name in zip(tasks, names, strict=True)]
    return Comparison(*sides).first_difference()
