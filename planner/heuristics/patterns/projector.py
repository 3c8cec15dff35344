"""Builds projections by exploring them from the initial state.

States that cannot be reached, or that break a mutex, would only take costs from those that
matter, and in a large pattern they are nearly all.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.containers.marks import Marks
from planner.containers.meter import Meter
from planner.heuristics.patterns.basic_task import BasicTask
from planner.heuristics.patterns.labels import CHANGED, GIVEN, REQUIRED, RULE, TESTED, Labeller
from planner.heuristics.patterns.projection import CODE_BITS, DIRECT, Projection, hashed_cell

ALWAYS_DIRECT = 10  # With so few bits, a table of all codes is cheaper than hashing.
MAX_OUTCOMES = 256  # Of one label in one state. A pattern that has more is given up.
SEVERAL = -2


@cython.cclass
class Projector:
    """A local fact is a position in the projection's `meanings`."""

    basic: BasicTask
    meter: Meter
    labeller: Labeller
    projection: Projection
    offsets: Ints  # Per variable, its first local fact.
    watchers: Lists  # Per local fact, labels that need it; last, those that need nothing.
    tests: Ints  # For each item of `watchers`, the pair TESTED and REQUIRED.
    groups: Lists  # Per local fact, the mutex groups that it shares with other variables.
    marks: Ints  # Per mutex group, the variable that has it, or SEVERAL, or NONE.
    taken: Marks  # Mutex groups.
    codes: Ints  # Per state.
    departures: Lists  # Per state, pairs of a target and a label.
    work: cython.longlong

    def __init__(self, basic: BasicTask) -> None:
        self.basic, self.meter, self.labeller = basic, basic.meter, Labeller(basic)
        self.tests, self.codes = Ints(), Ints()
        self.groups, self.departures = Lists(), Lists()
        self.marks = Ints(basic.task.mutex_groups.count, NONE)
        self.taken = Marks(basic.task.mutex_groups.count)

    def project(self, pattern: tuple[int, ...], budget: cython.longlong) -> Projection | None:
        """None if exploring it takes more work than the budget."""
        task = self.basic.task
        self.projection = projection = Projection(task, pattern)
        self.meter.spend(2500)
        bits = projection.shifts[projection.variables.size]
        if bits > CODE_BITS:
            return None
        self.offsets = projection.meanings.starts
        self.labeller.label(projection)
        self._watch_labels()
        self._find_groups()
        if bits <= ALWAYS_DIRECT or (bits <= 22 and budget >> bits >= 32):
            projection.index.resize(1 << bits, NONE)
        else:
            projection.index.resize(64, NONE)
            projection.mask = 62
        self.meter.spend(projection.index.size >> 1)
        with cython.nogil:
            finished = self._explore(self.meter.work + budget)
            if finished:
                self._find_goals()
                self._reverse()
        return projection if finished else None

    @cython.cfunc
    def _watch_labels(self) -> None:
        """A label waits on its precondition with the most values, which holds least often."""
        labels, projection, offsets = self.labeller.labels.lists, self.projection, self.offsets
        count = projection.variables.size
        watched = Ints(labels.count, offsets[count])
        for label in range(labels.count):
            rule = labels.starts[label]
            most: cython.int = 0
            for i in range(count):
                size = offsets[i + 1] - offsets[i]
                if size > most and labels.items[rule + TESTED] >> projection.shifts[i] & 1:
                    most = size
                    fact = self._local_fact(labels.items[rule + REQUIRED], i)
                    watched[label] = min(fact, offsets[count])  # Past it by a contradiction.
        self.watchers = grouped(watched, offsets[count] + 1)
        self.tests.clear()
        for i in range(labels.count):
            rule = labels.starts[self.watchers.items[i]]
            self.tests.extend_range(labels.items, rule + TESTED, rule + REQUIRED + 1)
        projection.loops.resize(labels.count, False)
        self.meter.spend(labels.count * (25 + count))

    @cython.nogil
    def _local_fact(self, code: cython.int, i: cython.int) -> cython.int:
        return self.offsets[i] + ((code & self.projection.field(i)) >> self.projection.shifts[i])

    @cython.cfunc
    def _find_groups(self) -> None:
        groups_of, meanings, marks = self.basic.groups_of, self.projection.meanings, self.marks
        for i in range(meanings.count):
            for fact in meanings[i]:
                if fact != NONE:
                    for group in groups_of[fact]:
                        marks[group] = i if marks[group] in (NONE, i) else SEVERAL
        self.groups.truncate(0)
        for fact in meanings.items:
            if fact != NONE:
                for group in groups_of[fact]:
                    if marks[group] == SEVERAL:
                        self.groups.items.push(group)
                    else:
                        marks[group] = NONE
                self.meter.spend(8 + 3 * groups_of.length(fact))
            self.groups.close()
        for group in self.groups.items:
            marks[group] = NONE

    @cython.nogil
    def _breaks_mutex(self, code: cython.int) -> cython.bint:
        self.taken.clear()
        for i in range(self.projection.variables.size):
            fact = self._local_fact(code, i)
            self.work += 4 + 2 * self.groups.length(fact)
            for group in self.groups[fact]:
                if not self.taken.add(group):
                    return True
        return False

    @cython.nogil
    def _explore(self, deadline: cython.longlong) -> cython.bint:
        self.codes.clear()
        self.departures.truncate(0)
        self._state(self.projection.code_of(self.basic.task.initial, 0))
        count = self.projection.variables.size
        while self.departures.count < self.codes.size:
            code = self.codes[self.departures.count]
            self.work = 10 + 4 * count
            for i in range(count + 1):
                fact = self._local_fact(code, i) if i < count else self.offsets[count]
                if not self._follow(fact, code):
                    return False
            self.departures.close()
            self.meter.spend(self.work)
            if self.meter.work > deadline:
                return False
        self.projection.count = self.codes.size
        return True

    @cython.nogil
    def _follow(self, fact: cython.int, code: cython.int) -> cython.bint:
        """Applies the labels that wait on the fact. False if one has too many outcomes."""
        rules = self.labeller.labels.lists.items.data  # This runs for each state and label.
        starts, tests = self.labeller.labels.lists.starts.data, self.tests.data
        first, stop = self.watchers.starts[fact], self.watchers.starts[fact + 1]
        self.work += stop - first
        for i in range(first, stop):
            if code & tests[2 * i + TESTED] == tests[2 * i + REQUIRED]:
                label = self.watchers.items[i]
                rule = starts[label]
                if starts[label + 1] == rule + RULE:
                    self._link(code, label, code & ~rules[rule + CHANGED] | rules[rule + GIVEN])
                    continue
                self.work += self.labeller.find_outcomes(label, code, MAX_OUTCOMES)
                if self.labeller.outcomes.size > MAX_OUTCOMES:
                    return False
                for outcome in self.labeller.outcomes:
                    self._link(code, label, outcome)
        return True

    @cython.nogil
    def _link(self, code: cython.int, label: cython.int, result: cython.int) -> None:
        self.work += 6
        if result == code:
            self.projection.loops[label] = True
            return
        target = self._state(result)
        if target != NONE:
            self.departures.items.push(target)
            self.departures.items.push(label)

    @cython.nogil
    def _state(self, code: cython.int) -> cython.int:
        """Numbers the code if it is new. NONE if no reachable state has it."""
        mask = self.projection.mask
        cell = code
        if mask != DIRECT:
            cell = hashed_cell(self.projection.index, 0, mask, code)
            self.work += 4
        if self.projection.index[cell] != NONE:
            return self.projection.index[cell]
        if self.groups.items.size and self._breaks_mutex(code):
            return NONE
        self.projection.index[cell] = self.codes.size
        self.codes.push(code)
        if mask != DIRECT:
            self.projection.index[cell - 1] = code
            if 4 * self.codes.size > mask:
                self._rehash()
        return self.codes.size - 1

    @cython.nogil
    def _rehash(self) -> None:
        size = 2 * self.projection.index.size
        self.projection.mask = size - 2
        self.projection.index.clear()
        self.projection.index.resize(size, NONE)
        for state in range(self.codes.size):
            cell = hashed_cell(self.projection.index, 0, size - 2, self.codes[state])
            self.projection.index[cell - 1], self.projection.index[cell] = self.codes[state], state
            self.meter.spend(10)

    @cython.nogil
    def _find_goals(self) -> None:
        tested: cython.int = 0
        required: cython.int = 0
        for fact in self.basic.goal:
            for i in range(self.projection.variables.size):
                if self.projection.variables[i] == self.basic.task.variable_of[fact]:
                    tested |= self.projection.field(i)
                    required |= self.projection.parts[self.projection.bases[i] + fact]
        for state in range(self.codes.size):
            if self.codes[state] & tested == required:
                self.projection.goals.push(state)
        self.meter.spend(self.basic.goal.size * self.projection.variables.size + self.codes.size)

    @cython.nogil
    def _reverse(self) -> None:
        """Sorts the transitions by their targets."""
        count = self.codes.size
        self.projection.starts.resize(count + 2, 0)
        self.projection.arrivals.extend_unset(self.departures.items.size)
        ends, arrivals = self.projection.starts.data, self.projection.arrivals.data
        starts, departures = self.departures.starts.data, self.departures.items.data
        for state in range(count):
            for i in range(starts[state], starts[state + 1], 2):
                ends[departures[i] + 2] += 2
            self.meter.spend(3 + ((starts[state + 1] - starts[state]) >> 1))
        for state in range(count):
            ends[state + 2] += ends[state + 1]
        for state in range(count):
            for i in range(starts[state], starts[state + 1], 2):
                cell = ends[departures[i] + 1]
                arrivals[cell], arrivals[cell + 1] = state, departures[i + 1]
                ends[departures[i] + 1] = cell + 2
            self.meter.spend(3 + starts[state + 1] - starts[state])
