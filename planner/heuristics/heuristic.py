"""What every estimate offers, and the two that need no set-up."""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints
from planner.ground_task.task import GroundTask
from planner.spaces.ground import State

DEAD_END = -1
LARGE = 1 << 29  # Estimates that are summed in 32 bits stop growing here.

# What an operator is taken to cost.
REAL_COSTS = 0
UNIT_COSTS = 1
COSTS_PLUS_ONE = 2


@cython.cclass
class Heuristic:
    """By itself, the blind estimate: 0 everywhere.

    `evaluate` gives DEAD_END only for a state from which no goal can be reached. A heuristic
    counts its work on the state's meter.
    """

    admissible: cython.bint
    improves: cython.bint  # Its value for a state may rise as the search goes on.
    sees_exact_costs: cython.bint  # It may count more for a step than its operator's search cost.
    preferred: Ints  # Operators that the last evaluation found promising.

    def __init__(self) -> None:
        self.admissible, self.improves, self.preferred = True, False, Ints()
        self.sees_exact_costs = False

    @cython.cfunc
    @cython.nogil
    def evaluate(self, state: State) -> cython.longlong:
        return 0

    def __call__(self, state: State) -> int:
        return self.evaluate(state)


@cython.final
@cython.cclass
class GoalCount(Heuristic):
    """The number of goal facts that do not hold."""

    def __init__(self) -> None:
        Heuristic.__init__(self)
        self.admissible = False

    @cython.cfunc
    @cython.nogil
    def evaluate(self, state: State) -> cython.longlong:
        count = state.task.goal.size
        state.meter.spend(count)
        for i in range(state.task.goal.size):
            count -= state.holds[state.task.goal[i]]
        return count


@cython.ccall
def cost_unit(task: GroundTask, mode: cython.int) -> cython.longlong:
    """What a 1 of `small_costs` is worth. It is 1 unless costs run into the millions."""
    largest: cython.longlong = 0
    for operator in range(task.operators.count):
        largest = max(largest, task.operators.costs[operator])
    return 1 if mode == UNIT_COSTS or not largest >> 22 else (largest >> 18) + 1


@cython.ccall
def small_costs(task: GroundTask, mode: cython.int) -> Ints:
    """Operator costs in `cost_unit`s, rounded down so that estimates stay admissible."""
    costs, unit = Ints(task.operators.count, 1), cost_unit(task, mode)
    if mode != UNIT_COSTS:
        for operator in range(costs.size):
            cost = task.operators.costs[operator] // unit
            costs[operator] = cost + (mode == COSTS_PLUS_ONE)
    return costs
