"""An admissible estimate: the best of several potentials, plus LM-cut on the costs that it leaves.

The potential sees what is used up, and LM-cut what is only needed.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Doubles, Ints, Lists
from planner.counting.potentials import Potential
from planner.ground_task.terms import approximately
from planner.heuristics.heuristic import DEAD_END, HOPELESS, LARGE, GroundHeuristic
from planner.heuristics.lmcut import LandmarkCut
from planner.spaces.ground import GroundCursor

MOST_POTENTIALS = 100  # More would fit more states, and take longer over each.


@cython.cclass
class PotentialCut(GroundHeuristic):
    cut: LandmarkCut
    count: cython.int
    # Per potential, `stride` numbers: a constant, and a weight for each fact and then each slot.
    weights: Doubles
    stride: cython.int
    left_over: Lists  # Per potential, the costs for LM-cut, in its units.
    best: cython.int  # The potential that `price` chose last, or NONE.

    def __init__(self, cut: LandmarkCut) -> None:
        GroundHeuristic.__init__(self, cut.task, admissible=True, improves=True)
        cut.bias = 0
        self.cut, self.count, self.left_over = cut, 0, Lists()
        self.stride = 1 + cut.task.fact_count + cut.task.numerics.slot_count
        self.weights = Doubles([0.0] * (self.stride * MOST_POTENTIALS))

    @property
    def is_full(self) -> bool:
        return self.count == MOST_POTENTIALS

    def add(self, potential: Potential) -> None:
        start, term = self.count * self.stride, potential.numeric_part()
        self.weights[start] = approximately(term.constant)
        for row, price in potential.prices.items():
            if row < potential.equation.fact_rows:
                self.weights[start + 1 + row] = -approximately(price)
        for slot, weight in term.weights.items():
            self.weights[start + 1 + self.task.fact_count + slot] = approximately(weight)
        costs = Ints()
        for cost in [*potential.left_over, 0]:
            costs.push(min(cost * self.cut.parts // self.cut.unit, LARGE))
        self.left_over.append(costs)
        self.count += 1

    @cython.ccall
    @cython.nogil
    def price(self, state: GroundCursor) -> cython.double:
        """That of the best potential, less what floats may have added. 0 if none is above 0."""
        highest: cython.double = 0
        self.best = NONE
        for potential in range(self.count):
            start = potential * self.stride
            total: cython.double = self.weights[start]
            size: cython.double = abs(total)
            for fact in state.values:
                total += self.weights[start + 1 + fact]
                size -= self.weights[start + 1 + fact]
            start += 1 + self.task.fact_count
            for slot in range(self.task.numerics.slot_count):
                if self.weights[start + slot]:  # An undefined slot is not a number.
                    total += self.weights[start + slot] * state.numbers.floats[slot]
                    size += abs(self.weights[start + slot] * state.numbers.floats[slot])
            total -= size * self.stride * 1e-15
            if total > highest and size < HOPELESS:
                highest, self.best = total, potential
        state.meter.spend(self.count * (3 + state.values.size + self.task.numerics.slot_count))
        return highest

    @cython.nogil
    def estimate(self, state: GroundCursor) -> cython.longlong:
        price = self.price(state)
        if self.best == NONE:
            return self.cut.estimate(state)
        self.cut.costs.clear()
        self.cut.costs.extend_list(self.left_over, self.best)
        rest = self.cut.sum_landmarks(state)
        if rest == DEAD_END:
            return DEAD_END
        total: cython.double = (price + 1.0 * rest * self.cut.unit / self.cut.parts) * (1 - 1e-15)
        whole = cython.cast(cython.longlong, total)
        return whole + (whole < total)
