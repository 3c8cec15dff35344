"""Why the steps of a plan are there, and why another is not."""

from __future__ import annotations

from typing import Unpack

from planner.api.given_plans import actions_of
from planner.api.keywords import Limits
from planner.api.solving import solve
from planner.api.sources import Start, Steps, task_of
from planner.model.errors import UsageError
from planner.model.findings import Alternative, Explanation
from planner.model.formulas import And, Atom, Effect, parenthesised
from planner.model.results import Result
from planner.model.syntax import substituted
from planner.model.task import Ground, Signature, Task
from planner.reading.files import text_source
from planner.reading.plans import read_plan
from planner.situations.validation import Validator
from planner.using.explanations import explanation

BEST_SECONDS = 5.0  # With no time limit, a search for the best plan ends after this.


def explain(task: Start, plan: Steps) -> Explanation:
    """The links between its steps, and their partial order. Raises `InvalidPlan` if it is none."""
    validator = Validator(task := task_of(task))
    return explanation(validator, validator.validate(actions_of(task, plan)))


def best_plan(task: Task, limits: Limits, part: float = 1) -> Result:
    """The best that is found in this part of the time. The result says whether it is proved."""
    seconds = limits.get("time_limit")
    given: Limits = {**limits, "time_limit": part * seconds if seconds else BEST_SECONDS}
    return solve(task, anytime=True, **given)


def why_not(
    task: Start, action: str, plan: Steps | None = None, **limits: Unpack[Limits]
) -> Alternative:
    """The best plan that uses the action, beside this plan, or else beside the best of all."""
    task = task_of(task)
    steps = read_plan(text_source(action, "<action>"), task)
    if len(steps) != 1:
        raise UsageError(f"why_not takes one action, and was given {len(steps)}")
    validator, [step] = Validator(task), steps
    usual = None if plan is None else validator.validate(actions_of(task, plan))
    result = best_plan(_using(task, step), limits, 0.45 if usual is None else 0.8)
    if result.status == "unsolvable":
        return Alternative(step, result.replace(reasons=_why_none(task, step, limits)), usual)
    if usual is None and result.plan:
        usual = best_plan(task, limits, 0.45).plan or result.plan
        usual = min(usual, result.plan, key=lambda one: -one.cost if result.maximizes else one.cost)
    return Alternative(step, result, usual)


def _using(task: Task, step: Ground) -> Task:
    """Its plans are those of the task that have the step."""
    used, actions = Atom("step used"), []
    for action in task.domain.actions:
        if action.name == step[0]:
            pairs = zip([parameter.name for parameter in action.parameters], step[1:], strict=True)
            is_step = And(tuple([Atom("=", pair) for pair in pairs]))
            action = action.replace(effects=(*action.effects, Effect((), is_step, (used,))))
        actions.append(action)
    domain = task.domain.replace(
        actions=tuple(actions),
        constants={**task.domain.constants, **{name: task.objects[name] for name in step[1:]}},
        predicates={**task.domain.predicates, used.predicate: Signature(used.predicate)},
    )
    return task.replace(domain=domain, goal=And((task.goal, used)))


def _why_none(task: Task, step: Ground, limits: Limits) -> tuple[str, ...]:
    action, name = next(a for a in task.domain.actions if a.name == step[0]), parenthesised(*step)
    objects = dict(zip([parameter.name for parameter in action.parameters], step[1:], strict=True))
    ready = task.replace(goal=substituted(action.precondition, objects), constraints=())
    seconds = 0.1 * (limits.get("time_limit") or 2 * BEST_SECONDS)
    brief: Limits = {**limits, "time_limit": seconds}
    found = solve(ready, first=True, **brief)
    if found.status == "unsolvable":
        return (f"{name} can never be done, since its precondition cannot hold", *found.reasons)
    if (whole := solve(task.replace(), first=True, **brief)).status == "unsolvable":
        return ("the task has no plan, with this step or without it", *whole.reasons)
    if found.plan:
        kept = " and the constraints kept" * bool(task.constraints)
        return (f"the precondition of {name} can hold, but after it no plan has the goal{kept}",)
    return ()
