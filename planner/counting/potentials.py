"""Lower bounds from the state equation, checked in exact arithmetic.

A price for each row is a *potential* (Pommerening, Helmert, Röger and Seipp 2015) if no operator
adds more to the rows, at those prices, than it costs. Every plan then costs at least the price of
what its state demands, plus what is left over of its steps' costs. HiGHS only suggests the prices.
"""

from __future__ import annotations

from fractions import Fraction
from math import lcm

from planner.counting.state_equation import StateEquation
from planner.ground_task.terms import Linear
from planner.model.formulas import Number, quotient
from planner.spaces.ground import GroundCursor

MOST_DENOMINATOR = 10_000  # A float is taken for the nearest fraction with no larger one.
ENTRY_WORK = 150


class Potential:
    """`prices` are per row and never negative, and `left_over` is per operator, in search costs."""

    def __init__(
        self, equation: StateEquation, prices: dict[int, Number], left_over: list[Number]
    ) -> None:
        self.equation, self.prices, self.left_over = equation, prices, left_over

    def bound(self, state: GroundCursor) -> int:
        """On the search cost of every plan from the state."""
        demands, total = self.equation.demands(state), Fraction(0)
        for row, price in self.prices.items():
            if (demand := demands[row]) is None:
                return 0
            total += price * demand
        return max(0, -(-total // 1))

    def numeric_part(self) -> Linear:
        """The price of the demands, but for the facts that hold."""
        equation, weights = self.equation, dict[int, Number]()
        constant: Number = sum([self.prices.get(fact, 0) for fact in equation.goal_rows])
        for row, term in enumerate(equation.sums, equation.fact_rows):
            if price := self.prices.get(row):
                constant -= price * term.constant
                for slot, weight in term.weights.items():
                    weights[slot] = weights.get(slot, 0) - price * weight
        return Linear(constant, weights)


def checked_potential(equation: StateEquation, duals: list[float]) -> Potential | None:
    """Prices that are a little too high are scaled down, which is no help with a free operator."""
    near = {
        row: Fraction(dual).limit_denominator(MOST_DENOMINATOR)
        for row, dual in enumerate(duals)
        if dual > 1 / MOST_DENOMINATOR
    }
    # Whole numbers over one denominator are many times quicker than fractions.
    denominator: Number = lcm(*[price.denominator for price in near.values()])
    whole = {row: int(price * denominator) for row, price in near.items()}
    costs = equation.task.operators.costs.tolist()
    earned = [
        sum([whole[row] * entry for row, entry in column.items() if row in whole])
        for column in equation.columns
    ]
    equation.meter.spend(5000 * len(near) + ENTRY_WORK * sum(map(len, equation.columns)))
    for cost, amount in zip(costs, earned, strict=True):
        if amount > cost * denominator:
            if not cost:
                return None
            denominator = quotient(amount, cost)
    return Potential(
        equation,
        {row: quotient(price, denominator) for row, price in whole.items()},
        [cost - quotient(amount, denominator) for cost, amount in zip(costs, earned, strict=True)],
    )
