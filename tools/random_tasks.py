"""Seeded small tasks with every feature of PDDL that the planner takes.

    python -m tools.random_tasks SEED [FEATURE...]

A task has a finite state space, mostly of tens or hundreds of states. Most goals describe a state
some steps from the start, so they have plans; the rest mix unrelated states, and often have none.
"""

from __future__ import annotations

import sys
from collections.abc import Collection
from random import Random

from planner.model.formulas import number_text
from planner.model.formulas import parenthesised as form
from planner.model.results import State
from tools.random_domains import RandomDomain
from tools.random_formulas import typed
from tools.reference import Graph, explore_near, task_from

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

# A domain is drawn again unless the states nearest to its start are enough, and lead far enough.
STATES_PROBED = 80
FEWEST_STATES = 14
LEAST_DEPTH = 4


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
        graph = explore_near(task, STATES_PROBED)
        if len(graph.states) >= FEWEST_STATES and graph.depths[-1] >= LEAST_DEPTH:
            return domain.text, _problem(domain, _goal(domain, graph), metric)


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


def _goal(domain: RandomDomain, graph: Graph) -> str:
    random = domain.random
    farthest = [n for n, depth in enumerate(graph.depths) if depth == graph.depths[-1]]
    nearer = [set(_facts(domain, state, graph)) for state in graph.states[: farthest[0]]]

    def description(state: State) -> list[str]:
        """A few facts of the state, which tell it from the nearer ones as far as facts can."""
        facts, alike = _facts(domain, state, graph), nearer
        chosen: list[str] = []
        random.shuffle(facts)
        while facts and (alike or not chosen):
            fact = min(facts, key=lambda fact: sum(fact in other for other in alike))
            facts.remove(fact)
            chosen.append(fact)
            alike = [other for other in alike if fact in other]
        return chosen[:6] + facts[: random.randint(0, 2)]

    parts = description(graph.states[random.choice(farthest)])
    if random.random() < 0.35:
        parts += [*description(random.choice(graph.states))[:2], domain.literal(domain.objects)]
    if domain.maybe("disjunction", 0.3):
        other = description(graph.states[random.choice(farthest)])
        parts = [form("or", form("and", *parts), form("and", *other))]
    if domain.maybe("quantifiers", 0.2):
        parts.append(domain.condition(domain.objects, 2))
    return form("and", *parts)


def _facts(domain: RandomDomain, state: State, graph: Graph) -> list[str]:
    """Conditions that hold in the state."""
    facts = [form(*atom) for atom in sorted(state.atoms)]
    if "negation" in domain.features:
        facts += [form("not", form(*atom)) for atom in sorted(graph.states[0].atoms - state.atoms)]
    for term, value in sorted(state.values.items()):
        operator = ">=" if value > graph.states[0].values.get(term, value) else "="
        facts.append(form(operator, form(*term), number_text(value)))
    return facts


if __name__ == "__main__":
    print(*random_task(int(sys.argv[1]), sys.argv[2:] or None), sep="\n")
