"""Best-first search that evaluates a state only when it is taken (Richter and Helmert 2009).

Successors wait under their parent's estimates, in several lanes: by each heuristic, and again for
the preferred operators alone. Those lanes get a boost whenever an estimate reaches a new low, as
in LAMA. The search is complete on a finite task.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.heuristics.heuristic import DEAD_END, Heuristic
from planner.search.lookahead import Lookahead
from planner.search.open_lists import CURSOR, END, HEADER, PREFERRED_END, Lane, TypeLane
from planner.search.search import EXHAUSTED, FOUND, RUNNING, Nodes, Search, priority
from planner.spaces.ground import Space

# The pairs of keys that lanes sort by.
MAIN = 0
SECOND = 1
TYPE = 2


@cython.final
@cython.cclass
class Deferred(Search):
    """Greedy, or with a `cost_weight`, weighted A* that reopens states."""

    heuristic: Heuristic  # Gives the preferred operators.
    second: Heuristic | None
    lookahead: Lookahead | None
    cost_weight: cython.longlong
    estimate_weight: cython.longlong
    best_second: cython.longlong

    nodes: Nodes
    depths: Ints  # Per node; NONE until it has been evaluated.
    edges: Ints
    lanes: Lane
    keys: Longs
    upcoming: cython.int  # A node to take before any lane's, or NONE.
    upcoming_depth: cython.int
    applicable: Ints
    is_preferred: Ints

    def __init__(
        self,
        space: Space,
        meter: Meter,
        heuristic: Heuristic,
        second: Heuristic | None = None,
        lookahead: Lookahead | None = None,
        explores: bool = False,
        cost_weight: int = 0,
        estimate_weight: int = 1,
    ) -> None:
        Search.__init__(self, space, meter)
        self.heuristic, self.second, self.lookahead = heuristic, second, lookahead
        self.cost_weight, self.estimate_weight, self.best_second = (
            cost_weight,
            estimate_weight,
            NONE,
        )
        self.nodes, self.depths, self.edges = Nodes(self.state), Ints(1, NONE), Ints()
        lanes: Lane | None = TypeLane(self.edges, TYPE, None) if explores else None
        if second is not None:
            lanes = Lane(self.edges, SECOND, False, Lane(self.edges, SECOND, True, lanes))
        self.lanes = Lane(self.edges, MAIN, False, Lane(self.edges, MAIN, True, lanes))
        self.keys, self.upcoming, self.upcoming_depth = Longs(6), 0, 0
        self.applicable, self.is_preferred = Ints(), Ints(space.task.operators.count)

    @cython.cfunc
    @cython.nogil
    def step(self) -> cython.int:
        node, depth = self.upcoming, self.upcoming_depth
        self.upcoming = NONE
        if node == NONE:
            self.lanes.fewest_turns()
            entry = self.lanes.take()
            if entry == NONE:
                return EXHAUSTED
            parent = self.edges[entry]
            self.edges[entry + CURSOR] += 1
            self.nodes.load(parent, self.state)
            node = self._follow(parent, self.edges[self.edges[entry + CURSOR] - 1])
            if node == NONE or self.depths[node] != NONE:
                return RUNNING
            depth = self.depths[parent] + 1
        self.nodes.load(node, self.state)
        self.depths[node] = depth
        estimate = self.heuristic.evaluate(self.state)
        if self.observed:
            with cython.gil:
                self._report(node, estimate)
        if self.state.is_goal():
            self.nodes.path(node, self.plan)
            return FOUND
        progress = self.note_estimate(estimate)
        if estimate != DEAD_END:
            self._set_keys(node, estimate, progress)
            self._expand(node)
            if self.lookahead is not None:
                self._look_ahead(node)
                if self.upcoming != NONE and self.state.is_goal():
                    return self.step()  # A long look must not cost the search its turn.
        return RUNNING

    @cython.cfunc
    @cython.nogil
    def _follow(self, parent: cython.int, operator: cython.int) -> cython.int:
        """The node to which the operator leads from the cursor, or NONE if that costs too much."""
        self.meter.spend(60 + 2 * self.state.child.size)
        cost = self.nodes.costs[parent] + self.state.cost(operator)
        if cost >= self.bound:
            self.complete &= self.cost_weight > 0  # Without reopening, a cost may be too high.
            return NONE
        self.state.apply(operator)
        node = self.nodes.states.insert(self.state.child)
        if node == self.depths.size:
            self.depths.push(NONE)
            self.nodes.link(node, parent, operator, cost)
        elif cost < self.nodes.costs[node] and self.cost_weight:
            self.depths[node] = NONE
            self.nodes.link(node, parent, operator, cost)
        return node

    @cython.cfunc
    @cython.nogil
    def _set_keys(self, node: cython.int, estimate: cython.longlong, progress: cython.bint) -> None:
        keys, cost = self.keys.data, self.nodes.costs[node]
        keys[2 * MAIN] = priority(self.cost_weight, cost, self.estimate_weight, estimate)
        keys[2 * TYPE], keys[2 * TYPE + 1] = estimate, self.depths[node]
        if self.second is not None:
            other = self.second.evaluate(self.state)
            keys[2 * SECOND] = priority(self.cost_weight, cost, self.estimate_weight, other)
            if self.best_second == NONE or other < self.best_second:
                self.best_second, progress = other, True
        if progress and node:
            self.lanes.boost()

    @cython.cfunc
    @cython.nogil
    def _expand(self, node: cython.int) -> None:
        self.state.find_applicable(self.applicable)
        self.expanded += 1
        self.generated += self.applicable.size
        entry, is_preferred = self.edges.size, self.is_preferred.data
        self.edges.resize(cython.cast(cython.longlong, entry) + HEADER + self.applicable.size, node)
        for i in range(self.heuristic.preferred.size):
            is_preferred[self.heuristic.preferred[i]] = True
        edges, front, back = self.edges.data, entry + HEADER, self.edges.size
        for i in range(self.applicable.size):
            operator = self.applicable[i]
            if is_preferred[operator]:
                edges[front] = operator
                front += 1
            else:
                back -= 1
                edges[back] = operator
        for i in range(self.heuristic.preferred.size):
            is_preferred[self.heuristic.preferred[i]] = False
        edges[entry + CURSOR], edges[entry + PREFERRED_END] = entry + HEADER, front
        edges[entry + END] = self.edges.size
        self.lanes.push(entry, self.keys.data)
        self.meter.spend(80 + 2 * self.applicable.size)

    @cython.cfunc
    @cython.nogil
    def _look_ahead(self, node: cython.int) -> None:
        """States on the way are stored, but stay unevaluated until an edge leads to them."""
        assert self.lookahead is not None
        self.lookahead.start()
        depth = self.depths[node]
        steps: cython.int = 0
        operator = self.lookahead.next_operator(self.state)
        while operator != NONE:
            child = self._follow(node, operator)
            if child == NONE:
                break
            node = child
            steps += 1
            self.nodes.load(node, self.state)
            if self.second is not None and self.depths[node] == NONE:
                self.second.evaluate(self.state)
            operator = NONE if self.state.is_goal() else self.lookahead.next_operator(self.state)
        if steps > 1 and self.depths[node] == NONE:
            self.upcoming, self.upcoming_depth = node, depth + steps

    def _report(self, node: cython.int, estimate: int) -> None:
        self.nodes.path(node, self.plan)
        self.observer(self.plan.size, self.nodes.costs[node], estimate)
