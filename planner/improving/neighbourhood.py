"""Looks for a cheaper plan near a known one (Nakhost and Müller 2010).

States are expanded breadth-first from all states of the plan at once. Each time their number has
doubled, Dijkstra's algorithm finds the cheapest path to a goal in the graph so far.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, Longs
from planner.containers.meter import Meter
from planner.containers.queues import BucketQueue
from planner.search.search import EXHAUSTED, FOUND, RUNNING, Nodes, Search
from planner.spaces.ground import Space

MAX_EDGES = 1 << 24


@cython.final
@cython.cclass
class Neighbourhood(Search):
    nodes: Nodes
    edges: Lists  # Per expanded node, pairs of an operator and the node that it leads to.
    edge_costs: Longs
    is_goal: Ints  # Per expanded node.
    next_check: cython.int
    applicable: Ints
    queue: BucketQueue

    def __init__(self, space: Space, meter: Meter, plan: Ints) -> None:
        Search.__init__(self, space, meter)
        self.complete, self.nodes = False, Nodes(self.state)
        self.edges, self.edge_costs, self.is_goal, self.applicable = (
            Lists(),
            Longs(),
            Ints(),
            Ints(),
        )
        for i in range(plan.size):
            self.state.step(plan[i])
            self.nodes.states.insert(self.state.words)
        self.next_check, self.queue = self.nodes.states.count, BucketQueue()

    @cython.cfunc
    @cython.nogil
    def step(self) -> cython.int:
        done: cython.bint = (
            self.edges.count == self.nodes.states.count or self.edge_costs.size > MAX_EDGES
        )
        if not done and self.edges.count < self.next_check:
            self._expand(self.edges.count)
            return RUNNING
        self.next_check *= 2
        return FOUND if self._find_path() else EXHAUSTED if done else RUNNING

    @cython.cfunc
    @cython.nogil
    def _expand(self, node: cython.int) -> None:
        self.state.load(self.nodes.states.cells.data, node * self.nodes.states.width)
        self.is_goal.push(self.state.is_goal())
        self.state.find_applicable(self.applicable)
        self.expanded += 1
        self.generated += self.applicable.size
        for i in range(self.applicable.size):
            self.state.apply(self.applicable[i])
            self.edges.items.push(self.applicable[i])
            self.edges.items.push(self.nodes.states.insert(self.state.child))
            self.edge_costs.push(self.state.cost(self.applicable[i]))
            self.meter.spend(30 + 2 * self.state.child.size)
        self.edges.close()

    @cython.cfunc
    @cython.nogil
    def _find_path(self) -> cython.bint:
        count, starts, pairs = self.edges.count, self.edges.starts.data, self.edges.items.data
        self.nodes.parents.resize(count, NONE)
        self.nodes.operators.resize(count, NONE)
        self.nodes.costs.size = 1
        self.nodes.costs.resize(count, self.bound)
        costs = self.nodes.costs.data
        goal: cython.int = NONE
        self.queue.push(0, 0, 0)
        while self.queue.size:
            cost = self.queue.least_key()
            node = self.queue.pop()
            if goal != NONE or cost > costs[node]:
                continue
            if self.is_goal[node] and cost < self.bound:
                goal = node
            for i in range(starts[node], starts[node + 1], 2):
                child, total = pairs[i + 1], cost + self.edge_costs[i >> 1]
                if child < count and total < costs[child]:
                    self.nodes.link(child, node, pairs[i], total)
                    self.queue.push(total, 0, child)
            self.meter.spend(30 + starts[node + 1] - starts[node])
        if goal != NONE:
            self.nodes.path(goal, self.plan)
        return goal != NONE
