"""`--best-effort`: the plan that reaches most of a goal which cannot be had whole.

The goal's parts first become preferences, which settles a small task. On a large one that search
falls short, so the parts that it missed are then added as hard goals, by halves.
"""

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
from planner.solving.solve import solve

ExplainingSolve = Callable[[Task, Options], Result]  # It gives reasons where there is no plan.

MISSED = "missed goal"
# Parts of the time that is left: for the whole goal, for its parts as preferences, for adding the
# missed ones, and for a cheap plan to those that are reached.
WHOLE_PART = 0.5
SOFT_PART = 0.2
ADDING_PART = 0.75
CHEAP_PART = 0.6
LEAST_TRIAL = 0.25  # Seconds, for a try with more goals. It also gets this many times as long
TRIAL_FACTOR = 2  # as the slowest that has had a plan.
MOST_TIMEOUTS = 24
MOST_EXPLAINED = 8  # Goals.
REASON_SECONDS = 1.0  # For each try to show why a goal was dropped.


class BestEffort:
    def __init__(self, task: Task, options: Options, explaining_solve: ExplainingSolve) -> None:
        self.task, self.options = task, options.replace(best_effort=False)
        self.explaining_solve, self.started = explaining_solve, time.monotonic()
        self.goals = requirements(task, task.goal, lambda _: None)

    def result(self) -> Result:
        whole = self._for_whole_goal()
        if whole.plan:
            return whole
        quiet = self._within(ADDING_PART if self.options.optimal else SOFT_PART)
        soft = solve(
            self._with_soft_goals(), quiet.replace(first=False, anytime=False, on_plan=None)
        )
        if soft.plan is None:  # The constraints leave no plan at all, or the time is up.
            return whole
        plan = self._cheapened(soft.plan if soft.optimal else self._with_more(soft.plan))
        kept, missed = self._split(plan)
        plan = plan.replace(dropped=tuple(map(Dropped, missed)))
        if self.options.on_plan:
            self.options.on_plan(plan)
        found = whole.replace(count=1, lower_bound=None)
        if not missed:
            return found.replace(status="solved", plans=(plan,), reasons=())
        reasons = [self._reasons(goal, kept) for goal in missed[:MOST_EXPLAINED]]
        dropped = (*map(Dropped, missed, reasons), *plan.dropped[MOST_EXPLAINED:])
        why = (
            "reaches the whole goal"
            if whole.status == "unsolvable"
            else "for the whole goal was found"
        )
        most = ", and none reaches more" if soft.optimal else ""
        lines = (
            f"no plan {why}",
            f"this one reaches {len(kept)} of its {len(self.goals)} parts{most}",
        )
        return found.replace(
            status="partial", plans=(plan.replace(dropped=dropped),), reasons=lines
        )

    def _within(self, part: float, most: float | None = None) -> Options:
        """The options, with this part of the time that is left, or at most so many seconds."""
        if self.options.time_limit is None:
            return self.options.replace(time_limit=most)
        left = self.options.time_limit - (time.monotonic() - self.started)
        return self.options.replace(time_limit=max(1e-6, min(part * left, most or left)))

    def _just_a_plan(self, part: float, most: float | None = None) -> Options:
        limits = self._within(part, most)
        return limits.replace(first=True, optimal=False, anytime=False, states=False, on_plan=None)

    def _with_goals(self, goals: list[Condition]) -> Task:
        return self.task.replace(goal=And(tuple(goals)))

    def _for_whole_goal(self) -> Result:
        """Half of the time is the limit only for finding a plan, and not for bettering it."""
        options = self.options
        if options.time_limit is None or not (options.anytime or options.optimal):
            return solve(self.task, self._within(WHOLE_PART))
        found = solve(self.task, self._just_a_plan(WHOLE_PART).replace(states=options.states))
        better = solve(self.task, self._within(1)) if found.plan else found
        return (
            better if better.plan or not found.plan else better.replace(plans=found.plans, count=1)
        )

    def _with_soft_goals(self) -> Task:
        """Its metric counts the goals that are missed."""
        task, counted = without_preferences(self.task), Interpreter(self.task).functions
        # With no metric an unread (total-cost) is ignored, even where its increase has no value.
        actions = [
            action.replace(effects=tuple([_only_on(counted, effect) for effect in action.effects]))
            for action in task.domain.actions
        ]
        wishes = [Preference(MISSED, (Constraint(AT_END, (goal,)),)) for goal in self.goals]
        return task.replace(
            domain=task.domain.replace(actions=tuple(actions)),
            goal=TRUE,
            preferences=tuple(wishes),
            metric=Metric(violations(MISSED)),
        )

    def _with_more(self, plan: Plan) -> Plan:
        kept, missed = self._split(plan)
        deadline = time.monotonic() + (self._within(ADDING_PART).time_limit or float("inf"))
        waiting, slowest, timeouts = [missed], 0.0, 0
        while waiting and timeouts < MOST_TIMEOUTS and (now := time.monotonic()) < deadline:
            more = [goal for goal in waiting.pop(0) if goal not in kept]
            if 0 < len(more) < len(self.goals) - len(kept):  # The whole goal has had its try.
                options = self._just_a_plan(ADDING_PART, LEAST_TRIAL + TRIAL_FACTOR * slowest)
                found = solve(self._with_goals(kept + more), options)
                timeouts += found.status == "timeout"
                if found.plan:
                    plan, slowest = found.plan, max(slowest, time.monotonic() - now)
                    kept = self._split(plan)[0]
                    continue
            if len(more) > 1:
                waiting += more[: len(more) // 2], more[len(more) // 2 :]
        return plan

    def _cheapened(self, plan: Plan) -> Plan:
        """The best for the task's own metric that is found for the same goals."""
        lesser = self._with_goals(self._split(plan)[0])
        cheap = solve(lesser, self._within(CHEAP_PART).replace(on_plan=None, anytime=False))
        return cheap.plan or Validator(lesser).validate(plan.actions, self.options.states)

    def _split(self, plan: Plan) -> tuple[list[Condition], list[Condition]]:
        """The goals that it reaches, and those that it misses."""
        validator = Validator(self.task)
        validator.replay(plan.actions)
        parts: tuple[list[Condition], list[Condition]] = [], []
        for goal in self.goals:
            parts[not validator.interpreter.holds_in(validator.world, goal, {})].append(goal)
        return parts

    def _reasons(self, goal: Condition, kept: list[Condition]) -> tuple[str, ...]:
        """Why it cannot be reached at all, or else not with those that were."""
        for goals in ([goal], [*kept, goal])[: 1 + bool(kept)]:
            options = self._just_a_plan(1 / MOST_EXPLAINED, REASON_SECONDS)
            result = self.explaining_solve(self._with_goals(goals), options)
            if result.status == "unsolvable":
                return result.reasons
        return ()


def _only_on(functions: set[str], effect: Effect) -> Effect:
    kept = [one for one in effect.assignments if one.target.function in functions]
    return effect.replace(assignments=tuple(kept))
