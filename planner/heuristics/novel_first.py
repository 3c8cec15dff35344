"""Another estimate, with the states put first that have a fact that is new for its value."""

from __future__ import annotations

import cython

from planner.containers.arrays import LOW_BITS, Ints
from planner.heuristics.heuristic import DEAD_END, LARGE, GroundHeuristic
from planner.heuristics.novelty import Novelty
from planner.spaces.ground import GroundCursor


@cython.cclass
class NovelFirst(GroundHeuristic):
    inner: GroundHeuristic
    novelty: Novelty
    no_change: Ints

    def __init__(self, inner: GroundHeuristic, novelty: Novelty) -> None:
        GroundHeuristic.__init__(self, inner.task, admissible=False)
        self.inner, self.novelty, self.no_change = inner, novelty, Ints()

    @cython.nogil
    def estimate(self, state: GroundCursor) -> cython.longlong:
        estimate = self.inner.estimate(state)
        if estimate == DEAD_END:
            return DEAD_END
        self.novelty.enter(state)
        table = self.novelty.table(estimate & LOW_BITS, 0)
        novelty: cython.longlong = self.novelty.record(table, state, self.no_change, False)
        if state.has_numbers and self.novelty.record_gaps(state):
            novelty = 1
        return (novelty - 1) * LARGE + estimate
