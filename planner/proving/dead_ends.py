"""Weighted sums of facts that no operator raises. A state in which one is too low is a dead end."""

from __future__ import annotations

import cython

from planner.containers.arrays import Lists, Longs, ints
from planner.ground_task.task import GroundTask
from planner.spaces.ground import GroundCursor
from planner.spaces.space import Cursor, DeadEnds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.proving.checking.invariants import Contradiction

HEAVIEST = 1 << 40  # With heavier weights, a sum might not fit a machine word.


def fits_words(contradiction: Contradiction) -> bool:
    weights = contradiction.invariant.count.facts.values()
    return all(isinstance(weight, int) and abs(weight) < HEAVIEST for weight in weights)


@cython.cclass
class LowSums(DeadEnds):
    """Of contradictions of the goal. It is never changed, so threads may share it."""

    variables: Lists  # Per sum, those that it weighs.
    weights: Longs  # Per sum and fact.
    needed: Longs  # Per sum.
    fact_count: cython.longlong

    def __init__(self, task: GroundTask, contradictions: list[Contradiction]) -> None:
        self.variables, self.needed, self.fact_count = Lists(), Longs(), task.fact_count
        self.weights = Longs(len(contradictions) * task.fact_count)
        for number, contradiction in enumerate(contradictions):
            facts = contradiction.invariant.count.facts
            self.variables.append(ints(sorted({task.variable_of[fact] for fact in facts})))
            self.needed.push(int(contradiction.needed))
            for fact, weight in facts.items():
                self.weights[number * task.fact_count + fact] = int(weight)

    @cython.ccall
    @cython.nogil
    def include(self, state: Cursor) -> cython.bint:
        state.meter.spend(5 + self.variables.items.size)
        for number in range(self.variables.count):
            if self.total(number, cython.cast(GroundCursor, state)) < self.needed[number]:
                return True
        return False

    @cython.nogil
    def total(self, number: cython.int, state: GroundCursor) -> cython.longlong:
        total: cython.longlong = 0
        for variable in self.variables[number]:
            total += self.weights[number * self.fact_count + state.values[variable]]
        return total
