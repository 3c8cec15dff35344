"""Numbers the reachable states, breadth-first, and counts the transitions and plans among them.

Plans are counted by dynamic programming: the ways to reach a state in n + 1 steps are the sum of
the ways to reach its predecessors in n. So no plan is listed, and each step costs at most one pass
over the transitions.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, Lists
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.search.search import EXHAUSTED, RUNNING, Search
from planner.spaces.ground import Space


@cython.cclass
class Reachable(Search):
    """States below `expanded` have been expanded, and `generated` transitions leave them."""

    states: Rows
    applicable: Ints
    targets: Ints  # Of the state last expanded.

    def __init__(self, space: Space, meter: Meter) -> None:
        Search.__init__(self, space, meter)
        self.complete = False
        self.states = Rows(space.layout.width, meter)
        self.states.insert(self.state.words)
        self.applicable, self.targets = Ints(), Ints()

    @cython.cfunc
    @cython.nogil
    def step(self) -> cython.int:
        if self.expanded == self.states.count:
            return EXHAUSTED
        self.expand_next()
        return RUNNING

    @cython.cfunc
    @cython.nogil
    def expand_next(self) -> None:
        self.state.load(self.states.cells.data, self.expanded * self.states.width)
        self.state.find_applicable(self.applicable)
        self.targets.clear()
        for i in range(self.applicable.size):
            self.state.apply(self.applicable[i])
            self.targets.push(self.states.insert(self.state.child))
            self.meter.spend(25 + 2 * self.states.width)
        self.expanded += 1
        self.generated += self.applicable.size


@cython.final
@cython.cclass
class PlanCounter(Reachable):
    """Counts the plans of `shortest` to `longest` steps. `count` is right for those up to `length`.

    It is `complete` if it has seen every state, and no goal among them.
    """

    shortest: cython.longlong
    longest: cython.longlong
    length: cython.longlong
    count: int
    successors: Lists  # Per expanded state.
    goals: Ints  # A flag per state that has been tested.
    ways: dict[int, int]  # The number of paths of `length` steps to each state.

    def __init__(self, space: Space, meter: Meter, shortest: int, longest: int) -> None:
        Reachable.__init__(self, space, meter)
        self.shortest, self.longest, self.length, self.count = shortest, longest, 0, 0
        self.successors, self.goals, self.ways = Lists(), Ints(), {0: 1}

    @cython.cfunc
    @cython.nogil
    def step(self) -> cython.int:
        for number in range(self.goals.size, self.states.count):
            self.state.load(self.states.cells.data, number * self.states.width)
            self.goals.push(self.state.is_goal())
        if self.expanded == self.states.count and not self.complete:
            self.complete = not self.goals.has(True)
        with cython.gil:
            return self._lengthen()

    @cython.cfunc
    def _lengthen(self) -> cython.int:
        source: cython.int
        if self.length >= self.shortest:
            for source, ways in self.ways.items():
                if self.goals[source]:
                    self.count += ways
        if self.length == self.longest or self.complete:
            return EXHAUSTED
        while self.expanded < self.goals.size:
            self.expand_next()
            self.successors.append(self.targets)
        following: dict[int, int] = {}
        starts, targets = self.successors.starts.data, self.successors.items.data
        for source, ways in self.ways.items():
            for i in range(starts[source], starts[source + 1]):
                following[targets[i]] = following.get(targets[i], 0) + ways
            self.meter.spend((starts[source + 1] - starts[source]) * (40 + (self.length >> 4)))
        self.ways, self.length = following, self.length + 1
        if not following:
            self.complete = not self.goals.has(True)
        return RUNNING if following else EXHAUSTED
