"""One run of a program on a task, in a folder of its own."""

import itertools
import re
import tempfile
import threading
from pathlib import Path

from planner.external.processes import ProcessLimits, ProcessOutcome, run_command
from planner.external.programs import Program
from planner.interop.programs import SECONDS_MARK
from planner.model.places import Source
from planner.model.value import Value

_FILES = {"domain": "domain.pddl", "problem": "problem.pddl", "plan": "plan"}
# A step among other output, perhaps with a number or a time before it and a duration after.
_STEP = re.compile(
    r"^\s*(?:[\d.]+\s*[:.]\s*)?(\([^()\n]+\))[ \t]*(?:\[[\d.]+\])?\s*$", re.MULTILINE
)


class ProgramOutput(Value):
    """What a program gave: the texts of its plans, latest first, still unchecked."""

    program: Program
    outcome: ProcessOutcome
    plans: tuple[str, ...]

    @property
    def seconds(self) -> float:
        reported = re.search(f"^{SECONDS_MARK}([0-9.e-]+)$", self.outcome.output, re.MULTILINE)
        return float(reported[1]) if reported else self.outcome.seconds


def attempt(
    program: Program,
    domain: Source,
    problem: Source,
    limits: ProcessLimits,
    stop: threading.Event | None = None,
) -> ProgramOutput:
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
    return ProgramOutput(program, outcome, tuple(plans))


def _filled(word: str, folder: Path) -> str:
    return re.sub(r"\{(domain|problem|plan)\}", lambda role: str(folder / _FILES[role[1]]), word)


def _plan_files(file: Path) -> list[Path]:
    """Anytime planners number their plans: `plan.1`, `plan.2` and so on."""
    numbered = (file.with_name(f"{file.name}.{number}") for number in itertools.count(1))
    return [*filter(Path.is_file, [file]), *[*itertools.takewhile(Path.is_file, numbered)][::-1]]
