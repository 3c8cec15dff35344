"""Eager search for plans of a bounded length.

A node is a state at a depth, since a state that is reached again by a longer or a shorter way may
be needed again. Each state is still stored and evaluated once. Under the same conditions as for
any eager search, the first plan is the cheapest of those that have a fitting length.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.heuristics.heuristic import DEAD_END, Heuristic
from planner.model.value import Value
from planner.search.eager import EagerSearch
from planner.search.search import ANY_LENGTH, UNBOUNDED, Nodes, weighted_sum
from planner.spaces.space import Cursor, Problem

# The columns of a node.
STATE = 0
DEPTH = 1


class StepCosts(Value):
    """The least and the most that a heuristic counts for one step. 0 is for not known."""

    least: int = 0
    most: int = 0


@cython.cclass
class DepthNodes(Nodes):
    """`states` numbers the states, and `pairs` the nodes."""

    pairs: Rows
    pair: Ints
    newest: Ints  # Per state, its last node or NONE.
    older: Ints  # Per node, the one before it that has the same state.

    def __init__(self, start: Ints, meter: Meter) -> None:
        Nodes.__init__(self, start, meter)
        self.pairs, self.pair = Rows(2, meter), Ints(2)
        self.newest, self.older = Ints(1, NONE), Ints()
        self.at_depth(0, 0)

    @cython.nogil
    def state_number(self, words: Ints) -> cython.int:
        number = self.states.insert(words)
        self.newest.resize(self.states.count, NONE)
        return number

    @cython.nogil
    def at_depth(self, number: cython.int, depth: cython.int) -> cython.int:
        self.pair[STATE], self.pair[DEPTH] = number, depth
        node = self.with_room(self.pairs.insert(self.pair))
        if node == self.older.size:
            self.older.push(self.newest[number])
            self.newest[number] = node
        return node

    @cython.nogil
    def dominates(
        self, number: cython.int, depth: cython.int, cost: cython.longlong
    ) -> cython.bint:
        """Whether the state has a node that is no deeper and no dearer."""
        node = self.newest[number]
        while node != NONE and (self.pairs.cell(node, DEPTH) > depth or self.costs[node] > cost):
            node = self.older[node]
        return node != NONE

    @cython.ccall
    @cython.nogil
    def load(self, node: cython.int, state: Cursor) -> None:
        parent = self.parents[node]
        state.node = self.pairs.cell(node, STATE)
        state.parent = NONE if parent == NONE else self.pairs.cell(parent, STATE)
        state.load_row(self.states, state.node)


@cython.cclass
class BoundedSearch(EagerSearch):
    """Finds a plan of `shortest` to `longest` steps. With no bound, every node is at depth 0.

    It stays `complete` until it turns a path down for its length. Given the `step_costs` of an
    admissible heuristic, it can tell from an estimate that a plan would be too long.
    """

    shortest: cython.int
    longest: cython.int
    least_step: cython.longlong
    greatest_step: cython.longlong
    drops_dominated: cython.bint
    depth_nodes: DepthNodes
    state_estimates: Longs

    def __init__(
        self,
        problem: Problem,
        meter: Meter,
        heuristic: Heuristic | None,
        *,
        lengths: tuple[int, int],
        step_costs: StepCosts,
        cost_weight: int = 1,
        estimate_weight: int = 1,
        unit_costs: bool = False,
    ) -> None:
        self.shortest, self.longest = lengths
        self.least_step, self.greatest_step = step_costs.least, step_costs.most
        self.drops_dominated = not self.shortest
        self.depth_nodes, self.state_estimates = DepthNodes(problem.start, meter), Longs()
        EagerSearch.__init__(
            self,
            problem,
            meter,
            heuristic,
            cost_weight=cost_weight,
            estimate_weight=estimate_weight,
            unit_costs=unit_costs,
            in_domain_order=True,
            nodes=self.depth_nodes,
        )
        if self.shortest:
            self.least_cut = 0  # Its priorities say nothing of plans that are too short.

    @cython.nogil
    def reach(self, parent: cython.int, operator: cython.int, cost: cython.longlong) -> None:
        self.child_node(parent, operator, cost)

    @cython.nogil
    def child_node(
        self, parent: cython.int, operator: cython.int, cost: cython.longlong
    ) -> cython.int:
        """Does what `reach` does. Gives the successor's node, or NONE if it gets none."""
        number = self.depth_nodes.state_number(self.state.child)
        if number == self.state_estimates.size:
            self._evaluate_state(self.state.child, number, self.state.node)
        depth: cython.int = 0 if self.longest == ANY_LENGTH else self.depth(parent) + 1
        estimate = self.state_estimates[number]
        # A greedy search never takes a second way to a state for being cheaper.
        rival_cost = cost if self.cost_weight else UNBOUNDED
        if estimate == DEAD_END or (
            self.drops_dominated and self.depth_nodes.dominates(number, depth, rival_cost)
        ):
            return NONE
        if self.longest != ANY_LENGTH and depth + self._fewest_steps(estimate) > self.longest:
            self._cut(cost + estimate)
            return NONE
        node = self.depth_nodes.at_depth(number, depth)
        if self.nodes.is_new(node):
            self.estimates.push(estimate)
        elif rival_cost >= self.nodes.costs[node]:
            return node
        self.nodes.link(node, parent, operator, cost)
        self.enqueue(node)
        return node

    @cython.nogil
    def evaluate(self, node: cython.int) -> None:
        """Only the start comes this way."""
        self._evaluate_state(self.problem.start, 0, NONE)
        self.estimates.push(self.state_estimates[0])

    @cython.nogil
    def _evaluate_state(self, words: Ints, number: cython.int, parent: cython.int) -> None:
        self.state_estimates.push(0)
        if self.heuristic is not None:
            self.spare.load(words)
            self.spare.node, self.spare.parent = number, parent
            self.state_estimates[number] = self.heuristic.evaluate(self.spare)
            self.note_estimate(self.state_estimates[number])

    @cython.nogil
    def ends_plan(self, node: cython.int) -> cython.bint:
        if not self.state.satisfies(self.problem.goal):
            return False
        self._cut(self.nodes.costs[node])
        return self.depth(node) >= self.shortest

    @cython.nogil
    def push(self, node: cython.int, cost: cython.longlong, estimate: cython.longlong) -> None:
        self.open.all.push(self.priority(node, cost, estimate), estimate, node)

    @cython.nogil
    def priority(
        self, node: cython.int, cost: cython.longlong, estimate: cython.longlong
    ) -> cython.longlong:
        """The steps that a plan must still take to be long enough cost something too."""
        steps_left = self.shortest - self.depth(node)
        if self.cost_weight and steps_left > 0:
            estimate = max(estimate, weighted_sum(steps_left, self.least_step, 0, 0))
        return weighted_sum(self.cost_weight, cost, self.estimate_weight, estimate)

    @cython.nogil
    def _fewest_steps(self, estimate: cython.longlong) -> cython.longlong:
        return (
            (estimate + self.greatest_step - 1) // self.greatest_step if self.greatest_step else 0
        )

    @cython.nogil
    def _cut(self, cost: cython.longlong) -> None:
        self.complete, self.least_cut = False, min(self.least_cut, cost)

    @cython.nogil
    def depth(self, node: cython.int) -> cython.int:
        return self.depth_nodes.pairs.cell(node, DEPTH)
