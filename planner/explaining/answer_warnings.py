"""The slips that change what a solve run answers. Every run looks for them, so it must be quick."""

from __future__ import annotations

from planner.model.errors import Diagnostic, warning
from planner.model.syntax import assignments_in, symbols_in
from planner.model.task import Task


def warnings_for_answer(task: Task) -> list[Diagnostic]:
    """The reader's own, in `task.warnings`, are not repeated."""
    if "total-cost" not in task.domain.functions:
        return []
    charged = any(one.target.function == "total-cost" for one in assignments_in(task.domain))
    if charged and task.metric is None:
        message = (
            "action costs are ignored, and each step costs 1, because the problem has no "
            "(:metric minimize (total-cost))"
        )
        return [warning(message, task.place)]
    if not charged and task.metric and "total-cost" in (read := symbols_in(task.metric.expression)):
        effect = "every plan costs the same" if len(read) == 1 else "it is the same for every plan"
        return [warning(f"no action increases (total-cost), so {effect}", task.metric.place)]
    return []
