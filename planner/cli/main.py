"""The command `plan`: arguments in, exit code out."""

from __future__ import annotations

import os
import sys

from planner.cli.failures import CLOSED_PIPE, exit_code, failure
from planner.cli.options import match_solve
from planner.cli.output import OutputError, complain, leave, say, say_json
from planner.cli.watch import Watch
from planner.views.data import result_data
from planner.views.text import exit_code_text, verdict_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

# The module of each command, where that is not `commands`. Only the one that runs is loaded.
MODULES = {"solve": "solve", "repair": "solve", "compare": "compare"}
MODULES |= {"validate": "using", "explain": "using", "diff": "using"}


def run(words: list[str], watch: Watch) -> int:
    if "_ARGCOMPLETE" in os.environ:
        from planner.cli.completion import complete  # It loads argcomplete.

        complete()
    arguments = match_solve(words)
    if arguments is None:
        from planner.cli.parser import parse  # It loads argparse.

        arguments = parse(words)
    name = arguments["command"]
    if name != "compare":  # The limits of a comparison are for each of its runs.
        watch.enforce(arguments.get("time_limit"), arguments.get("memory_limit"))
    function = f"{name}_command"
    module = __import__(f"planner.cli.{MODULES.get(name, 'commands')}", fromlist=[function])
    code: int = getattr(module, function)(arguments, watch)
    return code


def report(error: BaseException, words: list[str]) -> int:
    result, as_json = failure(error), "--json" in words
    code = exit_code(result, error)
    try:
        if as_json:
            say_json(result_data(result))
        else:
            say(verdict_text(result))
            if "--statistics" in words:
                say(exit_code_text(code, follows_plan=False))
    except (OutputError, BrokenPipeError):
        as_json = False
    if not as_json or result.status in ("usage-error", "output-error", "internal-error"):
        complain(result.diagnostics)
    return code


def main() -> NoReturn:
    words = sys.argv[1:]
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        # Plans are read back as UTF-8, whatever the locale.
        getattr(sys, name).reconfigure(encoding="utf-8", errors="backslashreplace")
    watch = Watch()
    try:
        leave(run(words, watch))
    except BrokenPipeError:
        leave(CLOSED_PIPE)
    except (Exception, KeyboardInterrupt) as error:
        watch.stop()
        leave(report(error, words))
