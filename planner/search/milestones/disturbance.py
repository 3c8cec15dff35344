"""Counts, for each goal, the other aims whose operators would undo it or need it undone."""

from __future__ import annotations

import cython

from planner.analysis.resources import Resources
from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.marks import Marks
from planner.ground_task.task import GroundTask
from planner.spaces.ground import GroundCursor


@cython.cclass
class Disturbance:
    """It counts by *part* of the state: a variable, or a slot numbered after the variables."""

    task: GroundTask
    initial: GroundCursor
    effects: Lists  # Per operator.
    read: Lists  # Per variable, the slots that its comparison reads.
    is_goal: Ints  # Per fact.
    counts: Ints
    counted: Marks  # For the aim at hand.

    def __init__(self, initial: GroundCursor, effects: Lists, resources: Resources) -> None:
        self.task, self.initial, self.effects = initial.task, initial, effects
        self.read, self.is_goal = resources.read, Ints(initial.task.fact_count)
        for goal in self.task.goal:
            self.is_goal[goal] = True
        self.counts = Ints(self.task.variable_count + resources.directions.size)
        self.counted = Marks(self.counts.size)

    @cython.cfunc
    def start(self, goal: cython.int) -> None:
        """On the next aim: this goal, or with NONE, a reward."""
        self.counted.clear()
        if goal != NONE:
            self.counted.add(self.task.variable_of[goal])

    @cython.cfunc
    def add(self, operator: cython.int) -> None:
        """One that reaches the aim at hand."""
        self.initial.meter.spend_on_item()
        for fact in self.effects[operator]:
            if not self.is_goal[fact]:
                self._count(self.task.variable_of[fact])
        for fact in self.task.operators.preconditions[operator]:
            if not self.is_goal[fact]:
                self._count(self.task.variable_of[fact])
            if not self.initial.holds[fact]:
                for slot in self.read[self.task.variable_of[fact]]:
                    self._count(self.task.variable_count + slot)

    @cython.cfunc
    def _count(self, part: cython.int) -> None:
        self.counts[part] += self.counted.add(part)

    @cython.cfunc
    def of(self, goal: cython.int) -> cython.int:
        """A comparison that holds at the start is taken to be undone by moving its slots at all."""
        count = self.counts[self.task.variable_of[goal]]
        if self.initial.holds[goal]:
            for slot in self.read[self.task.variable_of[goal]]:
                count = max(count, self.counts[self.task.variable_count + slot])
        return count
