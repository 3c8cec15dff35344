"""Finds what a pattern lacks, by trying its plans on the task."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints
from planner.containers.queues import UNREACHED
from planner.heuristics.heuristic import LARGE
from planner.heuristics.patterns.basic_task import BasicTask
from planner.heuristics.patterns.projection import Projection
from planner.heuristics.patterns.saturation import Saturator
from planner.spaces.ground import GroundCursor

STEPS_PER_COST = 16  # So many steps weigh as much as one unit of cost.


@cython.cclass
class FlawFinder:
    basic: BasicTask
    saturator: Saturator
    cursor: GroundCursor

    def __init__(self, basic: BasicTask, saturator: Saturator, cursor: GroundCursor) -> None:
        self.basic, self.saturator, self.cursor = basic, saturator, cursor

    def flaws(self, projection: Projection, costs: Ints, words: Ints, sample: int) -> list[int]:
        """What the pattern would need to see that its cheapest plan fails, the earliest first."""
        cursor, saturator = self.cursor, self.saturator
        cursor.load_from(words, sample * cursor.words.size)
        state = projection.state_of(cursor.values, 0)
        if state == NONE:
            return []
        saturator.price(projection, costs)
        prices = saturator.prices
        for label in range(prices.size):  # Of the cheapest plans, a short one.
            prices[label] = min(prices[label], LARGE // STEPS_PER_COST - 1) * STEPS_PER_COST + 1
        with cython.nogil:
            saturator.solve(projection, state)
        if saturator.distances[state] == UNREACHED:
            return []
        found: list[int] = []
        while saturator.steps[state] != NONE:
            step = saturator.steps[state]
            operator = self._fittest(projection, projection.arrivals[step + 1], costs)
            found += self._unmet(self.basic.preconditions[operator])
            cursor.step(operator)
            state = _target(projection, step)
            if projection.state_of(cursor.values, 0) != state:
                for variable in projection.variables.tolist():
                    found += [~other for other in self.basic.conditions(operator, variable)]
                break
        else:
            found = found or self._unmet(self.basic.goal.tolist())
        pattern, variable_of = set(projection.pattern), self.basic.task.variable_of
        return [
            item
            for item in found
            if item not in pattern and (item < 0 or ~variable_of[item] not in pattern)
        ]

    @cython.cfunc
    def _unmet(self, facts: list[int]) -> list[int]:
        self.basic.meter.spend(200 + 30 * len(facts))
        return [fact for fact in facts if not self.cursor.holds[fact]]

    @cython.cfunc
    def _fittest(self, projection: Projection, label: cython.int, costs: Ints) -> cython.int:
        """Of the label's cheapest operators, the one with the fewest unmet preconditions."""
        fittest: cython.int = NONE
        fewest: cython.longlong = 0
        for i in range(projection.operators.size):
            if projection.labels[i] == label:
                operator = projection.operators[i]
                faults = cython.cast(cython.longlong, costs[operator]) << 20
                for fact in self.basic.preconditions[operator]:
                    faults += not self.cursor.holds[fact]
                if fittest == NONE or faults < fewest:
                    fittest, fewest = operator, faults
        self.basic.meter.spend(projection.operators.size)
        return fittest


@cython.cfunc
def _target(projection: Projection, arrival: cython.int) -> cython.int:
    low: cython.int = 0
    high = projection.count
    while high - low > 1:
        middle = (low + high) >> 1
        if projection.starts[middle] <= arrival:
            low = middle
        else:
            high = middle
    return low
