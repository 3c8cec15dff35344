"""Solving a task with an external planner, for a result of the same form as our own."""

import time

from planner.external.attempts import attempt
from planner.external.processes import ProcessLimits
from planner.external.programs import program_for
from planner.external.verdicts import Verdict, backed, judge
from planner.model.errors import Diagnostic, UsageError, warning
from planner.model.results import Plan, Result
from planner.model.task import Task
from planner.reading.files import text_source
from planner.situations.validation import validate
from planner.solving.options import Options, flag
from planner.solving.precedents import Precedent
from planner.views.problems import problem_text

_UNDERSTOOD = (
    *("optimal", "anytime", "states", "on_plan", "on_progress"),
    *("time_limit", "memory_limit", "jobs"),
)
_SECONDS_TO_FINISH = 0.25  # It is taken from the planner's time, to validate its plan in ours.
# Our reader took the files, so a planner that rejects them lacks some feature of PDDL.
_STATUSES = {"input-error": "unsupported", "invalid-plan": "internal-error"}
_FAULTS = {"invalid-plan": "gave an invalid plan", "internal-error": "failed"}


def solve_with(engine: str, task: Task, options: Options) -> Result:
    """`engine` is a planner's name, perhaps with its own options, or a command template."""
    started = time.monotonic()
    _check(options)
    if task.place is None or task.domain.place is None:
        raise UsageError("an external planner needs a task that was read from PDDL")
    mode = "optimal" if options.optimal else "anytime" if options.anytime else None
    program = program_for(engine, mode, options.time_limit)
    seconds = options.time_limit
    if seconds is not None:
        # An anytime planner uses all the time that it gets.
        kept = min(_SECONDS_TO_FINISH, seconds / 2)
        seconds = max(0.0, seconds - kept - (time.monotonic() - started))
    limits = ProcessLimits(seconds, options.memory_limit)
    problem = task.place.source
    if Precedent.of(task).is_changed:
        problem = text_source(problem_text(task), "<changed problem>")
    answer = attempt(program, task.domain.place.source, problem, limits)
    verdict = backed(judge(answer, lambda: task), program, lambda: task)

    plans: tuple[Plan, ...] = (verdict.plan,) if verdict.plan else ()
    if options.states:
        plans = tuple(validate(task, plan.actions, states=True) for plan in plans)
    if plans and options.on_plan:
        options.on_plan(plans[0])
    return Result(
        _STATUSES.get(verdict.status, verdict.status),
        plans,
        verdict.optimal,
        len(plans),
        diagnostics=(_diagnostic(engine, verdict),) if verdict.note else (),
        statistics={"seconds": {"engine": answer.seconds}, "memory": answer.outcome.memory},
    )


def _diagnostic(engine: str, verdict: Verdict) -> Diagnostic:
    if verdict.status in ("solved", "gave-up"):
        return warning(f"{engine}: {verdict.note}", None)
    fault = _FAULTS.get(verdict.status, "cannot take the task")
    return Diagnostic("error", f"{engine} {fault}: {verdict.note}")


def _check(options: Options) -> None:
    for name in Options._fields:
        if name not in _UNDERSTOOD and getattr(options, name) != getattr(Options, name):
            raise UsageError(f"{flag(name)} is an option of our own search, not of an --engine")
    if options.optimal and options.anytime:
        raise UsageError("an --engine cannot be both --optimal and --anytime")
