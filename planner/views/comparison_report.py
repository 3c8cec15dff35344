"""A comparison as plots, and as one self-contained page."""

import base64
import io

import jinja2
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from planner.model.comparisons import PlannerComparison
from planner.views import comparison_tables as tables
from planner.views.text import printable

_LINE_STYLES = ("-", "--", "-.", ":")
_LARGEST = 1e100  # A logarithmic axis has no zero, and its ticks overflow near the end of floats.


def _label(planner: str) -> str:
    """Short enough for a legend, and not read as mathematics."""
    short = planner if len(planner) <= 40 else f"{planner[:39]}…"
    return printable(short).replace("$", r"\$")


def _logarithmic(axes: Axes, which: str, low: float, high: float) -> None:
    axes.set(**{f"{which}scale": "log", f"{which}lim": (low, high)})
    axis = getattr(axes, f"{which}axis")
    axis.set_major_locator(LogLocator(subs=(1,) if high > 100 * low else (1, 2, 5)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def _svg(figure: Figure) -> str:
    file = io.StringIO()
    figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()


def solved_plot(comparison: PlannerComparison) -> str:
    """How many tasks each planner solves within each time, as SVG."""
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    seconds = [run.seconds for run in comparison.runs]
    start, end = min([*seconds, comparison.time_limit]) / 2, max([*seconds, comparison.time_limit])
    lines = []
    for index, planner in enumerate(comparison.planners):
        times = sorted(run.seconds for run in comparison.solved(planner))
        counts = [*range(len(times) + 1), len(times)]
        style = _LINE_STYLES[index % len(_LINE_STYLES)]
        lines += axes.step([start, *times, end], counts, where="post", linestyle=style)
    _logarithmic(axes, "x", start, end)
    axes.set(xlabel="seconds a task", ylabel=f"tasks solved, of {len(comparison.by('task'))}")
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    figure.legend(lines, map(_label, comparison.planners), loc="outside right upper", frameon=False)
    return _svg(figure)


def scatter_plots(comparison: PlannerComparison, planner: str, baseline: str) -> str:
    """Time, cost and memory, with a point for each task that both solve, as SVG."""
    figure = Figure(figsize=(10, 3.5), layout="constrained")
    pairs = comparison.both_solved(baseline, planner)
    panels = (("seconds", "seconds", 1), ("plan cost", "cost", 1), ("MiB", "memory", 2**20))
    for axes, (title, field, unit) in zip(figure.subplots(1, 3), panels, strict=True):
        exact = [[getattr(run, field) for run in pair] for pair in pairs]
        drawable = [point for point in exact if min(point) > 1 / _LARGEST and max(point) < _LARGEST]
        points = [[float(value) / unit for value in point] for point in drawable]
        low = min(map(min, points), default=1) / 2
        high = max(map(max, points), default=1) * 2
        axes.plot([low, high], [low, high], color="grey", linewidth=0.8)
        axes.scatter([x for x, _ in points], [y for _, y in points], s=18, alpha=0.6)
        for which in "xy":
            _logarithmic(axes, which, low, high)
        axes.set(title=title, xlabel=_label(baseline), ylabel=_label(planner), aspect="equal")
    return _svg(figure)


def _address(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def comparison_page(comparison: PlannerComparison) -> str:
    baseline, *others = comparison.planners
    environment = jinja2.Environment(loader=jinja2.PackageLoader("planner.views"), autoescape=True)
    return environment.get_template("comparison.html").render(
        conditions=tables.conditions(comparison),
        legend=tables.legend(comparison),
        flags=tables.crashes(comparison) + comparison.flags,
        summary=tables.summary_table(comparison),
        details={by: tables.detail_table(comparison, by) for by in ("domain", "task")},
        solved_plot=_address(solved_plot(comparison)),
        baseline=baseline,
        scatter_plots={
            other: _address(scatter_plots(comparison, other, baseline))
            for other in others
            if comparison.both_solved(baseline, other)
        },
        versions={run.planner: run.version for run in comparison.runs},
    )
