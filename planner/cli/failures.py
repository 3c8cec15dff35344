"""The status, message and exit code for each way in which a command can fail."""

from __future__ import annotations

import os
from errno import ENOMEM

from planner.cli.output import OutputError, complain
from planner.cli.watch import Terminated
from planner.model.errors import Diagnostic, LimitError, TaskError, UsageError
from planner.model.results import EXIT_CODES, Result
from planner.runtime.limits import address_space_left

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

# Fast Downward's code for a failure of its driver stands for an output that cannot be written.
CODES = {**EXIT_CODES, "usage-error": 2, "output-error": 35}
# As a shell reports a process that SIGPIPE or SIGTERM has ended.
CLOSED_PIPE = 141
TERMINATED = 143


def failed(status: str, message: str) -> Result:
    return Result(status, diagnostics=(Diagnostic("error", message),))


def lacks_memory(error: BaseException) -> bool:
    """Under a cap on the address space, a system call or loading a module can fail too."""
    if isinstance(error, SystemError):  # What CPython 3.11 raises if it has no room for a frame.
        return address_space_left() < float("inf")
    if isinstance(error, ImportError):
        return "failed to map segment" in str(error) or os.strerror(ENOMEM) in str(error)
    return isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == ENOMEM)


def failure(error: BaseException) -> Result:
    match error:
        case KeyboardInterrupt():
            return Result("interrupted")
        case _ if lacks_memory(error):
            return Result("out-of-memory")
        case LimitError():
            return Result(error.status, reasons=(error.detail,) if error.detail else ())
        case TaskError():
            return Result(error.status, diagnostics=error.diagnostics)
        case UsageError():
            return failed("usage-error", str(error))
        case OutputError():
            return failed("output-error", str(error))
    if os.environ.get("PLAN_TRACEBACK"):
        raise error
    return failed(
        "internal-error",
        f"internal error, {type(error).__name__}: {error}\n"
        "This is a fault of the planner. Set PLAN_TRACEBACK=1 to see where.",
    )


def exit_code(result: Result, error: BaseException | None) -> int:
    return TERMINATED if isinstance(error, Terminated) else CODES[result.status]


def write_all(writes: Iterable[Callable[[], None]]) -> int:
    """An output that fails does not cost the others. Gives the exit code of a failure, or 0."""
    code = 0
    for write in writes:
        try:
            write()
        except BrokenPipeError:
            code = code or CLOSED_PIPE
        except OutputError as error:
            complain(failure(error).diagnostics)
            code = CODES["output-error"]
    return code
