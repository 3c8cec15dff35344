"""Exact arithmetic on fractions whose parts fit machine words. It says when a result would not."""

from __future__ import annotations

import cython

from planner.containers.arrays import Doubles, Lists, Longs
from planner.containers.meter import Meter
from planner.ground_task.task import NEGATIVE, POSITIVE, ZERO
from planner.ground_task.terms import Operation, approximately, as_linear
from planner.model.formulas import Number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.ground_task.terms import Term

# In the place of a denominator.
UNDEFINED = 0
BIG = -1

# A program is in postfix form. A code that is not negative is the number of a linear form.
PLUS = -1
MINUS = -2
TIMES = -3
DIVIDED = -4
LESSER = -5
GREATER = -6
DISTANCE = -7
CODES = {
    "+": PLUS,
    "-": MINUS,
    "*": TIMES,
    "/": DIVIDED,
    "min": LESSER,
    "max": GREATER,
    "abs": DISTANCE,
}
SMALL_BITS = 62
TERM_WORK = 500


@cython.ccall
def is_small(number: Number) -> cython.bint:
    return (abs(number.numerator) | number.denominator).bit_length() <= SMALL_BITS


@cython.ccall
def close_float(number: Number) -> cython.double:
    """Not a number, if a product of two such floats could lose more than its last digit."""
    value: cython.double = approximately(number)
    return value if 1e-100 < abs(value) < 1e100 or not number else float("nan")


@cython.cclass
class Fractions:
    """An array of them. A denominator may also be UNDEFINED or BIG."""

    numerators: Longs
    denominators: Longs

    def __init__(self, size: int = 0) -> None:
        self.numerators, self.denominators = Longs(size), Longs(size)

    @cython.cfunc
    def push(self, number: Number) -> None:
        small = is_small(number)
        self.numerators.push(number.numerator if small else 0)
        self.denominators.push(number.denominator if small else BIG)


@cython.cclass
class Programs:
    """A task's expressions, laid out for the calculator.

    Linear form `f` has an entry for its constant, and then one for each of `slots[f]`.
    """

    codes: Lists  # Per expression.
    slots: Lists
    weights: Fractions  # Per entry.
    float_weights: Doubles

    def __init__(self, expressions: list[Term], meter: Meter) -> None:
        self.codes, self.slots, self.weights = Lists(), Lists(), Fractions()
        floats: list[float] = []
        for term in expressions:
            self._add(term, floats)
            self.codes.close()
            meter.spend(TERM_WORK)
        self.float_weights = Doubles(floats)

    @cython.cfunc
    def _add(self, term: Term, floats: list[float]) -> None:
        if isinstance(term, Operation):
            self._add(term.left, floats)
            self._add(term.right, floats)
            self.codes.items.push(CODES[term.operator])
            return
        linear = as_linear(term)
        for slot in linear.weights:
            self.slots.items.push(slot)
        for weight in [linear.constant, *linear.weights.values()]:
            self.weights.push(weight)
            floats.append(close_float(weight))
        self.codes.items.push(self.slots.count)
        self.slots.close()

    @cython.inline
    @cython.nogil
    def constant_entry(self, form: cython.int) -> cython.int:
        return self.slots.starts[form] + form


@cython.nogil
def _has_room(magnitude: cython.double) -> cython.bint:
    """A little below 2**62, since the magnitude is only a float."""
    return -4.6e18 < magnitude < 4.6e18


@cython.nogil
def _divisor(left: cython.longlong, right: cython.longlong) -> cython.longlong:
    """The greatest common divisor. `right` is positive."""
    left = left if left >= 0 else -left
    while right > 1:
        left, right = right, left % right
    return right if right else left


@cython.cclass
class Calculator:
    """Leaves each result in `numerator` and `denominator`, reduced.

    The denominator may be UNDEFINED, or BIG if the result needs Python's own numbers. Once it is
    either, further operations leave it so.
    """

    programs: Programs
    numerator: cython.longlong
    denominator: cython.longlong
    stack: Fractions

    def __init__(self, programs: Programs) -> None:
        self.programs = programs
        longest: cython.int = 0
        for expression in range(programs.codes.count):
            longest = max(longest, programs.codes.length(expression))
        self.stack = Fractions(longest)

    @cython.nogil
    def evaluate(self, expression: cython.int, numbers: Fractions) -> None:
        """`numbers` has the value of each slot."""
        top: cython.int = 0
        for code in self.programs.codes[expression]:
            if code >= 0:
                self._sum(code, numbers)
            else:
                top -= 2
                self.recall(self.stack, top)
                self._operate(
                    code, self.stack.numerators[top + 1], self.stack.denominators[top + 1]
                )
            if self.denominator <= 0:
                return
            self.store(self.stack, top)
            top += 1

    @cython.inline
    @cython.nogil
    def recall(self, fractions: Fractions, index: cython.int) -> None:
        self.numerator = fractions.numerators[index]
        self.denominator = fractions.denominators[index]

    @cython.inline
    @cython.nogil
    def store(self, fractions: Fractions, index: cython.int) -> None:
        fractions.numerators[index] = self.numerator
        fractions.denominators[index] = self.denominator

    @cython.nogil
    def _sum(self, form: cython.int, numbers: Fractions) -> None:
        entry = self.programs.constant_entry(form)
        self.recall(self.programs.weights, entry)
        for slot in self.programs.slots[form]:
            entry += 1
            so_far, so_far_denominator = self.numerator, self.denominator
            self.recall(numbers, slot)
            self.multiply(
                self.programs.weights.numerators[entry], self.programs.weights.denominators[entry]
            )
            self.add(so_far, so_far_denominator)

    @cython.nogil
    def _operate(
        self, code: cython.int, numerator: cython.longlong, denominator: cython.longlong
    ) -> None:
        if code == PLUS:
            self.add(numerator, denominator)
        elif code == TIMES:
            self.multiply(numerator, denominator)
        elif code == DIVIDED:
            self.multiply(
                denominator if numerator > 0 else -denominator, max(numerator, -numerator)
            )
        else:
            left, left_denominator = self.numerator, self.denominator
            self.add(-numerator, denominator)
            if code == DISTANCE:
                self.numerator = max(self.numerator, -self.numerator)
            elif code != MINUS and self.denominator > 0:
                keeps_left: cython.bint = (self.numerator < 0) == (code == LESSER)
                self.numerator = left if keeps_left else numerator
                self.denominator = left_denominator if keeps_left else denominator

    @cython.nogil
    def _are_small(self, denominator: cython.longlong) -> cython.bint:
        """Whether the result and an operand both are. If not, the result becomes what is not."""
        if self.denominator > 0 and denominator <= 0:
            self.denominator = denominator
        return self.denominator > 0

    @cython.nogil
    def add(self, numerator: cython.longlong, denominator: cython.longlong) -> None:
        if not self._are_small(denominator):
            return
        if self.denominator == 1 and denominator == 1:
            self.numerator += numerator
            self.denominator = 1 if _has_room(self.numerator) else BIG
            return
        shared = _divisor(self.denominator, denominator)
        mine, theirs = denominator // shared, self.denominator // shared
        size = abs(1.0 * self.numerator * mine) + abs(1.0 * numerator * theirs)
        if _has_room(size) and _has_room(1.0 * theirs * denominator):
            total = self.numerator * mine + numerator * theirs
            shared = _divisor(total, shared)  # No other factor can cancel (Knuth 4.5.1).
            self.numerator, self.denominator = total // shared, theirs * (denominator // shared)
        else:
            self.denominator = BIG

    @cython.nogil
    def multiply(self, numerator: cython.longlong, denominator: cython.longlong) -> None:
        if not self._are_small(denominator):
            return
        mine, my_denominator = self.numerator, self.denominator
        if denominator > 1:
            shared = _divisor(mine, denominator)
            mine, denominator = mine // shared, denominator // shared
        if my_denominator > 1:
            shared = _divisor(numerator, my_denominator)
            numerator, my_denominator = numerator // shared, my_denominator // shared
        if _has_room(1.0 * mine * numerator) and _has_room(1.0 * my_denominator * denominator):
            self.numerator, self.denominator = mine * numerator, my_denominator * denominator
        else:
            self.denominator = BIG

    @cython.nogil
    def sign(self) -> cython.int:
        return NEGATIVE if self.numerator < 0 else POSITIVE if self.numerator else ZERO

    @cython.nogil
    def rounded_down(self) -> cython.longlong:
        if self.numerator >= 0:
            return self.numerator // self.denominator
        return -((self.denominator - 1 - self.numerator) // self.denominator)

    @cython.nogil
    def estimate(self, expression: cython.int, floats: Doubles) -> cython.double:
        """The expression's value to one part in a million, or 0 if floats cannot be sure of it.

        Each float, product and sum is off by a few parts in 2**53: the margin is a million each.
        """
        if self.programs.codes.length(expression) > 1:
            return 0
        form = self.programs.codes.item(expression, 0)
        entry = self.programs.constant_entry(form)
        total: cython.double = self.programs.float_weights[entry]
        size: cython.double = abs(total)
        for slot in self.programs.slots[form]:
            entry += 1
            part: cython.double = self.programs.float_weights[entry] * floats[slot]
            total += part
            size += abs(part)
        return total if abs(total) > size * (self.programs.slots.length(form) + 9) * 2.3e-10 else 0
