"""The numeric part of a state: its slots' values, the comparisons on them, and assignments.

A value is a fraction of two machine words where it fits. Any other is a handle to one of Python's
fractions, on which arithmetic takes the GIL and is some fifty times slower. Nothing is rounded.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import LOW_BITS, NONE, Doubles, Ints, Lists, ints
from planner.containers.meter import Meter
from planner.ground_task.task import (
    ASSIGN,
    CHARGE,
    INCREASE,
    MAX_COST,
    NEGATIVE,
    POSITIVE,
    SCALE,
    ZERO,
    GroundTask,
    Numerics,
    Operators,
)
from planner.ground_task.terms import approximately, divides, slots_in, value_of
from planner.model.formulas import Number, fits, quotient, simplest
from planner.spaces.arithmetic import (
    BIG,
    UNDEFINED,
    Calculator,
    Fractions,
    Programs,
    close_float,
    is_small,
)
from planner.spaces.layout import Layout

# In the first word of a packed slot, which is otherwise never negative.
UNDEFINED_MARK = -1
BIG_MARK = -2  # The handle follows.
UNLOADED_MARK = -3
EXPRESSION_WORK = 25
BIG_WORK = 1500  # Of an operation on Python's fractions, apart from what their length adds.


@cython.cclass
class NumericTables:
    """What all cursors of a space share. The operators' assignments are numbered here."""

    programs: Programs
    readers: Lists  # Per slot, the comparisons that read it.
    assignments: Lists  # Per conditional effect.
    kinds: Ints  # Per assignment, as are the next two.
    slots: Ints
    expressions: Ints
    may_fail: Ints  # Per operator, whether its assignments can keep it from applying.
    charged: Ints  # Per operator.

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        numerics, operators = task.numerics, task.operators
        self.programs, read = Programs(numerics.expressions, meter), Lists()
        for expression in numerics.comparison_expressions:
            read.append(ints(slots_in(numerics.expressions[expression])))
        self.readers = read.inverted(len(numerics.initial), meter)
        self.assignments, self.kinds, self.slots, self.expressions = Lists(), Ints(), Ints(), Ints()
        self.may_fail, self.charged = Ints(operators.count), Ints(operators.count)
        if not (numerics.expressions or numerics.initial):
            return
        # A slot that has a value at the start always has one.
        may_be_undefined = [
            divides(term) or None in [numerics.initial[slot] for slot in slots_in(term)]
            for term in numerics.expressions
        ]
        for operator in meter.each(operators.count):
            first = self.kinds.size
            self._add_assignments(operators, operator)
            written: set[int] = set()
            for assignment in range(first, self.kinds.size):
                slot = self.slots[assignment]
                is_doubtful = slot != NONE and (slot in written or numerics.initial[slot] is None)
                written.add(slot)
                if is_doubtful or may_be_undefined[self.expressions[assignment]]:
                    self.may_fail[operator] = True
                if self.kinds[assignment] == CHARGE:
                    self.charged[operator] = True

    @cython.cfunc
    def _add_assignments(self, operators: Operators, operator: cython.int) -> None:
        for effect in operators.conditionals[operator]:
            for kind, slot, expression in operators.triples(effect):
                self.assignments.items.push(self.kinds.size)
                self.kinds.push(kind)
                self.slots.push(slot)
                self.expressions.push(expression)
            self.assignments.close()


@cython.cclass
class Numbers:
    """A value has one form: a reduced fraction if it is small, and else a handle over BIG."""

    task: GroundTask
    numerics: Numerics
    layout: Layout
    tables: NumericTables
    calculator: Calculator
    meter: Meter
    current: Fractions  # The value of each slot,
    assigned: Fractions  # and what the step at hand makes of it.
    kinds: Ints  # Per slot, the kind of assignment that the step has made, or NONE.
    changed: Ints  # The slots that have one.
    floats: Doubles  # Per slot, its `close_float`.
    gaps: Doubles  # Per comparison, about the value of its expression; 0 if that is undefined.
    is_stale: Ints  # Per comparison, whether it reads a slot that has changed.
    stale: Ints
    factor: Fractions  # Just the cost scale's.
    final: Ints  # The expression of the final cost, if there is one.
    not_a_number: cython.double

    def __init__(
        self, task: GroundTask, layout: Layout, tables: NumericTables, meter: Meter
    ) -> None:
        self.task, self.numerics, self.layout, self.tables = task, task.numerics, layout, tables
        self.meter, self.calculator = meter, Calculator(tables.programs)
        slots, comparisons = layout.slot_count, task.numerics.comparison_facts.size
        self.current, self.assigned = Fractions(slots), Fractions(slots)
        self.kinds, self.changed, self.floats = Ints(slots, NONE), Ints(), Doubles([0.0] * slots)
        self.gaps, self.not_a_number = Doubles([0.0] * comparisons), float("nan")
        self.is_stale, self.stale = Ints(comparisons, True), ints(range(comparisons))
        self.factor = Fractions()
        self.final = Ints(task.numerics.final != NONE, task.numerics.final)
        self.factor.push(task.scale.factor)

    @cython.cfunc
    def pack_initial(self, words: Ints) -> None:
        for slot in range(self.layout.slot_count):
            self._take(self.numerics.initial[slot])
            self._pack(slot, words)

    @cython.cfunc
    def forget(self, words: Ints) -> None:
        """Marks the slots of a packed state as unlike any, so that loading takes them all."""
        for slot in range(self.layout.slot_count):
            words[self.layout.word_of_slot(slot)] = UNLOADED_MARK

    def value(self, slot: cython.int) -> Number | None:
        self.calculator.recall(self.current, slot)
        return self._result()

    @cython.ccall
    def exact(self, expression: cython.int) -> Number | None:
        """Its value, by Python's own numbers."""
        number = value_of(self.numerics.expressions[expression], self.value)
        self.meter.spend(BIG_WORK + (number.denominator.bit_length() if number else 0))
        return number

    @cython.nogil
    def _evaluate(self, expression: cython.int) -> None:
        self.meter.spend(EXPRESSION_WORK)
        self.calculator.evaluate(expression, self.current)

    @cython.cfunc
    def _result(self) -> Number | None:
        """What the calculator holds, which must be in the form that a slot holds."""
        numerator, denominator = self.calculator.numerator, self.calculator.denominator
        if denominator == BIG:
            return self.numerics.big_numbers[numerator]
        if denominator == 1:
            return numerator
        return None if denominator == UNDEFINED else quotient(numerator, denominator)

    @cython.cfunc
    def _take(self, number: Number | None) -> None:
        """Leaves it in the calculator, in the form that a slot holds."""
        calculator, numerics = self.calculator, self.numerics
        if number is None:
            calculator.numerator, calculator.denominator = 0, UNDEFINED
        elif is_small(number):
            calculator.numerator, calculator.denominator = number.numerator, number.denominator
        else:
            key = number.numerator, number.denominator  # A fraction's own hash is much slower.
            handle = numerics.handles.setdefault(key, len(numerics.big_numbers))
            if handle == len(numerics.big_numbers):
                numerics.big_numbers.append(number)
            calculator.numerator, calculator.denominator = handle, BIG

    @cython.nogil
    def _pack(self, slot: cython.int, words: Ints) -> None:
        """Gives the slot what the calculator holds."""
        word = self.layout.word_of_slot(slot)
        numerator, denominator = self.calculator.numerator, self.calculator.denominator
        if denominator > 0:
            words[word], words[word + 1] = numerator & LOW_BITS, numerator >> 31
        elif denominator == BIG:
            words[word], words[word + 1], denominator = BIG_MARK, numerator, 0
        else:
            words[word], words[word + 1] = UNDEFINED_MARK, 0
        if self.layout.slot_words == 4:
            words[word + 2], words[word + 3] = denominator & LOW_BITS, denominator >> 31

    @cython.nogil
    def _unpack(self, slot: cython.int, words: Ints) -> None:
        word = self.layout.word_of_slot(slot)
        numerator: cython.longlong = words[word + 1]
        denominator: cython.longlong = 1
        if words[word] == BIG_MARK:
            denominator = BIG
            with cython.gil:
                self.floats[slot] = close_float(self.numerics.big_numbers[numerator])
        elif words[word] == UNDEFINED_MARK:
            denominator, self.floats[slot] = UNDEFINED, self.not_a_number
        else:
            numerator = numerator * LOW_BITS + numerator + words[word]
            if self.layout.slot_words == 4:
                denominator = words[word + 3]
                denominator = (denominator << 31) + words[word + 2]
            self.floats[slot] = 1.0 * numerator / denominator
        self.current.numerators[slot], self.current.denominators[slot] = numerator, denominator

    @cython.nogil
    def load(self, source: Ints, start: cython.int, words: Ints) -> None:
        """Takes the slots that differ from `words`, and notes which comparisons are stale."""
        for slot in range(self.layout.slot_count):
            first = self.layout.word_of_slot(slot)
            differing: cython.int = 0
            for word in range(first, first + self.layout.slot_words):
                differing |= words[word] ^ source[start + word]
                words[word] = source[start + word]
            if differing:
                self._unpack(slot, words)
                for comparison in self.tables.readers[slot]:
                    if not self.is_stale[comparison]:
                        self.is_stale[comparison] = True
                        self.stale.push(comparison)
        self.meter.spend(2 * self.layout.slot_count + 20 * self.stale.size)

    @cython.nogil
    def update_comparisons(self, values: Ints, holds: Ints) -> None:
        """Sets the derived variable of each that is stale."""
        for comparison in self.stale:
            fact = self.numerics.comparison_facts[comparison]
            true: cython.bint = (
                self._sign(comparison) & self.numerics.comparison_signs[comparison] != 0
            )
            holds[fact], holds[fact + 1] = true, not true
            values[self.task.variable_of[fact]] = fact if true else fact + 1
        for comparison in self.stale:
            self.is_stale[comparison] = False
        self.stale.clear()

    @cython.nogil
    def _sign(self, comparison: cython.int) -> cython.int:
        """Of its expression, or 0 if that is undefined. It also sets the comparison's gap."""
        expression = self.numerics.comparison_expressions[comparison]
        gap = self.gaps[comparison] = self.calculator.estimate(expression, self.floats)
        if gap:
            return POSITIVE if gap > 0 else NEGATIVE
        self.calculator.evaluate(expression, self.current)
        if self.calculator.denominator == BIG:
            with cython.gil:
                return self._exact_sign(comparison, self.exact(expression))
        if self.calculator.denominator == UNDEFINED:
            return 0
        self.gaps[comparison] = 1.0 * self.calculator.numerator / self.calculator.denominator
        return self.calculator.sign()

    @cython.cfunc
    def _exact_sign(self, comparison: cython.int, value: Number | None) -> cython.int:
        if value is None:
            return 0
        self.gaps[comparison] = approximately(value)
        return NEGATIVE if value < 0 else POSITIVE if value else ZERO

    @cython.nogil
    def apply(self, operator: cython.int, firing: Ints, child: Ints) -> cython.bint:
        """Packs the results of these effects' assignments. False if one is undefined or clashes."""
        for slot in self.changed:
            self.kinds[slot] = NONE
        self.changed.clear()
        for effect in firing:
            for assignment in self.tables.assignments[effect]:
                if 0 <= self.tables.slots[assignment] < self.layout.slot_count:
                    if not self._assign(operator, assignment):
                        return False
                elif self.tables.may_fail[operator]:
                    if not self._is_defined(self.tables.expressions[assignment]):
                        return False
        for slot in self.changed:
            self.calculator.recall(self.assigned, slot)
            self._pack(slot, child)
        return True

    @cython.nogil
    def _is_defined(self, expression: cython.int) -> cython.bint:
        self._evaluate(expression)
        if self.calculator.denominator == BIG:
            with cython.gil:
                return self.exact(expression) is not None
        return self.calculator.denominator != UNDEFINED

    @cython.nogil
    def _assign(self, operator: cython.int, assignment: cython.int) -> cython.bint:
        kind, slot = self.tables.kinds[assignment], self.tables.slots[assignment]
        earlier = self.kinds[slot]
        if earlier == NONE:
            self.calculator.recall(self.current, slot)
            self.calculator.store(self.assigned, slot)
            self.kinds[slot] = kind
            self.changed.push(slot)
        elif earlier != kind or kind == SCALE:
            return False
        numerator, denominator = self.assigned.numerators[slot], self.assigned.denominators[slot]
        self._evaluate(self.tables.expressions[assignment])
        if kind == INCREASE:
            self.calculator.add(numerator, denominator)
        if self.calculator.denominator == BIG:
            with cython.gil:
                self._assign_exactly(operator, assignment)
        if earlier == ASSIGN:
            return (
                self.calculator.numerator == numerator
                and self.calculator.denominator == denominator
            )
        self.calculator.store(self.assigned, slot)
        return self.calculator.denominator != UNDEFINED

    @cython.cfunc
    def _assign_exactly(self, operator: cython.int, assignment: cython.int) -> None:
        slot, value = self.tables.slots[assignment], self.exact(self.tables.expressions[assignment])
        if value is not None and self.tables.kinds[assignment] == INCREASE:
            self.calculator.recall(self.assigned, slot)
            before = self._result()
            value = None if before is None else simplest(before + value)
        if value is not None and not fits(value):
            raise self.task.names.too_large(operator, slot)
        self._take(value)

    @cython.nogil
    def find_charges(self, firing: Ints, expressions: Ints) -> None:
        expressions.clear()
        for effect in firing:
            for assignment in self.tables.assignments[effect]:
                if self.tables.kinds[assignment] == CHARGE:
                    expressions.push(self.tables.expressions[assignment])

    @cython.nogil
    def rounded_sum(self, expressions: Ints) -> cython.longlong:
        """`scaled_sum`, rounded down and kept within MAX_COST of 0. Undefined is the most."""
        self.calculator.numerator, self.calculator.denominator = 0, 1
        for expression in expressions:
            numerator, denominator = self.calculator.numerator, self.calculator.denominator
            self._evaluate(expression)
            self.calculator.add(numerator, denominator)
        self.calculator.multiply(self.factor.numerators[0], self.factor.denominators[0])
        if self.calculator.denominator > 0:
            return max(-MAX_COST, min(self.calculator.rounded_down(), MAX_COST))
        with cython.gil:
            return _rounded(self.scaled_sum(expressions))

    @cython.cfunc
    def scaled_sum(self, expressions: Ints) -> Number | None:
        """The sum of these expressions, in the units of the cost scale."""
        total: Number = 0
        for expression in expressions:
            self._evaluate(expression)
            value = self.exact(expression) if self.calculator.denominator == BIG else self._result()
            if value is None:
                return None
            total = total + value if total else value
        return simplest(total * self.task.scale.factor)


@cython.cfunc
def _rounded(cost: Number | None) -> cython.longlong:
    if cost is None or cost > MAX_COST:
        return MAX_COST
    return -MAX_COST if cost < -MAX_COST else cost // 1
