"""Which jobs are worth trying next from a state, nearest first, and how many are left."""

from __future__ import annotations

import cython

from planner.analysis.transitions import NO_WAY, fact_of
from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.queues import Heap
from planner.containers.random import Random
from planner.ground_task.task import GroundTask
from planner.search.milestones.gauge import OUT_OF_TURN, Gauge
from planner.search.milestones.journey import ESTIMATE_WORK
from planner.search.milestones.roles import JOB, USUAL_WEIGHT, Roles
from planner.spaces.ground import GroundCursor


@cython.cclass
class JobList:
    """For the state that the cursor is on. A job is an operator, or the complement of a goal that
    axioms give.

    Any step of a goal's variable towards the goal is a job, such as picking up a parcel. With
    `whole_goals` only the last is, for tasks where the steps before it may get in the way.
    """

    roles: Roles
    task: GroundTask
    gauge: Gauge
    state: GroundCursor
    whole_goals: cython.bint
    helpers: Lists  # Per fact of a goal's variable, the operators that bring the goal nearer.
    rewards: Ints  # The operators that earn.
    jobs: Heap
    tried: Ints
    given: cython.int  # How often `next_job` has been called since `fill`.
    first_key: cython.longlong
    random: Random
    weight_left: cython.longlong  # What the jobs that `count_left` has counted weigh.

    def __init__(self, gauge: Gauge, state: GroundCursor) -> None:
        self.roles, self.task, self.gauge, self.state = gauge.roles, gauge.task, gauge, state
        self.whole_goals, self.jobs, self.tried, self.random = False, Heap(), Ints(), Random(7)
        self.rewards, helped = Ints(), Lists()
        for operator in state.meter.each(self.task.operators.count):
            if self.roles.costs[operator] < 0:
                self.rewards.push(operator)
            for fact in self.roles.effects[operator]:
                if (source := self._helped_by(operator, fact)) != NONE:
                    helped.items.push(source)
            helped.close()
        self.helpers = helped.inverted(self.task.fact_count, state.meter)

    @cython.cfunc
    def _helped_by(self, operator: cython.int, effect: cython.int) -> cython.int:
        """The fact from which the effect leads nearer, or NONE. The goal stands for any fact."""
        variable = self.task.variable_of[effect]
        goal = self.roles.goal_of[variable]
        if goal == NONE:
            return NONE
        source = fact_of(self.task, variable, self.task.operators.preconditions, operator)
        if source == NONE:
            return goal if effect == goal else NONE
        return source if self.gauge.jobs_from(effect) < self.gauge.jobs_from(source) else NONE

    @cython.nogil
    def count_left(self) -> cython.longlong:
        """NO_WAY if a goal is out of reach."""
        count: cython.longlong = 0
        self.weight_left = 0
        self.state.meter.spend(40 + 6 * self.roles.goals.size)
        for goal in self.roles.goals:
            if not self.state.holds[goal]:
                distance = self.gauge.to_fact(self.state, goal, 0)
                if distance >= NO_WAY:
                    return NO_WAY
                strides = self.roles.relaxation.strides_to(self.state, goal)
                count += strides if self.whole_goals else max(strides, distance // JOB)
                self.weight_left += distance % JOB
        return count

    @cython.nogil
    def fill(self) -> None:
        """With the jobs for the goals."""
        self.jobs.clear()
        self.tried.clear()
        self.given = 0
        for goal in self.roles.goals:
            if self.state.holds[goal]:
                continue
            variable = self.task.variable_of[goal]
            if variable < self.task.basic_count and not self.whole_goals:
                self._add_nearest(self.helpers, self.state.values[variable])
                self._add_nearest(self.helpers, goal)
            elif self.roles.achievers.length(goal):
                self._add_nearest(self.roles.achievers, goal)
            else:
                distance = self.gauge.to_fact(self.state, goal, 0)
                self.jobs.push(distance - JOB if distance >= JOB else distance, 0, ~goal)
        self.state.meter.spend(2 * self.roles.goals.size)

    @cython.nogil
    def _add_nearest(self, operators: Lists, index: cython.int) -> None:
        """By the way to each, less what it saves of the jobs that are left."""
        limit: cython.longlong = NO_WAY
        for operator in operators[index]:
            distance = self.gauge.to_operator(self.state, operator, limit)
            if distance < limit:
                limit = (distance // JOB + 1) * JOB  # One that needs more errands is of no use.
                for fact in self.task.operators.effects[operator]:
                    distance -= self._saving(fact)
                if distance < NO_WAY // 2:
                    self.jobs.push(distance, self.random.below(1 << 20), operator)
                self.state.meter.spend_on_item()
        self.state.meter.spend(ESTIMATE_WORK * operators.length(index))

    @cython.nogil
    def _saving(self, effect: cython.int) -> cython.longlong:
        variable = self.task.variable_of[effect]
        goal = self.roles.goal_of[variable]
        if goal == NONE:
            return 0
        now = self.gauge.backward.between(goal, self.state.values[variable])
        after = self.gauge.backward.between(goal, effect)
        return -NO_WAY if after == NO_WAY else now % JOB - after % JOB

    @cython.nogil
    def add_rewards(self) -> None:
        """Those that need no errand come first, by what they earn for the effort."""
        for operator in self.rewards:
            effort = self.gauge.to_operator(self.state, operator, JOB)
            if effort < JOB:
                earned = -self.roles.costs[operator] * self.roles.weight_per_cost
                rate = min(USUAL_WEIGHT * earned / (effort + USUAL_WEIGHT // 16), JOB)
                self.jobs.push(-cython.cast(cython.longlong, rate), 0, operator)
        self.state.meter.spend(2 * ESTIMATE_WORK * self.rewards.size)

    @cython.nogil
    def next_job(self, is_content: cython.bint) -> cython.int:
        """There must be one. Those that need more errands than the first come up only until the
        caller `is_content`. Else earlier ones come again, since chance may pick other errands.
        """
        self.given += 1
        if not self.tried.size:
            self.first_key = self.jobs.least_key()
        limit = self.first_key if is_content else max(self.first_key, (OUT_OF_TURN - 1) * JOB)
        if not self.jobs.size or self.jobs.least_key() > limit + JOB // 2:
            return self.tried[self.given % self.tried.size]
        self.tried.push(self.jobs.pop())
        return self.tried.last()
