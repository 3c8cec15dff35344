"""The numeric part of a state: its slots' values, the comparisons on them, and assignments.

A value is a fraction of two machine words where it fits. Any other is a handle to one of Python's
fractions, on which arithmetic takes the GIL and is some fifty times slower. Nothing is rounded.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import LOW_BITS, NONE, Doubles, Ints, Lists, Longs
from planner.containers.meter import Meter
from planner.ground_task.task import (
    ASSIGN,
    CHARGE,
    INCREASE,
    MAX_COST,
    NEGATIVE,
    POSITIVE,
    ZERO,
    GroundTask,
)
from planner.ground_task.terms import approximately, divides, slots_in, value_of
from planner.model.formulas import fits, quotient, simplest
from planner.spaces.arithmetic import BIG, UNDEFINED, Calculator, Programs, close_float, is_small
from planner.spaces.layout import Layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.model.formulas import Number

# In the first word of a packed slot, which is otherwise never negative.
UNDEFINED_MARK = -1
BIG_MARK = -2  # The handle follows.
UNLOADED_MARK = -3
BIG_WORK = 1500  # Of an operation on Python's fractions, apart from what their length adds.


@cython.final
@cython.cclass
class NumericTables:
    """What all cursors of a space share. Only the big numbers grow, and only under the GIL."""

    programs: Programs
    readers: Lists  # Per slot, the comparisons that read it.
    may_fail: Ints  # Per operator, whether its assignments can keep it from applying.
    charged: Ints  # Per operator.
    big_numbers: list[Number]  # The task's, as are the handles.
    handles: dict[tuple[int, int], int]

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        numerics, operators = task.numerics, task.operators
        self.programs = Programs(numerics.expressions, meter)
        self.big_numbers, self.handles = numerics.big_numbers, numerics.handles
        read = Lists()
        for expression in numerics.comparison_expressions.tolist():
            for slot in slots_in(numerics.expressions[expression]):
                read.items.push(slot)
            read.close()
        self.readers = read.inverted(len(numerics.initial), meter)
        self.may_fail, self.charged = Ints(operators.count), Ints(operators.count)
        if numerics.expressions:
            self._classify_operators(task, meter)

    @cython.cfunc
    def _classify_operators(self, task: GroundTask, meter: Meter) -> None:
        """A slot that has a value at the start always has one."""
        operators, initial = task.operators, task.numerics.initial
        doubtful = [
            divides(term) or None in [initial[slot] for slot in slots_in(term)]
            for term in task.numerics.expressions
        ]
        first, starts = operators.first_conditional.data, operators.assignments.starts.data
        triples, last_writer = operators.assignments.items.data, Ints(len(initial), NONE)
        for operator in range(operators.count):
            self.charged[operator] = operators.is_charged(operator)
            for i in range(starts[first[operator]], starts[first[operator + 1]], 3):
                slot = triples[i + 1]
                if doubtful[triples[i + 2]]:
                    self.may_fail[operator] = True
                if slot != NONE:
                    if last_writer[slot] == operator or initial[slot] is None:
                        self.may_fail[operator] = True
                    last_writer[slot] = operator
                meter.spend(20)

    @cython.cfunc
    def handle(self, number: Number) -> cython.int:
        key = number.numerator, number.denominator  # A fraction's own hash is much slower.
        handle: cython.int = self.handles.get(key, NONE)
        if handle == NONE:
            handle = self.handles[key] = len(self.big_numbers)
            self.big_numbers.append(number)
        return handle


@cython.final
@cython.cclass
class Numbers:
    """A value has one form: a reduced fraction if it is small, and else a handle over BIG."""

    task: GroundTask
    layout: Layout
    tables: NumericTables
    calculator: Calculator
    meter: Meter
    current: Longs  # Numerator and denominator of each slot,
    assigned: Longs  # and what the step at hand makes of them.
    kinds: Ints  # Per slot, the kind of assignment that the step has made, or NONE.
    floats: Doubles  # Per slot, its `close_float`.
    gaps: Doubles  # Per comparison, about the value of its expression; 0 if that is undefined.
    is_stale: Ints  # Per comparison, whether it reads a slot that has changed.
    stale: Ints
    factor: Longs  # Of the cost scale, as a numerator and a denominator.
    not_a_number: cython.double

    def __init__(
        self, task: GroundTask, layout: Layout, tables: NumericTables, meter: Meter
    ) -> None:
        self.task, self.layout, self.tables, self.meter = task, layout, tables, meter
        self.calculator, self.not_a_number = Calculator(tables.programs), float("nan")
        slots, comparisons = layout.slot_count, task.numerics.comparison_facts.size
        self.current, self.assigned = Longs(2 * slots), Longs(2 * slots)
        self.kinds, self.floats = Ints(slots, NONE), Doubles([0.0] * slots)
        self.gaps, self.is_stale, self.stale = (
            Doubles([0.0] * comparisons),
            Ints(comparisons),
            Ints(),
        )
        self.factor = Longs(2, BIG)
        if is_small(task.scale.factor):
            self.factor[0] = task.scale.factor.numerator
            self.factor[1] = task.scale.factor.denominator

    @cython.cfunc
    def start(self, initial: Ints, loaded: Ints) -> None:
        """Packs the initial values, and marks the slots of `loaded` as unlike any."""
        for slot in range(self.layout.slot_count):
            self._take(self.task.numerics.initial[slot])
            self._pack(slot, self.calculator.numerator, self.calculator.denominator, initial.data)
            loaded[self.layout.word_of_slot(slot)] = UNLOADED_MARK
        for comparison in range(self.is_stale.size):
            self.is_stale[comparison] = True
            self.stale.push(comparison)

    def value(self, slot: cython.int) -> Number | None:
        return self._number(self.current[2 * slot], self.current[2 * slot + 1])

    @cython.ccall
    def exact(self, expression: cython.int) -> Number | None:
        number = value_of(self.task.numerics.expressions[expression], self.value)
        self.meter.spend(BIG_WORK + (number.denominator.bit_length() if number else 0))
        return number

    @cython.cfunc
    def _number(self, numerator: cython.longlong, denominator: cython.longlong) -> Number | None:
        if denominator == BIG:
            return self.tables.big_numbers[numerator]
        if denominator == 1:
            return numerator
        return None if denominator == UNDEFINED else quotient(numerator, denominator)

    @cython.cfunc
    def _take(self, number: Number | None) -> None:
        """Leaves it in the calculator, in the form that a slot holds."""
        calculator = self.calculator
        if number is None:
            calculator.numerator, calculator.denominator = 0, UNDEFINED
        elif is_small(number):
            calculator.numerator, calculator.denominator = number.numerator, number.denominator
        else:
            calculator.numerator, calculator.denominator = self.tables.handle(number), BIG

    @cython.cfunc
    @cython.nogil
    def _pack(
        self,
        slot: cython.int,
        numerator: cython.longlong,
        denominator: cython.longlong,
        words: cython.p_int,
    ) -> None:
        word = self.layout.word_of_slot(slot)
        if denominator > 0:
            words[word], words[word + 1] = numerator & LOW_BITS, numerator >> 31
        elif denominator == BIG:
            words[word], words[word + 1], denominator = BIG_MARK, numerator, 0
        else:
            words[word], words[word + 1] = UNDEFINED_MARK, 0
        if self.layout.slot_words == 4:
            words[word + 2], words[word + 3] = denominator & LOW_BITS, denominator >> 31

    @cython.cfunc
    @cython.nogil
    def load(self, source: cython.p_int, start: cython.int, words: cython.p_int) -> None:
        """Takes the slots that differ from `words`, and lists their comparisons in `stale`."""
        starts, readers = self.tables.readers.starts.data, self.tables.readers.items.data
        for slot in range(self.layout.slot_count):
            first = self.layout.word_of_slot(slot)
            differing: cython.int = 0
            for word in range(first, first + self.layout.slot_words):
                differing |= words[word] ^ source[start + word]
                words[word] = source[start + word]
            if differing:
                self._unpack(slot, words, first)
                for i in range(starts[slot], starts[slot + 1]):
                    if not self.is_stale[readers[i]]:
                        self.is_stale[readers[i]] = True
                        self.stale.push(readers[i])
        self.meter.spend(2 * self.layout.slot_count + 20 * self.stale.size)

    @cython.cfunc
    @cython.nogil
    def _unpack(self, slot: cython.int, words: cython.p_int, word: cython.int) -> None:
        numerator: cython.longlong = words[word + 1]
        denominator: cython.longlong = 1
        if words[word] == BIG_MARK:
            denominator = BIG
            with cython.gil:
                self.floats[slot] = close_float(self.tables.big_numbers[numerator])
        elif words[word] == UNDEFINED_MARK:
            denominator, self.floats[slot] = UNDEFINED, self.not_a_number
        else:
            numerator = numerator * LOW_BITS + numerator + words[word]
            if self.layout.slot_words == 4:
                denominator = words[word + 3]
                denominator = (denominator << 31) + words[word + 2]
            self.floats[slot] = 1.0 * numerator / denominator
        self.current[2 * slot], self.current[2 * slot + 1] = numerator, denominator

    @cython.cfunc
    @cython.nogil
    def test(self, comparison: cython.int) -> cython.bint:
        """Whether a stale comparison holds now."""
        expression = self.task.numerics.comparison_expressions[comparison]
        gap = self.calculator.estimate(expression, self.floats.data)
        sign: cython.int = POSITIVE if gap > 0 else NEGATIVE
        if not gap:
            self.calculator.evaluate(expression, self.current.data)
            sign = 0
            if self.calculator.denominator > 0:
                sign = self.calculator.sign()
                gap = 1.0 * self.calculator.numerator / self.calculator.denominator
            elif self.calculator.denominator == BIG:
                with cython.gil:
                    return self._test_exactly(comparison, expression)
        self.gaps[comparison], self.is_stale[comparison] = gap, False
        return sign & self.task.numerics.comparison_signs[comparison] != 0

    @cython.cfunc
    def _test_exactly(self, comparison: cython.int, expression: cython.int) -> cython.bint:
        value = self.exact(expression)
        self.gaps[comparison] = 0 if value is None else approximately(value)
        self.is_stale[comparison] = False
        if value is None:
            return False
        sign: cython.int = NEGATIVE if value < 0 else POSITIVE if value else ZERO
        return sign & self.task.numerics.comparison_signs[comparison] != 0

    @cython.cfunc
    @cython.nogil
    def apply(self, operator: cython.int, firing: Ints, child: cython.p_int) -> cython.bint:
        """Packs the results of these effects' assignments. False if one is undefined or clashes."""
        starts = self.task.operators.assignments.starts.data
        triples = self.task.operators.assignments.items.data
        defined: cython.bint = True
        for j in range(firing.size):
            for i in range(starts[firing[j]], starts[firing[j] + 1], 3):
                slot = triples[i + 1]
                if 0 <= slot < self.layout.slot_count:
                    defined = defined and self._assign(operator, triples[i], slot, triples[i + 2])
                elif self.tables.may_fail[operator]:
                    defined = defined and self._is_defined(triples[i + 2])
        for j in range(firing.size):
            for i in range(starts[firing[j]], starts[firing[j] + 1], 3):
                slot = triples[i + 1]
                if 0 <= slot < self.layout.slot_count and self.kinds[slot] != NONE:
                    self.kinds[slot] = NONE
                    result = self.assigned.data
                    self._pack(slot, result[2 * slot], result[2 * slot + 1], child)
        return defined

    @cython.cfunc
    @cython.nogil
    def _is_defined(self, expression: cython.int) -> cython.bint:
        self.meter.spend(25)
        self.calculator.evaluate(expression, self.current.data)
        if self.calculator.denominator == BIG:
            with cython.gil:
                return self.exact(expression) is not None
        return self.calculator.denominator != UNDEFINED

    @cython.cfunc
    @cython.nogil
    def _assign(
        self, operator: cython.int, kind: cython.int, slot: cython.int, expression: cython.int
    ) -> cython.bint:
        self.meter.spend(25)
        new, earlier = self.assigned.data, self.kinds[slot]
        if earlier != NONE and (earlier != kind or (kind != INCREASE and kind != ASSIGN)):
            return False
        base = self.current.data if earlier == NONE else new
        self.calculator.evaluate(expression, self.current.data)
        if kind == INCREASE:
            self.calculator.add(base[2 * slot], base[2 * slot + 1])
        if self.calculator.denominator == BIG:
            with cython.gil:
                self._assign_exactly(operator, kind, slot, expression, base)
        if self.calculator.denominator == UNDEFINED:
            return False
        if earlier == ASSIGN:
            return (
                new[2 * slot] == self.calculator.numerator
                and new[2 * slot + 1] == self.calculator.denominator
            )
        new[2 * slot], new[2 * slot + 1] = self.calculator.numerator, self.calculator.denominator
        self.kinds[slot] = kind
        return True

    @cython.cfunc
    def _assign_exactly(
        self,
        operator: cython.int,
        kind: cython.int,
        slot: cython.int,
        expression: cython.int,
        base: cython.p_longlong,
    ) -> None:
        before = self._number(base[2 * slot], base[2 * slot + 1]) if kind == INCREASE else 0
        value = self.exact(expression)
        if before is None or value is None:
            self._take(None)
            return
        total = simplest(before + value) if before else value
        if not fits(total):
            self.kinds.fill(NONE)
            raise self.task.names.too_large(operator, slot)
        self._take(total)

    @cython.cfunc
    @cython.nogil
    def rounded_sum(self, expressions: Ints) -> cython.longlong:
        """`scaled_sum`, rounded down and kept within MAX_COST of 0. Undefined is the most."""
        numerator: cython.longlong = 0
        denominator: cython.longlong = 1
        for i in range(expressions.size):
            self.meter.spend(25)
            self.calculator.evaluate(expressions[i], self.current.data)
            self.calculator.add(numerator, denominator)
            numerator, denominator = self.calculator.numerator, self.calculator.denominator
        self.calculator.numerator, self.calculator.denominator = numerator, denominator
        self.calculator.multiply(self.factor[0], self.factor[1])
        most: cython.longlong = 1 << 20
        most <<= 20
        if self.calculator.denominator > 0:
            return max(-most, min(self.calculator.rounded_down(), most))
        with cython.gil:
            return self._round_exactly(expressions)

    @cython.cfunc
    def _round_exactly(self, expressions: Ints) -> cython.longlong:
        total = self.scaled_sum(expressions)
        return MAX_COST if total is None else max(-MAX_COST, min(total // 1, MAX_COST))

    @cython.cfunc
    def scaled_sum(self, expressions: Ints) -> Number | None:
        """The sum of these expressions, in the units of the cost scale."""
        total: Number = 0
        for i in range(expressions.size):
            self.calculator.evaluate(expressions[i], self.current.data)
            if self.calculator.denominator == BIG:
                value = self.exact(expressions[i])
            else:
                value = self._number(self.calculator.numerator, self.calculator.denominator)
            if value is None:
                return None
            total = total + value if total else value
        return simplest(total * self.task.scale.factor)

    @cython.cfunc
    @cython.nogil
    def add_charges(self, effect: cython.int, expressions: Ints) -> None:
        starts = self.task.operators.assignments.starts.data
        triples = self.task.operators.assignments.items.data
        for i in range(starts[effect], starts[effect + 1], 3):
            if triples[i] == CHARGE:
                expressions.push(triples[i + 2])
