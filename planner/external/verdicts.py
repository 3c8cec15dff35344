"""What another planner's run comes to: its plan is validated, and its claims may be withheld."""

from collections.abc import Callable

from planner.external import doubts
from planner.external.attempts import ProgramOutput
from planner.external.programs import Program
from planner.interop.programs import OPTIMAL_MARK
from planner.model.errors import InputError
from planner.model.results import Plan
from planner.model.task import Task
from planner.model.value import Value
from planner.reading.files import text_source
from planner.reading.plans import read_plan
from planner.situations.validation import InvalidPlan, validate

NO_PLAN = ("unsolvable", "no-plan-within-bound")


class Verdict(Value):
    """`status` is that of a result, or `invalid-plan`. `note` explains a failure."""

    status: str
    plan: Plan | None = None
    optimal: bool = False
    note: str = ""


def judge(output: ProgramOutput, read_task: Callable[[], Task]) -> Verdict:
    """A valid plan counts even at a limit, unless a proof of its optimality was still to come."""
    program, outcome = output.program, output.outcome
    if not output.plans:
        return _failure(output)
    task = read_task()
    for text in output.plans:
        try:
            plan = validate(task, read_plan(text_source(text, "plan"), task))
        except (InputError, InvalidPlan) as fault:
            # A kill can cut a file short, and some planners leave an empty one when they fail.
            if outcome.limit or not text.strip():
                continue
            return Verdict("invalid-plan", note=str(fault))
        finished = not outcome.limit and not outcome.exit_code
        if program.optimal and not finished:
            return _failure(output).replace(plan=plan)
        claimed = OPTIMAL_MARK in outcome.output or (program.optimal and not program.marks_optimal)
        return Verdict("solved", plan, claimed)
    return _failure(output)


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


def _failure(output: ProgramOutput) -> Verdict:
    outcome = output.outcome
    if outcome.limit:
        return Verdict(outcome.limit)
    fitting = (
        status
        for sign, status in output.program.verdicts
        if (sign in outcome.output if isinstance(sign, str) else sign == outcome.exit_code)
    )
    status = next(fitting, "internal-error")
    if status not in ("input-error", "unsupported", "internal-error"):
        return Verdict(status)
    lines = [line.strip()[:200] for line in outcome.output.splitlines() if line.strip()]
    return Verdict(status, note="\n".join([f"exit code {outcome.exit_code}", *lines[-6:]]))
