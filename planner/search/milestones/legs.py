"""A small A* for one leg: the steps that lead to where some facts hold.

They are auxiliary steps, unless it *strays*. It is then greedy, and takes jobs as they come.
"""

from __future__ import annotations

import cython

from planner.analysis.transitions import NO_WAY
from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.marks import Marks
from planner.containers.meter import Meter
from planner.containers.queues import Heap
from planner.containers.random import Random
from planner.search.milestones.gauge import Gauge
from planner.search.milestones.roles import JOB, Roles
from planner.search.pruning.dominance import UndominatedStates
from planner.search.search import Successors
from planner.spaces.ground import GroundCursor

SLIGHT_WEIGHT = 256  # Of a job that is free, and of the noise that settles ties.
GREED = 5  # The weight of the estimate when it strays. Less would give shorter legs, more slowly.


@cython.cclass
class LegSearch:
    """It changes only the parts of the state that the facts depend on, so other vehicles wait."""

    roles: Roles
    gauge: Gauge
    state: GroundCursor
    child: GroundCursor
    successors: Successors
    nodes: UndominatedStates
    parents: Ints  # Per node, as is the next.
    operators: Ints
    open: Heap
    relevant: Marks
    waiting: Ints
    path: Ints
    strays: cython.bint
    random: Random

    def __init__(self, gauge: Gauge, meter: Meter) -> None:
        self.roles, self.gauge, space = gauge.roles, gauge, gauge.roles.space
        self.state, self.child = space.cursor(meter), space.cursor(meter)
        self.successors = Successors(self.state)
        self.nodes = UndominatedStates(space, self.roles.resources, meter)
        self.strays, self.random = False, Random(8)
        self.parents, self.operators, self.open = Ints(), Ints(), Heap()
        self.relevant, self.waiting, self.path = Marks(self.roles.needs.count), Ints(), Ints()

    @cython.nogil
    def find(
        self,
        start: Ints,
        facts: Lists,
        index: cython.int,
        patience: cython.int,
        deadline: cython.longlong,
    ) -> cython.bint:
        """Fills `path`, unless so many expansions in a row have brought the facts no nearer."""
        self._find_relevant(facts, index)
        self.nodes.clear()
        self.parents.clear()
        self.operators.clear()
        self.open.clear()
        self.child.load(start)
        self._reach(NONE, NONE, 0, facts, index)
        nearest: cython.longlong = JOB
        left = patience
        while self.open.size and left and self.state.meter.work < deadline:
            distance = self.open.ties[0]
            node = self.open.pop()
            if self.nodes.is_dominated[node]:
                continue
            self.state.load_row(self.nodes.states, node)
            if self.state.all_hold(facts, index):
                self._trace(node)
                return True
            left, nearest = patience if distance < nearest else left - 1, min(nearest, distance)
            self.successors.start()
            for operator in self.successors.operators:
                if self._is_relevant(operator):
                    self.successors.take(operator)
                    self.child.load(self.state.child)
                    cost = self.nodes.costs[node] + self.roles.weights[operator]
                    self._reach(node, operator, cost, facts, index)
            self.state.meter.spend(20 + 3 * self.successors.operators.size)
        return False

    @cython.nogil
    def _reach(
        self,
        parent: cython.int,
        operator: cython.int,
        cost: cython.longlong,
        facts: Lists,
        index: cython.int,
    ) -> None:
        distance = self.gauge.to_facts(self.child, facts, index, 0)
        self.state.meter.spend(30 + 3 * facts.length(index))
        if self.strays and distance < NO_WAY:
            distance = GREED * (distance // JOB * SLIGHT_WEIGHT + distance % JOB)
            cost += self.random.below(SLIGHT_WEIGHT)
        if distance < JOB and self.nodes.add(self.child, cost) != NONE:
            # The extra eighth settles near ties, of which rounding makes many.
            self.open.push(cost + distance + (distance >> 3), distance, self.parents.size)
            self.parents.push(parent)
            self.operators.push(operator)

    @cython.nogil
    def _trace(self, node: cython.int) -> None:
        self.path.clear()
        while self.parents[node] != NONE:
            self.path.push(self.operators[node])
            node = self.parents[node]
        self.path.reverse()

    @cython.nogil
    def _find_relevant(self, facts: Lists, index: cython.int) -> None:
        self.relevant.clear()
        for fact in facts[index]:
            self._note(self.roles.task.variable_of[fact])
        while self.waiting.size:
            needing = self.waiting.pop()
            for part in self.roles.needs[needing]:
                self._note(part)
            self.state.meter.spend(4 + 2 * self.roles.needs.length(needing))

    @cython.nogil
    def _note(self, part: cython.int) -> None:
        if self.relevant.add(part):
            self.waiting.push(part)

    @cython.nogil
    def _is_relevant(self, operator: cython.int) -> cython.bint:
        if not (self.strays or self.roles.is_auxiliary[operator]):
            return False
        for part in self.roles.changed[operator]:
            if self.relevant.has(part):
                return True
        return False
