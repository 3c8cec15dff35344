"""Interleaves searches by work done, so that a run on one core repeats exactly.

Given more cores, threads take members from the same pool once the task has shown itself hard.
"""

from __future__ import annotations

import time
from _thread import allocate_lock

from planner.containers.meter import Meter
from planner.model.errors import UnsupportedError
from planner.runtime.limits import Stopped, usable_cores
from planner.solving.run import Run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from threading import Thread

    from planner.solving.run import Steps

HARD = 30_000_000  # Work after which starting threads costs nothing that anyone would notice.


class Member:
    """`start` is called at the member's first turn, with the meter on which it counts its work.

    That turn comes when a member with a share of 1 would have done `delay` work.
    """

    def __init__(
        self, start: Callable[[Run, Meter], Steps], share: float = 1, delay: float = 0
    ) -> None:
        self.start, self.share = start, share
        self.clock = delay
        self.meter = Meter()
        self.steps: Steps | None = None
        self.busy = False
        self.work = 0  # Of its last turn.

    def take_turn(self, run: Run) -> list[int] | None:
        if self.steps is None:
            self.meter.tick = run.tick
            self.steps = self._steps(run)
        before = self.meter.work
        try:
            return next(self.steps)
        finally:
            self.clock += (self.meter.work - before + 1) / self.share
            self.work = self.meter.work - before

    def _steps(self, run: Run) -> Steps:
        yield from self.start(run, self.meter)


class Portfolio:
    """`rebalance` is called between turns, and may change the members' shares."""

    def __init__(
        self, run: Run, members: list[Member], rebalance: Callable[[], None] = lambda: None
    ) -> None:
        self.run, self.members, self.rebalance = run, list(members), rebalance
        self.lock = allocate_lock()
        self.found: list[tuple[Member, list[int]]] = []
        self.overflow: UnsupportedError | None = None
        self.errors: list[BaseException] = []
        self.threads: list[Thread] = []
        self.work = 0

    def plans(self, budget: float = float("inf")) -> Steps:
        """The members' plans, until all end, or the run is finished or out of budget.

        A member whose numbers overflow drops out. That is an error only if none can finish.
        """
        run = self.run
        try:
            while True:
                ended = not self.members or run.finished or self.work > budget
                while self.found:
                    member, plan = self.found.pop(0)
                    yield plan
                    member.busy = False
                if self.errors:
                    raise self.errors[0]
                if self.overflow and not self.members and not run.finished:
                    raise self.overflow
                if ended or run.finished:
                    return
                self._serve()
                self.rebalance()
                run.tick()
                if self.work > HARD and not self.threads:
                    self._spread_out()
        finally:
            run.stopping = True
            for thread in self.threads:
                thread.join()
            run.stopping = False
            run.unoffered += [plan for _, plan in self.found]
            for member in self.members:
                member.steps = None  # Its memory is free for what comes next.
            run.meter.work += self.work

    def _serve(self) -> None:
        """Gives a turn to the idle member that is furthest behind."""
        with self.lock:
            idle = [member for member in self.members if not member.busy]
            member = min(idle, key=lambda member: member.clock, default=None)
            if member is not None:
                member.busy = True
        if member is None:
            time.sleep(0.001)
            return
        try:
            plan = member.take_turn(self.run)
        except (StopIteration, UnsupportedError) as end:
            if isinstance(end, UnsupportedError):
                self.overflow = end
            with self.lock:
                self.members.remove(member)
        else:
            if plan is None:
                member.busy = False
            else:  # It waits: what it would prove next holds only once its plan has been offered.
                self.found.append((member, plan))
        self.work += member.work

    def _spread_out(self) -> None:
        extra = min(self.run.options.jobs or len(usable_cores()), len(self.members)) - 1
        if extra > 0:
            from threading import Thread

            for _ in range(extra):
                thread = Thread(target=self._keep_serving, daemon=True)
                try:
                    thread.start()
                except RuntimeError:
                    return  # The system has no thread to give. One core does the work.
                self.threads.append(thread)

    def _keep_serving(self) -> None:
        try:
            while self.members and not self.run.stopping:
                self._serve()
        except Stopped:
            pass
        except BaseException as error:
            self.errors.append(error)
