"""A plan as a sequence of jobs, which can be replayed in any order with new legs between them."""

from __future__ import annotations

import cython

from planner.analysis.transitions import fact_of
from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.containers.tables import same_items
from planner.ground_task.task import GroundTask
from planner.search.milestones.gauge import FEW_ACHIEVERS, OUT_OF_TURN
from planner.search.milestones.journey import Journey
from planner.search.milestones.roles import JOB, Roles
from planner.spaces.ground import GroundCursor

# So many jobs past the last change, an order that is still too dear is given up. More would notice
# savings that come later, and try fewer orders.
HORIZON = 10
PATIENCE = 40
ERRAND_DEPTH = 2
CHANCES = 64


@cython.cclass
class JobSequence:
    """A job is an operator, and stands for any other with the same `purpose`.

    Refills are jobs here too, so that a new order soon comes back to the states of the old.
    """

    roles: Roles
    task: GroundTask
    journey: Journey
    state: GroundCursor  # The journey's.
    purposes: Ints  # Per operator, its effect on a goal's variable, or else on a key, or NONE.
    plan: Ints
    value: cython.longlong
    jobs: Ints
    # For the start and then after each job: the plan's length, its cost, its value and the state.
    lengths: Ints
    costs: Longs
    values: Longs
    states: Ints
    width: cython.int
    # The order that was tried last starts as the plan does for so many jobs, and after the steps
    # of the journey it ends as the plan does from this step on.
    shared_jobs: cython.int
    rejoined_step: cython.int
    rest: Ints

    def __init__(self, roles: Roles, meter: Meter) -> None:
        self.roles, self.task, self.width = roles, roles.task, roles.space.width
        self.journey = Journey(roles, meter, patience=PATIENCE, seed=2)
        self.state = self.journey.state
        self.purposes = Ints(self.task.operators.count, NONE)
        for operator in meter.each(self.purposes.size):
            for fact in self.task.operators.effects[operator]:
                variable = self.task.variable_of[fact]
                if roles.goal_of[variable] != NONE:
                    self.purposes[operator] = fact
                    break
                if roles.is_key[variable] and self.purposes[operator] == NONE:
                    self.purposes[operator] = fact
        self.plan, self.jobs, self.rest, self.states = Ints(), Ints(), Ints(), Ints()
        self.states.extend(roles.space.initial)
        self.lengths, self.costs = Ints(1), Longs(1)
        self.values = Longs(1, self.journey.value())

    @cython.ccall
    @cython.nogil
    def read(self, plan: Ints) -> None:
        self.plan.assign(plan)
        self._read_from(0)

    @cython.nogil
    def adopt_last_try(self) -> None:
        self.rest.clear()
        self.rest.extend_range(self.plan, self.rejoined_step, self.plan.size)
        self.plan.truncate(self.lengths[self.shared_jobs])
        self.plan.extend(self.journey.steps)
        self.plan.extend(self.rest)
        self._read_from(self.shared_jobs)

    @cython.nogil
    def _read_from(self, count: cython.int) -> None:
        self.jobs.truncate(count)
        self.lengths.truncate(count + 1)
        self.costs.truncate(count + 1)
        self.values.truncate(count + 1)
        self.states.truncate((count + 1) * self.width)
        self.journey.restart(self.states, count * self.width, self.costs[count])
        for step in range(self.lengths[count], self.plan.size):
            operator = self.plan[step]
            is_job = self._is_job(operator)
            self.journey.take(operator)
            if is_job:
                self.jobs.push(operator)
                self.lengths.push(step + 1)
                self.costs.push(self.journey.cost)
                self.values.push(self.journey.value())
                self.states.extend(self.state.words)
        self.value = self.journey.value()

    @cython.nogil
    def go_to_last_job(self) -> None:
        """Moves the cursor to the state after it."""
        self.state.load_from(self.states, self.jobs.size * self.width)

    @cython.nogil
    def _is_job(self, operator: cython.int) -> cython.bint:
        if not self.roles.is_auxiliary[operator] or self.roles.refills[operator] != NONE:
            return True
        purpose = self.purposes[operator]
        return purpose != NONE and not self.state.holds[purpose]

    @cython.nogil
    def try_order(self, order: Ints, limit: cython.longlong, mends: cython.bint) -> cython.longlong:
        """The value of a plan with these jobs, or some number above the limit.

        A job that cannot be done fails the order, unless it `mends` that by other jobs.
        """
        count, shift = self.jobs.size, self.jobs.size - order.size
        first: cython.int = 0
        while first < min(count, order.size) and order[first] == self.jobs[first]:
            first += 1
        last = order.size
        while last > max(first, first - shift) and order[last - 1] == self.jobs[last + shift - 1]:
            last -= 1
        self.state.meter.spend(20 + count)
        if first == count == order.size:
            return limit + 1
        self.shared_jobs, self.rejoined_step = first, self.plan.size
        self.journey.restart(self.states, first * self.width, self.costs[first])
        for position in range(first, order.size):
            if position >= last:
                old = position + shift
                value = self.value + self.journey.value() - self.values[old]
                if same_items(self.state.words, 0, self.states, old * self.width, self.width):
                    self.rejoined_step = self.lengths[old]
                    return value
                if value > limit and position >= last + HORIZON:
                    return value
            if not self._do(order[position], mends):
                return limit + 1
        if not self.journey.establish(self.journey.goal, 0, ERRAND_DEPTH if mends else 0):
            return limit + 1
        return self.journey.value()

    @cython.nogil
    def _do(self, job: cython.int, mends: cython.bint) -> cython.bint:
        purpose = self.purposes[job]
        if purpose != NONE and self.state.holds[purpose]:
            return True
        if self.state.is_applicable(job):
            self.journey.take(job)
            return True
        operator = self._nearest_alike(job)
        if operator != NONE and self.journey.perform(operator, 0):
            return True
        if purpose == NONE or self.roles.goal_of[self.task.variable_of[purpose]] == NONE:
            return mends or self.roles.costs[job] < 0 or self.roles.refills[job] != NONE
        return mends and self._mend(job, purpose)

    @cython.nogil
    def _nearest_alike(self, job: cython.int) -> cython.int:
        """Of those that need no errand."""
        purpose = self.purposes[job]
        if self.roles.refills[job] != NONE and purpose == NONE:
            return self.journey.nearest(self.roles.refillers, self.roles.refills[job], JOB)
        if purpose == NONE or self.roles.achievers.length(purpose) > FEW_ACHIEVERS:
            if self.journey.gauge.to_operator(self.state, job, JOB) < JOB:
                return job
        return NONE if purpose == NONE else self.journey.nearest(self.roles.achievers, purpose, JOB)

    @cython.nogil
    def _mend(self, job: cython.int, purpose: cython.int) -> cython.bint:
        """A job for a goal gets its errands. One that was itself an errand may be left out."""
        variable = self.task.variable_of[purpose]
        jobs_left = self.journey.gauge.jobs_from(purpose)
        if jobs_left < self.journey.gauge.jobs_from(self.state.values[variable]):
            operator = self.journey.nearest(self.roles.achievers, purpose, OUT_OF_TURN * JOB)
            return operator != NONE and self.journey.perform(operator, ERRAND_DEPTH)
        best: cython.int = NONE
        most_alike: cython.int = 0
        self.state.find_applicable(self.journey.applicable)
        for operator in self.journey.applicable:
            if fact_of(self.task, variable, self.task.operators.effects, operator) != NONE:
                alike = self._likeness(job, operator)
                if alike > most_alike:
                    best, most_alike = operator, alike
        self.state.meter.spend(4 * self.journey.applicable.size)
        if best != NONE:
            self.journey.take(best)
        return True

    @cython.nogil
    def _likeness(self, one: cython.int, other: cython.int) -> cython.int:
        """By the parts of the state that both change, and then by chance."""
        return CHANCES * self.roles.shared_parts(one, other) + self.journey.random.below(CHANCES)
