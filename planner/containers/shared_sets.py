"""Many sets of integers that differ little, stored as trees that share their equal parts.

Each node is stored once (hash-consing: Ershov 1958), so equal sets are the same two numbers. A set
that differs from another in a few members takes a few new nodes, whatever its size.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints
from planner.containers.bits import lowest_bit
from planner.containers.meter import Meter
from planner.containers.tables import Rows

# The two words that stand for a set. Both are 0 for the empty one.
HEIGHT = 0
ROOT = 1
SET_WORDS = 2

LEAF_BITS = 31
BRANCHES = 4  # More would make trees lower, and each of their nodes larger.


@cython.inline
@cython.nogil
def _span(height: cython.int) -> cython.longlong:
    """How many numbers a tree of this height has room for."""
    return cython.cast(cython.longlong, LEAF_BITS) << (2 * height)


@cython.cclass
class SharedSets:
    """A tree of height 0 is a word of bits. A higher one is a row of `nodes`, and 0 is empty."""

    nodes: Rows
    building: Ints  # The rows of the nodes that are being made, outermost first.
    done: cython.int  # How many members of the list at hand have been flipped.

    def __init__(self, meter: Meter) -> None:
        self.nodes, self.building, self.done = Rows(BRANCHES, meter), Ints(), 0
        self.nodes.insert(Ints(BRANCHES))

    @cython.ccall
    @cython.nogil
    def flip(self, words: Ints, members: Ints) -> None:
        """Changes `words` to the set with these members added or removed. They must be sorted."""
        height = words[HEIGHT]
        while members.size and members.last() >= _span(height):
            height += 1
        self.done = 0
        root = self._flipped(self._raised(words, height), height, 0, members)
        while height and self._is_in_first_branch(root):
            root, height = self.nodes.cell(root, 0), height - 1
        words[HEIGHT], words[ROOT] = height, root

    @cython.ccall
    @cython.nogil
    def find_differences(self, one: Ints, other: Ints, members: Ints) -> None:
        """Fills `members` with those that are in just one of the two sets, in rising order."""
        members.clear()
        height = max(one[HEIGHT], other[HEIGHT])
        self._compare(self._raised(one, height), self._raised(other, height), height, 0, members)

    @cython.nogil
    def _raised(self, words: Ints, height: cython.int) -> cython.int:
        """The root of the same set in a tree of this height."""
        root = words[ROOT]
        for _ in range(words[HEIGHT], height):
            self.building.resize(BRANCHES, 0)
            self.building[0] = root
            root = self.nodes.insert(self.building)
            self.building.clear()
        return root

    @cython.nogil
    def _is_in_first_branch(self, node: cython.int) -> cython.bint:
        for branch in range(1, BRANCHES):
            if self.nodes.cell(node, branch):
                return False
        return True

    @cython.nogil
    def _flipped(
        self, tree: cython.int, height: cython.int, first: cython.longlong, members: Ints
    ) -> cython.int:
        """The tree for the numbers from `first` on, with the members among them flipped."""
        stop = first + _span(height)
        if not height:
            while self.done < members.size and members[self.done] < stop:
                tree ^= 1 << (members[self.done] - first)
                self.done += 1
            return tree
        row, part = self.building.size, _span(height - 1)
        self.building.extend_range(self.nodes.cells, tree * BRANCHES, (tree + 1) * BRANCHES)
        branch: cython.int = 0
        while self.done < members.size and members[self.done] < stop:
            while members[self.done] >= first + (branch + 1) * part:
                branch += 1
            child = self.building[row + branch]
            child = self._flipped(child, height - 1, first + branch * part, members)
            self.building[row + branch] = child
        tree = self.nodes.insert_from(self.building, row)
        self.building.truncate(row)
        return tree

    @cython.nogil
    def _compare(
        self,
        one: cython.int,
        other: cython.int,
        height: cython.int,
        first: cython.longlong,
        members: Ints,
    ) -> None:
        if not height:
            bits = one ^ other
            while bits:
                members.push(first + lowest_bit(bits))
                bits &= bits - 1
            return
        for branch in range(BRANCHES):
            left, right = self.nodes.cell(one, branch), self.nodes.cell(other, branch)
            if left != right:
                self._compare(left, right, height - 1, first + branch * _span(height - 1), members)
