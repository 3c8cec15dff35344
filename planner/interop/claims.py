"""Which of another planner's claims are passed on."""

from __future__ import annotations

from collections.abc import Callable

from planner.interop import doubts
from planner.interop.attempts import Verdict
from planner.interop.programs import Program
from planner.model.task import Task

NO_PLAN = ("unsolvable", "no-plan-within-bound")


def backed(verdict: Verdict, program: Program, read_task: Callable[[], Task]) -> Verdict:
    """The verdict without any claim that is in doubt on this task. Its `note` then says why."""
    if program.doubts == doubts.NONE or not (verdict.optimal or verdict.status in NO_PLAN):
        return verdict
    task = read_task()
    if verdict.status == "no-plan-within-bound":
        # The bound is on costs as that planner counts them, so it is a claim about costs too.
        reason = program.doubts.about(task, cost=0)
    else:
        reason = program.doubts.about(task, verdict.plan.cost if verdict.plan else None)
    if reason is None:
        return verdict
    if verdict.plan:
        return verdict.replace(optimal=False, note=f"its plan may not be the cheapest: {reason}")
    return Verdict("gave-up", note=f"it found no plan, but that is no proof: {reason}")
