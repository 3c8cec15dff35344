"""State graphs, their pictures, and pages."""

from __future__ import annotations

import os
from typing import Unpack

from planner.api.keywords import Keywords
from planner.api.solving import constrained
from planner.api.sources import Start
from planner.model.errors import LimitError, UnsupportedError, UsageError
from planner.model.findings import Explanation, Link, Validation
from planner.model.results import Plan, Result, StateGraph, Visit
from planner.model.task import Task
from planner.runtime.limits import Limits
from planner.solving.options import Options
from planner.solving.solve import solve
from planner.solving.state_graph import state_graph
from planner.using.links import Linker

FORMATS = ("svg", "png", "pdf", "dot")
READABLE = 64  # A picture with more states than this would be too crowded to read.
# A page does without the links, the graph or the replay of the search, if it would take longer.
SECONDS_FOR_EXTRAS = 2
MOST_VISITS = 5000  # More would replay more of a search, in a larger page.
STOPS = ("timeout", "out-of-memory", "interrupted")
STRATEGY = ("optimal", "search", "heuristic", "admissible", "weight", "stages")


def graph(
    task: Start, plan: Plan | None = None, *, keep: int = READABLE, **limits: Unpack[Keywords]
) -> StateGraph:
    """Counts the reachable states and transitions, and keeps those around the plan or the start.

    Without a plan, a limit raises `LimitError`. With one, counting ends after about a second, and
    the graph says whether it is `complete`.
    """
    return state_graph(*constrained(task, limits), keep, plan)


def require_format(format: str) -> None:
    if format not in FORMATS:
        raise UsageError(f"a picture's format is one of {', '.join(FORMATS)}, and not '{format}'")


def format_of(path: str) -> str:
    require_format(format := os.path.splitext(path)[1][1:].lower())
    return format


def draw(graph: StateGraph | Explanation, format: str = "svg") -> bytes:
    """The states, or the partial order of a plan, as `svg`, `png`, `pdf` or `dot`."""
    from planner.views import drawing

    require_format(format)
    if isinstance(graph, Explanation):
        return drawing.draw_order(graph, format)
    return drawing.draw(graph, format)


def page(task: Start, outcome: Result | Validation, **options: Unpack[Keywords]) -> str:
    """A self-contained web page. A small task's also replays the search that the options name."""
    from planner.views.page import page_text, steps_done

    done, (task, given) = steps_done(outcome), constrained(task, options)
    cut_short = isinstance(outcome, Result) and outcome.status in STOPS
    links = [] if cut_short else _links(task, outcome.plan)
    if cut_short or len(done) >= READABLE:
        return page_text(task, outcome, None, (), links)
    try:
        states = graph(task, Plan(done, 0), time_limit=SECONDS_FOR_EXTRAS)
    except (LimitError, UnsupportedError):
        return page_text(task, outcome, None, (), links)
    trace: tuple[Visit, ...] = ()
    if isinstance(outcome, Result) and states.complete and states.state_count <= READABLE:
        trace = outcome.trace or traced(task, given)
    return page_text(task, outcome, states, trace[:MOST_VISITS], links)


def _links(task: Task, plan: Plan | None) -> list[Link]:
    if plan is None or plan.dropped:
        return []
    try:
        return Linker(task, plan.actions, Limits(SECONDS_FOR_EXTRAS).check).links
    except LimitError:
        return []


def traced(task: Task, options: Options) -> tuple[Visit, ...]:
    visits: list[Visit] = []

    def observer(visit: Visit) -> None:
        if len(visits) == MOST_VISITS:
            raise LimitError("timeout")
        visits.append(visit)

    strategy = {name: getattr(options, name) for name in STRATEGY}
    try:
        solve(task, Options(observer=observer, time_limit=SECONDS_FOR_EXTRAS, **strategy))
    except UsageError:
        pass  # Not every strategy tests states one by one.
    return tuple(visits)
