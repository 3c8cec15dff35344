"""The one interface that searches have to a task: states, their successors, costs and a goal test.

A state is packed into a row of `width` integers, and an operator is an integer. What they mean is
known only to the space's own cursor. By itself, each class here is a space of one state.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.model.formulas import Number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Final


@cython.cclass
class Cursor:
    """Unpacks one state at a time, so that it can be tested and expanded. One thread uses it."""

    meter: Meter
    words: Ints  # The state that the cursor is on, packed.
    child: Ints  # The successor that `apply` last made, packed.
    # A search sets these for the heuristics that depend on the path: its numbers for this state,
    # and for the one from which it came or NONE.
    node: cython.int
    parent: cython.int

    def __init__(self, width: int, meter: Meter) -> None:
        self.meter, self.words, self.child = meter, Ints(width), Ints(width)
        self.node, self.parent = 0, NONE

    @cython.nogil
    def load_from(self, source: Ints, start: cython.int) -> None:
        """Moves to the packed state that begins at `source[start]`."""
        for word in range(self.words.size):
            self.words[word] = source[start + word]

    @cython.ccall
    @cython.nogil
    def satisfies(self, goal: Ints) -> cython.bint:
        return not goal.size

    @cython.ccall
    @cython.nogil
    def find_applicable(self, found: Ints) -> None:
        """Fills `found` with operators, in no particular order. Sorted, it is in the domain's."""
        found.clear()

    @cython.ccall
    @cython.nogil
    def cost(self, operator: cython.int) -> cython.longlong:
        """The search cost of an applicable operator, which is never negative."""
        return 1

    @cython.ccall
    @cython.nogil
    def apply(self, operator: cython.int) -> None:
        """Packs the successor by an applicable operator into `child`, and stays where it is."""

    def facts(self) -> list[int]:
        """For showing the state to the user, as is `value`: the facts of the ground task."""
        return []

    def value(self, slot: int) -> Number | None:
        return None

    # A subclass defines the methods above. These are made of them.

    @cython.ccall
    @cython.nogil
    def load(self, words: Ints) -> None:
        self.load_from(words, 0)

    @cython.nogil
    def load_row(self, states: Rows, number: cython.int) -> None:
        self.load_from(states.cells, number * states.width)

    @cython.ccall
    @cython.nogil
    def step(self, operator: cython.int) -> None:
        self.apply(operator)
        self.load_from(self.child, 0)


@cython.cclass
class Space:
    """What all searches of a task share. Each makes cursors of its own."""

    width: Final[cython.int]
    initial: Final[Ints]  # The task's initial state, packed.

    def __init__(self, initial: Ints) -> None:
        self.width, self.initial = initial.size, initial

    def cursor(self, meter: Meter) -> Cursor:
        return Cursor(self.width, meter)

    def instance(self, operator: int) -> tuple[int, list[int]]:
        """The numbers of its action and of its objects."""
        return operator, []

    def plan_of(self, path: list[int]) -> list[int]:
        """The task's operators that a path through the space stands for."""
        return path


@cython.cclass
class DeadEnds:
    """States from which the goal is proved out of reach. By itself, it has none."""

    @cython.ccall
    @cython.nogil
    def include(self, state: Cursor) -> cython.bint:
        return False


@cython.cclass
class Problem:
    """What a search is given. The goal is a set of facts, as the space numbers them.

    Between slices of work, each search leaves in `latest` the state that it is at, and takes up the
    `dead_ends`, which may have been replaced by more.
    """

    space: Final[Space]
    start: Final[Ints]
    goal: Final[Ints]
    latest: Ints
    dead_ends: DeadEnds

    def __init__(self, space: Space, start: Ints, goal: Ints) -> None:
        self.space, self.start, self.goal = space, start, goal
        self.latest, self.dead_ends = Ints(), DeadEnds()
        self.latest.assign(start)

    def cursor(self, meter: Meter) -> Cursor:
        """A new cursor, on the start."""
        cursor: Cursor = self.space.cursor(meter)
        cursor.load(self.start)
        return cursor
