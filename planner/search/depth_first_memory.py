"""What a depth-first search remembers: its path, and perhaps some states that it has left."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints
from planner.containers.meter import Meter
from planner.containers.tables import Rows, hash_of, same_items

MOST_WORDS = 1 << 23  # Of the table of failures. More would save time on large tasks.


@cython.cclass
class PathStack:
    """A stack of packed states, in which one is found in constant time.

    States with the same hash form a chain from the deepest up, so a pop only unlinks a head.
    """

    width: cython.int
    cells: Ints
    heads: Ints  # Per hash, a depth or NONE.
    links: Ints  # Per depth, the next in its chain.

    def __init__(self, width: cython.int) -> None:
        self.width, self.cells, self.heads, self.links = width, Ints(), Ints(256, NONE), Ints()

    @cython.nogil
    def _chain(self, words: Ints, start: cython.int) -> cython.int:
        return hash_of(words, start, start + self.width) & (self.heads.size - 1)

    @cython.nogil
    def _link(self, depth: cython.int) -> None:
        chain = self._chain(self.cells, depth * self.width)
        self.links[depth] = self.heads[chain]
        self.heads[chain] = depth

    @cython.nogil
    def push(self, words: Ints, meter: Meter) -> None:
        self.cells.extend_range(words, 0, self.width)
        self.links.push(NONE)
        if self.links.size > self.heads.size:
            self.heads.resize(2 * self.heads.size, NONE)
            self.heads.fill(NONE)
            for depth in meter.each(self.links.size - 1):
                self._link(depth)
        self._link(self.links.size - 1)

    @cython.nogil
    def pop(self) -> None:
        chain = self._chain(self.cells, self.cells.size - self.width)
        self.cells.truncate(self.cells.size - self.width)
        self.heads[chain] = self.links.pop()

    @cython.nogil
    def depth_of(self, words: Ints) -> cython.int:
        """NONE if the state is not on the path."""
        depth = self.heads[self._chain(words, 0)]
        while depth != NONE and not same_items(
            self.cells, depth * self.width, words, 0, self.width
        ):
            depth = self.links[depth]
        return depth


@cython.cclass
class Memory:
    """Rules out states by what the search saw earlier. By itself, it remembers nothing."""

    @cython.nogil
    def excludes(self, words: Ints, depth: cython.int) -> cython.bint:
        return False

    @cython.nogil
    def note_entry(self, words: Ints, depth: cython.int) -> None:
        pass

    @cython.nogil
    def note_failure(self, path: PathStack, depth: cython.int) -> None:
        """No plan was found below the path's last state."""


@cython.cclass
class Visited(Memory):
    """Every state that was entered. Under a depth limit, one is entered again if it is nearer."""

    limited: cython.bint
    states: Rows
    depths: Ints

    def __init__(self, width: int, meter: Meter, *, limited: bool) -> None:
        self.limited, self.states, self.depths = limited, Rows(width, meter), Ints()

    @cython.nogil
    def excludes(self, words: Ints, depth: cython.int) -> cython.bint:
        number = self.states.find(words)
        return number != NONE and (not self.limited or self.depths[number] <= depth)

    @cython.nogil
    def note_entry(self, words: Ints, depth: cython.int) -> None:
        number = self.states.insert(words)
        self.depths.resize(self.states.count, 0)
        self.depths[number] = depth


@cython.cclass
class Failures(Memory):
    """The states that led to no plan, each with the depth at which it did not, up to a fixed size.

    It is right only if what lies below a state does not depend on the way there.
    """

    pairs: Rows
    pair: Ints

    def __init__(self, width: int, meter: Meter) -> None:
        self.pairs, self.pair = Rows(width + 1, meter), Ints()

    @cython.nogil
    def excludes(self, words: Ints, depth: cython.int) -> cython.bint:
        self.pair.assign(words)
        self.pair.push(depth)
        return self.pairs.find(self.pair) != NONE

    @cython.nogil
    def note_failure(self, path: PathStack, depth: cython.int) -> None:
        if self.pairs.cells.size < MOST_WORDS:
            self.pair.clear()
            self.pair.extend_range(path.cells, depth * path.width, path.cells.size)
            self.pair.push(depth)
            self.pairs.insert(self.pair)
