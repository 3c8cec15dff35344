"""The causal graph (Knoblock 1994): which variables are tested on the way to a change of which."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.containers.marks import Marks
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask


@cython.cclass
class CausalGraph:
    """Its arcs may be quadratic in the task, so they are found for one variable at a time.

    `preconditions` is per operator, and may stand in for the task's own.
    """

    task: GroundTask
    meter: Meter
    preconditions: Lists
    changers: Lists  # Per basic variable, the operators that may change it,
    conditional_changers: Lists  # and the conditional effects that may.
    owners: Ints  # Per conditional effect, its operator.
    axioms_for: Lists  # Per fact.
    # The arcs that were found last: the variable at the start of each, and the operator that makes
    # it, or NONE for an axiom. Two variables have an arc for each precondition or condition.
    sources: Ints
    makers: Ints

    def __init__(self, task: GroundTask, preconditions: Lists, meter: Meter) -> None:
        self.task, self.meter, self.preconditions = task, meter, preconditions
        self.sources, self.makers, self.owners = Ints(), Ints(), task.operators.owners()
        self.axioms_for = grouped(task.axiom_heads, task.fact_count)
        operators, by_operator, by_effect = task.operators, Lists(), Lists()
        changed = Marks(task.basic_count)
        for operator in meter.each(operators.count):
            changed.clear()
            for fact in operators.effects[operator]:
                if changed.add(task.variable_of[fact]):
                    by_operator.items.push(task.variable_of[fact])
            for effect in operators.conditionals[operator]:
                meter.spend_on_item()
                for fact in operators.conditional_effects[effect]:
                    by_effect.items.push(task.variable_of[fact])
                    if changed.add(task.variable_of[fact]):
                        by_operator.items.push(task.variable_of[fact])
                by_effect.close()
            by_operator.close()
        self.changers = by_operator.inverted(task.variable_count, meter)
        self.conditional_changers = by_effect.inverted(task.variable_count, meter)

    @cython.cfunc
    def find_arcs_into(self, variable: cython.int) -> None:
        self.sources.clear()
        self.makers.clear()
        for operator in self.changers[variable]:
            self.add_arcs(self.preconditions, operator, operator, variable)
        for effect in self.conditional_changers[variable]:
            self.add_arcs(self.task.operators.conditions, effect, self.owners[effect], variable)
        for axiom in self.axioms_for[self.task.first_fact[variable]]:
            self.add_arcs(self.task.axiom_bodies, axiom, NONE, variable)

    @cython.cfunc
    def add_arcs(
        self, facts: Lists, index: cython.int, maker: cython.int, target: cython.int
    ) -> None:
        """From the variables of `facts[index]`."""
        for fact in facts[index]:
            if self.task.variable_of[fact] != target:
                self.sources.push(self.task.variable_of[fact])
                self.makers.push(maker)
        self.meter.spend(4 + 2 * facts.length(index))
