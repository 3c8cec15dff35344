"""The delete relaxation: operators that make facts true and never false.

It allows all that the task allows, so what it cannot reach is a true dead end. A negated derived
fact is free, and a comparison is reached by any assignment that may move it the right way.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Doubles, Ints, Lists
from planner.containers.meter import Meter
from planner.containers.tables import Sequences
from planner.ground_task.task import GroundTask
from planner.heuristics.numeric_achievers import ANY_AMOUNT, NumericAchievers
from planner.spaces.arithmetic import Programs
from planner.spaces.ground import GroundCursor
from planner.spaces.workspace import Workspace

MOST_STRIDES = 1 << 20


@cython.cclass
class Relaxation:
    """It has a relaxed operator for each operator, conditional effect and axiom of the task.

    Effects that nothing needs are left out. The numeric ones come last: the `i`th of them reaches
    comparison `comparisons[i]`, whose expression it moves by at most `changes[i]`. If that change
    depends on the state, it is expression `amounts[i]` of `programs`.
    """

    task: GroundTask
    preconditions: Lists  # Per relaxed operator, as are the next two.
    effects: Lists
    operators: Ints  # The one that it comes from, or NONE.
    is_needed: Ints  # Per fact.
    first_numeric: cython.int
    comparisons: Ints
    changes: Doubles
    amounts: Ints
    programs: Programs
    strides: Doubles  # Per comparison, the longest of its changes that is known, or 0.
    comparison_of: Ints  # Per fact, or NONE.

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.is_needed = task, Ints(task.fact_count)
        self.preconditions, self.effects, self.operators = Lists(), Lists(), Ints()
        self.comparisons, self.amounts = Ints(), Ints()
        source = task.operators
        self._need(task.goal)
        self._need(task.axiom_bodies.items)
        self._need(source.preconditions.items)
        self._need(source.conditions.items)
        for operator in meter.each(source.count):
            if self._push_needed(source.effects, operator):
                self._close(operator, NONE)
            for effect in source.conditionals[operator]:
                meter.spend_on_item()
                if self._push_needed(source.conditional_effects, effect):
                    self._close(operator, effect)
        for axiom in meter.each(task.axiom_heads.size):
            self.effects.items.push(task.axiom_heads[axiom])
            self.preconditions.items.extend_list(task.axiom_bodies, axiom)
            self._close(NONE, NONE)
        for fact in range(task.first_fact[task.basic_count], task.fact_count):
            if task.negative[fact] and self.is_needed[fact]:
                self.effects.items.push(fact)
                self._close(NONE, NONE)
        self.first_numeric = self.operators.size
        self._add_numeric_achievers(meter)
        self._find_strides()

    @cython.cfunc
    def _need(self, facts: Ints) -> None:
        for fact in facts:
            self.is_needed[fact] = True

    @cython.cfunc
    def _add_numeric_achievers(self, meter: Meter) -> None:
        """Effects with the same assignments are many, so each list of those is looked at once."""
        operators, achievers = self.task.operators, NumericAchievers(self.task, meter)
        owners, distinct, changes = operators.owners(), Sequences(meter), []
        reached: list[list[tuple[int, float, int]]] = []
        comparison: cython.int
        for effect in range(operators.assignments.count if achievers.compared else 0):
            number = distinct.insert_list(operators.assignments, effect)
            if number == len(reached):
                reached.append(achievers.reached_by(effect))
            for comparison, change, amount in reached[number]:
                meter.spend_on_item()
                self.effects.items.push(self.task.numerics.comparison_facts[comparison])
                self._close(owners[effect], effect)
                self.comparisons.push(comparison)
                self.amounts.push(amount)
                changes.append(change)
        self.changes, self.programs = Doubles(changes), Programs(list(achievers.amounts), meter)

    @cython.cfunc
    def _find_strides(self) -> None:
        facts = self.task.numerics.comparison_facts
        self.strides = Doubles([0.0] * facts.size)
        self.comparison_of = Ints(self.task.fact_count, NONE)
        for comparison in range(facts.size):
            self.comparison_of[facts[comparison]] = comparison
        for number in range(self.comparisons.size):
            comparison, stride = self.comparisons[number], abs(self.changes[number]) or 1.0
            if stride < ANY_AMOUNT:
                self.strides[comparison] = max(self.strides[comparison], stride)

    @cython.nogil
    def strides_to(self, state: GroundCursor, fact: cython.int) -> cython.int:
        """About how many steps must work on a fact that does not hold: 1, but for a comparison."""
        comparison = self.comparison_of[fact]
        if comparison == NONE or not self.strides[comparison]:
            return 1
        count: cython.double = abs(state.numbers.gaps[comparison]) / self.strides[comparison]
        return max(1, cython.cast(cython.int, min(count + 0.999, MOST_STRIDES)))

    @cython.cfunc
    def _push_needed(self, effects: Lists, index: cython.int) -> cython.bint:
        """Tells whether there were any."""
        size = self.effects.items.size
        for fact in effects[index]:
            if self.is_needed[fact]:
                self.effects.items.push(fact)
        return self.effects.items.size > size

    @cython.cfunc
    def _close(self, operator: cython.int, conditional: cython.int) -> None:
        facts, start = self.preconditions.items, self.preconditions.items.size
        if operator != NONE:
            facts.extend_list(self.task.operators.preconditions, operator)
        if conditional != NONE:
            facts.extend_list(self.task.operators.conditions, conditional)
            facts.sort_range(start, facts.size)
        self.preconditions.close()
        self.effects.close()
        self.operators.push(operator)


def relaxation_of(workspace: Workspace, meter: Meter) -> Relaxation:
    return workspace.shared("relaxation", lambda: Relaxation(workspace.task, meter))
