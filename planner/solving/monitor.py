"""Watches over a run: its limits, its statistics, and the progress that the user hears of."""

from __future__ import annotations

from _thread import allocate_lock, get_ident

from planner.containers.meter import Meter
from planner.model.errors import Diagnostic
from planner.model.results import Progress
from planner.runtime.limits import Limits, Stopped, memory_in_use
from planner.search.search import Search
from planner.solving.bounds import Bounds
from planner.solving.options import Options

PROGRESS_PERIOD = 0.1  # Seconds.
# The work that a search does before its caller has a turn. Less would switch between the members of
# a portfolio more fairly, and spend more time in Python.
SLICE = 1 << 19
PATIENCE = 100_000_000  # Work. A search may also go on without gain for as long as it had gains.


class Monitor:
    """Every meter of the run calls its `tick`."""

    def __init__(self, options: Options) -> None:
        self.limits = Limits(options.time_limit, options.memory_limit)
        self.phase = "grounding"
        self.seconds: dict[str, float] = {}
        self.counts = {"expanded": 0, "generated": 0, "evaluated": 0}
        self.warnings: list[Diagnostic] = []
        self.bounds: Bounds | None = None  # Once the task is ground.
        self.stopping = False  # All threads but the one that made it are to stop.
        self._estimate: int | None = None
        self._last_gains: dict[Meter, int] = {}
        self._listener, self._next_progress = options.on_progress, PROGRESS_PERIOD
        self._owner, self._lock = get_ident(), allocate_lock()

    def tick(self) -> None:
        if self.stopping and get_ident() != self._owner:
            raise Stopped
        self.limits.check()
        self.show_progress()

    def show_progress(self) -> None:
        if not self._listener or get_ident() != self._owner:
            return
        seconds, bounds = self.limits.elapsed(), self.bounds
        if seconds > self._next_progress:
            self._next_progress = seconds + PROGRESS_PERIOD
            progress = Progress(self.phase, seconds, self.counts["expanded"], memory_in_use())
            if bounds is not None:
                estimate = None if self._estimate is None else bounds.scale.amount(self._estimate)
                progress = progress.replace(
                    estimate=estimate,
                    lower_bound=bounds.proved_value(),
                    best_cost=bounds.best_value(),
                )
            self._listener(progress)

    def advance(self, search: Search, work: int = SLICE) -> int:
        """Gives the search so much work, and counts its states."""
        expanded, generated = search.successors.expanded, search.successors.generated
        nearest = search.best_estimate
        try:
            return search.advance(work)
        finally:
            with self._lock:
                self.counts["expanded"] += search.successors.expanded - expanded
                self.counts["generated"] += search.successors.generated - generated
                self.counts["evaluated"] += search.evaluated
            search.evaluated = 0
            if search.best_estimate >= 0:
                self._estimate = search.best_estimate
            if search.best_estimate != nearest:
                self._last_gains[search.meter] = search.meter.work

    def has_stalled(self, meter: Meter) -> bool:
        """Whether the searches that count on this meter have long had no lower estimate."""
        return meter.work > PATIENCE + 2 * self._last_gains.get(meter, meter.work)
