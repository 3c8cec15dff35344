"""Saturated cost partitioning (Seipp, Keller and Helmert 2020).

Each projection in turn takes, of the costs that are left, just what it needs to keep its goal
distances. No cost is counted twice, so the sum of the distances is admissible. What is worth
keeping is judged on samples of the states that the search meets.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.containers.queues import UNREACHED
from planner.heuristics.patterns.basic_task import BasicTask
from planner.heuristics.patterns.projection import Projection
from planner.heuristics.patterns.saturation import UNUSED, Saturator
from planner.spaces.ground import GroundCursor


@cython.cclass
class CostPartition:
    remaining: Ints  # Per operator.
    tables: dict[Projection, Ints]  # Per state, its share of the estimate.
    estimates: Longs  # Per sample.

    def __init__(self, costs: Ints, samples: cython.int) -> None:
        self.remaining, self.tables, self.estimates = Ints(), {}, Longs(samples)
        self.remaining.assign(costs)

    @property
    def size(self) -> int:
        return self.remaining.size + sum([len(table) for table in self.tables.values()])

    def estimate(self, sample: cython.int) -> int:
        return self.estimates[sample]


@cython.cclass
class CostPartitioner:
    basic: BasicTask
    meter: Meter
    saturator: Saturator
    values: Ints  # The facts of the basic variables, sample after sample.
    dead: Ints  # Per sample, whether it is known to be a dead end,
    best: Longs  # and its highest estimate.

    def __init__(self, basic: BasicTask) -> None:
        self.basic, self.meter, self.saturator = basic, basic.meter, Saturator(basic.meter)
        self.values, self.dead, self.best = Ints(), Ints(), Longs()

    def take_samples(self, words: Ints, count: cython.int, cursor: GroundCursor) -> None:
        """Projections must then be located anew, and partitions measured."""
        self.values.clear()
        for sample in range(count):
            cursor.load_from(words, sample * cursor.words.size)
            self.values.extend_range(cursor.values, 0, self.basic.task.basic_count)
        self.dead, self.best = Ints(count), Longs(count)

    def alive(self) -> list[int]:
        self.meter.spend(10 * self.dead.size)
        return [sample for sample in range(self.dead.size) if not self.dead[sample]]

    def start(self) -> CostPartition:
        self.meter.spend(500 + (self.basic.costs.size >> 1))
        return CostPartition(self.basic.costs, self.dead.size)

    @cython.ccall
    def locate(self, projection: Projection) -> None:
        projection.sampled.resize(self.dead.size, NONE)
        for sample in range(self.dead.size):
            start = sample * self.basic.task.basic_count
            projection.sampled[sample] = projection.state_of(self.values, start)
        self.meter.spend(100 + self.dead.size * (3 + projection.variables.size))

    @cython.ccall
    def mark_dead(self, projection: Projection, distances: Ints) -> cython.int:
        """Gives the number of samples that were not known to be dead ends."""
        found: cython.int = 0
        for sample in range(self.dead.size):
            state = projection.sampled[sample]
            if state == NONE or distances[state] == UNREACHED:
                found += not self.dead[sample]
                self.dead[sample] = True
        self.meter.spend(100 + self.dead.size)
        return found

    def offer(self, partition: CostPartition, projection: Projection) -> tuple[bool, bool]:
        """Tries a new projection. Tells if it adds to the partition, and if it finds dead ends."""
        self.locate(projection)
        adds = self.extend(partition, projection, NONE)
        return adds, self.mark_dead(projection, self.saturator.distances) > 0

    def admit(self, projection: Projection) -> None:
        """Readies a projection for use in any order."""
        with cython.nogil:
            self.saturator.price(projection, self.basic.costs)
            self.saturator.solve(projection, NONE)
            self.saturator.saturate(projection)
        projection.distances, projection.cost_taken = Ints(), 0
        projection.distances.assign(self.saturator.distances)
        for i in range(projection.operators.size):
            need = self.saturator.needs[projection.labels[i]]
            projection.cost_taken += max(0, need)
            if need == UNUSED:
                self.basic.useless[projection.operators[i]] = True

    @cython.ccall
    def extend(
        self, partition: CostPartition, projection: Projection, focus: cython.int
    ) -> cython.bint:
        """Gives the projection its share of the remaining costs, if any sample gains by that.

        With a sample in focus, no distance is taken to be above that sample's, which leaves more
        to the projections that follow (Seipp and Helmert 2019).
        """
        last = NONE if focus == NONE else projection.sampled[focus]
        if last != NONE and not projection.distances[last]:
            return False
        with cython.nogil:
            self.saturator.price(projection, partition.remaining)
            largest = self.saturator.solve(projection, last)
            if largest and last != NONE:
                self.saturator.cap(projection, largest)
        if not largest or not self._credit(partition, projection, self.saturator.distances):
            return False
        with cython.nogil:
            self.saturator.saturate(projection)
            self.saturator.deduct(projection, partition.remaining)
        if projection not in partition.tables:
            partition.tables[projection] = Ints(projection.count)
        table: Ints = partition.tables[projection]
        for state in range(projection.count):
            distance = self.saturator.distances[state]
            if distance != UNREACHED:
                table[state] += min(distance, UNREACHED - 1 - table[state])
        self.meter.spend(300 + 2 * projection.count)
        return True

    @cython.cfunc
    def _credit(self, partition: CostPartition, projection: Projection, table: Ints) -> cython.bint:
        """Adds the table to the samples' estimates, and tells whether any has risen."""
        total: cython.longlong = 0
        for sample in range(self.dead.size):
            state = projection.sampled[sample]
            if not self.dead[sample] and state != NONE and table[state] != UNREACHED:
                partition.estimates[sample] += table[state]
                total += table[state]
        self.meter.spend(50 + self.dead.size)
        return total > 0

    def measure(self, partition: CostPartition) -> None:
        partition.estimates = Longs(self.dead.size)
        for projection, table in partition.tables.items():
            self._credit(partition, projection, table)

    def gain(self, partition: CostPartition) -> int:
        """By how much, in all, the partition would raise the samples' best estimates."""
        total: cython.longlong = 0
        for sample in range(self.dead.size):
            if not self.dead[sample]:
                total += max(0, partition.estimates[sample] - self.best[sample])
        self.meter.spend(100 + self.dead.size)
        return total

    def count_in(self, partition: CostPartition) -> None:
        for sample in range(self.dead.size):
            self.best[sample] = max(self.best[sample], partition.estimates[sample])

    def distance(self, projection: Projection, sample: cython.int) -> int:
        return projection.distances[projection.sampled[sample]]
