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
from planner.spaces.space import Problem

SUM_WORK = 40  # Adding up two counts, before they grow long.


@cython.cclass
class Reachable(Search):
    """States are expanded in the order of their numbers."""

    states: Rows
    targets: Ints  # Of the state last expanded.

    def __init__(self, problem: Problem, meter: Meter) -> None:
        Search.__init__(self, problem, meter, complete=False, unit_costs=True)
        self.states, self.targets = Rows(problem.space.width, meter), Ints()
        self.states.insert(problem.start)

    @cython.ccall
    @cython.nogil
    def has_seen_all(self) -> cython.bint:
        return self.successors.expanded == self.states.count

    @cython.nogil
    def step(self) -> cython.int:
        if self.has_seen_all():
            return EXHAUSTED
        self.expand_next()
        return RUNNING

    @cython.nogil
    def expand_next(self) -> None:
        self.state.load_row(self.states, self.successors.expanded)
        self.targets.clear()
        self.successors.start()
        while self.successors.advance():
            self.targets.push(self.states.insert(self.state.child))


@cython.cclass
class PlanCounter(Reachable):
    """Counts the plans of `shortest` to `longest` steps. `count` is right for those up to `length`.

    It is `complete` if it has seen every state, and no goal among them.
    """

    shortest: cython.longlong
    longest: cython.longlong
    length: cython.longlong
    count: int
    edges: Lists  # Per expanded state, the states that it leads to.
    is_goal: Ints  # Per state that has been tested.
    ways: dict[int, int]  # The number of paths of `length` steps to each state.

    def __init__(self, problem: Problem, meter: Meter, *, lengths: tuple[int, int]) -> None:
        Reachable.__init__(self, problem, meter)
        self.shortest, self.longest = lengths
        self.length, self.count = 0, 0
        self.edges, self.is_goal, self.ways = Lists(), Ints(), {0: 1}

    @cython.nogil
    def step(self) -> cython.int:
        for number in range(self.is_goal.size, self.states.count):
            self.state.load_row(self.states, number)
            self.is_goal.push(self.state.satisfies(self.problem.goal))
        if self.has_seen_all() and not self.complete:
            self.complete = not self.is_goal.has(True)
        with cython.gil:
            return self._lengthen()

    @cython.cfunc
    def _lengthen(self) -> cython.int:
        source: cython.int
        if self.length >= self.shortest:
            for source, ways in self.ways.items():
                if self.is_goal[source]:
                    self.count += ways
        if self.length == self.longest or self.complete:
            return EXHAUSTED
        while self.edges.count < self.is_goal.size:
            self.expand_next()
            self.edges.append(self.targets)
        following: dict[int, int] = {}
        for source, ways in self.ways.items():
            for target in self.edges[source]:
                following[target] = following.get(target, 0) + ways
            self.meter.spend(self.edges.length(source) * (SUM_WORK + (self.length >> 4)))
        self.ways, self.length = following, self.length + 1
        if not following:
            self.complete = not self.is_goal.has(True)
        return RUNNING if following else EXHAUSTED
