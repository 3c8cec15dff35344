"""Simulated annealing on the order of a plan's jobs (Kirkpatrick, Gelatt and Vecchi 1983).

It works in rounds, each longer than the last, which start from the best plan and cool to nothing.
The first only goes downhill. Kinds of change get work as they have lately paid (Ropke and Pisinger
2006). Every order is scored by replaying it, so any metric will do.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Doubles, Ints
from planner.containers.meter import Meter
from planner.containers.random import Random
from planner.ground_task.task import MAX_COST
from planner.improving.job_sequence import JobSequence
from planner.improving.rearranging import ADD, DROP, KINDS, Rearranger
from planner.search.milestones.roles import Roles
from planner.search.search import EXHAUSTED, RUNNING, Search
from planner.spaces.space import Problem

# A *move* is four times a kind of change, plus these flags.
MENDS = 1
PAIRED = 2  # A second change follows.
MOVES = 28  # 4 * KINDS
FIRST_TRIALS = 30  # Per job, in the first round.
FIRST_HEAT = 30  # In percent of what a job costs. It then follows how well the rounds end.
EQUAL_CHANCE = 4  # One in so many orders that are just as good is adopted, which takes a replay.
LEAST_SHARE = 15  # So many percent of the work goes to all moves alike.
MEMORY = 70  # The percent that a move's record is still worth after a period.
PERIOD = 500  # Trials.


@cython.cclass
class Annealing(Search):
    """It never gives FOUND, since gains come too often: `plan` is the best so far."""

    sequence: JobSequence
    rearranger: Rearranger
    random: Random
    best_value: cython.longlong
    gains: cython.int  # How often `plan` has been bettered.
    trials: cython.longlong  # So far in this round,
    round_trials: cython.longlong  # and in all of it.
    heat: cython.double  # At the start of the round, as a part of `job_cost`.
    job_cost: cython.double
    round_start: cython.longlong  # The best value then.
    gained: Doubles  # Per move, as are the next three.
    spent: Doubles
    clocks: Doubles  # The move that is furthest behind goes next.
    shares: Doubles

    def __init__(self, problem: Problem, meter: Meter, roles: Roles) -> None:
        Search.__init__(self, problem, meter, complete=False)
        self.sequence, self.random = JobSequence(roles, meter), Random(4)
        self.rearranger, self.gains = Rearranger(self.sequence), 0
        self.gained, self.spent = Doubles([0.0] * MOVES), Doubles([1.0] * MOVES)
        self.clocks, self.shares = Doubles([0.0] * MOVES), Doubles([1.0] * MOVES)

    def start_from(self, plan: Ints) -> None:
        self.plan.assign(plan)
        self.sequence.read(plan)
        self.best_value = self.round_start = self.sequence.value
        self.trials, self.round_trials = 0, FIRST_TRIALS * (self.sequence.jobs.size + 1)
        self.heat = self.job_cost = 0

    @cython.nogil
    def step(self) -> cython.int:
        if not self.sequence.jobs.size and not self.rearranger.extras.size:
            return EXHAUSTED
        if self.trials >= self.round_trials:
            self._start_round()
        self.trials += 1
        move: cython.int = 0
        for other in range(MOVES):
            move = other if self.clocks[other] < self.clocks[move] else move
        before = self.meter.work
        self.meter.spend(100)
        self.gained[move] += self._try(move)
        self.spent[move] += self.meter.work - before
        self.clocks[move] += (self.meter.work - before) / self.shares[move]
        if not self.trials % PERIOD:
            self._share_out()
        return RUNNING

    @cython.nogil
    def _try(self, move: cython.int) -> cython.longlong:
        """Gives what it has gained."""
        old, kind = self.sequence.value, move // 4
        self.rearranger.order.assign(self.sequence.jobs)
        self.rearranger.change(kind)
        if move & PAIRED:
            partner = ADD if kind == DROP else kind
            self.rearranger.change(self.random.below(KINDS) if self.random.below(2) else partner)
        limit = old + self._tolerance()
        value = self.sequence.try_order(self.rearranger.order, limit, move & MENDS != 0)
        self.successors.generated += 1
        if value > limit or (value == old and self.random.below(EQUAL_CHANCE)):
            return 0
        self.sequence.adopt_last_try()
        if self.sequence.value < self.best_value:
            self.best_value, self.gains = self.sequence.value, self.gains + 1
            self.plan.assign(self.sequence.plan)
            if not self.heat:  # Going downhill lasts for as long as it gains.
                more = FIRST_TRIALS // 3 * self.sequence.jobs.size
                self.round_trials = max(self.round_trials, self.trials + more)
        return max(0, old - self.sequence.value)

    @cython.nogil
    def _tolerance(self) -> cython.longlong:
        """About exponentially distributed, around the temperature."""
        left: cython.double = 1 - 1.1 * self.trials / self.round_trials  # A round ends cold.
        temperature: cython.double = self.heat * self.job_cost * left
        draw: cython.double = self.random.below(1024) / 1024.0
        while self.random.below(3) == 0:
            draw += 1
        return cython.cast(cython.longlong, max(0.0, min(temperature * draw, MAX_COST)))

    @cython.nogil
    def _start_round(self) -> None:
        if not self.heat:
            self.heat = FIRST_HEAT / 100.0
        elif self.sequence.value > self.round_start + self.job_cost:
            self.heat *= 0.5  # It did not find its way back.
        elif self.best_value == self.round_start:
            self.heat *= 1.5 if self.sequence.value == self.best_value else 0.8  # It is stuck.
        self.sequence.read(self.plan)
        self.job_cost = 0
        for job in range(self.sequence.jobs.size):
            self.job_cost += abs(self.sequence.values[job + 1] - self.sequence.values[job])
        self.job_cost = max(1.0, self.job_cost / max(1, self.sequence.jobs.size))
        self.trials, self.round_start = 0, self.best_value
        self.round_trials += self.round_trials // 2

    @cython.nogil
    def _share_out(self) -> None:
        total: cython.double = 1e-30
        for move in range(MOVES):
            total += self.gained[move] / self.spent[move]
        for move in range(MOVES):
            earned = self.gained[move] / self.spent[move] / total
            self.shares[move] = LEAST_SHARE / 100.0 / MOVES + earned
            self.gained[move] *= MEMORY / 100.0
            self.spent[move] = 1 + MEMORY / 100.0 * self.spent[move]
            self.clocks[move] = 0
