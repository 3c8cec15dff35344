"""Turns signals and limits into exceptions, in whatever phase they arrive."""

from __future__ import annotations

# The module `signal` only adds enums to this one, and importing them takes milliseconds.
import _signal as signal  # type: ignore[import-not-found]
import gc
import os
import time

from planner.cli.progress import ProgressLine
from planner.model.errors import LimitError
from planner.model.results import Progress
from planner.runtime.limits import Limits

PERIOD = 0.05
# A solver that watches the limits itself gets this long to stop and report its bounds.
SOLVER_GRACE = 0.15
# Supervisors send signals in bursts. For this long, a further one does not cost the answer.
SIGNAL_GRACE = 1.0
RESERVE = 4 << 20  # Address space, never touched, for reporting that there is no more.
HAS_TIMER = hasattr(signal, "setitimer")


class Terminated(KeyboardInterrupt):
    """SIGTERM, which stops a run as Ctrl-C does."""


class Watch:
    """The clock, the signal handlers and the progress line of the process."""

    def __init__(self) -> None:
        # So far the process has done nothing but compute, so its CPU time is its age.
        self.started = time.monotonic() - time.process_time()
        self.time_limit: float | None = None
        self.limits: Limits | None = None
        self.stopped = False
        self.reserve = b""
        self.deaf_until = 0.0
        self.postponed: BaseException | None = None
        self.line = ProgressLine()
        self.progress = Progress("reading", 0)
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
        self.time_limit, self.reserve = time_limit, bytes(RESERVE)
        self.limits = Limits(self.remaining(), memory_limit)
        if HAS_TIMER:
            signal.setitimer(signal.ITIMER_REAL, PERIOD, PERIOD)

    def delegate(self) -> None:
        """Leaves the limits to a solver, and steps in only if it is late."""
        limits, self.limits = self.limits, None
        if limits and (limits.time_limit or limits.memory_limit):
            limits.check()

    def begin(self, phase: str) -> None:
        self.on_progress(Progress(phase, 0))

    def on_progress(self, progress: Progress) -> None:
        self.progress = progress
        self.line.show(progress, self.elapsed())
        if not (self.validating or self.stopped):
            self.raise_postponed()

    def raise_postponed(self) -> None:
        error, self.postponed = self.postponed, None
        if error:
            raise error

    @property
    def validating(self) -> bool:
        """The solver is validating its first plan, which stopping it now would lose."""
        return self.limits is None and self.progress.phase == "validating"

    def stop(self) -> None:
        """The work is over, and what remains is to report it."""
        self.reserve = b""
        self.stopped, self.deaf_until = True, self.elapsed() + SIGNAL_GRACE
        if HAS_TIMER:
            signal.setitimer(signal.ITIMER_REAL, 0)
        self.line.clear(self.elapsed())

    def halt(self, error: BaseException) -> None:
        if self.elapsed() > self.deaf_until:
            self.deaf_until = self.elapsed() + SIGNAL_GRACE
            if not self.validating:
                raise error
            self.postponed = error

    def on_timer(self, number: int, frame: object) -> None:
        if self.stopped:
            return
        if gc.isenabled():
            # A full collection cannot be interrupted, so it must never find much to scan.
            gc.collect(1)
            gc.freeze()
        self.line.show(self.progress, self.elapsed())
        if self.limits is not None:
            try:
                self.limits.check()
            except LimitError as error:
                self.halt(error)
        elif self.time_limit is not None and self.elapsed() > self.time_limit + SOLVER_GRACE:
            if not self.validating:
                self.halt(LimitError("timeout"))

    def on_signal(self, number: int, frame: object) -> None:
        stops = {signal.SIGINT: KeyboardInterrupt(), signal.SIGTERM: Terminated()}
        if self.stopped:
            self.time_limit = self.elapsed()  # An output that waits for its reader gives up.
        is_ending = self.stopped or (self.validating and self.deaf_until > 0)
        if is_ending and self.elapsed() > self.deaf_until:
            if number not in stops:
                return  # The system repeats SIGXCPU each second, until its hard limit.
            os._exit(128 + number)
        self.halt(stops.get(number, LimitError("timeout")))
