"""The work that explaining may take. It is counted, so that the reasons repeat."""

import time

from planner.containers.meter import TICK_INTERVAL, Meter
from planner.model.errors import LimitError
from planner.runtime.limits import WORK_PER_SECOND, Limits

LEAST_WORK = 200_000_000  # More would give deeper reasons, and hold up a quick verdict for longer.
LEAST_SEARCH_WORK = 5_000_000  # More would survey larger state spaces whole, and take longer.
MOST_SEARCH_WORK = 16_000_000  # More states would show in the run's peak memory.
PYTHON_STEP = 400  # The work of a few lines that are not compiled.


class Budget:
    """`tick` raises `LimitError` once the work is spent, or a limit of the run is passed."""

    def __init__(
        self, seconds_spent: float, time_limit: float | None, memory_limit: int | None
    ) -> None:
        busy = min(seconds_spent, time.process_time())  # Waiting for a core earns nothing.
        # Rounded down to a power of two, so that noise in the clock seldom shows.
        verdict = 1 << int(busy * WORK_PER_SECOND).bit_length() >> 1
        self.left = LEAST_WORK + verdict // 2
        self.search_work = min(max(LEAST_SEARCH_WORK, verdict // 32), MOST_SEARCH_WORK)
        backstop = 2 + seconds_spent
        seconds = backstop if time_limit is None else min(backstop, time_limit - seconds_spent)
        self._limits = Limits(seconds, memory_limit)
        self.meter = Meter(self.tick)

    def tick(self) -> None:
        self.left -= TICK_INTERVAL
        if self.left < 0:
            raise LimitError("timeout")
        self._limits.check()

    def step(self, count: int = 1) -> None:
        self.meter.spend(count * PYTHON_STEP)
