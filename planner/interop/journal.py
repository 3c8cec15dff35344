"""Runs saved as they come, one JSON object a line, so that a comparison can resume."""

from __future__ import annotations

import json
from fractions import Fraction
from pathlib import Path

from planner.model.comparisons import Run
from planner.model.errors import UsageError

FORMAT = 1
_OPENING = b'{"format": '


class Journal:
    """Earlier runs in a file, which is created if need be and only ever added to."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._append("")
        content = path.read_bytes()
        *lines, torn = content.split(b"\n")
        if not _OPENING.startswith(content[: len(_OPENING)]) or (torn.endswith(b"}") and not lines):
            raise UsageError(f"{path} is not a file of saved results")
        self.runs = [self._parse(line, number) for number, line in enumerate(lines, 1)]
        if torn:  # The writer was killed in mid-line.
            with path.open("r+b") as file:
                file.truncate(len(content) - len(torn))

    def add(self, run: Run) -> None:
        self._append(json.dumps({"format": FORMAT, **run._asdict()}, default=str) + "\n")

    def _append(self, text: str) -> None:
        try:
            with self.path.open("a", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise UsageError(f"cannot write {self.path}: {error.strerror}") from error

    def _parse(self, line: bytes, number: int) -> Run:
        try:
            fields = json.loads(line)
            if (found := fields["format"]) == FORMAT:
                run = Run(*(fields[name] for name in Run._fields))
                cost = Fraction(run.cost) if isinstance(run.cost, str) else run.cost
                return run.replace(cost=cost, steps=tuple(run.steps))
        except (ValueError, KeyError, TypeError):
            raise UsageError(f"{self.path}:{number}: this is not a saved result") from None
        raise UsageError(f"{self.path}:{number}: results of format {found}; we read {FORMAT}")
