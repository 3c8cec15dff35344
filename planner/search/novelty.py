"""Novelty (Lipovetzky and Geffner 2012): 1 if a state has a fact that no earlier state of its
partition had, 2 if it has such a pair of facts, and otherwise 3.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.grounding.task import GroundTask

NOT_NOVEL = 3
BITS = 31
MAX_WORDS = 1 << 26  # Past this, the tables are forgotten and start afresh.


@cython.final
@cython.cclass
class Novelty:
    """Facts are bits, and the facts at hand are a row of `width` words, changed one by one.

    A partition has a row of the facts that it has seen. With `pairs`, it also gets a row for
    each of those facts, of the facts seen with it.
    """

    meter: Meter
    pairs: cython.bint
    bit_of: Ints  # Per fact, NONE for those that do not count.
    width: cython.int
    current: Ints
    partitions: Rows
    key: Ints
    offsets: Ints  # Per partition, its row in `words`; with `pairs`, then each bit's row's offset.
    words: Ints
    bit_at: Ints  # A bit's position is at its value modulo 37.

    def __init__(self, task: GroundTask, needed: Ints, pairs: bool, meter: Meter) -> None:
        self.meter, self.pairs, self.bit_of = meter, pairs, Ints(task.fact_count, NONE)
        count: cython.int = 0
        for fact in range(task.first_fact.data[task.basic_count]):
            if needed.data[fact] or not task.negative.data[fact]:
                self.bit_of.data[fact] = count
                count += 1
        self.width = count // BITS + 1
        self.current, self.partitions, self.key = Ints(self.width), Rows(2), Ints(2)
        self.offsets, self.words, self.bit_at = Ints(), Ints(), Ints(37)
        for bit in range(BITS):
            self.bit_at.data[(1 << bit) % 37] = bit

    @cython.cfunc
    @cython.nogil
    def flip(self, fact: cython.int) -> None:
        bit = self.bit_of.data[fact]
        if bit != NONE:
            self.current.data[bit // BITS] ^= 1 << bit % BITS

    @cython.cfunc
    @cython.nogil
    def record(
        self, first_key: cython.int, second_key: cython.int, gained: Ints, inherits: cython.bint
    ) -> cython.int:
        """The novelty of the facts at hand. If `inherits`, the partition has seen all but `gained`."""
        if self.words.size > MAX_WORDS:
            self.words.size = 0
            self.offsets.fill(NONE)
        table = self._table(first_key, second_key)
        novelty = 1 if self._merge(table, NONE, NONE) else NOT_NOVEL
        if not self.pairs:
            return novelty
        new_pair: cython.bint = False
        if inherits:
            for i in range(gained.size):
                if self.bit_of.data[gained.data[i]] != NONE:
                    new_pair |= self._record_pairs(table, self.bit_of.data[gained.data[i]], True)
        else:
            for word in range(self.width):
                bits = self.current.data[word]
                while bits:
                    bit = word * BITS + self.bit_at.data[(bits & -bits) % 37]
                    new_pair |= self._record_pairs(table, bit, False)
                    bits &= bits - 1
        return min(novelty, 2 if new_pair else NOT_NOVEL)

    @cython.cfunc
    @cython.nogil
    def _table(self, first_key: cython.int, second_key: cython.int) -> cython.int:
        self.key.data[0], self.key.data[1] = first_key, second_key
        partition = self.partitions.insert(self.key.data, 0)
        if partition == self.offsets.size:
            self.offsets.push(NONE)
        if self.offsets.data[partition] == NONE:
            self.offsets.data[partition] = self._allocate(self.width * (1 + BITS * self.pairs))
        return self.offsets.data[partition]

    @cython.cfunc
    @cython.nogil
    def _allocate(self, size: cython.int) -> cython.int:
        self.words.resize(cython.cast(cython.longlong, self.words.size) + size, 0)
        self.meter.spend(size)
        return self.words.size - size

    @cython.cfunc
    @cython.nogil
    def _row(self, table: cython.int, bit: cython.int) -> cython.int:
        if not self.words.data[table + self.width + bit]:
            row = self._allocate(self.width)
            self.words.data[table + self.width + bit] = row
        return self.words.data[table + self.width + bit]

    @cython.cfunc
    @cython.nogil
    def _record_pairs(
        self, table: cython.int, bit: cython.int, mirrored: cython.bint
    ) -> cython.bint:
        return self._merge(self._row(table, bit), table if mirrored else NONE, bit)

    @cython.cfunc
    @cython.nogil
    def _merge(self, row: cython.int, mirror: cython.int, bit: cython.int) -> cython.bint:
        """Adds the facts at hand to a row, and `bit` to the rows in `mirror` of those that are new."""
        current, words = self.current.data, self.words.data
        fresh: cython.int = 0
        for word in range(self.width):
            fresh |= current[word] & ~words[row + word]
        self.meter.spend(10 + (self.width >> 1))
        if not fresh:
            return False
        for word in range(self.width):
            bits = current[word] & ~self.words.data[row + word]
            self.words.data[row + word] |= bits
            while bits and mirror != NONE:
                other = self._row(mirror, word * BITS + self.bit_at.data[(bits & -bits) % 37])
                self.words.data[other + bit // BITS] |= 1 << bit % BITS
                self.meter.spend(6)
                bits &= bits - 1
        return True
