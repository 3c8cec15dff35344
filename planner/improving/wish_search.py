"""Better plans for a task with preferences, by making some of them goals for a while.

The searches for a first plan see only the hard goal, and give all the rest up. This cuts the plan
in hand short, and goes on from there in legs, as in large neighbourhood search (Shaw 1998). Each
leg aims at a few more wishes, and stays only if it makes the metric better.
"""

from __future__ import annotations

from planner.containers.arrays import Ints, ints
from planner.containers.meter import Meter
from planner.containers.random import Random
from planner.ground_task.terms import approximately
from planner.heuristics.additive import ff
from planner.heuristics.heuristic import COSTS_PLUS_ONE, DEAD_END, UNIT_COSTS
from planner.improving.wishes import Wishes
from planner.model.formulas import Number
from planner.search.lazy import LazySearch
from planner.search.lookahead import RelaxedPlanLookahead
from planner.search.search import EXHAUSTED, FOUND
from planner.spaces.ground import GroundCursor
from planner.spaces.space import Problem
from planner.spaces.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator

ALL = 1 << 30
FIRST_BATCHES = (1, ALL, 16)  # How many wishes a leg adds in the first rounds, which start anew.
BATCHES = (1, 1, 1, 2, 4, 16, ALL)
FIRST_EVALUATIONS = 12  # A leg may take so many, and as many for each of up to MOST_PAID wishes.
MOST_PAID = 40
GROWTH = 1.005  # Of that allowance, after a round that gained nothing.
MOST_ENDINGS = 3  # So many states that have a leg's wishes are tried for a better metric.
SLACK = 2  # Times the worth of a typical wish.
LEG_WORK = 60_000  # To set one up.


class WishSearch:
    """`plan` is the best so far, and ends with the `closing` operator."""

    def __init__(self, workspace: Workspace, meter: Meter, closing: int) -> None:
        self.meter, self.closing, self.space, self.random = (
            meter,
            closing,
            workspace.space,
            Random(7),
        )
        self.wishes = Wishes(workspace.task, closing)
        own = Workspace(self.wishes.task, meter, space=self.space)
        self.estimates = [ff(own, meter, UNIT_COSTS)]
        if any(workspace.task.operators.costs.tolist()[:closing]):
            self.estimates.append(ff(own, meter, COSTS_PLUS_ONE))
        self.exact = workspace.exact_space(meter)
        self.end, self.trial = self.exact.cursor(meter), self.exact.cursor(meter)
        self.allowance: float = FIRST_EVALUATIONS
        self.failures: dict[int, int] = {}  # Per wish, the legs for it alone since it was last had.
        self.plan: list[int] = []
        self.value: Number = 0
        self.rounds = 0
        worths = sorted([self.wishes.worth[wish] for wish in self.wishes.facts.tolist()])
        self.slack = SLACK * worths[len(worths) // 2] if worths else 0

    def start_from(self, plan: list[int]) -> None:
        self.plan, self.value = plan, self.trial.exact_cost_of_plan(self.exact.initial, ints(plan))

        self.current, self.current_value = self.plan, self.value

    def round(self) -> Generator[None, None, None]:
        """One try to better the plan. Meanwhile `route` leads to `end`, for `cost`."""
        self.meter.spend(LEG_WORK)
        random, is_early, before = self.random, self.rounds < len(FIRST_BATCHES), self.value
        size = FIRST_BATCHES[self.rounds] if is_early else BATCHES[random.below(len(BATCHES))]
        self.estimate = self.estimates[-1 if is_early else random.below(len(self.estimates))]
        self.rounds += 1
        self.route = [] if is_early else self.current[: self._cut()]
        self.end.load(self.exact.initial)
        self.cost = self.end.follow_exactly(ints(self.route))
        waiting = self._by_worth(self.wishes.lacking(self.end), 0) if is_early else self._agenda()
        while waiting := [wish for wish in waiting if not self.end.holds[wish]]:
            self.meter.spend(50 * len(waiting))
            batch, waiting = waiting[:size], waiting[size:]
            if (yield from self._leg(batch, must_gain=True)):
                self.failures.pop(batch[0], None)
                self._consider_closing()
            elif len(batch) > 1:
                size, waiting = max(1, len(batch) // 4), batch + waiting
            else:
                self.failures[batch[0]] = self.failures.get(batch[0], 0) + 1
        yield from self._leg(self.wishes.hard.tolist(), must_gain=False)
        self._consider_closing(is_last=True)
        if self.value == before:
            self.allowance *= GROWTH

    def _cut(self) -> int:
        """Late cuts are the cheaper to mend, so they are the more common."""
        draw = self.random.fraction()
        return 0 if draw < 0.1 else int(len(self.current) * self.random.fraction() ** draw)

    def _consider_closing(self, *, is_last: bool = False) -> None:
        """A round's last plan is gone on from even if it is a little worse than the best."""
        if self.end.is_applicable(self.closing):
            value = self._value_at(self.end, self.cost) + self.wishes.task.scale.credit
            if value <= self.value:
                self.plan, self.value = [*self.route, self.closing], value
            slack = is_last * self.slack * self.random.fraction() ** 2
            if value <= self.current_value or approximately(value - self.value) <= slack:
                self.current, self.current_value = [*self.route, self.closing], value

    def _by_worth(self, wishes: list[int], noise: float) -> list[int]:
        worth = {w: self.wishes.worth[w] * (1 + noise * self.random.fraction()) for w in wishes}
        self.meter.spend(300 * len(wishes))
        return sorted(wishes, key=worth.__getitem__, reverse=True)

    def _agenda(self) -> list[int]:
        """The old plan's wishes in about their old order, with a few others put in, and then the
        rest. The more often a wish has been aimed at in vain, the likelier it is to be left out.
        """
        random, start, length = self.random, len(self.route), len(self.current)
        self.trial.load(self.exact.initial)
        reached = self.wishes.times_reached(self.current[:-1], self.trial)
        lacking = self.wishes.lacking(self.end)
        old = [wish for wish in lacking if wish in reached]
        new = [
            wish
            for wish in self._by_worth([wish for wish in lacking if wish not in reached], 2)
            if random.fraction() * (1 + self.failures.get(wish, 0)) < 1
        ]
        noise = (length - start) * random.fraction() ** 3
        times = {wish: reached[wish] + noise * random.fraction() for wish in old}
        for _ in range(min(len(new), 1 + random.below(3))):
            times[new.pop(int(len(new) * random.fraction() ** 2))] = (
                start + noise * random.fraction()
            )
        for _ in range(min(len(old), random.below(3))):
            times[old[random.below(len(old))]] = 2 * length
        return sorted(times, key=times.__getitem__) + new

    def _leg(self, targets: list[int], must_gain: bool) -> Generator[None, None, bool]:
        """It first tries to keep every wish that holds. Tells whether it has moved `end` on."""
        if self.end.satisfies(ints(targets)):
            return True
        gain = sum([self.wishes.worth[wish] for wish in targets]) if must_gain else float("inf")
        most = self.allowance * (1 + min(len(targets), MOST_PAID) + (0 if must_gain else MOST_PAID))
        guarded, bold = (self.wishes.goal(targets, self.end, least) for least in (1e-300, gain))
        for goal in (guarded, bold)[: 1 + (len(bold) < len(guarded))]:
            if (yield from self._search(goal, most, must_gain)):
                return True
        return False

    def _search(self, goal: Ints, most: float, must_gain: bool) -> Generator[None, None, bool]:
        estimate, random = self.estimate, self.random
        estimate.aim_at(goal)
        self.meter.spend(LEG_WORK)
        if estimate.evaluate(self.end) == DEAD_END:
            yield None
            return False
        search = LazySearch(
            Problem(self.space, ints(self.end.words.tolist()[: self.space.width]), goal),
            self.meter,
            estimate,
            lookahead=RelaxedPlanLookahead(estimate) if random.below(3) else None,
            seed=1 + random.below(1 << 20),
        )
        before, endings, slice_work = self._value_at(self.end, self.cost), 0, LEG_WORK
        while search.evaluated < most and endings < MOST_ENDINGS:
            outcome = search.advance(slice_work)
            if outcome == EXHAUSTED:
                break
            if outcome == FOUND:
                self.trial.load(self.end.words)
                cost = self.cost + self.trial.follow_exactly(search.plan)
                if not must_gain or (
                    self._value_at(self.trial, cost) < before and self._may_close()
                ):
                    self.route, self.cost = self.route + search.plan.tolist(), cost
                    self.end.load(self.trial.words)
                    return True
                endings += 1
                estimate.aim_at(goal)
            yield None
        return False

    def _may_close(self) -> bool:
        self.estimate.aim_at(self.wishes.hard)
        return bool(self.estimate.evaluate(self.trial) != DEAD_END)

    def _value_at(self, cursor: GroundCursor, cost: Number) -> Number:
        """What the plan would cost if it could end here."""
        here = ints(cursor.words)
        cost += cursor.follow_exactly(ints([self.closing])) + cursor.exact_final_cost()
        cursor.load(here)
        return cost
