"""Better plans for a task with preferences, by making some of them goals for a while.

The searches for a first plan see only the hard goal, and give all the rest up. This cuts the plan in
hand short, and goes on from there in legs. Each aims at a few more *wishes*, the facts that say that
a preference is kept, and stays only if it makes the metric better.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Lists, ints
from planner.containers.meter import Meter
from planner.containers.random import Random
from planner.ground_task.task import CHARGE, GroundTask
from planner.ground_task.terms import approximately, value_of
from planner.heuristics.additive import ff
from planner.heuristics.heuristic import COSTS_PLUS_ONE, DEAD_END, UNIT_COSTS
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

SLICE = 1 << 19
FIRST_EVALUATIONS = 30  # A leg may take about so many, and as many for each wish that it adds.
GROWTH = 1.02  # Of that allowance, after a round that gained nothing.
MOST_ENDINGS = 4  # Of a leg: so many states that have its wishes are tried for a better metric.
BATCHES = (1, 1, 2, 4, 16, 1 << 30)  # How many wishes a leg adds.


@cython.cfunc
def _without_closing_conditions(task: GroundTask, closing: cython.int) -> GroundTask:
    """No estimate need then reach what would violate a preference."""
    source, conditions = task.operators, Lists()
    for effect in range(source.conditions.count):
        if effect < source.first_conditional[closing]:
            conditions.items.extend_list(source.conditions, effect)
        conditions.close()
    return task.replace(operators=source.replace(conditions=conditions))


def find_wishes(task: GroundTask, closing: int) -> dict[int, float]:
    """With what each is worth, roughly. The last operator, `closing`, charges for their lack."""
    operators, numerics, wishes = task.operators, task.numerics, dict[int, float]()
    for effect in operators.conditionals[closing]:
        lacks = operators.conditions[effect]
        values = task.facts_of[task.variable_of[lacks[0]]] if len(lacks) == 1 else []
        if len(values) == 2:
            worth = 0.0
            for kind, _, expression in operators.triples(effect):
                amount = value_of(numerics.expressions[expression], numerics.initial.__getitem__)
                worth += approximately(amount or 0) if kind == CHARGE else 1
            wish = sum(values) - lacks[0]
            if worth > 0 and (wish < task.first_fact[task.basic_count] or not task.negative[wish]):
                wishes[wish] = wishes.get(wish, 0) + worth
    return wishes


class WishSearch:
    """Its plans end with the `closing` operator. `plan` is the one in hand, which need not be best."""

    def __init__(self, workspace: Workspace, meter: Meter, closing: int) -> None:
        task, self.meter, self.closing = workspace.task, meter, closing
        self.task, self.space, self.random = task, workspace.space, Random(7)
        self.wishes = find_wishes(task, closing)
        self.hard = task.operators.preconditions[closing]
        aimed = _without_closing_conditions(task, closing)
        everything = ints(sorted({*self.hard, *self.wishes}))
        own = Workspace(aimed.replace(goal=everything), meter, space=self.space)
        self.estimates = [ff(own, meter, UNIT_COSTS)]
        if any(task.operators.costs.tolist()[:closing]):
            self.estimates.append(ff(own, meter, COSTS_PLUS_ONE))
        self.exact = workspace.exact_space(meter)
        self.end, self.trial = self.exact.cursor(meter), self.exact.cursor(meter)
        self.allowance: float = FIRST_EVALUATIONS
        self.evaluation_work = 2000 + 3 * task.size
        self.plan: list[int] = []
        self.value: Number = 0
        self.rounds = 0

    def start_from(self, plan: list[int]) -> None:
        self.plan, self.value = plan, self.end.exact_cost_of_plan(self.exact.initial, ints(plan))

    def round(self) -> Generator[None, None, None]:
        """One try to replace the plan in hand."""
        random, self.rounds = self.random, self.rounds + 1
        reached_at = self._times_reached()
        cut = random.below(len(self.plan)) if self.rounds > 2 and random.below(4) else 0
        cut = len(self.plan) - 1 if self.rounds > 2 and not random.below(6) else cut
        self.route = self.plan[:cut]
        self.end.load(self.exact.initial)
        self.cost = self.end.follow_exactly(ints(self.route))
        self.estimate = self.estimates[-1 - random.below(len(self.estimates)) * (self.rounds > 2)]
        waiting = self._agenda(reached_at)
        size = BATCHES[random.below(len(BATCHES))] if self.rounds > 2 else BATCHES[1 - self.rounds]
        failures = 0
        while waiting := [wish for wish in waiting if not self.end.holds[wish]]:
            batch, waiting = waiting[:size], waiting[size:]
            if (yield from self._leg(batch, must_gain=True)):
                continue
            failures += 1
            if len(batch) > 1:
                size, waiting = len(batch) // 2, batch + waiting
            elif self.rounds > 2 and failures > 8 + len(reached_at) // 4:
                break
        if (yield from self._leg(self.hard, must_gain=False)):
            plan, before = [*self.route, self.closing], self.value
            value = self.trial.exact_cost_of_plan(self.exact.initial, ints(plan))
            if value <= before:
                self.plan, self.value = plan, value
            if value < before:
                return
        self.allowance *= GROWTH

    def _times_reached(self) -> dict[int, int]:
        """For each wish that the plan in hand ends with, the step from which it holds."""
        cursor, times = self.trial, dict[int, int]()
        cursor.load(self.exact.initial)
        for step, operator in enumerate([*self.plan[:-1], None]):
            holds = cursor.holds.tolist()
            times = {wish: times.get(wish, step) for wish in self.wishes if holds[wish]}
            self.meter.spend(50 * len(self.wishes) + 10 * len(holds))
            if operator is not None:
                cursor.step(operator)
        return times

    def _agenda(self, reached_at: dict[int, int]) -> list[int]:
        """The wishes of the old plan in about their old order, with a few new ones put in."""
        random, length = self.random, len(self.plan)
        worth = {
            w: x * (0.5 + random.fraction()) for w, x in self.wishes.items() if w not in reached_at
        }
        new = sorted(worth, key=worth.__getitem__, reverse=True)
        if self.rounds <= 2:
            return sorted(self.wishes, key=self.wishes.__getitem__, reverse=True)
        noise = length * random.fraction() ** 3
        times = {wish: step + noise * random.fraction() for wish, step in reached_at.items()}
        for _ in range(min(len(new), 1 + random.below(3))):
            times[new.pop(int(len(new) * random.fraction() ** 2))] = length * random.fraction()
        old = list(reached_at)
        for _ in range(min(len(old), random.below(3))):
            times[old[random.below(len(old))]] = 2 * length
        return sorted(times, key=times.__getitem__) + new

    def _leg(self, targets: list[int], must_gain: bool) -> Generator[None, None, bool]:
        """It first tries to keep every wish that holds. Tells whether it has moved `end` on."""
        if self.end.satisfies(ints(targets)):
            return True
        holds = self.end.holds.tolist()
        kept = [wish for wish in self.wishes if holds[wish]]
        self.meter.spend(50 * len(self.wishes) + 10 * len(holds))
        heavy = max([self.wishes.get(wish, 0) for wish in targets]) * len(targets)
        attempts = [kept, [wish for wish in kept if must_gain and self.wishes[wish] >= heavy]]
        for guarded in attempts[: 1 + (len(attempts[1]) < len(kept))]:
            if (yield from self._search(sorted({*targets, *guarded}), len(targets), must_gain)):
                return True
        return False

    def _search(self, facts: list[int], size: int, must_gain: bool) -> Generator[None, None, bool]:
        goal, estimate, meter = ints(facts), self.estimate, self.meter
        estimate.aim_at(goal)
        start = ints(self.end.words.tolist()[: self.space.width])
        search = LazySearch(
            Problem(self.space, start, goal),
            meter,
            estimate,
            lookahead=RelaxedPlanLookahead(estimate) if self.random.below(4) else None,
            seed=1 + self.random.below(1 << 20),
        )
        most = self.allowance * (1 + size if must_gain else 10 + size)
        before, endings = self._value_here(self.end, self.cost), 0
        while search.evaluated < most and endings < MOST_ENDINGS:
            outcome = search.advance(min(SLICE, self.evaluation_work * 4))
            if outcome == EXHAUSTED:
                break
            if outcome == FOUND:
                self.trial.load(self.end.words)
                cost = self.cost + self.trial.follow_exactly(search.plan)
                if not must_gain or (
                    self._value_here(self.trial, cost) < before and self._may_close()
                ):
                    self.route, self.cost = self.route + search.plan.tolist(), cost
                    self.end.load(self.trial.words)
                    return True
                endings += 1
                estimate.aim_at(goal)
            yield None
        return False

    def _may_close(self) -> bool:
        self.estimate.aim_at(ints(self.hard))
        return bool(self.estimate.evaluate(self.trial) != DEAD_END)

    def _value_here(self, cursor: GroundCursor, cost: Number) -> Number:
        """What the plan would cost if it could end here."""
        here = ints(cursor.words)
        cost += cursor.follow_exactly(ints([self.closing])) + cursor.exact_final_cost()
        cursor.load(here)
        return cost
