"""Novelty (Lipovetzky and Geffner 2012): 1 if a state has a fact that no earlier state of its
partition had, and 2 if it has such a pair of facts. A state is also novel if it brings a
comparison nearer to holding than any of its partition did, so a counter that merely grows is not.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.bits import lowest_bit
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.ground_task.task import GroundTask
from planner.spaces.ground import GroundCursor

NOT_NOVEL = 3
WORD_BITS = 31
GAP_PRECISION = 1024
FARTHEST = 1 << 60
MOST_WORDS = 1 << 26  # Past this, the tables are forgotten and start afresh.


@cython.cclass
class Novelty:
    """A set of facts is a row of `width` words.

    A partition's table is the row of the facts that it has seen, then with `pairs`, for each fact
    the offset of the row of the facts seen with it.
    """

    meter: Meter
    pairs: cython.bint
    number_of: Ints  # Per fact, its bit; NONE for a negative one that nothing needs.
    width: cython.int
    table_size: cython.int
    partitions: Rows
    key: Ints
    offsets: Ints  # Per partition, its table in `words`.
    words: Ints
    partition: cython.int  # The one whose table was asked for last.
    least_gaps: Longs  # Per partition and comparison. -1 once it has held.
    current: Ints  # The facts of the state at hand.

    def __init__(self, task: GroundTask, needed: Ints, meter: Meter, *, pairs: bool) -> None:
        self.meter, self.pairs, self.number_of = meter, pairs, Ints(task.fact_count, NONE)
        count: cython.int = 0
        for fact in range(task.first_fact[task.basic_count]):
            if needed[fact] or not task.negative[fact]:
                self.number_of[fact] = count
                count += 1
        self.width = count // WORD_BITS + 1
        self.table_size = self.width + count * self.pairs
        self.partitions, self.key, self.offsets, self.words = Rows(2), Ints(2), Ints(), Ints()
        self.current, self.least_gaps = Ints(self.width), Longs()

    @cython.nogil
    def table(self, first_key: cython.int, second_key: cython.int) -> cython.int:
        if self.words.size + self.least_gaps.size > MOST_WORDS:
            self.least_gaps.truncate(0)
            self.partitions.clear()
            self.words.clear()
            self.offsets.clear()
        self.key[0], self.key[1] = first_key, second_key
        self.partition = self.partitions.insert(self.key)
        if self.partition == self.offsets.size:
            self.offsets.push(self._allocate(self.table_size))
        return self.offsets[self.partition]

    @cython.nogil
    def record_gaps(self, state: GroundCursor) -> cython.bint:
        """Tells whether a comparison is nearer than ever in the partition at hand."""
        facts = state.task.numerics.comparison_facts.size
        start = self.partition * facts
        if start >= self.least_gaps.size:
            self.least_gaps.resize(start + facts, FARTHEST)
        is_nearer: cython.bint = False
        for comparison in range(facts):
            gap: cython.longlong = -1
            if not state.holds[state.task.numerics.comparison_facts[comparison]]:
                size = min(abs(state.numbers.gaps[comparison]) * GAP_PRECISION, FARTHEST)
                gap = cython.cast(cython.longlong, size)
            if gap < self.least_gaps[start + comparison]:
                self.least_gaps[start + comparison], is_nearer = gap, True
        self.meter.spend(2 * facts)
        return is_nearer

    @cython.nogil
    def _allocate(self, size: cython.int) -> cython.int:
        self.words.resize(cython.cast(cython.longlong, self.words.size) + size, 0)
        self.meter.spend(size)
        return self.words.size - size

    @cython.nogil
    def enter(self, state: GroundCursor) -> None:
        """Gets ready to measure the successors of this state."""
        self.current.fill(0)
        for fact in state.values.between(0, state.task.basic_count):
            self._flip(fact)
        self.meter.spend(2 * state.task.basic_count)

    @cython.nogil
    def record(
        self, table: cython.int, state: GroundCursor, gained: Ints, inherits: cython.bint
    ) -> cython.int:
        """Measures the successor that gains these facts. With `inherits`, the table has `state`."""
        self._flip_changes(state, gained)
        new_fact = self._merge(table, NONE, NONE)
        new_pair: cython.bint = False
        if self.pairs and inherits:
            for fact in gained:
                bit = self.number_of[fact]
                if bit != NONE:
                    new_pair |= self._merge(self._row(table, bit), table, bit)
        elif self.pairs:
            for word in range(self.width):
                bits = self.current[word]
                while bits:
                    bit = word * WORD_BITS + lowest_bit(bits)
                    new_pair |= self._merge(self._row(table, bit), NONE, bit)
                    bits &= bits - 1
        self._flip_changes(state, gained)
        return 1 if new_fact else 2 if new_pair else NOT_NOVEL

    @cython.nogil
    def _flip_changes(self, state: GroundCursor, gained: Ints) -> None:
        for fact in gained:
            self._flip(fact)
            self._flip(state.values[state.task.variable_of[fact]])

    @cython.nogil
    def _flip(self, fact: cython.int) -> None:
        bit = self.number_of[fact]
        if bit != NONE:
            self.current[bit // WORD_BITS] ^= 1 << bit % WORD_BITS

    @cython.nogil
    def _row(self, table: cython.int, bit: cython.int) -> cython.int:
        if not self.words[table + self.width + bit]:
            row = self._allocate(self.width)
            self.words[table + self.width + bit] = row
        return self.words[table + self.width + bit]

    @cython.nogil
    def _merge(self, row: cython.int, mirror: cython.int, bit: cython.int) -> cython.bint:
        """Adds the facts at hand to a row, and `bit` to the rows in `mirror` of the new ones."""
        fresh: cython.int = 0
        for word in range(self.width):
            fresh |= self.current[word] & ~self.words[row + word]
        self.meter.spend(10 + (self.width >> 1))
        if not fresh:
            return False
        for word in range(self.width):
            bits = self.current[word] & ~self.words[row + word]
            self.words[row + word] |= bits
            while bits and mirror != NONE:
                other = self._row(mirror, word * WORD_BITS + lowest_bit(bits))
                self.words[other + bit // WORD_BITS] |= 1 << bit % WORD_BITS
                self.meter.spend(6)
                bits &= bits - 1
        return True
