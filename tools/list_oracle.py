"""Checks the answers with a bound on the length, against a list of every short plan.

Each plan's value comes from the validator, so this holds for any metric at all.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from planner.situations.validation import Validator
from planner.solving.options import Options
from planner.solving.solve import solve
from tools.random_tasks import OddTask

if TYPE_CHECKING:
    from planner.model.formulas import Number
    from planner.model.task import Ground

    Path = tuple[tuple[Ground, ...], tuple[int, ...]]  # Its actions, and the states that it passes.

MOST_PATHS = 400
TOP = 6


class ShortPlans:
    """All plans of at most `longest` steps, which is as many as leaves them few enough to list."""

    def __init__(self, case: OddTask) -> None:
        self.case, graph = case, case.graph
        self.sign = -1 if case.task.metric and not case.task.metric.minimize else 1
        layer: list[Path] = [((), (0,))]
        paths, self.longest = layer, 0
        while self.longest < 8:
            layer = [
                ((*actions, edge.action), (*states, edge.target))
                for actions, states in layer
                for edge in graph.edges[states[-1]]
            ]
            if len(paths) + len(layer) > MOST_PATHS:
                break
            paths, self.longest = paths + layer, self.longest + 1
        validator = Validator(case.task)
        # Per plan: its value, or None if the metric is undefined, and whether it has no loop.
        self.plans: list[tuple[Number | None, bool]] = []
        for actions, states in sorted(paths):
            if states[-1] in graph.goals:
                cost = validator.validate(actions).cost
                defined = validator.interpreter.metric(validator.world, len(actions)) is not None
                value = cost if defined or not case.task.metric else None
                self.plans.append((value, len(set(states)) == len(states)))

    def values(self, loop_free: bool = False) -> list[Number]:
        """Best first."""
        found = [v for v, is_free in self.plans if v is not None and (is_free or not loop_free)]
        return sorted(found, key=lambda value: self.sign * value)

    def faults(self, patience: float) -> Iterator[str]:
        for loop_free in (False, True):
            values = self.values(loop_free)
            if not values:
                continue
            common = Options(max_length=self.longest, loop_free=loop_free, time_limit=patience)
            asked: list[tuple[dict[str, object], list[Number]]] = [
                ({"optimal": True}, values[:1]),
                ({"optimal": True, "search": "idastar"}, values[:1]),
                ({"top": TOP}, values[:TOP]),
                ({"optimal": True, "all": True}, values[: values.count(values[0])]),
            ]
            for options, wanted in asked:
                result = solve(self.case.task, common.replace(**options))
                costs = [plan.cost for plan in result.plans]
                if "top" in options:  # Plans that have no value may follow.
                    costs = costs[: len(wanted)]
                if costs != wanted or not result.optimal:
                    yield f"{options}, loop_free={loop_free}: {result.status} {costs}, not {wanted}"
            count = solve(self.case.task, common.replace(optimal=True, count=True)).count
            if count != values.count(values[0]):
                yield f"loop_free={loop_free}: it counts {count} optimal plans among {values}"
