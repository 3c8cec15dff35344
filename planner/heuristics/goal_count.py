"""The number of goal facts that do not hold. It is not admissible, as one step may give several."""

from __future__ import annotations

import cython

from planner.containers.meter import Meter
from planner.heuristics.heuristic import GroundHeuristic
from planner.spaces.ground import GroundCursor
from planner.spaces.workspace import Workspace


@cython.cclass
class GoalCount(GroundHeuristic):
    def __init__(self, workspace: Workspace, meter: Meter) -> None:
        GroundHeuristic.__init__(self, workspace.task, admissible=False)

    @cython.nogil
    def estimate(self, state: GroundCursor) -> cython.longlong:
        state.meter.spend(self.task.goal.size)
        missing: cython.int = 0
        for fact in self.task.goal:
            missing += not state.holds[fact]
        return missing
