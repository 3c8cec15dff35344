"""Which pairs of facts a state on a plan may have: h² in both directions.

A pass finds the pairs that can be reached from the initial state, or backwards from the goal,
through the pairs that earlier passes left. Between passes, each operator gets the facts that must
hold around it, and is dropped if a variable has no value left (Alcázar and Torralba 2015).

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


@cython.final
@cython.cclass
class PairReachability:
    """Only basic facts take part. The goal counts as a last operator, which changes nothing."""

    task: GroundTask
    operators: Operators
    meter: Meter
    size: cython.int
    possible: Pairs
    reached: Pairs
    alive: Ints  # Per operator, as are the next four.
    changed: Lists  # The variables that it may change.
    before: Lists  # Facts that are sure to hold before it.
    after: Lists
    visited_at: Ints
    grown_at: Ints  # Per fact, when it last got a partner in `reached`.
    clock: cython.int
    fates: Ints  # Per variable; KEPT except for the operator at hand.
    settled_for: Ints  # Per variable, the last operator for which its value before is known.
    row: Bits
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
        self.changed, self.before, self.after = Lists(), Lists(), Lists()
        self._list_changed_variables()
        self._start_from_known_mutexes()

    @cython.cfunc
    def _list_changed_variables(self) -> None:
        changed, variable_of = self.changed, self.task.variable_of.data
        effects, conditional = self.operators.effects, self.operators.conditional_effects
        first, starts = self.operators.first_conditional.data, conditional.starts.data
        for operator in range(self.operators.count):
            for i in range(effects.starts[operator], effects.starts[operator + 1]):
                changed.items.push(variable_of[effects.items[i]])
            for i in range(starts[first[operator]], starts[first[operator + 1]]):
                changed.items.push(variable_of[conditional.items[i]])
            changed.items.sort_unique(changed.starts[operator])
            changed.close()
            self.meter.spend(10 + 5 * changed.length(operator))
        changed.close()

    @cython.cfunc
    def _start_from_known_mutexes(self) -> None:
        facts, groups, first = Ints(), self.task.mutex_groups, self.task.first_fact.data
        for fact in range(self.size):
            facts.push(fact)
            self.row.add(fact)
        self.possible.fill(self.row)
        for variable in range(self.task.basic_count):
            self.possible.separate(facts, first[variable], first[variable + 1], self.row)
        for group in range(groups.count):
            start, stop = groups.starts[group], groups.starts[group + 1]
            self.possible.separate(groups.items, start, stop, self.row)

    @cython.cfunc
    @cython.nogil
    def disambiguate(self) -> cython.bint:
        """Fills `before`, `after` and `alive`. False if that shows the task to have no plan."""
        self.before.truncate(0)
        self.after.truncate(0)
        self.settled_for.fill(NONE)
        for operator in range(self.alive.size):
            if self.alive[operator]:
                self._state_operator(operator)
                self.alive[operator] = self._complete(operator)
                for i in range(self.changed.starts[operator], self.changed.starts[operator + 1]):
                    self.fates[self.changed.items[i]] = KEPT
            self.before.close()
            self.after.close()
        self._partners(self.possible, self.task.initial, 0, self.task.basic_count, self.row)
        return self.alive[self.operators.count] != 0 and self._has_all(
            self.row, self.task.initial, 0, self.task.basic_count
        )

    @cython.cfunc
    @cython.nogil
    def _state_operator(self, operator: cython.int) -> None:
        """Notes what the operator itself says."""
        if operator == self.operators.count:
            for i in range(self.task.goal.size):
                self._note_before(self.task.goal[i], operator)
            return
        variable_of, first = self.task.variable_of.data, self.operators.first_conditional.data
        starts = self.operators.conditional_effects.starts.data
        facts = self.operators.conditional_effects.items.data
        for i in range(starts[first[operator]], starts[first[operator + 1]]):
            self.fates[variable_of[facts[i]]] = PERHAPS_SET
        starts, facts = self.operators.effects.starts.data, self.operators.effects.items.data
        for i in range(starts[operator], starts[operator + 1]):
            if self.fates[variable_of[facts[i]]] == KEPT:
                self.fates[variable_of[facts[i]]] = SET
                self.after.items.push(facts[i])
        starts = self.operators.preconditions.starts.data
        for i in range(starts[operator], starts[operator + 1]):
            self._note_before(self.operators.preconditions.items[i], operator)

    @cython.cfunc
    @cython.nogil
    def _note_before(self, fact: cython.int, operator: cython.int) -> None:
        if fact < self.size:
            variable = self.task.variable_of[fact]
            self.settled_for[variable] = operator
            self.before.items.push(fact)
            if self.fates[variable] == KEPT:
                self.after.items.push(fact)

    @cython.cfunc
    @cython.nogil
    def _complete(self, operator: cython.int) -> cython.bint:
        """Adds each fact that is the last left to its variable. False if a variable has none."""
        before, after = self.before.starts[operator], self.after.starts[operator]
        known: cython.int = NONE
        while known != self.before.items.size:
            known = self.before.items.size
            self._partners(self.possible, self.before.items, before, known, self.row)
            stop = self.after.items.size
            self._partners(self.possible, self.after.items, after, stop, self.other_row)
            if not self._has_all(self.other_row, self.after.items, after, stop):
                return False
            if not self._has_all(self.row, self.before.items, before, known):
                return False
            self._free_changed(operator, self.other_row)
            self.row.intersect(self.other_row)
            if not self._note_implied(operator):
                return False
        return True

    @cython.cfunc
    @cython.nogil
    def _note_implied(self, operator: cython.int) -> cython.bint:
        """Looks at the variables of which `row` excludes a value."""
        self.excluded.assign(self.possible.members)
        self.excluded.subtract(self.row)
        fact = self.excluded.first(0, self.size)
        while fact != NONE:
            variable = self.task.variable_of[fact]
            stop = self.task.first_fact[variable + 1]
            if self.settled_for[variable] != operator:
                value = self.row.first(self.task.first_fact[variable], stop)
                if value == NONE:
                    return False
                # To know of every atom that is false would cost much and tell little.
                telling: cython.bint = not self.task.negative[value] or self.fates[variable] != KEPT
                if telling and self.row.first(value + 1, stop) == NONE:
                    self._note_before(value, operator)
            fact = self.excluded.first(stop, self.size)
            self.meter.spend(12)
        return True

    @cython.cfunc
    @cython.nogil
    def explore(self, forwards: cython.bint, deadline: cython.longlong) -> cython.bint:
        """Fills `reached`, unless the meter passes the deadline first."""
        self.row.clear()
        self.reached.fill(self.row)
        self.visited_at.fill(NONE)
        self.grown_at.fill(0)
        self.clock = 0
        if forwards:
            self._partners(self.possible, self.task.initial, 0, self.task.basic_count, self.row)
        else:
            start = self.before.starts[self.operators.count]
            self._partners(
                self.possible, self.before.items, start, self.before.items.size, self.row
            )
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

    @cython.cfunc
    @cython.nogil
    def _visit(
        self, operator: cython.int, source: Lists, target: Lists, forwards: cython.bint
    ) -> None:
        start, stop = source.starts[operator], source.starts[operator + 1]
        first = self.operators.first_conditional.data
        conditional: cython.bint = forwards and first[operator] < first[operator + 1]
        stale: cython.bint = conditional or start == stop
        self.meter.spend(3 + stop - start)
        for i in range(start, stop):
            grown_at = self.grown_at[source.items[i]]
            if not grown_at:
                return
            stale = stale or grown_at > self.visited_at[operator]
        if not stale:
            return
        self.visited_at[operator] = self.clock
        self._partners(self.reached, source.items, start, stop, self.other_row)
        if not self._has_all(self.other_row, source.items, start, stop):
            return
        if conditional:
            self._add_effects(operator)
        else:
            self._free_changed(operator, self.other_row)
        start, stop = target.starts[operator], target.starts[operator + 1]
        self._partners(self.possible, target.items, start, stop, self.row)
        self.row.intersect(self.other_row)
        first = self.task.first_fact.data
        for i in range(self.changed.starts[operator], self.changed.starts[operator + 1]):
            variable = self.changed.items[i]
            self._pair_up(first[variable], first[variable + 1])

    @cython.cfunc
    @cython.nogil
    def _add_effects(self, operator: cython.int) -> None:
        """Adds to `other_row` the facts of the effects that can fire among its facts."""
        first, starts = self.operators.first_conditional.data, self.operators.conditions.starts.data
        self.row.assign(self.other_row)
        self.other_row.add_all(self.operators.effects, operator)
        for effect in range(first[operator], first[operator + 1]):
            if self._has_all(
                self.row, self.operators.conditions.items, starts[effect], starts[effect + 1]
            ):
                self.other_row.add_all(self.operators.conditional_effects, effect)
        self.meter.spend(10 * (first[operator + 1] - first[operator]))

    @cython.cfunc
    @cython.nogil
    def _free_changed(self, operator: cython.int, row: Bits) -> None:
        """Gives the row every value of the variables that the operator may change."""
        first = self.task.first_fact.data
        for i in range(self.changed.starts[operator], self.changed.starts[operator + 1]):
            variable = self.changed.items[i]
            row.add_range(first[variable], first[variable + 1])

    @cython.cfunc
    @cython.nogil
    def _pair_up(self, start: cython.int, stop: cython.int) -> None:
        """Pairs all of `row` with those of its facts that lie from `start` up to `stop`."""
        fact = self.row.first(start, stop)
        while fact != NONE:
            new = self.reached.pair_up(fact, self.row, self.possible, self.grown_at, self.clock + 1)
            self.clock += new > 0
            self.meter.spend(15 + self.row.width + 3 * new)
            fact = self.row.first(fact + 1, stop)

    @cython.cfunc
    @cython.nogil
    def _partners(
        self, pairs: Pairs, facts: Ints, start: cython.int, stop: cython.int, row: Bits
    ) -> None:
        """Fills the row with what is paired with all of `facts[start:stop]`."""
        row.assign(pairs.members)
        for i in range(start, stop):
            pairs.keep_partners(facts[i], row)
        self.meter.spend((stop - start + 2) * (4 + (row.width >> 1)))

    @cython.cfunc
    @cython.nogil
    def _has_all(self, row: Bits, facts: Ints, start: cython.int, stop: cython.int) -> cython.bint:
        for i in range(start, stop):
            if facts[i] < self.size and not row.has(facts[i]):
                return False
        return True
