"""Seeded small tasks with every feature of PDDL that the planner takes.

    python -m tools.random_tasks SEED [FEATURE...]

A task has a finite state space, of tens to a few thousand states. Most goals describe the end of a
random walk, so they have plans; the rest mix unrelated states, and often have none.
"""

from __future__ import annotations

import sys
from collections.abc import Collection
from random import Random

from planner.model.formulas import number_text
from planner.model.formulas import parenthesised as form
from planner.model.results import State
from planner.situations.interpreter import Interpreter
from tools.random_domains import RandomDomain
from tools.random_formulas import typed
from tools.reference import task_from

FEATURES = (
    "types",
    "either",  # Also types with several parents.
    "constants",
    "equality",
    "negation",
    "disjunction",
    "quantifiers",
    "shadowing",
    "conditional",
    "universal",
    "derived",
    "costs",
    "numeric",
)
CLASSICAL = tuple(feature for feature in FEATURES if feature != "numeric")
STRIPS = ("types", "constants")

WALK_STEPS = 30
FEWEST_STATES = 12  # A domain in which a walk sees fewer is drawn again.


def random_task(
    seed: int, features: Collection[str] | None = None, without: Collection[str] = ()
) -> tuple[str, str]:
    """The texts of a domain and a problem that use only these `features`, and most of them.

    By default the seed picks the features too: plain STRIPS for a quarter of the tasks, all of
    them for some, and a random subset for the rest. Those in `without` are never used.
    """
    if unknown := {*(features or ()), *without} - set(FEATURES):
        raise ValueError(f"unknown features: {', '.join(sorted(unknown))}")
    random = Random(seed)
    if features is None:
        some = [feature for feature in FEATURES if random.random() < 0.5]
        features = random.choices([STRIPS, (*STRIPS, "costs"), FEATURES, some], [5, 2, 3, 10])[0]
    features = [feature for feature in features if feature not in without]
    while True:
        domain = RandomDomain(random, features)
        metric = domain.maybe("costs", 0.9)
        task = task_from(domain.text, _problem(domain, "(and)", metric))
        states = _walk(Interpreter(task), random)
        if len(states) >= FEWEST_STATES:
            return domain.text, _problem(domain, _goal(domain, states), metric)


def _problem(domain: RandomDomain, goal: str, metric: bool) -> str:
    objects = {name: own for name, own in domain.objects.items() if name not in domain.constants}
    sections = [
        "(define (problem random) (:domain random)",
        form(":objects", typed(objects)[1:-1]),
        form(":init", *domain.init),
        form(":goal", goal),
        *["(:metric minimize (total-cost))"] * metric,
    ]
    return "\n  ".join(sections) + ")\n"


def _walk(interpreter: Interpreter, random: Random) -> list[State]:
    """The states that a short random depth-first search sees, in order."""

    def without_cost(state: State) -> State:
        return State(state.atoms, {t: v for t, v in state.values.items() if t[0] != "total-cost"})

    path = [interpreter.initial]
    seen = {without_cost(path[0]): None}
    while path and len(seen) < WALK_STEPS:
        actions = interpreter.applicable(path[-1])
        random.shuffle(actions)
        for action in actions:
            state = interpreter.do(path[-1], action)
            if without_cost(state) not in seen:
                seen[without_cost(state)] = None
                path.append(state)
                break
        else:
            path.pop()
    return list(seen)


def _goal(domain: RandomDomain, states: list[State]) -> str:
    random, start = domain.random, states[0]

    def news(state: State) -> list[str]:
        """What holds in the state and did not at the start."""
        facts = [form(*atom) for atom in sorted(state.atoms - start.atoms)]
        if "negation" in domain.features:
            facts += [form("not", form(*atom)) for atom in sorted(start.atoms - state.atoms)]
        for term, value in sorted(state.values.items()):
            if value != start.values.get(term):
                operator = ">=" if value > start.values.get(term, 0) else "<="
                facts.append(form(random.choice([operator, "="]), form(*term), number_text(value)))
        return facts

    def described(state: State) -> list[str]:
        facts, kept = news(state), sorted(state.atoms & start.atoms)
        facts = random.sample(facts, min(len(facts), random.randint(3, 6)))
        return facts + [form(*atom) for atom in random.sample(kept, min(len(kept), 2))]

    parts = described(max(states, key=lambda state: len(news(state))))
    if random.random() < 0.35:
        parts += [*described(random.choice(states))[:2], domain.literal(domain.objects)]
    if domain.maybe("disjunction", 0.3):
        parts = [form("or", form("and", *parts), form("and", *described(states[-1])))]
    if domain.maybe("quantifiers", 0.3):
        parts.append(domain.condition(domain.objects, 2))
    return form("and", *parts)


if __name__ == "__main__":
    print(*random_task(int(sys.argv[1]), sys.argv[2:] or None), sep="\n")
