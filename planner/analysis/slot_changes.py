"""What each operator does to the slots, roughly, for searches that prove nothing."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Doubles, Ints, Lists
from planner.containers.meter import Meter
from planner.ground_task.task import INCREASE, GroundTask
from planner.ground_task.terms import approximately, value_of

ASSIGNMENT_WORK = 50


@cython.cclass
class SlotChanges:
    """A *change* is the number of an assignment to a slot."""

    of_operator: Lists
    slots: Ints  # Per change, as are the next two.
    amounts: Doubles  # By how much it would move the slot at the start.
    is_assigned: Ints  # It sets the slot anew, and does not add to it.

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        operators, numerics = task.operators, task.numerics
        self.of_operator, self.slots, self.is_assigned, amounts = Lists(), Ints(), Ints(), []
        initial = [approximately(value or 0) for value in numerics.initial]
        at_start = [
            approximately(value_of(term, numerics.initial.__getitem__) or 0)
            for term in numerics.expressions
        ]
        for operator in range(operators.count):
            for effect in operators.conditionals[operator]:
                for number in range(operators.assignment_count(effect)):
                    slot = operators.slot_of(effect, number)
                    if slot != NONE:
                        meter.spend(ASSIGNMENT_WORK)
                        sets = operators.kind_of(effect, number) != INCREASE
                        before = initial[slot] if sets else 0
                        amounts.append(at_start[operators.expression_of(effect, number)] - before)
                        self.of_operator.items.push(self.slots.size)
                        self.slots.push(slot)
                        self.is_assigned.push(sets)
            self.of_operator.close()
        self.amounts = Doubles(amounts)
