"""The open lists of a deferred search, which take turns (Röger and Helmert 2010).

An entry stands for all successors of a node. It is a position in a shared array of edges, which
holds the node, a cursor, the ends of its preferred and of all its operators, and the operators,
preferred ones first. All lanes move the same cursor, so no edge is taken twice.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import LOW_BITS, NONE, Ints
from planner.containers.queues import BucketQueue
from planner.containers.tables import Rows

CURSOR = 1
PREFERRED_END = 2
END = 3
HEADER = 4
BOOST = 1000
NO_TURN = 0x7FFFFFFF


@cython.cclass
class Lane:
    """Entries by the key at `key_index`. Lanes form a chain, and calls run down it."""

    edges: Ints
    key_index: cython.int
    end: cython.int  # PREFERRED_END or END.
    turns: cython.longlong  # The lane that has had the fewest goes next.
    candidate: cython.int
    queue: BucketQueue
    following: Lane | None

    def __init__(
        self, edges: Ints, key_index: int, preferred_only: bool, following: Lane | None
    ) -> None:
        self.edges, self.key_index, self.following = edges, key_index, following
        self.end = PREFERRED_END if preferred_only else END
        self.turns, self.queue = 0, BucketQueue()

    @cython.cfunc
    @cython.nogil
    def push(self, entry: cython.int, keys: cython.p_longlong) -> None:
        if self.is_open(entry):
            self.insert(entry, keys)
        if self.following is not None:
            self.following.push(entry, keys)

    @cython.cfunc
    @cython.nogil
    def boost(self) -> None:
        if self.end == PREFERRED_END:
            self.turns -= BOOST
        if self.following is not None:
            self.following.boost()

    @cython.cfunc
    @cython.nogil
    def fewest_turns(self) -> cython.longlong:
        """Among the lanes from here on that have an entry, which each keeps as `candidate`."""
        fewest = NO_TURN if self.following is None else self.following.fewest_turns()
        self.candidate = self.front() if self.turns <= fewest else NONE
        return fewest if self.candidate == NONE else self.turns

    @cython.cfunc
    @cython.nogil
    def take(self) -> cython.int:
        """After `fewest_turns`: the entry of the lane whose turn it is, or NONE."""
        if self.candidate != NONE:
            self.turns += 1
            return self.candidate
        return NONE if self.following is None else self.following.take()

    @cython.cfunc
    @cython.nogil
    def is_open(self, entry: cython.int) -> cython.bint:
        return self.edges[entry + CURSOR] < self.edges[entry + self.end]

    @cython.cfunc
    @cython.nogil
    def insert(self, entry: cython.int, keys: cython.p_longlong) -> None:
        self.queue.push(keys[2 * self.key_index], keys[2 * self.key_index + 1], entry)

    @cython.cfunc
    @cython.nogil
    def front(self) -> cython.int:
        while self.queue.size:
            if self.is_open(self.queue.peek()):
                return self.queue.peek()
            self.queue.pop()
        return NONE


@cython.cclass
class TypeLane(Lane):
    """Draws a type, which is a pair of keys, then an entry of it (Xie, Müller, Holte and Imai
    2014). That explores where the estimates mislead. The draws are seeded, so runs repeat."""

    types: Rows
    row: Ints
    members: Ints  # Per type: a ring of cells, by one of them; or NONE.
    cells: Ints  # Pairs: an entry, and the next cell of its ring.
    occupied: Ints  # The types that have entries.
    seed: cython.longlong

    def __init__(self, edges: Ints, key_index: int, following: Lane | None) -> None:
        Lane.__init__(self, edges, key_index, False, following)
        self.types, self.row, self.seed = Rows(2), Ints(2), 2027
        self.members, self.cells, self.occupied = Ints(), Ints(), Ints()

    @cython.cfunc
    @cython.nogil
    def _draw(self, count: cython.int) -> cython.int:
        self.seed = self.seed * 48271 % LOW_BITS
        return self.seed % count

    @cython.cfunc
    @cython.nogil
    def insert(self, entry: cython.int, keys: cython.p_longlong) -> None:
        self.row[0] = keys[2 * self.key_index] & LOW_BITS
        self.row[1] = keys[2 * self.key_index + 1] & LOW_BITS
        kind = self.types.insert(self.row)
        if kind == self.members.size:
            self.members.push(NONE)
        cell, ring = self.cells.size, self.members[kind]
        self.cells.push(entry)
        self.cells.push(cell if ring == NONE else self.cells[ring + 1])
        if ring == NONE:
            self.occupied.push(kind)
            self.members[kind] = cell
        else:
            self.cells[ring + 1] = cell

    @cython.cfunc
    @cython.nogil
    def front(self) -> cython.int:
        cells = self.cells.data
        while self.occupied.size:
            position = self._draw(self.occupied.size)
            kind = self.occupied[position]
            before = self.members[kind]
            for _ in range(self._draw(8)):  # A short walk round the ring stands in for a draw.
                before = cells[before + 1]
            cell = cells[before + 1]
            self.members[kind] = before
            if self.is_open(cells[cell]):
                return cells[cell]
            cells[before + 1] = cells[cell + 1]
            if cell == before:
                self.members[kind] = NONE
                self.occupied[position] = self.occupied[self.occupied.size - 1]
                self.occupied.size -= 1
        return NONE
