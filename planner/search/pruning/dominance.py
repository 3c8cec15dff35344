"""Dominance between resource levels (Torralba and Hoffmann 2015, in its simplest form).

Of two states that differ only in their resources, one with no less of each, reached at no greater
cost, makes the other needless. `Resources` may be wrong, so no proof may rest on this.
"""

from __future__ import annotations

import cython

from planner.analysis.resources import Resources
from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.spaces.ground import GroundCursor, GroundSpace

PRECISION = 1024  # Levels are kept as whole multiples of one part in so many.
HIGHEST = 1 << 50


@cython.cclass
class UndominatedStates:
    """Numbers the states that it keeps, in order of arrival."""

    resources: Resources
    states: Rows
    is_dominated: Ints  # Per state, as are the next two: by one that came later.
    costs: Longs
    earlier: Ints  # The last undominated state before it with the same key, or NONE.
    levels: Longs  # Per state and resource, with more always better.
    keys: Rows  # A key is a state without its resources.
    latest: Ints  # Per key.
    key: Ints

    def __init__(self, space: GroundSpace, resources: Resources, meter: Meter) -> None:
        self.resources, self.key = resources, Ints(space.width)
        self.states, self.keys = Rows(space.width), Rows(space.width, meter)
        self.is_dominated, self.earlier, self.latest = Ints(), Ints(), Ints()
        self.costs, self.levels = Longs(), Longs()

    @cython.nogil
    def clear(self) -> None:
        self.states.clear()
        self.keys.clear()
        self.is_dominated.clear()
        self.earlier.clear()
        self.latest.clear()
        self.costs.truncate(0)
        self.levels.truncate(0)

    @cython.nogil
    def add(self, state: GroundCursor, cost: cython.longlong) -> cython.int:
        """The number of the cursor's state, or NONE if one that is kept dominates it."""
        new = self.costs.size
        self.costs.push(cost)
        self.key.assign(state.words)
        for slot in self.resources.slots:
            first = state.layout.word_of_slot(slot)
            for word in range(first, first + state.layout.slot_words):
                self.key[word] = 0
            level = self.resources.directions[slot] * state.numbers.floats[slot]
            level = level if -HIGHEST < level < HIGHEST else 0  # It may be undefined.
            self.levels.push(cython.cast(cython.longlong, PRECISION * level))
        key = self.keys.insert(self.key)
        if key == self.latest.size:
            self.latest.push(NONE)
        later, other = NONE, self.latest[key]
        while other != NONE:
            state.meter.spend(4 + self.resources.slots.size)
            if self._dominates(other, new):
                self.costs.truncate(new)
                self.levels.truncate(new * self.resources.slots.size)
                return NONE
            if self._dominates(new, other):
                self._unlink(key, later, other)
            else:
                later = other
            other = self.earlier[other]
        self.states.append(state.words)
        self.is_dominated.push(False)
        self.earlier.push(self.latest[key])
        self.latest[key] = new
        return new

    @cython.nogil
    def _unlink(self, key: cython.int, later: cython.int, number: cython.int) -> None:
        self.is_dominated[number] = True
        if later == NONE:
            self.latest[key] = self.earlier[number]
        else:
            self.earlier[later] = self.earlier[number]

    @cython.nogil
    def _dominates(self, one: cython.int, other: cython.int) -> cython.bint:
        count = self.resources.slots.size
        if self.costs[one] > self.costs[other]:
            return False
        for resource in range(count):
            if self.levels[one * count + resource] < self.levels[other * count + resource]:
                return False
        return True
