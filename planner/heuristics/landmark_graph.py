"""Finds landmarks, facts of which every plan makes one true, and orders among them.

Labels are propagated through the relaxation (Zhu and Givan 2003), which gives the landmarks of
every fact, and its first achievers, in one fixed point. From the goals, the graph then chains
back over the conditions that first achievers share (Richter, Helmert and Westphal 2008).
The graph only guides a search, so nothing depends on its being sound or whole.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.containers.marks import Marks
from planner.containers.meter import Meter
from planner.containers.tables import Sequences
from planner.ground_task.task import GroundTask
from planner.heuristics.unary_operators import UnaryOperators

MOST_DISJUNCTS = 4  # More would find more landmarks, each of which says less.
MOST_LANDMARKS = 4096  # Beside the goals. Each costs time and memory in every node of a search.
# Labels and orders can both be quadratic in the task, so each has a budget.
WORK_PER_ITEM = 60
LEAST_WORK = 3_000_000


@cython.cclass
class FactLabels:
    """Per fact, the other facts, false at first, that must be true before it can be."""

    unary: UnaryOperators
    meter: Meter
    starts: Ints  # Per fact, its range in `pool`. NONE until it is reached.
    stops: Ints
    pool: Ints
    initial: Ints  # A flag per fact.
    union: Ints  # The facts that come before the group at hand.
    in_union: Marks
    queue: Ints
    is_queued: Ints
    deadline: cython.longlong

    def __init__(self, unary: UnaryOperators, initial: Ints, meter: Meter) -> None:
        self.unary, self.initial, self.meter = unary, initial, meter
        self.deadline = meter.work + _budget(unary)
        count = initial.size
        self.starts, self.stops, self.pool = Ints(count, NONE), Ints(count, NONE), Ints()
        self.union, self.in_union = Ints(), Marks(count)
        self.queue, self.is_queued = Ints(), Ints(count)
        for fact in range(count):
            if initial[fact]:
                self._label(fact)
        reached, is_visited = Ints(unary.counted), Ints(count)
        self._fire(unary.unconditional)
        done: cython.int = 0
        while done < self.queue.size and meter.work < self.deadline:
            fact = self.queue[done]
            done += 1
            self.is_queued[fact] = False
            self._fire(unary.only_precondition_of[fact])
            for group in unary.precondition_of[fact]:
                reached[group] += not is_visited[fact]
                if reached[group] == unary.preconditions.length(group):
                    self._fire(group)
            is_visited[fact] = True

    @cython.cfunc
    def _label(self, fact: cython.int) -> None:
        self.starts[fact] = self.pool.size
        if self.meter.work < self.deadline:
            self.pool.extend(self.union)
            self.meter.spend(self.union.size)
        self.stops[fact] = self.pool.size
        self._enqueue(fact)

    @cython.cfunc
    def _enqueue(self, fact: cython.int) -> None:
        if not self.is_queued[fact]:
            self.is_queued[fact] = True
            self.queue.push(fact)

    @cython.cfunc
    def _fire(self, group: cython.int) -> None:
        """Cuts the label of each effect down to what also comes before this group, if it is one."""
        if group == NONE:
            return
        has_union: cython.bint = False
        for fact in self.unary.effects[group]:
            if self.starts[fact] != NONE and self.starts[fact] == self.stops[fact]:
                continue
            if not has_union:
                has_union = True
                self._find_union(group)
            if self.starts[fact] == NONE:
                self._label(fact)
                continue
            kept = self.starts[fact]
            self.meter.spend(self.stops[fact] - kept)
            for earlier in self.pool.between(self.starts[fact], self.stops[fact]):
                self.pool[kept] = earlier
                kept += self.in_union.has(earlier)
            if kept < self.stops[fact]:
                self.stops[fact] = kept
                self._enqueue(fact)
        self.meter.spend(4 + 2 * self.unary.effects.length(group))

    @cython.cfunc
    def _find_union(self, group: cython.int) -> None:
        self.union.clear()
        self.in_union.clear()
        for fact in self.unary.preconditions[group]:
            if not self.initial[fact]:
                self._include(fact)
                for earlier in self.pool.between(self.starts[fact], self.stops[fact]):
                    self._include(earlier)
        self.meter.spend(5 + 3 * self.union.size)

    @cython.cfunc
    def _include(self, fact: cython.int) -> None:
        if self.in_union.add(fact):
            self.union.push(fact)

    @cython.cfunc
    def precedes(self, earlier: cython.int, fact: cython.int) -> cython.bint:
        self.meter.spend(1 + ((self.stops[fact] - self.starts[fact]) >> 1))
        return self.pool.has_between(earlier, self.starts[fact], self.stops[fact])


@cython.cfunc
def _budget(unary: UnaryOperators) -> cython.longlong:
    return LEAST_WORK + WORK_PER_ITEM * unary.size


@cython.cclass
class LandmarkGraph:
    task: GroundTask
    landmarks: Sequences  # Each a list of facts. The goals come first.
    needs: Lists  # Per landmark, those that must hold just before it is first reached,
    needed_by: Lists  # and the reverse.
    reasonably_before: Lists  # Per goal, the landmarks that cannot be reached without undoing it.

    unary: UnaryOperators
    labels: FactLabels
    achievers: Lists  # Per fact, the unary operators that give it.
    # The preconditions of the first achievers of the landmark at hand, and how many of those
    # achievers need each fact, and some fact of each predicate.
    needed: Ints
    fact_counts: Ints
    predicate_counts: Ints

    def __init__(self, unary: UnaryOperators, initial: Ints, meter: Meter) -> None:
        task = self.task = unary.relaxation.task
        self.unary, self.labels = unary, FactLabels(unary, initial, meter)
        self.achievers = grouped(unary.effects.items, task.fact_count)
        self.landmarks, self.needs = Sequences(meter), Lists()
        self.needed, self.fact_counts = Ints(), Ints(task.fact_count)
        self.predicate_counts = Ints(max(task.predicates.tolist(), default=0) + 1)
        for i in range(task.goal.size):
            self.landmarks.insert_range(task.goal, i, i + 1)
        deadline = meter.work + 4 * _budget(unary)
        while self.needs.count < self.landmarks.lists.count:
            if meter.work < deadline and self._has_room():
                self._chain_back(self.needs.count, meter)
            self.needs.close()
        self.needed_by = self.needs.inverted(self.needs.count, meter)
        self._order_goals(meter)

    @cython.cfunc
    def _has_room(self) -> cython.bint:
        return self.landmarks.lists.count < self.task.goal.size + MOST_LANDMARKS

    @cython.cfunc
    def _chain_back(self, landmark: cython.int, meter: Meter) -> None:
        labels, first = self.labels, self.landmarks.lists.item(landmark, 0)
        if labels.initial[first]:
            return
        if self.landmarks.lists.length(landmark) == 1:
            for i in range(labels.starts[first], labels.stops[first]):
                if self._has_room():
                    self.landmarks.insert_range(labels.pool, i, i + 1)
        self.needed.clear()
        achievers: cython.int = 0
        for fact in self.landmarks.lists[landmark]:
            for unary in self.achievers[fact]:
                meter.spend_on_item()
                if self._may_be_first(self.unary.group_of[unary], fact):
                    self._count_preconditions(self.unary.group_of[unary], achievers)
                    achievers += 1
        self._add_shared_preconditions(achievers)

    @cython.cfunc
    def _may_be_first(self, group: cython.int, fact: cython.int) -> cython.bint:
        for precondition in self.unary.preconditions[group]:
            if precondition == fact or self.labels.precedes(fact, precondition):
                return False
        return True

    @cython.cfunc
    def _count_preconditions(self, group: cython.int, earlier_achievers: cython.int) -> None:
        for fact in self.unary.preconditions[group]:
            if not self.fact_counts[fact]:
                self.needed.push(fact)
            self.fact_counts[fact] += 1
            predicate = self.task.predicates[fact]
            if predicate != NONE and self.predicate_counts[predicate] == earlier_achievers:
                self.predicate_counts[predicate] += 1

    @cython.cfunc
    def _add_shared_preconditions(self, achievers: cython.int) -> None:
        """Also sets the counts back to 0."""
        predicates, alternatives = self.task.predicates, Ints()
        self.needed.sort()
        for i in range(self.needed.size):
            fact = self.needed[i]
            if self.fact_counts[fact] == achievers:
                self.needs.items.push(self.landmarks.insert_range(self.needed, i, i + 1))
            elif predicates[fact] != NONE and self.predicate_counts[predicates[fact]] == achievers:
                alternatives.push(fact)
        for fact in alternatives:
            if self.predicate_counts[predicates[fact]]:
                self.predicate_counts[predicates[fact]] = 0
                self._add_disjunction(alternatives, predicates[fact])
        for fact in self.needed:
            self.fact_counts[fact] = 0
            if predicates[fact] != NONE:
                self.predicate_counts[predicates[fact]] = 0

    @cython.cfunc
    def _add_disjunction(self, alternatives: Ints, predicate: cython.int) -> None:
        disjuncts = Ints()
        for fact in alternatives:
            if self.task.predicates[fact] == predicate:
                if self.labels.initial[fact] or disjuncts.size == MOST_DISJUNCTS:
                    return
                disjuncts.push(fact)
        if disjuncts.size > 1:
            self.needs.items.push(self.landmarks.insert(disjuncts))

    @cython.cfunc
    def _order_goals(self, meter: Meter) -> None:
        """The reasonable orders of Hoffmann, Porteous and Sebastia (2004), into goals only."""
        task, lists = self.task, self.landmarks.lists
        landmark_of = Ints(task.fact_count, NONE)
        for landmark in range(lists.count):
            if lists.length(landmark) == 1:
                landmark_of[lists.item(landmark, 0)] = landmark
        mutex_groups_of = task.mutex_groups.inverted(task.fact_count, meter)
        self.reasonably_before = Lists()
        for goal in range(task.goal.size):
            start = self.reasonably_before.items.size
            for group in mutex_groups_of[task.goal[goal]]:
                for fact in task.mutex_groups[group]:
                    rival = landmark_of[fact]
                    if rival != NONE and rival != goal:
                        self._order_before(rival, goal)
                        for later in self.needed_by[rival]:
                            self._order_before(later, goal)
                meter.spend(task.mutex_groups.length(group))
            self.reasonably_before.items.sort_unique(start)
            self.reasonably_before.close()

    @cython.cfunc
    def _order_before(self, landmark: cython.int, goal: cython.int) -> None:
        fact, goal_fact = self.landmarks.lists.item(landmark, 0), self.task.goal[goal]
        if landmark == goal or self.landmarks.lists.length(landmark) > 1:
            return
        if self.labels.initial[fact] or self.labels.precedes(goal_fact, fact):
            return
        if not self.labels.precedes(fact, goal_fact):
            self.reasonably_before.items.push(landmark)
