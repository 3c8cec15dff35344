"""Follows a relaxed plan in the real state space for as long as it can (Vidal 2004, YAHSP).

One evaluation may so be worth many steps. It guarantees nothing, and only ever adds states.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints
from planner.containers.queues import BucketQueue
from planner.ground_task.task import Operators
from planner.heuristics.additive import Additive
from planner.search.lazy import Lookahead
from planner.spaces.ground import GroundCursor
from planner.spaces.space import Cursor

WINDOW = 512  # Each step looks through `remaining`, so a very long plan enters it bit by bit.


@cython.final
@cython.cclass
class RelaxedPlanLookahead(Lookahead):
    heuristic: Additive
    operators: Operators
    remaining: Ints  # Outcomes of the relaxed plan, those that are reached soonest first.
    ready: Ints  # Positions in `remaining`.
    demand: Ints  # Per fact, how many ready operators need it.
    wanted: Ints  # Per fact, the position in `remaining` that is to give it, or NONE.
    applicable: Ints
    sorter: BucketQueue  # The outcomes that are not yet in `remaining`.

    def __init__(self, heuristic: Additive) -> None:
        self.heuristic, task = heuristic, heuristic.triggers.relaxation.task
        self.operators = task.operators
        self.remaining, self.ready, self.applicable = Ints(), Ints(), Ints()
        self.demand, self.wanted = Ints(task.fact_count), Ints(task.fact_count, NONE)
        self.sorter = BucketQueue()

    @cython.cfunc
    @cython.nogil
    def start(self) -> None:
        """Takes up the relaxed plan of the heuristic's last evaluation."""
        plan = self.heuristic.plan.data
        while self.sorter.size:
            self.sorter.pop()
        for i in range(self.heuristic.plan.size):
            self.sorter.push(self.heuristic.costs[self._fact(plan[i])], 0, plan[i])
        self.remaining.clear()

    @cython.cfunc
    @cython.nogil
    def next_operator(self, state: Cursor) -> cython.int:
        return self._next_operator(cython.cast(GroundCursor, state))

    @cython.cfunc
    @cython.nogil
    def _next_operator(self, state: GroundCursor) -> cython.int:
        """An operator that applies and does some of what remains, or NONE."""
        self._find_ready(state, WINDOW)
        while self.sorter.size and not self.ready.size:
            self._find_ready(state, 2 * self.remaining.size + WINDOW)
        if not self.ready.size:
            return self._substitute(state)
        position = self._least_harmful(state)
        operator = self._operator(self.remaining[position])
        self.remaining[position] = NONE
        return operator

    @cython.cfunc
    @cython.nogil
    def _find_ready(self, state: GroundCursor, window: cython.int) -> None:
        while self.sorter.size and self.remaining.size < window:
            self.remaining.push(self.sorter.pop())
        remaining = self.remaining.data
        self.ready.clear()
        kept: cython.int = 0
        for i in range(self.remaining.size):
            outcome = remaining[i]
            if outcome != NONE and not state.holds[self._fact(outcome)]:
                trigger = self.heuristic.triggers.trigger_of[outcome >> 1]
                if state.all_hold(self.heuristic.triggers.conditions, trigger):
                    if not state.has_numbers or state.is_applicable(self._operator(outcome)):
                        self.ready.push(kept)
                remaining[kept] = outcome
                kept += 1
        self.remaining.size = kept
        state.meter.spend(10 + 5 * kept)

    @cython.cfunc
    @cython.nogil
    def _fact(self, outcome: cython.int) -> cython.int:
        return self.heuristic.pairs[outcome]

    @cython.cfunc
    @cython.nogil
    def _operator(self, outcome: cython.int) -> cython.int:
        return self.heuristic.triggers.operator_of[outcome >> 1]

    @cython.cfunc
    @cython.nogil
    def _add_demand(self, position: cython.int, amount: cython.int) -> None:
        operator = self._operator(self.remaining[position])
        starts, facts = (
            self.operators.preconditions.starts.data,
            self.operators.preconditions.items.data,
        )
        for i in range(starts[operator], starts[operator + 1]):
            self.demand[facts[i]] += amount

    @cython.cfunc
    @cython.nogil
    def _least_harmful(self, state: GroundCursor) -> cython.int:
        """The first ready operator that undoes nothing that another needs, or else the first."""
        ready = self.ready.data
        starts, effects = self.operators.effects.starts.data, self.operators.effects.items.data
        for i in range(self.ready.size):
            self._add_demand(ready[i], 1)
        best: cython.int = NONE
        for i in range(self.ready.size):
            self._add_demand(ready[i], -1)
            operator = self._operator(self.remaining[ready[i]])
            harm: cython.int = 0
            for j in range(starts[operator], starts[operator + 1]):
                undone = state.values[state.task.variable_of[effects[j]]]
                harm += undone != effects[j] and self.demand[undone] > 0
            self._add_demand(ready[i], 1)
            if not harm:
                best = ready[i]
                break
        for i in range(self.ready.size):
            self._add_demand(ready[i], -1)
        state.meter.spend(20 * self.ready.size)
        return ready[0] if best == NONE else best

    @cython.cfunc
    @cython.nogil
    def _substitute(self, state: GroundCursor) -> cython.int:
        """Another way to the earliest fact that is still wanted."""
        remaining, wanted = self.remaining.data, self.wanted.data
        starts, effects = self.operators.effects.starts.data, self.operators.effects.items.data
        for position in range(self.remaining.size):
            wanted[self._fact(remaining[position])] = position
        state.find_applicable(self.applicable)
        best: cython.int = NONE
        earliest = self.remaining.size
        for i in range(self.applicable.size):
            operator = self.applicable[i]
            for j in range(starts[operator], starts[operator + 1]):
                if 0 <= wanted[effects[j]] < earliest:
                    best, earliest = operator, wanted[effects[j]]
        for position in range(self.remaining.size):
            wanted[self._fact(remaining[position])] = NONE
        state.meter.spend(5 * self.applicable.size + 2 * self.remaining.size)
        if best != NONE:
            remaining[earliest] = NONE
        return best
