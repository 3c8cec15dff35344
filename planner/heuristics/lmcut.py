"""LM-cut (Helmert and Domshlak 2009): an admissible sum of disjunctive action landmarks.

While h-max of the goal is positive, the rules that lead into the zone from which the goal is
free form a landmark. Its least cost is counted, and taken off each of its operators.

The cut is every rule that enters the zone, reachable without the zone or not. That is still a
landmark, and saves a pass over the task for each. The rules of one operator share its cost, which
keeps the sum admissible under conditional effects.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.containers.meter import Meter
from planner.containers.queues import UNREACHED, MonotoneQueue
from planner.heuristics.heuristic import (
    DEAD_END,
    LARGE,
    REAL_COSTS,
    GroundHeuristic,
    cost_unit,
    small_costs,
)
from planner.heuristics.relaxation import Relaxation, relaxation_of
from planner.spaces.ground import GroundCursor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.spaces.workspace import Workspace


@cython.final
@cython.cclass
class LandmarkCut(GroundHeuristic):
    unit: cython.longlong
    conditions: Lists  # Per rule. One with none has the fact `always`.
    effects: Lists
    owners: Ints  # Per rule, its operator, or a last one that costs nothing.
    rules_of: Lists  # Per operator.
    watchers: Lists  # Per fact, the rules that need it,
    achievers: Lists  # and those that give it.
    always: cython.int
    full_costs: Ints  # Per operator.
    full_counts: Ints  # Per rule.

    costs: Ints
    counts: Ints
    hmax: Ints  # Per fact.
    supporters: Ints  # Per rule, its costliest condition; NONE while it is unreached.
    bias: cython.int  # 1 if the last of equally costly conditions is the supporter, 0 if the first.
    used: Ints  # A flag per goal.
    in_zone: Ints
    zone: Ints
    in_cut: Ints
    cut: Ints  # Operators.
    entering: Ints
    queue: MonotoneQueue
    work: cython.longlong

    def __init__(self, relaxation: Relaxation, meter: Meter, mode: int = REAL_COSTS) -> None:
        GroundHeuristic.__init__(self, relaxation.task, admissible=True)
        task, source = relaxation.task, relaxation.conditions
        self.unit, self.always = cost_unit(task, mode), task.fact_count
        self.full_costs = small_costs(task, mode)
        self.full_costs.push(0)
        self.conditions, self.effects = Lists(), relaxation.effects
        self.owners, self.full_counts = Ints(), Ints()
        for rule in range(source.count):
            if not source.length(rule):
                self.conditions.items.push(self.always)
            starts = source.starts.data
            self.conditions.append_raw(source.items.data, starts[rule], starts[rule + 1])
            self.full_counts.push(self.conditions.length(rule))
            operator = relaxation.operators[rule]
            self.owners.push(task.operators.count if operator == NONE else operator)
        facts = task.fact_count + 1
        self.rules_of = grouped(self.owners, self.full_costs.size)
        self.watchers = self.conditions.inverted(facts, meter)
        self.achievers = self.effects.inverted(facts, meter)
        self.costs, self.counts, self.supporters = Ints(), Ints(), Ints(source.count)
        self.hmax, self.in_zone, self.zone = Ints(facts), Ints(facts), Ints()
        self.in_cut, self.cut, self.entering = Ints(self.full_costs.size), Ints(), Ints()
        self.queue, self.bias, self.used = MonotoneQueue(), NONE, Ints(task.goal.size)

    @cython.cfunc
    @cython.nogil
    def estimate(self, state: GroundCursor) -> cython.longlong:
        if self.bias == NONE:  # Ties matter much, and neither way wins on all tasks: try both.
            self.bias = 1
            other = self._sum_landmarks(state)
            self.bias = 0
            self.bias = other > self._sum_landmarks(state)
        return self._sum_landmarks(state)

    @cython.cfunc
    @cython.nogil
    def _sum_landmarks(self, state: GroundCursor) -> cython.longlong:
        self.costs.assign(self.full_costs)
        self.used.fill(False)
        self._explore(state)
        total: cython.longlong = 0
        while True:
            state.meter.spend(self.work)
            self.work = 20 + self.task.goal.size
            hardest = self._hardest_goal(self.task.goal)
            if self.hmax[hardest] == UNREACHED:
                return DEAD_END
            if self.hmax[hardest] >= LARGE:
                return (total + LARGE) * self.unit
            if self.hmax[hardest] == 0:
                return total * self.unit
            least = self._find_cut(hardest)
            total += least
            self._discount_cut(least)

    @cython.cfunc
    @cython.nogil
    def _hardest_goal(self, goal: Ints) -> cython.int:
        """Of equals, one that has had no cut yet: its zone, and so its cut, is small."""
        best: cython.int = NONE
        highest: cython.longlong = 1
        for i in range(goal.size):
            score = 2 * cython.cast(cython.longlong, self.hmax[goal[i]]) + 1 - self.used[i]
            if score > highest:
                best, highest = i, score
        if best == NONE:
            return self.always
        self.used[best] = True
        return goal[best]

    @cython.cfunc
    @cython.nogil
    def _explore(self, state: GroundCursor) -> None:
        hmax, starts, watchers = self.hmax.data, self.watchers.starts.data, self.watchers.items.data
        self.counts.assign(self.full_counts)
        self.supporters.fill(NONE)
        self.hmax.fill(UNREACHED)
        self.queue.clear()
        self.work = (self.hmax.size + self.counts.size) >> 1
        for variable in range(state.values.size + 1):
            fact = state.values[variable] if variable < state.values.size else self.always
            hmax[fact] = 0
            self.queue.push(0, fact)
        counts = self.counts.data
        while self.queue.size:
            fact = self.queue.pop()
            if self.queue.key == hmax[fact]:
                for i in range(starts[fact], starts[fact + 1]):
                    rule = watchers[i]
                    counts[rule] -= 1
                    if counts[rule] == 0:
                        self._support(rule)
                self.work += 6 + starts[fact + 1] - starts[fact]

    @cython.cfunc
    @cython.nogil
    def _relax(self, rule: cython.int) -> None:
        hmax, starts, effects = self.hmax.data, self.effects.starts.data, self.effects.items.data
        cost = min(hmax[self.supporters[rule]] + self.costs[self.owners[rule]], LARGE)
        for i in range(starts[rule], starts[rule + 1]):
            if cost < hmax[effects[i]]:
                hmax[effects[i]] = cost
                self.queue.push(cost, effects[i])
        self.work += 5

    @cython.cfunc
    @cython.nogil
    def _find_cut(self, goal: cython.int) -> cython.int:
        """Fills `cut`, and gives its least cost."""
        in_zone, supporters = self.in_zone.data, self.supporters.data
        starts, achievers = self.achievers.starts.data, self.achievers.items.data
        costs, owners = self.costs.data, self.owners.data
        self.zone.size = self.entering.size = self.cut.size = 0
        self.zone.push(goal)
        in_zone[goal] = True
        done: cython.int = 0
        while done < self.zone.size:
            fact = self.zone[done]
            done += 1
            for i in range(starts[fact], starts[fact + 1]):
                supporter = supporters[achievers[i]]
                if supporter != NONE and not in_zone[supporter]:
                    if costs[owners[achievers[i]]]:
                        self.entering.push(achievers[i])
                    else:
                        in_zone[supporter] = True
                        self.zone.push(supporter)
            self.work += 4 + 2 * (starts[fact + 1] - starts[fact])
        least: cython.int = LARGE
        for i in range(self.entering.size):
            rule = self.entering[i]
            if not in_zone[supporters[rule]] and not self.in_cut[owners[rule]]:
                self.in_cut[owners[rule]] = True
                self.cut.push(owners[rule])
                least = min(least, costs[owners[rule]])
        for i in range(self.zone.size):
            in_zone[self.zone[i]] = False
        return least

    @cython.cfunc
    @cython.nogil
    def _discount_cut(self, amount: cython.int) -> None:
        """Lowers the cut's costs, and brings h-max up to date from there."""
        hmax, supporters = self.hmax.data, self.supporters.data
        self.queue.clear()
        for i in range(self.cut.size):
            operator = self.cut[i]
            self.in_cut[operator] = False
            self.costs[operator] -= amount
            for j in range(self.rules_of.starts[operator], self.rules_of.starts[operator + 1]):
                if supporters[self.rules_of.items[j]] != NONE:
                    self._support(self.rules_of.items[j])
        starts, watchers = self.watchers.starts.data, self.watchers.items.data
        while self.queue.size:
            fact = self.queue.pop()
            if self.queue.key == hmax[fact]:
                for i in range(starts[fact], starts[fact + 1]):
                    if supporters[watchers[i]] == fact:
                        self._support(watchers[i])
                self.work += 6 + starts[fact + 1] - starts[fact]

    @cython.cfunc
    @cython.nogil
    def _support(self, rule: cython.int) -> None:
        hmax, conditions = self.hmax.data, self.conditions.items.data
        start = self.conditions.starts[rule]
        best = conditions[start]
        for i in range(start + 1, self.conditions.starts[rule + 1]):
            best = conditions[i] if hmax[conditions[i]] + self.bias > hmax[best] else best
        self.supporters[rule] = best
        self.work += 5
        self._relax(rule)


def lmcut(workspace: Workspace, meter: Meter, costs: int = REAL_COSTS) -> LandmarkCut:
    return LandmarkCut(relaxation_of(workspace, meter), meter, costs)
