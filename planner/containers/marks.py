"""A set of small integers that is emptied in one step, for a loop that starts anew many times."""

from __future__ import annotations

import cython

from planner.containers.arrays import LOW_BITS, Ints


@cython.cclass
class Marks:
    """Its members are below `size`."""

    stamps: Ints  # A member's is `stamp`.
    stamp: cython.int

    def __init__(self, size: cython.int) -> None:
        self.stamps, self.stamp = Ints(size), 1

    @cython.inline
    @cython.nogil
    def has(self, member: cython.int) -> cython.bint:
        return self.stamps[member] == self.stamp

    @cython.inline
    @cython.nogil
    def add(self, member: cython.int) -> cython.bint:
        """Tells whether it is new."""
        is_new = not self.has(member)
        self.stamps[member] = self.stamp
        return is_new

    @cython.inline
    @cython.nogil
    def remove(self, member: cython.int) -> None:
        self.stamps[member] = 0

    @cython.inline
    @cython.nogil
    def clear(self) -> None:
        if self.stamp == LOW_BITS:
            self.stamps.fill(0)
            self.stamp = 0
        self.stamp += 1
