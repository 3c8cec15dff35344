"""Walks over conditions, expressions and assignments, and over the tasks that hold them."""

from __future__ import annotations

from planner.model.formulas import (
    And,
    Arithmetic,
    Assignment,
    Atom,
    Comparison,
    Condition,
    Effect,
    Exists,
    Expression,
    ForAll,
    Formula,
    FunctionTerm,
    Imply,
    Not,
    Or,
)
from planner.model.task import Domain, Ground, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator, Mapping, Sequence
    from typing import TypeVar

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


def matched(terms: Ground, objects: Ground) -> dict[str, str] | None:
    """The binding of variables that turns the terms into these objects, if there is one."""
    binding: dict[str, str] = {}
    for term, name in zip(terms, objects, strict=True):
        if (binding.setdefault(term, name) if term[0] == "?" else term) != name:
            return None
    return binding


def children(formula: Formula) -> Sequence[Formula]:
    if isinstance(formula, (And, Or)):
        return formula.parts
    return [getattr(formula, field) for field in CHILDREN.get(type(formula), ())]


def subformulas(formula: Formula) -> Iterator[Formula]:
    """The formula and all within it, in the order written."""
    waiting = [formula]
    while waiting:
        yield (part := waiting.pop())
        if not isinstance(part, Atom):  # Most parts are atoms, and this is run on whole domains.
            waiting += children(part)[::-1]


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
        return
    if isinstance(formula, (Exists, ForAll)):
        quantified |= {variable.name for variable in formula.variables}
    for part in children(formula):
        yield from leaves(part, quantified)


def function_terms(formula: Formula) -> Iterator[FunctionTerm]:
    return (part for part in subformulas(formula) if isinstance(part, FunctionTerm))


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


def changes_of(effect: Effect) -> Iterator[tuple[str, Atom | FunctionTerm, Expression | None]]:
    """Each `add`, `delete` or operator of an assignment, with its target and any value."""
    yield from (("add", atom, None) for atom in effect.adds)
    yield from (("delete", atom, None) for atom in effect.deletes)
    yield from ((one.operator, one.target, one.value) for one in effect.assignments)


def changed_predicates(domain: Domain) -> set[str]:
    """Those that an action adds or deletes."""
    return {atom.predicate for one in effects_in(domain) for atom in one.adds + one.deletes}


def formulas_read(task: Task) -> Iterator[Formula]:
    """Every condition and expression whose value matters, the metric aside."""
    yield task.goal
    preferences = [*task.preferences, *[p for one in task.domain.actions for p in one.preferences]]
    for constraint in (*task.constraints, *[c for one in preferences for c in one.constraints]):
        yield from constraint.conditions
    for axiom in task.domain.axioms:
        yield axiom.body
    for action in task.domain.actions:
        yield action.precondition
        for effect in action.effects:
            yield effect.condition
            for assignment in effect.assignments:
                yield assignment.value
