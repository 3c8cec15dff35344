"""Best-first search that evaluates each state as it is generated.

The priority is a weighted sum of a state's cost and its estimate, with ties to the lower estimate
and then to the older state. Breadth-first, uniform-cost, greedy, A* (Hart, Nilsson and Raphael
1968) and weighted A* differ only in the weights.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.containers.queues import BucketQueue
from planner.heuristics.heuristic import DEAD_END, Heuristic
from planner.search.search import EXHAUSTED, FOUND, RUNNING, Nodes, Search, priority
from planner.spaces.ground import Space, State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from planner.model.results import State as Described

BOOST = 1000
STEP_WORK = 1 << 19


@cython.cclass
class Pruner:
    """Cuts down the operators that a state is expanded with. By itself, it keeps all."""

    @cython.cfunc
    @cython.nogil
    def prune(self, state: State, operators: Ints) -> None:
        pass


@cython.cclass
class Merger:
    """Says which states share a node. By itself, only equal ones do."""

    @cython.cfunc
    @cython.nogil
    def insert(self, nodes: Nodes, words: Ints) -> cython.int:
        """The node of a packed state, which is the next new one if it has none yet."""
        return nodes.states.insert(words)

    @cython.cfunc
    def trace(self, nodes: Nodes, node: cython.int, plan: Ints) -> None:
        """Fills `plan` with operators that lead to a state of the node."""
        nodes.path(node, plan)


@cython.final
@cython.cclass
class BestFirst(Search):
    """With `cost_weight` 0 it never reopens a state. With `by_depth` each step counts as 1."""

    heuristic: Heuristic | None
    cost_weight: cython.longlong
    estimate_weight: cython.longlong
    by_depth: cython.bint
    in_domain_order: cython.bint
    prefers: cython.bint  # Alternate with a second list, of states reached by preferred operators.
    pruner: Pruner | None
    merger: Merger
    admissible: cython.bint
    proves: cython.bint  # The priority is a lower bound on the cost of a plan.

    nodes: Nodes
    estimates: Longs  # Per node, if there is a heuristic.
    closed: Ints  # A bit per node, 16 to an item.
    open: BucketQueue
    preferred_open: BucketQueue
    preferred_credit: cython.longlong
    preferred_at: Ints  # Per operator, the node at which it was last preferred.
    applicable: Ints
    # A state with thousands of successors is expanded over several steps, so that a portfolio's
    # other members get their turns. The cursor stays on it meanwhile.
    expanding: cython.int
    tried: cython.int  # How many of `applicable`.
    successor: State

    def __init__(
        self,
        space: Space,
        meter: Meter,
        heuristic: Heuristic | None = None,
        cost_weight: int = 1,
        estimate_weight: int = 1,
        by_depth: bool = False,
        in_domain_order: bool = False,
        prefers: bool = False,
    ) -> None:
        Search.__init__(self, space, meter)
        self.heuristic, self.pruner, self.merger = heuristic, None, Merger()
        self.cost_weight, self.estimate_weight = cost_weight, estimate_weight
        self.by_depth, self.in_domain_order, self.prefers = by_depth, in_domain_order, prefers
        self.admissible = heuristic is None or heuristic.admissible
        self.proves = (
            self.admissible and cost_weight == estimate_weight and not (by_depth or prefers)
        )
        self.nodes, self.estimates, self.closed = Nodes(self.state), Longs(), Ints()
        # An estimate that improves was at its best for the newest states, so ties go to those.
        self.open = BucketQueue(heuristic is not None and heuristic.improves)
        self.preferred_open, self.preferred_credit = BucketQueue(), 0
        self.preferred_at = Ints(space.task.operators.count if prefers else 0, NONE)
        self.applicable, self.successor = Ints(), State(space, meter)
        self.expanding = self.tried = 0
        self._add_node(0)
        self._push(0, False)

    @cython.cfunc
    @cython.nogil
    def step(self) -> cython.int:
        if self.tried < self.applicable.size:
            self._generate()
            return RUNNING
        if not self.open.size:
            # Without reopening, the costs that were held against the bound may have been too high.
            self.complete = self.cost_weight > 0 or self.bound >> 61 == 1
            return EXHAUSTED
        if self.proves:
            self.lower_bound = max(self.lower_bound, self.open.least_key() // self.cost_weight)
            if self.lower_bound >= self.bound:
                return EXHAUSTED
        node = self._pop()
        self.meter.spend(10)
        if self.closed[node >> 4] >> (node & 15) & 1:
            return RUNNING
        self.nodes.load(node, self.state)
        if self.heuristic is not None and self.heuristic.improves and self._has_risen(node):
            self._push(node, False)
            return RUNNING
        self.closed[node >> 4] |= 1 << (node & 15)
        if self.observed:
            with cython.gil:
                self._report(node)
        if self.state.is_goal():
            with cython.gil:
                self.merger.trace(self.nodes, node, self.plan)
            return FOUND
        self._expand(node)
        return RUNNING

    @cython.cfunc
    @cython.nogil
    def _expand(self, node: cython.int) -> None:
        self.state.find_applicable(self.applicable)
        if self.pruner is not None:
            self.pruner.prune(self.state, self.applicable)
        if self.in_domain_order:
            self.applicable.sort()
        if self.prefers:
            self._mark_preferred(node)
        self.expanded += 1
        self.generated += self.applicable.size
        self.expanding, self.tried = node, 0
        self._generate()

    @cython.cfunc
    @cython.nogil
    def _generate(self) -> None:
        node, deadline = self.expanding, self.meter.work + STEP_WORK
        while self.tried < self.applicable.size and self.meter.work < deadline:
            operator = self.applicable[self.tried]
            self.tried += 1
            cost = self.nodes.costs[node] + (1 if self.by_depth else self.state.cost(operator))
            if cost >= self.bound:
                continue
            self.state.apply(operator)
            child = self.merger.insert(self.nodes, self.state.child)
            self.meter.spend(25 + 2 * self.state.child.size)
            if child == self.nodes.parents.size:
                self.nodes.link(child, node, operator, cost)
                self._add_node(child)
            elif self.cost_weight and cost < self.nodes.costs[child]:
                self.nodes.link(child, node, operator, cost)
                self.closed[child >> 4] &= ~(1 << (child & 15))
            else:
                continue
            self._push(child, self.prefers and self.preferred_at[operator] == node)

    @cython.cfunc
    @cython.nogil
    def _add_node(self, node: cython.int) -> None:
        if node & 15 == 0:
            self.closed.push(0)
        if self.heuristic is not None:
            self.nodes.load(node, self.successor)
            self.estimates.push(self.heuristic.evaluate(self.successor))
            if self.note_estimate(self.estimates[node]) and node:
                self.preferred_credit += BOOST

    @cython.cfunc
    @cython.nogil
    def _push(self, node: cython.int, preferred: cython.bint) -> None:
        cost = self.nodes.costs[node]
        estimate = 0 if self.heuristic is None else self.estimates[node]
        if estimate == DEAD_END or (self.admissible and cost + estimate >= self.bound):
            return
        key = priority(self.cost_weight, cost, self.estimate_weight, estimate)
        self.open.push(key, estimate, node)
        if preferred:
            self.preferred_open.push(key, estimate, node)

    @cython.cfunc
    @cython.nogil
    def _pop(self) -> cython.int:
        if not self.preferred_open.size:
            return self.open.pop()
        if self.preferred_credit > 0:
            self.preferred_credit -= 1
            return self.preferred_open.pop()
        self.preferred_credit += 1
        return self.open.pop()

    @cython.cfunc
    @cython.nogil
    def _has_risen(self, node: cython.int) -> cython.bint:
        assert self.heuristic is not None
        known, estimate = self.estimates[node], self.heuristic.evaluate(self.state)
        if known != DEAD_END and estimate != DEAD_END and estimate <= known:
            return False
        self.estimates[node] = DEAD_END if known == DEAD_END else estimate
        return True

    @cython.cfunc
    @cython.nogil
    def _mark_preferred(self, node: cython.int) -> None:
        if self.heuristic is not None:
            self.heuristic.evaluate(self.state)
            for i in range(self.heuristic.preferred.size):
                self.preferred_at[self.heuristic.preferred[i]] = node

    def _report(self, node: cython.int) -> None:
        self.nodes.path(node, self.plan)
        cost = self.nodes.costs[node]
        if self.by_depth:
            cost = self.successor.cost_of_plan(self.plan)
        if self.heuristic is None:
            self.observer(self.plan.size, cost, None)
        else:
            self.observer(self.plan.size, cost, self.estimates[node])

    def describe_waiting(self, describe: Callable[[State], Described]) -> list[Described]:
        described = []
        for node in dict.fromkeys(self.open.tolist()):
            if not self.closed[node >> 4] >> (node & 15) & 1:
                self.nodes.load(node, self.successor)
                described.append(describe(self.successor))
        return described
