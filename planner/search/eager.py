"""Eager best-first search, which evaluates each state as it is generated.

The priority is a weighted sum of a state's cost and its estimate, with ties to the lower estimate
and then to the older state. Breadth-first, uniform-cost, greedy, A* (Hart, Nilsson and Raphael
1968) and weighted A* differ only in the weights.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Longs
from planner.containers.bits import Bits
from planner.containers.meter import Meter
from planner.containers.queues import BucketQueue
from planner.heuristics.heuristic import DEAD_END, Heuristic
from planner.search.search import (
    EXHAUSTED,
    FOUND,
    RUNNING,
    UNBOUNDED,
    Nodes,
    OperatorPruning,
    Search,
    weighted_sum,
)
from planner.spaces.space import Cursor, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

POP_WORK = 10


@cython.cclass
class OpenList:
    """Gives nodes by key and then tie, lowest first. A node may be in it several times.

    Nodes that are preferred also wait in a second queue. The two take turns, and a boost gives the
    second so many turns in a row (Richter and Helmert 2009).
    """

    all: BucketQueue
    preferred: BucketQueue
    credit: cython.longlong

    def __init__(self, *, newest_first: bool = False) -> None:
        self.all, self.preferred, self.credit = BucketQueue(newest_first), BucketQueue(), 0

    @cython.inline
    @cython.nogil
    def pop(self) -> cython.int:
        if not self.preferred.size:
            return self.all.pop()
        if self.credit > 0:
            self.credit -= 1
            return self.preferred.pop()
        self.credit += 1
        return self.all.pop()


@cython.cclass
class EagerSearch(Search):
    """A variant overrides one of the methods that `step` and `reach` call.

    With a `cost_weight` of 0 it is greedy, and never reopens a state. `nodes` may be a kind that
    merges states, and `pruning` may leave successors out.
    """

    heuristic: Heuristic | None
    cost_weight: cython.longlong
    estimate_weight: cython.longlong
    admissible: cython.bint
    proves: cython.bint  # The priority is a lower bound on the cost of a plan.
    least_open: cython.longlong  # If so, no plan that is still to be found costs less,
    least_cut: cython.longlong  # and no plan that a variant has turned down costs less than this.

    nodes: Nodes
    estimates: Longs  # Per node, if there is a heuristic.
    open: OpenList
    closed: Bits
    node: cython.int  # The one that is being expanded.
    spare: Cursor  # For evaluating successors, while `state` stays on their parent.

    def __init__(
        self,
        problem: Problem,
        meter: Meter,
        heuristic: Heuristic | None = None,
        *,
        cost_weight: int = 1,
        estimate_weight: int = 1,
        unit_costs: bool = False,
        in_domain_order: bool = False,
        pruning: OperatorPruning | None = None,
        nodes: Nodes | None = None,
    ) -> None:
        Search.__init__(
            self,
            problem,
            meter,
            pruning=pruning,
            in_domain_order=in_domain_order,
            unit_costs=unit_costs,
        )
        self.heuristic, self.spare = heuristic, problem.cursor(meter)
        self.cost_weight, self.estimate_weight = cost_weight, estimate_weight
        self.admissible = heuristic is None or heuristic.admissible
        self.proves = self.admissible and cost_weight == estimate_weight > 0 and not unit_costs
        self.least_open, self.least_cut = 0, UNBOUNDED
        self.nodes = Nodes(problem.start, meter) if nodes is None else nodes
        # An estimate that improves was at its best for the newest states, so ties go to those.
        self.open = OpenList(newest_first=heuristic is not None and heuristic.improves)
        self.estimates, self.closed, self.node = Longs(), Bits(1), NONE
        self.evaluate(0)
        self.reopen(0)

    @cython.nogil
    def step(self) -> cython.int:
        if not self.successors.are_left():
            if self.is_exhausted():
                return EXHAUSTED
            self.node = self.open.pop()
            if not self.close(self.node):
                return RUNNING
            if self.ends_plan(self.node):
                self.nodes.find_path(self.node, self.plan)
                return FOUND
            self.expand(self.node)
        # Thousands of successors may take several slices, so that other searches get their turns.
        while self.meter.work < self.slice_end and self.successors.advance():
            cost = self.nodes.costs[self.node] + self.successors.cost
            self.reach(self.node, self.successors.operator, cost)
        return RUNNING

    @cython.nogil
    def reach(self, parent: cython.int, operator: cython.int, cost: cython.longlong) -> None:
        """Opens the successor in `state.child`, if this is the first or the best way to it."""
        if cost >= self.bound:
            return
        child = self.nodes.add(self.state.child)
        if self.nodes.costs[child] == UNBOUNDED:
            self.nodes.link(child, parent, operator, cost)
            self.evaluate(child)
            self.reopen(child)
        elif self.cost_weight and cost < self.nodes.costs[child]:
            self.nodes.link(child, parent, operator, cost)
            self.reopen(child)

    @cython.nogil
    def is_exhausted(self) -> cython.bint:
        if not self.open.all.size:
            if not self.cost_weight and self.bound != UNBOUNDED:
                self.complete = False  # It never reopened, so it may have cut paths too early.
            return True
        if self.proves:
            self.least_open = max(self.least_open, self.open.all.least_key() // self.cost_weight)
            self.lower_bound = min(self.least_open, self.least_cut)
        return self.least_open >= self.bound

    @cython.nogil
    def close(self, node: cython.int) -> cython.bint:
        """Moves the cursor to the node. False if it is closed, or must wait after all."""
        self.meter.spend(POP_WORK)
        if self.closed.has(node) or self.is_hopeless(node):
            return False
        self.nodes.load(node, self.state)
        if self.heuristic is not None and self.heuristic.improves:
            estimate = self.heuristic.evaluate(self.state)
            if estimate == DEAD_END or estimate > self.estimates[node]:
                self.estimates[node] = estimate
                self.reopen(node)
                return False
        self.closed.add(node)
        self.show(self.nodes, node, self.shown_estimate(node))
        return True

    @cython.nogil
    def ends_plan(self, node: cython.int) -> cython.bint:
        return self.state.satisfies(self.problem.goal)

    @cython.nogil
    def expand(self, node: cython.int) -> None:
        self.successors.start()

    @cython.nogil
    def evaluate(self, node: cython.int) -> None:
        """Gives a new node its estimate."""
        if self.heuristic is not None:
            self.nodes.load(node, self.spare)
            self.estimates.push(self.heuristic.evaluate(self.spare))
            self.note_estimate(self.estimates[node])

    @cython.nogil
    def reopen(self, node: cython.int) -> None:
        self.closed.make_room(node + 1)
        self.closed.remove(node)
        if not self.is_hopeless(node):
            self.push(node, self.nodes.costs[node], self.estimate(node))

    @cython.nogil
    def push(self, node: cython.int, cost: cython.longlong, estimate: cython.longlong) -> None:
        key = weighted_sum(self.cost_weight, cost, self.estimate_weight, estimate)
        self.open.all.push(key, estimate, node)

    @cython.nogil
    def is_hopeless(self, node: cython.int) -> cython.bint:
        """Whether no plan below the bound passes through it."""
        estimate = self.estimate(node)
        return estimate == DEAD_END or (
            self.admissible and self.nodes.costs[node] + estimate >= self.bound
        )

    @cython.nogil
    def estimate(self, node: cython.int) -> cython.longlong:
        return 0 if self.heuristic is None else self.estimates[node]

    @cython.nogil
    def shown_estimate(self, node: cython.int) -> cython.longlong:
        """An estimate of steps would be misread as one of costs."""
        return (
            NONE if self.heuristic is None or self.successors.unit_costs else self.estimates[node]
        )

    def show_waiting(self, spare: Cursor, show: Callable[[], object]) -> None:
        for node in dict.fromkeys(self.open.all.tolist()):
            if not self.closed.has(node):
                self.nodes.load(node, spare)
                show()
