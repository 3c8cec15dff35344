"""Validating plans."""

from __future__ import annotations

import os

from planner.model.errors import Diagnostic, InputError
from planner.model.findings import Validation
from planner.reading.files import read_source, text_source
from planner.reading.plans import read_plans
from planner.situations.validation import InvalidPlan, Validator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TypeAlias

    from planner.model.places import Source
    from planner.model.task import Task
    from planner.reading.plans import Step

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
    """Replays a plan: a `Plan`, a list of steps, their text, or the path of a plan file.

    Several plans in one file are each replayed. The answer is for the first that is invalid, or
    else for the first of all.
    """
    return validate_source(task, steps_source(plan), states)


def validate_source(task: Task, source: Source, states: bool) -> Validation:
    try:
        plans = read_plans(source, task)
    except InputError as mistakes:
        return Validation((), diagnostics=mistakes.diagnostics)
    validator = Validator(task)
    if len(plans) == 1:
        return _replayed(validator, plans[0], states)
    number = next((n for n, steps in enumerate(plans, 1) if not _replayed(validator, steps)), 1)
    found = _replayed(validator, plans[number - 1], states)
    message = f"this is plan {number} of {len(plans)}" + ", all of which are valid" * found.valid
    return found.replace(diagnostics=(*found.diagnostics, Diagnostic("note", message)))


def _replayed(validator: Validator, steps: tuple[Step, ...], states: bool = False) -> Validation:
    actions = tuple([action for action, _ in steps])
    try:
        valid = validator.validate(actions, states)
    except InvalidPlan as failure:
        step = None if failure.action is None else failure.index + 1
        notes = [Diagnostic("error", str(failure), steps[step - 1][1] if step else failure.place)]
        if step and failure.place:
            notes.append(Diagnostic("note", "this is what the step needs", failure.place))
        return Validation(actions, None, step, failure.condition, tuple(notes), failure.states)
    return Validation(actions, valid, states=valid.states)
