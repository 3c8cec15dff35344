"""Why each step of a valid plan is there."""

from __future__ import annotations

from planner.containers.arrays import ints
from planner.containers.meter import Meter
from planner.grounding.ground import Grounder
from planner.improving.action_elimination import ActionElimination
from planner.model.errors import UnsupportedError
from planner.model.findings import Explanation, Link
from planner.model.results import Plan
from planner.model.task import CLOSING, Ground, Task
from planner.situations.validation import InvalidPlan, Validator
from planner.spaces.ground import GroundSpace
from planner.transforms.constraints import compile_constraints
from planner.transforms.subtasks import around_plan
from planner.using.links import Linker
from planner.using.orderings import reduced, stages

ELIMINATION_WORK = 50_000_000


def explanation(validator: Validator, plan: Plan) -> Explanation:
    linker = Linker(validator.interpreter.task, plan.actions)
    order = reduced(linker.before)
    return Explanation(
        plan,
        tuple(linker.links),
        tuple(order),
        tuple(map(tuple, stages(len(plan), order))),
        _needless(validator, plan, linker.links),
    )


def _needless(validator: Validator, plan: Plan, links: list[Link]) -> tuple[int, ...]:
    """Those from which no links lead to the goal, and then detours. Replaying has the last word."""
    task, every = validator.interpreter.task, list(range(1, len(plan) + 1))
    sign = -1 if task.metric and not task.metric.minimize else 1

    def will_do(numbers: list[int]) -> bool:
        try:
            shorter = validator.validate([plan.actions[number - 1] for number in numbers])
        except InvalidPlan:
            return False
        return validator.has_value and sign * shorter.cost <= sign * plan.cost

    serving = {len(plan) + 1}
    for link in sorted(links, key=lambda link: -link.target):
        if link.target in serving:
            serving.add(link.source)
    kept = [number for number in every if number in serving]
    if len(kept) < len(plan) and not will_do(kept):
        kept = every
    direct = _without_detours(task, [plan.actions[number - 1] for number in kept], Meter())
    if len(direct) < len(kept):
        numbers = iter(kept)
        fewer = [next((n for n in numbers if plan.actions[n - 1] == one), 0) for one in direct]
        kept = fewer if all(fewer) and will_do(fewer) else kept
    return tuple(sorted(set(every).difference(kept)))


def _without_detours(task: Task, steps: list[Ground], meter: Meter) -> list[Ground]:
    ending = []
    try:
        if task.constraints or task.has_preferences:
            compiled = compile_constraints(task, exact_states=False)
            task, ending = compiled.task, [CLOSING] * compiled.closing_steps
        ground = Grounder(around_plan(task, (*steps, *ending), 0)).ground(meter)
        space = GroundSpace(ground, meter, tracks=True)
        operators, cursor = ints(ground.names.operators(steps + ending)), space.cursor(meter)
        for operator in operators.tolist():
            if not cursor.is_applicable(operator):
                return steps  # A quantifier sees fewer objects here.
            cursor.step(operator)
        ActionElimination(space, meter, operators).shorten(ELIMINATION_WORK)
    except UnsupportedError:
        return steps
    return [step for step in map(ground.names.action, operators.tolist()) if step != CLOSING]
