"""Hash tables that number what they are given, from 0 and in order of arrival.

A table that has a meter charges it for each look-up and for growing.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import LOW_BITS, NONE, Ints, Lists
from planner.containers.meter import Meter

MAX_SLOTS = 1 << 30
LOOKUP_WORK = 20  # Mostly a miss in the processor's cache. Each word of the key adds 2.


@cython.nogil
def hash_of(source: Ints, start: cython.int, stop: cython.int) -> cython.int:
    """31 well-mixed bits. No product passes 63 bits, so uncompiled code gives the same."""
    mixed: cython.longlong = 0x2545F491
    for word in source.between(start, stop):
        mixed = (mixed ^ (word & LOW_BITS)) * 0x5BD1E995
        mixed = (mixed ^ (mixed >> 29)) & LOW_BITS
    mixed *= 0x6C8E9CF5
    return (mixed ^ (mixed >> 31)) & LOW_BITS


@cython.inline
@cython.nogil
def hash_of_pair(one: cython.int, other: cython.int) -> cython.int:
    """As `hash_of`, for two numbers that are not negative and are in no array."""
    mixed = (cython.cast(cython.longlong, one) ^ 0x2545F491) * 0x5BD1E995
    mixed = ((mixed ^ (mixed >> 29) ^ other) & LOW_BITS) * 0x6C8E9CF5
    return (mixed ^ (mixed >> 31)) & LOW_BITS


@cython.inline
@cython.nogil
def same_items(
    one: Ints, start: cython.int, other: Ints, other_start: cython.int, count: cython.int
) -> cython.bint:
    for i in range(count):
        if one[start + i] != other[other_start + i]:
            return False
    return True


@cython.cclass
class Rows:
    """A set of rows of `width` integers. `for value in rows[number]` runs over one.

    A key is the first `width` items of an array. Row `i` starts at `cells[i * width]`. A slot holds
    0, or a row's number plus one under `mask` and the rest of its hash above, so that a probe
    seldom has to fetch a row that differs.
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

    @cython.inline
    @cython.nogil
    def cell(self, number: cython.int, column: cython.int) -> cython.int:
        return self.cells[number * self.width + column]

    @cython.nogil
    def is_row(self, number: cython.int, key: Ints) -> cython.bint:
        return same_items(self.cells, number * self.width, key, 0, self.width)

    @cython.inline
    @cython.nogil
    def find(self, key: Ints) -> cython.int:
        """The row's number, or NONE."""
        return self.find_from(key, 0)

    @cython.nogil
    def find_from(self, source: Ints, start: cython.int) -> cython.int:
        position = self._probe(source, start, hash_of(source, start, start + self.width))
        return (self.slots[position] & self.mask) - 1

    @cython.ccall
    @cython.inline
    @cython.nogil
    def insert(self, key: Ints) -> cython.int:
        """The row's number, which is the former `count` if the row is new."""
        return self.insert_from(key, 0)

    @cython.nogil
    def insert_from(self, source: Ints, start: cython.int) -> cython.int:
        """As `insert`, for a key that starts there."""
        code = hash_of(source, start, start + self.width)
        position = self._probe(source, start, code)
        if self.slots[position]:
            return (self.slots[position] & self.mask) - 1
        self.cells.extend_range(source, start, start + self.width)
        self.count += 1
        self.slots[position] = (code & ~self.mask) | self.count
        if self.count > self.mask - (self.mask >> 2) - 1:
            self._grow()
        return self.count - 1

    @cython.nogil
    def clear(self) -> None:
        self.count, self.mask = 0, 7
        self.cells.clear()
        self.slots.truncate(8)
        self.slots.fill(0)

    @cython.nogil
    def append(self, key: Ints) -> None:
        """Stores a row without hashing it, for a table that will never be searched."""
        self.cells.extend_range(key, 0, self.width)
        self.count += 1

    @cython.nogil
    def _probe(self, source: Ints, start: cython.int, code: cython.int) -> cython.int:
        """The slot that holds the row, or the empty one where it belongs."""
        self._spend(LOOKUP_WORK + 2 * self.width)
        slots, mask, width = self.slots.data, self.mask, self.width
        position = code & mask
        while slots[position]:
            if (slots[position] ^ code) <= mask:
                offset = ((slots[position] & mask) - 1) * width
                if same_items(self.cells, offset, source, start, width):
                    break
            position = (position + 1) & mask
        return position

    @cython.nogil
    def _grow(self) -> None:
        if self.slots.size >= MAX_SLOTS:
            raise MemoryError
        size = 2 * self.slots.size
        self.slots.clear()
        self.slots.reserve(size)
        while self.slots.size < size:
            self.slots.resize(min(size, self.slots.size + (1 << 20)), 0)
            self._spend(size >> 6)
        self.mask = mask = size - 1
        slots, width = self.slots.data, self.width
        for number in range(self.count):
            code = hash_of(self.cells, number * width, (number + 1) * width)
            position = code & mask
            while slots[position]:
                position = (position + 1) & mask
            slots[position] = (code & ~mask) | (number + 1)
            if number & 0xFFFF == 0xFFFF:
                self._spend(1 << 19)

    @cython.inline
    @cython.nogil
    def _spend(self, work: cython.int) -> None:
        if self.meter is not None:
            self.meter.spend(work)

    def __getitem__(self, number: int) -> list[int]:
        if not 0 <= number < self.count:
            raise IndexError(number)
        return [self.cell(number, column) for column in range(self.width)]


@cython.cclass
class Sequences:
    """A set of lists of any length."""

    lists: Lists
    codes: Rows  # Row `i` is the hash of list `i`, and how many others had that hash first.
    code: Ints

    def __init__(self, meter: Meter | None = None) -> None:
        self.lists = Lists()
        self.codes = Rows(2, meter)
        self.code = Ints(2)

    @cython.inline
    @cython.nogil
    def insert(self, items: Ints) -> cython.int:
        """The list's number, which is the former count if it is new."""
        return self.insert_range(items, 0, items.size)

    @cython.nogil
    def insert_list(self, lists: Lists, index: cython.int) -> cython.int:
        return self.insert_range(lists.items, lists.starts[index], lists.starts[index + 1])

    @cython.nogil
    def insert_range(self, source: Ints, start: cython.int, stop: cython.int) -> cython.int:
        self.codes._spend(2 * (stop - start))
        self.code[0], self.code[1] = hash_of(source, start, stop), 0
        number: cython.int = NONE
        while number == NONE:
            number = self.codes.insert(self.code)
            if number == self.lists.count:
                self.lists.items.extend_range(source, start, stop)
                self.lists.close()
            elif self.lists.length(number) != stop - start or not same_items(
                self.lists.items, self.lists.starts[number], source, start, stop - start
            ):
                number = NONE
                self.code[1] += 1
        return number
