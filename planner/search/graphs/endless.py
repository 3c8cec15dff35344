"""Proves that a metric can be improved without end, where that takes ever new states.

The proof is a loop in a plan: some steps after which the facts are as they were, and the numbers
have moved by some amounts. The loop and the rest of the plan are replayed with each number moved
by K times its amount, for an unknown K of 0 or more. If no condition on the way depends on K, the
loop leads to such numbers again, and one more turn gains at least as much as the last, then the
loop can be repeated at will, and always gains.
"""

from __future__ import annotations

from itertools import islice

from planner.containers.arrays import NONE
from planner.containers.meter import Meter
from planner.ground_task.task import CHARGE, INCREASE, NEGATIVE, POSITIVE, ZERO
from planner.ground_task.terms import Linear, Operation, as_linear, combine, substitute
from planner.model.formulas import Number, quotient
from planner.spaces.ground import GroundCursor, GroundSpace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from planner.ground_task.terms import Term

    Values = list[Number | Linear | None]

K = 0  # The only slot of the terms here.
# Loops are tried only so far, since most plans have none that can be repeated.
MOST_REPEATS_SPANNED = 64
MOST_LOOPS = 100
STEP_WORK = 20_000


class DependsOnK(Exception):
    """A condition, or a value's being linear or defined, is not the same for every K."""


def gainful_loop(space: GroundSpace, meter: Meter, plan: list[int]) -> list[int] | None:
    """The operators of a loop in the plan that can be repeated for ever, and gains each time."""
    replay = Replay(space, meter, plan)
    for start, stop in islice(replay.loops(), MOST_LOOPS):
        try:
            if replay.gains_for_ever(start, stop):
                return plan[start:stop]
        except DependsOnK:
            continue
    return None


class Replay:
    """Position `i` is the state before step `i`."""

    def __init__(self, space: GroundSpace, meter: Meter, plan: list[int]) -> None:
        self.task, self.meter, self.plan = space.task, meter, plan
        numerics = self.task.numerics
        self.comparisons = {fact: n for n, fact in enumerate(numerics.comparison_facts.tolist())}
        self.in_axioms = sorted(self.comparisons.keys() & self.task.axiom_bodies.items.tolist())
        self.facts: list[tuple[int, ...]] = []
        self.values: list[list[Number | None]] = []
        self.costs: list[Number] = []  # Of the plan, if it ended there.
        self.firing: list[list[int]] = []
        state, operators = GroundCursor(space, meter), self.task.operators
        spent: Number = 0
        for operator in [*plan, NONE]:
            meter.spend(STEP_WORK // 4 + 100 * len(numerics.initial))
            self.facts.append(tuple(state.words.tolist()[: space.layout.fact_words]))
            self.values.append([state.numbers.value(slot) for slot in range(len(numerics.initial))])
            self.costs.append(spent + state.exact_final_cost())
            if operator != NONE:
                self.firing.append(
                    [
                        effect
                        for effect in operators.conditionals[operator]
                        if all(state.holds[fact] for fact in operators.conditions[effect])
                    ]
                )
                spent += state.exact_cost(operator)
                state.step(operator)

    def loops(self) -> Iterator[tuple[int, int]]:
        """Pairs of positions with the same facts, the later one better. Late ones come first."""
        later: dict[tuple[int, ...], list[int]] = {}
        for start in reversed(range(len(self.facts))):
            stops = later.setdefault(self.facts[start], [])
            self.meter.spend(2000)
            for stop in reversed(stops[-MOST_REPEATS_SPANNED:]):
                if self.costs[stop] < self.costs[start]:
                    yield start, stop
            stops.append(start)

    def gains_for_ever(self, start: int, stop: int) -> bool:
        moves: list[Number] = []
        for before, after in zip(self.values[start], self.values[stop], strict=True):
            if (before is None) != (after is None):
                return False
            moves.append((after or 0) - (before or 0))
        values = self._moved(start, moves)
        loop_cost = self._run(values, start, stop)
        # After the loop, K has become 1 + growth * K.
        slopes = [_slope(value) for value in values]
        pairs = list(zip(slopes, moves, strict=True))
        growth = next((quotient(slope, move) for slope, move in pairs if move), 1)
        if growth < 1 or any(slope != growth * move for slope, move in pairs):
            return False
        values = self._moved(stop, moves)
        rest_cost = self._run(values, stop, len(self.plan))
        self._check_conditions(self.task.goal.tolist(), values)
        rest_slope = _slope(rest_cost)
        if self.task.numerics.final != NONE:
            rest_slope += _slope(self._defined(self.task.numerics.final, values))
        # What one more turn adds to the plan's cost is linear in K, which is 1 or more by then.
        slope = _slope(loop_cost) + rest_slope * (growth - 1)
        return slope <= 0 and as_linear(loop_cost).constant + rest_slope + slope < 0

    def _moved(self, position: int, moves: list[Number]) -> Values:
        return [
            Linear(value, {K: move}) if move and value is not None else value
            for value, move in zip(self.values[position], moves, strict=True)
        ]

    def _run(self, values: Values, start: int, stop: int) -> Number | Linear:
        """Changes the values in place, and gives the steps' cost in the metric's own units."""
        task, operators = self.task, self.task.operators
        cost: Number | Linear = 0
        for step in range(start, stop):
            operator = self.plan[step]
            self.meter.spend(STEP_WORK)
            conditions = [
                f for e in operators.conditionals[operator] for f in operators.conditions[e]
            ]
            self._check_conditions(operators.preconditions[operator] + conditions, values)
            if not operators.is_charged(operator):
                own = task.exact_costs[operator] if task.exact_costs else operators.costs[operator]
                cost = _sum(cost, task.scale.amount(own))
            new: dict[int, Number | Linear] = {}
            for effect in self.firing[step]:
                for kind, slot, expression in operators.triples(effect):
                    value = self._defined(expression, values)
                    if kind == CHARGE:
                        cost = _sum(cost, value)
                    elif slot != NONE and kind == INCREASE:
                        new[slot] = _sum(new.get(slot, values[slot]), value)
                    elif slot != NONE and new.setdefault(slot, value) != value:
                        raise DependsOnK
            for slot, value in new.items():
                values[slot] = value
        return cost

    def _check_conditions(self, facts: list[int], values: Values) -> None:
        numerics = self.task.numerics
        for fact in facts + self.in_axioms:
            if (comparison := self.comparisons.get(fact)) is not None:
                value = self._value(numerics.comparison_expressions[comparison], values)
                if isinstance(value, Linear):
                    met = _sign(value.constant) | _sign(_slope(value))
                    met |= ZERO if met == NEGATIVE | POSITIVE else 0
                    if met & numerics.comparison_signs[comparison] not in (0, met):
                        raise DependsOnK

    def _value(self, expression: int, values: Values) -> Number | Linear | None:
        return _simplified(
            substitute(self.task.numerics.expressions[expression], values.__getitem__)
        )

    def _defined(self, expression: int, values: Values) -> Number | Linear:
        return _sum(self._value(expression, values), 0)


def _simplified(term: Term | None) -> Number | Linear | None:
    if isinstance(term, Operation):
        raise DependsOnK
    return term.constant if isinstance(term, Linear) and not _slope(term) else term


def _sum(left: Number | Linear | None, right: Number | Linear) -> Number | Linear:
    total = _simplified(combine("+", left, right))
    if total is None:
        raise DependsOnK
    return total


def _slope(value: Number | Linear | None) -> Number:
    return value.weights[K] if isinstance(value, Linear) else 0


def _sign(number: Number) -> int:
    return NEGATIVE if number < 0 else POSITIVE if number else ZERO
