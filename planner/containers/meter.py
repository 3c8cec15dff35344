"""Counts work, so that runs repeat exactly and limits hold inside compiled loops.

Tables charge for their own look-ups, and a pass over a task is charged by `each`. Only a loop whose
length nothing else sees calls `spend` itself.
"""

from __future__ import annotations

import cython

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

# Less would notice a limit sooner, and take the GIL more often.
TICK_INTERVAL = 1 << 21
ITEM_WORK = 30  # What it takes to handle one operator, fact or the like: a few short loops.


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
    @cython.inline
    @cython.nogil
    def spend(self, work: cython.longlong) -> None:
        self.work += work
        if self.work >= self.next_tick:
            self._tick()

    @cython.nogil
    def _tick(self) -> None:
        self.next_tick = self.work + TICK_INTERVAL
        with cython.gil:
            if self.tick is not None:
                self.tick()

    def each(self, *bounds: int) -> Iterator[int]:
        """As `range`, charging ITEM_WORK for each number."""
        for number in range(*bounds):
            self.spend_on_item()
            yield number

    @cython.inline
    @cython.nogil
    def spend_on_item(self) -> None:
        self.spend(ITEM_WORK)
