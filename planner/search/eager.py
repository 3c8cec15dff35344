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
    merges states, and `pruning` may leave successors out. A variant that may lose a plan says that
    it is not `complete`, and one with another key on the open list that it is not `keyed_by_f`.
    """

    heuristic: Heuristic | None
    cost_weight: cython.longlong
    estimate_weight: cython.longlong
    reopens: cython.bint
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
        complete: bool = True,
        keyed_by_f: bool = True,
    ) -> None:
        Search.__init__(
            self,
            problem,
            meter,
            complete=complete,
            pruning=pruning,
            in_domain_order=in_domain_order,
            unit_costs=unit_costs,
        )
        self.heuristic, self.spare = heuristic, problem.cursor(meter)
        self.cost_weight, self.estimate_weight = cost_weight, estimate_weight
        self.reopens = cost_weight > 0
        self.admissible = heuristic is None or heuristic.admissible
        is_astar = keyed_by_f and cost_weight == estimate_weight > 0
        self.proves = complete and is_astar and self.admissible and not unit_costs
        self.least_open, self.least_cut = 0, UNBOUNDED
        self.nodes = Nodes(problem.start, meter) if nodes is None else nodes
        # An estimate that improves was at its best for the newest states, so ties go to those.
        self.open = OpenList(newest_first=heuristic is not None and heuristic.improves)
        self.estimates, self.closed, self.node = Longs(), Bits(1), NONE
        self.evaluate(0)
        self.enqueue(0)

    @cython.nogil
    def step(self) -> cython.int:
        if self.successors.are_left():
            return self.reach_successors()
        if self.is_exhausted():
            return EXHAUSTED
        self.node = self.open.pop()
        if not self.visit(self.node):  # It is closed already, or hopeless.
            return RUNNING
        if self.ends_plan(self.node):
            self.nodes.find_path(self.node, self.plan)
            return FOUND
        self.start_expansion(self.node)
        return self.reach_successors()

    @cython.nogil
    def reach_successors(self) -> cython.int:
        """Thousands may take several slices of work, so that other searches get their turns."""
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
        if self.nodes.is_new(child):
            self.nodes.link(child, parent, operator, cost)
            self.evaluate(child)
            self.enqueue(child)
        elif self.reopens and cost < self.nodes.costs[child]:
            self.nodes.link(child, parent, operator, cost)
            self.enqueue(child)

    @cython.nogil
    def is_exhausted(self) -> cython.bint:
        """Whether no plan below the bound is left to find. It also raises the lower bound."""
        if not self.open.all.size:
            if not self.reopens and self.bound != UNBOUNDED:
                self.complete = False  # It never reopened, so it may have cut paths too early.
            return True
        if self.proves:
            self.least_open = max(self.least_open, self.open.all.least_key() // self.cost_weight)
            self.lower_bound = min(self.least_open, self.least_cut)
        return self.least_open >= self.bound

    @cython.nogil
    def visit(self, node: cython.int) -> cython.bint:
        """Closes the node and moves the cursor to it, unless it is not to be expanded now."""
        self.meter.spend(POP_WORK)
        if self.closed.has(node) or self.is_hopeless(node):
            return False
        self.nodes.load(node, self.state)
        if self.heuristic is not None and self.heuristic.improves:
            estimate = self.heuristic.evaluate(self.state)
            if estimate == DEAD_END or estimate > self.estimates[node]:
                self.estimates[node] = estimate
                self.enqueue(node)
                return False
        self.closed.add(node)
        self.show(self.nodes, node, self.shown_estimate(node))
        return True

    @cython.nogil
    def ends_plan(self, node: cython.int) -> cython.bint:
        return self.state.satisfies(self.problem.goal)

    @cython.nogil
    def start_expansion(self, node: cython.int) -> None:
        self.successors.start()

    @cython.nogil
    def evaluate(self, node: cython.int) -> None:
        """Gives a new node its estimate."""
        if self.heuristic is not None:
            self.nodes.load(node, self.spare)
            self.estimates.push(self.heuristic.evaluate(self.spare))
            self.note_estimate(self.estimates[node])

    @cython.nogil
    def enqueue(self, node: cython.int) -> None:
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
        is_shown: cython.bint = self.heuristic is not None and not self.successors.unit_costs
        return self.estimates[node] if is_shown else NONE

    def show_waiting(self, spare: Cursor, show: Callable[[], object]) -> None:
        for node in dict.fromkeys(self.open.all.tolist()):
            if not self.closed.has(node):
                self.nodes.load(node, spare)
                show()
