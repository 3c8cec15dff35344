"""Uniform-cost search that drops each state which has no more of any resource than another had.

A battery or a purse then no longer multiplies the states. It ignores what those states cost, so its
plan may be dear, and it proves nothing.
"""

from __future__ import annotations

import cython

from planner.analysis.resources import Resources
from planner.containers.arrays import NONE
from planner.containers.meter import Meter
from planner.search.eager import EagerSearch
from planner.search.pruning.dominance import UndominatedStates
from planner.spaces.ground import GroundCursor, GroundSpace
from planner.spaces.space import Problem


@cython.cclass
class UndominatedSearch(EagerSearch):
    kept: UndominatedStates

    def __init__(
        self, problem: Problem, meter: Meter, space: GroundSpace, resources: Resources
    ) -> None:
        self.kept = UndominatedStates(space, resources, meter)
        EagerSearch.__init__(self, problem, meter, complete=False)

    @cython.nogil
    def reach(self, parent: cython.int, operator: cython.int, cost: cython.longlong) -> None:
        self.spare.load(self.state.child)
        if self.kept.add(cython.cast(GroundCursor, self.spare), 0) != NONE:
            EagerSearch.reach(self, parent, operator, cost)
