"""One run on one task: what its searches share, and what they have proved."""

from __future__ import annotations

from _thread import allocate_lock, get_ident

from planner.containers.arrays import ints
from planner.containers.meter import Meter
from planner.ground_task.task import CostScale
from planner.grounding.ground import Grounder
from planner.model.errors import LimitError
from planner.model.results import Progress, Visit
from planner.runtime.limits import Limits, Stopped, memory_in_use
from planner.search.search import EXHAUSTED, FOUND, UNBOUNDED, Search
from planner.spaces.ground import NO_VALUE, Space, State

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
INFINITY = float("inf")
HOPELESS = 1 << 58  # The estimate of a state that is said, but not known, to be a dead end.


class Run:
    """No plan has a search cost below `lower`, and the lowest of any plan found is `upper`.

    UNBOUNDED stands for no plan, so a search that runs out of states proves that the task is
    unsolvable and one that runs into the bound proves that no plan is cheaper, by the same call.
    `exact_lower` and `exact_upper` are the same for exact costs, by which `best` is chosen. On most
    tasks the two kinds of cost are one: see `CostScale`.
    """

    def __init__(self, task: Task, options: Options) -> None:
        self.task, self.options = task, options
        self.limits = Limits(options.time_limit, options.memory_limit)
        self.meter = Meter(self.tick)
        self.lower, self.upper = 0, UNBOUNDED
        self.exact_lower: Number | float = -INFINITY
        self.exact_upper: Number | float = INFINITY
        self.endless_gain: list[int] | None = None  # A loop that a plan can repeat, and gain by.
        self.tried_all = False  # Every plan that fits the options has been offered.
        self.secure: Callable[[], None] = lambda: None  # Validates `best`, if no plan is yet.
        self.scale = CostScale()
        self.proved_by: dict[Meter | None, Number | float] = {}
        self.best: list[int] | None = None
        self.unoffered: list[list[int]] = []  # Plans that were on their way when it was stopped.
        self.count: int | None = None  # Of plans that were counted and not listed.
        self.trace: list[Visit] = []
        self.phase = "grounding"
        self.seconds: dict[str, float] = {}
        self.counts = {"expanded": 0, "generated": 0, "evaluated": 0}
        self.estimate: int | None = None
        self.stopping = False
        self._owner, self._lock = get_ident(), allocate_lock()
        self._shared: dict[Hashable, Any] = {}
        self._next_progress = PROGRESS_PERIOD

    def prepare(
        self,
        keep_all_plans: bool,
        mutex_effort: int = 1,
        resolution: int = 1,
        tick: Callable[[], None] | None = None,
    ) -> None:
        grounder = Grounder(
            self.task,
            keep_all_plans=keep_all_plans,
            mutex_effort=mutex_effort,
            resolution=resolution,
        )
        try:
            self.ground = grounder.ground(Meter(tick or self.tick))
        except (LimitError, MemoryError) as error:
            raise grounder.blamed(error) from None
        self.scale = self.ground.scale
        self.space = self.exact_space = Space(self.ground, self.meter)
        if len(self.ground.numerics.initial) > self.ground.numerics.slot_count:
            self.exact_space = Space(self.ground, self.meter, tracks=True)
        self.cursor = State(self.exact_space, Meter())  # Unmetered: no limit may lose a plan.
        self.seconds["ground"] = self.limits.elapsed()
        self.phase = "searching"

    def tick(self) -> None:
        if self.stopping and get_ident() != self._owner:
            raise Stopped
        self.limits.check()
        self.show_progress()

    def show_progress(self) -> None:
        listener = self.options.on_progress
        if listener and self.limits.elapsed() > self._next_progress and get_ident() == self._owner:
            self._next_progress = self.limits.elapsed() + PROGRESS_PERIOD
            listener(self._progress())

    def release(self) -> None:
        """Meters point back at the run, so all that holds one would wait for the collector."""
        self.meter.tick, self.secure = None, lambda: None
        self.proved_by.clear()
        self._shared.clear()
        for name in ("ground", "space", "exact_space", "cursor"):
            vars(self).pop(name, None)

    def shared(self, key: Hashable, build: Callable[[], T]) -> T:
        """Something that searches only read, built when the first one needs it."""
        if key not in self._shared:
            self._shared[key] = build()
        found: T = self._shared[key]
        return found

    def prove(self, lower: int, meter: Meter | None = None) -> None:
        """The meter tells a portfolio which member proved it."""
        with self._lock:
            self.proved_by[meter] = lower
            self.lower = max(self.lower, lower)

    def prove_exact(self, lower: Number | float, meter: Meter | None = None) -> None:
        with self._lock:
            self.proved_by[meter] = lower
            self.exact_lower = max(self.exact_lower, lower)

    def offer(self, plan: list[int]) -> bool:
        """As `keep`. From now on, searches look only for plans of a lower search cost."""
        is_better = self.keep(plan)
        exact = self.scale.exact
        cost = int(self.exact_upper) if exact else self.cursor.cost_of_plan(ints(plan))
        with self._lock:
            self.upper = min(self.upper, cost)
        return is_better

    def keep(self, plan: list[int]) -> bool:
        """Keeps a plan that is better, or as good and shorter. Tells whether it is better."""
        if plan is self.best and self.exact_upper < INFINITY:
            return False
        if self.options.loop_free and not self.options.lists:
            plan = self._without_loops(plan)
        if self.best is None:
            self.best = plan  # Replaying a long plan takes a while, and Ctrl-C must not lose it.
        cost = self.cursor.exact_cost_of_plan(ints(plan))
        with self._lock:
            is_better = cost < self.exact_upper
            if is_better or (cost == self.exact_upper and len(plan) < len(self.best)):
                self.exact_upper, self.best = cost, plan
        return is_better

    def _without_loops(self, plan: list[int]) -> list[int]:
        from planner.improving.action_elimination import Eliminator

        operators = ints(plan)
        Eliminator(self.space, Meter(), operators).cut_loops()
        return operators.tolist()

    def original(self, plan: list[int]) -> list[int]:
        """A plan of `ground`, in the operators of the whole task."""
        return plan

    @property
    def settled(self) -> bool:
        """Whether it is proved that no plan has a lower search cost, or that there is none."""
        return self.lower >= self.upper

    @property
    def finished(self) -> bool:
        """Whether the best plan is proved optimal, or that no plan is, or that there is none."""
        return bool(self.endless_gain) or self.tried_all or self._least_cost() >= self.exact_upper

    def _least_cost(self) -> Number | float:
        if self.lower >= UNBOUNDED:
            return INFINITY
        return max(self.exact_lower, self.lower) if self.scale.bounded else self.exact_lower

    def follow(self, search: Search, budget: float = INFINITY, plans: float = 1) -> Steps:
        """Runs the search, under the best cost known, until it has so many plans or is done."""
        deadline = search.meter.work + budget
        while search.meter.work < deadline and not self.settled:
            search.bound = self.upper
            outcome = self.advance(search, int(min(SLICE, deadline - search.meter.work)))
            proved = outcome == EXHAUSTED and search.complete
            self.prove(
                search.bound if proved else min(search.lower_bound, search.bound), search.meter
            )
            if outcome == EXHAUSTED:
                return
            yield self.original(search.plan.tolist()) if outcome == FOUND else None
            plans -= outcome == FOUND
            if not plans:
                return

    def advance(self, search: Search, work: int) -> int:
        """Gives the search so much work, and counts its states."""
        if self.options.observed and not search.observed:
            self._observe(search)
        try:
            return search.advance(work)
        finally:
            with self._lock:
                for name in self.counts:
                    self.counts[name] += getattr(search, name) - search.counted.get(name, 0)
                    search.counted[name] = getattr(search, name)
            self.estimate = search.best_estimate if search.best_estimate >= 0 else self.estimate

    def report(self, visit: Visit) -> None:
        if self.options.trace:
            self.trace.append(visit)
        if self.options.observer is not None:
            self.options.observer(visit)
        self.tick()

    def lower_bound(self) -> Number | None:
        """What is proved of the best plan's cost, in the metric's own terms."""
        least = min(self._least_cost(), self.exact_upper)
        return self._metric(least) if least or not self.scale.exact else None

    def _metric(self, cost: Number | float) -> Number | None:
        return None if isinstance(cost, float) or cost > NO_VALUE >> 1 else self.scale.metric(cost)

    def _progress(self) -> Progress:
        return Progress(
            self.phase,
            self.limits.elapsed(),
            self.counts["expanded"],
            memory_in_use(),
            None if self.estimate is None else self.scale.amount(self.estimate),
            self.lower_bound(),
            self._metric(self.exact_upper),
        )

    def _observe(self, search: Search) -> None:
        from planner.spaces.describing import Describer

        describe = self.shared(Describer, lambda: Describer(self.ground)).describe
        options, amount = self.options, self.scale.amount

        def observer(depth: int, cost: int, estimate: int | None) -> None:
            visit = Visit(
                describe(search.state),
                depth,
                amount(cost if self.scale.exact else self._exact_cost_so_far(search, cost)),
                None if estimate is None or not 0 <= estimate < HOPELESS else amount(estimate),
                tuple(search.describe_waiting(describe)) if options.open_list else None,
            )
            self.report(visit)

        search.observe(observer)

    def _exact_cost_so_far(self, search: Search, cost: Number) -> Number:
        """What the path to the state that is being tested has added to the metric."""
        cursor, path = self.cursor, search.tested_path()
        if path is None:
            return cost
        cursor.reset()
        first = cursor.exact_final_cost()
        cost = cursor.exact_cost_of_steps(path)
        last = cursor.exact_final_cost()
        return cost if NO_VALUE in (first, last) else cost + last - first
