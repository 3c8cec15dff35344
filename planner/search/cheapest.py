"""Plan after plan, cheapest first, from the graph that A* explores (K*: Aljazzar and Leue 2011).

A plan is a path of A*'s tree with some sidetracks, each an edge that is not in the tree and adds a
known amount to the cost (Eppstein 1998). Every plan that costs less than the lowest priority on the
open list is in the graph. So A* pauses now and then, and the plans up to that priority are listed,
cheapest first. The listing starts anew each time, since the tree has changed, and passes over what
it has given. A* gets at least as much work between two listings as the first of them took.

Plans may repeat states and pass through goals. Cycles that cost nothing give plans without end.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.containers.queues import BucketQueue
from planner.containers.tables import Sequences
from planner.heuristics.heuristic import Heuristic
from planner.search.layered import NEW, Layered
from planner.search.search import EXHAUSTED, FOUND, RUNNING
from planner.states.state import Space


@cython.final
@cython.cclass
class CheapestPlans(Layered):
    """The heuristic must be admissible."""

    goals: Ints
    last_edges: Ints  # Per node, the last edge into it.
    earlier_edges: Ints  # Per edge, as are the next three: the one before it with the same target.
    sources: Ints
    operators: Ints
    edge_costs: Longs

    # A candidate is its parent's plan with one more sidetrack, nearer to the start than the others.
    # One with no parent is the tree's path to a goal.
    candidates: BucketQueue
    parents: Ints  # Per candidate, as are the next two.
    sidetracks: Ints
    joints: Ints  # The sidetrack's target, or the goal.
    chain: Ints
    given: Sequences
    ceiling: cython.longlong  # The graph has every plan that costs less.
    next_listing: cython.longlong  # In work.
    listed_all: cython.bint

    def __init__(
        self, space: Space, meter: Meter, lengths: tuple[int, int], heuristic: Heuristic | None
    ) -> None:
        Layered.__init__(self, space, meter, lengths, heuristic)
        self.drops_dominated = False
        self.goals, self.last_edges, self.earlier_edges = Ints(), Ints(1, NONE), Ints()
        self.sources, self.operators, self.edge_costs = Ints(), Ints(), Longs()
        self.candidates, self.given, self.chain = BucketQueue(), Sequences(), Ints()
        self.parents, self.sidetracks, self.joints = Ints(), Ints(), Ints()
        self.ceiling, self.next_listing, self.listed_all = 0, 0, False

    @cython.cfunc
    @cython.nogil
    def step(self) -> cython.int:
        if self.candidates.size:
            before = self.meter.work
            outcome = self._list_next()
            self.next_listing += 2 * (self.meter.work - before)
            return outcome
        if self.listed_all:
            return EXHAUSTED
        if not self.open.size:
            self.ceiling, self.listed_all = self.bound, True
            self._begin_listing()
            return RUNNING
        self.ceiling = max(self.ceiling, self.open.least_key())
        if self.goals.size and self.meter.work >= self.next_listing:
            self._begin_listing()
            return RUNNING
        node = self.select()
        if node != NONE:
            if self.ends_plan(node) and self.statuses.data[node] == NEW:
                self.goals.push(node)
            self.expand(node)
        return RUNNING

    @cython.cfunc
    @cython.nogil
    def note_edge(
        self, source: cython.int, operator: cython.int, cost: cython.longlong, target: cython.int
    ) -> None:
        self.last_edges.resize(self.statuses.size, NONE)
        self.earlier_edges.push(self.last_edges.data[target])
        self.last_edges.data[target] = self.sources.size
        self.sources.push(source)
        self.operators.push(operator)
        self.edge_costs.push(cost)

    @cython.cfunc
    @cython.nogil
    def _begin_listing(self) -> None:
        self.next_listing = self.meter.work + (self.meter.work >> 4) + 1
        self.parents.size = self.sidetracks.size = self.joints.size = self.plan.size = 0
        for i in range(self.goals.size):
            self._propose(self.nodes.costs.data[self.goals.data[i]], NONE, NONE, self.goals.data[i])

    @cython.cfunc
    @cython.nogil
    def _propose(
        self, cost: cython.longlong, parent: cython.int, edge: cython.int, joint: cython.int
    ) -> None:
        self.meter.spend(10)
        if cost <= self.ceiling:
            # Plans that differ only near their end come together, and so are quick to validate.
            self.candidates.push(cost, self.plan.size, self.parents.size)
            self.parents.push(parent)
            self.sidetracks.push(edge)
            self.joints.push(joint)

    @cython.cfunc
    @cython.nogil
    def _list_next(self) -> cython.int:
        cost = self.candidates.least_key()
        candidate = self.candidates.pop()
        node = self._spell_end(candidate)
        self._propose_sidetracks(node, candidate, cost)
        while node:
            node = self._climb(node)
            self._propose_sidetracks(node, candidate, cost)
        self.plan.reverse()
        self.meter.spend(30 + 5 * self.plan.size)
        known = self.given.lists.count
        return FOUND if self.given.insert(self.plan.data, 0, self.plan.size) == known else RUNNING

    @cython.cfunc
    @cython.nogil
    def _propose_sidetracks(
        self, node: cython.int, candidate: cython.int, cost: cython.longlong
    ) -> None:
        costs = self.nodes.costs.data
        edge = self.last_edges.data[node]
        while edge != NONE:
            source = self.sources.data[edge]
            in_tree: cython.bint = (
                source == self.nodes.parents.data[node]
                and self.operators.data[edge] == self.nodes.operators.data[node]
            )
            extra = costs[source] + self.edge_costs.data[edge] - costs[node]
            # Below 0, the source has been reopened, so the plans through it can wait.
            if not in_tree and extra >= 0:
                self._propose(cost + extra, candidate, edge, node)
            edge = self.earlier_edges.data[edge]

    @cython.cfunc
    @cython.nogil
    def _spell_end(self, candidate: cython.int) -> cython.int:
        """Gives the node where it leaves the tree, and puts the rest in `plan`, last step first."""
        self.chain.size = self.plan.size = 0
        while candidate != NONE:
            self.chain.push(candidate)
            candidate = self.parents.data[candidate]
        node = self.joints.data[self.chain.pop()]
        while self.chain.size:
            candidate = self.chain.pop()
            while node != self.joints.data[candidate]:
                node = self._climb(node)
            self.plan.push(self.operators.data[self.sidetracks.data[candidate]])
            node = self.sources.data[self.sidetracks.data[candidate]]
        return node

    @cython.cfunc
    @cython.nogil
    def _climb(self, node: cython.int) -> cython.int:
        self.plan.push(self.nodes.operators.data[node])
        return self.nodes.parents.data[node]
