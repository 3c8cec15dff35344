"""A comparison as tables: for a terminal, as CSV and as JSON."""

import csv
import io
import statistics
from typing import Any

import rich.box
import rich.console
import rich.table

from planner.model.comparisons import PlannerComparison, PlannerRun
from planner.model.formulas import counted
from planner.model.value import Value
from planner.views.text import brief_text, csv_cell, printable

_SUMMARY = ("Planner", "Solved", "Median s", "Both", "Time", "Cost", "Memory")
_CSV = ("task", "domain", "planner", "status", "seconds", "memory", "cost", "optimal", "version")


class Table(Value):
    """The first `labels` columns hold words, and the others figures."""

    header: tuple[str, ...]
    rows: list[tuple[str, ...]]
    labels: int


def conditions(comparison: PlannerComparison) -> str:
    tasks = counted(len(comparison.by("task")), "task")
    limits = f"{comparison.time_limit:g} s, {comparison.memory_limit / 2**30:.3g} GiB"
    unfinished = " Interrupted: some runs are missing." if comparison.interrupted else ""
    return f"{tasks}; {limits} and {counted(comparison.cores, 'core')} a run.{unfinished}"


def legend(comparison: PlannerComparison) -> str:
    return (
        f"Time, cost and memory are multiples of those of {comparison.planners[0]}:"
        " geometric means over the tasks that both solve."
    )


def _summary_rows(comparison: PlannerComparison) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for planner in comparison.planners:
        seconds = [run.seconds for run in comparison.solved(planner)]
        solved = f"{len(seconds)}/{sum(run.planner == planner for run in comparison.runs)}"
        median = f"{statistics.median(seconds):.3f}" if seconds else "-"
        ratios = comparison.ratios(planner, comparison.planners[0])
        means = (ratios.seconds, ratios.cost, ratios.memory)
        shown = ["-" if mean is None else f"{mean:.2f}x" for mean in means]
        rows.append((planner, solved, median, str(ratios.tasks), *shown))
    return rows


def _run_row(run: PlannerRun) -> tuple[str, ...]:
    status = "optimal" if run.optimal else run.status
    cost = "-" if run.cost is None else brief_text(run.cost)
    return (run.planner, status, f"{run.seconds:.3f}", cost, f"{run.memory / 2**20:.1f}")


def summary_table(comparison: PlannerComparison) -> Table:
    return Table(_SUMMARY, _summary_rows(comparison), 1)


def detail_table(comparison: PlannerComparison, by: str) -> Table:
    """A group of rows for each `task` or each `domain`."""
    rows: list[tuple[str, ...]] = []
    for name, part in comparison.by(by).items():
        group = list(map(_run_row, part.runs)) if by == "task" else _summary_rows(part)
        rows += [("" if index else name, *row) for index, row in enumerate(group)]
    if by == "task":
        return Table(("Task", "Planner", "Result", "Seconds", "Cost", "MiB"), rows, 3)
    return Table(("Domain", *_SUMMARY), rows, 2)


def _drawn(table: Table, width: int) -> str:
    drawn = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, title in enumerate(table.header):
        if index < table.labels:
            drawn.add_column(title, overflow="fold")
        else:
            drawn.add_column(title, justify="right", no_wrap=True)
    for row in table.rows:
        drawn.add_row(*map(printable, row))
    file = io.StringIO()
    rich.console.Console(
        file=file, width=width, color_system=None, markup=False, emoji=False
    ).print(drawn)
    return file.getvalue()


def crashes(comparison: PlannerComparison) -> list[str]:
    """The first crash of each planner, which most often shows a mistake in its options."""
    first = {run.planner: run for run in comparison.runs[::-1] if run.status == "internal-error"}
    return [f"{run.task}: {run.planner} failed: {run.note}" for run in first.values()]


def comparison_text(comparison: PlannerComparison, by: str, width: int) -> str:
    tables = (detail_table(comparison, by), summary_table(comparison))
    notes = [conditions(comparison), legend(comparison)]
    notes += [
        f"! {note}".replace("\n", "\n    ") for note in crashes(comparison) + comparison.flags
    ]
    lines = "\n".join(notes).split("\n")
    return "\n".join([*(_drawn(table, width) for table in tables), *map(printable, lines), ""])


def comparison_csv(comparison: PlannerComparison) -> str:
    file = io.StringIO()
    rows = [[csv_cell(getattr(run, name)) for name in _CSV] for run in comparison.runs]
    csv.writer(file).writerows([_CSV, *rows])
    return file.getvalue()


def comparison_data(comparison: PlannerComparison) -> dict[str, Any]:
    summary = [
        {
            "planner": planner,
            "solved": len(comparison.solved(planner)),
            "ratios": comparison.ratios(planner, comparison.planners[0])._asdict(),
        }
        for planner in comparison.planners
    ]
    runs = [run._asdict() for run in comparison.runs]
    return {**comparison._asdict(), "runs": runs, "summary": summary, "flags": comparison.flags}
