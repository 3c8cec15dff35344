"""Reads a formula whose variables may be free."""

from __future__ import annotations

from planner.model.formulas import Parameter
from planner.reading.formulas import condition
from planner.reading.problems import scope_within
from planner.reading.tasks import raise_mistakes
from planner.reading.tree import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.model.formulas import Condition
    from planner.model.places import Source
    from planner.model.task import Task


def read_formula(source: Source, task: Task) -> tuple[Condition, tuple[Parameter, ...]]:
    scope = scope_within(Tree(source), task.domain, task.objects)
    formula = condition(scope, 0)
    free = tuple(Parameter(m.name) for m in scope.misuses.values() if m.kind == "variable")
    scope.misuses = {k: m for k, m in scope.misuses.items() if m.kind != "variable"}
    raise_mistakes(scope)
    return formula, free
