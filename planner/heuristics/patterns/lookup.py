"""The highest estimate of several cost partitions, kept up to date from one state to the next.

States that are evaluated in a row differ in few variables, so only the projections that see one
of those are looked at. All that a projection says of a state lies in one row, and equal rows are
stored once.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, Longs, grouped
from planner.containers.meter import Meter
from planner.containers.queues import UNREACHED
from planner.containers.random import Random
from planner.containers.tables import Rows
from planner.ground_task.task import GroundTask
from planner.heuristics.heuristic import DEAD_END, REAL_COSTS, GroundHeuristic, cost_unit
from planner.heuristics.patterns.projection import DIRECT, Projection, hashed_cell
from planner.spaces.ground import GroundCursor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# The record of a projection.
CODE = 0
INDEX = 1  # Where its part of `index` starts.
MASK = 2
ROW = 3  # Where in `cells` the row is that is counted in the sums.
COLUMNS = 4  # Where in `cells` the numbers of the sums are, to which a row's entries go.
WIDTH = 5
STALE = 6


@cython.cclass
class PatternLookup:
    """Sum 0 counts the projections that see a dead end. The others are one per partition."""

    task: GroundTask
    meter: Meter
    sums: Longs
    records: Ints
    index: Ints  # From codes to rows.
    cells: Ints
    seen: Ints  # Triples: a variable, a record that sees it, and its base in `parts`.
    parts: Ints  # Those of all projections.
    variables: Ints  # Those that are seen. For each:
    facts: Ints  # the fact that the codes show,
    watchers: Lists  # and pairs of a record and a base.
    stale: Ints  # Its first `stale_count` items are the records whose code has changed.
    stale_count: cython.int

    def __init__(self, task: GroundTask, partitions: cython.int, meter: Meter) -> None:
        self.task, self.meter, self.sums = task, meter, Longs(partitions + 1)
        self.records, self.index, self.cells, self.seen = Ints(), Ints(), Ints(), Ints()
        self.variables, self.facts, self.parts = Ints(), Ints(), Ints()
        self.watchers, self.stale, self.stale_count = Lists(), Ints(), 0

    def add(self, projection: Projection, tables: dict[int, Ints]) -> None:
        """`tables` has the projection's table in some partitions, which are counted from 1."""
        record, width = self.records.size, len(tables) + 1
        code = projection.code_of(self.task.initial, 0)
        for value in (code, self.index.size, projection.mask, 0, self.cells.size, width, True):
            self.records.push(value)
        for value in (0, *tables):
            self.cells.push(value)
        self.records[record + ROW] = self.cells.size
        self.cells.resize(self.cells.size + width, 0)
        self._add_index(projection, self._add_rows(projection, list(tables.values())))
        for i in range(projection.variables.size):
            self.seen.push(projection.variables[i])
            self.seen.push(record)
            self.seen.push(self.parts.size + projection.bases[i])
        self.parts.extend(projection.parts)
        self.stale.push(record)

    @cython.cfunc
    def _add_rows(self, projection: Projection, tables: list[Ints]) -> Ints:
        """Gives the place of each state's row. That of dead ends comes first."""
        width: cython.int = len(tables) + 1
        rows, block, places = Rows(width, self.meter), Ints(width), Ints(1, self.cells.size)
        block[0] = 1
        rows.insert(block)
        table: Ints
        for start in range(0, projection.count, 1024):
            size: cython.int = min(1024, projection.count - start)
            first: cython.int = start
            block.clear()
            block.resize(size * width, 0)
            column: cython.int = 0
            for table in tables:
                column += 1
                for i in range(size):
                    block[i * width + column] = table[first + i]
            for i in range(size):
                alive = projection.distances[first + i] != UNREACHED
                row = rows.insert_from(block, i * width) if alive else 0
                places.push(self.cells.size + row * width)
            self.meter.spend(1000 + size * (8 + 3 * width))
        self.cells.extend(rows.cells)
        return places

    @cython.cfunc
    def _add_index(self, projection: Projection, places: Ints) -> None:
        start = self.index.size
        self.index.extend(projection.index)
        hashed: cython.int = projection.mask != DIRECT
        cell = start + hashed
        while cell < self.index.size:
            self.index[cell] = places[self.index[cell] - NONE]
            cell += 1 + hashed
        self.meter.spend(2 * projection.index.size)

    def close(self) -> None:
        task = self.task
        keys = Ints(self.seen.size, NONE)
        for i in range(0, self.seen.size, 3):
            keys[i] = self.seen[i]
        places: Lists = grouped(keys, task.basic_count)
        for variable in range(task.basic_count):
            if places.length(variable):
                self.variables.push(variable)
                self.facts.push(task.initial[variable])
                for place in places[variable]:
                    self.watchers.items.extend_range(self.seen, place + 1, place + 3)
                self.watchers.close()
        self.stale_count = self.stale.size
        self.stale.push(NONE)  # Room for a write that is not counted.

    @cython.nogil
    def estimate(self, values: Ints) -> cython.longlong:
        work = self._update_codes(values) + self._update_sums() + self.sums.size
        self.meter.spend(work)
        highest: cython.longlong = 0
        for i in range(1, self.sums.size):
            highest = max(highest, self.sums[i])
        return DEAD_END if self.sums[0] else highest

    @cython.nogil
    def _update_codes(self, values: Ints) -> cython.int:
        records, parts = self.records.data, self.parts.data  # These run for every state.
        stale, watchers = self.stale.data, self.watchers.items.data
        count, work = self.stale_count, 5 + (self.variables.size >> 1)
        for i in range(self.variables.size):
            old, new = self.facts[i], values[self.variables[i]]
            if old != new:
                self.facts[i] = new
                for j in range(self.watchers.starts[i], self.watchers.starts[i + 1], 2):
                    record = watchers[j]
                    flipped = parts[watchers[j + 1] + old] ^ parts[watchers[j + 1] + new]
                    records[record + CODE] ^= flipped
                    stale[count] = record
                    changed: cython.int = flipped != 0
                    count += changed & ~records[record + STALE]
                    records[record + STALE] |= changed
                work += 6 + (self.watchers.length(i) >> 1)
        self.stale_count = count
        return work

    @cython.nogil
    def _update_sums(self) -> cython.int:
        records, cells, sums = self.records.data, self.cells.data, self.sums.data
        work = 3 * self.stale_count
        # Finding all rows first lets the cache misses overlap.
        for record in self.stale.between(0, self.stale_count):
            code, mask = records[record + CODE], records[record + MASK]
            start = records[record + INDEX]
            cell = start + code if mask == DIRECT else hashed_cell(self.index, start, mask, code)
            records[record + STALE] = self.index[cell]
        for record in self.stale.between(0, self.stale_count):
            old, new = records[record + ROW], records[record + STALE]
            records[record + ROW], records[record + STALE] = new, False
            if old != new:
                columns, width = records[record + COLUMNS], records[record + WIDTH]
                for j in range(width):
                    sums[cells[columns + j]] += cells[new + j] - cells[old + j]
                work += 4 + (width >> 1)
        self.stale_count = 0
        return work


@cython.cclass
class GrowingHeuristic(GroundHeuristic):
    """Answers from `lookup`, and lets `growth` replace that as the search goes on.

    `growth` does a piece of work at each call, and gives the meter's reading at which it wants
    the next. Of the states evaluated, every `stride`th is kept as a sample. When they are
    enough, it replaces any but the first, so some stay from earlier parts of the search.
    """

    lookup: PatternLookup
    growth: Iterator[int]
    due: cython.longlong
    unit: cython.longlong
    ceiling: cython.longlong
    samples: Ints  # Packed states.
    width: cython.int  # Of a sample. Tracked tallies come after it in a state, and are left out.
    sample_count: cython.int
    most_samples: cython.int
    random: Random
    stride: cython.longlong
    evaluations: cython.longlong
    sample_due: cython.longlong

    def __init__(self, task: GroundTask, width: cython.int, meter: Meter) -> None:
        GroundHeuristic.__init__(self, task, admissible=True, improves=True)
        self.lookup, self.samples = PatternLookup(task, 0, meter), Ints()
        self.width, self.unit = width, cost_unit(task, REAL_COSTS)
        self.ceiling = (cython.cast(cython.longlong, 1) << 60) // self.unit
        self.due = self.evaluations = self.sample_due = self.sample_count = 0
        self.stride, self.most_samples, self.random = 1, 2, Random(1)

    @cython.nogil
    def estimate(self, state: GroundCursor) -> cython.longlong:
        self.evaluations += 1
        if self.evaluations >= self.sample_due:
            self._sample(state)
        if self.lookup.meter.work >= self.due:
            with cython.gil:
                self.due = next(self.growth)
        estimate = self.lookup.estimate(state.values)
        return DEAD_END if estimate == DEAD_END else min(estimate, self.ceiling) * self.unit

    @cython.nogil
    def _sample(self, state: GroundCursor) -> None:
        self.sample_due = self.evaluations + self.stride
        place, width = self.sample_count, self.width
        if place < self.most_samples:
            self.sample_count += 1
            self.samples.resize(self.sample_count * width, 0)
        else:
            place = 1 + self.random.below(place - 1)
        for word in range(width):
            self.samples[place * width + word] = state.words[word]
