"""Finds the slots that are resources. This guides searches that prove nothing, so it may guess.

A *resource* is a slot of which conditions only ever want more, as of a battery, or only less, as of
a load. A *clock* is one that only ever moves one way, towards some limit. It is used up like a
resource, though some conditions may want it later.
"""

from __future__ import annotations

import cython

from planner.analysis.slot_changes import SlotChanges
from planner.containers.arrays import NONE, Doubles, Ints, Lists
from planner.containers.meter import Meter
from planner.ground_task.task import NEGATIVE, POSITIVE, GroundTask
from planner.ground_task.terms import Linear, slots_in


@cython.cclass
class Resources:
    task: GroundTask
    changes: SlotChanges
    read: Lists  # Per variable, the slots that its comparison reads.
    wishes: Ints  # Per item of those lists: 1 if it wants more of the slot, -1 if less, or else 0.
    slots: Ints  # The resources.
    directions: Ints  # Per slot, as are the next two: the wish for a resource or a clock, or 0.
    is_clock: Ints
    usual_uses: Doubles  # The mean of what the operators that use it take.

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.changes, count = task, SlotChanges(task, meter), len(task.numerics.initial)
        self.slots, self.directions, self.is_clock = Ints(), Ints(count), Ints(count)
        self._read_comparisons()
        if self.wishes.size:
            self._classify(meter)
        self.usual_uses, users = Doubles([0.0] * count), Ints(count)
        for change in range(self.changes.slots.size):
            if self.is_use(change):
                slot = self.changes.slots[change]
                users[slot] += 1
                difference = abs(self.changes.amounts[change]) - self.usual_uses[slot]
                self.usual_uses[slot] += difference / users[slot]

    def _read_comparisons(self) -> None:
        task, numerics = self.task, self.task.numerics
        comparison_of = {fact: n for n, fact in enumerate(numerics.comparison_facts.tolist())}
        self.read, self.wishes = Lists(), Ints()
        for variable in range(task.variable_count):
            if (comparison := comparison_of.get(task.first_fact[variable])) is not None:
                term = numerics.expressions[numerics.comparison_expressions[comparison]]
                signs = numerics.comparison_signs[comparison]
                side = bool(signs & POSITIVE) - bool(signs & NEGATIVE)
                for slot in slots_in(term):
                    weight = term.weights[slot] if isinstance(term, Linear) else 0
                    self.read.items.push(slot)
                    self.wishes.push(side if weight > 0 else -side if weight else 0)
            self.read.close()

    @cython.cfunc
    def _classify(self, meter: Meter) -> None:
        """Both sets have a bit for each of -1, 0 and 1: what is wished of a slot, and its moves."""
        task, changes = self.task, self.changes
        wished, moved = Ints(self.directions.size), Ints(self.directions.size)
        for fact in task.goal:
            self._note_wishes(fact, NONE, wished)
        for fact in task.axiom_bodies.items:
            self._note_wishes(fact, NONE, wished)
        for operator in meter.each(task.operators.count):
            for fact in task.operators.preconditions[operator]:
                self._note_wishes(fact, operator, wished)
            for change in changes.of_operator[operator]:
                slot, amount = changes.slots[change], changes.amounts[change]
                if changes.is_assigned[change]:  # One that waits for a low slot will raise it.
                    moved[slot] |= _bit(-self._wish_of(operator, slot))
                elif amount:
                    moved[slot] |= _bit(1 if amount > 0 else -1)
        for slot in range(wished.size):
            for direction in range(-1, 2, 2):
                if wished[slot] == _bit(direction):
                    self.slots.push(slot)
                    self.directions[slot] = direction
                if wished[slot] & _bit(direction) and moved[slot] == _bit(-direction):
                    self.directions[slot], self.is_clock[slot] = direction, True

    @cython.cfunc
    def _note_wishes(self, fact: cython.int, operator: cython.int, wished: Ints) -> None:
        variable = self.task.variable_of[fact]
        for item in range(self.read.starts[variable], self.read.starts[variable + 1]):
            slot = self.read.items[item]
            if operator == NONE or not self._only_refills(operator, slot):
                wished[slot] |= _bit(0 if self.task.negative[fact] else self.wishes[item])

    @cython.cfunc
    def _only_refills(self, operator: cython.int, slot: cython.int) -> cython.bint:
        """A charger that works only on a battery that is not full is no wish for an empty one."""
        effects = self.task.operators.effects.length(operator)
        is_alone: cython.bint = effects + self.changes.of_operator.length(operator) == 1
        for change in self.changes.of_operator[operator]:
            if self.changes.slots[change] == slot and (
                is_alone or self.changes.is_assigned[change]
            ):
                return True
        return False

    @cython.cfunc
    def _wish_of(self, operator: cython.int, slot: cython.int) -> cython.int:
        """That of its first precondition on the slot, or 0."""
        for fact in self.task.operators.preconditions[operator]:
            variable = self.task.variable_of[fact]
            for item in range(self.read.starts[variable], self.read.starts[variable + 1]):
                if self.read.items[item] == slot:
                    return self.wishes[item]
        return 0

    @cython.cfunc
    def is_deadline(self, fact: cython.int) -> cython.bint:
        """Whether it is a comparison that can never come to hold again, since clocks run on."""
        variable = self.task.variable_of[fact]
        for item in range(self.read.starts[variable], self.read.starts[variable + 1]):
            slot = self.read.items[item]
            if not self.is_clock[slot] or self.wishes[item] != self.directions[slot]:
                return False
        return True

    @cython.nogil
    def is_use(self, change: cython.int) -> cython.bint:
        amount = self.directions[self.changes.slots[change]] * self.changes.amounts[change]
        return amount < 0 and not self.changes.is_assigned[change]

    @cython.nogil
    def is_refill(self, change: cython.int) -> cython.bint:
        slot = self.changes.slots[change]
        if self.is_clock[slot] or not self.directions[slot]:
            return False
        return self.changes.is_assigned[change] != 0 or not self.is_use(change)

    @cython.nogil
    def relative_use(self, operator: cython.int) -> cython.double:
        """What it takes of resources and clocks, each as a multiple of what is usual."""
        total: cython.double = 0
        for change in self.changes.of_operator[operator]:
            if self.is_use(change):
                usual = self.usual_uses[self.changes.slots[change]]
                total += abs(self.changes.amounts[change]) / usual
        return total


@cython.cfunc
def _bit(direction: cython.int) -> cython.int:
    return 1 << (direction + 1)
