"""Goal distances in a projection, and the least costs that keep them: its saturated costs."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints
from planner.containers.meter import Meter
from planner.containers.queues import UNREACHED, MonotoneQueue
from planner.heuristics.heuristic import LARGE
from planner.heuristics.patterns.projection import Projection

UNUSED = -536_870_913  # Below -LARGE: the need of a label that is on no path to a goal.


@cython.cclass
class Saturator:
    """Works on one projection at a time. Costs and distances stop growing at LARGE."""

    meter: Meter
    queue: MonotoneQueue
    prices: Ints  # Per label, the cost of its cheapest operator,
    needs: Ints  # and its saturated cost, which may be negative.
    distances: Ints  # Per state; UNREACHED for a dead end.
    steps: Ints  # Per state, where in `arrivals` its first step to a goal is; NONE for goals.

    def __init__(self, meter: Meter) -> None:
        self.meter, self.queue = meter, MonotoneQueue()
        self.prices, self.needs, self.distances, self.steps = Ints(), Ints(), Ints(), Ints()

    @cython.nogil
    def price(self, projection: Projection, costs: Ints) -> None:
        self.prices.clear()
        self.prices.resize(projection.loops.size, LARGE)
        for i in range(projection.operators.size):
            label = projection.labels[i]
            self.prices[label] = min(self.prices[label], costs[projection.operators[i]])
        self.meter.spend(100 + projection.operators.size)

    @cython.nogil
    def solve(self, projection: Projection, last: cython.int) -> cython.int:
        """Finds the distances up to that of the state `last`, or all. Gives the largest."""
        self.distances.clear()
        self.distances.resize(projection.count, UNREACHED)
        self.steps.resize(projection.count, NONE)
        # This loop and that of `saturate` take most of the time of growing the heuristic.
        distances, steps, prices = self.distances.data, self.steps.data, self.prices.data
        starts, arrivals = projection.starts.data, projection.arrivals.data
        self.queue.clear()
        for goal in projection.goals:
            distances[goal], steps[goal] = 0, NONE
            self.queue.push(0, goal)
        self.meter.spend((projection.count >> 1) + 3 * projection.goals.size)
        largest: cython.int = 0
        while self.queue.size:
            state = self.queue.pop()
            if self.queue.key > distances[state]:
                continue
            largest = self.queue.key
            if last != NONE and distances[last] == largest:
                break
            for i in range(starts[state], starts[state + 1], 2):
                distance = min(largest + prices[arrivals[i + 1]], LARGE)
                if distance < distances[arrivals[i]]:
                    distances[arrivals[i]], steps[arrivals[i]] = distance, i
                    self.queue.push(distance, arrivals[i])
            self.meter.spend(16 + ((starts[state + 1] - starts[state]) * 3 >> 2))
        return largest

    @cython.nogil
    def cap(self, projection: Projection, most: cython.int) -> None:
        """Lowers the distances to `most`, except for dead ends."""
        for state in range(projection.count):
            if projection.distances[state] != UNREACHED:
                self.distances[state] = min(self.distances[state], most)

    @cython.nogil
    def saturate(self, projection: Projection) -> None:
        self.needs.resize(projection.loops.size, 0)
        needs, distances = self.needs.data, self.distances.data
        starts, arrivals = projection.starts.data, projection.arrivals.data
        for label in range(projection.loops.size):
            needs[label] = 0 if projection.loops[label] else UNUSED
        for state in range(projection.count):
            distance = distances[state]
            if distance != UNREACHED:
                for i in range(starts[state], starts[state + 1], 2):
                    label = arrivals[i + 1]
                    needs[label] = max(needs[label], distances[arrivals[i]] - distance)
            self.meter.spend(5 + ((starts[state + 1] - starts[state]) >> 1))

    @cython.nogil
    def deduct(self, projection: Projection, costs: Ints) -> None:
        for i in range(projection.operators.size):
            operator, need = projection.operators[i], self.needs[projection.labels[i]]
            costs[operator] = min(costs[operator] - need, LARGE)
        self.meter.spend(projection.operators.size)
