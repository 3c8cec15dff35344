"""Remembers estimates, for a search that meets the same states again and again."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Longs
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.heuristics.heuristic import Heuristic
from planner.spaces.space import Cursor


@cython.cclass
class Cached(Heuristic):
    """For a heuristic that does not depend on the path. The table stops growing at `room` words."""

    heuristic: Heuristic
    states: Rows
    estimates: Longs
    room: cython.int

    def __init__(self, heuristic: Heuristic, width: int, meter: Meter, *, room: int) -> None:
        Heuristic.__init__(self, admissible=heuristic.admissible)
        self.heuristic = heuristic
        self.states, self.estimates, self.room = Rows(width, meter), Longs(), room

    @cython.ccall
    @cython.nogil
    def evaluate(self, state: Cursor) -> cython.longlong:
        number = self.states.find(state.words)
        if number != NONE:
            return self.estimates[number]
        estimate = self.heuristic.evaluate(state)
        if self.states.cells.size + 4 * self.states.count < self.room:
            self.states.insert(state.words)
            self.estimates.push(estimate)
        return estimate
