"""What can go wrong, and the messages that say so."""

from __future__ import annotations

from planner.model.places import Place
from planner.model.value import Value


class Diagnostic(Value):
    """An `error` or a `warning` about the user's files."""

    severity: str
    message: str
    place: Place | None = None

    def __str__(self) -> str:
        where = f"{self.place}: " if self.place else ""
        return f"{where}{self.severity}: {self.message}"


def warning(message: str, place: Place | None) -> Diagnostic:
    return Diagnostic("warning", message, place)


def more_like_it(count: int) -> str:
    """The end of a message that stands for so many others."""
    return f" (and {count} more like it)" if count else ""


class PlannerError(Exception):
    """The base of the errors that the library raises on purpose."""


class UsageError(PlannerError, ValueError):
    """Options that are unknown, out of range or contradict each other."""


class TaskError(PlannerError):
    """A task that cannot be taken, with the `status` that a result would give it."""

    status = "input-error"

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class InputError(TaskError):
    """Mistakes in a file."""


def mistake(message: str, place: Place | None = None) -> InputError:
    return InputError(Diagnostic("error", message, place))


class UnsupportedError(TaskError):
    """Valid PDDL that is beyond the planner, a stated limit, or the chosen strategy."""

    status = "unsupported"


def unsupported(message: str, place: Place | None = None) -> UnsupportedError:
    return UnsupportedError(Diagnostic("error", message, place))


class LimitError(PlannerError):
    """A limit came first. `status` is `timeout` or `out-of-memory`."""

    def __init__(self, status: str, detail: str = "") -> None:
        super().__init__(status, detail)
        self.status = status
        self.detail = detail
