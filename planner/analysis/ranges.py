"""Bounds that numeric terms keep in every reachable state, by interval analysis.

A bound on a slot holds if it does at the start, and no assignment can pass it from a state in
which all the bounds and that assignment's own conditions hold. Bounds start at the initial values
and are widened until that is so, then narrowed again (Cousot and Cousot 1977).
"""

from __future__ import annotations

from planner.analysis.cycles import INFINITY, Cycles
from planner.containers.arrays import NONE
from planner.containers.meter import Meter
from planner.ground_task.task import INCREASE, NEGATIVE, POSITIVE, ZERO, GroundTask
from planner.ground_task.terms import (
    Linear,
    Operation,
    as_linear,
    combine,
    is_integral,
    magnitude,
    slot_term,
    slots_in,
)
from planner.model.formulas import Number, quotient

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Sequence
    from typing import TypeAlias

    from planner.ground_task.terms import Term

    Bound: TypeAlias = Number | float  # The only floats are the two infinities.
    Range: TypeAlias = tuple[Bound, Bound]
    Side: TypeAlias = tuple[int, int]  # A slot, and 1 for its value or -1 for the negative of it.

NARROWING_ROUNDS = 2  # More could tighten the bounds of longer chains of slots, and take longer.
TERM_WORK = 1500  # To read an assignment, or to bound a linear term on one side.


class SlotAssignment:
    """An assignment to a slot. `alone` says that its operator has no other to that slot."""

    def __init__(self, operator: int, effect: int, kind: int, value: Term, alone: bool) -> None:
        self.operator, self.effect, self.value, self.alone = operator, effect, value, alone
        self.adds = kind == INCREASE


class Ranges:
    """It knows the bounds of the slots that `terms` read, and of those that these depend on.

    Only the `live` operators, if they are given, are taken ever to apply.
    """

    def __init__(
        self, task: GroundTask, terms: list[Term], meter: Meter, live: Container[int] | None = None
    ) -> None:
        self.task, self.meter, self.cycles = task, meter, Cycles(task, meter)
        self.live = range(task.operators.count) if live is None else live
        self.comparisons = comparisons_by_fact(task)
        self._tests: dict[int, tuple[int, ...]] = {}
        self._guards: dict[tuple[int, ...], list[Linear]] = {}
        slots = {slot for term in terms for slot in slots_in(term)}
        self.updates = self._updates() if slots else {}
        self.distinct: dict[int, list[SlotAssignment]] = {}  # One of each that are alike.
        waiting = list(slots)
        while waiting:
            slot = waiting.pop()
            alike = {self.likeness(update): update for update in self.updates.get(slot, ())}
            self.distinct[slot] = list(alike.values())
            for update in self.distinct[slot]:
                waiting += [slot for slot in slots_in(update.value) if slot not in slots]
                slots.update(slots_in(update.value))
        sides = [(slot, sign) for slot in sorted(slots) for sign in (1, -1)]
        self.floors = {side: self._at_start(side) for side in sides}
        # The floors that `Cycles` gives, each with its distances.
        self.cycle_floors = {side: self._by_cycles(side) for side in sides}
        self._settle({side: floor for side, (floor, _) in self.cycle_floors.items()})

    def least(self, term: Term) -> Bound:
        return self._range(term, ())[0]

    def range_of(self, term: Term) -> Range:
        return self._range(term, ())

    def least_where(self, term: Term, operator: int, effect: int) -> Bound:
        """In the states in which this effect of this operator fires."""
        if not isinstance(term, (Linear, Operation)):
            return term
        return self._range(term, self._guards_of(operator, effect))[0]

    def never_falls(self, term: Term, sign: int = 1) -> bool:
        """Whether no step lowers the term, or with a negative sign, raises it."""
        if not isinstance(term, Operation):
            weights = as_linear(term).weights.items()
            sides = [(slot, sign if weight > 0 else -sign) for slot, weight in weights if weight]
            return all(
                self._keeps(side, u) for side in sides for u in self.distinct.get(side[0], ())
            )
        operator, left, right = term.operator, term.left, term.right
        if operator == "*" and not isinstance(right, (Linear, Operation)):
            return self.never_falls(left, sign if right > 0 else -sign)
        if operator == "abs" or (operator in "*/" and min(self.least(left), self.least(right)) < 0):
            return False
        right_sign = -sign if operator in "-/" else sign
        return self.never_falls(left, sign) and self.never_falls(right, right_sign)

    def likeness(self, update: SlotAssignment) -> object:
        """It is the same for assignments to a slot that have the same bounds."""
        tests = self._comparisons_of(update.operator, update.effect)
        return id(update.value), update.adds, update.alone, tests

    def _comparisons_of(self, operator: int, effect: int) -> tuple[int, ...]:
        if effect not in self._tests:
            operators, numbers = self.task.operators, self.comparisons
            facts = operators.preconditions[operator] + operators.conditions[effect]
            self._tests[effect] = tuple([numbers[fact] for fact in facts if fact in numbers])
        return self._tests[effect]

    def _updates(self) -> dict[int, list[SlotAssignment]]:
        operators, expressions = self.task.operators, self.task.numerics.expressions
        updates: dict[int, list[SlotAssignment]] = {}
        for effect, operator in enumerate(operators.owners().tolist()):
            for kind, slot, expression in operators.triples(effect):
                self.meter.spend(TERM_WORK)
                if slot != NONE and operator in self.live:
                    earlier = updates.setdefault(slot, [])
                    alone = not earlier or earlier[-1].operator != operator
                    if not alone:
                        earlier[-1].alone = False
                    earlier.append(
                        SlotAssignment(operator, effect, kind, expressions[expression], alone)
                    )
        return updates

    def _at_start(self, side: Side) -> Bound:
        value = self.task.numerics.initial[side[0]]
        return INFINITY if value is None else side[1] * value

    def _by_cycles(self, side: Side) -> tuple[Bound, dict[int, Number]]:
        """What follows from the facts that change along with a slot, if all steps are constant."""
        changes: dict[int, Bound] = {}
        for update in self.updates.get(side[0], ()):
            if not update.adds or isinstance(update.value, (Linear, Operation)):
                return -INFINITY, {}
            change = side[1] * update.value
            if self.task.operators.conditions[update.effect]:
                change = min(change, 0)
            changes[update.operator] = plus(changes.get(update.operator, 0), change)
        distances: dict[int, Number] = {}
        return plus(self._at_start(side), self.cycles.least_total(changes, distances)), distances

    def _settle(self, known: dict[Side, Bound]) -> None:
        """`known` are floors that hold for another reason."""
        floors, widened = self.floors, True
        while widened:
            widened = False
            for side, floor in floors.items():
                if floor > known[side] and (reached := self._reached(side)) < floor:
                    floors[side], widened = max(0 if reached >= 0 else -INFINITY, known[side]), True
        for _ in range(NARROWING_ROUNDS):
            for side, floor in floors.items():
                floors[side] = max(floor, self._reached(side))

    def _reached(self, side: Side) -> Bound:
        """The least that a side gets from the start, or from a step that may lower it."""
        slot, sign = side
        least = self._at_start(side)
        for update in self.distinct[slot]:
            if self._keeps(side, update):
                continue
            if update.adds and not update.alone:
                return -INFINITY
            result = combine("+", slot_term(slot), update.value) if update.adds else update.value
            least = min(least, self._least_of(result, sign, update))
        return least

    def _keeps(self, side: Side, update: SlotAssignment) -> bool:
        """Whether the update cannot lower this side."""
        slot, sign = side
        if update.adds:
            return self._least_of(update.value, sign, update) >= 0
        change = combine("-", update.value, slot_term(slot))
        return self._at_start(side) < INFINITY and self._least_of(change, sign, update) >= 0

    def _least_of(self, term: Term | None, sign: int, update: SlotAssignment) -> Bound:
        signed = combine("*", term, sign)
        assert signed is not None
        return self.least_where(signed, update.operator, update.effect)

    def _guards_of(self, operator: int, effect: int) -> list[Linear]:
        """Linear terms that are 0 or more whenever the effect fires."""
        tests = self._comparisons_of(operator, effect)
        if tests not in self._guards:
            self._guards[tests] = guards_of(self.task, tests)
        return self._guards[tests]

    def _range(self, term: Term, guards: Sequence[Linear]) -> Range:
        if not isinstance(term, Operation):
            linear = as_linear(term)
            return self._floor(linear, 1, guards), -self._floor(linear, -1, guards)
        left = self._range(term.left, guards)
        low, high = _combined(term.operator, left, self._range(term.right, guards))
        is_square = term.operator == "*" and term.left == term.right
        return max(low, 0) if is_square else low, high

    def _floor(self, term: Linear, sign: int, guards: Sequence[Linear]) -> Bound:
        """Of the term times the sign. Taking a multiple of a guard off it can only lower it."""
        self.meter.spend(TERM_WORK)
        floor: Bound = sign * term.constant
        for slot, weight in term.weights.items():
            if weight:
                side = slot, sign if weight > 0 else -sign
                floor = plus(floor, _times(magnitude(weight), self.floors.get(side, -INFINITY)))
        for guard in guards:
            for slot, weight in guard.weights.items():
                if weight * sign * term.weights.get(slot, 0) > 0:
                    rest = combine(
                        "-", term, combine("*", guard, quotient(term.weights[slot], weight))
                    )
                    assert isinstance(rest, Linear)
                    floor = max(floor, self._floor(rest, sign, ()))
        return floor


def comparisons_by_fact(task: GroundTask) -> dict[int, int]:
    return {fact: n for n, fact in enumerate(task.numerics.comparison_facts.tolist())}


def guards_of(task: GroundTask, comparisons: Iterable[int]) -> list[Linear]:
    """Linear terms that are 0 or more wherever these comparisons hold."""
    numerics, guards = task.numerics, []
    for comparison in comparisons:
        term = numerics.expressions[numerics.comparison_expressions[comparison]]
        signs = numerics.comparison_signs[comparison]
        margin = not signs & ZERO and numerics.integral and is_integral(term)
        for sign, excluded in ((1, NEGATIVE), (-1, POSITIVE)):
            guard = combine("-", combine("*", term, sign), int(margin))
            if isinstance(guard, Linear) and not signs & excluded:
                guards.append(guard)
    return guards


def plus(left: Bound, right: Bound) -> Bound:
    """Of two lower bounds. No exact number meets a float, which could not hold it."""
    infinite = [bound for bound in (left, right) if isinstance(bound, float)]
    return min(infinite) if infinite else left + right


def _times(left: Bound, right: Bound) -> Bound:
    if not (left and right):
        return 0
    if isinstance(left, float) or isinstance(right, float):
        return INFINITY if (left > 0) == (right > 0) else -INFINITY
    return left * right


def _reciprocal(bound: Bound, at_zero: float) -> Bound:
    return 0 if isinstance(bound, float) else quotient(1, bound) if bound else at_zero


def _combined(operator: str, left: Range, right: Range) -> Range:
    """The range of an operation's defined results."""
    if operator in ("min", "max"):
        choose = min if operator == "min" else max
        return choose(left[0], right[0]), choose(left[1], right[1])
    if operator == "/":
        if right[0] < 0 < right[1]:
            return -INFINITY, INFINITY
        right = _reciprocal(right[1], -INFINITY), _reciprocal(right[0], INFINITY)
    if operator in "*/":
        products = [_times(one, other) for one in left for other in right]
        return min(products), max(products)
    if operator != "+":
        right = -right[1], -right[0]
    low, high = plus(left[0], right[0]), -plus(-left[1], -right[1])
    return (max(low, -high, 0), max(high, -low)) if operator == "abs" else (low, high)
