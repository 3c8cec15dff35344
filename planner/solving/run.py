"""One run on one task: what its searches share, and what they have proved."""

from __future__ import annotations

from _thread import get_ident

from planner.containers.arrays import ints
from planner.containers.meter import Meter
from planner.grounding.ground import ground
from planner.grounding.metric import CostScale
from planner.model.results import Progress, Visit
from planner.search.search import EXHAUSTED, FOUND, UNBOUNDED, Search
from planner.solving.limits import Limits, memory_in_use
from planner.states.state import Space, State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Hashable
    from typing import Any, TypeAlias, TypeVar

    from planner.model.formulas import Number
    from planner.model.task import Task
    from planner.solving.options import Options

    T = TypeVar("T")
    # Gives each plan, as operators, and None between slices of work.
    Steps: TypeAlias = Generator[list[int] | None, None, None]

SLICE = 1 << 19
PROGRESS_PERIOD = 0.1
HOPELESS = 1 << 58  # The estimate of a state that is said, but not known, to be a dead end.


class Stopped(Exception):
    """Ends the work of a thread whose result is no longer wanted."""


class Run:
    """No plan costs less than `lower`, and the best one known costs `upper`.

    Both are in the ground task's integer costs. UNBOUNDED stands for no plan, so a search that
    runs out of states proves that the task is unsolvable and one that runs into the bound proves
    the best plan optimal, both by the same call.
    """

    def __init__(self, task: Task, options: Options) -> None:
        self.task, self.options = task, options
        self.limits = Limits(options.time_limit, options.memory_limit)
        self.meter = Meter(self.tick)
        self.lower, self.upper = 0, UNBOUNDED
        self.scale = CostScale()
        self.proved_by: dict[Meter | None, int] = {}
        self.best: list[int] | None = None
        self.count: int | None = None  # Of plans that were counted and not listed.
        self.trace: list[Visit] = []
        self.phase = "grounding"
        self.seconds: dict[str, float] = {}
        self.counts = {"expanded": 0, "generated": 0, "evaluated": 0}
        self.estimate: int | None = None
        self.stopping = False
        self._owner = get_ident()
        self._shared: dict[Hashable, Any] = {}
        self._next_progress = PROGRESS_PERIOD

    def prepare(
        self,
        keep_all_plans: bool,
        mutex_effort: int = 1,
        resolution: int = 1,
        tick: Callable[[], None] | None = None,
    ) -> None:
        self.ground = ground(
            self.task,
            tick or self.tick,
            keep_all_plans=keep_all_plans,
            mutex_effort=mutex_effort,
            resolution=resolution,
        )
        self.scale = self.ground.scale
        self.space = Space(self.ground, self.meter)
        self.cursor = State(self.space, Meter())
        self.seconds["ground"] = self.limits.elapsed()
        self.phase = "searching"

    def tick(self) -> None:
        if self.stopping and get_ident() != self._owner:
            raise Stopped
        self.limits.check()
        listener = self.options.on_progress
        if listener and self.limits.elapsed() > self._next_progress and get_ident() == self._owner:
            self._next_progress = self.limits.elapsed() + PROGRESS_PERIOD
            listener(self._progress())

    def release(self) -> None:
        """Meters point back at the run, so all that holds one would wait for the collector."""
        self.meter.tick = None
        self.proved_by.clear()
        self._shared.clear()
        for name in ("ground", "space", "cursor"):
            vars(self).pop(name, None)

    def shared(self, key: Hashable, build: Callable[[], T]) -> T:
        """Something that searches only read, built when the first one needs it."""
        if key not in self._shared:
            self._shared[key] = build()
        found: T = self._shared[key]
        return found

    def prove(self, lower: int, meter: Meter | None = None) -> None:
        """The meter tells a portfolio which member proved it."""
        self.proved_by[meter] = lower
        self.lower = max(self.lower, lower)

    def offer(self, plan: list[int]) -> bool:
        """Keeps the plan if it is the cheapest so far, and tells whether it is."""
        cost = self.cursor.cost_of_plan(ints(plan))
        if cost >= self.upper:
            return False
        self.upper, self.best = cost, plan
        return True

    @property
    def settled(self) -> bool:
        """Whether the best plan is proved cheapest, or it is proved that there is none."""
        return self.lower >= self.upper

    def follow(self, search: Search, budget: float = float("inf"), plans: float = 1) -> Steps:
        """Runs the search, under the best cost known, until it has so many plans or is done."""
        if self.options.observed:
            self._observe(search)
        deadline = search.meter.work + budget
        counted = dict.fromkeys(self.counts, 0)
        while search.meter.work < deadline and not self.settled:
            search.bound = self.upper
            try:
                outcome = search.advance(int(min(SLICE, deadline - search.meter.work)))
            finally:
                for name in counted:
                    self.counts[name] += getattr(search, name) - counted[name]
                    counted[name] = getattr(search, name)
            proved = outcome == EXHAUSTED and search.complete
            self.prove(
                search.bound if proved else min(search.lower_bound, search.bound), search.meter
            )
            self.estimate = search.best_estimate if search.best_estimate >= 0 else self.estimate
            if outcome == EXHAUSTED:
                return
            yield search.plan.tolist() if outcome == FOUND else None
            plans -= outcome == FOUND
            if not plans:
                return

    def report(self, visit: Visit) -> None:
        if self.options.trace:
            self.trace.append(visit)
        if self.options.observer is not None:
            self.options.observer(visit)
        self.tick()

    def lower_bound(self) -> Number | None:
        """What is proved of the cheapest plan's cost, in the metric's own terms."""
        if not 0 < self.lower < UNBOUNDED or self.scale.obstacle:
            return None
        return self.scale.metric(min(self.lower, self.upper))

    def _progress(self) -> Progress:
        searching = self.phase != "grounding"
        return Progress(
            self.phase,
            self.limits.elapsed(),
            self.counts["expanded"],
            memory_in_use(),
            None if self.estimate is None else self.scale.amount(self.estimate),
            self.lower_bound(),
            self.scale.metric(self.upper) if searching and self.best is not None else None,
        )

    def _observe(self, search: Search) -> None:
        from planner.states.describing import Describer

        describe = self.shared(Describer, lambda: Describer(self.ground)).describe
        options, amount = self.options, self.scale.amount

        def observer(depth: int, cost: int, estimate: int | None) -> None:
            visit = Visit(
                describe(search.state),
                depth,
                amount(cost),
                None if estimate is None or not 0 <= estimate < HOPELESS else amount(estimate),
                tuple(search.describe_waiting(describe)) if options.open_list else None,
            )
            self.report(visit)

        search.observe(observer)
