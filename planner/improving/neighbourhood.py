"""Plan neighbourhood graph search: a cheaper plan near a known one (Nakhost and Müller 2010).

States are expanded breadth-first from all states of the plan at once. Each time their number has
doubled, Dijkstra's algorithm finds the cheapest path to a goal in the graph so far.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.containers.queues import BucketQueue
from planner.search.search import EXHAUSTED, FOUND, RUNNING, Nodes, Search
from planner.spaces.space import Problem

MAX_EDGES = 1 << 24  # More could find plans further away, for 16 bytes each.


@cython.cclass
class NeighbourhoodSearch(Search):
    nodes: Nodes
    is_goal: Ints  # Per expanded node.
    first_edges: Ints  # Per expanded node, and one more.
    operators: Ints  # Per edge, as are the next two.
    targets: Ints
    edge_costs: Longs
    next_look: cython.int  # The number of expanded nodes at which to look for a path.
    queue: BucketQueue

    def __init__(self, problem: Problem, meter: Meter, plan: Ints) -> None:
        Search.__init__(self, problem, meter, complete=False)
        self.nodes, self.is_goal = Nodes(problem.start, meter), Ints()
        self.first_edges, self.operators, self.targets = Ints(1), Ints(), Ints()
        self.edge_costs, self.queue = Longs(), BucketQueue()
        for operator in plan:
            self.state.step(operator)
            self.nodes.states.insert(self.state.words)
        self.next_look = self.nodes.states.count

    @cython.nogil
    def step(self) -> cython.int:
        expanded = self.is_goal.size
        is_done: cython.bint = expanded == self.nodes.states.count or self.targets.size > MAX_EDGES
        if not is_done and expanded < self.next_look:
            self._expand(expanded)
            return RUNNING
        self.next_look *= 2
        return FOUND if self._find_path() else EXHAUSTED if is_done else RUNNING

    @cython.nogil
    def _expand(self, node: cython.int) -> None:
        self.state.load_row(self.nodes.states, node)
        self.is_goal.push(self.state.satisfies(self.problem.goal))
        self.successors.start()
        while self.successors.advance():
            self.operators.push(self.successors.operator)
            self.targets.push(self.nodes.states.insert(self.state.child))
            self.edge_costs.push(self.successors.cost)
        self.first_edges.push(self.targets.size)

    @cython.nogil
    def _find_path(self) -> cython.bint:
        expanded = self.is_goal.size
        self.nodes.parents.resize(expanded, NONE)
        self.nodes.operators.resize(expanded, NONE)
        self.nodes.costs.truncate(1)
        self.nodes.costs.resize(expanded, self.bound)
        goal: cython.int = NONE
        self.queue.push(0, 0, 0)
        while self.queue.size:
            cost = self.queue.least_key()
            node = self.queue.pop()
            if goal != NONE or cost > self.nodes.costs[node]:
                continue
            if self.is_goal[node] and cost < self.bound:
                goal = node
            for edge in range(self.first_edges[node], self.first_edges[node + 1]):
                child, total = self.targets[edge], cost + self.edge_costs[edge]
                if child < expanded and total < self.nodes.costs[child]:
                    self.nodes.link(child, node, self.operators[edge], total)
                    self.queue.push(total, 0, child)
            self.meter.spend_on_item()
        if goal != NONE:
            self.nodes.find_path(goal, self.plan)
        return goal != NONE
