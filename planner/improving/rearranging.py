"""Small changes to an order of jobs, as routing solvers make them, but on any task."""

from __future__ import annotations

import cython

from planner.analysis.transitions import NO_WAY, fact_of
from planner.containers.arrays import NONE, Ints
from planner.containers.random import Random
from planner.ground_task.task import GroundTask
from planner.improving.job_sequence import JobSequence
from planner.search.milestones.gauge import Gauge
from planner.search.milestones.roles import JOB, USUAL_WEIGHT, Roles

# The kinds of change.
SHIFT = 0  # A few jobs in a row go elsewhere.
REVERSE = 1
SWAP = 2
REASSIGN = 3  # A goal loses its jobs, and gets new ones wherever they fit.
REPLACE = 4  # A job gives way to another with one of its effects.
DROP = 5  # A job goes, or a few in a row, or two that change the same things and so may cancel.
ADD = 6  # A reward or a refill comes in.
KINDS = 7

LONGEST_SHIFT = 3
LONGEST_RUN = 6  # Of jobs that are dropped or added together.
SAMPLES = 16  # Of extras. More would add better ones, and fewer different ones.


@cython.cclass
class Rearranger:
    """A job's *place* is where it leaves its vehicle: a fact of its largest variable but a key."""

    sequence: JobSequence
    roles: Roles
    task: GroundTask
    gauge: Gauge
    random: Random
    places: Ints  # Per operator, or NONE.
    extras: Ints  # The operators that a plan may gain by: rewards and refills.
    order: Ints
    moved: Ints

    def __init__(self, sequence: JobSequence) -> None:
        self.sequence, self.roles, self.task = sequence, sequence.roles, sequence.task
        self.gauge, self.random = sequence.journey.gauge, Random(3)
        self.places, self.extras = Ints(self.task.operators.count, NONE), Ints()
        self.order, self.moved = Ints(), Ints()
        for operator in sequence.journey.state.meter.each(self.places.size):
            for fact in self.task.operators.effects[operator]:
                self._consider_place(operator, fact)
            for fact in self.task.operators.preconditions[operator]:
                self._consider_place(operator, fact)
            if self.roles.costs[operator] < 0 or self.roles.refills[operator] != NONE:
                self.extras.push(operator)

    @cython.cfunc
    def _consider_place(self, operator: cython.int, fact: cython.int) -> None:
        task, variable, known = self.task, self.task.variable_of[fact], self.places[operator]
        if variable < task.basic_count and not self.roles.is_key[variable]:
            size = 2 if known == NONE else task.facts_of.length(task.variable_of[known])
            if task.facts_of.length(variable) > size:
                self.places[operator] = fact

    @cython.nogil
    def change(self, kind: cython.int) -> None:
        """Changes `order`, or leaves it if there is nothing of that kind to do."""
        if kind == ADD:
            self._add()
        elif self.order.size:
            position = self.random.below(self.order.size)
            if kind == SHIFT:
                self._shift(position)
            elif kind == REASSIGN:
                self._reassign(position)
            elif kind == REPLACE:
                self._replace(position)
            elif kind == DROP:
                self._drop(position)
            else:
                self._bring_next(position, kind == REVERSE)

    @cython.nogil
    def _shift(self, start: cython.int) -> None:
        stop = min(start + 1 + self.random.below(LONGEST_SHIFT), self.order.size)
        self.moved.clear()
        for _ in range(start, stop):
            self.moved.push(self._remove(start))
        if not self.random.below(4):
            self.moved.reverse()
        position = self._position_for(self.moved[0], 0, self.order.size)
        while self.moved.size:
            self._insert(position, self.moved.pop())

    @cython.nogil
    def _bring_next(self, position: cython.int, reverses: cython.bint) -> None:
        """Makes neighbours of this job and one that is near it."""
        job = self._remove(position)
        other = self._position_for(job, 0, self.order.size)
        self._insert(position, job)
        low: cython.int = min(position, other)
        high: cython.int = max(position, other)
        if self.random.below(2) and low + 1 < high:  # The job goes to one side of it or the other.
            low, high = low + (other < position), high - (other > position)
        while low < high:
            self.order[low], self.order[high] = self.order[high], self.order[low]
            if not reverses:
                break
            low, high = low + 1, high - 1

    @cython.nogil
    def _reassign(self, position: cython.int) -> None:
        """Now and then the new jobs take the place of the last old one, as where order is fixed."""
        purpose = self.sequence.purposes[self.order[position]]
        if purpose == NONE or self.roles.goal_of[self.task.variable_of[purpose]] == NONE:
            return
        variable = self.task.variable_of[purpose]
        kept: cython.int = 0
        for job in self.order:
            if fact_of(self.task, variable, self.task.operators.effects, job) == NONE:
                self.order[kept] = job
                kept += 1
            else:
                position = kept
        self.order.truncate(kept)
        stays: cython.bint = not self.random.below(4)
        fact, earliest, latest = self.task.initial[variable], 0, kept
        while fact != self.roles.goal_of[variable]:
            target = self._nearer_than(fact)
            job = NONE if target == NONE else self._job_between(fact, target)
            if job == NONE:
                return
            if not stays:
                position = self._position_for(job, earliest, min(latest, self.order.size))
            self._insert(position, job)
            position = earliest = position + 1
            latest = earliest + self.random.below(1 + self.random.below(self.order.size))
            fact = target

    @cython.nogil
    def _nearer_than(self, fact: cython.int) -> cython.int:
        """Some fact to which a goal's variable can go from this one, on its way; or NONE."""
        variable = self.task.variable_of[fact]
        target: cython.int = NONE
        count: cython.int = 0
        for edge in self.roles.graph.leaving[fact]:
            end = self.roles.graph.targets[edge]
            end = self.roles.goal_of[variable] if end >= self.task.fact_count else end
            if self.gauge.jobs_from(end) < self.gauge.jobs_from(fact):
                count += 1
                target = target if self.random.below(count) else end
        return target

    @cython.nogil
    def _job_between(self, fact: cython.int, target: cython.int) -> cython.int:
        variable = self.task.variable_of[fact]
        chosen: cython.int = NONE
        count: cython.int = 0
        for operator in self.roles.achievers[target]:
            source = fact_of(self.task, variable, self.task.operators.preconditions, operator)
            if source == fact or source == NONE:
                count += 1
                chosen = chosen if self.random.below(count) else operator
        self.gauge.onward.meter.spend(6 * self.roles.achievers.length(target))
        return chosen

    @cython.nogil
    def _replace(self, position: cython.int) -> None:
        job = self.order[position]
        if not self.roles.effects.length(job):
            return
        fact = self.roles.effects.item(job, self.random.below(self.roles.effects.length(job)))
        if self.random.below(2) and self.sequence.purposes[job] != NONE:
            fact = self.sequence.purposes[job]
        choice = self.random.below(self.roles.achievers.length(fact))
        other = self.roles.achievers.item(fact, choice)
        if self.random.below(2):
            self.order[position] = other
        else:
            self._remove(position)
            self._insert(self._position_for(other, 0, self.order.size), other)

    @cython.nogil
    def _drop(self, position: cython.int) -> None:
        job, way = self._remove(position), self.random.below(3)
        if way == 1:
            for _ in range(min(1 + self.random.below(LONGEST_RUN - 1), self.order.size - position)):
                self._remove(position)
        elif way == 2:
            for later in range(position, self.order.size):
                shared = self.roles.shared_parts(job, self.order[later])
                if shared == self.roles.changed.length(job):
                    self._remove(later)
                    break

    @cython.nogil
    def _add(self) -> None:
        """One or a few, and those in a row and near each other."""
        position, place = NONE, NONE
        if not self.extras.size:
            return
        self.sequence.go_to_last_job()
        for _ in range(1 + self.random.below(1 + self.random.below(LONGEST_RUN))):
            extra = self._extra_near(place)
            if extra != NONE:
                if position == NONE:
                    position = self._position_for(extra, 0, self.order.size)
                self._insert(position, extra)
                position, place = position + 1, self.places[extra]

    @cython.nogil
    def _extra_near(self, place: cython.int) -> cython.int:
        """The best of a few whose purpose does not hold at the end of the plan, or NONE."""
        best: cython.int = NONE
        least: cython.double = NO_WAY
        for _ in range(1 + self.random.below(SAMPLES)):
            extra = self.extras[self.random.below(self.extras.size)]
            purpose, own = self.sequence.purposes[extra], self.places[extra]
            if purpose == NONE or not self.sequence.state.holds[purpose]:
                effort: cython.double = self.roles.weights[extra]
                if place != NONE and own != NONE:
                    variable = self.task.variable_of[own]
                    is_same: cython.bint = self.task.variable_of[place] == variable
                    effort += self._distance(place, own) if is_same else JOB
                effort /= abs(self.roles.costs[extra]) or 1
                if effort < least:
                    best, least = extra, effort
        return best

    @cython.nogil
    def _position_for(self, job: cython.int, first: cython.int, last: cython.int) -> cython.int:
        """One from `first` to `last`, likely to be where the job's vehicle has a short detour."""
        place = self.places[job]
        if place == NONE:
            return first + self.random.below(last - first + 1)
        variable = self.task.variable_of[place]
        noise = 1 + self.random.below(2 * USUAL_WEIGHT)
        before = self.task.initial[variable]
        least: cython.longlong = NO_WAY
        best, since = first, 0
        for position in range(self.order.size + 1):
            after = self.places[self.order[position]] if position < self.order.size else place
            if after == NONE or self.task.variable_of[after] != variable:
                continue
            low, high = max(since, first), min(position, last)
            if low <= high:
                detour = self._distance(before, place) + self._distance(place, after)
                detour -= self._distance(before, after) if position < self.order.size else 0
                detour += self.random.below(noise) * (USUAL_WEIGHT + max(0, detour)) // USUAL_WEIGHT
                if detour < least:
                    least, best = detour, low + self.random.below(high - low + 1)
                self.gauge.onward.meter.spend(20)
            before, since = after, position + 1
        return best

    @cython.nogil
    def _distance(self, source: cython.int, target: cython.int) -> cython.longlong:
        return self.gauge.backward.between(target, source) % JOB

    @cython.nogil
    def _remove(self, position: cython.int) -> cython.int:
        job = self.order[position]
        for later in range(position, self.order.size - 1):
            self.order[later] = self.order[later + 1]
        self.order.pop()
        return job

    @cython.nogil
    def _insert(self, position: cython.int, job: cython.int) -> None:
        self.order.push(job)
        for later in range(self.order.size - 1, position, -1):
            self.order[later] = self.order[later - 1]
        self.order[position] = job
