"""One run of a program on a task, in a folder of its own, with its answer checked."""

from __future__ import annotations

import itertools
import re
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from planner.interop.processes import Limits, Outcome, run_command
from planner.interop.programs import OPTIMAL_MARK, SECONDS_MARK, Program
from planner.model.errors import InputError
from planner.model.places import Source
from planner.model.results import Plan
from planner.model.task import Task
from planner.model.value import Value
from planner.reading.files import text_source
from planner.reading.plans import read_plan
from planner.situations.validation import InvalidPlan, validate

_FILES = {"domain": "domain.pddl", "problem": "problem.pddl", "plan": "plan"}
# A step among other output, perhaps with a number or a time before it and a duration after.
_STEP = re.compile(
    r"^\s*(?:[\d.]+\s*[:.]\s*)?(\([^()\n]+\))[ \t]*(?:\[[\d.]+\])?\s*$", re.MULTILINE
)


class Answer(Value):
    """What a program gave: the texts of its plans, latest first, still unchecked."""

    program: Program
    outcome: Outcome
    plans: tuple[str, ...]

    @property
    def seconds(self) -> float:
        reported = re.search(f"^{SECONDS_MARK}([0-9.e-]+)$", self.outcome.output, re.MULTILINE)
        return float(reported[1]) if reported else self.outcome.seconds


class Verdict(Value):
    """`status` is that of a result, or `invalid-plan`. `note` explains a failure."""

    status: str
    plan: Plan | None = None
    optimal: bool = False
    note: str = ""


def attempt(
    program: Program,
    domain: Source,
    problem: Source,
    limits: Limits,
    stop: threading.Event | None = None,
) -> Answer:
    with tempfile.TemporaryDirectory(prefix="plan-") as name:
        folder = Path(name)
        for role, source in (("domain", domain), ("problem", problem)):
            text = source.text.lower() if program.lower_case else source.text
            (folder / _FILES[role]).write_text(text, encoding="utf-8")
        command = [_filled(word, folder) for word in program.command]
        outcome = run_command(command, folder, limits, stop)
        if program.plan_file is None:
            plans = ["\n".join(_STEP.findall(outcome.output))]
        else:
            files = _plan_files(Path(_filled(program.plan_file, folder)))
            plans = [file.read_text(encoding="utf-8", errors="replace") for file in files]
    return Answer(program, outcome, tuple(plans))


def _filled(word: str, folder: Path) -> str:
    return re.sub(r"\{(domain|problem|plan)\}", lambda role: str(folder / _FILES[role[1]]), word)


def _plan_files(file: Path) -> list[Path]:
    """Anytime planners number their plans: `plan.1`, `plan.2` and so on."""
    numbered = (file.with_name(f"{file.name}.{number}") for number in itertools.count(1))
    return [*filter(Path.is_file, [file]), *[*itertools.takewhile(Path.is_file, numbered)][::-1]]


def judge(answer: Answer, read_task: Callable[[], Task]) -> Verdict:
    """A valid plan counts even at a limit, unless a proof of its optimality was still to come."""
    program, outcome = answer.program, answer.outcome
    if not answer.plans:
        return _failure(answer)
    task = read_task()
    for text in answer.plans:
        try:
            steps = read_plan(text_source(text, "plan"), task)
            plan = validate(task, [action for action, _ in steps])
        except (InputError, InvalidPlan) as fault:
            # A kill can cut a file short, and some planners leave an empty one when they fail.
            if outcome.limit or not text.strip():
                continue
            return Verdict("invalid-plan", note=str(fault))
        finished = not outcome.limit and not outcome.exit_code
        if program.optimal and not finished:
            return _failure(answer).replace(plan=plan)
        claimed = OPTIMAL_MARK in outcome.output or (program.optimal and not program.marks_optimal)
        return Verdict("solved", plan, claimed)
    return _failure(answer)


def _failure(answer: Answer) -> Verdict:
    outcome = answer.outcome
    if outcome.limit:
        return Verdict(outcome.limit)
    fitting = (
        status
        for sign, status in answer.program.verdicts
        if (sign in outcome.output if isinstance(sign, str) else sign == outcome.exit_code)
    )
    status = next(fitting, "internal-error")
    if status not in ("input-error", "unsupported", "internal-error"):
        return Verdict(status)
    lines = [line.strip()[:200] for line in outcome.output.splitlines() if line.strip()]
    return Verdict(status, note="\n".join([f"exit code {outcome.exit_code}", *lines[-6:]]))
