"""Walks over conditions, expressions and assignments."""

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
    from collections.abc import Container, Iterator
    from typing import TypeAlias, TypeVar

    from planner.model.formulas import Condition, Expression
    from planner.situations.world import Binding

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


def substituted(formula: F, binding: Binding) -> F:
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
