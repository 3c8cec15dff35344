"""Validating plans."""

from collections.abc import Iterable

from planner.api.formulas import with_always
from planner.api.sources import Start, Steps, steps_source, task_of
from planner.explaining.conditions import requirements
from planner.model.errors import Diagnostic, InputError
from planner.model.findings import Validation
from planner.model.formulas import Condition
from planner.model.places import Source
from planner.model.task import Task
from planner.reading.plans import Step, read_plans
from planner.situations.validation import InvalidPlan, Validator

MOST_UNMET = 50  # Goals that get a message each.


def validate(
    task: Start, plan: Steps, *, states: bool = False, always: Iterable[str | Condition] = ()
) -> Validation:
    """Replays a plan: a `Plan`, a list of steps, their text, or the path of a plan file.

    Several plans in one file are each replayed. The answer is for the first that is invalid, or
    else for the first of all.
    """
    return validate_source(with_always(task_of(task), always), steps_source(plan), states)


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
    message = f"this is plan {number} of {len(plans)}"
    if found.valid:
        message += ", all of which are valid"
    return found.replace(diagnostics=(*found.diagnostics, Diagnostic("note", message)))


def _replayed(validator: Validator, steps: tuple[Step, ...], states: bool = False) -> Validation:
    actions = tuple([action for action, _ in steps])
    try:
        valid = validator.validate(actions, states)
    except InvalidPlan as failure:
        step = None if failure.action is None else failure.index + 1
        notes = [Diagnostic("error", str(failure), steps[step - 1][1] if step else failure.place)]
        if step and failure.place:
            what = "the constraint" if failure.constraint else "what the step needs"
            notes.append(Diagnostic("note", f"this is {what}", failure.place))
        unmet = () if step or failure.constraint else _unmet(validator)
        for goal in unmet[1:MOST_UNMET]:
            notes.append(Diagnostic("error", f"nor is {goal} reached", goal.place))
        if more := unmet[MOST_UNMET:]:
            notes.append(Diagnostic("error", f"nor are {len(more)} more, which --json lists"))
        return Validation(
            actions, None, step, failure.condition, tuple(notes), failure.states, unmet
        )
    return Validation(actions, valid, states=valid.states)


def _unmet(validator: Validator) -> tuple[Condition, ...]:
    interpreter = validator.interpreter
    goals = requirements(interpreter.task, interpreter.task.goal, interpreter.background.work)
    return tuple([one for one in goals if not interpreter.holds_in(validator.world, one, {})])
