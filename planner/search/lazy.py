"""Lazy best-first search, which evaluates a state only when it is taken (Richter and Helmert 2009).

Successors wait under their parent's estimates, in several open lists: one for each heuristic, and
one more for the preferred operators alone. Those get a boost whenever an estimate reaches a new
low, as in LAMA. The search is complete on a finite task.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.containers.random import Random
from planner.heuristics.heuristic import DEAD_END, Heuristic
from planner.search.open_lists import Expansions, LazyOpenList, TypeBasedOpenList
from planner.search.search import EXHAUSTED, FOUND, RUNNING, Nodes, Search, weighted_sum
from planner.spaces.space import Cursor, Problem

# The keys of an expansion.
MAIN_PRIORITY = 0
SECOND_PRIORITY = 1
ESTIMATE = 2
DEPTH = 3
# The work of the open lists.
CHOICE_WORK = 35
PUSH_WORK = 80


@cython.cclass
class Lookahead:
    """Proposes steps to take from a state without evaluating those on the way. By itself, none."""

    @cython.nogil
    def start(self) -> None:
        """The main heuristic has just evaluated the state."""

    @cython.nogil
    def next_operator(self, state: Cursor) -> cython.int:
        """An applicable operator, or NONE."""
        return NONE


@cython.cclass
class LazySearch(Search):
    """Greedy, or with a `cost_weight`, weighted A* that reopens states.

    With a `seed`, it tries successors in a random order.
    """

    heuristic: Heuristic  # It also gives the preferred operators.
    second: Heuristic | None
    lookahead: Lookahead | None
    cost_weight: cython.longlong
    estimate_weight: cython.longlong
    best_second: cython.longlong
    random: Random | None

    nodes: Nodes
    depths: Ints  # Per node; NONE until it has been evaluated.
    expansions: Expansions
    open: LazyOpenList
    keys: Longs
    upcoming: cython.int  # A node to visit before any of the open lists', or NONE.
    upcoming_depth: cython.int

    def __init__(
        self,
        problem: Problem,
        meter: Meter,
        heuristic: Heuristic,
        *,
        second: Heuristic | None = None,
        lookahead: Lookahead | None = None,
        type_based: bool = False,
        cost_weight: int = 0,
        estimate_weight: int = 1,
        seed: int = 0,
    ) -> None:
        Search.__init__(self, problem, meter, complete=True)
        self.heuristic, self.second, self.lookahead = heuristic, second, lookahead
        self.cost_weight, self.estimate_weight = cost_weight, estimate_weight
        self.nodes, self.depths = Nodes(problem.start, meter), Ints(1, NONE)
        self.expansions, self.random = Expansions(), Random(seed) if seed else None
        chain: LazyOpenList | None = None
        if type_based:
            chain = TypeBasedOpenList(self.expansions, ESTIMATE)
        for key in [MAIN_PRIORITY] if second is None else [SECOND_PRIORITY, MAIN_PRIORITY]:
            chain = LazyOpenList(self.expansions, key, preferred_only=True, following=chain)
            chain = self.open = LazyOpenList(self.expansions, key, following=chain)
        self.keys, self.best_second = Longs(DEPTH + 1), NONE
        self.upcoming = self.upcoming_depth = 0

    @cython.nogil
    def step(self) -> cython.int:
        if self.upcoming != NONE:
            node, self.upcoming = self.upcoming, NONE
            return self._visit(node, self.upcoming_depth)
        expansion = self.open.choose()
        if expansion == NONE:
            return EXHAUSTED
        parent = self.expansions.node(expansion)
        self.nodes.load(parent, self.state)
        node = self._follow(parent, self.expansions.take_operator(expansion))
        if node == NONE or self.depths[node] != NONE:
            return RUNNING
        return self._visit(node, self.depths[parent] + 1)

    @cython.nogil
    def _visit(self, node: cython.int, depth: cython.int) -> cython.int:
        self.nodes.load(node, self.state)
        self.depths[node] = depth
        estimate = self.heuristic.evaluate(self.state)
        self.show(self.nodes, node, estimate)
        if self.state.satisfies(self.problem.goal):
            self.nodes.find_path(node, self.plan)
            return FOUND
        is_progress = self.note_estimate(estimate)
        if estimate == DEAD_END:
            return RUNNING
        self._set_keys(node, estimate, is_progress)
        self.successors.start()
        if self.random is not None:
            self._shuffle(self.successors.operators, self.random)
        expansion = self.expansions.add(node, self.successors.operators, self.heuristic.preferred)
        self.open.push(expansion, self.keys)
        self.meter.spend(PUSH_WORK + 2 * self.successors.operators.size)
        if self.lookahead is not None:
            self._look_ahead(node)
            if self.upcoming != NONE and self.state.satisfies(self.problem.goal):
                return self.step()  # The plan must not wait, even if the slice is used up.
        return RUNNING

    @cython.nogil
    def _shuffle(self, operators: Ints, random: Random) -> None:
        for position in range(1, operators.size):
            other = random.below(position + 1)
            operators[position], operators[other] = operators[other], operators[position]

    @cython.nogil
    def _follow(self, parent: cython.int, operator: cython.int) -> cython.int:
        """The node to which the operator leads from the cursor, or NONE if that costs too much."""
        self.meter.spend(CHOICE_WORK)
        self.successors.take(operator)
        cost = self.nodes.costs[parent] + self.successors.cost
        if cost >= self.bound:
            if not self.cost_weight:
                self.complete = False  # It never reopens, so there may be a cheaper way here.
            return NONE
        node = self.nodes.add(self.state.child)
        if self.nodes.is_new(node):
            self.depths.push(NONE)
            self.nodes.link(node, parent, operator, cost)
        elif self.cost_weight and cost < self.nodes.costs[node]:
            self.depths[node] = NONE
            self.nodes.link(node, parent, operator, cost)
        return node

    @cython.nogil
    def _set_keys(
        self, node: cython.int, estimate: cython.longlong, is_progress: cython.bint
    ) -> None:
        self.keys[MAIN_PRIORITY] = self._priority(node, estimate)
        self.keys[ESTIMATE], self.keys[DEPTH] = estimate, self.depths[node]
        if self.second is not None:
            other = self.second.evaluate(self.state)
            self.keys[SECOND_PRIORITY] = self._priority(node, other)
            if self.best_second == NONE or other < self.best_second:
                self.best_second, is_progress = other, True
        if is_progress and node:
            self.open.boost()

    @cython.nogil
    def _priority(self, node: cython.int, estimate: cython.longlong) -> cython.longlong:
        return weighted_sum(
            self.cost_weight, self.nodes.costs[node], self.estimate_weight, estimate
        )

    @cython.nogil
    def _look_ahead(self, node: cython.int) -> None:
        """States on the way are stored, but stay unevaluated until an open list leads to them."""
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
                self.second.evaluate(self.state)  # It depends on the path, so it sees each step.
            if self.state.satisfies(self.problem.goal):
                break
            operator = self.lookahead.next_operator(self.state)
        if steps > 1 and self.depths[node] == NONE:
            self.upcoming, self.upcoming_depth = node, depth + steps
