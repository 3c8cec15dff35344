"""Takes each step of a plan as early as it can be, if it uses up nothing that another needs.

A plan that was made goal by goal comes back to a place for each errand there. Afterwards all are
done at the first visit, and the later journeys are needless, for action elimination to find.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, Lists
from planner.ground_task.task import GroundTask
from planner.spaces.ground import GroundCursor

MOST_WOKEN = 256  # A fact that more steps need is no reason to look at them all again.


@cython.cclass
class Hoisting:
    """The steps that change one variable keep their order. A step is a position in the old plan.

    The task must have no conditional effects, numbers or derived facts.
    """

    task: GroundTask
    state: GroundCursor
    old: Ints
    new: Ints
    readers: Lists  # Per fact, as is the next: the steps that need it.
    readers_left: Ints
    writers: Lists  # Per variable, as is the next: the steps that change it.
    writers_done: Ints
    is_done: Ints  # Per step.
    candidates: Ints

    def __init__(self, start: GroundCursor, plan: Ints) -> None:
        self.task, self.state, self.old, self.new = start.task, start, plan, Ints()
        needed, changed, self.readers_left = Lists(), Lists(), Ints(self.task.fact_count)
        for operator in plan:
            needed.append_list(self.task.operators.preconditions, operator)
            for fact in self.task.operators.effects[operator]:
                changed.items.push(self.task.variable_of[fact])
            changed.close()
        for fact in needed.items:
            self.readers_left[fact] += 1
        self.readers = needed.inverted(self.task.fact_count, start.meter)
        self.writers = changed.inverted(self.task.variable_count, start.meter)
        self.writers_done, self.is_done = Ints(self.task.variable_count), Ints(plan.size)
        self.candidates = Ints()

    def hoisted(self) -> Ints:
        for step in range(self.old.size - 1, -1, -1):
            self.candidates.push(step)
        for step in range(self.old.size):
            while self.candidates.size:
                candidate = self.candidates.pop()
                if not self.is_done[candidate] and self._may_come_now(candidate):
                    self._take(candidate)
            if not self.is_done[step]:
                self._take(step)
        return self.new

    @cython.cfunc
    def _may_come_now(self, step: cython.int) -> cython.bint:
        operator, operators = self.old[step], self.task.operators
        self.state.meter.spend(10)
        for fact in operators.effects[operator]:
            variable = self.task.variable_of[fact]
            lost = self.state.values[variable]
            if self.writers.item(variable, self.writers_done[variable]) != step:
                return False
            if lost != fact and self.readers_left[lost] > operators.preconditions.has(
                operator, lost
            ):
                return False
        return self.state.is_applicable(operator)

    @cython.cfunc
    def _take(self, step: cython.int) -> None:
        operator = self.old[step]
        self.is_done[step] = True
        self.new.push(operator)
        self.state.step(operator)
        for fact in self.task.operators.preconditions[operator]:
            self.readers_left[fact] -= 1
        for fact in self.task.operators.effects[operator]:
            variable = self.task.variable_of[fact]
            self.writers_done[variable] += 1
            if self.writers_done[variable] < self.writers.length(variable):
                self.candidates.push(self.writers.item(variable, self.writers_done[variable]))
            if self.readers.length(fact) <= MOST_WOKEN:
                self.candidates.extend_list(self.readers, fact)
