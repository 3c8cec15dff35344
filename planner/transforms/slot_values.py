"""Finds the slots that lead a life of their own, and all the values that each can have.

Such a slot is compared only with constants, in preconditions and the goal. It is changed only by
unconditional assignments that read no other slot, and no other assignment or cost reads it.
"""

from __future__ import annotations

from planner.containers.arrays import NONE
from planner.containers.meter import Meter
from planner.ground_task.task import INCREASE, NEGATIVE, POSITIVE, ZERO, GroundTask
from planner.ground_task.terms import slots_in, value_of
from planner.model.formulas import Number, simplest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    # What an operator has to do with a slot: the comparisons that it needs, and its assignment as
    # a kind and an expression, if it has one.
    Use: TypeAlias = tuple[tuple[int, ...], tuple[int, int] | None]

MOST_VALUES = 256  # More would convert more slots, into more operators.
MOST_DIGITS = 64  # In bits.
VALUE_WORK = 2000


class SlotValues:
    """`values` has those of each such slot, with the initial one first."""

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.meter, numerics = task, meter, task.numerics
        self.comparison_of = {f: n for n, f in enumerate(numerics.comparison_facts.tolist())}
        self.slot_of: dict[int, int] = {}  # For each comparison of one slot, by its fact.
        self.uses: list[dict[int, Use]] = []  # Per operator, by slot.
        self._tied: set[int] = set()  # The slots that are not on their own.
        self._moves: dict[tuple[int, Use], list[tuple[int, int]]] = {}
        self._read_comparisons()
        for operator in range(task.operators.count):
            self.uses.append(self._uses_of(operator))
        users: dict[int, dict[Use, None]] = {}
        for uses in self.uses:
            for slot, use in uses.items():
                users.setdefault(slot, {})[use] = None
        self.values: dict[int, list[Number]] = {}
        for slot in sorted(users.keys() - self._tied):
            if slot < numerics.slot_count and (values := self._explore(slot, list(users[slot]))):
                self.values[slot] = values

    def moves_of(self, operator: int) -> dict[int, list[tuple[int, int]]]:
        """For each slot of `values` that it uses, its ways from one position there to another."""
        uses = self.uses[operator].items()
        return {slot: self._moves[slot, use] for slot, use in uses if slot in self.values}

    def holds(self, fact: int, value: Number) -> bool:
        numerics, comparison = self.task.numerics, self.comparison_of[fact]
        term = numerics.expressions[numerics.comparison_expressions[comparison]]
        result = value_of(term, lambda _: value)
        sign = 0 if result is None else NEGATIVE if result < 0 else POSITIVE if result else ZERO
        return bool(sign & numerics.comparison_signs[comparison])

    def _read_comparisons(self) -> None:
        task, numerics, operators = self.task, self.task.numerics, self.task.operators
        elsewhere = {*task.axiom_bodies.items.tolist(), *operators.conditions.items.tolist()}
        anywhere = elsewhere | {*operators.preconditions.items.tolist(), *task.goal.tolist()}
        for fact, comparison in self.comparison_of.items():
            slots = slots_in(numerics.expressions[numerics.comparison_expressions[comparison]])
            if len(slots) == 1 and fact not in elsewhere and fact + 1 not in anywhere:
                self.slot_of[fact] = slots[0]
            else:
                self._tied.update(slots)
        if numerics.final != NONE:
            self._tied.update(slots_in(numerics.expressions[numerics.final]))

    def _uses_of(self, operator: int) -> dict[int, Use]:
        operators, uses = self.task.operators, dict[int, "Use"]()
        self.meter.spend(VALUE_WORK)
        for fact in operators.preconditions[operator]:
            if (slot := self.slot_of.get(fact)) is not None:
                uses[slot] = (*uses.get(slot, ((), None))[0], fact), None
        for effect in operators.conditionals[operator]:
            for kind, slot, expression in operators.triples(effect):
                others = set(slots_in(self.task.numerics.expressions[expression])) - {slot}
                tests, earlier = uses.get(slot, ((), None))
                if others or earlier or operators.conditions[effect]:
                    self._tied.update(others, [slot])
                if slot != NONE:
                    uses[slot] = tests, (kind, expression)
        return uses

    def _explore(self, slot: int, uses: list[Use]) -> list[Number] | None:
        """None if it has too many values, or starts with none."""
        first = self.task.numerics.initial[slot]
        if first is None:
            return None
        values, positions = [first], {first: 0}
        moves: dict[Use, list[tuple[int, int]]] = {use: [] for use in uses}
        for position, value in enumerate(values):
            size = max(abs(value.numerator), value.denominator).bit_length()
            if len(values) > MOST_VALUES or size > MOST_DIGITS:
                return None
            self.meter.spend(VALUE_WORK * len(uses))
            for use in uses:
                if (result := self._after(use, value)) is not None:
                    if result not in positions:
                        positions[result] = len(values)
                        values.append(result)
                    moves[use].append((position, positions[result]))
        self._moves.update({(slot, use): ways for use, ways in moves.items()})
        return values

    def _after(self, use: Use, value: Number) -> Number | None:
        """None if the operator does not apply."""
        tests, assignment = use
        if not all(self.holds(fact, value) for fact in tests):
            return None
        if assignment is None:
            return value
        result = value_of(self.task.numerics.expressions[assignment[1]], lambda _: value)
        if result is None or assignment[0] != INCREASE:
            return result
        return simplest(value + result)
