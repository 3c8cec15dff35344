"""Hash tables that number what they are given, from 0 and in order of arrival."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.meter import Meter

LOW_BITS = 0x7FFFFFFF
MAX_SLOTS = 1 << 30


@cython.cfunc
@cython.nogil
def hash_of(source: cython.p_int, start: cython.int, stop: cython.int) -> cython.int:
    """31 well-mixed bits. No product passes 63 bits, so uncompiled code gives the same."""
    mixed: cython.longlong = 0x2545F491
    for i in range(start, stop):
        mixed = (mixed ^ (source[i] & LOW_BITS)) * 0x5BD1E995
        mixed = (mixed ^ (mixed >> 29)) & LOW_BITS
    mixed *= 0x6C8E9CF5
    return (mixed ^ (mixed >> 31)) & LOW_BITS


@cython.final
@cython.cclass
class Rows:
    """A set of rows of `width` integers. Row `i` starts at `cells.data[i * width]`.

    A slot holds 0, or a row's number plus one under `mask` and the rest of its hash above, so
    that a probe seldom has to fetch a row that differs.
    """

    width: cython.int
    count: cython.int
    cells: Ints
    slots: Ints
    mask: cython.int
    meter: Meter | None

    def __init__(self, width: cython.int, meter: Meter | None = None) -> None:
        self.width = width
        self.count = 0
        self.cells = Ints()
        self.slots = Ints(8)
        self.mask = 7
        self.meter = meter

    @cython.cfunc
    @cython.nogil
    def _probe(self, row: cython.p_int, start: cython.int, code: cython.int) -> cython.int:
        """The slot that holds the row, or the empty one where it belongs."""
        slots, cells, mask, width = self.slots.data, self.cells.data, self.mask, self.width
        position = code & mask
        while slots[position]:
            if (slots[position] ^ code) <= mask:
                offset = ((slots[position] & mask) - 1) * width
                same: cython.int = 0
                while same < width and cells[offset + same] == row[start + same]:
                    same += 1
                if same == width:
                    break
            position = (position + 1) & mask
        return position

    @cython.cfunc
    @cython.nogil
    def find(self, row: cython.p_int, start: cython.int) -> cython.int:
        """The row's number, or NONE."""
        position = self._probe(row, start, hash_of(row, start, start + self.width))
        return (self.slots.data[position] & self.mask) - 1

    @cython.cfunc
    @cython.nogil
    def insert(self, row: cython.p_int, start: cython.int) -> cython.int:
        """The row's number, which is the former `count` if the row is new."""
        code = hash_of(row, start, start + self.width)
        position = self._probe(row, start, code)
        if self.slots.data[position]:
            return (self.slots.data[position] & self.mask) - 1
        self.append(row, start)
        self.slots.data[position] = (code & ~self.mask) | self.count
        if self.count > self.mask - (self.mask >> 2) - 1:
            self._grow()
        return self.count - 1

    @cython.cfunc
    @cython.nogil
    def append(self, row: cython.p_int, start: cython.int) -> None:
        """Stores a row without hashing it, for a table that will never be searched."""
        self.cells.extend(row, start, start + self.width)
        self.count += 1

    @cython.cfunc
    @cython.nogil
    def _grow(self) -> None:
        if self.slots.size >= MAX_SLOTS:
            raise MemoryError
        size = 2 * self.slots.size
        self.slots.size = 0
        self.slots.reserve(size)
        while self.slots.size < size:
            self.slots.resize(min(size, self.slots.size + (1 << 20)), 0)
            self._spend(size >> 6)
        self.mask = mask = size - 1
        slots, cells, width = self.slots.data, self.cells.data, self.width
        for number in range(self.count):
            code = hash_of(cells, number * width, (number + 1) * width)
            position = code & mask
            while slots[position]:
                position = (position + 1) & mask
            slots[position] = (code & ~mask) | (number + 1)
            if number & 0xFFFF == 0xFFFF:
                self._spend(1 << 19)

    @cython.cfunc
    @cython.nogil
    def _spend(self, work: cython.int) -> None:
        if self.meter is not None:
            self.meter.spend(work)


@cython.final
@cython.cclass
class Sequences:
    """A set of lists of any length."""

    lists: Lists
    codes: Rows  # Row `i` is the hash of list `i`, and how many others had that hash first.
    code: Ints

    def __init__(self) -> None:
        self.lists = Lists()
        self.codes = Rows(2)
        self.code = Ints(2)

    @cython.cfunc
    @cython.nogil
    def insert(self, source: cython.p_int, start: cython.int, stop: cython.int) -> cython.int:
        code = self.code.data
        code[0], code[1] = hash_of(source, start, stop), 0
        number: cython.int = NONE
        while number == NONE:
            number = self.codes.insert(code, 0)
            if number == self.lists.count:
                self.lists.append(source, start, stop)
            elif not self._equals(number, source, start, stop):
                number = NONE
                code[1] += 1
        return number

    @cython.cfunc
    @cython.nogil
    def _equals(
        self, number: cython.int, source: cython.p_int, start: cython.int, stop: cython.int
    ) -> cython.bint:
        shift = self.lists.starts.data[number] - start
        if self.lists.starts.data[number + 1] != stop + shift:
            return False
        for i in range(start, stop):
            if self.lists.items.data[i + shift] != source[i]:
                return False
        return True
