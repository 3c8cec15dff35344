"""The projections and partitions found so far, of which only those that pay are kept."""

from __future__ import annotations

from planner.containers.arrays import Ints, Longs
from planner.heuristics.patterns.lookup import PatternLookup
from planner.heuristics.patterns.partitions import CostPartition, CostPartitioner
from planner.spaces.ground import GroundCursor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.heuristics.patterns.basic_task import BasicTask
    from planner.heuristics.patterns.projection import Projection
    from planner.heuristics.patterns.systematic import Pattern

LEAST_GAIN = 0.0002  # What a partition must add to the samples' estimates, as a part of them.


class Collection:
    def __init__(self, basic: BasicTask) -> None:
        self.basic, self.partitioner = basic, CostPartitioner(basic)
        self.projections: dict[Pattern, Projection] = {}
        self.guards: list[Projection] = []  # Each is the first to see that some sample is dead.
        self.partitions: list[CostPartition] = []
        self.samples = Ints()  # Packed states.
        self.held = 0  # Integers.

    def judge_by(self, samples: Ints, count: int, cursor: GroundCursor) -> None:
        partitioner = self.partitioner
        self.samples.assign(samples)
        partitioner.take_samples(samples, count, cursor)
        self.guards = []
        for projection in self.projections.values():
            partitioner.locate(projection)
            if partitioner.mark_dead(projection, projection.distances):
                self.guards.append(projection)
        for partition in self.partitions:
            partitioner.measure(partition)

    def add(self, partition: CostPartition) -> CostPartition:
        self.partitions.append(partition)
        self.held += partition.size
        return partition

    def offer(self, partition: CostPartition, projection: Projection) -> bool:
        """Keeps the projection if it adds to the partition or finds dead ends, and tells if so."""
        adds, guards = self.partitioner.offer(partition, projection)
        if guards:
            self.guards.append(projection)
        if (adds or guards) and projection.pattern not in self.projections:
            self.partitioner.admit(projection)
            self.projections[projection.pattern] = projection
            self.held += projection.size
        return adds or guards

    def drop_useless(self) -> None:
        """Picks partitions greedily, by what they add to those picked before."""
        partitioner = self.partitioner
        partitioner.best = Longs(len(partitioner.dead))
        waiting, self.partitions = self.partitions, []
        total = 0
        while waiting:
            best = max(waiting, key=partitioner.gain)
            gain = partitioner.gain(best)
            if gain <= LEAST_GAIN * total:
                break
            total += gain
            waiting.remove(best)
            partitioner.count_in(best)
            self.partitions.append(best)
        used = set(self.guards).union(*[partition.tables for partition in self.partitions])
        self.projections = {p.pattern: p for p in self.projections.values() if p in used}
        self.held = sum(p.size for p in used) + sum(p.size for p in self.partitions)

    def lookup(self) -> PatternLookup:
        tables: dict[Projection, dict[int, Ints]] = {p: {} for p in self.projections.values()}
        for column, partition in enumerate(self.partitions, 1):
            for projection, table in partition.tables.items():
                tables[projection][column] = table
        lookup = PatternLookup(self.basic.task, len(self.partitions), self.basic.meter)
        for projection, columns in tables.items():
            lookup.add(projection, columns)
        lookup.close()
        return lookup
