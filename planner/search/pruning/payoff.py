"""Whether a pruning saves enough successors to be worth its work."""

from __future__ import annotations

import cython

from planner.containers.meter import Meter

GRACE = 2_000_000  # Work that a pruning may spend with nothing to show for it.
SLACK_PERCENT = 3  # Likewise, as a part of the search's other work.


@cython.cclass
class Payoff:
    """Once `pays` is false, it stays so. The search must count on the same meter."""

    meter: Meter
    worth: cython.int  # How many times the other work it may spend, if it saves every second one.
    pays: cython.bint
    saved: cython.longlong  # Successors, as is the next.
    kept: cython.longlong
    spent: cython.longlong
    started: cython.longlong  # The meter's reading at the first record.

    def __init__(self, meter: Meter, worth: int) -> None:
        self.meter, self.worth, self.pays = meter, worth, True
        self.saved = self.kept = self.spent = self.started = 0

    @cython.nogil
    def record(self, work: cython.longlong, saved: cython.int, kept: cython.int) -> None:
        if not self.spent:
            self.started = self.meter.work
        self.meter.spend(work)
        self.spent += work
        self.saved += saved
        self.kept += kept
        if self.spent > GRACE:
            # A little pruning saves only duplicates, while much of it compounds along a path.
            gain: cython.double = self.saved / (self.kept + 1.0)
            other = self.meter.work - self.started - self.spent
            self.pays = (
                self.spent - GRACE <= (SLACK_PERCENT / 100.0 + self.worth * gain * gain) * other
            )
