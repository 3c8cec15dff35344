"""Interleaves searches by work done, so that a run on one core repeats exactly.

Given more cores, threads take members from the same pool once the task has shown itself hard.
"""

from __future__ import annotations

import time
from _thread import allocate_lock, start_new_thread

from planner.containers.meter import Meter
from planner.model.errors import LimitError, UnsupportedError
from planner.runtime.limits import Stopped, release_memory, usable_cores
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
LEAST_HOARD = 16 << 20  # Bytes. A member that has less would make no room by giving way.
IDLE_SECONDS = 0.001  # How long a thread waits when every member is busy.
MOST_WAITS = 200


class Member:
    """`start` is called at the member's first turn, with the meter on which it counts its work.

    What it returns gives None after each slice of work, or else a result. The first turn comes when
    a member with a share of 1 would have done `delay` work. Its first `sprint` work counts for
    little, which suits a search that succeeds soon or never. One that `lasts` keeps its search when
    its portfolio ends, and goes on with it in the next. One that `renews` is started again after it
    has given way.
    """

    def __init__(
        self, start: Callable[[Meter], Iterator[Any]], *, share: float = 1, delay: float = 0
    ) -> None:
        self.start, self.share, self.clock, self.sprint = start, share, delay, 0.0
        self.meter = Meter()
        self.steps: Iterator[Any] | None = None
        self.is_busy = self.has_result = self.lasts = self.renews = False
        self.memory = 0  # By how much the process has grown during its turns.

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


def renewing_member(
    run: Run, start: Callable[[Run, int], Steps], *, share: float = 1, delay: float = 0
) -> Member:
    """After giving way it starts again, and is told how often it has, so as to search otherwise."""
    restarts = iter(range(1 << 30))
    one = member(run, lambda run: start(run, next(restarts)), share=share, delay=delay)
    one.renews = True
    return one


def lasting_member(
    run: Run, part: str, *, share: float = 1, delay: float = 0, sprint: float = 0
) -> Member:
    """The run's one member for this row of `PARTS`, which goes on from where it was."""
    one: Member = run.lasting.setdefault(part, member(run, PARTS[part]))
    one.lasts, one.share, one.clock, one.sprint = True, share, delay, sprint
    return one


class Portfolio:
    """`rebalance` is called between turns, and may change the members' shares.

    When memory runs short, the member that has the most gives way, and the others go on.
    """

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
        self._loss: Exception | None = None  # Why the last member that dropped out did.
        self._memory = monitor.limits.used  # As far as it has been put down to members.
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

        A member whose numbers grow too large drops out, as does one that gives way. That is an
        error only if none can finish.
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
                if self._loss and not self.members and not is_done():
                    raise self._loss
                if has_ended or is_done():
                    return
                self._serve()
                self.rebalance()
                self._wait_for_room()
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
            self._remove(chosen, end if isinstance(end, UnsupportedError) else None)
            return
        except (LimitError, MemoryError) as error:
            self._note_growth(chosen)
            is_timeout = isinstance(error, LimitError) and error.status != "out-of-memory"
            if is_timeout or not self._may_give_way(chosen):
                raise
            chosen.steps = result = None
        if chosen.steps is None:  # Only now has the exception let go of its memory.
            self._give_way(chosen)
        elif result is None:
            self.monitor.limits.look_at_memory()
            self._note_growth(chosen)
            chosen.is_busy = False
            self._make_room()
        else:  # It waits: what it would prove next holds only once its plan has been offered.
            self.found.append((chosen, result))

    def _remove(self, member: Member, loss: Exception | None) -> None:
        with self._lock:
            self.members.remove(member)
            member.clock, member.is_busy, self._loss = INFINITY, False, loss or self._loss
            self._memory = 0  # What it has freed is no other's doing.

    def _note_growth(self, member: Member) -> None:
        """Memory is looked at only now and then, but whoever takes most is most often seen to."""
        limits = self.monitor.limits
        with self._lock:
            member.memory = max(0, member.memory + limits.used - (self._memory or limits.used))
            self._memory = limits.used

    def _may_give_way(self, member: Member) -> bool:
        hoard = max([one.memory for one in self.members], default=0)
        return hoard >= LEAST_HOARD and (member.renews or len(self.members) > 1)

    def _make_room(self) -> None:
        if not self.monitor.limits.is_tight():
            return
        with self._lock:
            hungriest = max(self.members, key=lambda member: member.memory, default=None)
            if hungriest is None or hungriest.is_busy or not self._may_give_way(hungriest):
                return
            hungriest.is_busy = True
        self._give_way(hungriest)

    def _wait_for_room(self) -> None:
        """Past the limit, the member that is to give way may be busy on another thread."""
        limits = self.monitor.limits
        for _ in range(MOST_WAITS if self._running else len(self.members)):
            if not limits.is_tight() or limits.spare_memory() >= 0:
                return
            self._make_room()
            time.sleep(IDLE_SECONDS)

    def _give_way(self, member: Member) -> None:
        member.steps, member.memory = None, 0
        release_memory()
        self.monitor.limits.spare_memory()
        self._memory = self.monitor.limits.used
        if member.renews:
            member.is_busy = False
        else:
            self._remove(member, LimitError("out-of-memory"))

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
