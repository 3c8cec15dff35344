"""A* that keeps every edge, and pauses now and then so that plans can be read off its graph.

Every plan whose exact cost is below the lowest priority on the open list lies in the graph, since
no search cost is above the exact one. That gives the K cheapest plans (K*: Aljazzar and Leue 2011),
and the cheapest where search costs are rounded. If steps can gain without a known bound, nothing
is sure until the open list is empty, and the order is breadth-first so that every state has a turn.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.containers.queues import BucketQueue
from planner.heuristics.heuristic import Heuristic
from planner.search.bounded import NEW, Layered
from planner.search.search import EXHAUSTED, FOUND, RUNNING
from planner.spaces.ground import Space

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.model.formulas import Number


@cython.final
@cython.cclass
class GraphSearch(Layered):
    """It gives FOUND, with no plan, once it has a goal and its meter has reached `pause_at`.

    The heuristic must be admissible, and the space must track the tallies.
    """

    bounded: cython.bint  # As in the cost scale,
    gains: cython.bint  # and so is this.
    ceiling: cython.longlong  # The graph has every plan of a lower exact cost.
    pause_at: cython.longlong

    goals: Ints
    last_edges: Ints  # Per node, as are the next two: the last edge into it,
    first_edges: Ints  # and the range of the edges that leave it.
    edge_stops: Ints
    earlier_edges: Ints  # Per edge, as are the next four: the one before it with the same target.
    sources: Ints
    targets: Ints
    operators: Ints
    edge_costs: list[Number | None]  # Those exact costs that needed a state to work out.

    # Where steps gain, every second node is the one whose path has been best for the metric.
    promising: BucketQueue
    signed_costs: Longs  # Per node.
    takes_promising: cython.bint

    def __init__(
        self, space: Space, meter: Meter, lengths: tuple[int, int], heuristic: Heuristic | None
    ) -> None:
        self.bounded, self.gains = space.task.scale.bounded, space.task.scale.gains
        self.promising, self.signed_costs, self.takes_promising = BucketQueue(True), Longs(), False
        weight = int(self.bounded)
        Layered.__init__(self, space, meter, lengths, heuristic, cost_weight=weight)
        self.drops_dominated = False
        self.ceiling = self.pause_at = 0
        self.goals, self.last_edges = Ints(), Ints(1, NONE)
        self.first_edges, self.edge_stops, self.earlier_edges = Ints(), Ints(), Ints()
        self.sources, self.targets, self.operators, self.edge_costs = Ints(), Ints(), Ints(), []

    @cython.cfunc
    @cython.nogil
    def step(self) -> cython.int:
        if not self.open.size:
            return EXHAUSTED
        if self.bounded:
            self.ceiling = max(self.ceiling, self.open.least_key())
            if self.ceiling >= self.bound:
                return EXHAUSTED
        if self.goals.size and self.meter.work >= self.pause_at:
            return FOUND
        node = self.select()
        if node == NONE:
            return RUNNING
        is_new: cython.bint = self.statuses[node] == NEW
        is_goal, first = self.ends_plan(node), self.sources.size
        self.expand(node)
        if is_new:
            self.first_edges.resize(self.statuses.size, 0)
            self.edge_stops.resize(self.statuses.size, 0)
            self.first_edges[node], self.edge_stops[node] = first, self.sources.size
            if is_goal:
                self.goals.push(node)
        return RUNNING

    @cython.cfunc
    @cython.nogil
    def take(self) -> cython.int:
        self.takes_promising = not self.takes_promising
        while self.takes_promising and self.promising.size:
            node = self.promising.pop()
            if self.statuses[node] == NEW and self.least_cost(node) < self.bound:
                return node
        return self.open.pop()

    @cython.cfunc
    @cython.nogil
    def put(self, node: cython.int, key: cython.longlong, estimate: cython.longlong) -> None:
        final: cython.longlong = 0
        if self.state.task.numerics.final != NONE:
            self.load(node, self.successor)
            final = self.successor.final_cost()
        if not self.gains:  # Then the final cost can only rise.
            self.open.push(key + final, estimate, node)
            return
        self.open.push(key * self.bounded, estimate * self.bounded, node)
        if node == self.signed_costs.size:
            parent = self.nodes.parents[node]
            cost: cython.longlong = 0
            if parent != NONE:
                step = self.state.signed_cost(self.nodes.operators[node])
                cost = self.signed_costs[parent] + step
            most: cython.longlong = 1
            most <<= 59
            self.signed_costs.push(max(-most, min(cost, most)))
            self.promising.push(2 * most + self.signed_costs[node] + final, estimate, node)

    @cython.cfunc
    @cython.nogil
    def note_edge(self, source: cython.int, operator: cython.int, target: cython.int) -> None:
        self.last_edges.resize(self.statuses.size, NONE)
        self.earlier_edges.push(self.last_edges[target])
        self.last_edges[target] = self.sources.size
        self.sources.push(source)
        self.targets.push(target)
        self.operators.push(operator)

    @cython.cfunc
    def exact_cost(self, edge: cython.int) -> Number:
        operator = self.operators[edge]
        if not self.successor.numbers.tables.charged[operator]:
            return self.successor.exact_cost(operator)
        if edge >= len(self.edge_costs):
            self.edge_costs.extend([None] * (self.sources.size - len(self.edge_costs)))
        cost = self.edge_costs[edge]
        if cost is None:
            self.load(self.sources[edge], self.successor)
            cost = self.edge_costs[edge] = self.successor.exact_cost(operator)
        return cost

    @cython.cfunc
    def exact_final_cost(self, goal: cython.int) -> Number:
        if self.state.task.numerics.final == NONE:
            return 0
        self.load(goal, self.successor)
        return self.successor.exact_final_cost()

    def some_plan(self) -> list[int]:
        """The path by which the latest goal was reached."""
        self.nodes.path(self.goals[self.goals.size - 1], self.plan)
        return self.plan.tolist()
