"""Validating plans."""

from __future__ import annotations

import os

from planner.model.errors import Diagnostic, InputError
from planner.model.findings import Validation
from planner.reading.files import read_source, text_source
from planner.reading.plans import read_plan
from planner.situations import validation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TypeAlias

    from planner.model.places import Source
    from planner.model.task import Task

    # A plan, its steps, its text, or the path of its file.
    Steps: TypeAlias = Iterable[str] | str | os.PathLike[str]


def steps_source(steps: Steps) -> Source:
    """A string is a path if it names a file or has no parenthesis, and else is the steps."""
    if isinstance(steps, os.PathLike):
        return read_source(steps)
    if not isinstance(steps, str):
        return text_source("\n".join(steps), "<plan>")
    if os.path.exists(steps) or (steps.strip() and "(" not in steps):
        return read_source(steps)
    return text_source(steps, "<plan>")


def validate(task: Task, plan: Steps, *, states: bool = False) -> Validation:
    """Replays a plan: a `Plan`, a list of steps, their text, or the path of a plan file."""
    return validate_source(task, steps_source(plan), states)


def validate_source(task: Task, source: Source, states: bool) -> Validation:
    try:
        steps = read_plan(source, task)
    except InputError as mistakes:
        return Validation((), diagnostics=mistakes.diagnostics)
    actions = tuple([action for action, _ in steps])
    try:
        valid = validation.validate(task, actions, states)
    except validation.InvalidPlan as failure:
        step = None if failure.action is None else failure.index + 1
        notes = [Diagnostic("error", str(failure), steps[step - 1][1] if step else failure.place)]
        if step and failure.place:
            notes.append(Diagnostic("note", "this is what the step needs", failure.place))
        return Validation(actions, None, step, failure.condition, tuple(notes), failure.states)
    return Validation(actions, valid, states=valid.states)
