"""Runs, a slice at a time, work whose single steps can be neither foreseen nor interrupted.

The work has a thread of its own, but it and its caller take turns: it pauses at every tick of its
meter. So it repeats exactly, while the caller stays free to notice a limit and to walk away.
"""

from __future__ import annotations

from _thread import allocate_lock, start_new_thread

from planner.containers.meter import Meter
from planner.runtime.limits import WORK_PER_SECOND, Stopped, release_memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any

# All in seconds.
POLL = 0.02  # How often the caller looks at its limits while it waits.
LONGEST_STEP = 1.0  # Then the caller stops waiting. Less would make fewer runs repeat exactly.
EXIT_WAIT = 0.05  # How long it waits for abandoned work to free its memory.

WORTH_TRIMMING = 100_000_000  # Work. Less would free a few megabytes more, for a millisecond each.


class Sliced:
    """`work` is given a meter to count on."""

    def __init__(self, work: Callable[[Meter], Any]) -> None:
        self.work = work
        self.resumed, self.paused = allocate_lock(), allocate_lock()
        self.resumed.acquire()
        self.paused.acquire()
        self.ended = self.abandoned = False
        self.result: Any = None
        self.error: BaseException | None = None

    def slices(self, meter: Meter, check: Callable[[], None]) -> Generator[None, None, Any]:
        """Yields after each slice, and returns or raises what the work does. `check` may raise.

        A step that takes too long goes on in the background, and is counted by the clock.
        """
        own = Meter(self._pause)
        try:
            start_new_thread(self._work, (own,))
        except RuntimeError:
            raise MemoryError from None  # The system has no room for another thread.
        counted = 0
        try:
            while not self.ended:
                self.resumed.release()
                waited = 0.0
                while not self.paused.acquire(timeout=POLL):
                    check()
                    waited += POLL
                    if waited > LONGEST_STEP:
                        counted += int(POLL * WORK_PER_SECOND)
                        meter.spend(int(POLL * WORK_PER_SECOND))
                        yield
                meter.spend(max(0, own.work - counted))
                counted = own.work
                if self.error is not None:
                    raise self.error
                yield
            if own.work > WORTH_TRIMMING:
                release_memory()
            return self.result
        finally:
            self._abandon()
            self.error = None

    def _work(self, meter: Meter) -> None:
        try:
            self._wait()
            self.result = self.work(meter)
        except Stopped:
            pass
        except MemoryError:
            self.error = MemoryError()  # Without the traceback, which keeps the memory in use.
        except BaseException as error:
            self.error = error
        self.ended = True
        if self.paused.locked():
            self.paused.release()

    def _pause(self) -> None:
        if not self.abandoned:
            self.paused.release()
        self._wait()

    def _wait(self) -> None:
        if self.abandoned or (self.resumed.acquire() and self.abandoned):
            raise Stopped

    def _abandon(self) -> None:
        """The thread ends as soon as the step that it is in does."""
        self.abandoned = True
        if self.resumed.locked():
            self.resumed.release()
        while not self.ended and self.paused.acquire(timeout=EXIT_WAIT):
            pass
