"""Union-find, with path halving (Tarjan and van Leeuwen 1984)."""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints


@cython.cclass
class DisjointSets:
    """A partition of the numbers below `count`, in which each starts alone."""

    parents: Ints

    def __init__(self, count: cython.int) -> None:
        self.parents = Ints(count)
        for member in range(count):
            self.parents[member] = member

    @cython.ccall
    def find(self, member: cython.int) -> cython.int:
        """The least member of the same set."""
        while self.parents[member] != member:
            self.parents[member] = self.parents[self.parents[member]]
            member = self.parents[member]
        return member

    @cython.ccall
    def unite(self, one: cython.int, other: cython.int) -> None:
        one, other = self.find(one), self.find(other)
        self.parents[max(one, other)] = min(one, other)
