"""The open lists of a lazy search, which take turns (alternation: Röger and Helmert 2010).

They hold expansions, each of which stands for all successors of a node that are still to be tried.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import LOW_BITS, NONE, Ints, Longs
from planner.containers.queues import BucketQueue
from planner.containers.random import Random
from planner.containers.tables import Rows

# The extra turns that the lists of preferred operators get when an estimate reaches a new low.
# More follows the heuristic's advice for longer, whether it is good or not.
BOOST = 1000
NO_TURN = 1 << 61
RING_WALK = 8  # A type's entry is drawn from so many. More is fairer, and slower.

# The fields of an expansion. Its operators follow them.
NODE = 0
NEXT = 1
PREFERRED_END = 2
END = 3
FIELDS = 4


@cython.cclass
class Expansions:
    """An expansion is a position in `cells`. Its preferred operators come first.

    All open lists take operators from the same expansions, so no successor is tried twice.
    """

    cells: Ints
    is_preferred: Ints  # Per operator. All false, but during `add`.

    def __init__(self) -> None:
        self.cells, self.is_preferred = Ints(), Ints()

    @cython.nogil
    def add(self, node: cython.int, operators: Ints, preferred: Ints) -> cython.int:
        expansion = self.cells.size
        self.cells.extend_unset(FIELDS + operators.size)
        self._flag(preferred, True)
        front, back = expansion + FIELDS, self.cells.size
        for operator in operators:
            if operator < self.is_preferred.size and self.is_preferred[operator]:
                self.cells[front] = operator
                front += 1
            else:
                back -= 1
                self.cells[back] = operator
        self._flag(preferred, False)
        self.cells[expansion + NODE], self.cells[expansion + NEXT] = node, expansion + FIELDS
        self.cells[expansion + PREFERRED_END], self.cells[expansion + END] = front, self.cells.size
        return expansion

    @cython.nogil
    def _flag(self, operators: Ints, value: cython.bint) -> None:
        for operator in operators:
            if operator >= self.is_preferred.size:
                self.is_preferred.resize(operator + 1, False)
            self.is_preferred[operator] = value

    @cython.inline
    @cython.nogil
    def node(self, expansion: cython.int) -> cython.int:
        return self.cells[expansion + NODE]

    @cython.inline
    @cython.nogil
    def has_more(self, expansion: cython.int, preferred_only: cython.bint) -> cython.bint:
        end = PREFERRED_END if preferred_only else END
        return self.cells[expansion + NEXT] < self.cells[expansion + end]

    @cython.inline
    @cython.nogil
    def take_operator(self, expansion: cython.int) -> cython.int:
        self.cells[expansion + NEXT] += 1
        return self.cells[self.cells[expansion + NEXT] - 1]


@cython.cclass
class LazyOpenList:
    """Gives expansions by the key at `key_index`, lowest first.

    Code without the GIL cannot hold a list of objects, so the lists that alternate form a chain,
    and calls to the first run down it.
    """

    expansions: Expansions
    key_index: cython.int
    preferred_only: cython.bint
    following: LazyOpenList | None
    turns: cython.longlong  # The list that has had the fewest goes next.
    candidate: cython.int
    queue: BucketQueue

    def __init__(
        self,
        expansions: Expansions,
        key_index: int,
        *,
        preferred_only: bool = False,
        following: LazyOpenList | None = None,
    ) -> None:
        self.expansions, self.key_index, self.following = expansions, key_index, following
        self.preferred_only, self.turns, self.queue = preferred_only, 0, BucketQueue()

    @cython.nogil
    def push(self, expansion: cython.int, keys: Longs) -> None:
        if self.expansions.has_more(expansion, self.preferred_only):
            self.insert(expansion, keys)
        if self.following is not None:
            self.following.push(expansion, keys)

    @cython.nogil
    def boost(self) -> None:
        if self.preferred_only:
            self.turns -= BOOST
        if self.following is not None:
            self.following.boost()

    @cython.nogil
    def choose(self) -> cython.int:
        """The next expansion of the list whose turn it is, or NONE. It stays until used up."""
        self._fewest_turns()
        return self._take_turn()

    @cython.nogil
    def _fewest_turns(self) -> cython.longlong:
        """Among the lists from here on that are not empty. Each that might go has a `candidate`."""
        fewest = NO_TURN if self.following is None else self.following._fewest_turns()
        self.candidate = self.front() if self.turns <= fewest else NONE
        return fewest if self.candidate == NONE else self.turns

    @cython.nogil
    def _take_turn(self) -> cython.int:
        if self.candidate != NONE:
            self.turns += 1
            return self.candidate
        return NONE if self.following is None else self.following._take_turn()

    @cython.nogil
    def insert(self, expansion: cython.int, keys: Longs) -> None:
        self.queue.push(keys[self.key_index], 0, expansion)

    @cython.nogil
    def front(self) -> cython.int:
        while self.queue.size:
            if self.expansions.has_more(self.queue.peek(), self.preferred_only):
                return self.queue.peek()
            self.queue.pop()
        return NONE


@cython.cclass
class TypeBasedOpenList(LazyOpenList):
    """Draws a type, and then an expansion of it (Xie, Müller, Holte and Imai 2014).

    A type is the key at `key_index` with the one after it. That explores where estimates mislead.
    """

    types: Rows
    type: Ints
    rings: Ints  # Per type: one entry of the ring that its entries form, or NONE.
    entries: Ints  # Per entry, its expansion,
    next_entries: Ints  # and the next one in its ring.
    occupied: Ints  # The types that have entries.
    random: Random

    def __init__(self, expansions: Expansions, key_index: int) -> None:
        LazyOpenList.__init__(self, expansions, key_index)
        self.types, self.type, self.random = Rows(2), Ints(2), Random(2027)
        self.rings, self.entries, self.next_entries, self.occupied = Ints(), Ints(), Ints(), Ints()

    @cython.nogil
    def insert(self, expansion: cython.int, keys: Longs) -> None:
        self.type[0] = keys[self.key_index] & LOW_BITS
        self.type[1] = keys[self.key_index + 1] & LOW_BITS
        kind = self.types.insert(self.type)
        self.rings.resize(self.types.count, NONE)
        entry, ring = self.entries.size, self.rings[kind]
        self.entries.push(expansion)
        if ring == NONE:
            self.next_entries.push(entry)
            self.occupied.push(kind)
            self.rings[kind] = entry
        else:
            self.next_entries.push(self.next_entries[ring])
            self.next_entries[ring] = entry

    @cython.nogil
    def front(self) -> cython.int:
        while self.occupied.size:
            position = self.random.below(self.occupied.size)
            kind = self.occupied[position]
            before = self.rings[kind]
            for _ in range(self.random.below(RING_WALK)):
                before = self.next_entries[before]
            entry, self.rings[kind] = self.next_entries[before], before
            if self.expansions.has_more(self.entries[entry], False):
                return self.entries[entry]
            self.next_entries[before] = self.next_entries[entry]
            if entry == before:  # It was the last of its type.
                self.rings[kind] = NONE
                self.occupied[position] = self.occupied.last()
                self.occupied.pop()
        return NONE
