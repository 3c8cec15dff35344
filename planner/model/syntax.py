"""Walks over conditions, expressions and assignments, and over the tasks that hold them."""

from __future__ import annotations

from planner.model.formulas import (
    And,
    Arithmetic,
    Assignment,
    Atom,
    Comparison,
    Exists,
    ForAll,
    FunctionTerm,
    Imply,
    Not,
    Or,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator, Mapping
    from typing import TypeAlias, TypeVar

    from planner.model.formulas import Condition, Effect, Expression
    from planner.model.task import Domain, Ground, Task

    Formula: TypeAlias = Condition | Expression | Assignment
    F = TypeVar("F", bound=Formula)

# The fields that hold one subformula each.
CHILDREN: dict[type, tuple[str, ...]] = {
    Not: ("part",),
    Imply: ("premise", "conclusion"),
    Exists: ("body",),
    ForAll: ("body",),
    Comparison: ("left", "right"),
    Arithmetic: ("left", "right"),
    Assignment: ("target", "value"),
}


def symbol(leaf: Atom | FunctionTerm) -> str:
    return leaf.predicate if isinstance(leaf, Atom) else leaf.function


def as_tuple(leaf: Atom | FunctionTerm) -> Ground:
    """Its symbol, then its terms."""
    return (symbol(leaf), *leaf.arguments)


def conjuncts(condition: Condition) -> Iterator[Condition]:
    if isinstance(condition, And):
        for part in condition.parts:
            yield from conjuncts(part)
    else:
        yield condition


def leaves(
    formula: Formula, quantified: frozenset[str] = frozenset()
) -> Iterator[tuple[Atom | FunctionTerm, frozenset[str]]]:
    """Each atom and function term as written, with the variables quantified around it."""
    if isinstance(formula, (Atom, FunctionTerm)):
        yield formula, quantified
    elif isinstance(formula, (And, Or)):
        for part in formula.parts:
            yield from leaves(part, quantified)
    elif isinstance(formula, (Exists, ForAll)):
        quantified |= {variable.name for variable in formula.variables}
    for field in CHILDREN.get(type(formula), ()):
        yield from leaves(getattr(formula, field), quantified)


def function_terms(formula: Formula) -> Iterator[FunctionTerm]:
    """In the order written. Much quicker than `leaves`, since it is run on whole domains."""
    waiting = [formula]
    while waiting:
        part = waiting.pop()
        if isinstance(part, Atom):
            continue
        if isinstance(part, FunctionTerm):
            yield part
        elif isinstance(part, (And, Or)):
            waiting += part.parts[::-1]
        elif type(part) in CHILDREN:
            waiting += [getattr(part, field) for field in CHILDREN[type(part)][::-1]]


def symbols_in(formula: Formula) -> set[str]:
    return {symbol(leaf) for leaf, _ in leaves(formula)}


def variables_in(formula: Formula) -> list[str]:
    """The free variables, in the order in which they first appear."""
    terms = (
        term for leaf, hidden in leaves(formula) for term in leaf.arguments if term not in hidden
    )
    return [term for term in dict.fromkeys(terms) if term[0] == "?"]


def unused_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "'"
    return name


def substituted(formula: F, binding: Mapping[str, str]) -> F:
    """The formula with other terms for its free variables, which no quantifier captures."""
    changes: dict[str, object] = {}
    if isinstance(formula, (Atom, FunctionTerm)):
        changes["arguments"] = tuple([binding.get(term, term) for term in formula.arguments])
    elif isinstance(formula, (And, Or)):
        changes["parts"] = tuple([substituted(part, binding) for part in formula.parts])
    elif isinstance(formula, (Exists, ForAll)):
        binding = {name: binding.get(name, name) for name in variables_in(formula)}
        for variable in formula.variables:
            binding[variable.name] = unused_name(variable.name, set(binding.values()))
        changes["variables"] = tuple([v.replace(name=binding[v.name]) for v in formula.variables])
    for field in CHILDREN.get(type(formula), ()):
        changes[field] = substituted(getattr(formula, field), binding)
    return formula.replace(**changes)  # type: ignore[return-value]


def effects_in(domain: Domain) -> list[Effect]:
    return [effect for action in domain.actions for effect in action.effects]


def assignments_in(domain: Domain) -> list[Assignment]:
    return [assignment for effect in effects_in(domain) for assignment in effect.assignments]


def formulas_read(task: Task) -> Iterator[Formula]:
    """Every condition and expression whose value matters, the metric aside."""
    yield task.goal
    for axiom in task.domain.axioms:
        yield axiom.body
    for action in task.domain.actions:
        yield action.precondition
        for effect in action.effects:
            yield effect.condition
            for assignment in effect.assignments:
                yield assignment.value
