"""Best-first search for plans of a bounded length.

A node is a state at a depth, since a state that is reached again by a longer or a shorter way may
be needed again. Each state is still stored and evaluated once. The priority is that of `BestFirst`,
so under the same conditions the first plan is the cheapest of those that have a fitting length.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.containers.queues import BucketQueue
from planner.containers.tables import Rows
from planner.heuristics.heuristic import DEAD_END, Heuristic
from planner.search.search import (
    EXHAUSTED,
    FOUND,
    RUNNING,
    UNBOUNDED,
    Nodes,
    Search,
    priority,
)
from planner.spaces.ground import Space, State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from planner.model.results import State as Described

ANY_LENGTH = 0x7FFFFFFF

# A node's status.
NEW = 0
CLOSED = 1
REOPENED = 2


@cython.cclass
class Layered(Search):
    """Finds a plan of `shortest` to `longest` steps. With no bound, every node is at depth 0.

    With `by_depth` each step counts as 1, for the heuristic too. It stays `complete` until it
    turns a path down for its length.
    """

    heuristic: Heuristic | None
    cost_weight: cython.longlong
    estimate_weight: cython.longlong
    by_depth: cython.bint
    shortest: cython.int
    longest: cython.int
    least_step: cython.longlong  # What an operator costs at least,
    greatest_step: cython.longlong  # and at most. Both are 0 with no admissible heuristic.
    proves: cython.bint  # The priority is a lower bound on the cost of a plan.
    least_cut: cython.longlong  # No plan that was turned down costs less.
    drops_dominated: cython.bint

    states: Rows
    estimates: Longs  # Per state, as is the next.
    newest: Ints  # Its last node, or NONE.
    nodes: Nodes  # Its rows are pairs of a state's number and a depth.
    older: Ints  # Per node, the one before it that has the same state.
    statuses: Ints
    open: BucketQueue
    pair: Ints
    applicable: Ints
    successor: State

    def __init__(
        self,
        space: Space,
        meter: Meter,
        lengths: tuple[int, int],
        heuristic: Heuristic | None = None,
        cost_weight: int = 1,
        estimate_weight: int = 1,
        by_depth: bool = False,
    ) -> None:
        Search.__init__(self, space, meter)
        self.shortest, self.longest = lengths
        self.heuristic, self.by_depth = heuristic, by_depth
        self.cost_weight, self.estimate_weight = cost_weight, estimate_weight
        self.least_step = self.greatest_step = 0
        if heuristic is not None and heuristic.admissible and not heuristic.sees_exact_costs:
            self._measure_steps()
        self.proves = cost_weight == estimate_weight and not (by_depth or self.shortest)
        self.proves = self.proves and (heuristic is None or heuristic.admissible)
        self.least_cut, self.drops_dominated = UNBOUNDED, not self.shortest
        self.states, self.estimates, self.newest = Rows(space.layout.width, meter), Longs(), Ints()
        self.nodes, self.older, self.statuses = Nodes(self.state), Ints(), Ints()
        self.nodes.states = Rows(2, meter)
        self.open, self.pair, self.applicable = BucketQueue(), Ints(2), Ints()
        self.successor = State(space, meter)
        self._reach(self._number(self.state.words, NONE), 0, NONE, NONE, 0)

    @cython.cfunc
    def _measure_steps(self) -> None:
        self.least_step = 1 if self.by_depth else UNBOUNDED * bool(self.state.operators.count)
        self.greatest_step = 1
        operators = self.state.operators
        for operator in range(0 if self.by_depth else operators.count):
            self.least_step = min(self.least_step, operators.costs[operator])
            self.greatest_step = max(self.greatest_step, operators.costs[operator])

    @cython.cfunc
    @cython.nogil
    def step(self) -> cython.int:
        if not self.open.size:
            return EXHAUSTED
        node = self.select()
        if node == NONE:
            return RUNNING
        if self.ends_plan(node):
            self.nodes.path(node, self.plan)
            return FOUND
        self.expand(node)
        return RUNNING

    @cython.cfunc
    @cython.nogil
    def select(self) -> cython.int:
        """Moves the cursor to the next node of the open list. NONE if that entry is stale."""
        if self.proves:
            least = min(self.open.least_key() // self.cost_weight, self.least_cut)
            self.lower_bound = max(self.lower_bound, least)
        node = self.take()
        self.meter.spend(10)
        if self.statuses[node] == CLOSED:
            return NONE
        self.load(node, self.state)
        if self.observed:
            with cython.gil:
                self._report(node)
        return node

    @cython.cfunc
    @cython.nogil
    def ends_plan(self, node: cython.int) -> cython.bint:
        if not self.state.is_goal():
            return False
        self._cut(self.nodes.costs[node])
        return self._depth(node) >= self.shortest

    @cython.cfunc
    @cython.nogil
    def expand(self, node: cython.int) -> None:
        is_new: cython.bint = self.statuses[node] == NEW
        self.statuses[node] = CLOSED
        self.state.find_applicable(self.applicable)
        self.applicable.sort()
        self.expanded += 1
        self.generated += self.applicable.size
        depth: cython.int = 0 if self.longest == ANY_LENGTH else self._depth(node) + 1
        for i in range(self.applicable.size):
            operator = self.applicable[i]
            cost = 1 if self.by_depth else self.state.cost(operator)
            self.state.apply(operator)
            self.meter.spend(50 + 2 * self.states.width)
            number = self._number(self.state.child, self.nodes.states.cells[2 * node])
            child = self._reach(number, depth, node, operator, self.nodes.costs[node] + cost)
            if is_new and child != NONE:
                self.note_edge(node, operator, child)

    @cython.cfunc
    @cython.nogil
    def take(self) -> cython.int:
        return self.open.pop()

    @cython.cfunc
    @cython.nogil
    def put(self, node: cython.int, key: cython.longlong, estimate: cython.longlong) -> None:
        self.open.push(key, estimate, node)

    @cython.cfunc
    @cython.nogil
    def least_cost(self, node: cython.int) -> cython.longlong:
        """Its cost plus its estimate."""
        number = self.nodes.states.cells[2 * node]
        return self.nodes.costs[node] + self.estimates[number]

    @cython.cfunc
    @cython.nogil
    def note_edge(self, source: cython.int, operator: cython.int, target: cython.int) -> None:
        """Hears once of each edge between nodes."""

    @cython.cfunc
    @cython.nogil
    def _number(self, words: Ints, parent: cython.int) -> cython.int:
        number = self.states.insert(words)
        if number == self.newest.size:
            self.newest.push(NONE)
            self.estimates.push(0)
            if self.heuristic is not None:
                self.successor.load(words.data, 0)
                self.successor.node, self.successor.parent = number, parent
                self.estimates[number] = self.heuristic.evaluate(self.successor)
                self.note_estimate(self.estimates[number])
        return number

    @cython.cfunc
    @cython.nogil
    def _reach(
        self,
        number: cython.int,
        depth: cython.int,
        parent: cython.int,
        operator: cython.int,
        cost: cython.longlong,
    ) -> cython.int:
        """Opens the state's node at this depth if this way is its best. NONE if it has none."""
        estimate = self.estimates[number]
        if estimate == DEAD_END or (self.drops_dominated and self._dominated(number, depth, cost)):
            return NONE
        steps = (
            (estimate + self.greatest_step - 1) // self.greatest_step if self.greatest_step else 0
        )
        if self.longest != ANY_LENGTH and depth + steps > self.longest:
            self._cut(cost + estimate)
            return NONE
        self.pair[0], self.pair[1] = number, depth
        node = self.nodes.states.insert(self.pair)
        if node == self.statuses.size:
            self.statuses.push(NEW)
            self.older.push(self.newest[number])
            self.newest[number] = node
        elif not self.cost_weight or cost >= self.nodes.costs[node]:
            return node
        elif self.statuses[node] == CLOSED:
            self.statuses[node] = REOPENED
        self.nodes.link(node, parent, operator, cost)
        left = estimate
        if self.cost_weight and depth < self.shortest:
            left = max(left, priority(self.shortest - depth, self.least_step, 0, 0))
        self.put(node, priority(self.cost_weight, cost, self.estimate_weight, left), estimate)
        return node

    @cython.cfunc
    @cython.nogil
    def _dominated(
        self, number: cython.int, depth: cython.int, cost: cython.longlong
    ) -> cython.bint:
        node = self.newest[number]
        while node != NONE:
            if self._depth(node) <= depth:
                if not self.cost_weight or self.nodes.costs[node] <= cost:
                    return True
            node = self.older[node]
            self.meter.spend(5)
        return False

    @cython.cfunc
    @cython.nogil
    def _cut(self, cost: cython.longlong) -> None:
        self.complete, self.least_cut = False, min(self.least_cut, cost)

    @cython.cfunc
    @cython.nogil
    def _depth(self, node: cython.int) -> cython.int:
        return self.nodes.states.cells[2 * node + 1]

    @cython.cfunc
    @cython.nogil
    def load(self, node: cython.int, state: State) -> None:
        number = self.nodes.states.cells[2 * node]
        state.load(self.states.cells.data, number * self.states.width)

    def _report(self, node: cython.int) -> None:
        self.nodes.path(node, self.plan)
        estimate: int | None = None
        if self.heuristic is not None and not self.by_depth:
            estimate = self.estimates[self.nodes.states.cells[2 * node]]
        self.observer(self.plan.size, self.successor.cost_of_plan(self.plan), estimate)

    def describe_waiting(self, describe: Callable[[State], Described]) -> list[Described]:
        described = []
        for node in dict.fromkeys(self.open.tolist()):
            if self.statuses[node] != CLOSED:
                self.load(node, self.successor)
                described.append(describe(self.successor))
        return described
