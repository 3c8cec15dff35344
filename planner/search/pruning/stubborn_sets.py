"""Stubborn sets: of operators that could come in any order, try only one order.

A stubborn set holds the achievers of a goal that is not met; for each of its operators that is
not applicable, the achievers of a missing precondition; and for each that is, those that it
disables or conflicts with. The first of its operators in a plan can be moved to the front, so it
keeps a cheapest plan. It may lack those that disable a member, which a strong stubborn set would
hold (Sievers and Wehrle 2021). It is built from marks on facts, with no table of operator pairs
(Röger, Helmert, Seipp and Sievers 2020).
"""

from __future__ import annotations

import cython

from planner.containers.arrays import LOW_BITS, NONE, Ints, Lists
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.search.pruning.payoff import Trial
from planner.search.search import OperatorPruning
from planner.spaces.ground import GroundCursor
from planner.spaces.space import Cursor

WORTH = 8
ALL = -2


def stubborn_sets(task: GroundTask, meter: Meter) -> StubbornSets | None:
    """None unless preconditions and plain effects say all about how operators interfere."""
    if task.has_derived or task.operators.conditions.count:
        return None
    return StubbornSets(task, meter)


@cython.final
@cython.cclass
class FactMarks:
    """The facts whose operators of one kind, achievers or users, are in the set."""

    operators: Lists  # Per fact, as is the next.
    marked_at: Ints
    siblings_at: Ints  # Per variable, when all its facts were marked,
    spared: Ints  # but for this one; or ALL.

    def __init__(self, task: GroundTask, facts: Lists, meter: Meter) -> None:
        self.operators, self.marked_at = (
            facts.inverted(task.fact_count, meter),
            Ints(task.fact_count),
        )
        self.siblings_at, self.spared = Ints(task.variable_count), Ints(task.variable_count)


@cython.final
@cython.cclass
class StubbornSets(OperatorPruning):
    task: GroundTask
    achievers: FactMarks
    users: FactMarks
    trial: Trial
    clock: cython.int  # Counts states. A mark is valid if it is this.
    included_at: Ints  # Per operator, as is the next.
    applicable_at: Ints
    left_out: cython.int  # How many applicable operators are not in the set.
    blocked: Ints  # Members that are not applicable, and have yet to be looked at.
    ready: Ints  # Likewise, those that are.
    work: cython.int

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.trial, self.clock = task, Trial(meter, WORTH), 0
        self.achievers = FactMarks(task, task.operators.effects, meter)
        self.users = FactMarks(task, task.operators.preconditions, meter)
        self.included_at, self.applicable_at = (
            Ints(task.operators.count),
            Ints(task.operators.count),
        )
        self.blocked, self.ready = Ints(), Ints()

    @cython.cfunc
    @cython.nogil
    def prune(self, state: Cursor, operators: Ints) -> None:
        if not self.trial.pays or operators.size < 2 or self.clock == LOW_BITS:
            return
        self.clock += 1
        self.left_out, self.work = operators.size, 20 + 2 * operators.size
        for i in range(operators.size):
            self.applicable_at[operators[i]] = self.clock
        self._build(cython.cast(GroundCursor, state))
        kept: cython.int = 0
        for i in range(operators.size):
            operators[kept] = operators[i]
            kept += self.included_at[operators[i]] == self.clock
        operators.size = kept
        self.trial.record(self.work, self.left_out, kept)

    @cython.cfunc
    @cython.nogil
    def _build(self, state: GroundCursor) -> None:
        """Stops early once it is clear that nothing will be pruned."""
        starts = state.operators.preconditions.starts.data
        preconditions = state.operators.preconditions.items.data
        first, effects = state.operators.effects.starts.data, state.operators.effects.items.data
        self.blocked.size = self.ready.size = 0
        self._enable(state, self.task.goal.data, 0, self.task.goal.size)
        while self.left_out and self.ready.size + self.blocked.size:
            if self.ready.size:
                operator = self.ready.pop()
                for i in range(first[operator], first[operator + 1]):
                    self._mark_siblings(self.achievers, effects[i])
                    self._mark_siblings(self.users, effects[i])
            else:
                operator = self.blocked.pop()
                self._enable(state, preconditions, starts[operator], starts[operator + 1])

    @cython.cfunc
    @cython.nogil
    def _enable(
        self, state: GroundCursor, facts: cython.p_int, start: cython.int, stop: cython.int
    ) -> None:
        """Adds the achievers of one fact that is missing, unless some such are in already."""
        missing: cython.int = NONE
        self.work += 4 + stop - start
        for i in range(start, stop):
            if not state.holds[facts[i]]:
                if self.achievers.marked_at[facts[i]] == self.clock:
                    return
                if missing == NONE:
                    missing = facts[i]
        self._mark(self.achievers, missing)

    @cython.cfunc
    @cython.nogil
    def _mark_siblings(self, marks: FactMarks, fact: cython.int) -> None:
        """FactMarks the other facts of the fact's variable."""
        variable, first = self.task.variable_of[fact], self.task.first_fact.data
        self.work += 4
        if marks.siblings_at[variable] != self.clock:
            marks.siblings_at[variable], marks.spared[variable] = self.clock, fact
            for sibling in range(first[variable], first[variable + 1]):
                if sibling != fact:
                    self._mark(marks, sibling)
        elif marks.spared[variable] != fact and marks.spared[variable] != ALL:
            self._mark(marks, marks.spared[variable])
            marks.spared[variable] = ALL

    @cython.cfunc
    @cython.nogil
    def _mark(self, marks: FactMarks, fact: cython.int) -> None:
        if marks.marked_at[fact] == self.clock:
            return
        marks.marked_at[fact] = self.clock
        starts, operators = marks.operators.starts.data, marks.operators.items.data
        self.work += 4 + 2 * (starts[fact + 1] - starts[fact])
        for i in range(starts[fact], starts[fact + 1]):
            operator = operators[i]
            if self.included_at[operator] != self.clock:
                self.included_at[operator] = self.clock
                if self.applicable_at[operator] == self.clock:
                    self.left_out -= 1
                    self.ready.push(operator)
                else:
                    self.blocked.push(operator)
