"""Counts work, so that runs repeat exactly and limits hold inside compiled loops."""

from __future__ import annotations

import cython

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

TICK_INTERVAL = 1 << 21


@cython.final
@cython.cclass
class Meter:
    """A unit of work is about one step of an inner loop, or a nanosecond or two.

    `tick` is called every few milliseconds' worth. It stops the work by raising, and being
    Python code, it also lets signal handlers run. A meter belongs to one thread at a time.
    """

    work: cython.longlong
    next_tick: cython.longlong
    tick: Callable[[], object] | None

    def __init__(self, tick: Callable[[], object] | None = None) -> None:
        self.work = 0
        self.next_tick = TICK_INTERVAL
        self.tick = tick

    @cython.ccall
    @cython.nogil
    def spend(self, work: cython.longlong) -> None:
        self.work += work
        if self.work >= self.next_tick:
            self.next_tick = self.work + TICK_INTERVAL
            with cython.gil:
                if self.tick is not None:
                    self.tick()
