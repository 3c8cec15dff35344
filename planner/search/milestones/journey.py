"""Builds a plan job by job, and finds the steps that each job needs before it."""

from __future__ import annotations

import cython

from planner.analysis.transitions import NO_WAY, fact_of
from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.meter import Meter
from planner.containers.random import Random
from planner.ground_task.task import GroundTask
from planner.search.milestones.gauge import Gauge
from planner.search.milestones.legs import LegSearch
from planner.search.milestones.roles import JOB, Roles
from planner.spaces.ground import GroundCursor

# Limits on one job. They end errands that undo each other, and legs that only creep nearer.
MOST_ERRANDS = 32
WORK_PER_PATIENCE = 25_000
STRAYS_AHEAD = 3  # With more, auxiliary steps alone are seldom enough, and are no longer tried.
MOST_COST = 1 << 59
STEP_WORK = 25
ESTIMATE_WORK = 11


@cython.cclass
class Journey:
    """A cursor, the steps that led to it, and their signed cost.

    A method that fails may have taken steps. An *errand* is a job that is done only so that another
    can be, and `depth` says how deeply those may nest.
    """

    roles: Roles
    task: GroundTask
    gauge: Gauge
    state: GroundCursor
    steps: Ints
    cost: cython.longlong
    legs: LegSearch
    patience: cython.int  # That of the search for a leg.
    nesting: cython.int  # Of calls to `establish`. The outermost sets the next two.
    errands_left: cython.int
    deadline: cython.longlong
    allowance: cython.longlong  # The work for one job, and as much again for straying.
    strays_ahead: cython.int  # How many more searches have succeeded that stray than that do not.
    goal: Lists  # Its one list is the whole goal.
    random: Random
    applicable: Ints
    leg_start: Ints
    starts: Ints  # The states in which the calls to `establish` began.

    def __init__(self, roles: Roles, meter: Meter, *, patience: int, seed: int) -> None:
        self.roles, self.task, self.gauge = roles, roles.task, Gauge(roles, meter)
        self.state, self.steps, self.cost = roles.space.cursor(meter), Ints(), 0
        self.legs, self.patience = LegSearch(self.gauge, meter), patience
        self.goal, self.random = Lists(), Random(seed)
        self.goal.append(roles.task.goal)
        self.nesting, self.starts = 0, Ints()
        self.allowance, self.strays_ahead = WORK_PER_PATIENCE * patience, 0
        self.applicable, self.leg_start = Ints(), Ints()

    @cython.nogil
    def restart(self, source: Ints, start: cython.int, cost: cython.longlong) -> None:
        """From the packed state that begins at `source[start]`."""
        self.state.load_from(source, start)
        self.steps.clear()
        self.cost = cost

    @cython.nogil
    def back_up(self, words: Ints, length: cython.int, cost: cython.longlong) -> None:
        """To where it was after so many steps."""
        self.state.load(words)
        self.steps.truncate(length)
        self.cost = cost

    @cython.nogil
    def take(self, operator: cython.int) -> None:
        self.cost = max(-MOST_COST, min(self.cost + self.state.signed_cost(operator), MOST_COST))
        self.steps.push(operator)
        self.state.step(operator)
        self.state.meter.spend(STEP_WORK + self.state.words.size)

    @cython.nogil
    def value(self) -> cython.longlong:
        """What the plan would cost if it ended here."""
        return self.cost + self.state.final_cost()

    @cython.nogil
    def perform(self, operator: cython.int, depth: cython.int) -> cython.bint:
        if not self.establish(self.task.operators.preconditions, operator, depth):
            return False
        if not self.state.is_applicable(operator):
            return False
        self.take(operator)
        return True

    @cython.nogil
    def establish(self, facts: Lists, index: cython.int, depth: cython.int) -> cython.bint:
        """Makes all of `facts[index]` hold: first the errands, and then one leg.

        If errands are allowed and that fails, a search that may take any step has a try.
        """
        if not self.nesting:
            self.errands_left = MOST_ERRANDS + 2 * facts.length(index)
            self.deadline = self.state.meter.work + self.allowance
        length, cost, saved = self.steps.size, self.cost, self.starts.size
        if depth:
            self.starts.extend(self.state.words)
        self.nesting += 1
        is_done = self._establish(facts, index, depth)
        self.nesting -= 1
        if depth and not is_done:
            self.leg_start.clear()
            self.leg_start.extend_range(self.starts, saved, self.starts.size)
            self.back_up(self.leg_start, length, cost)
            is_done = self._search(facts, index, True)
            self.strays_ahead += is_done
        self.starts.truncate(saved)
        return is_done

    @cython.nogil
    def _establish(self, facts: Lists, index: cython.int, depth: cython.int) -> cython.bint:
        while self.errands_left >= 0 and self.state.meter.work < self.deadline:
            far: cython.int = NONE
            for fact in facts[index]:
                if far == NONE and self.gauge.to_fact(self.state, fact, 0) >= JOB:
                    far = fact
            self.state.meter.spend(5 + 2 * facts.length(index))
            if far == NONE:
                return self._travel(facts, index, depth)
            self.errands_left -= 1
            if not depth or not self.approach(far, depth - 1):
                return False
        return False

    @cython.nogil
    def approach(self, fact: cython.int, depth: cython.int) -> cython.bint:
        """Does one job that brings the fact nearer."""
        if self.roles.axioms.length(fact):
            return self.establish(self.task.axiom_bodies, self._nearest_axiom(fact), depth)
        variable = self.task.variable_of[fact]
        operator: cython.int = NONE
        if variable < self.task.basic_count:
            operator = self._applicable_towards(fact)
            if operator == NONE:
                first = self.gauge.backward.operator_at(fact, self.state.values[variable])
                if first == NONE:
                    return False
                fact = fact_of(self.task, variable, self.roles.effects, first)
        if operator == NONE:
            operator = self.nearest(self.roles.achievers, fact, NO_WAY)
        return operator != NONE and self.perform(operator, depth)

    @cython.nogil
    def nearest(self, operators: Lists, index: cython.int, limit: cython.longlong) -> cython.int:
        """The one of `operators[index]` that is soonest done. NONE if none is below the limit."""
        best: cython.int = NONE
        ties: cython.int = 0
        for operator in operators[index]:
            distance = self.gauge.to_operator(self.state, operator, limit + 1)
            if distance < limit:
                best, limit, ties = operator, distance, 1
            elif distance == limit and ties:
                ties += 1
                best = best if self.random.below(ties) else operator
        self.state.meter.spend(ESTIMATE_WORK * operators.length(index))
        return best

    @cython.nogil
    def _nearest_axiom(self, fact: cython.int) -> cython.int:
        best: cython.int = NONE
        least: cython.longlong = NO_WAY + 1
        for axiom in self.roles.axioms[fact]:
            distance = self.gauge.to_facts(self.state, self.task.axiom_bodies, axiom, 1)
            if distance < least:
                best, least = axiom, distance
        return best

    @cython.nogil
    def _applicable_towards(self, target: cython.int) -> cython.int:
        """One of those that leave the least to do, with their own weight; or NONE."""
        variable = self.task.variable_of[target]
        now = self.gauge.backward.between(target, self.state.values[variable])
        least, best, ties = NO_WAY, NONE, 0
        self.state.find_applicable(self.applicable)
        for operator in self.applicable:
            fact = fact_of(self.task, variable, self.task.operators.effects, operator)
            if fact != NONE and self.gauge.backward.between(target, fact) < now:
                distance = self.gauge.backward.between(target, fact) + self.roles.weights[operator]
                if distance <= least:
                    ties = ties + 1 if distance == least else 1
                    best, least = best if self.random.below(ties) else operator, distance
        self.state.meter.spend(4 * self.applicable.size)
        return best

    @cython.nogil
    def _travel(self, facts: Lists, index: cython.int, depth: cython.int) -> cython.bint:
        """By each variable's shortest path if nothing is in the way, and else by a search."""
        if self.state.all_hold(facts, index):
            return True
        self.leg_start.assign(self.state.words)
        length, cost = self.steps.size, self.cost
        for fact in facts[index]:
            if self.task.variable_of[fact] < self.task.basic_count and not self._follow_path(fact):
                break
        if self.state.all_hold(facts, index):
            return True
        self.back_up(self.leg_start, length, cost)
        if depth and self.strays_ahead > STRAYS_AHEAD:
            return False
        is_done = self._search(facts, index, False)
        self.strays_ahead -= is_done
        return is_done

    @cython.nogil
    def _search(self, facts: Lists, index: cython.int, strays: cython.bint) -> cython.bint:
        self.legs.strays = strays
        deadline = self.deadline + strays * self.allowance
        if not self.legs.find(self.state.words, facts, index, self.patience, deadline):
            return False
        for operator in self.legs.path:
            self.take(operator)
        return True

    @cython.nogil
    def _follow_path(self, target: cython.int) -> cython.bint:
        variable = self.task.variable_of[target]
        for _ in range(self.task.facts_of.length(variable)):
            if self.state.holds[target]:
                return True
            operator = self.gauge.backward.operator_at(target, self.state.values[variable])
            if operator == NONE or not self.state.is_applicable(operator):
                return False
            self.take(operator)
        return False
