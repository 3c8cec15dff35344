"""Follows a relaxed plan in the real state space for as long as it can (Vidal 2004, YAHSP).

A numeric effect is repeated for as long as it brings its comparison nearer. One evaluation may so
be worth many steps. It guarantees nothing, and only ever adds states.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints
from planner.containers.queues import BucketQueue
from planner.ground_task.task import Operators
from planner.heuristics.additive import RelaxationHeuristic
from planner.heuristics.unary_operators import UnaryOperators
from planner.search.lazy import Lookahead
from planner.spaces.ground import GroundCursor
from planner.spaces.space import Cursor

WINDOW = 512  # Each step looks through `remaining`, so a very long plan enters it bit by bit.
LEAST_REPEATS = 10  # Fewer are left to the search, which sees what each uses up.
MOST_REPEATS = 100_000  # In one look. A gap may shrink for ever, and never close.


@cython.cclass
class RelaxedPlanLookahead(Lookahead):
    heuristic: RelaxationHeuristic
    unary: UnaryOperators
    operators: Operators
    waiting: BucketQueue  # The relaxed plan's unary operators, those reached soonest first.
    remaining: Ints  # Those that have left `waiting`, with NONE for one that has been done.
    ready: Ints  # The positions in `remaining` of those that apply.
    demand: Ints  # Per fact, how many ready operators need it.
    wanted: Ints  # Per fact, the position in `remaining` that is to give it, or NONE.
    applicable: Ints
    is_new: cython.bint  # It has not been repeated yet.
    repeats: cython.int  # Since `start`.
    last: cython.int  # The unary operator that was given last, or NONE,
    last_gap: cython.double  # and how far its comparison was from holding before.

    def __init__(self, heuristic: RelaxationHeuristic) -> None:
        self.heuristic, self.unary, task = heuristic, heuristic.unary, heuristic.task
        self.operators, self.waiting = task.operators, BucketQueue()
        self.remaining, self.ready, self.applicable = Ints(), Ints(), Ints()
        self.demand, self.wanted = Ints(task.fact_count), Ints(task.fact_count, NONE)

    @cython.nogil
    def start(self) -> None:
        """Takes up the relaxed plan of the heuristic's last evaluation."""
        while self.waiting.size:
            self.waiting.pop()
        for unary in self.heuristic.plan:
            self.waiting.push(self.heuristic.costs[self.unary.effect_of(unary)], 0, unary)
        self.remaining.clear()
        self.last, self.repeats = NONE, 0

    @cython.nogil
    def next_operator(self, state: Cursor) -> cython.int:
        return self._next_operator(cython.cast(GroundCursor, state))

    @cython.nogil
    def _next_operator(self, state: GroundCursor) -> cython.int:
        """An operator that applies and does some of what remains, or NONE."""
        if self.last != NONE and self._is_worth_repeating(state):
            return self.unary.operator_of[self.last]
        self.last = NONE
        self._find_ready(state, WINDOW)
        while self.waiting.size and not self.ready.size:
            self._find_ready(state, 2 * self.remaining.size + WINDOW)
        if not self.ready.size:
            return self._substitute(state)
        position = self._least_harmful(state)
        operator = self._operator_at(position)
        self.last, self.remaining[position] = self.remaining[position], NONE
        self.last_gap, self.is_new = self._gap(state), True
        return operator

    @cython.nogil
    def _gap(self, state: GroundCursor) -> cython.double:
        comparison = self.unary.relaxation.comparison_of[self.unary.effect_of(self.last)]
        return 0 if comparison == NONE else state.numbers.gaps[comparison]

    @cython.nogil
    def _is_worth_repeating(self, state: GroundCursor) -> cython.bint:
        before, self.last_gap = self.last_gap, self._gap(state)
        is_nearer: cython.bint = before != 0 and 0 < self.last_gap / before < 1
        is_near: cython.bint = LEAST_REPEATS * abs(before - self.last_gap) > abs(before)
        if is_nearer and not (self.is_new and is_near) and self.repeats < MOST_REPEATS:
            self.is_new, self.repeats = False, self.repeats + 1
            if state.is_applicable(self.unary.operator_of[self.last]):
                return not state.holds[self.unary.effect_of(self.last)]
        return False

    @cython.nogil
    def _find_ready(self, state: GroundCursor, window: cython.int) -> None:
        """Also drops from `remaining` what has been done, or holds anyway."""
        while self.waiting.size and self.remaining.size < window:
            self.remaining.push(self.waiting.pop())
        self.ready.clear()
        kept: cython.int = 0
        for unary in self.remaining:
            if unary != NONE and not state.holds[self.unary.effect_of(unary)]:
                if state.all_hold(self.unary.preconditions, self.unary.group_of[unary]):
                    if not state.has_numbers or state.is_applicable(self.unary.operator_of[unary]):
                        self.ready.push(kept)
                self.remaining[kept] = unary
                kept += 1
        self.remaining.truncate(kept)
        state.meter.spend(10 + 5 * kept + 20 * self.ready.size)

    @cython.nogil
    def _operator_at(self, position: cython.int) -> cython.int:
        return self.unary.operator_of[self.remaining[position]]

    @cython.nogil
    def _add_demand(self, position: cython.int, amount: cython.int) -> None:
        operator = self._operator_at(position)
        for fact in self.operators.preconditions[operator]:
            self.demand[fact] += amount

    @cython.nogil
    def _least_harmful(self, state: GroundCursor) -> cython.int:
        """The first ready operator that undoes nothing that another needs, or else the first."""
        for position in self.ready:
            self._add_demand(position, 1)
        best = self.ready[0]
        for position in self.ready:
            self._add_demand(position, -1)
            is_harmless = not self._undoes_demanded(state, self._operator_at(position))
            self._add_demand(position, 1)
            if is_harmless:
                best = position
                break
        for position in self.ready:
            self._add_demand(position, -1)
        return best

    @cython.nogil
    def _undoes_demanded(self, state: GroundCursor, operator: cython.int) -> cython.bint:
        for fact in self.operators.effects[operator]:
            undone = state.values[state.task.variable_of[fact]]
            if undone != fact and self.demand[undone] > 0:
                return True
        return False

    @cython.nogil
    def _substitute(self, state: GroundCursor) -> cython.int:
        """Another way to the earliest fact that is still wanted."""
        for position in range(self.remaining.size):
            self.wanted[self.unary.effect_of(self.remaining[position])] = position
        state.find_applicable(self.applicable)
        best: cython.int = NONE
        earliest = self.remaining.size
        for operator in self.applicable:
            for fact in self.operators.effects[operator]:
                if 0 <= self.wanted[fact] < earliest:
                    best, earliest = operator, self.wanted[fact]
        for unary in self.remaining:
            self.wanted[self.unary.effect_of(unary)] = NONE
        state.meter.spend(5 * self.applicable.size + 2 * self.remaining.size)
        if best != NONE:
            self.remaining[earliest] = NONE
        return best
