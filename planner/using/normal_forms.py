"""Tells tasks that differ only in the names of parameters and in order. That takes no search."""

from __future__ import annotations

from planner.model.formulas import Formula
from planner.model.syntax import changes_of, conjuncts, substituted
from planner.model.task import Action, Task


def are_written_alike(one: Task, other: Task) -> bool:
    return _normal_form(one) == _normal_form(other)


def _normal_form(task: Task) -> object:
    domain = task.domain
    declarations = [
        {name: [one.types for one in signature.parameters] for name, signature in table.items()}
        for table in (domain.predicates, domain.functions)
    ]
    return (
        (dict(domain.types), declarations, set(domain.axioms)),
        {action.name: _of_action(action) for action in domain.actions},
        (dict(task.objects), set(task.init), dict(task.values), set(conjuncts(task.goal))),
        (task.metric, task.constraints, task.preferences),
    )


def _of_action(action: Action) -> object:
    names = {parameter.name: f"? {number}" for number, parameter in enumerate(action.parameters)}

    def text(formula: Formula | None) -> str:
        return "" if formula is None else str(substituted(formula, names))

    # A list, since the same increase twice is not the same as once.
    effects = sorted(
        (*map(str, effect.variables), text(effect.condition), change, text(target), text(value))
        for effect in action.effects
        for change, target, value in changes_of(effect)
    )
    wishes = action.preferences and (action.parameters, action.preferences)
    needs = set(map(text, conjuncts(action.precondition)))
    return [parameter.types for parameter in action.parameters], needs, effects, wishes
