"""The *wishes* of a task with preferences: the facts that say that one of them is kept."""

from __future__ import annotations

import cython

from planner.containers.arrays import Doubles, Ints, Lists, ints
from planner.ground_task.task import CHARGE, GroundTask
from planner.ground_task.terms import approximately, value_of
from planner.spaces.ground import GroundCursor


@cython.cclass
class Wishes:
    """They are read off the last operator, `closing`, which charges for the lack of each.

    A preference against some facts holding together has none, and shows only in what a plan costs.
    """

    facts: Ints
    worth: Doubles  # Per fact, roughly.
    hard: Ints  # What `closing` needs.
    task: GroundTask  # Its goal is all of those, and no estimate need reach what would be a lack.

    def __init__(self, task: GroundTask, closing: cython.int) -> None:
        operators, numerics, worth = task.operators, task.numerics, [0.0] * task.fact_count
        at_start = [value_of(term, numerics.initial.__getitem__) for term in numerics.expressions]
        for effect in operators.conditionals[closing]:
            lack = (
                operators.conditions.item(effect, 0) if operators.conditions.length(effect) else 0
            )
            variable = task.variable_of[lack]
            if operators.conditions.length(effect) == 1 and task.facts_of.length(variable) == 2:
                wish = 2 * task.first_fact[variable] + 1 - lack
                if variable < task.basic_count or not task.negative[wish]:
                    for kind, _, term in operators.triples(effect):
                        worth[wish] += approximately(at_start[term] or 0) if kind == CHARGE else 1
        self.facts, self.worth = (
            ints([f for f, each in enumerate(worth) if each > 0]),
            Doubles(worth),
        )
        self.hard, conditions = ints(operators.preconditions[closing]), Lists()
        for effect in range(operators.conditions.count):
            if effect < operators.first_conditional[closing]:
                conditions.items.extend_list(operators.conditions, effect)
            conditions.close()
        self.task = task.replace(
            operators=operators.replace(conditions=conditions),
            goal=ints(sorted({*self.hard.tolist(), *self.facts.tolist()})),
        )

    def goal(self, targets: list[int], state: GroundCursor, least_worth: cython.double) -> Ints:
        """The targets, and the wishes of some worth that hold in the state."""
        goal = ints(
            [fact for fact in targets if not state.holds[fact] or self.worth[fact] < least_worth]
        )
        for fact in self.facts:
            if state.holds[fact] and self.worth[fact] >= least_worth:
                goal.push(fact)
        state.meter.spend(4 * self.facts.size)
        return goal

    def times_reached(self, plan: list[int], cursor: GroundCursor) -> dict[int, int]:
        """For each wish that the plan reaches and then keeps, after how many steps it does.

        The cursor starts on the plan's first state.
        """
        times = Ints(self.facts.size)
        step: cython.int
        for step in range(len(plan) + 1):
            for number in range(times.size):
                if not cursor.holds[self.facts[number]]:
                    times[number] = step + 1
            cursor.meter.spend(2 * times.size)
            if step < len(plan):
                cursor.step(plan[step])
        return {self.facts[n]: times[n] for n in range(times.size) if 0 < times[n] <= len(plan)}

    def lacking(self, state: GroundCursor) -> list[int]:
        state.meter.spend(4 * self.facts.size)
        return [fact for fact in self.facts if not state.holds[fact]]
