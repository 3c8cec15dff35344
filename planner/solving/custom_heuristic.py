"""The user's own heuristic: finding the function, and checking what it gives."""

from __future__ import annotations

import inspect
import os
import runpy
import sys
import traceback
from time import monotonic

from planner.heuristics.custom import Custom
from planner.heuristics.heuristic import DEAD_END, HOPELESS
from planner.model.errors import Diagnostic, InputError, LimitError, UsageError
from planner.model.places import Place
from planner.model.results import State
from planner.reading.files import read_source
from planner.solving.run import Run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


INFINITY = float("inf")
TICK_PERIOD = 0.01


def custom_heuristic(run: Run, given: str | Callable[..., object]) -> Custom:
    function = load_function(given) if isinstance(given, str) else given
    name = getattr(function, "__name__", type(function).__name__)
    task = run.written or run.source
    with_task, admissible = takes_task(function, name), run.options.admissible
    factor, next_tick = run.scale.factor, 0.0
    largest = HOPELESS // factor
    # Where true costs are whole in these units, rounding up keeps an estimate admissible too.
    whole = round if run.scale.exact else int
    # Without the user's word, a dead end is only tried last.
    dead_end = DEAD_END if admissible else HOPELESS

    def estimate(state: State) -> int:
        nonlocal next_tick
        if monotonic() > next_tick:  # No count of work can tell how long the function takes.
            next_tick = monotonic() + TICK_PERIOD
            run.monitor.tick()
        try:
            value: Any = function(state, task) if with_task else function(state)
        except (LimitError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            raise failure(f"the heuristic {name}", error, source_file(function)) from error
        if type(value) is int and 0 <= value < largest:
            return int(value * factor)
        try:
            if value is None or value == INFINITY:
                return dead_end
            if value >= 0:
                return whole(min(value * factor, HOPELESS - 1))
        except (TypeError, ValueError, ArithmeticError):
            pass
        message = (
            f"the heuristic {name} gave {value!r:.60}: "
            "it must give a number, 0 or more, or None or infinity for a dead end"
        )
        raise InputError(Diagnostic("error", message))

    return Custom(run.task, estimate, admissible=admissible)


def load_function(reference: str) -> Callable[..., object]:
    """From FILE.py:FUNCTION."""
    file, _, name = reference.rpartition(":")
    read_source(file)  # It says why a file cannot be read.
    # The function may import when it is called. Last in the path, its folder hides nothing of ours.
    if (folder := os.path.dirname(os.path.abspath(file))) not in sys.path:
        sys.path.append(folder)
    try:
        names = runpy.run_path(file, run_name="heuristic")
    except (LimitError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise failure(f"loading {file}", error, file) from error
    function: Callable[..., object] | None = names.get(name)
    if not callable(function):
        own = [key for key, value in names.items() if source_file(value) == file]
        hint = f": it has {', '.join(own)}" if own else ""
        raise InputError(Diagnostic("error", f"{file} has no function {name!r}{hint}"))
    return function


def takes_task(function: Callable[..., object], name: str) -> bool:
    """Whether it has a second parameter that is required, or is named `task`."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        return False  # Some compiled functions do not tell.
    for count in (2, 1) if "task" in signature.parameters else (1, 2):
        try:
            signature.bind(*[None] * count)
        except TypeError:
            continue
        return count == 2
    raise UsageError(f"the heuristic {name}{signature} must take (state) or (state, task)")


def source_file(function: object) -> str | None:
    inner = getattr(function, "__wrapped__", function)
    return inner.__code__.co_filename if inspect.isfunction(inner) else None


def failure(what: str, error: BaseException, file: str | None) -> InputError:
    """It points to the last line of the user's file that was running."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == file]
    detail = str(error)
    if isinstance(error, SyntaxError) and error.filename == file:
        lines, detail = [error.lineno], error.msg
    place = None
    if file is not None and os.path.isfile(file) and lines and lines[-1]:
        source = read_source(file)
        *before, line = source.text.split("\n")[: lines[-1]]
        start = sum(map(len, before)) + len(before) + len(line) - len(line.lstrip())
        place = Place(source, start, max(len(line.strip()), 1))
    message = f"{what} raised {type(error).__name__}{': ' * bool(detail)}{detail}"
    return InputError(Diagnostic("error", message, place))
