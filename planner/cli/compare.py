"""`plan compare TASKS...`."""

from __future__ import annotations

import argparse
import logging
import shutil
import sys
import time
from functools import partial

from planner.cli.destinations import Destination, destinations
from planner.cli.failures import write_all
from planner.cli.options import seconds, size
from planner.cli.output import say, say_json
from planner.cli.parser import Parser
from planner.model.comparisons import MEMORY_LIMIT, TIME_LIMIT, PlannerComparison
from planner.model.errors import UsageError
from planner.model.results import EXIT_CODES

PLANNERS = """\
planners:
  plan [OPTIONS]      this one, as in 'plan --optimal' or 'plan --search greedy'
  fast-downward, symk, bfws, enhsp, pyperplan
                      each alone, with --optimal, or with options of its own
  lama-first, lama, lmcut
                      Fast Downward: first plan, anytime, and optimal
  up:NAME             an engine of unified-planning
  a command with {domain}, {problem} and, unless it prints its plan, {plan}

The exit code is 1 if a plan is invalid or the planners disagree."""
_FEW_TASKS = 20
_UNLIMITED_WIDTH = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = PLANNERS
    add = parser.add_argument
    add("tasks", metavar="TASKS", nargs="+", help="folders, problem files and lists of tasks")
    add("--root", metavar="DIR", help="the folder that the paths in a list start from")
    add("--planners", metavar="A,B,...", action="append", help="default: plan and installed peers")
    add("--optimal", action="store_true", help="ask every planner for a cheapest plan")
    add("--time-limit", metavar="SECONDS", type=seconds, default=TIME_LIMIT, help="default: 10")
    add("--memory-limit", metavar="SIZE", type=size, default=MEMORY_LIMIT, help="default: 8G")
    add("--jobs", metavar="N", type=int, help="runs at once; default: as many as there are cores")
    add("--cores", metavar="N", type=int, default=1, help="cores for each run; default: 1")
    add("--scheduler", metavar="ADDRESS", help="run on the workers of this Dask scheduler")
    add("--results", metavar="FILE", help="save each run as it ends, and resume from those saved")
    add("--by", choices=("task", "domain"), help="the rows of the detailed table")
    add("--csv", metavar="FILE", help="write a row for each run")
    add("--html", metavar="FILE", help="write a report with plots")
    add("--plot", metavar="FILE", help="write the plot of tasks solved against time, as SVG")
    add("--json", action="store_true", help="print one JSON object instead of tables")


def main(argv: list[str]) -> int:
    parser = Parser("plan compare", "Run tasks side by side with other planners.")
    add_arguments(parser)
    arguments = parser.parse_args(argv)
    comparison = measure(arguments)
    return report(comparison, arguments) or exit_code(comparison)


def exit_code(comparison: PlannerComparison) -> int:
    return EXIT_CODES["interrupted"] if comparison.interrupted else int(bool(comparison.flags))


def _report_files(arguments: argparse.Namespace) -> dict[str, Destination]:
    # The heavy imports are inside the functions, so that help and completion stay quick.
    from planner.comparing.task_lists import find_tasks
    from planner.external.programs import named_files, split_planners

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
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from planner.comparing.compare import compare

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
    from planner.views import comparison_tables as tables

    if arguments.json:
        say_json(tables.comparison_data(comparison))
    else:
        by = arguments.by or ("task" if len(comparison.by("task")) <= _FEW_TASKS else "domain")
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _UNLIMITED_WIDTH
        say(tables.comparison_text(comparison, by, width))


def _save(comparison: PlannerComparison, kind: str, file: Destination) -> None:
    if kind == "csv":
        from planner.views.comparison_tables import comparison_csv

        content = comparison_csv(comparison)
    else:
        from planner.views.comparison_report import comparison_page, solved_plot

        content = comparison_page(comparison) if kind == "html" else solved_plot(comparison)
    # The reader of a pipe gets as long as a planner does.
    deadline = time.monotonic() + (0 if comparison.interrupted else comparison.time_limit)
    file.save(content, lambda: deadline - time.monotonic())
