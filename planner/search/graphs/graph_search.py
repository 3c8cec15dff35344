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
from planner.model.formulas import Number
from planner.search.bounded import BoundedSearch, StepCosts
from planner.search.search import EXHAUSTED, FOUND, MAX_PATH_COST
from planner.spaces.ground import GroundCursor
from planner.spaces.space import Problem

MAX_SIGNED_COST = 1 << 59


@cython.cclass
class GraphSearch(BoundedSearch):
    """It gives FOUND, with no plan, once it has a goal and its meter has reached `pause_at`.

    The heuristic must be admissible, and the space a ground one that tracks the tallies. The graph
    has every plan of an exact cost below `least_open`.
    """

    bounded: cython.bint  # As in the cost scale,
    gains: cython.bint  # and so is this.
    pause_at: cython.longlong
    judge: GroundCursor  # For working out costs.

    goals: Ints
    last_edges: Ints  # Per node, as are the next two: the last edge into it,
    first_edges: Ints  # and the range of the edges that leave it. NONE until it is expanded.
    edge_stops: Ints
    earlier_edges: Ints  # Per edge, as are the next four: the one before it with the same target.
    sources: Ints
    targets: Ints
    operators: Ints
    edge_costs: list[Number | None]  # Those exact costs that needed a state to work out.
    is_first_visit: cython.bint  # The node at hand has not been expanded before.
    signed_costs: Longs  # Per node, if steps gain: what the first path to it added to the metric.

    def __init__(
        self,
        problem: Problem,
        meter: Meter,
        heuristic: Heuristic | None,
        *,
        lengths: tuple[int, int],
        step_costs: StepCosts,
    ) -> None:
        self.judge = cython.cast(GroundCursor, problem.cursor(meter))
        self.bounded, self.gains = self.judge.task.scale.bounded, self.judge.task.scale.gains
        self.pause_at, self.goals, self.signed_costs = 0, Ints(), Longs()
        self.last_edges, self.first_edges, self.edge_stops = Ints(1, NONE), Ints(1, NONE), Ints(1)
        self.sources, self.targets, self.operators = Ints(), Ints(), Ints()
        self.earlier_edges, self.edge_costs = Ints(), []
        BoundedSearch.__init__(
            self,
            problem,
            meter,
            heuristic,
            lengths=lengths,
            step_costs=step_costs,
            cost_weight=int(self.bounded),
        )
        self.drops_dominated = False
        self.open.preferred = BucketQueue(newest_first=True)  # So that it dives for gains.

    @cython.nogil
    def step(self) -> cython.int:
        if self.goals.size and self.meter.work >= self.pause_at and not self.successors.are_left():
            return EXHAUSTED if self.is_exhausted() else FOUND
        return BoundedSearch.step(self)

    @cython.nogil
    def ends_plan(self, node: cython.int) -> cython.bint:
        """No plan ends the search, since better ones may pass through its goal."""
        self.is_first_visit = self.first_edges[node] == NONE
        if BoundedSearch.ends_plan(self, node) and self.is_first_visit:
            self.goals.push(node)
        if self.is_first_visit:
            self.first_edges[node] = self.edge_stops[node] = self.sources.size
        return False

    @cython.nogil
    def reach(self, parent: cython.int, operator: cython.int, cost: cython.longlong) -> None:
        child = self.child_node(parent, operator, cost)
        if child == self.last_edges.size:
            self.last_edges.push(NONE)
            self.first_edges.push(NONE)
            self.edge_stops.push(NONE)
        if child != NONE and self.is_first_visit:
            self.earlier_edges.push(self.last_edges[child])
            self.last_edges[child] = self.sources.size
            self.sources.push(parent)
            self.targets.push(child)
            self.operators.push(operator)
            self.edge_stops[parent] = self.sources.size

    @cython.nogil
    def push(self, node: cython.int, cost: cython.longlong, estimate: cython.longlong) -> None:
        """Where steps gain, every second node is the one whose path is best for the metric."""
        final: cython.longlong = 0
        if self.judge.numbers.final.size:
            self.nodes.load(node, self.judge)
            final = self.judge.final_cost()
        if not self.gains:  # Then the final cost can only rise.
            self.open.all.push(self.priority(node, cost, estimate) + final, estimate, node)
            return
        if self.bounded:
            BoundedSearch.push(self, node, cost, estimate)
        else:
            self.open.all.push(0, 0, node)
        if node >= self.signed_costs.size:
            self.signed_costs.resize(node + 1, self._signed_cost(node))
            self.open.preferred.push(
                MAX_PATH_COST + self.signed_costs[node] + final, estimate, node
            )

    @cython.nogil
    def _signed_cost(self, node: cython.int) -> cython.longlong:
        """Of a new node, whose parent the cursor is on."""
        if not node:
            return 0
        step = cython.cast(GroundCursor, self.state).signed_cost(self.nodes.operators[node])
        cost = self.signed_costs[self.nodes.parents[node]] + step
        return max(-MAX_SIGNED_COST, min(cost, MAX_SIGNED_COST))

    @cython.cfunc
    def exact_cost(self, edge: cython.int) -> Number:
        operator = self.operators[edge]
        if not self.judge.numbers.tables.charged[operator]:
            return self.judge.exact_cost(operator)
        if edge >= len(self.edge_costs):
            self.edge_costs.extend([None] * (self.sources.size - len(self.edge_costs)))
        cost = self.edge_costs[edge]
        if cost is None:
            self.nodes.load(self.sources[edge], self.judge)
            cost = self.edge_costs[edge] = self.judge.exact_cost(operator)
        return cost

    @cython.cfunc
    def exact_final_cost(self, goal: cython.int) -> Number:
        if self.judge.numbers.final.size:
            self.nodes.load(goal, self.judge)
        return self.judge.exact_final_cost()

    def some_plan(self) -> list[int]:
        """The path by which the latest goal was reached."""
        self.nodes.find_path(self.goals.last(), self.plan)
        return self.plan.tolist()
