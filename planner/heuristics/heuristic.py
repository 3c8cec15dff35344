"""What every estimate offers to a search, and what those of a ground task have in common."""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints
from planner.ground_task.task import GroundTask
from planner.spaces.ground import GroundCursor
from planner.spaces.space import Cursor

DEAD_END = -1
HOPELESS = 1 << 58  # The estimate of a state that is said, but not known, to be a dead end.
LARGE = 1 << 29  # Estimates that are summed in 32 bits stop growing here.
# Costs with more bits than the first are rounded to the second, to leave room for sums.
MOST_EXACT_BITS = 22
ROUNDED_BITS = 18

# What an operator is taken to cost.
REAL_COSTS = 0
UNIT_COSTS = 1
COSTS_PLUS_ONE = 2


@cython.cclass
class Heuristic:
    """By itself, the blind estimate: 0 everywhere.

    `evaluate` gives DEAD_END only for a state from which no goal can be reached. A heuristic that
    does more than look at the state once charges its work to the state's meter.
    """

    admissible: cython.bint  # It never gives more than the least search cost of reaching a goal.
    improves: cython.bint  # Its value for a state may rise as the search goes on.
    preferred: Ints  # Operators that the last evaluation found promising.

    def __init__(self, *, admissible: bool = True, improves: bool = False) -> None:
        self.admissible, self.improves, self.preferred = admissible, improves, Ints()

    @cython.ccall
    @cython.nogil
    def evaluate(self, state: Cursor) -> cython.longlong:
        return 0


def blind(workspace: object, meter: object) -> Heuristic:
    return Heuristic()


@cython.cclass
class GroundHeuristic(Heuristic):
    """For the states of a ground task, and the goal of `task`. A subclass defines `estimate`."""

    task: GroundTask

    def __init__(self, task: GroundTask, *, admissible: bool, improves: bool = False) -> None:
        Heuristic.__init__(self, admissible=admissible, improves=improves)
        self.task = task

    @cython.ccall
    @cython.nogil
    def evaluate(self, state: Cursor) -> cython.longlong:
        return self.estimate(cython.cast(GroundCursor, state))

    @cython.nogil
    def estimate(self, state: GroundCursor) -> cython.longlong:
        return 0


@cython.ccall
def cost_unit(task: GroundTask, mode: cython.int) -> cython.longlong:
    """What a 1 of `small_costs` is worth. It is 1 unless costs run into the millions."""
    largest: cython.longlong = 0
    for cost in task.operators.costs:
        largest = max(largest, cost)
    if mode == UNIT_COSTS or not largest >> MOST_EXACT_BITS:
        return 1
    return (largest >> ROUNDED_BITS) + 1


@cython.ccall
def small_costs(task: GroundTask, mode: cython.int) -> Ints:
    """Operator costs in `cost_unit`s, rounded down so that estimates stay admissible."""
    costs, unit = Ints(task.operators.count, 1), cost_unit(task, mode)
    extra: cython.int = 1 if mode == COSTS_PLUS_ONE else 0
    if mode != UNIT_COSTS:
        for operator in range(costs.size):
            costs[operator] = task.operators.costs[operator] // unit + extra
    return costs
