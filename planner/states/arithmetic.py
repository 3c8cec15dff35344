"""Exact arithmetic on fractions of 62 bits. What would not fit is an error."""

from __future__ import annotations

import cython

from planner.containers.arrays import Longs
from planner.grounding.task import (
    CONSTANT,
    DIVIDED,
    MINUS,
    NEGATIVE,
    PLUS,
    POSITIVE,
    SLOT,
    ZERO,
    Numerics,
)
from planner.model.errors import unsupported


@cython.cfunc
@cython.nogil
def _check(magnitude: cython.double) -> None:
    if not -4.6e18 < magnitude < 4.6e18:
        with cython.gil:
            raise unsupported(
                "numeric overflow: a value's numerator or denominator has passed 4.6e18"
            )


@cython.cfunc
@cython.nogil
def _product(left: cython.longlong, right: cython.longlong) -> cython.longlong:
    _check(cython.cast(cython.double, left) * right)
    return left * right


@cython.cfunc
@cython.nogil
def _divisor(left: cython.longlong, right: cython.longlong) -> cython.longlong:
    """The greatest common divisor. `right` is positive."""
    left = left if left >= 0 else -left
    while right > 1:
        left, right = right, left % right
    return right if right else left


@cython.final
@cython.cclass
class Calculator:
    """Leaves each result in `numerator` and `denominator`, which is 0 if it is undefined."""

    numerics: Numerics
    numerator: cython.longlong
    denominator: cython.longlong
    stack: Longs

    def __init__(self, numerics: Numerics) -> None:
        self.numerics = numerics
        longest: cython.int = 0
        for expression in range(numerics.expressions.count):
            longest = max(longest, numerics.expressions.length(expression))
        self.stack = Longs(longest + 2)

    @cython.cfunc
    @cython.nogil
    def evaluate(self, expression: cython.int, numbers: cython.p_longlong) -> cython.bint:
        """Whether the expression is defined, given the slots' numbers."""
        code, stack = self.numerics.expressions.items.data, self.stack.data
        i = self.numerics.expressions.starts.data[expression]
        top: cython.int = 0
        while i < self.numerics.expressions.starts.data[expression + 1]:
            if code[i] == CONSTANT or code[i] == SLOT:
                source = numbers if code[i] == SLOT else self.numerics.constants.data
                i += 1
                self.numerator, self.denominator = source[2 * code[i]], source[2 * code[i] + 1]
            else:
                top -= 4
                self.numerator, self.denominator = stack[top], stack[top + 1]
                self.combine(code[i], stack[top + 2], stack[top + 3])
            if not self.denominator:
                return False
            stack[top], stack[top + 1] = self.numerator, self.denominator
            top += 2
            i += 1
        return True

    @cython.cfunc
    @cython.nogil
    def combine(
        self, operation: cython.int, numerator: cython.longlong, denominator: cython.longlong
    ) -> None:
        """Applies the operation to the last result and this defined number."""
        if operation == PLUS or operation == MINUS:
            shared = _divisor(self.denominator, denominator)
            mine = _product(self.numerator, denominator // shared)
            theirs = _product(numerator, self.denominator // shared)
            total = mine + theirs if operation == PLUS else mine - theirs
            _check(total)
            denominator = _product(self.denominator // shared, denominator)
            shared = _divisor(total, denominator)
            self.numerator, self.denominator = total // shared, denominator // shared
            return
        if operation == DIVIDED:
            if numerator == 0:
                self.denominator = 0
                return
            sign = 1 if numerator > 0 else -1
            numerator, denominator = sign * denominator, sign * numerator
        one, other = _divisor(self.numerator, denominator), _divisor(numerator, self.denominator)
        self.numerator = _product(self.numerator // one, numerator // other)
        self.denominator = _product(self.denominator // other, denominator // one)

    @cython.cfunc
    @cython.nogil
    def sign(self) -> cython.int:
        return NEGATIVE if self.numerator < 0 else POSITIVE if self.numerator else ZERO
