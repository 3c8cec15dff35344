"""A linear program in HiGHS, solved a slice at a time.

The simplex method is stopped after so many iterations, so work is counted and runs repeat exactly.
"""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.runtime.extensions import compiled_module
from planner.runtime.finishing import finish

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any

core = compiled_module("highspy._core")  # The package imports NumPy, which takes 100 ms.

INFINITY = float("inf")
ITERATIONS_PER_SLICE = 500
PRIMAL_SIMPLEX = 4
# Work: of the import, of a call and of an iteration, and what each entry or line adds to those.
IMPORT_WORK = 8_000_000
CALL_WORK = 40_000
CALL_WORK_PER_ENTRY = 25
COLUMN_WORK = 2_000  # To add a column, and as much for each of its entries.
ITERATION_WORK = 3_000
ITERATION_WORK_PER_LINE = 4


def solver() -> Any:
    highs = core._Highs()
    highs.setOptionValue("output_flag", False)
    return highs


def run(highs: Any) -> None:
    """HiGHS refuses any number of threads but the first that it was given. The user's own program
    may use it too, before or after, so this leaves that number as it was.
    """
    threads = highs.getThreadSchedulerNumThreads()
    highs.setOptionValue("threads", threads or 1)
    highs.run()
    if not threads:
        highs.resetThreadScheduler(True)


class LinearProgram:
    """Minimises the cost of columns, each 0 or more, such that each row reaches its demand."""

    def __init__(self, columns: list[dict[int, float]], row_count: int, meter: Meter) -> None:
        self.meter, self.lines = meter, len(columns) + row_count
        self.highs = highs = solver()
        highs.setOptionValue("presolve", "off")  # It would start afresh after each slice.
        highs.setOptionValue("simplex_iteration_limit", ITERATIONS_PER_SLICE)
        for _ in columns:  # The calls that take arrays import NumPy.
            highs.addVar(0, INFINITY)
        model, starts = highs.getLp(), [0]
        for entries in columns:
            starts.append(starts[-1] + len(entries))
        model.num_row_ = model.a_matrix_.num_row_ = row_count
        model.row_lower_, model.row_upper_ = [-INFINITY] * row_count, [INFINITY] * row_count
        model.a_matrix_.start_ = starts
        model.a_matrix_.index_ = [row for entries in columns for row in entries]
        model.a_matrix_.value_ = [value for entries in columns for value in entries.values()]
        highs.passModel(model)
        self.entries, self.demands = starts[-1], [-INFINITY] * row_count
        self.costs: list[float] = []
        meter.spend(IMPORT_WORK + 2000 * len(columns) + 100 * self.entries)

    def expect_columns(self) -> None:
        """A new column leaves the last optimum feasible, so the primal method can go on from it."""
        self.highs.setOptionValue("simplex_strategy", PRIMAL_SIMPLEX)

    def add_column(self, entries: dict[int, float], cost: float) -> int:
        column = self.lines - len(self.demands)
        self.highs.addVar(0, INFINITY)
        self.highs.changeColCost(column, cost)
        for row, value in entries.items():
            self.highs.changeCoeff(row, column, value)
        self.lines, self.entries = self.lines + 1, self.entries + len(entries)
        self.meter.spend(COLUMN_WORK * (2 + len(entries)))
        return column

    def set_costs(self, costs: list[float]) -> None:
        if costs is not self.costs:
            for column, cost in enumerate(costs):
                self.highs.changeColCost(column, cost)
            self.costs = costs
            self.meter.spend(500 * len(costs))

    def demand(self, demands: list[float]) -> None:
        for row, (old, new) in enumerate(zip(self.demands, demands, strict=True)):
            if old != new:
                self.highs.changeRowBounds(row, new, INFINITY)
        self.demands = demands
        self.meter.spend(100 * len(demands))

    def solve(self) -> Generator[None, None, bool]:
        """Tells whether there is an optimum. It goes on from the last one."""
        while True:
            run(self.highs)
            iterations = max(0, self.highs.getInfo().simplex_iteration_count)
            each = ITERATION_WORK + ITERATION_WORK_PER_LINE * self.lines
            self.meter.spend(CALL_WORK + CALL_WORK_PER_ENTRY * self.entries + iterations * each)
            status = self.highs.getModelStatus()
            yield None
            if status != core.HighsModelStatus.kIterationLimit:
                return bool(status == core.HighsModelStatus.kOptimal)

    def solve_now(self) -> bool:
        """As `solve`, for a caller whose meter does the pausing."""
        return finish(self.solve())

    def values(self) -> dict[int, float]:
        """The columns that are not 0."""
        self.meter.spend(40 * self.lines)
        return {
            column: x for column, x in enumerate(self.highs.getSolution().col_value) if x > 1e-9
        }

    def duals(self) -> list[float]:
        duals: list[float] = self.highs.getSolution().row_dual
        return duals

    def objective(self) -> float:
        value: float = self.highs.getObjectiveValue()
        return value

    def limit(self, column: int, low: float, high: float) -> None:
        self.highs.changeColBounds(column, low, high)
