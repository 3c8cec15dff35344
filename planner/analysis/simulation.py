"""Which values of a variable are at least as good as others, whatever the other variables are.

A fact is *simulated* by another if the goal needs it no more, and for each operator that needs it
there is one that needs the other, or else doing nothing, which costs no more and leaves a state at
least as good. All pairs are assumed, and those that fail are dropped until none does (Torralba and
Hoffmann 2015). A state whose facts are each simulated by those of another then has no plan that the
other cannot match in cost and in length.
"""

from __future__ import annotations

import cython

from planner.analysis.transitions import fact_of
from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask, Operators

MOST_VALUES = 256  # The values of a variable with more are not compared.
IDLING = -1  # It stands for an operator that does nothing, and costs nothing.


def find_simulation(task: GroundTask, meter: Meter, budget: int) -> Simulation | None:
    """None if no fact is simulated by another, or the budget is too small to tell."""
    simulation = Simulation(task, meter)
    return simulation if simulation.refine(meter.work + budget) else None


@cython.cclass
class Simulation:
    task: GroundTask
    operators: Operators
    meter: Meter
    users: Lists  # Per fact, the operators that need it.
    rows: Ints  # Per fact, where in `simulated` the row starts that its siblings index; or NONE.
    simulated: Ints

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.operators, self.meter = task, task.operators, meter
        self.users = task.operators.preconditions.inverted(task.fact_count, meter)
        self.rows, self.simulated = Ints(task.fact_count, NONE), Ints()
        is_compared = Ints(task.variable_count, True)
        # Where conditions read a variable, or may change it, its other values need not do.
        facts: Lists
        for facts in (
            task.axiom_bodies,
            task.operators.conditions,
            task.operators.conditional_effects,
        ):
            for fact in facts.items:
                is_compared[task.variable_of[fact]] = False
        for variable in range(task.basic_count):
            size = task.facts_of.length(variable)
            if is_compared[variable] and size <= MOST_VALUES:
                for fact in task.facts_of[variable]:
                    self.rows[fact] = self.simulated.size
                    self.simulated.resize(self.simulated.size + size, True)
                meter.spend(size * size)
        for fact in task.goal:
            if self.rows[fact] != NONE:
                for other in task.facts_of[task.variable_of[fact]]:
                    self.simulated[self.cell(fact, other)] = other == fact

    @cython.inline
    @cython.nogil
    def cell(self, fact: cython.int, other: cython.int) -> cython.int:
        return self.rows[fact] + other - self.task.first_fact[self.task.variable_of[fact]]

    @cython.ccall
    @cython.nogil
    def is_no_better(self, fact: cython.int, other: cython.int) -> cython.bint:
        """Of two facts of one variable."""
        if self.rows[fact] == NONE:
            return fact == other
        return self.simulated[self.cell(fact, other)] != 0

    def refine(self, deadline: cython.longlong) -> bool:
        """Tells whether it has come to an end with some pair left."""
        has_changed: cython.bint = True
        left: cython.int = 0
        while has_changed:
            has_changed, left = False, 0
            for fact in range(self.rows.size):
                if self.meter.work > deadline:
                    return False
                for other in self.task.facts_of[self.task.variable_of[fact]]:
                    if other != fact and self.is_no_better(fact, other):
                        if self.is_matched(fact, other):
                            left += 1
                        else:
                            self.simulated[self.cell(fact, other)], has_changed = False, True
        for variable in range(self.task.basic_count):
            self.close(variable)
        return left > 0

    @cython.cfunc
    def close(self, variable: cython.int) -> None:
        """Makes it transitive, so that no chain of strictly better facts is a circle."""
        if self.rows[self.task.first_fact[variable]] == NONE:
            return
        for middle in self.task.facts_of[variable]:
            for fact in self.task.facts_of[variable]:
                if fact != middle and self.is_no_better(fact, middle):
                    self.meter.spend(2 * self.task.facts_of.length(variable))
                    for other in self.task.facts_of[variable]:
                        self.simulated[self.cell(fact, other)] |= self.is_no_better(middle, other)

    @cython.cfunc
    def is_matched(self, fact: cython.int, other: cython.int) -> cython.bint:
        for operator in self.users[fact]:
            if not self.has_match(operator, fact, other):
                return False
        return True

    @cython.cfunc
    def has_match(self, operator: cython.int, fact: cython.int, other: cython.int) -> cython.bint:
        if self.operators.conditionals.length(operator):
            return False
        if self.matches(IDLING, operator, fact, other):
            return True
        for answer in self.users[other]:
            if self.matches(answer, operator, fact, other):
                return True
        return False

    @cython.cfunc
    def matches(
        self, answer: cython.int, operator: cython.int, fact: cython.int, other: cython.int
    ) -> cython.bint:
        """Whether the answer does as well from `other` as the operator does from `fact`."""
        operators, variable = self.operators, self.task.variable_of[fact]
        self.meter.spend(12)
        if answer != IDLING:
            if operators.costs[answer] > operators.costs[operator]:
                return False
            if operators.conditionals.length(answer):
                return False
            for needed in operators.preconditions[answer]:
                if needed != other and not operators.preconditions.has(operator, needed):
                    return False
        if not self.is_no_better(self.after(operator, fact), self.after(answer, other)):
            return False
        if not self.does_as_well(answer, operator, operator, variable):
            return False
        return answer == IDLING or self.does_as_well(answer, operator, answer, variable)

    @cython.cfunc
    def does_as_well(
        self, answer: cython.int, operator: cython.int, changer: cython.int, skipped: cython.int
    ) -> cython.bint:
        """On all variables but one that `changer`, which is either of the two, changes."""
        for effect in self.operators.effects[changer]:
            variable = self.task.variable_of[effect]
            if variable == skipped:
                continue
            known = fact_of(self.task, variable, self.operators.preconditions, operator)
            first = self.task.first_fact[variable] if known == NONE else known
            for fact in range(
                first, self.task.end_of_facts(variable) if known == NONE else first + 1
            ):
                self.meter.spend(15)
                if not self.is_no_better(self.after(operator, fact), self.after(answer, fact)):
                    return False
        return True

    @cython.cfunc
    def after(self, operator: cython.int, fact: cython.int) -> cython.int:
        """What the operator makes of the fact."""
        if operator == IDLING:
            return fact
        effect = fact_of(self.task, self.task.variable_of[fact], self.operators.effects, operator)
        return fact if effect == NONE else effect
