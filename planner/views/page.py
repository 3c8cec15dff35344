"""One self-contained web page that steps through a plan, or shows why there is none."""

from collections.abc import Sequence
from typing import Any

import jinja2

from planner.model.findings import Link, Validation
from planner.model.formulas import parenthesised
from planner.model.results import Result, StateGraph, Visit
from planner.model.task import Ground, Task
from planner.views.mistakes import diagnostic_text
from planner.views.text import (
    given_up_lines,
    plan_heading,
    plan_title,
    verdict_lines,
    visit_figures,
)
from planner.views.timelines import Timelines


def steps_done(outcome: Result | Validation) -> tuple[Ground, ...]:
    if isinstance(outcome, Validation):
        return outcome.done
    return outcome.plan.actions if outcome.plan else ()


def story(outcome: Result | Validation) -> dict[str, Any]:
    """The verdict, and the steps with the number of the one that fails."""
    notes = list(map(diagnostic_text, outcome.diagnostics))
    plan = outcome.plan
    if isinstance(outcome, Validation):
        return {
            "verdict": plan_heading(plan, "Valid plan") if plan else "Invalid plan",
            "succeeded": outcome.valid,
            "reasons": notes + (given_up_lines(plan) if plan else []),
            "actions": outcome.actions,
            "failed": outcome.step,
            "opening": 0 if plan else len(outcome.actions),
        }
    lines = verdict_lines(outcome)
    if plan:
        lines.insert(0, plan_heading(plan, plan_title(outcome)))
        lines += given_up_lines(plan)
    verdict, *reasons = lines or [outcome.status]
    return {
        "verdict": verdict,
        "succeeded": outcome.status == "solved",
        "reasons": reasons,
        "warnings": notes,
        "actions": steps_done(outcome),
        "failed": None,
        "opening": 0,
    }


def picture_data(graph: StateGraph, trace: Sequence[Visit]) -> dict[str, Any]:
    """The states of the plan and of the search, by their numbers in the picture."""
    numbers = {state: number for number, state in enumerate(graph.states)}
    return {
        "path": [0, *(graph.edges[index][2] for index in graph.plan)],
        "visits": [
            {"state": numbers[visit.state], "figures": visit_figures(visit)}
            for visit in trace
            if visit.state in numbers
        ],
    }


def page_text(
    task: Task,
    outcome: Result | Validation,
    graph: StateGraph | None,
    trace: Sequence[Visit],
    links: Sequence[Link] = (),
) -> str:
    told = story(outcome)
    timelines = Timelines(task, steps_done(outcome))
    data = {
        "steps": [parenthesised(*action) for action in told["actions"]],
        "failed": told["failed"],
        "opening": told["opening"],
        "fluents": timelines.fluent_data(),
        "goal": timelines.goal_data(),
        "links": [(link.source, link.target, link.fact) for link in links],
    }
    if graph is not None:
        from planner.views.drawing import caption, draw

        svg = draw(graph, "svg", captioned=False).decode()
        told |= {"picture": svg[svg.index("<svg") :], "caption": caption(graph)}
        data |= picture_data(graph, trace)
    templates = jinja2.Environment(loader=jinja2.PackageLoader("planner.views"), autoescape=True)
    return templates.get_template("page.html").render(told, task=task, data=data)
