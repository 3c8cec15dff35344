"""Grows the heuristic in rounds, each a little longer than the last, in turns with the search.

A round looks for projections that gain something from the costs that others have left (Seipp
2019), among all small patterns and by CEGAR, and then for orders that suit the
states that the search is meeting (Seipp 2021). The estimate is admissible at all times.
"""

from __future__ import annotations

from planner.containers.arrays import NONE
from planner.containers.meter import Meter
from planner.containers.random import Random
from planner.heuristics.patterns.basic_task import BasicTask
from planner.heuristics.patterns.cegar import CegarPattern
from planner.heuristics.patterns.collection import Collection
from planner.heuristics.patterns.flaws import FlawFinder
from planner.heuristics.patterns.lookup import GrowingHeuristic
from planner.heuristics.patterns.projector import Projector
from planner.heuristics.patterns.systematic import SystematicPatterns
from planner.spaces.ground import GroundCursor
from planner.spaces.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from planner.heuristics.patterns.partitions import CostPartition
    from planner.heuristics.patterns.projection import Projection
    from planner.heuristics.patterns.systematic import Pattern

SEED = 1_234_567
# The work of the first round, and each round's over the last. More would give better estimates
# sooner, and delay the search on an easy task.
FIRST_BUDGET = 100_000
GROWTH = 1.4
SEARCH_SHARE = 1.5  # The search's work between two rounds, over that of a round.
PIECE = 2_000_000  # Work after which the search, and so a portfolio, gets a word in.
# More samples judge a projection better, and make each dearer to try.
MAX_SAMPLES = 1000
WORK_PER_SAMPLE = 30_000
MAX_HELD = 1 << 30  # Integers.
MAX_PROJECTION_WORK = 1 << 29


def saturated_patterns(workspace: Workspace, meter: Meter) -> GrowingHeuristic:
    return PatternGrowth(workspace, meter).heuristic


class PatternGrowth:
    """Each way to grow yields where it may be paused: True if nothing is lost by ending there."""

    def __init__(self, workspace: Workspace, meter: Meter) -> None:
        space, spare_memory = workspace.space, workspace.spare_memory
        basic = BasicTask(workspace.task, meter)
        self.task, self.goal = workspace.task, basic.goal.tolist()
        self.meter, self.spare_memory, self.cursor = meter, spare_memory, GroundCursor(space, meter)
        self.projector, self.collection = Projector(basic), Collection(basic)
        self.partitioner = self.collection.partitioner
        self.finder = FlawFinder(basic, self.partitioner.saturator, self.cursor)
        self.systematic = SystematicPatterns(basic)
        self.untried = self.systematic.patterns()
        self.random = Random(SEED)
        self.budget = FIRST_BUDGET + 20 * workspace.task.size  # The work of a round,
        self.limit = 0  # and of one projection.
        self.heuristic = GrowingHeuristic(workspace.task, space.layout.width, meter)
        self.heuristic.growth = self._rounds()

    def _rounds(self) -> Iterator[int]:
        meter, heuristic, collection = self.meter, self.heuristic, self.collection
        evaluations = 0
        while True:
            started = paused = meter.work
            collection.judge_by(heuristic.samples, heuristic.sample_count, self.cursor)
            for _ in self._round():
                if meter.work > paused + PIECE:
                    yield 0
                    paused = meter.work
            collection.drop_useless()
            heuristic.lookup = collection.lookup()
            heuristic.most_samples = min(MAX_SAMPLES, 16 + self.budget // WORK_PER_SAMPLE)
            heuristic.stride = (heuristic.evaluations - evaluations) // heuristic.most_samples | 1
            evaluations = heuristic.evaluations
            yield meter.work + int(SEARCH_SHARE * max(meter.work - started, self.budget))
            self.budget = int(self.budget * GROWTH)

    def _round(self) -> Iterator[None]:
        collection, allowance = self.collection, MAX_HELD
        if self.budget > PIECE:  # A third of the memory, since the search needs the rest.
            allowance = int(min(allowance, (self.spare_memory() / 4 + collection.held) / 3))
        for way, share in (
            (self._start_systematically, 0.07),
            (self._extend_systematically, 0.1),
            (self._start_large, 0.27),
            (self._start_fine, 0.15),
            (self._extend_by_cegar, 0.13),
            (self._reorder, 0.28),
        ):
            deadline = self.meter.work + share * self.budget
            room = allowance - collection.held
            self.limit = min(int(share * self.budget / 1.5), room, MAX_PROJECTION_WORK)
            if room > 0 and self.partitioner.alive():
                for may_end in way():
                    if may_end and (self.meter.work > deadline or collection.held > allowance):
                        break
                    yield

    def _pick(self, items: list[int]) -> int:
        return items[self.random.below(len(items))]

    def _shuffled(self, items: list[int]) -> list[int]:
        self.meter.spend(100 * len(items))
        return sorted(items, key=lambda _: self.random.fraction())

    def _project(self, pattern: Pattern) -> Projection | None:
        known = self.collection.projections.get(pattern)
        return known or self.projector.project(pattern, self.limit)

    def _start_systematically(self) -> Iterator[bool]:
        partition = self.collection.add(self.partitioner.start())
        for pattern in self.systematic.patterns():
            if pattern not in self.collection.projections and (found := self._project(pattern)):
                self.collection.offer(partition, found)
            yield True

    def _extend_systematically(self) -> Iterator[bool]:
        """Adds to the best partition, and goes on where it stopped in the last round."""
        for pattern in self.untried:
            if found := self._project(pattern):
                self.collection.offer(self.collection.partitions[0], found)
            yield True
        self.untried = self.systematic.patterns()

    def _refine(
        self, goal: int, fine: bool, partition: CostPartition, sample: int
    ) -> Iterator[Projection]:
        cegar = CegarPattern(self.task, goal, self.random, fine=fine)
        while found := self._project(cegar.pattern):
            yield found
            flaws = self.finder.flaws(found, partition.remaining, self.collection.samples, sample)
            if not flaws:
                return
            cegar.refine(flaws)
            self.meter.spend(3000 + 100 * (len(flaws) + len(found.pattern)))

    def _start_large(self) -> Iterator[bool]:
        return self._cover(self.limit, fine=False)

    def _start_fine(self) -> Iterator[bool]:
        """Gives each goal a small pattern of facts, which does the work of its landmarks."""
        most = self.limit // (1 + len(self.goal))
        while self.partitioner.alive():
            yield from self._cover(most, fine=True)
            yield True

    def _cover(self, most: int, *, fine: bool) -> Iterator[bool]:
        """Covers the goals with patterns that are as large as a random limit lets them be."""
        partition = self.collection.add(self.partitioner.start())
        sample = self._pick(self.partitioner.alive())
        self.limit = int(most * 0.05 ** self.random.fraction())
        covered: set[int] = set()
        for goal in self._shuffled(self.goal):
            largest = None
            if self.task.variable_of[goal] not in covered:
                for found in self._refine(goal, fine, partition, sample):
                    largest = found
                    yield False
            if largest:
                self.collection.offer(partition, largest)
                covered.update(largest.variables.tolist())
            yield True

    def _extend_by_cegar(self) -> Iterator[bool]:
        """Refines patterns just until they add to the partition that is best for some sample."""
        while self.goal and (alive := self.partitioner.alive()):
            sample, fine = self._pick(alive), self.random.fraction() < 0.6
            partition = max(self.collection.partitions, key=lambda p: p.estimate(sample))
            for found in self._refine(self._pick(self.goal), fine, partition, sample):
                if self.collection.offer(partition, found):
                    break
                yield True
            yield True

    def _reorder(self) -> Iterator[bool]:
        """Puts first the projections that tell most of a sample, for the least cost."""
        partitioner = self.partitioner
        projections = list(self.collection.projections.values())
        for partition in self.collection.partitions:
            partitioner.count_in(partition)
        for sample in self._shuffled(partitioner.alive()):
            cost_weight = min(1, 1.5 * self.random.fraction())
            scores = {
                p: partitioner.distance(p, sample)
                / (1 + p.cost_taken) ** cost_weight
                * (10 + self.random.fraction())
                for p in projections
            }
            self.meter.spend(400 * len(projections))
            order = sorted(projections, key=scores.__getitem__, reverse=True)
            partition = partitioner.start()
            for focus in (sample, NONE):
                for projection in order:
                    partitioner.extend(partition, projection, focus)
                    yield False
                if not partitioner.gain(partition):
                    break
            else:
                partitioner.count_in(self.collection.add(partition))
            yield True
