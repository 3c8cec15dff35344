"""`plan compare TASKS...`."""

import argparse
import gc
import logging
import shutil
import sys
import time
from functools import partial
from typing import NoReturn

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from planner.cli.destinations import Destination, destinations
from planner.cli.failures import write_all
from planner.cli.options import Arguments
from planner.cli.output import say, say_json
from planner.cli.watch import Watch
from planner.comparing.compare import compare
from planner.comparing.task_lists import find_tasks
from planner.external.programs import named_files, split_planners
from planner.model.comparisons import PlannerComparison
from planner.model.errors import UsageError
from planner.model.results import EXIT_CODES
from planner.views import comparison_tables as tables

_FEW_TASKS = 20  # Up to so many get a row each. More are summed up by domain.
_UNLIMITED_WIDTH = 1000


def compare_command(given: Arguments, watch: Watch) -> NoReturn:
    """It exits in the ordinary way, since its libraries have threads and files to clean up."""
    gc.enable()
    arguments = argparse.Namespace(**given)
    comparison = measure(arguments)
    sys.exit(report(comparison, arguments) or exit_code(comparison))


def exit_code(comparison: PlannerComparison) -> int:
    return EXIT_CODES["interrupted"] if comparison.interrupted else int(bool(comparison.flags))


def _report_files(arguments: argparse.Namespace) -> dict[str, Destination]:
    tasks = find_tasks(arguments.tasks, arguments.root)
    inputs = {str(file) for task in tasks for file in (task.domain, task.problem)}
    inputs.update(*map(named_files, split_planners(",".join(arguments.planners or ()))))
    kinds = ("csv", "html", "plot")
    paths = [getattr(arguments, name) for name in ("results", *kinds)]
    results, *files = destinations(paths, [*arguments.tasks, *inputs])
    if results and results.descriptor is not None:
        raise UsageError(f"--results needs a file of its own, and {results.path} is an open stream")
    return {kind: file for kind, file in zip(kinds, files, strict=True) if file}


def measure(arguments: argparse.Namespace) -> PlannerComparison:
    """Also checks the outputs before any work, and leaves them in `arguments` for `report`."""
    arguments.files = _report_files(arguments)
    logging.disable(logging.ERROR)  # Dask logs a traceback for what we report in a line.
    shared = ("optimal", "time_limit", "memory_limit", "jobs", "cores", "root", "results")
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        disable=not sys.stderr.isatty(),
        transient=True,
        refresh_per_second=2,  # Drawing takes time from the runs.
    ) as progress:
        bar = progress.add_task("Comparing", total=None)
        return compare(
            arguments.tasks,
            arguments.planners and ",".join(arguments.planners),
            **{name: getattr(arguments, name) for name in shared},
            scheduler=arguments.scheduler,
            on_progress=lambda done, total: progress.update(bar, completed=done, total=total),
        )


def report(comparison: PlannerComparison, arguments: argparse.Namespace) -> int:
    """Gives the exit code of an output that failed, or 0."""
    saves = [partial(_save, comparison, kind, file) for kind, file in arguments.files.items()]
    return write_all([partial(_show, comparison, arguments), *saves])


def _show(comparison: PlannerComparison, arguments: argparse.Namespace) -> None:
    if arguments.json:
        say_json(tables.comparison_data(comparison))
    else:
        by = arguments.by or ("task" if len(comparison.by("task")) <= _FEW_TASKS else "domain")
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _UNLIMITED_WIDTH
        say(tables.comparison_text(comparison, by, width))


def _save(comparison: PlannerComparison, kind: str, file: Destination) -> None:
    if kind == "csv":
        content = tables.comparison_csv(comparison)
    else:
        from planner.views.comparison_report import comparison_page, solved_plot  # matplotlib

        content = comparison_page(comparison) if kind == "html" else solved_plot(comparison)
    # The reader of a pipe gets as long as a planner does.
    deadline = time.monotonic() + (0 if comparison.interrupted else comparison.time_limit)
    file.save(content, lambda: deadline - time.monotonic())
