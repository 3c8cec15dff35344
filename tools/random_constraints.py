"""Seeded tasks with constraints and preferences, for `differential --constraints`.

    python -m tools.random_constraints SEED

All their short sequences of actions are judged by the definitions, word for word. The interpreter,
the transform and the searches must agree with that.
"""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice
from random import Random

from planner.explaining.conditions import bindings
from planner.model import constraints as pddl3
from planner.model.errors import UnsupportedError
from planner.model.formulas import Number
from planner.model.formulas import parenthesised as form
from planner.model.task import CLOSING, Constraint, Ground, Task
from planner.situations.interpreter import Interpreter, InvalidPlan
from planner.situations.validation import Validator
from planner.situations.world import Binding, World
from planner.solving.options import Options
from planner.solving.solve import solve
from planner.transforms.constraints import compile_constraints
from tools.random_domains import RandomDomain
from tools.random_formulas import Scope, typed
from tools.random_tasks import FEATURES
from tools.reference import task_from

ODDITIES = ("circles", "empty", "tangles", "extremes")
KINDS = {pddl3.ALWAYS: 1, pddl3.SOMETIME: 1, pddl3.AT_MOST_ONCE: 1, pddl3.AT_END: 1}
KINDS |= {pddl3.BEFORE: 2, pddl3.AFTER: 2}
MOST_SEQUENCES = 120
MOST_STEPS = 5
PATIENCE = 20  # Seconds.
Steps = tuple[Ground, ...]


def constrained_task(seed: int) -> tuple[str, str]:
    """The texts of the domain and the problem."""
    random = Random(seed)
    domain = RandomDomain(
        random, [name for name in FEATURES + ODDITIES if random.random() < 0.55], 60
    )

    def within_forall(scope: Scope, chance: float) -> tuple[Scope, str]:
        """A wider scope, and a pattern for what stands in it."""
        if random.random() > chance:
            return scope, "{}"
        own = {f"?each{len(scope)}": domain.types()}
        return scope | own, form("forall", typed(own), "{}")

    def condition(scope: Scope) -> str:
        using = next((name for name in reversed(scope) if name[0] == "?"), "")
        return domain.condition(scope, random.choice([0, 0, 1, 2]), using=using)

    def constraint(outer: Scope) -> str:
        (scope, pattern), kind = within_forall(outer, 0.3), random.choice(list(KINDS))
        return pattern.format(form(kind, *[condition(scope) for _ in range(KINDS[kind])]))

    def preference(outer: Scope, is_temporal: bool) -> str:
        scope, pattern = within_forall(outer, 0.3)
        parts = [constraint(scope) for _ in range(random.choice([1, 1, 2]))]
        body = form("and", *parts) if is_temporal else condition(scope)
        names.append(random.choice(["p", "q", "r", ""]))
        return pattern.format(form("preference", names[-1], body))

    objects = {name: own for name, own in domain.objects.items() if name not in domain.constants}
    start = f"(define (problem p) (:domain random) (:objects {typed(objects)[1:-1]})"
    start += f"\n  (:init {' '.join(domain.init)})"
    text, names = domain.text, list[str]()
    if random.random() < 0.3:
        action = random.choice(task_from(text, f"{start} (:goal (and)))").domain.actions)
        wish = preference(domain.constants | {p.name: p.types for p in action.parameters}, False)
        pattern = rf"(?s)(\(:action {action.name}\s.*?:precondition)(.*?)(:effect)"
        text = re.sub(pattern, rf"\1 (and {wish} \2) \3", text, count=1)
    goals = [condition(domain.objects) for _ in range(random.randint(0, 1))]
    goals += [preference(domain.objects, False) for _ in range(random.choice([0, 0, 1, 2]))]
    rules = [constraint(domain.objects) for _ in range(random.choice([0, 1, 1, 2]))]
    rules += [preference(domain.objects, True) for _ in range(random.choice([0, 0, 1, 2]))]
    terms = [f"(* {random.randint(1, 5)} (is-violated {name}))" for name in sorted({*names} - {""})]
    terms += [random.choice(["(total-time)", "(total-cost)" if "total-cost" in text else "0"])]
    total = form(random.choice("++++*"), "1", *terms)
    metric = random.choice([f"minimize {total}"] * 3 + [f"maximize (- 20 {total})"])
    sections = [
        form(":goal", form("and", *goals)),
        form(":constraints", *rules),
        f"(:metric {metric})",
    ]
    return text, "\n  ".join([start, *sections]) + ")\n"


class Definitions:
    """What constraints and preferences mean, with no thought for speed."""

    def __init__(self, task: Task) -> None:
        self.task, self.interpreter = task, Interpreter(task)

    def sequences(self) -> Iterator[tuple[Steps, list[World]]]:
        """Of possible actions, the shortest first, each with its states."""
        interpreter = self.interpreter
        found: list[tuple[Steps, list[World]]] = [((), [interpreter.world()])]
        states = [interpreter.initial]
        for (steps, worlds), state in zip(found, states, strict=False):
            yield steps, worlds
            for action in interpreter.applicable(state) if len(found) <= MOST_SEQUENCES else ():
                states.append(interpreter.do(state, action))
                found.append(((*steps, action), [*worlds, interpreter.world(states[-1])]))

    def keeps(self, constraint: Constraint, worlds: list[World], outer: Binding) -> bool:
        for binding in bindings(self.task, constraint.variables, outer):
            first, second = (
                [self.interpreter.holds_in(world, one, binding) for world in worlds]
                for one in (constraint.conditions[0], constraint.conditions[-1])
            )
            times = [time for time, holds in enumerate(first) if holds]
            if not {
                pddl3.AT_END: first[-1],
                pddl3.NOW: first[-1],
                pddl3.ALWAYS: all(first),
                pddl3.SOMETIME: any(first),
                pddl3.AT_MOST_ONCE: sum(holds for holds, _ in groupby(first)) <= 1,
                pddl3.BEFORE: all(any(second[:time]) for time in times),
                pddl3.AFTER: all(any(second[time:]) for time in times),
            }[constraint.kind]:
                return False
        return True

    def cost(self, steps: Steps, worlds: list[World]) -> Number | None:
        """None if they are no plan."""
        task, violated = self.task, Counter[str]()
        if not self.interpreter.holds_in(worlds[-1], task.goal, {}):
            return None
        if not all(self.keeps(constraint, worlds, {}) for constraint in task.constraints):
            return None
        judged = [(preference, worlds, dict[str, str]()) for preference in task.preferences]
        for step, world in zip(steps, worlds, strict=False):
            action = self.interpreter.actions[step[0]]
            objects = dict(zip([one.name for one in action.parameters], step[1:], strict=True))
            judged += [(preference, [world], objects) for preference in action.preferences]
        for preference, states, outer in judged:
            for binding in bindings(task, preference.variables, outer):
                kept = all(self.keeps(one, states, binding) for one in preference.constraints)
                violated[preference.name] += not kept
        return self.interpreter.metric(worlds[-1], len(steps), violated)


def _costs_by(task: Task, sequences: list[Steps], ending: Steps = ()) -> dict[Steps, Number]:
    validator, costs = Validator(task), {}
    for steps in sequences:
        with suppress(InvalidPlan):
            costs[steps] = validator.validate(steps + ending).cost
    return costs


def disagreements(task: Task) -> Iterator[tuple[str, str]]:
    """For each judge, what it gets wrong, or nothing."""
    definitions = Definitions(task)
    found = list(islice(definitions.sequences(), MOST_SEQUENCES + 1))
    longest = min(MOST_STEPS, len(found[-1][0]) - (len(found) > MOST_SEQUENCES))
    found = [(steps, worlds) for steps, worlds in found if len(steps) <= longest]
    costs = {
        steps: cost for steps, at in found if (cost := definitions.cost(steps, at)) is not None
    }
    sequences, sign = (
        [steps for steps, _ in found],
        1 if task.metric and task.metric.minimize else -1,
    )
    best = min([sign * cost for cost in costs.values()], default=None)

    def compared(said: object, truth: object) -> str:
        return "" if said == truth else f"it has {said}, and not {truth}"[:300]

    yield "interpreter", compared(_costs_by(task, sequences), costs)
    for name, exact_states in (("transform", False), ("exact transform", True)):
        with suppress(UnsupportedError):
            compiled = compile_constraints(task, exact_states=exact_states)
            ending = (CLOSING,) * compiled.closing_steps
            yield name, compared(_costs_by(compiled.task, sequences, ending), costs)
    within = Options(max_length=longest, time_limit=PATIENCE)
    yield (
        "all",
        compared({p.actions: p.cost for p in solve(task, within.replace(all=True)).plans}, costs),
    )
    with suppress(UnsupportedError):
        plan = solve(task, within.replace(optimal=True, trace=True)).plan
        yield "optimal within a length", compared(plan and sign * plan.cost, best)
    for name in ("first", "optimal", "anytime"):
        result = solve(task, Options(time_limit=0.1, jobs=1).replace(**{name: True}))
        claims = [result.lower_bound, result.plan.cost if result.plan and result.optimal else None]
        is_wrong = best is not None and any(one is not None and sign * one > best for one in claims)
        if is_wrong or (costs and result.status == "unsolvable"):
            yield name, f"it says {result.status} and {claims}, but a plan has {best}"
        else:
            yield name, ""


if __name__ == "__main__":
    print(*constrained_task(int(sys.argv[1])), sep="\n")
