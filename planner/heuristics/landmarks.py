"""The number of landmarks that are still to be reached, as in LAMA (Richter and Westphal 2010).

The value depends on the path, so it is kept per node, after Büchner, Keller, Eriksson and Helmert
(2023, "Landmark progression in heuristic search"). It is not admissible, and finds no dead end.
A comparison in the goal counts for as many steps as it takes to close its gap.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.meter import Meter
from planner.heuristics.heuristic import REAL_COSTS, GroundHeuristic
from planner.heuristics.landmark_graph import LandmarkGraph
from planner.heuristics.relaxation import Relaxation, relaxation_of
from planner.heuristics.unary_operators import unary_operators_of
from planner.spaces.ground import GroundCursor
from planner.spaces.workspace import Workspace

# A landmark's status in a node.
HOLDS = 1
PAST = 2
FUTURE = 4
STATUS_BITS = 3
PER_WORD = 10


@cython.cclass
class LandmarkCount(GroundHeuristic):
    graph: LandmarkGraph
    relaxation: Relaxation
    numeric: Ints  # The goals that are comparisons.
    facts: Lists
    width: cython.int
    history: Ints  # Per node, `width` words of statuses.
    status: Ints  # Per landmark, in the state at hand.

    def __init__(self, relaxation: Relaxation, graph: LandmarkGraph) -> None:
        GroundHeuristic.__init__(self, relaxation.task, admissible=False)
        self.graph, self.facts = graph, graph.landmarks.lists
        self.width = self.facts.count // PER_WORD + 1
        self.history, self.status = Ints(), Ints(self.facts.count)
        self.relaxation, self.numeric = relaxation, Ints()
        for goal in relaxation.task.goal:
            if relaxation.comparison_of[goal] != NONE:
                self.numeric.push(goal)

    @cython.nogil
    def estimate(self, state: GroundCursor) -> cython.longlong:
        needed = cython.cast(cython.longlong, state.node + 1) * self.width
        if needed > self.history.size:
            self.history.resize(needed, 0)
        self._progress(state)
        first_word = state.node * self.width
        for word in range(first_word, first_word + self.width):
            self.history[word] = 0
        count: cython.longlong = 0
        for landmark in range(self.status.size):
            if not self.status[landmark] & FUTURE and self._is_needed_again(landmark):
                self.status[landmark] |= FUTURE
            count += self.status[landmark] & FUTURE != 0
            shift = STATUS_BITS * (landmark % PER_WORD)
            self.history[first_word + landmark // PER_WORD] |= self.status[landmark] << shift
        for goal in self.numeric:
            if not state.holds[goal]:
                count += self.relaxation.strides_to(state, goal) - 1
        state.meter.spend(10 + 5 * self.status.size)
        return 0 if state.satisfies(self.task.goal) else count

    @cython.nogil
    def _progress(self, state: GroundCursor) -> None:
        for landmark in range(self.status.size):
            before: cython.int = FUTURE
            if state.parent != NONE:
                word = self.history[state.parent * self.width + landmark // PER_WORD]
                before = word >> STATUS_BITS * (landmark % PER_WORD) & (HOLDS | PAST | FUTURE)
            holds: cython.int = False
            for fact in self.facts[landmark]:
                holds |= state.holds[fact]
            if not holds:
                self.status[landmark] = before & ~HOLDS
            else:
                self.status[landmark] = before if before & HOLDS else HOLDS | PAST

    @cython.nogil
    def _is_needed_again(self, landmark: cython.int) -> cython.bint:
        is_goal: cython.bint = landmark < self.task.goal.size
        if self.status[landmark] & HOLDS:
            return is_goal and self._any_unreached(self.graph.reasonably_before, landmark)
        return is_goal or self._any_unreached(self.graph.needed_by, landmark)

    @cython.nogil
    def _any_unreached(self, lists: Lists, landmark: cython.int) -> cython.bint:
        for other in lists[landmark]:
            if not self.status[other] & PAST:
                return True
        return False


def landmark_count(workspace: Workspace, meter: Meter, costs: int = REAL_COSTS) -> LandmarkCount:
    def build() -> LandmarkGraph:
        start = workspace.start_cursor(meter)
        return LandmarkGraph(unary_operators_of(workspace, meter, costs), start.holds, meter)

    return LandmarkCount(relaxation_of(workspace, meter), workspace.shared("landmarks", build))
