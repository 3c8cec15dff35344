"""Runs of several planners on several tasks, and what they show together."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Mapping

from planner.model.formulas import Number, number_text, quotient
from planner.model.value import Value

TIME_LIMIT = 10.0
MEMORY_LIMIT = 8 << 30


class PlannerRun(Value):
    """One planner on one task. `status` is that of a result, or `invalid-plan`.

    `seconds` and `memory`, in bytes, are those of the whole program. `optimal` is the planner's
    claim, and `cost` is our validator's. `fingerprint` stands for the files and the limits.
    """

    task: str
    domain: str
    planner: str
    status: str
    seconds: float
    memory: int
    cost: Number | None = None
    optimal: bool = False
    steps: tuple[str, ...] = ()
    note: str = ""
    version: str = ""
    fingerprint: str = ""


class Ratios(Value):
    """Geometric means of one planner's figures over another's, on the `tasks` that both solve."""

    tasks: int
    seconds: float | None
    memory: float | None
    cost: float | None


def mean_ratio(
    pairs: Iterable[tuple[Number | float | None, Number | float | None]],
) -> float | None:
    """The geometric mean of the quotients that have a logarithm, if a float can hold it."""
    logs = [
        0.0 if a == b else _log_ratio(a, b)
        for a, b in pairs
        if a is not None and b is not None and (a == b or min(a, b) > 0)
    ]
    if not logs or abs(mean := sum(logs) / len(logs)) > math.log(sys.float_info.max):
        return None
    return math.exp(mean)


def _log_ratio(a: Number | float, b: Number | float) -> float:
    """Only of integers does `math.log` take any size."""
    (a_above, a_below), (b_above, b_below) = a.as_integer_ratio(), b.as_integer_ratio()
    numerator, denominator = quotient(a_above * b_below, a_below * b_above).as_integer_ratio()
    return math.log(numerator) - math.log(denominator)


class PlannerComparison(Value):
    """`runs` is in the order of tasks, then of `planners`. It lacks some if `interrupted`."""

    planners: tuple[str, ...]
    runs: tuple[PlannerRun, ...]
    time_limit: float
    memory_limit: int
    cores: int = 1
    interrupted: bool = False

    def by(self, field: str) -> Mapping[str, PlannerComparison]:
        """The part for each `task` or each `domain`."""
        groups: dict[str, list[PlannerRun]] = {}
        for run in self.runs:
            groups.setdefault(getattr(run, field), []).append(run)
        return {name: self.replace(runs=tuple(runs)) for name, runs in groups.items()}

    def solved(self, planner: str) -> list[PlannerRun]:
        return [run for run in self.runs if run.planner == planner and run.status == "solved"]

    def both_solved(self, planner: str, other: str) -> list[tuple[PlannerRun, PlannerRun]]:
        others = {run.task: run for run in self.solved(other)}
        return [(run, others[run.task]) for run in self.solved(planner) if run.task in others]

    def ratios(self, planner: str, baseline: str) -> Ratios:
        pairs = self.both_solved(planner, baseline)
        return Ratios(
            len(pairs),
            mean_ratio((a.seconds, b.seconds) for a, b in pairs),
            mean_ratio((a.memory, b.memory) for a, b in pairs),
            mean_ratio((a.cost, b.cost) for a, b in pairs),
        )

    @property
    def flags(self) -> list[str]:
        """Invalid plans, and claims that another planner's plan refutes."""
        flags = []
        for task, part in self.by("task").items():
            plans = [(run.cost, run.planner) for run in part.runs if run.cost is not None]
            for run in part.runs:
                if run.status == "invalid-plan":
                    flags.append(f"{task}: {run.planner} gave an invalid plan: {run.note}")
                if not plans:
                    continue
                cost, finder = min(plans)
                refuted = f"but {finder} found a plan of cost {number_text(cost)}"
                if run.status == "unsolvable":
                    flags.append(f"{task}: {run.planner} calls it unsolvable, {refuted}")
                elif run.optimal and run.cost is not None and run.cost > cost:
                    claim = f"calls cost {number_text(run.cost)} optimal"
                    flags.append(f"{task}: {run.planner} {claim}, {refuted}")
        return flags
