"""Does the jobs of an old plan in their order, with new legs and refills where they need them."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, ints
from planner.containers.meter import Meter
from planner.search.milestones.journey import Journey
from planner.search.milestones.roles import JOB, Roles

PATIENCE = 4  # Most legs that are not found at once fail for want of a refill.
MOST_RETREAT = 24  # A refill is tried before each of so many earlier jobs.


@cython.cclass
class Rerouting:
    """A job that now needs other jobs first is left out, so its steps may not reach the goal."""

    roles: Roles
    journey: Journey
    steps: Ints
    ends: Ints  # Per job, its position among the steps.

    def __init__(self, roles: Roles, meter: Meter, steps: list[int]) -> None:
        self.roles, self.steps = roles, ints(steps)
        self.journey = Journey(roles, meter, patience=PATIENCE, seed=1)
        self.ends = Ints()
        for position, step in enumerate(steps):
            is_job = not roles.is_auxiliary[step] or roles.refills[step] != NONE
            if is_job or position == len(steps) - 1:
                self.ends.push(position)

    def walk(self, budget: float) -> list[int]:
        journey, meter = self.journey, self.journey.state.meter
        deadline = meter.work + budget
        journey.restart(self.roles.space.initial, 0, 0)
        marks: list[tuple[Ints, int]] = []  # Before each job: the state, and the steps so far.
        for job in range(self.ends.size):
            marks.append(self._mark())
            if not self._do(job) and meter.work < deadline:
                self._refill_for(job, marks, deadline)
        return journey.steps.tolist()

    def _mark(self) -> tuple[Ints, int]:
        return ints(self.journey.state.words), self.journey.steps.size

    def _do(self, job: cython.int) -> bool:
        """By its old leg as far as that goes. False, with no step taken, if it runs short."""
        journey, state = self.journey, self.journey.state
        words, length = self._mark()
        first: cython.int = self.ends[job - 1] + 1 if job else 0
        operator: cython.int = self.steps[self.ends[job]]
        for step in self.steps.between(first, self.ends[job]):
            if state.is_applicable(step):
                journey.take(step)
        if state.is_applicable(operator):
            journey.take(operator)
            return True
        if journey.gauge.to_operator(state, operator, JOB) >= JOB:
            return True
        journey.back_up(words, length, 0)
        if journey.perform(operator, 0):
            return True
        journey.back_up(words, length, 0)
        return False

    def _refill_for(self, job: cython.int, marks: list[tuple[Ints, int]], deadline: float) -> None:
        """As late as will do. If none does, all stays as it was."""
        journey, done = self.journey, self.journey.steps.tolist()
        slots = self._resources_of(self.steps[self.ends[job]])
        for earlier in range(job, max(-1, job - MOST_RETREAT), -1):
            for slot in slots if journey.state.meter.work < deadline else ():
                self._go_to(marks[earlier], done)
                refill: cython.int = journey.nearest(self.roles.refillers, slot, JOB)
                if refill != NONE and journey.perform(refill, 0):
                    later = []
                    for again in range(earlier, job + 1):
                        later.append(self._mark())
                        if not self._do(again):
                            break
                    else:
                        marks[earlier:] = later
                        return
        self._go_to(marks[job], done)

    def _go_to(self, mark: tuple[Ints, int], done: list[int]) -> None:
        self.journey.steps.assign(ints(done))
        self.journey.back_up(mark[0], mark[1], 0)

    def _resources_of(self, operator: cython.int) -> list[int]:
        """Those that can be refilled, and that it or the travel to it may use."""
        roles, task = self.roles, self.roles.task
        parts = {task.variable_of[fact]: None for fact in task.operators.preconditions[operator]}
        waiting = list(parts)
        while waiting:
            part: cython.int = waiting.pop()
            for needed in roles.needs[part]:
                if needed not in parts:
                    parts[needed] = None
                    waiting.append(needed)
        slots = [one - task.variable_count for one in parts if one >= task.variable_count]
        return [slot for slot in slots if roles.refillers.length(slot)]
