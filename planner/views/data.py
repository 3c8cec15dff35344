"""Results as JSON."""

from __future__ import annotations

from planner.model.errors import Diagnostic
from planner.model.formulas import parenthesised
from planner.model.results import Plan, Result, StateGraph
from planner.views.text import decimal_text, fluents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from planner.model.findings import Validation
    from planner.situations.answers import Answer

ESCAPES = {code: f"\\u{code:04x}" for code in range(32)} | {ord('"'): '\\"', ord("\\"): "\\\\"}


class Encoded(str):
    """JSON that has been written already."""


def json_pieces(data: dict[str, Any]) -> list[str]:
    """Joined, they are `json_text`. A long list is not copied into one string."""
    pieces = ["{"]
    for key, value in data.items():
        pieces += ", " if len(pieces) > 1 else "", json_text(key), ": "
        if isinstance(value, list) and value:
            for number, item in enumerate(value):
                pieces += ", " if number else "[", json_text(item)
            pieces.append("]")
        else:
            pieces.append(json_text(value))
    return [*pieces, "}"]


def json_text(data: Any) -> str:
    """Keeps decimals exact. `json` does not, and importing it takes as long as a small solve."""
    match data:
        case Encoded():
            return data
        case str():
            return f'"{data.translate(ESCAPES)}"'
        case None:
            return "null"
        case bool() | float():
            return str(data).lower()
        case list() | tuple():
            return f"[{', '.join(map(json_text, data))}]"
        case dict():
            pairs = [f"{json_text(key)}: {json_text(value)}" for key, value in data.items()]
            return f"{{{', '.join(pairs)}}}"
    return decimal_text(data)


def diagnostic_data(diagnostic: Diagnostic) -> dict[str, Any]:
    place = diagnostic.place
    return {
        "severity": diagnostic.severity,
        "file": place and place.file,
        "line": place and place.line,
        "column": place and place.column,
        "message": diagnostic.message,
    }


def diagnostics_data(status: str, diagnostics: Iterable[Diagnostic]) -> dict[str, Any]:
    return {"status": status, "diagnostics": list(map(diagnostic_data, diagnostics))}


def given_up_data(plan: Plan) -> dict[str, Any]:
    data = {"violated": plan.violated, "dropped": [str(dropped.goal) for dropped in plan.dropped]}
    costs = {violation.name: violation.cost for violation in plan.violations}
    return data | {"violation_costs": costs} if costs else data


def plan_data(plan: Plan) -> dict[str, Any]:
    data: dict[str, Any] = {"steps": plan.steps, "cost": plan.cost, **given_up_data(plan)}
    if plan.states:
        data["states"] = list(map(fluents, plan.states))
    return data


def result_data(result: Result) -> dict[str, Any]:
    data = {
        **diagnostics_data(result.status, result.diagnostics),
        "optimal": result.optimal,
        "plans": list(map(plan_data, result.plans)),
        "count": result.count,
        "lower_bound": result.lower_bound,
        "unbounded": result.unbounded,
        "reasons": result.reasons,
        "trace": [fluents(visit.state) for visit in result.trace],
        "statistics": result.statistics,
    }
    if result.plan and result.plan.dropped:
        data["dropped"] = [str(one.goal) for one in result.plan.dropped]
        data["dropped_reasons"] = {str(one.goal): one.reasons for one in result.plan.dropped}
    if result.kept is not None:
        data["kept"] = result.kept
    if result.trace:
        data["visits"] = [
            {
                "depth": visit.depth,
                "cost": visit.cost,
                "estimate": visit.estimate,
                "open": None if visit.open is None else list(map(fluents, visit.open)),
            }
            for visit in result.trace
        ]
    return data


def validation_data(validation: Validation) -> dict[str, Any]:
    data = {
        **diagnostics_data("valid" if validation else "invalid", validation.diagnostics),
        "valid": validation.valid,
        "cost": validation.plan.cost if validation.plan else None,
        "length": len(validation.actions),
        "violated": validation.plan.violated if validation.plan else None,
        "step": validation.step,
        "condition": validation.condition and str(validation.condition),
        "unmet": list(map(str, validation.unmet)),
    }
    return data | ({"states": list(map(fluents, validation.states))} if validation.states else {})


def answer_data(answer: Answer) -> dict[str, Any]:
    causes = [
        {
            "fluent": parenthesised(*cause.fluent),
            "value": cause.value,
            "step": None if cause.index is None else cause.index + 1,
            "action": cause.action and parenthesised(*cause.action),
            "message": str(cause),
        }
        for cause in answer.causes
    ]
    data = {"status": "ok", "holds": answer.holds, "causes": causes}
    if answer.values is not None:
        data |= {"values": answer.values} if answer.variables else {"value": answer.value}
    return data | ({"answers": answer.answers} if answer.variables else {})


def graph_data(graph: StateGraph) -> dict[str, Any]:
    counts = {"states": graph.state_count, "transitions": graph.transition_count}
    return {"status": "ok", **counts, "complete": graph.complete}
