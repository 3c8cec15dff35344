"""Writing to the standard streams."""

from __future__ import annotations

import os
import sys

from planner.model.errors import Diagnostic, PlannerError
from planner.views.data import json_pieces
from planner.views.mistakes import diagnostic_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, NoReturn, TextIO


json_said = False


class OutputError(PlannerError):
    """A file or a stream that cannot be written."""

    def __init__(self, target: str, cause: OSError) -> None:
        super().__init__(f"cannot write {target}: {cause.strerror}")


def say(*texts: str) -> None:
    try:
        sys.stdout.writelines(texts)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError("standard output", error) from error


def say_json(data: dict[str, Any]) -> None:
    """Only the first call prints: a failure after the answer must not add a second object."""
    global json_said
    if not json_said:
        pieces = json_pieces(data)
        json_said = True
        say(*pieces, "\n")


def diagnostics_text(diagnostics: Iterable[Diagnostic], stream: TextIO) -> str:
    colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return "".join([diagnostic_text(diagnostic, colour) + "\n" for diagnostic in diagnostics])


def complain(diagnostics: Iterable[Diagnostic]) -> None:
    try:
        sys.stderr.write(diagnostics_text(diagnostics, sys.stderr))
        sys.stderr.flush()
    except OSError:
        pass  # There is nowhere left to say it. The exit code still does.


def leave(code: int) -> NoReturn:
    """Exits without freeing a task and its search object by object. `say` has flushed."""
    os._exit(code)


def quietly(draw: Callable[[], str | bytes]) -> str | bytes:
    """Graphviz and its font library write their own remarks to standard error."""
    kept, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        return draw()
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(nowhere)
