"""The state equation as a linear program: whole counts for a plan, and prices for a bound."""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.counting.branching import best_whole_values
from planner.counting.diving import Dive
from planner.counting.linear_program import INFINITY, LinearProgram
from planner.counting.potentials import Potential, checked_potential
from planner.counting.state_equation import StateEquation
from planner.ground_task.task import GroundTask
from planner.ground_task.terms import approximately
from planner.spaces.ground import GroundCursor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator

STRICT_MARGIN = 1e-4
STEP_COST = 1e-4  # As a part of a typical cost. It keeps steps that are free out of the counts.
LEAST_RISE = 0.01  # In search costs. A potential that adds less is not worth checking.


class CountingProgram:
    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.equation = StateEquation(task, meter)
        columns = [
            {row: approximately(entry) for row, entry in column.items()}
            for column in self.equation.columns
        ]
        self.program = LinearProgram(columns, self.equation.row_count, meter)
        self.search_costs = [float(cost) for cost in task.operators.costs.tolist()]

    def counts(
        self, state: GroundCursor, costs: list[float]
    ) -> Generator[None, None, dict[int, int] | None]:
        """How often each operator might run in a cheap plan from the state."""
        typical = sum(map(abs, costs)) / max(1, len(costs)) or 1
        self.program.set_costs([STEP_COST + cost / typical for cost in costs])
        self._demand(state, STRICT_MARGIN)
        return (yield from Dive(self.program).whole_values())

    def best_counts(self) -> dict[int, int] | None:
        """For the state and the costs of the last `counts`, if the program is small."""
        return best_whole_values(self.program)

    def potential(
        self, state: GroundCursor, *, above: float
    ) -> Generator[None, None, Potential | None]:
        """The best for this state, if it gives more there than `above`."""
        self.program.set_costs(self.search_costs)
        self._demand(state, 0)
        if not (yield from self.program.solve()) or self.program.objective() < above + LEAST_RISE:
            return None
        return checked_potential(self.equation, self.program.duals())

    def _demand(self, state: GroundCursor, margin: float) -> None:
        strict = self.equation.strict
        self.program.demand(
            [
                -INFINITY if demand is None else approximately(demand) + margin * (row in strict)
                for row, demand in enumerate(self.equation.demands(state))
            ]
        )
