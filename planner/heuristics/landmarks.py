"""The number of landmarks that are still to be reached, as in LAMA (Richter and Westphal 2010).

The value depends on the path, so it is kept per node, after Büchner, Keller, Eriksson and Helmert
(2023, "Landmark progression in heuristic search"). It is not admissible, and finds no dead end.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.ground_task.task import GroundTask
from planner.heuristics.heuristic import REAL_COSTS, GroundHeuristic
from planner.heuristics.landmark_graph import LandmarkGraph
from planner.heuristics.triggers import triggers_of
from planner.spaces.ground import GroundCursor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.containers.meter import Meter
    from planner.spaces.workspace import Workspace

# A landmark's status in a node.
HOLDS = 1
PAST = 2
FUTURE = 4
PER_WORD = 10


@cython.final
@cython.cclass
class LandmarkCount(GroundHeuristic):
    graph: LandmarkGraph
    facts: Lists
    width: cython.int
    history: Ints  # Per node, `width` words of statuses.
    status: Ints  # Per landmark, in the state at hand.

    def __init__(self, task: GroundTask, graph: LandmarkGraph) -> None:
        GroundHeuristic.__init__(self, task, admissible=False)
        self.graph, self.facts = graph, graph.landmarks.lists
        self.width = self.facts.count // PER_WORD + 1
        self.history, self.status = Ints(), Ints(self.facts.count)

    @cython.cfunc
    @cython.nogil
    def estimate(self, state: GroundCursor) -> cython.longlong:
        needed = cython.cast(cython.longlong, state.node + 1) * self.width
        if needed > self.history.size:
            self.history.resize(needed, 0)
        self._progress(state)
        status, history = self.status.data, self.history.data
        goals = self.task.goal.size
        for word in range(state.node * self.width, (state.node + 1) * self.width):
            history[word] = 0
        count: cython.int = 0
        again: cython.bint
        for landmark in range(self.status.size):
            if not status[landmark] & FUTURE:
                if status[landmark] & HOLDS:
                    again = landmark < goals and self._any_unreached(self.graph.spoilers, landmark)
                else:
                    again = landmark < goals or self._any_unreached(self.graph.needed_by, landmark)
                status[landmark] |= FUTURE * again
            count += status[landmark] >> 2
            word = state.node * self.width + landmark // PER_WORD
            history[word] |= status[landmark] << 3 * (landmark % PER_WORD)
        state.meter.spend(10 + 5 * self.status.size)
        return 0 if state.satisfies(self.task.goal) else count

    @cython.cfunc
    @cython.nogil
    def _progress(self, state: GroundCursor) -> None:
        starts, facts, holds = self.facts.starts.data, self.facts.items.data, state.holds.data
        for landmark in range(self.status.size):
            before: cython.int = FUTURE
            if state.parent != NONE:
                word = self.history[state.parent * self.width + landmark // PER_WORD]
                before = word >> 3 * (landmark % PER_WORD) & 7
            true: cython.int = 0
            for i in range(starts[landmark], starts[landmark + 1]):
                true |= holds[facts[i]]
            if not true:
                self.status[landmark] = before & ~HOLDS
            else:
                self.status[landmark] = before if before & HOLDS else HOLDS | PAST

    @cython.cfunc
    @cython.nogil
    def _any_unreached(self, lists: Lists, landmark: cython.int) -> cython.bint:
        for i in range(lists.starts[landmark], lists.starts[landmark + 1]):
            if not self.status[lists.items[i]] & PAST:
                return True
        return False


def landmark_count(workspace: Workspace, meter: Meter, costs: int = REAL_COSTS) -> LandmarkCount:
    def build() -> LandmarkGraph:
        start = workspace.space.cursor(meter)
        start.load(workspace.problem.start)
        return LandmarkGraph(triggers_of(workspace, meter, costs), start.holds, meter)

    return LandmarkCount(workspace.task, workspace.shared("landmarks", build))
