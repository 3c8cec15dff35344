"""Sets of small integers, and of pairs of them, as rows of bits."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, Longs
from planner.containers.meter import Meter

BITS = 63  # The sign bit stays clear, so compiled and uncompiled code agree.


@cython.inline
@cython.nogil
def bit_of(member: cython.int) -> cython.longlong:
    return cython.cast(cython.longlong, 1) << (member % BITS)


@cython.inline
@cython.nogil
def lowest_bit(word: cython.longlong) -> cython.int:
    """The position of the lowest bit that is set in a positive word.

    The powers of two all leave different remainders modulo 67, which index this table. Plain C has
    no portable instruction for it.
    """
    positions: cython.p_char = (
        b"\x00\x00\x01\x27\x02\x0f\x28\x17\x03\x0c\x10\x3b\x29\x13\x18\x36\x04"
        b"\x00\x0d\x0a\x11\x3e\x3c\x1c\x2a\x1e\x14\x33\x19\x2c\x37\x2f\x05\x20"
        b"\x00\x26\x0e\x16\x0b\x3a\x12\x35\x00\x09\x3d\x1b\x1d\x32\x2b\x2e\x1f"
        b"\x25\x15\x39\x34\x08\x1a\x31\x2d\x24\x38\x07\x30\x23\x06\x22\x21"
    )
    return positions[(word & -word) % 67]


@cython.cclass
class Bits:
    """A set of integers below `size`."""

    size: cython.int
    width: cython.int
    words: Longs

    def __init__(self, size: cython.int) -> None:
        self.size, self.width = size, size // BITS + 1
        self.words = Longs(self.width)

    @cython.inline
    @cython.nogil
    def make_room(self, size: cython.int) -> None:
        if size > self.size:
            self.size, self.width = size, size // BITS + 1
            if self.width > self.words.size:
                self.words.resize(self.width, 0)

    @cython.inline
    @cython.nogil
    def has(self, member: cython.int) -> cython.bint:
        return self.words[member // BITS] & bit_of(member) != 0

    @cython.inline
    @cython.nogil
    def add(self, member: cython.int) -> None:
        self.words[member // BITS] |= bit_of(member)

    @cython.nogil
    def add_all(self, lists: Lists, index: cython.int) -> None:
        for member in lists[index]:
            self.add(member)

    @cython.nogil
    def has_all(self, lists: Lists, index: cython.int) -> cython.bint:
        """Whether it has each number of `lists[index]` that is below `size`."""
        for member in lists[index]:
            if member < self.size and not self.has(member):
                return False
        return True

    @cython.nogil
    def add_range(self, start: cython.int, stop: cython.int) -> None:
        bits = -bit_of(start)
        for word in range(start // BITS, stop // BITS):
            self.words[word] |= bits & (bit_of(BITS - 1) - 1 + bit_of(BITS - 1))
            bits = -1
        self.words[stop // BITS] |= bits & (bit_of(stop) - 1)

    @cython.inline
    @cython.nogil
    def remove(self, member: cython.int) -> None:
        self.words[member // BITS] &= ~bit_of(member)

    @cython.nogil
    def clear(self) -> None:
        words = self.words.data
        for word in range(self.width):
            words[word] = 0

    @cython.nogil
    def assign(self, other: Bits) -> None:
        words, others = self.words.data, other.words.data
        for word in range(self.width):
            words[word] = others[word]

    @cython.nogil
    def intersect(self, other: Bits) -> None:
        words, others = self.words.data, other.words.data
        for word in range(self.width):
            words[word] &= others[word]

    @cython.nogil
    def subtract(self, other: Bits) -> None:
        words, others = self.words.data, other.words.data
        for word in range(self.width):
            words[word] &= ~others[word]

    @cython.nogil
    def first(self, start: cython.int, stop: cython.int) -> cython.int:
        """The least member from `start` up to `stop`, or NONE."""
        word = start // BITS
        bits = self.words[word] & -bit_of(start)
        while not bits and (word + 1) * BITS < stop:
            word += 1
            bits = self.words[word]
        member = word * BITS + lowest_bit(bits) if bits else stop
        return member if member < stop else NONE


@cython.cclass
class Pairs:
    """A set of unordered pairs, as a symmetric matrix. `members` is its diagonal."""

    members: Bits
    width: cython.int
    words: Longs
    meter: Meter

    def __init__(self, size: cython.int, meter: Meter) -> None:
        self.members, self.meter, self.words = Bits(size), meter, Longs()
        self.width = self.members.width
        for row in range(size):
            self.words.resize((row + 1) * self.width, 0)
            meter.spend(2 * self.width)

    @cython.nogil
    def has(self, one: cython.int, other: cython.int) -> cython.bint:
        return self.words[one * self.width + other // BITS] & bit_of(other) != 0

    @cython.nogil
    def fill(self, members: Bits) -> None:
        """Makes it the set of all pairs of these."""
        self.members.assign(members)
        words, source, width = self.words.data, members.words.data, self.width
        for row in range(members.size):
            mask: cython.longlong = -1 if members.has(row) else 0
            for word in range(width):
                words[row * width + word] = source[word] & mask
            self.meter.spend(width)

    @cython.nogil
    def assign(self, other: Pairs) -> cython.bint:
        """Tells whether that changed anything."""
        self.members.assign(other.members)
        words, source, width = self.words.data, other.words.data, self.width
        differing: cython.longlong = 0
        for row in range(self.members.size):
            for word in range(row * width, (row + 1) * width):
                differing |= words[word] ^ source[word]
                words[word] = source[word]
            self.meter.spend(width)
        return differing != 0

    @cython.nogil
    def separate(self, group: Ints, start: cython.int, stop: cython.int, row: Bits) -> None:
        """Removes the pairs of different members of `group[start:stop]`. Overwrites `row`."""
        row.clear()
        for i in range(start, stop):
            row.add(group[i])
        words, source, width = self.words.data, row.words.data, self.width
        for i in range(start, stop):
            row.remove(group[i])
            offset = group[i] * width
            for word in range(width):
                words[offset + word] &= ~source[word]
            row.add(group[i])
            self.meter.spend(4 + width)

    @cython.nogil
    def keep_partners(self, member: cython.int, row: Bits) -> None:
        """Keeps in `row` only what is paired with the member."""
        words, target, offset = self.words.data, row.words.data, member * self.width
        for word in range(self.width):
            target[word] &= words[offset + word]

    @cython.nogil
    def common_partners(self, lists: Lists, index: cython.int, row: Bits) -> None:
        """Fills `row` with what is paired with every member of `lists[index]`."""
        row.assign(self.members)
        for member in lists[index]:
            self.keep_partners(member, row)
        self.meter.spend((lists.length(index) + 2) * (4 + (self.width >> 1)))

    @cython.nogil
    def drop_partners(self, member: cython.int, row: Bits) -> None:
        words, target, offset = self.words.data, row.words.data, member * self.width
        for word in range(self.width):
            target[word] &= ~words[offset + word]

    @cython.nogil
    def add_partners(self, member: cython.int, row: Bits) -> None:
        words, target, offset = self.words.data, row.words.data, member * self.width
        for word in range(self.width):
            target[word] |= words[offset + word]

    @cython.nogil
    def pair_up(
        self, member: cython.int, row: Bits, within: Pairs, stamps: Ints, stamp: cython.int
    ) -> cython.int:
        """Pairs the member with those of `row` that `within` allows, and counts the new pairs.

        Both ends of each get the stamp.
        """
        words, source, allowed = self.words.data, row.words.data, within.words.data
        width, offset, stamped = self.width, member * self.width, stamps.data
        column, bit = member // BITS, bit_of(member)
        count: cython.int = 0
        for word in range(width):
            new = source[word] & allowed[offset + word] & ~words[offset + word]
            words[offset + word] |= new
            while new:
                other = word * BITS + lowest_bit(new)
                words[other * width + column] |= bit
                stamped[other] = stamp
                new &= new - 1
                count += 1
        if count:
            stamped[member] = stamp
            self.members.add(member)
        return count
