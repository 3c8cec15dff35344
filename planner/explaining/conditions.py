"""Taking conditions apart."""

from __future__ import annotations

from planner.model.formulas import (
    And,
    Comparison,
    Exists,
    ForAll,
    FunctionTerm,
    Imply,
    Not,
    Or,
)
from planner.model.syntax import function_terms, substituted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from planner.model.formulas import Condition, Parameter
    from planner.model.task import Task
    from planner.situations.world import Binding


def opened(condition: Condition) -> Condition:
    """The same condition, with no `imply` on top, and no `not` but that of a literal."""
    match condition:
        case Imply(premise, conclusion):
            return Or((Not(premise), conclusion))
        case Not(Not(part)):
            return opened(part)
        case Not(Imply(premise, conclusion)):
            return And((premise, Not(conclusion)))
        case Not(And(parts)):
            return Or(tuple(map(Not, parts)))
        case Not(Or(parts)):
            return And(tuple(map(Not, parts)))
        case Not(Exists(variables, body)):
            return ForAll(variables, Not(body))
        case Not(ForAll(variables, body)):
            return Exists(variables, Not(body))
    return condition


def opened_conjuncts(condition: Condition) -> list[Condition]:
    """Those that a negation hides are among them."""
    whole = opened(condition)
    if isinstance(whole, And):
        return [conjunct for part in whole.parts for conjunct in opened_conjuncts(part)]
    return [condition if isinstance(condition, Imply) else whole]


def bindings(task: Task, variables: Sequence[Parameter], outer: Binding) -> Iterator[Binding]:
    if not variables:
        yield outer
        return
    for name in task.objects_of(variables[0].types):
        yield from bindings(task, variables[1:], {**outer, variables[0].name: name})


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
