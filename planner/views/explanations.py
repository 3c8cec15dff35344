"""Explanations of plans, as text and as JSON."""

from collections import defaultdict
from itertools import groupby
from typing import Any

from planner.model.findings import Alternative, Explanation, Link
from planner.model.formulas import counted, number_text, parenthesised
from planner.model.task import Task
from planner.views.data import plan_data, result_data
from planner.views.text import comment, plan_heading, plan_text, printable, verdict_text

MOST_TARGETS = 6  # Of one fact, in the text for a whole plan.


def step_name(number: int, length: int) -> str:
    return "the start" if not number else "the goal" if number > length else f"step {number}"


def _provides(links: list[Link], length: int, most: int | None) -> list[str]:
    targets = defaultdict(list)
    for link in links:
        targets[link.fact].append(step_name(link.target, length))
    lines = []
    for fact, names in targets.items():
        rest = f" and {len(names) - most} more" if most and len(names) > most else ""
        lines.append(f"  provides {fact} for {', '.join(names[:most])}{rest}")
    return lines


def explanation_text(explanation: Explanation, only: int | None = None) -> str:
    """With `only`, all about that one step."""
    plan, needless = explanation.plan, set(explanation.needless)
    provided = defaultdict(list)
    for link in explanation.links:
        provided[link.source].append(link)
    lines = [] if only else [plan_heading(plan, "Plan")]
    for number, step in enumerate(plan.steps, 1):
        if only not in (None, number):
            continue
        lines.append(f"{number}. {step}")
        if only:
            needed = [link for link in explanation.links if link.target == only]
            lines += [f"  needs {x.fact} from {step_name(x.source, len(plan))}" for x in needed]
        lines += _provides(provided[number], len(plan), None if only else MOST_TARGETS)
        if number in needless:
            lines.append("  serves nothing" + " in the end" * bool(provided[number]))
    if only:
        for word, own in (("after", 1), ("before", 0)):
            if others := [pair[1 - own] for pair in explanation.order if pair[own] == only]:
                lines.append(f"  must come {word} {_steps(others)}")
    else:
        if needless:
            lines += "", f"The plan is valid, and no worse, without {_steps(sorted(needless))}."
        lines += "", *_stages(explanation.stages)
    return "".join([f"{printable(line)}\n" for line in lines])


def _stages(stages: tuple[tuple[int, ...], ...]) -> list[str]:
    if all(len(stage) == 1 for stage in stages):
        return ["No two steps can run side by side."]
    lines = [f"In {counted(len(stages), 'stage')}:"]
    for is_single, run in groupby(stages, key=lambda stage: len(stage) == 1):
        texts = [", ".join(map(str, stage)) for stage in run]
        if is_single:
            lines.append(f"  {', then '.join(texts)}")
        else:
            lines += [f"  {text} side by side" for text in texts]
    return lines


def _steps(numbers: list[int]) -> str:
    return f"step{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"


def explanation_data(explanation: Explanation, only: int | None = None) -> dict[str, Any]:
    links = [one for one in explanation.links if only in (None, one.source, one.target)]
    return {
        "status": "ok",
        **plan_data(explanation.plan),
        "links": [{"from": one.source, "to": one.target, "fact": one.fact} for one in links],
        "order": explanation.order,
        "stages": explanation.stages,
        "needless": explanation.needless,
    }


def alternative_text(task: Task, alternative: Alternative) -> str:
    result, step = alternative.result, parenthesised(*alternative.action)
    plan, usual = alternative.plan, alternative.usual
    if result.status == "unsolvable":
        return comment("\n  ".join([f"no plan uses {step}", *result.reasons]))
    if plan is None or usual is None:
        return verdict_text(result)
    more, ours = plan.cost - usual.cost, number_text(plan.cost)
    gap = (
        f"{number_text(max(more, -more))} {'more' if more > 0 else 'less'}" if more else "the same"
    )
    which = "the best plan" if result.optimal else "the best plan that was found"
    verb = "is worth" if result.maximizes else "costs"
    line = f"{which} with {step} {verb} {gap}: {ours} against {number_text(usual.cost)}"
    return comment(line) + plan_text(task, plan, "Plan")


def alternative_data(alternative: Alternative) -> dict[str, Any]:
    usual = alternative.usual
    return result_data(alternative.result) | {
        "action": parenthesised(*alternative.action),
        "usual_cost": usual.cost if usual else None,
        "extra_cost": alternative.extra_cost,
    }
