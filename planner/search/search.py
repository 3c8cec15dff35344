"""What all searches share: they do a bounded amount of work, and can then be resumed."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.model.errors import unsupported
from planner.spaces.ground import Space, State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from planner.model.results import State as Described

RUNNING = 0
FOUND = 1
EXHAUSTED = 2

UNBOUNDED = 2_305_843_009_213_693_952  # 2**61: more than any plan may cost.


@cython.final
@cython.cclass
class Nodes:
    """The states that a search has met, each stored once, with the best known path to it."""

    states: Rows
    parents: Ints
    operators: Ints
    costs: Longs

    def __init__(self, state: State) -> None:
        self.states = Rows(state.layout.width, state.meter)
        self.parents, self.operators, self.costs = Ints(1, NONE), Ints(1, NONE), Longs(1)
        self.states.insert(state.words)

    @cython.cfunc
    @cython.nogil
    def link(
        self, node: cython.int, parent: cython.int, operator: cython.int, cost: cython.longlong
    ) -> None:
        """Records the path to a node, which may be the next new one."""
        if cost >> 60:
            with cython.gil:
                raise unsupported("numeric overflow: a plan's cost needs more than 60 bits")
        if node == self.parents.size:
            self.parents.push(parent)
            self.operators.push(operator)
            self.costs.push(cost)
        else:
            self.parents[node], self.operators[node] = parent, operator
            self.costs[node] = cost

    @cython.ccall
    @cython.nogil
    def load(self, node: cython.int, state: State) -> None:
        state.load(self.states.cells.data, node * self.states.width)
        state.node, state.parent = node, self.parents[node]

    @cython.ccall
    @cython.nogil
    def path(self, node: cython.int, operators: Ints) -> None:
        operators.clear()
        while self.parents[node] != NONE:
            operators.push(self.operators[node])
            node = self.parents[node]
        operators.reverse()


@cython.cclass
class Search:
    """A subclass defines `step`. It looks only for plans that cost less than `bound`.

    An observer is called as each state is tested, with its depth, its cost and its estimate or
    None. The cursor `state` is on it then.
    """

    state: State
    meter: Meter
    plan: Ints  # After FOUND.
    bound: cython.longlong
    complete: cython.bint  # EXHAUSTED proves that no plan is below the bound.
    lower_bound: cython.longlong  # No plan that is below the bound costs less.
    best_estimate: cython.longlong  # NONE until there is one.
    expanded: cython.longlong
    generated: cython.longlong
    evaluated: cython.longlong
    counted: dict[str, int]  # How much of these three counts its run has added to its own.
    observed: cython.bint
    observer: Callable[[int, int, int | None], object]

    def __init__(self, space: Space, meter: Meter) -> None:
        self.state, self.meter, self.plan = State(space, meter), meter, Ints()
        self.bound, self.complete = UNBOUNDED, True
        self.lower_bound, self.best_estimate = 0, NONE
        self.expanded = self.generated = self.evaluated = 0
        self.counted, self.observed = {}, False

    def observe(self, observer: Callable[[int, int, int | None], object]) -> None:
        self.observer, self.observed = observer, True

    def tested_path(self) -> Ints | None:
        """For an observer: the operators that lead from the start to the state, if any do."""
        return self.plan

    def describe_waiting(self, describe: Callable[[State], Described]) -> list[Described]:
        """For an observer: the states on the open list, next first."""
        return []

    def advance(self, work: cython.longlong) -> int:
        """Goes on for about this much work, without the GIL."""
        deadline = self.meter.work + work
        outcome: cython.int = RUNNING
        with cython.nogil:
            while outcome == RUNNING and self.meter.work < deadline:
                outcome = self.step()
        return outcome

    @cython.cfunc
    @cython.nogil
    def step(self) -> cython.int:
        return EXHAUSTED

    @cython.cfunc
    @cython.nogil
    def note_estimate(self, estimate: cython.longlong) -> cython.bint:
        """Counts an evaluation, and tells whether it is the lowest yet."""
        self.evaluated += 1
        if estimate < 0 or 0 <= self.best_estimate <= estimate:
            return False
        self.best_estimate = estimate
        return True


@cython.cfunc
@cython.nogil
def priority(
    cost_weight: cython.longlong,
    cost: cython.longlong,
    estimate_weight: cython.longlong,
    estimate: cython.longlong,
) -> cython.longlong:
    """The weighted sum, which stops growing before it could overflow."""
    if 1.0 * cost_weight * cost + 1.0 * estimate_weight * estimate > 4e18:
        return cython.cast(cython.longlong, 1) << 61
    return cost_weight * cost + estimate_weight * estimate
