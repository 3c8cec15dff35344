"""The member of a portfolio that searches the task as it was written, before or after grounding."""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.model.errors import UnsupportedError
from planner.model.task import Task
from planner.solving.monitor import Monitor
from planner.solving.options import Options
from planner.solving.portfolios.portfolio import Member
from planner.solving.run import Run
from planner.solving.tables import PARTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

ADVANCING_SHARE = 3
WASTEFUL = 1.85  # Less would spend more time on plans where there is nothing to gain.


class LiftedMember(Member):
    """It gives a plan as actions, or once it has `join`ed a run, as that run's operators."""

    def __init__(self, task: Task, options: Options, monitor: Monitor) -> None:
        super().__init__(lambda meter: _steps(task, options, monitor, meter, link))
        self.link = link = Link()
        self.lasts = True

    def join(self, run: Run, delay: float) -> None:
        """For the run's first plan."""
        self.link.run, self.clock, self.lasts = run, delay, False

    @property
    def has_plan(self) -> bool:
        return self.link.has_plan

    @property
    def is_advancing(self) -> bool:
        return self.link.searches is None or self.link.searches.is_advancing

    def may_be_dear(self, length: int) -> bool:
        """Of its plan. With no metric, one that is not much longer than a relaxed plan is not."""
        searches = self.link.searches
        if searches is None or searches.task.metric:
            return True
        return bool(length > WASTEFUL * searches.relaxed_length)

    def rebalance(self, stalled_share: float) -> None:
        self.share = ADVANCING_SHARE if self.is_advancing else stalled_share


class Link:
    """What the member and its steps both know. Through the member itself, they would be a cycle."""

    searches: Any = None
    run: Run | None = None
    has_plan = False


def _steps(
    task: Task, options: Options, monitor: Monitor, meter: Meter, link: Link
) -> Iterator[Any]:
    is_ground, measures = link.run is not None, not (options.first or task.metric)
    searches = PARTS["lifted"](task, monitor, agenda_only=is_ground, measures=measures)
    link.searches = searches
    work = searches.cheapest_plan if options.optimal else searches.first_plan
    try:
        actions = yield from PARTS["sliced"](work).slices(meter, monitor.tick)
    except UnsupportedError:
        return  # A number has grown too large, in a state that other searches may never meet.
    if actions is not None:
        link.has_plan = True
        yield actions if link.run is None else link.run.replace(meter=meter).operators_for(actions)
