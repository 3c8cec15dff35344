"""Turns signals and limits into exceptions, in whatever phase they arrive."""

from __future__ import annotations

# The module `signal` only adds enums to this one, and importing them takes milliseconds.
import _signal as signal  # type: ignore[import-not-found]
import os
import time

from planner.model.errors import LimitError
from planner.solving.limits import Limits

PERIOD = 0.05
# A solver that watches the limits itself gets this long to stop and report its bounds.
SOLVER_GRACE = 0.15
# Supervisors send signals in bursts. For this long, a further one does not cost the answer.
REPORT_GRACE = 1.0
HAS_TIMER = hasattr(signal, "setitimer")


class Terminated(KeyboardInterrupt):
    """SIGTERM, which stops a run as Ctrl-C does."""


class Watch:
    """The clock and the signal handlers of the process."""

    def __init__(self) -> None:
        # So far the process has done nothing but compute, so its CPU time is its age.
        self.started = time.monotonic() - time.process_time()
        self.time_limit: float | None = None
        self.limits: Limits | None = None
        self.stopped: float | None = None
        for name in ("SIGINT", "SIGTERM", "SIGXCPU", "SIGALRM"):
            if hasattr(signal, name):
                handler = self.on_timer if name == "SIGALRM" else self.on_signal
                signal.signal(getattr(signal, name), handler)

    def elapsed(self) -> float:
        return time.monotonic() - self.started

    def remaining(self) -> float | None:
        return None if self.time_limit is None else max(self.time_limit - self.elapsed(), 1e-6)

    def enforce(self, time_limit: float | None, memory_limit: int | None) -> None:
        """Checks the limits on a timer, so that they hold even while a read blocks."""
        self.time_limit = time_limit
        self.limits = Limits(self.remaining(), memory_limit)
        if HAS_TIMER:
            signal.setitimer(signal.ITIMER_REAL, PERIOD, PERIOD)

    def delegate(self) -> None:
        """Leaves the limits to a solver, and steps in only if it is late."""
        self.limits = None

    def stop(self) -> None:
        """The work is over, and what remains is to report it."""
        self.stopped = time.monotonic()
        if HAS_TIMER:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def on_timer(self, number: int, frame: object) -> None:
        if self.stopped is not None:
            return
        try:
            if self.limits is not None:
                self.limits.check()
            elif self.time_limit is not None and self.elapsed() > self.time_limit + SOLVER_GRACE:
                raise LimitError("timeout")
        except LimitError:
            self.stop()
            raise

    def on_signal(self, number: int, frame: object) -> None:
        if self.stopped is None:
            self.stop()
            stops = {signal.SIGINT: KeyboardInterrupt(), signal.SIGTERM: Terminated()}
            raise stops.get(number, LimitError("timeout"))
        if time.monotonic() - self.stopped > REPORT_GRACE:
            os._exit(128 + number)
