"""Leaves out the steps that make a state no better, and takes alone a free one that betters it.

Of a state's cheapest plans, take a shortest. It starts with no step of the first kind, and after
one of the second there is a plan as cheap and as short (Torralba 2017). Stubborn sets keep the
first step of such a plan too, so they may prune first.
"""

from __future__ import annotations

import cython

from planner.analysis.simulation import Simulation
from planner.containers.arrays import Ints
from planner.ground_task.task import GroundTask
from planner.search.search import OperatorPruning
from planner.spaces.ground import GroundCursor
from planner.spaces.space import Cursor

# What a step makes of the variables that it changes, as bits.
MAY_GAIN = 1
MAY_LOSE = 2


@cython.cclass
class SimulatedSteps(OperatorPruning):
    task: GroundTask
    simulation: Simulation
    first: OperatorPruning
    saved: cython.longlong  # Successors.

    def __init__(self, simulation: Simulation, first: OperatorPruning | None) -> None:
        self.task, self.simulation, self.saved = simulation.task, simulation, 0
        self.first = OperatorPruning() if first is None else first

    @cython.nogil
    def prune(self, state: Cursor, operators: Ints) -> None:
        state.meter.spend(8 * operators.size)
        for operator in operators:
            if not self.task.operators.costs[operator]:
                if self.outcome(cython.cast(GroundCursor, state), operator) == MAY_GAIN:
                    self.saved += operators.size - 1
                    operators[0] = operator
                    operators.truncate(1)
                    return
        self.first.prune(state, operators)
        kept: cython.int = 0
        for operator in operators:
            operators[kept] = operator
            kept += self.outcome(cython.cast(GroundCursor, state), operator) & MAY_GAIN
        self.saved += operators.size - kept
        operators.truncate(kept)

    @cython.nogil
    def outcome(self, state: GroundCursor, operator: cython.int) -> cython.int:
        if self.task.operators.conditionals.length(operator):
            return MAY_GAIN | MAY_LOSE
        outcome: cython.int = 0
        for fact in self.task.operators.effects[operator]:
            old = state.values[self.task.variable_of[fact]]
            if not self.simulation.is_no_better(fact, old):
                outcome |= MAY_GAIN
            if not self.simulation.is_no_better(old, fact):
                outcome |= MAY_LOSE
        return outcome
