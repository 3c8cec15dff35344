"""Runs saved as they come, one JSON object a line, so that a comparison can resume."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

import webencodings  # type: ignore[import-untyped]

from planner.model.comparisons import PlannerRun
from planner.model.errors import UsageError
from planner.model.formulas import Number, simplest

FORMAT = 1
_OPENING = '{"format": '
_LARGEST_EXACT = 2**53  # Other programs read a JSON number as a float.
_TYPES: dict[str, Any] = {
    **dict.fromkeys(PlannerRun._fields, str),
    "format": int | float,
    "seconds": int | float,
    "memory": int | float,
    "cost": int | float | str | None,
    "optimal": bool,
    "steps": list,
}


class Journal:
    """Earlier runs in a file, which is created if need be and only ever added to.

    What is not a whole run is passed over, so damage costs no more than doing that run again.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        if os.path.exists(path) and not os.path.isfile(path) and self.path != os.devnull:
            raise UsageError(f"{self.path} is not a regular file, so it cannot keep results")
        try:
            with open(path, "a+b") as file:
                file.seek(0)
                content = file.read()
        except OSError as error:
            raise self._unwritable(error) from error
        text, encoding = webencodings.decode(content, "utf-8", "replace")
        self._encoding = encoding.name
        records = list(_objects(text))
        for record in records:
            if isinstance(found := record.get("format"), int | float) and found != FORMAT:
                raise UsageError(f"{self.path} has results of format {found}; we read {FORMAT}")
        self.runs = list(filter(None, map(_run_from, records)))
        if not self.runs and (records or not all(map(_is_torn, text.splitlines()))):
            raise UsageError(f"{self.path} is not a file of saved results")
        newline = "\n".encode(self._encoding)
        # The last line is finished before another is added, even if it ends inside a character.
        unfinished = text[-1:] not in ("", "\n")
        self._separator = bytes(len(content) % len(newline)) + newline if unfinished else b""

    def add(self, run: PlannerRun) -> None:
        line = json.dumps({"format": FORMAT, **run._asdict(), "cost": _cost_field(run.cost)})
        try:
            with open(self.path, "ab") as file:
                file.write(self._separator + f"{line}\n".encode(self._encoding))
        except OSError as error:
            raise self._unwritable(error) from error
        self._separator = b""

    def _unwritable(self, error: OSError) -> UsageError:
        return UsageError(f"cannot write {self.path}: {error.strerror}")


def _objects(text: str) -> Iterator[dict[str, Any]]:
    """Each whole JSON object, wherever it begins: one may follow a torn one on the same line."""
    decoder, end = json.JSONDecoder(), 0
    while (start := text.find("{", end)) >= 0:
        try:
            found, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            end = start + 1
        else:
            if found:  # An empty pair of braces is a piece of a torn string.
                yield found


def _is_torn(line: str) -> bool:
    """Whether it is blank or the start of a record. A crash may leave zeros in place of data."""
    return _OPENING.startswith(line.strip(" \t\0")[: len(_OPENING)])


def _run_from(record: dict[str, Any]) -> PlannerRun | None:
    if not all(name in record and isinstance(record[name], kind) for name, kind in _TYPES.items()):
        return None
    run = PlannerRun(*(record[name] for name in PlannerRun._fields))
    try:
        cost, memory = _cost_from(record["cost"]), int(run.memory)
    except (ValueError, ArithmeticError):
        return None
    run = run.replace(cost=cost, memory=memory, steps=tuple(run.steps))
    return run if 0 <= run.seconds < math.inf else None


def _cost_field(cost: Number | None) -> int | str | None:
    """It goes through `Decimal`, which unlike `int` converts any number of digits."""
    if cost is None or (isinstance(cost, int) and abs(cost) <= _LARGEST_EXACT):
        return cost
    return f"{Decimal(cost.numerator)}/{Decimal(cost.denominator)}"


def _cost_from(field: float | str | None) -> Number | None:
    if field is None:
        return None
    numerator, _, denominator = str(field).partition("/")
    cost = Fraction(Decimal(numerator)) / Fraction(Decimal(denominator or 1))
    return simplest(cost)
