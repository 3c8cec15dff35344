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
from planner.ground_task.task import GroundTask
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
            if initial[fact]:
                self._label(fact)
        missing, visited = Ints(triggers.counts.size), Ints(count)
        for trigger in range(missing.size):
            missing[trigger] = triggers.counts[trigger]
        if triggers.sole[count] != NONE:
            self._fire(triggers.sole[count])
        starts, watchers = triggers.watchers.starts.data, triggers.watchers.items.data
        done: cython.int = 0
        while done < self.queue.size and meter.work < self.deadline:
            fact = self.queue[done]
            done += 1
            self.queued[fact] = False
            if triggers.sole[fact] != NONE:
                self._fire(triggers.sole[fact])
            for i in range(starts[fact], starts[fact + 1]):
                missing[watchers[i]] -= not visited[fact]
                if missing[watchers[i]] == 0:
                    self._fire(watchers[i])
            visited[fact] = True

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
        if not self.queued[fact]:
            self.queued[fact] = True
            self.queue.push(fact)

    @cython.cfunc
    def _fire(self, trigger: cython.int) -> None:
        outcomes = self.triggers.outcomes
        gathered: cython.bint = False
        for i in range(outcomes.starts[trigger], outcomes.starts[trigger + 1], 2):
            fact = outcomes.items[i]
            if self.starts[fact] != NONE and self.starts[fact] == self.stops[fact]:
                continue
            if not gathered:
                gathered = self._gather(trigger)
            if self.starts[fact] == NONE:
                self._label(fact)
                continue
            kept = self.starts[fact]
            for j in range(kept, self.stops[fact]):
                self.pool[kept] = self.pool[j]
                kept += self.marks[self.pool[j]] == self.stamp
            self.meter.spend(self.stops[fact] - self.starts[fact])
            if kept < self.stops[fact]:
                self.stops[fact] = kept
                self._enqueue(fact)
        self.meter.spend(4 + outcomes.length(trigger))

    @cython.cfunc
    def _gather(self, trigger: cython.int) -> cython.bint:
        """Fills `union` with all that comes before the trigger."""
        conditions = self.triggers.conditions
        self.stamp += 1
        self.union.clear()
        for i in range(conditions.starts[trigger], conditions.starts[trigger + 1]):
            fact = conditions.items[i]
            if not self.initial[fact]:
                self._include(fact)
                for j in range(self.starts[fact], self.stops[fact]):
                    self._include(self.pool[j])
        self.meter.spend(5 + 3 * self.union.size)
        return True

    @cython.cfunc
    def _include(self, fact: cython.int) -> None:
        if self.marks[fact] != self.stamp:
            self.marks[fact] = self.stamp
            self.union.push(fact)

    @cython.cfunc
    def precedes(self, earlier: cython.int, fact: cython.int) -> cython.bint:
        self.meter.spend(1 + ((self.stops[fact] - self.starts[fact]) >> 1))
        return self.pool.has_between(earlier, self.starts[fact], self.stops[fact])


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
            facts[i] = triggers.outcomes.items[2 * i]
        self.achievers = grouped(facts, task.fact_count)
        self.landmarks, self.needs = Sequences(), Lists()
        self.counts, self.needed = Ints(task.fact_count), Ints()
        self.predicate_counts = Ints(max(task.predicates.tolist(), default=0) + 1)
        for i in range(task.goal.size):
            self.landmarks.insert_range(task.goal, i, i + 1)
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
        start, stop = lists.starts[landmark], lists.starts[landmark + 1]
        fact = lists.items[start]
        if labels.initial[fact]:
            return
        if stop - start == 1:
            for i in range(labels.starts[fact], labels.stops[fact]):
                if self._has_room():
                    self.landmarks.insert_range(labels.pool, i, i + 1)
        self.needed.clear()
        achievers: cython.int = 0
        for i in range(start, stop):
            fact = lists.items[i]
            for j in range(self.achievers.starts[fact], self.achievers.starts[fact + 1]):
                trigger = triggers.trigger_of[self.achievers.items[j]]
                achievers += self._count_conditions(triggers.conditions, trigger, fact, achievers)
                meter.spend(30)
        label_size = labels.stops[fact] - labels.starts[fact]
        meter.spend(10 * (cython.cast(cython.longlong, label_size) + self.needed.size))
        predicates = self.task.predicates.data
        self.needed.sort()
        shared, choice = Ints(), Ints()
        for i in range(self.needed.size):
            fact = self.needed[i]
            if self.counts[fact] == achievers:
                self.needs.items.push(self.landmarks.insert_range(self.needed, i, i + 1))
            elif predicates[fact] != NONE and self.predicate_counts[predicates[fact]] == achievers:
                shared.push(fact)
        for i in range(shared.size):
            predicate = predicates[shared[i]]
            if self.predicate_counts[predicate]:
                self.predicate_counts[predicate] = 0
                self._add_disjunction(shared, predicate, choice)
        for i in range(self.needed.size):
            self.counts[self.needed[i]] = 0
            if predicates[self.needed[i]] != NONE:
                self.predicate_counts[predicates[self.needed[i]]] = 0

    @cython.cfunc
    def _count_conditions(
        self, conditions: Lists, trigger: cython.int, fact: cython.int, earlier: cython.int
    ) -> cython.bint:
        """Counts the trigger's conditions, unless it cannot be the first to achieve the fact."""
        start, stop = conditions.starts[trigger], conditions.starts[trigger + 1]
        for i in range(start, stop):
            if conditions.items[i] == fact or self.labels.precedes(fact, conditions.items[i]):
                return False
        for i in range(start, stop):
            condition = conditions.items[i]
            if not self.counts[condition]:
                self.needed.push(condition)
            self.counts[condition] += 1
            predicate = self.task.predicates[condition]
            if predicate != NONE and self.predicate_counts[predicate] == earlier:
                self.predicate_counts[predicate] += 1
        return True

    @cython.cfunc
    def _add_disjunction(self, shared: Ints, predicate: cython.int, choice: Ints) -> None:
        choice.clear()
        for i in range(shared.size):
            if self.task.predicates[shared[i]] == predicate:
                if self.labels.initial[shared[i]] or choice.size == MAX_DISJUNCTS:
                    return
                choice.push(shared[i])
        if choice.size > 1:
            self.needs.items.push(self.landmarks.insert(choice))

    @cython.cfunc
    def _order_goals(self, meter: Meter) -> None:
        """The reasonable orders of Hoffmann, Porteous and Sebastia (2004), into goals only."""
        task, lists = self.task, self.landmarks.lists
        landmark_of = Ints(task.fact_count, NONE)
        for landmark in range(lists.count):
            if lists.length(landmark) == 1:
                landmark_of[lists.items[lists.starts[landmark]]] = landmark
        groups = task.mutex_groups
        groups_of = groups.inverted(task.fact_count, meter)
        self.spoilers = Lists()
        for goal in range(task.goal.size):
            fact, start = task.goal[goal], self.spoilers.items.size
            for i in range(groups_of.starts[fact], groups_of.starts[fact + 1]):
                group = groups_of.items[i]
                for j in range(groups.starts[group], groups.starts[group + 1]):
                    rival = landmark_of[groups.items[j]]
                    if rival != NONE and rival != goal:
                        self._add_spoiler(rival, goal)
                        for k in range(
                            self.needed_by.starts[rival], self.needed_by.starts[rival + 1]
                        ):
                            self._add_spoiler(self.needed_by.items[k], goal)
                meter.spend(groups.length(group))
            self.spoilers.items.sort_unique(start)
            self.spoilers.close()

    @cython.cfunc
    def _add_spoiler(self, landmark: cython.int, goal: cython.int) -> None:
        lists = self.landmarks.lists
        fact, goal_fact = lists.items[lists.starts[landmark]], self.task.goal[goal]
        if landmark == goal or lists.length(landmark) > 1 or self.labels.initial[fact]:
            return
        if not self.labels.precedes(goal_fact, fact) and not self.labels.precedes(fact, goal_fact):
            self.spoilers.items.push(landmark)
