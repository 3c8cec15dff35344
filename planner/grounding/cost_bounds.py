"""How low the costs can go that are negative, depend on the state, or are read at a plan's end.

Without such bounds, only a visit to every state could show that no plan is better.
"""

from __future__ import annotations

from planner.analysis.cycles import INFINITY
from planner.analysis.ranges import Ranges, plus
from planner.containers.arrays import NONE
from planner.containers.meter import Meter
from planner.ground_task.task import CHARGE, GroundTask
from planner.ground_task.terms import combine, divides, magnitude, numbers_in, value_of
from planner.model.formulas import Number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.analysis.ranges import Bound
    from planner.ground_task.terms import Term


class CostBounds:
    """`numerics` has `least_final` taken off its final cost, which is then never negative.

    Unless the costs are `bounded`, `least_final` and `most_gained` may be just 0.
    """

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        numerics, operators = task.numerics, task.operators
        charges = [
            (operator, effect, expression)
            for effect, operator in enumerate(operators.owners().tolist())
            for kind, _, expression in operators.triples(effect)
            if kind == CHARGE
        ]
        numbered = {expression for _, _, expression in charges} | {numerics.final}
        terms = [numerics.expressions[number] for number in sorted(numbered - {NONE})]
        self._ranges = ranges = Ranges(task, terms, meter)
        self.numerics = numerics

        numbers = [number for term in terms for number in numbers_in(term)]
        at_start = [self._at_start(term) or 0 for term in terms]
        self.typical_cost = max(map(magnitude, numbers + at_start))
        # A factor that makes these whole makes every cost whole. None if there is no such list.
        self.coefficients = numbers if numerics.integral and not any(map(divides, terms)) else None

        self.least_costs: dict[int, Bound] = {}
        for operator, effect, expression in charges:
            least = ranges.least_where(numerics.expressions[expression], operator, effect)
            if operators.conditions[effect]:
                least = min(least, 0)  # It need not fire.
            self.least_costs[operator] = plus(self.least_costs.get(operator, 0), least)
        negative = {operator: cost for operator, cost in self.least_costs.items() if cost < 0}
        least_sum = ranges.cycles.least_total(negative)
        self.gains = bool(negative)
        self.bounded = least_sum > -INFINITY
        self.most_gained: Number = 0 if isinstance(least_sum, float) else -least_sum
        self.least_final: Number = 0
        if numerics.final != NONE:
            expressions = numerics.expressions.copy()
            expressions[numerics.final] = self._lowered(expressions[numerics.final])
            self.numerics = numerics.replace(expressions=expressions)

    def _at_start(self, term: Term) -> Number | None:
        return value_of(term, self.numerics.initial.__getitem__)

    def _lowered(self, final: Term) -> Term:
        first = self._at_start(final)
        if first is not None and self._ranges.never_falls(final):
            self.least_final = first
        else:
            least, self.gains = self._ranges.least(final), True
            if isinstance(least, float):
                self.bounded = False
            else:
                self.least_final = least
        lowered = combine("-", final, self.least_final)
        assert lowered is not None
        return lowered
