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

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.marks import Marks
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.search.pruning.payoff import Payoff
from planner.search.search import OperatorPruning
from planner.spaces.ground import GroundCursor
from planner.spaces.space import Cursor

WORTH = 8  # See `Payoff`.


def stubborn_sets(task: GroundTask, meter: Meter) -> StubbornSets | None:
    """None unless preconditions and plain effects say all about how operators interfere."""
    if task.has_derived or task.operators.conditions.count:
        return None
    return StubbornSets(task, meter)


@cython.cclass
class FactMarks:
    """The facts whose operators of one kind, achievers or users, are in the set."""

    operators: Lists  # Per fact.
    facts: Marks
    variables: Marks  # Those of which all facts are marked,
    spared: Ints  # but for this one, if it is not NONE.

    def __init__(self, task: GroundTask, facts: Lists, meter: Meter) -> None:
        self.operators, self.facts = facts.inverted(task.fact_count, meter), Marks(task.fact_count)
        self.variables, self.spared = Marks(task.variable_count), Ints(task.variable_count)

    @cython.nogil
    def clear(self) -> None:
        self.facts.clear()
        self.variables.clear()


@cython.cclass
class StubbornSets(OperatorPruning):
    task: GroundTask
    payoff: Payoff
    achievers: FactMarks
    users: FactMarks
    members: Marks  # Operators, as is the next.
    applicable: Marks
    left_out: cython.int  # How many applicable operators are not in the set.
    blocked: Ints  # Members that are not applicable, and have yet to be looked at.
    ready: Ints  # Likewise, those that are.
    work: cython.int

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.payoff = task, Payoff(meter, WORTH)
        self.achievers = FactMarks(task, task.operators.effects, meter)
        self.users = FactMarks(task, task.operators.preconditions, meter)
        self.members, self.applicable = Marks(task.operators.count), Marks(task.operators.count)
        self.blocked, self.ready = Ints(), Ints()

    @cython.nogil
    def prune(self, state: Cursor, operators: Ints) -> None:
        if not self.payoff.pays or operators.size < 2:
            return
        self.left_out, self.work = operators.size, 20 + 2 * operators.size
        self.applicable.clear()
        for operator in operators:
            self.applicable.add(operator)
        self._build(cython.cast(GroundCursor, state))
        kept: cython.int = 0
        for operator in operators:
            operators[kept] = operator
            kept += self.members.has(operator)
        operators.truncate(kept)
        self.payoff.record(self.work, self.left_out, kept)

    @cython.nogil
    def _build(self, state: GroundCursor) -> None:
        """Stops early once it is clear that nothing will be pruned."""
        self.achievers.clear()
        self.users.clear()
        self.members.clear()
        self.blocked.clear()
        self.ready.clear()
        self._enable(state, self.task.goal, 0, self.task.goal.size)
        while self.left_out and self.ready.size + self.blocked.size:
            if self.ready.size:
                operator = self.ready.pop()
                for fact in self.task.operators.effects[operator]:
                    self._mark_siblings(self.achievers, fact)
                    self._mark_siblings(self.users, fact)
            else:
                self._enable_operator(state, self.task.operators.preconditions, self.blocked.pop())

    @cython.nogil
    def _enable_operator(self, state: GroundCursor, facts: Lists, operator: cython.int) -> None:
        self._enable(state, facts.items, facts.starts[operator], facts.starts[operator + 1])

    @cython.nogil
    def _enable(
        self, state: GroundCursor, facts: Ints, start: cython.int, stop: cython.int
    ) -> None:
        """Adds the achievers of one fact that is missing, unless some such are in already."""
        missing: cython.int = NONE
        self.work += 4 + stop - start
        for fact in facts.between(start, stop):
            if not state.holds[fact]:
                if self.achievers.facts.has(fact):
                    return
                if missing == NONE:
                    missing = fact
        self._mark(self.achievers, missing)

    @cython.nogil
    def _mark_siblings(self, marks: FactMarks, fact: cython.int) -> None:
        """Marks the other facts of the fact's variable."""
        variable = self.task.variable_of[fact]
        self.work += 4
        if marks.variables.add(variable):
            marks.spared[variable] = fact
            for sibling in self.task.facts_of[variable]:
                if sibling != fact:
                    self._mark(marks, sibling)
        elif marks.spared[variable] != fact and marks.spared[variable] != NONE:
            self._mark(marks, marks.spared[variable])
            marks.spared[variable] = NONE

    @cython.nogil
    def _mark(self, marks: FactMarks, fact: cython.int) -> None:
        if not marks.facts.add(fact):
            return
        self.work += 4 + 2 * marks.operators.length(fact)
        for operator in marks.operators[fact]:
            if self.members.add(operator):
                if self.applicable.has(operator):
                    self.left_out -= 1
                    self.ready.push(operator)
                else:
                    self.blocked.push(operator)
