"""Plan neighbourhood graph search: a cheaper plan near a known one (Nakhost and Müller 2010).

States are expanded breadth-first from all states of the plan at once. Each time their number has
doubled, Dijkstra's algorithm finds the cheapest path in the graph so far to a goal, or to a state
from which some later part of the plan still works.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.containers.queues import BucketQueue
from planner.improving.suffixes import Suffixes
from planner.search.search import EXHAUSTED, FOUND, RUNNING, Nodes, Search
from planner.spaces.ground import GroundSpace
from planner.spaces.space import Problem

REACH = 48  # Steps. More would find shortcuts to later parts of the plan, and expand fewer states.
MAX_EDGES = 1 << 24  # More could find plans further away, for 16 bytes each.


@cython.cclass
class NeighbourhoodSearch(Search):
    nodes: Nodes
    suffixes: Suffixes
    origins: Ints  # Per node, the step of the plan from which it was reached.
    exits: Ints  # Per expanded node, the suffix that ends a plan from it, or NONE.
    first_edges: Ints  # Per expanded node, and one more.
    operators: Ints  # Per edge, as are the next two.
    targets: Ints
    edge_costs: Longs
    next_look: cython.int  # The number of expanded nodes at which to look for a path.
    queue: BucketQueue

    def __init__(self, problem: Problem, space: GroundSpace, meter: Meter, plan: Ints) -> None:
        Search.__init__(self, problem, meter, complete=False)
        self.nodes, self.exits, self.origins = Nodes(problem.start, meter), Ints(), Ints(1)
        self.suffixes = Suffixes(space, problem.start, plan, meter)
        self.first_edges, self.operators, self.targets = Ints(1), Ints(), Ints()
        self.edge_costs, self.queue = Longs(), BucketQueue()
        for step in range(plan.size):
            self.state.step(plan[step])
            self.nodes.states.insert(self.state.words)
            self.origins.resize(self.nodes.states.count, step + 1)
        self.next_look = self.nodes.states.count

    @cython.nogil
    def step(self) -> cython.int:
        expanded = self.exits.size
        is_done: cython.bint = expanded == self.nodes.states.count or self.targets.size > MAX_EDGES
        if not is_done and expanded < self.next_look:
            self._expand(expanded)
            return RUNNING
        self.next_look *= 2
        return FOUND if self._find_path() else EXHAUSTED if is_done else RUNNING

    @cython.nogil
    def _expand(self, node: cython.int) -> None:
        self.state.load_row(self.nodes.states, node)
        origin = self.origins[node]
        if self.state.satisfies(self.problem.goal):
            self.exits.push(self.suffixes.plan.size)
        else:
            self.exits.push(self.suffixes.last_that_fits(self.state.words, origin, origin + REACH))
        self.meter.spend(2 * REACH)
        self.successors.start()
        while self.successors.advance():
            self.operators.push(self.successors.operator)
            self.targets.push(self.nodes.states.insert(self.state.child))
            self.edge_costs.push(self.successors.cost)
            self.meter.spend_on_item()
        self.first_edges.push(self.targets.size)
        self.origins.resize(self.nodes.states.count, origin)

    @cython.nogil
    def _find_path(self) -> cython.bint:
        expanded = self.exits.size
        self.nodes.parents.resize(expanded, NONE)
        self.nodes.operators.resize(expanded, NONE)
        self.nodes.costs.truncate(1)
        self.nodes.costs.resize(expanded, self.bound)
        goal: cython.int = NONE
        least = self.bound
        self.queue.push(0, 0, 0)
        while self.queue.size:
            cost = self.queue.least_key()
            node = self.queue.pop()
            if cost >= least or cost > self.nodes.costs[node]:
                continue
            if self.exits[node] != NONE and cost + self.suffixes.costs[self.exits[node]] < least:
                goal, least = node, cost + self.suffixes.costs[self.exits[node]]
            for edge in range(self.first_edges[node], self.first_edges[node + 1]):
                child, total = self.targets[edge], cost + self.edge_costs[edge]
                if child < expanded and total < self.nodes.costs[child]:
                    self.nodes.link(child, node, self.operators[edge], total)
                    self.queue.push(total, 0, child)
            self.meter.spend_on_item()
        if goal != NONE:
            self.nodes.find_path(goal, self.plan)
            self.plan.extend_range(self.suffixes.plan, self.exits[goal], self.suffixes.plan.size)
        return goal != NONE
