"""Pushes negation inward by De Morgan's laws, as for negation normal form.

A comparison on an undefined value is neither true nor false, and so is its negation. De Morgan's
laws hold in that three-valued logic too, provided that negation stops at the comparison: "it is
not true that x < y" must not be taken for `(not (< x y))`, which needs both values.
"""

from __future__ import annotations

from planner.model.formulas import And, Atom, Comparison, Condition, Exists, ForAll, Imply, Not, Or

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def opened(condition: Condition) -> tuple[Atom | Comparison | And | Or | Exists | ForAll, bool]:
    """An equivalent condition with no `not` or `imply` on top, and whether it is wanted true.

    Only an atom or a comparison is ever wanted false. Negation moves down by one level, so a walk
    that opens each part in its turn sees the negation normal form without building it.
    """
    positive = True
    while isinstance(condition, Not):
        condition, positive = condition.part, not positive
    if isinstance(condition, (Atom, Comparison)):
        return condition, positive
    if isinstance(condition, Imply):
        premise, conclusion = condition.premise, condition.conclusion
        if positive:
            return Or((_negated(premise), conclusion)), True
        return And((premise, _negated(conclusion))), True
    if positive:
        return condition, True
    if isinstance(condition, (And, Or)):
        parts = tuple([_negated(part) for part in condition.parts])
        return (Or(parts) if isinstance(condition, And) else And(parts)), True
    dual = ForAll if isinstance(condition, Exists) else Exists
    return dual(condition.variables, _negated(condition.body)), True


def literals(condition: Condition) -> Iterator[tuple[Atom | Comparison, bool]]:
    """Each atom and comparison in the order written, and whether it is wanted true."""
    whole, positive = opened(condition)
    if isinstance(whole, (Atom, Comparison)):
        yield whole, positive
    else:
        for part in whole.parts if isinstance(whole, (And, Or)) else [whole.body]:
            yield from literals(part)


def _negated(condition: Condition) -> Not:
    """A message about the negation points at the condition, since nobody wrote the `not`."""
    return Not(condition, condition.place)
