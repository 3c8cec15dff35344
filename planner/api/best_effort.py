"""`--best-effort`: the plan that reaches most of a goal which cannot be had whole."""

from __future__ import annotations

import time
from collections.abc import Callable

from planner.explaining.conditions import requirements
from planner.model.constraints import AT_END, violations, without_preferences
from planner.model.formulas import TRUE, And, Condition, Effect
from planner.model.results import Dropped, Plan, Result
from planner.model.task import Constraint, Metric, Preference, Task
from planner.situations.interpreter import Interpreter
from planner.situations.validation import Validator
from planner.solving.options import Options

Solve = Callable[[Task, Options], Result]  # It gives reasons where there is no plan.

MISSED = "missed goal"
# Parts of the time that is left: for the whole goal, for most of it, and for a cheap plan to that.
WHOLE_PART = 0.5
MOST_PART = 0.6
CHEAP_PART = 0.6
MOST_EXPLAINED = 8  # Goals.
REASON_SECONDS = 1.0  # For each try to show why a goal was dropped.


class Clock:
    def __init__(self, options: Options) -> None:
        self.options, self.started = options.replace(best_effort=False), time.monotonic()

    def with_part(self, part: float, most: float | None = None) -> Options:
        if self.options.time_limit is None:
            return self.options.replace(time_limit=most)
        left = self.options.time_limit - (time.monotonic() - self.started)
        return self.options.replace(time_limit=max(1e-6, min(part * left, most or left)))


def best_effort(task: Task, options: Options, solve: Solve) -> Result:
    clock = Clock(options)
    whole = solve(task, clock.with_part(WHOLE_PART).replace(**_just_a_plan(options)))
    if whole.plan:
        return _as_asked(task, whole, clock, solve)
    goals = requirements(task, task.goal, lambda _: None)
    quiet = {"first": False, "on_plan": None, "anytime": False, "optimal": options.optimal}
    most = solve(_for_most_goals(task, goals), clock.with_part(MOST_PART).replace(**quiet))
    if most.plan is None:  # The constraints leave no plan at all, or the time is up.
        return whole
    kept, dropped = _split(task, most.plan, goals)
    lesser = task.replace(goal=And(tuple(kept)))
    cheap = solve(lesser, clock.with_part(CHEAP_PART).replace(on_plan=None, anytime=False))
    plans = [one.actions for one in (cheap.plan, most.plan) if one]
    plan = Validator(lesser).validate(plans[0], options.states)
    kept, dropped = _split(task, plan, goals)
    if options.on_plan:
        options.on_plan(plan.replace(dropped=tuple(map(Dropped, dropped))))
    if not dropped:
        return whole.replace(status="solved", plans=(plan,), count=1, reasons=(), lower_bound=None)
    explained = [
        Dropped(goal, _reasons(task, goal, kept, clock, solve) if number < MOST_EXPLAINED else ())
        for number, goal in enumerate(dropped)
    ]
    why = (
        "no plan reaches the whole goal"
        if whole.status == "unsolvable"
        else "no plan for the whole goal was found in time"
    )
    best = f"this one reaches {len(kept)} of its {len(goals)} parts"
    best += ", and none reaches more" if most.optimal else ""
    plans_found = (plan.replace(dropped=tuple(explained)),)
    return whole.replace(
        status="partial", plans=plans_found, count=1, reasons=(why, best), lower_bound=None
    )


def _just_a_plan(options: Options) -> dict[str, bool]:
    """Half of the time is the limit only for finding a plan, and not for bettering it."""
    is_open_ended = options.time_limit is not None and (options.anytime or options.optimal)
    return {"anytime": False, "optimal": False, "first": True} if is_open_ended else {}


def _as_asked(task: Task, found: Result, clock: Clock, solve: Solve) -> Result:
    if not _just_a_plan(clock.options):
        return found
    better = solve(task, clock.with_part(1))
    return better if better.plan else better.replace(plans=found.plans, count=1)


def _for_most_goals(task: Task, goals: list[Condition]) -> Task:
    """Its metric counts the goals that are missed."""
    task, counted = without_preferences(task), Interpreter(task).functions
    # With no metric an unread (total-cost) is ignored, even where its increase has no value.
    actions = [
        action.replace(effects=tuple([_only_on(counted, effect) for effect in action.effects]))
        for action in task.domain.actions
    ]
    return task.replace(
        domain=task.domain.replace(actions=tuple(actions)),
        goal=TRUE,
        preferences=tuple([Preference(MISSED, (Constraint(AT_END, (goal,)),)) for goal in goals]),
        metric=Metric(violations(MISSED)),
    )


def _only_on(functions: set[str], effect: Effect) -> Effect:
    kept = [one for one in effect.assignments if one.target.function in functions]
    return effect.replace(assignments=tuple(kept))


def _split(
    task: Task, plan: Plan, goals: list[Condition]
) -> tuple[list[Condition], list[Condition]]:
    validator = Validator(task)
    validator.replay(plan.actions)
    holds = [validator.interpreter.holds_in(validator.world, goal, {}) for goal in goals]
    kept = [goal for goal, is_kept in zip(goals, holds, strict=True) if is_kept]
    return kept, [goal for goal, is_kept in zip(goals, holds, strict=True) if not is_kept]


def _reasons(
    task: Task, goal: Condition, kept: list[Condition], clock: Clock, solve: Solve
) -> tuple[str, ...]:
    """Why it cannot be reached at all, or else not with those that were."""
    for goals in ([goal], [*kept, goal])[: 1 + bool(kept)]:
        limits = clock.with_part(1 / MOST_EXPLAINED, REASON_SECONDS)
        options = Options(
            first=True, time_limit=limits.time_limit, memory_limit=limits.memory_limit
        )
        result = solve(task.replace(goal=And(tuple(goals))), options)
        if result.status == "unsolvable":
            return result.reasons
    return ()
