"""Why a step cannot be done or a condition fails, in the user's own symbols."""

from collections.abc import Iterable

from planner.model.formulas import (
    And,
    Condition,
    Exists,
    ForAll,
    Formula,
    FunctionTerm,
    Imply,
    Not,
    Or,
    counted,
    number_text,
)
from planner.model.negation import opened
from planner.model.places import Place
from planner.model.spelling import did_you_mean
from planner.model.syntax import function_terms, leaves, substituted
from planner.model.task import Ground, Task
from planner.situations.arithmetic import BadAssignment, ground_term
from planner.situations.schemas import Instance
from planner.situations.scopes import QueryScope
from planner.situations.world import World

# The reason in words, the condition at fault if there is one, and where to look.
Failure = tuple[str, Condition | None, Place | None]


def why_impossible(world: World, action: Ground, instance: Instance | None) -> Failure:
    if instance is None:
        return _why_no_action(world.background.task, action)
    if instance.enabled(world):
        try:
            instance.changes(world)
        except BadAssignment as fault:
            return _why_no_result(world, fault), None, fault.assignment.place
    return why_not(world, substituted(instance.schema.action.precondition, instance.binding))


def why_not(world: World, culprit: Condition) -> Failure:
    """Narrow a ground condition that does not hold down to the first part that is to blame."""
    background = world.background
    parts = iter(_requirements(background.task, culprit))
    while part := next(parts, None):
        background.work()
        if not QueryScope(background).query(part).holds(world, {}):
            culprit, parts = part, iter(_requirements(background.task, part))
    if isinstance(culprit, Not) and isinstance(culprit.part, And) and culprit.part.parts[1:]:
        if QueryScope(background).query(culprit.part).holds(world, {}):  # It may have no value.
            parts_text = " ".join(map(str, culprit.part.parts))
            reason = f"it is forbidden, because these all hold: {parts_text}"
            return reason + _values(world, culprit), culprit, culprit.place
    return f"{culprit} does not hold{_values(world, culprit)}", culprit, culprit.place


def _requirements(task: Task, condition: Condition) -> Iterable[Condition]:
    """Smaller conditions, one of which fails if this one does. None if no one part is to blame."""
    match condition:
        case And(parts) | Or((_,) as parts):
            return parts
        case Imply(_, part) | Not(Not(part)):
            return [part]
        case Not(Or() | Imply() | Exists()):
            return [opened(condition)[0]]
        case ForAll((first, *others), body):
            # One variable at a time, so that joins rule out whole groups of bindings.
            rest = ForAll(tuple(others), body) if others else body
            return (substituted(rest, {first.name: name}) for name in task.objects_of(first.types))
    return ()


def _values(world: World, formula: Formula) -> str:
    """A clause that gives the values of the formula's ground function terms, if it has any."""
    notes = {}
    for leaf, quantified in leaves(formula):
        if isinstance(leaf, FunctionTerm) and quantified.isdisjoint(leaf.arguments):
            value = world.value(ground_term(leaf, {}))
            amount = "has no value" if value is None else f"is {number_text(value)}"
            notes[leaf] = f"{leaf} {amount}"
    return f", as {' and '.join(notes.values())}" if notes else ""


def _why_no_result(world: World, fault: BadAssignment) -> str:
    assignment = substituted(fault.assignment, fault.binding)
    if fault.rival:
        return f"{assignment} clashes with another effect, which also changes {assignment.target}"
    read = assignment.value if assignment.operator == "assign" else assignment
    for leaf in function_terms(read):
        if world.value(ground_term(leaf, {})) is None:
            return f"{assignment} needs {leaf}, which has no value"
    return f"{assignment} divides by zero{_values(world, assignment.value)}"


def _why_no_action(task: Task, action: Ground) -> Failure:
    name, *objects = action or ("",)
    actions = {declared.name: declared for declared in task.domain.actions}
    declared = actions.get(name)
    if declared is None:
        return f"the domain has no action {name}{did_you_mean(name, actions)}", None, None
    count = len(declared.parameters)
    if len(objects) != count:
        reason = f"{name} takes {counted(count, 'argument')}, not {len(objects)}"
        return reason, None, declared.place
    parameter, misfit = next(
        (parameter, given)
        for parameter, given in zip(declared.parameters, objects, strict=True)
        if given not in task.objects_of(parameter.types)
    )
    if misfit not in task.objects:
        return f"there is no object {misfit}{did_you_mean(misfit, task.objects)}", None, None
    wanted, given = " or ".join(parameter.types), " and ".join(task.objects[misfit])
    reason = f"{parameter.name} must be of type {wanted}, but {misfit} is of type {given}"
    return reason, None, parameter.place
