"""What all searches share: the way to expand a state, and doing their work a slice at a time."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.model.errors import unsupported
from planner.spaces.space import Cursor, DeadEnds, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# What a step of a search comes to.
RUNNING = 0
FOUND = 1
EXHAUSTED = 2

UNBOUNDED = 1 << 61  # More than any plan may cost.
MAX_PATH_COST = 1 << 60  # So that a cost and an estimate can still be added.
ANY_LENGTH = 0x7FFFFFFF
SUCCESSOR_WORK = 5  # Making one. The table that it goes into charges much more.


@cython.cclass
class OperatorPruning:
    """Cuts down the operators that a state is expanded with. By itself, it keeps them all."""

    @cython.nogil
    def prune(self, state: Cursor, operators: Ints) -> None:
        pass


@cython.cclass
class Successors:
    """Expands the state that a cursor is on:

        successors.start()
        while successors.advance():
            ...  # `operator` leads to `state.child`, for `cost`

    A search that puts successors off keeps `operators` after `start`, and calls `take` later.
    """

    state: Cursor
    pruning: OperatorPruning | None
    dead_ends: DeadEnds  # These get no successors.
    in_domain_order: cython.bint  # Sorting takes time, but lets a trace be worked out by hand.
    unit_costs: cython.bint
    operators: Ints
    taken: cython.int  # How many of those `advance` has given.
    operator: cython.int
    cost: cython.longlong
    expanded: cython.longlong
    generated: cython.longlong

    def __init__(
        self,
        state: Cursor,
        *,
        pruning: OperatorPruning | None = None,
        in_domain_order: bool = False,
        unit_costs: bool = False,
    ) -> None:
        self.state, self.pruning, self.operators, self.taken = state, pruning, Ints(), 0
        self.in_domain_order, self.unit_costs = in_domain_order, unit_costs
        self.expanded = self.generated = 0
        self.dead_ends = DeadEnds()

    @cython.ccall
    @cython.nogil
    def start(self) -> None:
        if self.dead_ends.include(self.state):
            self.operators.clear()
        else:
            self.state.find_applicable(self.operators)
        if self.pruning is not None:
            self.pruning.prune(self.state, self.operators)
        if self.in_domain_order:
            self.operators.sort()
        self.taken = 0
        self.expanded += 1
        self.generated += self.operators.size

    @cython.inline
    @cython.nogil
    def are_left(self) -> cython.bint:
        return self.taken < self.operators.size

    @cython.ccall
    @cython.inline
    @cython.nogil
    def advance(self) -> cython.bint:
        if not self.are_left():
            return False
        self.taken += 1
        self.take(self.operators[self.taken - 1])
        return True

    @cython.inline
    @cython.nogil
    def take(self, operator: cython.int) -> None:
        self.operator = operator
        self.cost = 1 if self.unit_costs else self.state.cost(operator)
        self.state.apply(operator)
        self.state.meter.spend(SUCCESSOR_WORK)


@cython.cclass
class Nodes:
    """The states that a search has met, each stored once, with the best known path to it.

    A node is a state's number, and the start is node 0. A subclass may merge states or split them.
    """

    states: Rows
    parents: Ints  # Per node, as are the next two.
    operators: Ints
    costs: Longs

    def __init__(self, start: Ints, meter: Meter) -> None:
        self.states = Rows(start.size, meter)
        self.parents, self.operators, self.costs = Ints(1, NONE), Ints(1, NONE), Longs(1)
        self.states.insert(start)

    @cython.nogil
    def add(self, words: Ints) -> cython.int:
        """The node of a packed state."""
        return self.with_room(self.states.insert(words))

    @cython.nogil
    def with_room(self, node: cython.int) -> cython.int:
        if node == self.costs.size:
            self.parents.push(NONE)
            self.operators.push(NONE)
            self.costs.push(UNBOUNDED)
        return node

    @cython.nogil
    def is_new(self, node: cython.int) -> cython.bint:
        """Whether no path has been linked to it."""
        return self.costs[node] == UNBOUNDED

    @cython.nogil
    def link(
        self, node: cython.int, parent: cython.int, operator: cython.int, cost: cython.longlong
    ) -> None:
        self.parents[node], self.operators[node] = parent, operator
        self.costs[node] = within_limit(cost)

    @cython.ccall
    @cython.nogil
    def load(self, node: cython.int, state: Cursor) -> None:
        state.load_row(self.states, node)
        state.node, state.parent = node, self.parents[node]

    @cython.ccall
    @cython.nogil
    def find_path(self, node: cython.int, operators: Ints) -> None:
        operators.clear()
        while self.parents[node] != NONE:
            operators.push(self.operators[node])
            node = self.parents[node]
        operators.reverse()


@cython.cclass
class Search:
    """A subclass defines `step`. It looks only for plans that cost less than `bound`."""

    problem: Problem
    meter: Meter
    state: Cursor  # On the state that is being tested or expanded.
    successors: Successors
    plan: Ints  # After FOUND. For the observer, the path to `state`.
    bound: cython.longlong
    complete: cython.bint  # EXHAUSTED proves that no plan is below the bound.
    lower_bound: cython.longlong  # No plan that is below the bound costs less.
    best_estimate: cython.longlong  # NONE until there is one.
    evaluated: cython.longlong
    slice_end: cython.longlong  # The meter's reading at which `advance` returns.
    # If it is set, it is called as each state is tested, with the state's estimate or None.
    observer: Callable[[int | None], object] | None

    def __init__(
        self,
        problem: Problem,
        meter: Meter,
        *,
        complete: bool,
        pruning: OperatorPruning | None = None,
        in_domain_order: bool = False,
        unit_costs: bool = False,
    ) -> None:
        self.problem, self.meter = problem, meter
        self.state, self.plan = problem.cursor(meter), Ints()
        self.successors = Successors(
            self.state, pruning=pruning, in_domain_order=in_domain_order, unit_costs=unit_costs
        )
        self.bound, self.complete, self.lower_bound = UNBOUNDED, complete, 0
        self.best_estimate, self.evaluated, self.observer = NONE, 0, None

    def advance(self, work: cython.longlong) -> int:
        """Goes on for about this much work, without the GIL."""
        self.slice_end = self.meter.work + work
        self.successors.dead_ends = self.problem.dead_ends
        outcome: cython.int = RUNNING
        with cython.nogil:
            while outcome == RUNNING and self.meter.work < self.slice_end:
                outcome = self.step()
        self.problem.latest.assign(self.state.words)
        return outcome

    @cython.nogil
    def step(self) -> cython.int:
        return EXHAUSTED

    @cython.nogil
    def note_estimate(self, estimate: cython.longlong) -> cython.bint:
        """Counts an evaluation, and tells whether it is the lowest yet."""
        self.evaluated += 1
        if estimate < 0 or 0 <= self.best_estimate <= estimate:
            return False
        self.best_estimate = estimate
        return True

    @cython.nogil
    def show(self, nodes: Nodes, node: cython.int, estimate: cython.longlong) -> None:
        """Tells the observer, if any, of the node that the cursor is on. NONE is no estimate."""
        if self.observer is not None:
            nodes.find_path(node, self.plan)
            with cython.gil:
                self.observer(None if estimate == NONE else estimate)

    def tested_path(self) -> list[int]:
        """For the observer: the way from the start to the state that is being tested."""
        return self.plan.tolist()

    def show_waiting(self, spare: Cursor, show: Callable[[], object]) -> None:
        """For the observer: loads each state of the open list, next first, and calls `show`."""


@cython.inline
@cython.nogil
def within_limit(cost: cython.longlong) -> cython.longlong:
    if cost >= MAX_PATH_COST:
        refuse_path_cost()
    return cost


@cython.nogil
def refuse_path_cost() -> None:
    with cython.gil:
        raise unsupported("numeric overflow: a path's cost needs more than 60 bits")


@cython.inline
@cython.nogil
def weighted_sum(
    cost_weight: cython.longlong,
    cost: cython.longlong,
    estimate_weight: cython.longlong,
    estimate: cython.longlong,
) -> cython.longlong:
    """It stops growing before it could overflow."""
    if 1.0 * cost_weight * cost + 1.0 * estimate_weight * estimate > 4e18:
        return UNBOUNDED
    return cost_weight * cost + estimate_weight * estimate
