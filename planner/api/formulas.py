"""Conditions that the user gives beside the files."""

from __future__ import annotations

from planner.model.constraints import ALWAYS
from planner.model.errors import UsageError
from planner.model.formulas import Condition
from planner.model.task import Constraint, Task
from planner.reading.files import text_source
from planner.reading.queries import read_formula
from planner.situations.interpreter import Interpreter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def conditions(task: Task, given: Iterable[str | Condition], name: str) -> tuple[Condition, ...]:
    """Messages call the text by this name. One formula need not come in a list."""
    found = []
    for one in [given] if isinstance(given, (str, Condition)) else given:
        if not isinstance(one, (str, Condition)):
            raise UsageError(f"--{name} takes formulas, as text, and not {one!r}")
        found.append(
            read_formula(text_source(one, f"<{name}>"), task) if isinstance(one, str) else one
        )
    return tuple(found)


def with_always(task: Task, given: Iterable[str | Condition]) -> Task:
    """Each must hold in every state, for all objects in the place of its free variables."""
    if not (formulas := conditions(task, given, "always")):
        return task
    free_variables = Interpreter(task).free_variables
    added = [Constraint(ALWAYS, (one,), tuple(free_variables(one)), one.place) for one in formulas]
    return task.replace(constraints=(*task.constraints, *added))
