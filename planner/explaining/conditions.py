"""Taking conditions apart."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from planner.model.formulas import (
    And,
    Comparison,
    Condition,
    ForAll,
    FunctionTerm,
    Imply,
    Not,
    Parameter,
)
from planner.model.negation import opened
from planner.model.syntax import function_terms, substituted
from planner.model.task import Task
from planner.situations.world import Binding


def opened_conjuncts(condition: Condition) -> list[Condition]:
    """The conjuncts of a condition, including those that a negation hides."""
    whole, positive = opened(condition)
    if isinstance(whole, And):
        return [conjunct for part in whole.parts for conjunct in opened_conjuncts(part)]
    if isinstance(condition, Imply) or isinstance(unsigned(condition), And):
        return [condition]  # A reason shows it as it was written.
    return [whole if positive else Not(whole)]


def bindings(task: Task, variables: Sequence[Parameter], outer: Binding) -> Iterator[Binding]:
    names = [variable.name for variable in variables]
    for objects in product(*[task.objects_of(variable.types) for variable in variables]):
        yield {**outer, **dict(zip(names, objects, strict=True))}


def requirements(task: Task, condition: Condition, step: Callable[[int], None]) -> list[Condition]:
    """The conjuncts of a ground condition, with each `forall` written out."""
    found: dict[Condition, None] = {}
    for part in opened_conjuncts(condition):
        step(5)
        if isinstance(part, ForAll):
            for binding in bindings(task, part.variables, {}):
                step(20)
                found |= dict.fromkeys(requirements(task, substituted(part.body, binding), step))
        else:
            found[part] = None
    return list(found)


def unsigned(condition: Condition) -> Condition:
    return condition.part if isinstance(condition, Not) else condition


def opposites(conditions: Sequence[Condition]) -> tuple[Condition, ...]:
    """One of them with its negation, if there are two such."""
    known = set(conditions)
    negations = (one for one in conditions if isinstance(one, Not) and one.part in known)
    return next(((one.part, one) for one in negations), ())


def terms_of(comparison: Comparison) -> list[FunctionTerm]:
    return list(dict.fromkeys(function_terms(comparison)))
