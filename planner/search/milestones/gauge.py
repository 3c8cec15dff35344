"""Quick estimates of how far facts are, from each variable's own transitions."""

from __future__ import annotations

import cython

from planner.analysis.transitions import NO_WAY, Distances
from planner.containers.arrays import NONE, Lists
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.search.milestones.roles import JOB, USUAL_WEIGHT, Roles
from planner.spaces.ground import GroundCursor

OUT_OF_TURN = 64  # The jobs that it counts for if another goal's variable has to change first.
FEW_ACHIEVERS = 32  # Up to so many operators for a fact are quick to look through.
MOST_NESTING = 3  # Of axioms. More would see further into disjunctions, for exponential time.


@cython.cclass
class Gauge:
    """Its distances are weights, plus JOB for each job on the way. One thread uses it."""

    roles: Roles
    task: GroundTask
    onward: Distances
    backward: Distances

    def __init__(self, roles: Roles, meter: Meter) -> None:
        self.roles, self.task = roles, roles.task
        self.onward = Distances(roles.graph, meter, backward=False)
        self.backward = Distances(roles.graph, meter, backward=True)

    @cython.nogil
    def to_operator(
        self, state: GroundCursor, operator: cython.int, limit: cython.longlong
    ) -> cython.longlong:
        """Up to its end, or some number from `limit` on. For one state and many operators."""
        return self._to_operator(state, operator, limit, True)

    @cython.nogil
    def _to_operator(
        self,
        state: GroundCursor,
        operator: cython.int,
        limit: cython.longlong,
        sees_errands: cython.bint,
    ) -> cython.longlong:
        total = self.roles.weights[operator]
        for fact in self.task.operators.preconditions[operator]:
            if state.holds[fact]:
                continue
            variable = self.task.variable_of[fact]
            if variable >= self.task.basic_count:
                total += self._to_derived(state, fact, 0)
            elif self.roles.goal_of[variable] != NONE:
                total += OUT_OF_TURN * JOB + self.backward.between(fact, state.values[variable])
            else:
                distance = self.onward.between(state.values[variable], fact)
                if JOB <= distance < limit - total and sees_errands:
                    distance = max(distance, self._to_errand(state, fact))
                total += distance
            if total >= limit:
                break
        return total

    @cython.nogil
    def _to_errand(self, state: GroundCursor, fact: cython.int) -> cython.longlong:
        """What a job that gives the fact needs, which the variable's own graph does not show."""
        if self.roles.achievers.length(fact) > FEW_ACHIEVERS:
            return 0
        least: cython.longlong = NO_WAY
        for operator in self.roles.achievers[fact]:
            least = min(least, JOB + self._to_operator(state, operator, least, False))
        state.meter.spend(10 * self.roles.achievers.length(fact))
        return least

    @cython.nogil
    def to_facts(
        self, state: GroundCursor, facts: Lists, index: cython.int, nesting: cython.int
    ) -> cython.longlong:
        """For a few facts and many states."""
        total: cython.longlong = 0
        for fact in facts[index]:
            total = min(total + self.to_fact(state, fact, nesting), NO_WAY)
        return total

    @cython.nogil
    def to_fact(
        self, state: GroundCursor, fact: cython.int, nesting: cython.int
    ) -> cython.longlong:
        if state.holds[fact]:
            return 0
        variable = self.task.variable_of[fact]
        if variable < self.task.basic_count:
            return self.backward.between(fact, state.values[variable])
        return self._to_derived(state, fact, nesting)

    @cython.nogil
    def _to_derived(
        self, state: GroundCursor, fact: cython.int, nesting: cython.int
    ) -> cython.longlong:
        comparison = self.roles.relaxation.comparison_of[fact]
        if comparison != NONE:
            least = self.roles.least_weights[comparison]
            weight = min(
                abs(state.numbers.gaps[comparison]) * self.roles.rates[comparison], JOB >> 4
            )
            return max(least, least // JOB * JOB + cython.cast(cython.longlong, weight))
        if self.task.negative[fact] or nesting == MOST_NESTING:
            return USUAL_WEIGHT
        nearest: cython.longlong = NO_WAY
        for axiom in self.roles.axioms[fact]:
            nearest = min(nearest, self.to_facts(state, self.task.axiom_bodies, axiom, nesting + 1))
        state.meter.spend(10 * self.roles.axioms.length(fact))
        return nearest

    @cython.nogil
    def jobs_from(self, fact: cython.int) -> cython.longlong:
        """To the goal of its variable, which is a basic one and has a goal."""
        goal = self.roles.goal_of[self.task.variable_of[fact]]
        return 0 if fact == goal else max(1, self.backward.between(goal, fact) // JOB)
