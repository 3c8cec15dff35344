"""The plans in the graph that a search has explored, by their exact costs, cheapest first.

Bellman and Ford's algorithm, run back from the goals, gives each node its cheapest way on. Any
other plan leaves those ways by some sidetracks, each of which adds a known amount to the cost
(Eppstein 1998). Plans may repeat states and pass through goals.
"""

from __future__ import annotations

from heapq import heappop, heappush

import cython

from planner.containers.arrays import NONE, Ints
from planner.model.formulas import Number
from planner.search.graphs.graph_search import GraphSearch
from planner.spaces.ground import NO_VALUE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


STOP = -2  # In the place of an edge: the plan ends at this goal.
EDGE_WORK = 40


@cython.cclass
class GraphPlans:
    """Plans of an exact cost above `limit` may be left out, where the costs are bounded.

    If `cycle` is not empty, it holds the operators of a cycle that gains and that a plan can take.
    There is then no cheapest plan.
    """

    search: GraphSearch
    limit: Number | None
    finals: dict[int, Number]  # The final cost of each goal.
    rest: list[Number | None]  # Per node, the exact cost of its cheapest way on,
    next_edges: Ints  # and the first edge of that way.
    has_changed: Ints  # Per node, whether its predecessors are still to hear of its cost.
    cycle: list[int]

    def __init__(self, search: GraphSearch, limit: Number | None) -> None:
        self.search, self.limit = search, limit if search.bounded else None
        finals = {goal: search.exact_final_cost(goal) for goal in search.goals.tolist()}
        self._find_ways(finals)
        if self.cycle and NO_VALUE in finals.values():
            # A cycle gains nothing if the metric is undefined wherever it leads.
            self._find_ways({goal: cost for goal, cost in finals.items() if cost != NO_VALUE})

    @cython.cfunc
    def _find_ways(self, finals: dict[int, Number]) -> None:
        count = self.search.last_edges.size
        self.finals, self.cycle, self.rest = finals, [], [None] * count
        self.next_edges, self.has_changed = Ints(count, NONE), Ints(count)
        for goal, cost in finals.items():
            self._improve(goal, STOP, cost)
        while self._sweep() and not self.cycle:
            if not self.search.bounded:
                self._find_cycle()

    @cython.cfunc
    def _improve(self, node: cython.int, edge: cython.int, cost: Number) -> cython.bint:
        self.search.meter.spend(EDGE_WORK if isinstance(cost, int) else 40 * EDGE_WORK)
        known = self.rest[node]
        if known is not None and cost >= known:
            return False
        # The search cost of the way here is at most its exact cost plus the credit.
        if self.limit is not None and cost > self.limit - self.search.nodes.costs[node]:
            return False
        self.rest[node], self.next_edges[node], self.has_changed[node] = cost, edge, True
        return True

    @cython.cfunc
    def _sweep(self) -> cython.bint:
        """Tells whether another is needed. Most edges lead to later nodes, so those come first."""
        search = self.search
        again: cython.bint = False
        search.meter.spend(self.has_changed.size)
        for node in range(self.has_changed.size - 1, -1, -1):
            if self.has_changed[node]:
                self.has_changed[node] = False
                edge = search.last_edges[node]
                while edge != NONE:
                    source = search.sources[edge]
                    if self._improve(source, edge, self._by(edge)) and source >= node:
                        again = True
                    edge = search.earlier_edges[edge]
        return again

    @cython.cfunc
    def _by(self, edge: cython.int) -> Number:
        """The cost of the cheapest way on by this edge, whose target must have one."""
        rest = self.rest[self.search.targets[edge]]
        assert rest is not None
        return self.search.exact_cost(edge) + rest

    @cython.cfunc
    def _find_cycle(self) -> None:
        """The cheapest ways on can only form a cycle whose cost is negative."""
        targets, next_edges = self.search.targets, self.next_edges
        walked_from = Ints(self.next_edges.size, NONE)
        self.search.meter.spend(10 * cython.cast(cython.longlong, walked_from.size))
        for start in range(walked_from.size):
            node = start
            while walked_from[node] == NONE and next_edges[node] >= 0:
                walked_from[node] = start
                node = targets[next_edges[node]]
            if walked_from[node] == start:
                edge = next_edges[node]
                self.cycle.append(self.search.operators[edge])
                while targets[edge] != node:
                    edge = next_edges[targets[edge]]
                    self.cycle.append(self.search.operators[edge])
                return

    def cheapest_first(self) -> Iterator[list[int]]:
        """Each plan within the limit, as operators. Cycles that cost nothing give endless plans."""
        # A candidate takes so many of an earlier plan's edges, and then a sidetrack.
        candidates: list[tuple[Number, int, list[int], int, int]] = []
        if self.rest[0] is not None and not self.cycle:
            cheapest = self.rest[0] + self.search.judge.task.scale.credit
            if self.limit is None or cheapest <= self.limit:
                candidates.append((cheapest, 0, [], 0, NONE))
        proposed = 0
        while candidates:
            cost, _, earlier, shared, sidetrack = heappop(candidates)
            edges = earlier[:shared] + [sidetrack] * (sidetrack != NONE)
            fixed = len(edges)
            self._complete(edges)
            yield [self.search.operators[edge] for edge in edges[: len(edges) - 1]]
            # Plans that differ only near their end come together, and so are quick to validate.
            for position in range(len(edges) - 1, fixed - 1, -1):
                for extra, edge in self._sidetracks(edges, position):
                    if self.limit is None or cost + extra <= self.limit:
                        proposed += 1
                        heappush(candidates, (cost + extra, proposed, edges, position, edge))

    @cython.cfunc
    def _node_at(self, edges: list[int], position: cython.int) -> cython.int:
        edge: cython.int = edges[position - 1] if position else NONE
        return 0 if edge == NONE else self.search.targets[edge]

    @cython.cfunc
    def _complete(self, edges: list[int]) -> None:
        """Adds the cheapest way on, with its STOP."""
        while not edges or edges[len(edges) - 1] != STOP:
            edges.append(self.next_edges[self._node_at(edges, len(edges))])
        self.search.meter.spend(200 + 30 * len(edges))

    @cython.cfunc
    def _sidetracks(self, edges: list[int], position: cython.int) -> list[tuple[Number, int]]:
        """The other edges that could stand at this position, with what each adds to the cost."""
        search, node = self.search, self._node_at(edges, position)
        least, taken = self.rest[node], self.next_edges[node]
        assert least is not None
        found = []
        for edge in range(search.first_edges[node], search.edge_stops[node]):
            if edge != taken and self.rest[search.targets[edge]] is not None:
                found.append((self._by(edge) - least, edge))
        if taken != STOP and node in self.finals:
            found.append((self.finals[node] - least, STOP))
        search.meter.spend(20 + 100 * len(found))
        return found
