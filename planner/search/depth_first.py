"""Depth-first search, in one pass or in passes under a rising threshold.

A pass goes below a state only if its cost plus its estimate is within the threshold, and the next
threshold is the least that was exceeded. That is IDA*, and with no estimate, iterative deepening
(Korf 1985). If the estimate is admissible, plans come cheapest first. After a plan the search can
go on to the next. Memory is linear in the depth, and with the path check it ends on a finite task.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.heuristics.heuristic import DEAD_END, Heuristic
from planner.model.errors import unsupported
from planner.search.search import EXHAUSTED, FOUND, RUNNING, UNBOUNDED, Search
from planner.search.trail import Memory, Path
from planner.spaces.ground import Space, State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from planner.model.results import State as Described


@cython.final
@cython.cclass
class DepthFirst(Search):
    """Finds the plans of `shortest` to `longest` steps, trying operators in the domain's order.

    With `by_depth` each step counts as 1, and the heuristic must not overestimate the steps left.
    It stays `complete` until it passes a goal or cuts a path for its length.
    """

    heuristic: Heuristic | None
    shortest: cython.int
    longest: cython.int
    by_depth: cython.bint
    checks_path: cython.bint
    memory: Memory
    deepens: cython.bint
    stops_deepening: cython.bint  # No pass follows one that has found a plan.
    only_counts: cython.bint  # It does not stop at a plan.
    count: cython.longlong

    threshold: cython.longlong
    last_threshold: cython.longlong  # What lies within it, an earlier pass has found.
    next_threshold: cython.longlong
    floor: (
        cython.longlong
    )  # No plan that is still to come costs less, if the estimate is admissible.
    # The threshold rises by at least this part of itself. Plans of a pass then come in any order.
    growth: cython.double

    path: Path
    costs: Longs  # Per depth, as are the next three.
    peaks: Longs  # The highest cost plus estimate on the way.
    counts: Longs  # `count` on entry.
    starts: Ints  # Where its operators start in `untried`.
    untried: Ints
    applicable: Ints
    loaded: cython.int  # The depth that the cursor is at, or NONE.
    fresh: cython.bint  # The last state of the path is still to be expanded.
    spare: State

    def __init__(
        self,
        space: Space,
        meter: Meter,
        lengths: tuple[int, int],
        heuristic: Heuristic | None = None,
        by_depth: bool = False,
        deepens: bool = False,
    ) -> None:
        Search.__init__(self, space, meter)
        self.shortest, self.longest = lengths
        self.heuristic, self.by_depth, self.deepens = heuristic, by_depth, deepens
        self.checks_path, self.memory, self.only_counts, self.count = True, Memory(), False, 0
        self.threshold, self.next_threshold = NONE, 0 if deepens else UNBOUNDED - 1
        self.floor, self.growth = 0, 0
        self.path, self.spare = Path(space.layout.width), State(space, meter)
        self.costs, self.peaks, self.counts = Longs(), Longs(), Longs()
        self.starts, self.untried, self.applicable = Ints(), Ints(), Ints()
        self.loaded, self.fresh, self.stops_deepening = NONE, False, False

    @cython.cfunc
    @cython.nogil
    def step(self) -> cython.int:
        depth = self.starts.size - 1
        if depth < 0:
            return self._begin_pass()
        if self.fresh:
            self._expand(depth)
        self.meter.spend(20 + 3 * self.path.width)
        if self.untried.size == self.starts[depth]:
            self._leave(depth)
            return RUNNING
        if self.loaded != depth:
            self.state.load(self.path.cells.data, depth * self.path.width)
            self.loaded = depth
        operator = self.untried.pop()
        cost = self.costs[depth] + (1 if self.by_depth else self.state.cost(operator))
        if cost >> 60:
            with cython.gil:
                raise unsupported("numeric overflow: a path's cost needs more than 60 bits")
        self.state.apply(operator)
        self.plan.size = depth
        self.plan.push(operator)
        return self._try_child(cost, self.peaks[depth])

    @cython.cfunc
    @cython.nogil
    def _begin_pass(self) -> cython.int:
        if self.next_threshold >= self.bound or (self.stops_deepening and self.count):
            return EXHAUSTED
        self.last_threshold, self.floor = self.threshold, self.next_threshold
        stride = cython.cast(cython.longlong, self.growth * self.floor)
        self.threshold = min(self.floor + stride, self.bound - 1)
        self.next_threshold = self.bound
        if self.deepens and self.complete and not self.by_depth:
            if self.heuristic is None or self.heuristic.admissible:
                self.lower_bound = self.floor
        self.state.child.assign(self.state.initial)
        self.plan.clear()
        return self._try_child(0, 0)

    @cython.cfunc
    @cython.nogil
    def _try_child(self, cost: cython.longlong, peak: cython.longlong) -> cython.int:
        """Goes down to `state.child`, to which `plan` leads, unless it is ruled out."""
        depth = self.plan.size
        if self.checks_path and self.path.depth_of(self.state.child) != NONE:
            return RUNNING
        if self.memory.excludes(self.state.child, depth):
            return RUNNING
        estimate: cython.longlong = 0
        if self.heuristic is not None:
            self._load_child(depth)
            estimate = self.heuristic.evaluate(self.state)
            self.note_estimate(estimate)
            if estimate == DEAD_END:
                return RUNNING
        if depth + (estimate if self.by_depth else 0) > self.longest:
            self.complete = False
            return RUNNING
        if cost + estimate > self.threshold:
            self.next_threshold = min(self.next_threshold, cost + estimate)
            return RUNNING
        if self.heuristic is None:
            self._load_child(depth)
        self._enter(cost, max(peak, cost + estimate))
        if self.observed:
            with cython.gil:
                self._report(cost, estimate)
        if not self.state.is_goal():
            return RUNNING
        self.complete = False
        if depth < self.shortest or self.peaks[depth] <= self.last_threshold:
            return RUNNING
        self.count += 1
        return RUNNING if self.only_counts else FOUND

    @cython.cfunc
    @cython.nogil
    def _load_child(self, depth: cython.int) -> None:
        self.state.load(self.state.child.data, 0)
        self.state.node, self.state.parent, self.loaded = depth, depth - 1, NONE

    @cython.cfunc
    @cython.nogil
    def _enter(self, cost: cython.longlong, peak: cython.longlong) -> None:
        self.loaded, self.fresh = self.starts.size, True
        self.memory.note_entry(self.state.words, self.loaded)
        self.path.push(self.state.words, self.meter)
        self.costs.push(cost)
        self.peaks.push(peak)
        self.counts.push(self.count)
        self.starts.push(self.untried.size)

    @cython.cfunc
    @cython.nogil
    def _expand(self, depth: cython.int) -> None:
        self.fresh = False
        if depth == self.longest and not self.complete:
            return  # All its successors would be cut, and that one is cut is known already.
        self.state.find_applicable(self.applicable)
        self.applicable.sort()
        self.applicable.reverse()
        self.untried.extend(self.applicable)
        self.expanded += 1
        self.generated += self.applicable.size

    @cython.cfunc
    @cython.nogil
    def _leave(self, depth: cython.int) -> None:
        if self.count == self.counts[depth]:
            self.memory.note_failure(self.path, depth)
        self.path.pop()
        self.costs.size = self.peaks.size = self.counts.size = self.starts.size = depth

    def _report(self, cost: int, estimate: int) -> None:
        if self.by_depth:
            self.observer(self.plan.size, self.spare.cost_of_plan(self.plan), None)
        else:
            self.observer(self.plan.size, cost, None if self.heuristic is None else estimate)

    def describe_waiting(self, describe: Callable[[State], Described]) -> list[Described]:
        described = []
        depth: cython.int
        for depth in range(self.starts.size - 2, -1, -1):
            for i in range(self.starts[depth + 1] - 1, self.starts[depth] - 1, -1):
                self.spare.load(self.path.cells.data, depth * self.path.width)
                self.spare.step(self.untried[i])
                if not (self.checks_path and 0 <= self.path.depth_of(self.spare.words) <= depth):
                    if not self.memory.excludes(self.spare.words, depth + 1):
                        described.append(describe(self.spare))
        return described
