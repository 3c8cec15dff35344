"""Numeric expressions of a ground task, in exact arithmetic.

What is static has been worked out, and what is linear is a `Linear`. Only the rest is a tree.
"""

from __future__ import annotations

import cython

from planner.model.errors import unsupported
from planner.model.formulas import MOST_BITS, Arithmetic, Number, fits, quotient, simplest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeAlias

    Term: TypeAlias = "Number | Linear | Operation"


@cython.cclass
class Linear:
    """The constant, plus each slot's value times its weight.

    A slot stays even when its weight has cancelled to 0, since the sum is undefined where it is.
    """

    constant: Number
    weights: dict[int, Number]

    def __init__(self, constant: Number, weights: dict[int, Number]) -> None:
        self.constant, self.weights = constant, weights

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Linear):
            return False
        return self.constant == other.constant and self.weights == other.weights

    def __hash__(self) -> int:
        return hash((self.constant, frozenset(self.weights.items())))


@cython.cclass
class Operation:
    """An operator of `model.formulas.Arithmetic`, on operands that make the result non-linear."""

    operator: str
    left: Term
    right: Term

    def __init__(self, operator: str, left: Term, right: Term) -> None:
        self.operator, self.left, self.right = operator, left, right

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Operation) or self.operator != other.operator:
            return False
        return self.left == other.left and self.right == other.right

    def __hash__(self) -> int:
        return hash((self.operator, self.left, self.right))


@cython.ccall
def slot_term(slot: cython.int) -> Linear:
    return Linear(0, {slot: 1})


@cython.ccall
def combine(operator: str, left: Term | None, right: Term | None) -> Term | None:
    """The simplest term for the operator on these operands. None is undefined."""
    if left is None or right is None:
        return None
    if isinstance(right, (Linear, Operation)):
        if operator == "*" and not isinstance(left, (Linear, Operation)):
            return combine(operator, right, left)
    elif not isinstance(left, (Linear, Operation)):
        return _calculate(operator, left, right)
    elif operator == "/":
        return combine("*", left, quotient(1, right)) if right else None
    elif operator == "*" and isinstance(left, Linear):
        return _plus_multiple(Linear(0, {}), left, right)
    if operator in "+-" and not isinstance(left, Operation) and not isinstance(right, Operation):
        return _plus_multiple(as_linear(left), as_linear(right), 1 if operator == "+" else -1)
    return Operation(operator, left, right)


@cython.ccall
def combine_within_limit(written: Arithmetic, left: Term | None, right: Term | None) -> Term | None:
    """As `combine`, for an expression of the user's, which is refused if its numbers run away."""
    result = combine(written.operator, left, right)
    if result is not None and not isinstance(result, Operation):
        for number in numbers_in(result):
            if not fits(number):
                message = f"this expression needs a number of more than {MOST_BITS:,} bits"
                raise unsupported(message, written.place)
    return result


@cython.cfunc
def _calculate(operator: str, left: Number, right: Number) -> Number | None:
    if operator == "+":
        return simplest(left + right)
    if operator == "-":
        return simplest(left - right)
    if operator == "*":
        return simplest(left * right)
    if operator == "/":
        return quotient(left, right) if right else None
    if operator == "abs":
        return simplest(magnitude(left - right))
    return min(left, right) if operator == "min" else max(left, right)


@cython.ccall
def magnitude(number: Number) -> Number:
    return -number if number < 0 else number


@cython.ccall
def as_linear(term: Number | Linear) -> Linear:
    return term if isinstance(term, Linear) else Linear(term, {})


@cython.cfunc
def _plus_multiple(base: Linear, other: Linear, factor: Number) -> Linear:
    weights = base.weights.copy()
    for slot, weight in other.weights.items():
        weights[slot] = _add_product(weights.get(slot, 0), weight, factor)
    return Linear(_add_product(base.constant, other.constant, factor), weights)


@cython.cfunc
def _add_product(total: Number, left: Number, right: Number) -> Number:
    """Skips the trivial steps, since each step on a `Fraction` takes a microsecond."""
    product = right if left == 1 else left if right == 1 else left * right
    if total:
        product = total + product
    return product if isinstance(product, int) else simplest(product)


@cython.ccall
def substitute(term: Term, replacement: Callable[[int], Term | None]) -> Term | None:
    """The term with another in the place of each slot."""
    if isinstance(term, Operation):
        left, right = substitute(term.left, replacement), substitute(term.right, replacement)
        return combine(term.operator, left, right)
    if not isinstance(term, Linear):
        return term
    constant = term.constant
    others: Term | None = 0
    for slot, weight in term.weights.items():
        value = replacement(slot)
        if value is None or isinstance(value, (Linear, Operation)):
            others = combine("+", others, combine("*", value, weight))
        else:
            constant = _add_product(constant, weight, value)
    return constant if others == 0 else combine("+", others, constant)


@cython.ccall
def value_of(term: Term, value: Callable[[int], Number | None]) -> Number | None:
    """The term's value, given that of each slot. None is undefined."""
    number = substitute(term, value)
    assert not isinstance(number, (Linear, Operation))
    return number


@cython.ccall
def renumbered(term: Term, numbers: dict[int, int]) -> Term:
    if isinstance(term, Operation):
        left, right = renumbered(term.left, numbers), renumbered(term.right, numbers)
        return Operation(term.operator, left, right)
    if isinstance(term, Linear):
        return Linear(term.constant, {numbers[s]: weight for s, weight in term.weights.items()})
    return term


@cython.ccall
def linear_parts(term: Term) -> list[Linear]:
    """The leaves of the term's tree."""
    if isinstance(term, Operation):
        return linear_parts(term.left) + linear_parts(term.right)
    return [as_linear(term)]


@cython.ccall
def slots_in(term: Term) -> list[int]:
    if isinstance(term, Linear):
        return list(term.weights)
    return list({slot: None for part in linear_parts(term) for slot in part.weights})


@cython.ccall
def numbers_in(term: Term) -> list[Number]:
    return [n for part in linear_parts(term) for n in (part.constant, *part.weights.values())]


@cython.ccall
def divides(term: Term) -> cython.bint:
    """Whether it divides by something that changes, and so may be undefined or a fraction."""
    if isinstance(term, Operation):
        return term.operator == "/" or divides(term.left) or divides(term.right)
    return False


@cython.ccall
def is_integral(term: Term) -> cython.bint:
    """Whether it is whole wherever its slots are."""
    for number in numbers_in(term):
        if number.denominator != 1:
            return False
    return not divides(term)


@cython.ccall
def approximately(number: Number) -> cython.double:
    """The nearest float, except that it stops growing long before floats overflow."""
    numerator, denominator = number.numerator, number.denominator
    if numerator.bit_length() - denominator.bit_length() > 400:
        return 1e120 if numerator > 0 else -1e120
    return numerator / denominator
