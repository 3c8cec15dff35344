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
from planner.search.depth_first_memory import Memory, PathStack
from planner.search.search import EXHAUSTED, FOUND, RUNNING, UNBOUNDED, Search, within_limit
from planner.spaces.space import Cursor, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

STEP_WORK = 15  # Each word of the state adds 3, for checking the path and storing it there.


@cython.cclass
class DepthFirstSearch(Search):
    """Finds the plans of `shortest` to `longest` steps, trying operators in the domain's order.

    With `unit_costs`, the heuristic must not overestimate the steps left. It stays `complete`
    until it passes a goal or cuts a path for its length.
    """

    heuristic: Heuristic | None
    shortest: cython.int
    longest: cython.int
    checks_path: cython.bint
    memory: Memory
    deepens: cython.bint
    stops_deepening: cython.bint  # No pass follows one that has found a plan.
    only_counts: cython.bint  # It does not stop at a plan.
    count: cython.longlong

    threshold: cython.longlong
    last_threshold: cython.longlong  # What lies within it, an earlier pass has found.
    next_threshold: cython.longlong
    floor: cython.longlong  # With an admissible estimate, no plan that is to come costs less.
    # The threshold rises by at least this part of itself. Plans of a pass then come in any order.
    growth: cython.double

    path: PathStack
    costs: Longs  # Per depth, as are the next three.
    peaks: Longs  # The highest cost plus estimate on the way.
    counts: Longs  # `count` on entry.
    starts: Ints  # Where its operators start in `untried`.
    untried: Ints
    loaded: cython.int  # The depth that the cursor is at, or NONE.
    is_fresh: cython.bint  # The last state of the path is still to be expanded.

    def __init__(
        self,
        problem: Problem,
        meter: Meter,
        heuristic: Heuristic | None = None,
        *,
        lengths: tuple[int, int],
        unit_costs: bool = False,
        deepens: bool = False,
        least_cost: int = 0,
        growth: float = 0,
        checks_path: bool = True,
        memory: Memory | None = None,
        stops_deepening: bool = False,
        only_counts: bool = False,
    ) -> None:
        """The passes below `least_cost` are skipped, as no plan that is wanted costs less."""
        Search.__init__(
            self,
            problem,
            meter,
            complete=not least_cost,
            in_domain_order=True,
            unit_costs=unit_costs,
        )
        self.shortest, self.longest = lengths
        self.heuristic, self.deepens, self.stops_deepening = heuristic, deepens, stops_deepening
        self.checks_path, self.memory = checks_path, memory or Memory()
        self.only_counts, self.count = only_counts, 0
        self.threshold, self.floor, self.growth = NONE, 0, growth
        self.next_threshold = min(least_cost, UNBOUNDED - 1) if deepens else UNBOUNDED - 1
        self.costs, self.peaks, self.counts = Longs(), Longs(), Longs()
        self.path, self.starts, self.untried = PathStack(problem.space.width), Ints(), Ints()
        self.loaded, self.is_fresh = NONE, False

    @cython.nogil
    def step(self) -> cython.int:
        depth = self.starts.size - 1
        if depth < 0:
            return self._begin_pass()
        if self.is_fresh:
            self._expand(depth)
        self.meter.spend(STEP_WORK + 3 * self.path.width)
        if self.untried.size == self.starts[depth]:
            self._leave(depth)
            return RUNNING
        if self.loaded != depth:
            self.state.load_from(self.path.cells, depth * self.path.width)
            self.loaded = depth
        self.successors.take(self.untried.pop())
        self.plan.truncate(depth)
        self.plan.push(self.successors.operator)
        cost = within_limit(self.costs[depth] + self.successors.cost)
        return self._try_child(cost, self.peaks[depth])

    @cython.nogil
    def _begin_pass(self) -> cython.int:
        if self.next_threshold >= self.bound or (self.stops_deepening and self.count):
            return EXHAUSTED
        self.last_threshold, self.floor = self.threshold, self.next_threshold
        stride = cython.cast(cython.longlong, self.growth * self.floor)
        self.threshold = min(self.floor + stride, self.bound - 1)
        self.next_threshold = self.bound
        if self.deepens and self.complete and not self.successors.unit_costs:
            if self.heuristic is None or self.heuristic.admissible:
                self.lower_bound = self.floor
        self.state.child.assign(self.problem.start)
        self.plan.clear()
        return self._try_child(0, 0)

    @cython.nogil
    def _try_child(self, cost: cython.longlong, peak: cython.longlong) -> cython.int:
        """Goes down to `state.child`, to which `plan` leads, unless it is ruled out."""
        depth = self.plan.size
        if self._is_ruled_out(self.state.child, depth):
            return RUNNING
        estimate: cython.longlong = 0
        if self.heuristic is not None:
            self._load_child(depth)
            estimate = self.heuristic.evaluate(self.state)
            self.note_estimate(estimate)
            if estimate == DEAD_END:
                return RUNNING
        if depth + (estimate if self.successors.unit_costs else 0) > self.longest:
            self.complete = False
            return RUNNING
        if cost + estimate > self.threshold:
            self.next_threshold = min(self.next_threshold, cost + estimate)
            return RUNNING
        if self.heuristic is None:
            self._load_child(depth)
        self._enter(cost, max(peak, cost + estimate))
        if self.observer is not None:
            with cython.gil:
                is_of_costs = self.heuristic is not None and not self.successors.unit_costs
                self.observer(estimate if is_of_costs else None)
        if not self.state.satisfies(self.problem.goal):
            return RUNNING
        self.complete = False
        if depth < self.shortest or self.peaks[depth] <= self.last_threshold:
            return RUNNING
        self.count += 1
        return RUNNING if self.only_counts else FOUND

    @cython.nogil
    def _is_ruled_out(self, words: Ints, depth: cython.int) -> cython.bint:
        if self.checks_path and 0 <= self.path.depth_of(words) < depth:
            return True
        return self.memory.excludes(words, depth)

    @cython.nogil
    def _load_child(self, depth: cython.int) -> None:
        self.state.load(self.state.child)
        self.state.node, self.state.parent, self.loaded = depth, depth - 1, NONE

    @cython.nogil
    def _enter(self, cost: cython.longlong, peak: cython.longlong) -> None:
        self.loaded, self.is_fresh = self.starts.size, True
        self.memory.note_entry(self.state.words, self.loaded)
        self.path.push(self.state.words, self.meter)
        self.costs.push(cost)
        self.peaks.push(peak)
        self.counts.push(self.count)
        self.starts.push(self.untried.size)

    @cython.nogil
    def _expand(self, depth: cython.int) -> None:
        self.is_fresh = False
        if depth == self.longest and not self.complete:
            return  # All its successors would be cut, and that one is cut is known already.
        self.successors.start()
        self.successors.operators.reverse()
        self.untried.extend(self.successors.operators)

    @cython.nogil
    def _leave(self, depth: cython.int) -> None:
        if self.count == self.counts[depth]:
            self.memory.note_failure(self.path, depth)
        self.path.pop()
        self.costs.truncate(depth)
        self.peaks.truncate(depth)
        self.counts.truncate(depth)
        self.starts.truncate(depth)

    def show_waiting(self, spare: Cursor, show: Callable[[], object]) -> None:
        depth: cython.int
        for depth in range(self.starts.size - 2, -1, -1):
            for position in range(self.starts[depth + 1] - 1, self.starts[depth] - 1, -1):
                spare.load_from(self.path.cells, depth * self.path.width)
                spare.step(self.untried[position])
                if not self._is_ruled_out(spare.words, depth + 1):
                    show()
