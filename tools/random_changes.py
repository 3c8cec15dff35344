"""Changes of one token to a domain, and by brute force, the steps until a change shows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from random import Random

import planner
from planner.model.task import Task
from planner.situations.interpreter import Interpreter

OPERATORS = (
    ("<", "<=", ">", ">="),
    ("+", "-"),
    ("increase", "decrease"),
    ("and", "or"),
    ("forall", "exists"),
)


def mutants(domain: str, problem: str, seed: int) -> Iterator[Task]:
    """Without end. Those that cannot be read are passed over."""
    random, text = Random(seed), re.sub(r";.*", "", domain)
    tokens = list(re.finditer(r"[^\s()]+", text))
    tokens = [token for token in tokens if token.start() > text.index("(:action")]
    predicates = list(planner.loads(domain, problem).domain.predicates)
    variables = [token[0] for token in tokens if token[0].startswith("?")]
    while True:
        token = random.choice(tokens)
        groups = [*OPERATORS, predicates, variables, ("0", "1", "2", "5")]
        new = random.choice(next((group for group in groups if token[0] in group), [token[0]]))
        if new != token[0]:
            try:
                yield planner.loads(text[: token.start()] + new + text[token.end() :], problem)
            except planner.PlannerError:
                continue


def steps_to_difference(one: Task, other: Task, most_depth: int) -> int | None:
    """Layer by layer, with nothing left out of a state. None if there is none within the depth."""
    sides = Interpreter(one), Interpreter(other)
    changing = sides[0].predicates | sides[1].predicates

    def seen_from(side: Interpreter, state: planner.State) -> object:
        fixed = {atom for atom in side.task.init if atom[0] in changing - side.predicates}
        looks = state.atoms | fixed, {**side.task.values, **state.values}
        return looks, side.applicable(state), side.holds(state, side.task.goal)

    layer = seen = {(sides[0].initial, sides[1].initial)}
    for depth in range(most_depth + 1):
        if any(seen_from(sides[0], a) != seen_from(sides[1], b) for a, b in layer):
            return depth
        layer = {
            (sides[0].do(a, action), sides[1].do(b, action))
            for a, b in layer
            for action in sides[0].applicable(a)
        } - seen
        seen = seen | layer
    return None
