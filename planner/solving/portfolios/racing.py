"""The portfolio before a task is ground: the grounder, lifted searches, and subsets of objects."""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.grounding.ground import Grounder
from planner.model.errors import UnsupportedError
from planner.model.results import Plan
from planner.runtime.sliced import Sliced
from planner.solving.bounds import INFINITY
from planner.solving.monitor import Monitor
from planner.solving.portfolios.portfolio import Member, Portfolio
from planner.solving.portfolios.unground import LiftedMember
from planner.solving.referee import Referee
from planner.solving.tables import PARTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterator
    from typing import Any

# Sizes, as estimated numbers of operators.
AFFORDABLE = 150_000  # More would improve the plans of larger tasks, and take longer over it.
HUGE = 3_000_000
# Steps. To shorten a plan takes a whole packed state for each, so memory grows with their square.
LONGEST_IMPROVED = 10_000
# Amounts of work, of which a million take about a millisecond. All but the last are the grounder's.
HEAD_START = 6_000_000  # The estimate is often too high.
TRIAL = 600_000_000  # After this on a huge task, it is more likely to fill the memory than to end.
LAST_CHANCE = 40_000_000  # Once there is a plan to improve.
LAST_CHANCE_FOR_WASTE = 1_000_000_000
LAST_CHANCE_FOR_COSTS = 2_500_000_000
SUBSETS_DELAY = 60_000_000


class Race:
    """`size` is the estimated number of operators."""

    def __init__(
        self, grounder: Grounder, referee: Referee, size: float, *, has_many_goals: bool
    ) -> None:
        self.agenda_goes_first = has_many_goals and not referee.options.optimal
        self.referee, self.size, monitor = referee, size, referee.monitor
        self.grounding = Member(lambda meter: _ground(grounder, monitor, meter))
        self.grounding.lasts = True
        self.lifted = LiftedMember(referee.task, referee.options, monitor)
        self.lifted.clock = HEAD_START if size < HUGE else HEAD_START / 4
        if self.agenda_goes_first:
            self.lifted.clock = -1

    def results(self) -> Generator[Plan, None, GroundTask | None]:
        """The referee gets any plan that comes first. Gives the ground task if that is wanted."""
        referee, options = self.referee, self.referee.options
        members = [self.grounding, self.lifted]
        if not options.optimal:
            subsets = Member(lambda meter: PARTS["subset plans"](referee, meter), share=0.25)
            subsets.clock = SUBSETS_DELAY
            members.append(subsets)
        try:
            result = self._first_result(members)
            if options.optimal or isinstance(result, list):
                self.lifted.steps = None
            if isinstance(result, list):
                result = yield from self._after_plan(referee.validate(result))
            ground: GroundTask | None = result
            return ground
        finally:
            self.grounding.steps = None

    def _after_plan(self, plan: Plan) -> Generator[Plan, None, Any]:
        """The referee has no best plan if this one costs too much."""
        referee, options = self.referee, self.referee.options
        if referee.best and options.anytime:
            yield referee.best
        may_improve = not options.optimal and len(plan) <= LONGEST_IMPROVED
        is_large = self.size > AFFORDABLE
        if may_improve and (is_large or options.first):
            plan = PARTS["polish"](referee, plan, 0)
        if referee.best and not options.anytime and (options.first or not may_improve):
            return None
        if may_improve and is_large:
            if ground := self._first_result([self.grounding], self._last_chance(plan)):
                return ground
            PARTS["polish"](referee, plan, AFFORDABLE)
            if referee.best:
                yield referee.best
                if not options.anytime:
                    return None
        return self._first_result([self.grounding])

    def _last_chance(self, plan: Plan) -> float:
        """The grounder gets more work, the more there may be to gain."""
        if self.referee.task.metric:
            return LAST_CHANCE_FOR_COSTS
        return LAST_CHANCE_FOR_WASTE if self.lifted.may_be_dear(len(plan)) else LAST_CHANCE

    def _first_result(self, members: list[Member], budget: float = INFINITY) -> Any:
        self._rebalance()
        portfolio = Portfolio(members, self.referee.monitor, rebalance=self._rebalance)
        results = portfolio.results(lambda: False, budget)
        try:
            result = next(results, None)
        finally:
            results.close()
        if isinstance(result, UnsupportedError):
            raise result
        return result

    def _rebalance(self) -> None:
        is_huge = self.size > HUGE
        self.lifted.rebalance(stalled_share=1.5 if is_huge else 0.25)
        if self.agenda_goes_first and self.lifted.is_advancing:
            self.lifted.share = INFINITY
        self.grounding.share = 0.25 if is_huge and self.grounding.meter.work > TRIAL else 1


def _ground(grounder: Grounder, monitor: Monitor, meter: Meter) -> Iterator[object]:
    try:
        yield (yield from Sliced(grounder.ground).slices(meter, monitor.tick))
    except UnsupportedError as refusal:
        yield refusal  # It ends the run, where that of a search would not.
