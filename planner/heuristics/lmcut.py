"""LM-cut (Helmert and Domshlak 2009): an admissible sum of disjunctive action landmarks.

While h-max of the goal is positive, the operators that lead into the zone from which the goal is
free form a landmark. Its least cost is counted, and taken off each of its operators.

The cut is every operator that enters the zone, reachable without the zone or not. That is still a
landmark, and saves a pass over the task for each. The relaxed operators of one operator share its
cost, which keeps the sum admissible under conditional effects.

A numeric effect must be repeated to close a comparison's gap. Its edge weighs its cost so many
times, and it pays only that part of a cut's weight (Kuroiwa, Shleyfman, Piacentini, Castro and Beck
2022). So costs are then counted in fractions.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Doubles, Ints, Lists, grouped
from planner.containers.marks import Marks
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
from planner.spaces.workspace import Workspace

NUMERIC_PARTS = 1024  # The most that a cost of 1 is split into. More would lose less by rounding.
MOST_COST = 1 << 22  # In parts, as is the next. They leave room for sums.
MOST_WEIGHT = 1 << 27


@cython.cclass
class LandmarkCut(GroundHeuristic):
    relaxation: Relaxation
    first_numeric: cython.int
    has_repeats: cython.bint
    unit: cython.longlong
    parts: cython.int  # So many of its own costs make a unit.
    always: cython.int  # One more fact, for a relaxed operator that has no other precondition.
    preconditions: Lists  # Per relaxed operator, as are the next three.
    effects: Lists
    owners: Ints  # Its operator, or a last one that costs nothing.
    precondition_counts: Ints
    relaxed_of: Lists  # Per operator, as is the next.
    full_costs: Ints
    precondition_of: Lists  # Per fact, as is the next.
    achievers: Lists

    costs: Ints  # Per operator, what the landmarks so far have left.
    # Per numeric relaxed operator: how often it must apply to reach its comparison, at least 1,
    # and what one application moves that by at most. 0 if that is not known.
    repeats: Doubles
    changes: Doubles
    least_repeats: Doubles  # Per operator of the cut.
    hmax: Ints  # Per fact.
    missing: Ints  # Per relaxed operator, how many preconditions are not reached,
    supporters: Ints  # and when none, the costliest. Else NONE.
    bias: cython.int  # 1 if the last of equally costly preconditions supports, 0 if the first.
    has_had_cut: Ints  # Per goal.
    zone: Ints  # Facts.
    in_zone: Marks
    entering: Ints  # Relaxed operators.
    cut: Ints  # Operators.
    in_cut: Marks
    queue: MonotoneQueue
    work: cython.longlong

    def __init__(self, relaxation: Relaxation, meter: Meter, mode: int) -> None:
        task, count = relaxation.task, relaxation.operators.size
        GroundHeuristic.__init__(self, task, admissible=True)
        self.unit, self.always = cost_unit(task, mode), task.fact_count
        self.full_costs = small_costs(task, mode)
        self.full_costs.push(0)
        self.relaxation, self.parts = relaxation, 1
        self.first_numeric = relaxation.first_numeric
        self.has_repeats = relaxation.comparisons.size > 0
        if self.has_repeats:
            self._prepare_repeats()
        self.preconditions, self.effects = Lists(), relaxation.effects
        self.owners, self.precondition_counts = Ints(), Ints()
        for relaxed in range(count):
            if not relaxation.preconditions.length(relaxed):
                self.preconditions.items.push(self.always)
            self.preconditions.append_list(relaxation.preconditions, relaxed)
            self.precondition_counts.push(self.preconditions.length(relaxed))
            operator = relaxation.operators[relaxed]
            self.owners.push(task.operators.count if operator == NONE else operator)
        facts = task.fact_count + 1
        self.relaxed_of = grouped(self.owners, self.full_costs.size)
        self.precondition_of = self.preconditions.inverted(facts, meter)
        self.achievers = self.effects.inverted(facts, meter)
        self.costs, self.missing, self.supporters = Ints(), Ints(), Ints(count)
        self.hmax, self.zone, self.in_zone = Ints(facts), Ints(), Marks(facts)
        self.entering, self.cut, self.in_cut = Ints(), Ints(), Marks(self.full_costs.size)
        self.queue, self.bias, self.has_had_cut = MonotoneQueue(), NONE, Ints(task.goal.size)

    @cython.cfunc
    def _prepare_repeats(self) -> None:
        relaxation, count = self.relaxation, self.relaxation.comparisons.size
        largest = max(self.full_costs.tolist()) or 1
        self.parts = max(1, min(NUMERIC_PARTS, MOST_COST // largest))
        for operator in range(self.full_costs.size):
            self.full_costs[operator] *= self.parts
        self.repeats, self.changes = Doubles([1.0] * count), Doubles([0.0] * count)
        self.least_repeats = Doubles([1.0] * self.full_costs.size)
        latest = Ints(relaxation.strides.size, NONE)  # Per comparison.
        for number in range(count):
            comparison, relaxed = relaxation.comparisons[number], relaxation.first_numeric + number
            change, other = relaxation.changes[number], latest[comparison]
            is_accurate: cython.bint = 1e-100 < abs(change) < 1e100
            self.changes[number] = change if is_accurate else 0
            latest[comparison] = number
            if other != NONE:
                if relaxation.operators[relaxed - number + other] == relaxation.operators[relaxed]:
                    self.changes[number] = self.changes[other] = 0  # The two may add up.

    @cython.nogil
    def estimate(self, state: GroundCursor) -> cython.longlong:
        if self.bias == NONE:  # Ties matter much, and neither way wins on all tasks: try both.
            self.bias = 1
            other = self._with_full_costs(state)
            self.bias = 0
            self.bias = other > self._with_full_costs(state)
        total = self._with_full_costs(state)
        return DEAD_END if total == DEAD_END else (total + self.parts - 1) // self.parts * self.unit

    @cython.nogil
    def _with_full_costs(self, state: GroundCursor) -> cython.longlong:
        self.costs.assign(self.full_costs)
        return self.sum_landmarks(state)

    @cython.nogil
    def sum_landmarks(self, state: GroundCursor) -> cython.longlong:
        """In parts of a unit, for the costs that are in `costs`. It uses those up."""
        self._count_repeats(state)
        self.has_had_cut.fill(False)
        self._explore(state)
        total: cython.longlong = 0
        while True:
            state.meter.spend(self.work)
            self.work = 20 + self.task.goal.size
            hardest = self._hardest_goal()
            if self.hmax[hardest] == UNREACHED:
                return DEAD_END
            if self.hmax[hardest] >= LARGE:
                return total if self.has_repeats else total + LARGE
            if self.hmax[hardest] == 0:
                return total
            self._find_zone(hardest)
            least = self._find_cut()
            total += least
            self._discount_cut(least)

    @cython.nogil
    def _count_repeats(self, state: GroundCursor) -> None:
        """A little too few, since gaps are floats. 0 stands for a step that goes the wrong way."""
        for number in range(self.relaxation.comparisons.size):
            gap = -state.numbers.gaps[self.relaxation.comparisons[number]]
            repeats: cython.double = gap / self.changes[number] if self.changes[number] else 1
            repeats = min(0.999998 * repeats, MOST_WEIGHT)
            self.repeats[number] = 0 if repeats < 0 else max(1, repeats)
        state.meter.spend(4 * self.relaxation.comparisons.size)

    @cython.nogil
    def _repeats_of(self, relaxed: cython.int) -> cython.double:
        if relaxed < self.first_numeric:
            return 1
        return self.repeats[relaxed - self.first_numeric]

    @cython.nogil
    def _weight(self, operator: cython.int, repeats: cython.double) -> cython.int:
        weight: cython.double = min(self.costs[operator] * repeats, MOST_WEIGHT)
        return max(self.costs[operator], cython.cast(cython.int, weight))

    @cython.nogil
    def _hardest_goal(self) -> cython.int:
        """Of equals, one that has had no cut yet: its zone, and so its cut, is small."""
        best: cython.int = NONE
        highest: cython.longlong = 1
        for i in range(self.task.goal.size):
            cost: cython.longlong = self.hmax[self.task.goal[i]]
            score = 2 * cost + 1 - self.has_had_cut[i]
            if score > highest:
                best, highest = i, score
        if best == NONE:
            return self.always
        self.has_had_cut[best] = True
        return self.task.goal[best]

    @cython.nogil
    def _explore(self, state: GroundCursor) -> None:
        """Finds h-max of every fact."""
        self.missing.assign(self.precondition_counts)
        self.supporters.fill(NONE)
        self.hmax.fill(UNREACHED)
        self.queue.clear()
        self.work = (self.hmax.size + self.missing.size) >> 1
        for fact in state.values:
            self._reach(fact, 0)
        self._reach(self.always, 0)
        missing = self.missing.data  # The hottest loops of a proof keep their pointers at hand.
        while self.queue.size:
            fact = self.queue.pop()
            if self.queue.key == self.hmax[fact]:
                for relaxed in self.precondition_of[fact]:
                    missing[relaxed] -= 1
                    if missing[relaxed] == 0:
                        self._apply(relaxed)
                self.work += 6 + self.precondition_of.length(fact)

    @cython.nogil
    def _apply(self, relaxed: cython.int) -> None:
        """Chooses its supporter, and reaches its effects from there."""
        hmax, supporter = self.hmax.data, self.preconditions.item(relaxed, 0)
        for fact in self.preconditions[relaxed]:
            supporter = fact if hmax[fact] + self.bias > hmax[supporter] else supporter
        cost = self.costs[self.owners[relaxed]]
        if relaxed >= self.first_numeric:
            if not self._repeats_of(relaxed):
                return
            cost = self._weight(self.owners[relaxed], self._repeats_of(relaxed))
        self.supporters[relaxed] = supporter
        cost = min(hmax[supporter] + cost, LARGE)
        for fact in self.effects[relaxed]:
            if cost < hmax[fact]:
                self._reach(fact, cost)
        self.work += 10

    @cython.nogil
    def _reach(self, fact: cython.int, cost: cython.int) -> None:
        self.hmax[fact] = cost
        self.queue.push(cost, fact)

    @cython.nogil
    def _find_zone(self, goal: cython.int) -> None:
        """Also lists in `entering` what leads into it at a cost, perhaps from within."""
        self.zone.clear()
        self.in_zone.clear()
        self.entering.clear()
        self.zone.push(goal)
        self.in_zone.add(goal)
        done: cython.int = 0
        while done < self.zone.size:
            fact = self.zone[done]
            done += 1
            for relaxed in self.achievers[fact]:
                supporter = self.supporters[relaxed]
                if supporter != NONE and not self.in_zone.has(supporter):
                    if self.costs[self.owners[relaxed]]:
                        self.entering.push(relaxed)
                    else:
                        self.zone.push(supporter)
                        self.in_zone.add(supporter)
            self.work += 4 + 2 * self.achievers.length(fact)

    @cython.nogil
    def _find_cut(self) -> cython.int:
        """Gives its least cost."""
        self.cut.clear()
        self.in_cut.clear()
        least: cython.int = LARGE
        for relaxed in self.entering:
            operator = self.owners[relaxed]
            if not self.in_zone.has(self.supporters[relaxed]) and self.in_cut.add(operator):
                self.cut.push(operator)
                least = min(least, self.costs[operator])
        return self._weigh_cut() if self.has_repeats else least

    @cython.nogil
    def _weigh_cut(self) -> cython.int:
        for operator in self.cut:
            self.least_repeats[operator] = MOST_WEIGHT
        for relaxed in self.entering:
            if not self.in_zone.has(self.supporters[relaxed]):
                operator, repeats = self.owners[relaxed], self._repeats_of(relaxed)
                self.least_repeats[operator] = min(self.least_repeats[operator], repeats)
        least: cython.int = LARGE
        for operator in self.cut:
            least = min(least, self._weight(operator, self.least_repeats[operator]))
        return least

    @cython.nogil
    def _share(self, operator: cython.int, amount: cython.int) -> cython.int:
        """What an operator pays towards a cut of this weight, rounded up."""
        repeats = self.least_repeats[operator]
        if amount >= self._weight(operator, repeats):
            return self.costs[operator]
        share = cython.cast(cython.int, amount / repeats)
        return min(self.costs[operator], share + (share * repeats < amount))

    @cython.nogil
    def _discount_cut(self, amount: cython.int) -> None:
        """Lowers the cut's costs, and brings h-max up to date from there."""
        supporters = self.supporters.data
        self.queue.clear()
        for operator in self.cut:
            self.costs[operator] -= self._share(operator, amount) if self.has_repeats else amount
            for relaxed in self.relaxed_of[operator]:
                if supporters[relaxed] != NONE:
                    self._apply(relaxed)
        while self.queue.size:
            fact = self.queue.pop()
            if self.queue.key == self.hmax[fact]:
                for relaxed in self.precondition_of[fact]:
                    if supporters[relaxed] == fact:
                        self._apply(relaxed)
                self.work += 6 + self.precondition_of.length(fact)


def lmcut(workspace: Workspace, meter: Meter, costs: int = REAL_COSTS) -> LandmarkCut:
    return LandmarkCut(relaxation_of(workspace, meter), meter, costs)
