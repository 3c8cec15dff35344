"""Interleaves searches by work done, so that a run on one core repeats exactly.

Given more cores, threads take members from the same pool once the task has shown itself hard.
"""

from __future__ import annotations

import time
from _thread import allocate_lock, start_new_thread

from planner.containers.meter import Meter
from planner.model.errors import UnsupportedError
from planner.runtime.limits import Stopped, usable_cores
from planner.solving.bounds import INFINITY
from planner.solving.monitor import Monitor
from planner.solving.run import Run, Steps
from planner.solving.tables import PARTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _thread import LockType
    from collections.abc import Callable, Generator, Iterator
    from typing import Any


HARD = 30_000_000  # Work after which starting threads costs nothing that anyone would notice.
SPRINT_FACTOR = 8  # A share is so many times larger during a sprint.
IDLE_SECONDS = 0.001  # How long a thread waits when every member is busy.


class Member:
    """`start` is called at the member's first turn, with the meter on which it counts its work.

    What it returns gives None after each slice of work, or else a result. The first turn comes when
    a member with a share of 1 would have done `delay` work. Its first `sprint` work counts for
    little, which suits a search that succeeds soon or never. One that `lasts` keeps its search when
    its portfolio ends, and goes on with it in the next.
    """

    def __init__(
        self, start: Callable[[Meter], Iterator[Any]], *, share: float = 1, delay: float = 0
    ) -> None:
        self.start, self.share, self.clock, self.sprint = start, share, delay, 0.0
        self.meter = Meter()
        self.steps: Iterator[Any] | None = None
        self.is_busy = self.has_result = self.lasts = False

    def take_turn(self) -> Any:
        before = self.meter.work
        try:
            self.steps = self.steps or self.start(self.meter)
            return next(self.steps)
        except Stopped:
            self.steps = None  # That has ended its search, so one that lasts must start anew.
            raise
        finally:
            share = self.share * (SPRINT_FACTOR if before < self.sprint else 1)
            self.clock += (self.meter.work - before + 1) / share


def member(
    run: Run, start: Callable[[Run], Steps], *, share: float = 1, delay: float = 0
) -> Member:
    """One that searches for the run's plans."""
    return Member(lambda meter: start(run.replace(meter=meter)), share=share, delay=delay)


def lasting_member(
    run: Run, part: str, *, share: float = 1, delay: float = 0, sprint: float = 0
) -> Member:
    """The run's one member for this row of `PARTS`, which goes on from where it was."""
    one: Member = run.lasting.setdefault(part, member(run, PARTS[part]))
    one.lasts, one.share, one.clock, one.sprint = True, share, delay, sprint
    return one


class Portfolio:
    """`rebalance` is called between turns, and may change the members' shares."""

    def __init__(
        self,
        members: list[Member],
        monitor: Monitor,
        *,
        jobs: int | None = 1,
        rebalance: Callable[[], None] = lambda: None,
    ) -> None:
        self.members, self.monitor = list(members), monitor
        self.jobs, self.rebalance = jobs, rebalance
        self.meters = [member.meter for member in members]
        self._earlier_work = sum([meter.work for meter in self.meters])
        self.found: list[tuple[Member, Any]] = []
        self._lock = allocate_lock()
        self._overflow: UnsupportedError | None = None
        self._errors: list[BaseException] = []
        self._running: list[LockType] = []  # Each thread holds one until it ends.
        for meter in self.meters:
            meter.tick = monitor.tick

    @property
    def work(self) -> int:
        return sum([meter.work for meter in self.meters]) - self._earlier_work

    def results(
        self, is_done: Callable[[], bool], budget: float = INFINITY
    ) -> Generator[Any, None, None]:
        """Until all members end, or the budget does, or nothing more is wanted.

        A member whose numbers grow too large drops out. That is an error only if none can finish.
        """
        try:
            while True:
                has_ended = not self.members or is_done() or self.work > budget
                while self.found:
                    finder, result = self.found.pop(0)
                    finder.has_result = True
                    yield result
                    finder.is_busy = finder.has_result = False
                if self._errors:
                    raise self._errors[0]
                if self._overflow and not self.members and not is_done():
                    raise self._overflow
                if has_ended or is_done():
                    return
                self._serve()
                self.rebalance()
                self.monitor.tick()
                if self.jobs != 1 and self.work > HARD:
                    self._spread_out()
        finally:
            self.monitor.stopping = True
            for running in self._running:
                running.acquire()
            self.monitor.stopping = False
            for left in self.members:
                left.is_busy = left.has_result = False
                if not left.lasts:
                    left.steps = None  # Its memory is free for what comes next.

    def _serve(self) -> None:
        """Gives a turn to the idle member that is furthest behind."""
        with self._lock:
            idle = [member for member in self.members if not member.is_busy]
            chosen = min(idle, key=lambda member: member.clock, default=None)
            if chosen is not None:
                chosen.is_busy = True
        if chosen is None:
            time.sleep(IDLE_SECONDS)
            return
        try:
            result = chosen.take_turn()
        except (StopIteration, UnsupportedError) as end:
            if isinstance(end, UnsupportedError):
                self._overflow = end
            with self._lock:
                self.members.remove(chosen)
                chosen.clock, chosen.is_busy = INFINITY, False
        else:
            if result is None:
                chosen.is_busy = False
            else:  # It waits: what it would prove next holds only once its plan has been offered.
                self.found.append((chosen, result))

    def _spread_out(self) -> None:
        extra = min(self.jobs or len(usable_cores()), len(self.members)) - 1
        self.jobs = 1
        for _ in range(extra):
            running = allocate_lock()
            running.acquire()
            try:
                start_new_thread(self._keep_serving, (running,))
            except RuntimeError:
                return  # The system has no thread to give. One core does the work.
            self._running.append(running)

    def _keep_serving(self, running: LockType) -> None:
        try:
            while self.members and not self.monitor.stopping:
                self._serve()
        except Stopped:
            pass
        except BaseException as error:
            self._errors.append(error)
        finally:
            running.release()


def interleaved(
    run: Run,
    members: list[Member],
    *,
    budget: float = INFINITY,
    rebalance: Callable[[], None] = lambda: None,
    has_enough: Callable[[], bool] = lambda: False,
) -> Steps:
    """The members' plans, until the run is finished. Their work counts as the run's."""
    portfolio = Portfolio(members, run.monitor, jobs=run.options.jobs, rebalance=rebalance)
    try:
        yield from portfolio.results(lambda: run.bounds.finished or has_enough(), budget)
    finally:
        run.bounds.unoffered += [plan for _, plan in portfolio.found]
        run.meter.work += portfolio.work
