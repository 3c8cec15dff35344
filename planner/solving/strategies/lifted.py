"""The searches on a task that is not ground. They share one space, so they share one thread."""

from __future__ import annotations

from planner.containers.arrays import Ints, ints
from planner.containers.meter import Meter
from planner.lifted.space import LiftedSpace, TooManySuccessors
from planner.model.syntax import effects_in
from planner.model.task import Ground, Task
from planner.search.eager import EagerSearch
from planner.search.search import FOUND, RUNNING, Search
from planner.solving.bounds import INFINITY
from planner.solving.monitor import Monitor
from planner.solving.tables import PARTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from planner.lifted.backchaining import Backchainer

# Amounts of work, of which a million take about a millisecond.
CHAINING_SET_UP = 500  # For each pair of add effects of the domain.
WIDTH_DELAY = 200_000
REROOTING_DELAY = 1_000_000
RELAXED_PLAN_DELAY = 20_000_000
RELAXED_PLAN_WORK = 30_000_000
# The agenda has stalled once this, and half of its work before, has brought it no further.
PATIENCE = 4_000_000
PATIENCE_PER_ATOM = 4000
MOST_PATIENCE = 120_000_000
WIDTH_PATIENCE = 150_000_000

ADVANCING_SHARE = 16
STALLED_SHARE = 0.25


class Lane:
    """One search after another: `start` is told how many it has made, and `budget` their work."""

    def __init__(
        self,
        start: Callable[[int], Search],
        *,
        share: float = 1,
        delay: float = 0,
        budget: Callable[[float], float] = lambda spent: INFINITY,
    ) -> None:
        self.start, self.share, self.clock, self.budget = start, share, delay, budget
        self.search: Search | None = None
        self.count = self.spent = self.last_gain = 0
        self.deadline = 0.0

    def advance(self, monitor: Monitor, meter: Meter) -> tuple[int, Search]:
        before = meter.work
        if self.search is None or self.spent > self.deadline:
            self.search = None  # Its memory is free for the next.
            self.search, self.count = self.start(self.count), self.count + 1
            self.deadline = self.spent + self.budget(self.spent)
        nearest, outcome = self.search.best_estimate, monitor.advance(self.search)
        self.spent += meter.work - before
        self.clock += (meter.work - before + 1) / self.share
        if self.search.best_estimate != nearest:
            self.last_gain = self.spent
        return outcome, self.search


class LiftedSearches:
    """`first_plan` and `cheapest_plan` give None where they find none, which proves nothing.

    If it `measures`, a first plan comes with the `relaxed_length` of the task.
    """

    def __init__(self, task: Task, monitor: Monitor, *, agenda_only: bool, measures: bool) -> None:
        self.task, self.monitor = task, monitor
        self.agenda_only, self.measures = agenda_only, measures
        self.is_advancing = True  # Whether the agenda has not stalled.
        self.relaxed_length = INFINITY

    def cheapest_plan(self, meter: Meter) -> list[Ground] | None:
        space, self.is_advancing = LiftedSpace(self.task, meter), False
        if not space.has_exact_costs:
            return None
        estimate = PARTS["least step"](space)
        return self._first_of(
            space, [Lane(lambda _: EagerSearch(space.problem(), meter, estimate))]
        )

    def first_plan(self, meter: Meter) -> list[Ground] | None:
        space = LiftedSpace(self.task, meter, skips_twins=True)
        problem = space.problem()
        chainers: list[Backchainer] = []

        def chainer() -> Backchainer:
            """In a large domain, a width search may be done before this is set up."""
            if not chainers:
                chainers.append(PARTS["backchainer"](space))
            return chainers[0]

        def relaxed_plan() -> Ints:
            """The literals that it reaches."""
            ff = PARTS["lifted ff"](chainer(), space.goal, RELAXED_PLAN_WORK)
            self.relaxed_length = ff.evaluate(problem.cursor(meter))
            return ints(ff.reached)

        def width(useful: Ints) -> Search:
            novelty = PARTS["lifted novelty"](space, space.goal, useful)
            return EagerSearch(problem, meter, novelty, cost_weight=0)

        def rerooting(number: int) -> Search:
            estimate = PARTS["lifted goal count"](space)
            search: Search = PARTS["fresh search"](problem, meter, estimate, number)
            return search

        set_up = CHAINING_SET_UP * sum([len(one.adds) for one in effects_in(self.task.domain)]) ** 2
        agenda = Lane(lambda _: PARTS["agenda"](chainer()), share=ADVANCING_SHARE, delay=set_up)
        others = [
            Lane(lambda _: width(Ints()), delay=WIDTH_DELAY),
            Lane(rerooting, share=2, delay=REROOTING_DELAY, budget=PARTS["fresh budget"]),
            Lane(lambda _: width(relaxed_plan()), delay=set_up + RELAXED_PLAN_DELAY),
        ]
        plan = self._first_of(space, [agenda] if self.agenda_only else [agenda, *others], agenda)
        if plan and self.measures and chainers:
            relaxed_plan()
        return plan

    def _first_of(
        self, space: LiftedSpace, lanes: list[Lane], agenda: Lane | None = None
    ) -> list[Ground] | None:
        """The lane that is furthest behind has the next turn."""
        patience = min(PATIENCE + PATIENCE_PER_ATOM * len(self.task.init), MOST_PATIENCE)
        while lanes:
            lane = min(lanes, key=lambda lane: lane.clock)
            try:
                outcome, search = lane.advance(self.monitor, space.state.meter)
            except TooManySuccessors:
                lanes.remove(lane)
                self.is_advancing &= lane is not agenda
                continue
            if outcome != RUNNING:  # Where one has run out of states, so would all.
                return list(map(space.action, search.plan.tolist())) if outcome == FOUND else None
            if lane is agenda:
                self.is_advancing = lane.spent < patience + 1.5 * lane.last_gain
                lane.share = ADVANCING_SHARE if self.is_advancing else STALLED_SHARE
            elif lane.deadline == INFINITY:  # One that restarts is fresh each time.
                lane.share = (
                    1 if lane.spent < WIDTH_PATIENCE + 2 * lane.last_gain else STALLED_SHARE
                )
        return None
