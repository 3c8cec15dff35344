"""Which pairs of facts a state on a plan may have: h² (Haslum and Geffner 2000) in both directions.

A pass finds the pairs that can be reached from the initial state, or backwards from the goal,
through the pairs that earlier passes left. Between passes, disambiguation gives each operator the
facts that must hold around it, and drops it if a variable has no value left (Alcázar and Torralba
2015).

Conditions on derived variables and numbers are taken to hold, and a conditional effect that can
fire is taken to fire or not at will. So a pair that is ruled out is in no state of any plan.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.bits import Bits, Pairs
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask, Operators

# What an operator does to a variable.
KEPT = 0
SET = 1
PERHAPS_SET = 2

VISIT_WORK = 3  # To see that an operator has nothing new, apart from a unit for each of its facts.
PAIRING_WORK = 15  # To look for a fact's new pairs, apart from a unit for each word of its row.
NEW_PAIR_WORK = 3
VARIABLE_WORK = 12  # To see which values are left to a variable.


@cython.cclass
class H2Reachability:
    """Only basic facts take part. The goal counts as a last operator, which changes nothing."""

    task: GroundTask
    operators: Operators
    meter: Meter
    size: cython.int
    initial: Lists  # Its one list is the initial state.
    possible: Pairs  # What the earlier passes have left.
    reached: Pairs  # What this pass has found.
    alive: Ints  # Per operator, as are the next four.
    changed: Lists  # The variables that it may change.
    before: Lists  # The facts that are sure to hold before it.
    after: Lists
    visited_at: Ints
    grown_at: Ints  # Per fact, when it last got a partner in `reached`, or 0.
    clock: cython.int  # It goes up whenever `reached` grows.
    fates: Ints  # Per variable; KEPT except for the operator at hand.
    settled_for: Ints  # Per variable, the last operator before which its value is known.
    row: Bits  # This and the next two are room for sets of facts.
    other_row: Bits
    excluded: Bits

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.operators, self.meter = task, task.operators, meter
        self.size = size = task.first_fact[task.basic_count]
        self.possible, self.reached = Pairs(size, meter), Pairs(size, meter)
        self.row, self.other_row, self.excluded = Bits(size), Bits(size), Bits(size)
        self.alive = Ints(task.operators.count + 1, True)
        self.visited_at, self.grown_at = Ints(task.operators.count), Ints(size)
        self.fates, self.settled_for = Ints(task.basic_count), Ints(task.basic_count)
        self.changed, self.before, self.after, self.initial = Lists(), Lists(), Lists(), Lists()
        self.initial.append(task.initial)
        self._list_changed_variables()
        self.row.add_range(0, size)
        self.possible.fill(self.row)
        self._rule_out(task.facts_of, task.basic_count)
        self._rule_out(task.mutex_groups, task.mutex_groups.count)

    @cython.cfunc
    def _list_changed_variables(self) -> None:
        variables = Ints()
        for operator in self.meter.each(self.operators.count):
            variables.clear()
            for fact in self.operators.effects[operator]:
                variables.push(self.task.variable_of[fact])
            for effect in self.operators.conditionals[operator]:
                for fact in self.operators.conditional_effects[effect]:
                    variables.push(self.task.variable_of[fact])
            variables.sort_unique(0)
            self.changed.append(variables)
        self.changed.close()

    @cython.cfunc
    def _rule_out(self, groups: Lists, count: cython.int) -> None:
        """Takes the first `count` groups for known mutexes."""
        facts = Ints()
        for group in range(count):
            facts.clear()
            facts.extend_list(groups, group)
            self.possible.separate(facts, 0, facts.size, self.row)

    @cython.nogil
    def disambiguate(self) -> cython.bint:
        """Fills `before`, `after` and `alive`. False if that shows the task to have no plan."""
        self.before.truncate(0)
        self.after.truncate(0)
        self.settled_for.fill(NONE)
        for operator in range(self.alive.size):
            self.before.close()
            self.after.close()
            if self.alive[operator]:
                self._note_stated(operator)
                self.alive[operator] = self._note_implied(operator)
                for variable in self.changed[operator]:
                    self.fates[variable] = KEPT
        return self.alive.last() != 0 and self._go_together(
            self.possible, self.initial, 0, self.row
        )

    @cython.nogil
    def _note_stated(self, operator: cython.int) -> None:
        """Notes what the operator itself says."""
        if operator == self.operators.count:
            for fact in self.task.goal:
                self._note_before(fact, operator)
            return
        for effect in self.operators.conditionals[operator]:
            for fact in self.operators.conditional_effects[effect]:
                self.fates[self.task.variable_of[fact]] = PERHAPS_SET
        for fact in self.operators.effects[operator]:
            if self.fates[self.task.variable_of[fact]] == KEPT:
                self.fates[self.task.variable_of[fact]] = SET
                self.after.push_onto_last(fact)
        for fact in self.operators.preconditions[operator]:
            self._note_before(fact, operator)

    @cython.nogil
    def _note_before(self, fact: cython.int, operator: cython.int) -> None:
        if fact < self.size:
            self.settled_for[self.task.variable_of[fact]] = operator
            self.before.push_onto_last(fact)
            if self.fates[self.task.variable_of[fact]] == KEPT:
                self.after.push_onto_last(fact)

    @cython.nogil
    def _note_implied(self, operator: cython.int) -> cython.bint:
        """Notes what follows from the mutexes, until no more does. False if they clash."""
        known: cython.int = NONE
        while known != self.before.length(operator):
            known = self.before.length(operator)
            if not self._go_together(self.possible, self.after, operator, self.other_row):
                return False
            if not self._go_together(self.possible, self.before, operator, self.row):
                return False
            self._free_changed(operator, self.other_row)
            self.row.intersect(self.other_row)
            if not self._note_last_values(operator):
                return False
        return True

    @cython.nogil
    def _note_last_values(self, operator: cython.int) -> cython.bint:
        """Notes each fact of `row` that is the last left to its variable. False if none is left."""
        self.excluded.assign(self.possible.members)
        self.excluded.subtract(self.row)
        fact = self.excluded.first(0, self.size)
        while fact != NONE:
            variable = self.task.variable_of[fact]
            stop = self.task.end_of_facts(variable)
            if self.settled_for[variable] != operator:
                value = self.row.first(self.task.first_fact[variable], stop)
                if value == NONE:
                    return False
                # To know of every atom that is false would cost much and tell little.
                telling: cython.bint = not self.task.negative[value] or self.fates[variable] != KEPT
                if telling and self.row.first(value + 1, stop) == NONE:
                    self._note_before(value, operator)
            fact = self.excluded.first(stop, self.size)
            self.meter.spend(VARIABLE_WORK)
        return True

    @cython.nogil
    def explore(self, forwards: cython.bint, deadline: cython.longlong) -> cython.bint:
        """One pass, which fills `reached`. False if the meter passes the deadline first."""
        self.row.clear()
        self.reached.fill(self.row)
        self.visited_at.fill(NONE)
        self.grown_at.fill(0)
        self.clock = 0
        if forwards:
            self.possible.common_partners(self.initial, 0, self.row)
        else:
            self.possible.common_partners(self.before, self.operators.count, self.row)
        self._pair_up(0, self.size)
        swept_at: cython.int = NONE
        while swept_at != self.clock:
            swept_at = self.clock
            for operator in range(self.operators.count):
                if self.alive[operator]:
                    if forwards:
                        self._visit(operator, self.before, self.after, True)
                    else:
                        self._visit(operator, self.after, self.before, False)
                    if self.meter.work > deadline:
                        return False
        return True

    @cython.nogil
    def _visit(
        self, operator: cython.int, source: Lists, target: Lists, forwards: cython.bint
    ) -> None:
        """If the operator's source facts are reached together, so is all that it leads to."""
        conditional: cython.bint = forwards and self.operators.conditionals.length(operator) > 0
        stale: cython.bint = conditional or source.length(operator) == 0
        self.meter.spend(VISIT_WORK + source.length(operator))
        for fact in source[operator]:
            if not self.grown_at[fact]:
                return
            stale = stale or self.grown_at[fact] > self.visited_at[operator]
        if not stale:
            return
        self.visited_at[operator] = self.clock
        if not self._go_together(self.reached, source, operator, self.other_row):
            return
        if conditional:
            self._add_effects(operator)
        else:
            self._free_changed(operator, self.other_row)
        self.possible.common_partners(target, operator, self.row)
        self.row.intersect(self.other_row)
        for variable in self.changed[operator]:
            self._pair_up(self.task.first_fact[variable], self.task.end_of_facts(variable))

    @cython.nogil
    def _add_effects(self, operator: cython.int) -> None:
        """Adds to `other_row` the facts of the effects that can fire among its facts."""
        self.row.assign(self.other_row)
        self.other_row.add_all(self.operators.effects, operator)
        for effect in self.operators.conditionals[operator]:
            self.meter.spend_on_item()
            if self.row.has_all(self.operators.conditions, effect):
                self.other_row.add_all(self.operators.conditional_effects, effect)

    @cython.nogil
    def _free_changed(self, operator: cython.int, row: Bits) -> None:
        """Gives the row every value of the variables that the operator may change."""
        for variable in self.changed[operator]:
            row.add_range(self.task.first_fact[variable], self.task.end_of_facts(variable))

    @cython.nogil
    def _pair_up(self, start: cython.int, stop: cython.int) -> None:
        """Pairs all of `row` with those of its facts that lie from `start` up to `stop`."""
        fact = self.row.first(start, stop)
        while fact != NONE:
            new = self.reached.pair_up(fact, self.row, self.possible, self.grown_at, self.clock + 1)
            if new:
                self.clock += 1
            self.meter.spend(PAIRING_WORK + self.row.width + NEW_PAIR_WORK * new)
            fact = self.row.first(fact + 1, stop)

    @cython.nogil
    def _go_together(self, pairs: Pairs, facts: Lists, index: cython.int, row: Bits) -> cython.bint:
        """Whether all of `facts[index]` are paired. Fills the row with their common partners."""
        pairs.common_partners(facts, index, row)
        return row.has_all(facts, index)
