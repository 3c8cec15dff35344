"""Finds landmarks, facts of which every plan makes one true, and orders among them.

Labels are propagated through the relaxation (Zhu and Givan 2003), which gives the landmarks of
every fact, and its first achievers, in one fixed point. From the goals, the graph then chains
back over the conditions that first achievers share (Richter, Helmert and Westphal 2008).
The graph only guides a search, so nothing depends on its being sound or whole.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.containers.meter import Meter
from planner.containers.tables import Sequences
from planner.grounding.task import GroundTask
from planner.heuristics.triggers import Triggers

MAX_DISJUNCTS = 4
MOST_LANDMARKS = 4096  # Beside the goals. Each costs time and memory in every node of a search.
# Labels and orders can both be quadratic in the task, so each has a budget.
WORK_PER_ITEM = 60
LEAST_WORK = 3_000_000


@cython.final
@cython.cclass
class Labels:
    """Per fact, the other facts, false at first, that must be true before it can be."""

    triggers: Triggers
    meter: Meter
    starts: Ints  # Per fact, its range in `pool`. NONE until it is reached.
    stops: Ints
    pool: Ints
    initial: Ints  # A flag per fact.
    marks: Ints  # Per fact, `stamp` if it is in `union`.
    stamp: cython.int
    union: Ints
    queue: Ints
    queued: Ints
    deadline: cython.longlong

    def __init__(self, triggers: Triggers, initial: Ints, meter: Meter) -> None:
        self.triggers, self.initial, self.meter = triggers, initial, meter
        self.deadline = meter.work + _budget(triggers)
        count = initial.size
        self.starts, self.stops, self.pool = Ints(count, NONE), Ints(count, NONE), Ints()
        self.marks, self.stamp, self.union = Ints(count), 0, Ints()
        self.queue, self.queued = Ints(), Ints(count)
        for fact in range(count):
            if initial.data[fact]:
                self._label(fact)
        missing, visited = Ints(triggers.counts.size), Ints(count)
        for trigger in range(missing.size):
            missing.data[trigger] = triggers.counts.data[trigger]
        if triggers.sole.data[count] != NONE:
            self._fire(triggers.sole.data[count])
        starts, watchers = triggers.watchers.starts.data, triggers.watchers.items.data
        done: cython.int = 0
        while done < self.queue.size and meter.work < self.deadline:
            fact = self.queue.data[done]
            done += 1
            self.queued.data[fact] = False
            if triggers.sole.data[fact] != NONE:
                self._fire(triggers.sole.data[fact])
            for i in range(starts[fact], starts[fact + 1]):
                missing.data[watchers[i]] -= not visited.data[fact]
                if missing.data[watchers[i]] == 0:
                    self._fire(watchers[i])
            visited.data[fact] = True

    @cython.cfunc
    def _label(self, fact: cython.int) -> None:
        self.starts.data[fact] = self.pool.size
        if self.meter.work < self.deadline:
            self.pool.extend(self.union.data, 0, self.union.size)
            self.meter.spend(self.union.size)
        self.stops.data[fact] = self.pool.size
        self._enqueue(fact)

    @cython.cfunc
    def _enqueue(self, fact: cython.int) -> None:
        if not self.queued.data[fact]:
            self.queued.data[fact] = True
            self.queue.push(fact)

    @cython.cfunc
    def _fire(self, trigger: cython.int) -> None:
        outcomes = self.triggers.outcomes
        gathered: cython.bint = False
        for i in range(outcomes.starts.data[trigger], outcomes.starts.data[trigger + 1], 2):
            fact = outcomes.items.data[i]
            if self.starts.data[fact] != NONE and self.starts.data[fact] == self.stops.data[fact]:
                continue
            if not gathered:
                gathered = self._gather(trigger)
            if self.starts.data[fact] == NONE:
                self._label(fact)
                continue
            kept = self.starts.data[fact]
            for j in range(kept, self.stops.data[fact]):
                self.pool.data[kept] = self.pool.data[j]
                kept += self.marks.data[self.pool.data[j]] == self.stamp
            self.meter.spend(self.stops.data[fact] - self.starts.data[fact])
            if kept < self.stops.data[fact]:
                self.stops.data[fact] = kept
                self._enqueue(fact)
        self.meter.spend(4 + outcomes.length(trigger))

    @cython.cfunc
    def _gather(self, trigger: cython.int) -> cython.bint:
        """Fills `union` with all that comes before the trigger."""
        conditions = self.triggers.conditions
        self.stamp += 1
        self.union.size = 0
        for i in range(conditions.starts.data[trigger], conditions.starts.data[trigger + 1]):
            fact = conditions.items.data[i]
            if not self.initial.data[fact]:
                self._include(fact)
                for j in range(self.starts.data[fact], self.stops.data[fact]):
                    self._include(self.pool.data[j])
        self.meter.spend(5 + 3 * self.union.size)
        return True

    @cython.cfunc
    def _include(self, fact: cython.int) -> None:
        if self.marks.data[fact] != self.stamp:
            self.marks.data[fact] = self.stamp
            self.union.push(fact)

    @cython.cfunc
    def precedes(self, earlier: cython.int, fact: cython.int) -> cython.bint:
        self.meter.spend(1 + ((self.stops.data[fact] - self.starts.data[fact]) >> 1))
        return self.pool.contains(earlier, self.starts.data[fact], self.stops.data[fact])


@cython.cfunc
def _budget(triggers: Triggers) -> cython.longlong:
    return LEAST_WORK + WORK_PER_ITEM * triggers.size


@cython.final
@cython.cclass
class LandmarkGraph:
    task: GroundTask
    landmarks: Sequences  # Each a list of facts. The goals come first.
    needs: Lists  # Per landmark, those that must hold just before it is first reached,
    needed_by: Lists  # and the reverse.
    spoilers: Lists  # Per goal, the landmarks that cannot be reached without undoing it.

    labels: Labels
    achievers: Lists  # Per fact, its outcomes.
    counts: Ints  # Per fact, how many first achievers need it.
    predicate_counts: Ints
    needed: Ints

    def __init__(self, triggers: Triggers, initial: Ints, meter: Meter) -> None:
        self.task = task = triggers.relaxation.task
        self.labels = Labels(triggers, initial, meter)
        facts = Ints(triggers.trigger_of.size)
        for i in range(facts.size):
            facts.data[i] = triggers.outcomes.items.data[2 * i]
        self.achievers = grouped(facts, task.fact_count)
        self.landmarks, self.needs = Sequences(), Lists()
        self.counts, self.needed = Ints(task.fact_count), Ints()
        self.predicate_counts = Ints(max(task.predicates.tolist(), default=0) + 1)
        for i in range(task.goal.size):
            self.landmarks.insert(task.goal.data, i, i + 1)
        deadline = meter.work + 4 * _budget(triggers)
        while self.needs.count < self.landmarks.lists.count:
            if meter.work < deadline and self._has_room():
                self._chain_back(self.needs.count, triggers, meter)
            self.needs.close()
        self.needed_by = self.needs.inverted(self.needs.count, meter)
        self._order_goals(meter)

    @cython.cfunc
    def _has_room(self) -> cython.bint:
        return self.landmarks.lists.count < self.task.goal.size + MOST_LANDMARKS

    @cython.cfunc
    def _chain_back(self, landmark: cython.int, triggers: Triggers, meter: Meter) -> None:
        labels, lists = self.labels, self.landmarks.lists
        start, stop = lists.starts.data[landmark], lists.starts.data[landmark + 1]
        fact = lists.items.data[start]
        if labels.initial.data[fact]:
            return
        if stop - start == 1:
            for i in range(labels.starts.data[fact], labels.stops.data[fact]):
                if self._has_room():
                    self.landmarks.insert(labels.pool.data, i, i + 1)
        self.needed.size = 0
        achievers: cython.int = 0
        for i in range(start, stop):
            fact = lists.items.data[i]
            for j in range(self.achievers.starts.data[fact], self.achievers.starts.data[fact + 1]):
                trigger = triggers.trigger_of.data[self.achievers.items.data[j]]
                achievers += self._count_conditions(triggers.conditions, trigger, fact, achievers)
                meter.spend(30)
        label_size = labels.stops.data[fact] - labels.starts.data[fact]
        meter.spend(10 * (cython.cast(cython.longlong, label_size) + self.needed.size))
        predicates = self.task.predicates.data
        self.needed.sort(0, self.needed.size)
        shared, choice = Ints(), Ints()
        for i in range(self.needed.size):
            fact = self.needed.data[i]
            if self.counts.data[fact] == achievers:
                self.needs.items.push(self.landmarks.insert(self.needed.data, i, i + 1))
            elif (
                predicates[fact] != NONE
                and self.predicate_counts.data[predicates[fact]] == achievers
            ):
                shared.push(fact)
        for i in range(shared.size):
            predicate = predicates[shared.data[i]]
            if self.predicate_counts.data[predicate]:
                self.predicate_counts.data[predicate] = 0
                self._add_disjunction(shared, predicate, choice)
        for i in range(self.needed.size):
            self.counts.data[self.needed.data[i]] = 0
            if predicates[self.needed.data[i]] != NONE:
                self.predicate_counts.data[predicates[self.needed.data[i]]] = 0

    @cython.cfunc
    def _count_conditions(
        self, conditions: Lists, trigger: cython.int, fact: cython.int, earlier: cython.int
    ) -> cython.bint:
        """Counts the trigger's conditions, unless it cannot be the first to achieve the fact."""
        start, stop = conditions.starts.data[trigger], conditions.starts.data[trigger + 1]
        for i in range(start, stop):
            if conditions.items.data[i] == fact or self.labels.precedes(
                fact, conditions.items.data[i]
            ):
                return False
        for i in range(start, stop):
            condition = conditions.items.data[i]
            if not self.counts.data[condition]:
                self.needed.push(condition)
            self.counts.data[condition] += 1
            predicate = self.task.predicates.data[condition]
            if predicate != NONE and self.predicate_counts.data[predicate] == earlier:
                self.predicate_counts.data[predicate] += 1
        return True

    @cython.cfunc
    def _add_disjunction(self, shared: Ints, predicate: cython.int, choice: Ints) -> None:
        choice.size = 0
        for i in range(shared.size):
            if self.task.predicates.data[shared.data[i]] == predicate:
                if self.labels.initial.data[shared.data[i]] or choice.size == MAX_DISJUNCTS:
                    return
                choice.push(shared.data[i])
        if choice.size > 1:
            self.needs.items.push(self.landmarks.insert(choice.data, 0, choice.size))

    @cython.cfunc
    def _order_goals(self, meter: Meter) -> None:
        """The reasonable orders of Hoffmann, Porteous and Sebastia (2004), into goals only."""
        task, lists = self.task, self.landmarks.lists
        landmark_of = Ints(task.fact_count, NONE)
        for landmark in range(lists.count):
            if lists.length(landmark) == 1:
                landmark_of.data[lists.items.data[lists.starts.data[landmark]]] = landmark
        groups = task.mutex_groups
        groups_of = groups.inverted(task.fact_count, meter)
        self.spoilers = Lists()
        for goal in range(task.goal.size):
            fact, start = task.goal.data[goal], self.spoilers.items.size
            for i in range(groups_of.starts.data[fact], groups_of.starts.data[fact + 1]):
                group = groups_of.items.data[i]
                for j in range(groups.starts.data[group], groups.starts.data[group + 1]):
                    rival = landmark_of.data[groups.items.data[j]]
                    if rival != NONE and rival != goal:
                        self._add_spoiler(rival, goal)
                        for k in range(
                            self.needed_by.starts.data[rival], self.needed_by.starts.data[rival + 1]
                        ):
                            self._add_spoiler(self.needed_by.items.data[k], goal)
                meter.spend(groups.length(group))
            self.spoilers.items.sort_unique(start)
            self.spoilers.close()

    @cython.cfunc
    def _add_spoiler(self, landmark: cython.int, goal: cython.int) -> None:
        lists = self.landmarks.lists
        fact, goal_fact = lists.items.data[lists.starts.data[landmark]], self.task.goal.data[goal]
        if landmark == goal or lists.length(landmark) > 1 or self.labels.initial.data[fact]:
            return
        if not self.labels.precedes(goal_fact, fact) and not self.labels.precedes(fact, goal_fact):
            self.spoilers.items.push(landmark)
