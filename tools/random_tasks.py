"""Seeded small tasks with every feature of PDDL that the planner takes.

    python -m tools.random_tasks SEED [FEATURE...]

A task has a finite state space, mostly of tens or hundreds of states. Most goals describe a state
some steps from the start, so they have plans; the rest mix unrelated states, and often have none.
`odd_task` gives smaller ones, with what real files seldom have.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Collection
from dataclasses import dataclass, replace
from random import Random

from planner.model.formulas import number_text
from planner.model.formulas import parenthesised as form
from planner.model.results import State
from planner.model.task import Task
from planner.situations.interpreter import Interpreter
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
# Each with the share of the odd tasks that may have it.
ODDITIES = {
    "circles": 0.5,  # Derived predicates whose recursion matters.
    "empty": 0.15,  # A type with no objects.
    "homonyms": 0.1,  # Things of different kinds with one name.
    "tangles": 0.4,  # Effects that put mutex groups in doubt.
    "twins": 0.25,  # Symmetries.
    "metrics": 0.25,  # Maximised, weighted, on the last state, or not 0 at the start.
    "curved": 0.08,  # A metric that is not linear in the cost and the number of steps.
    "long": 0.25,  # Decimals as a script prints them.
    "tolls": 0.25,  # Costs that depend on the state.
    "extremes": 0.25,  # min, max and abs.
    "budget": 0.05,  # Conditions that read the cost.
    "rewards": 0.15,  # Negative costs.
    "huge": 0.1,
    "free": 0.1,
    "whole": 0.6,
}
HOMONYMS = {"price0": "road", "level0": "on", "o0": "x0", "o1": "to", "act0": "at0", "left": "p0"}
COST_METRIC = "(:metric minimize (total-cost))"

# A domain is drawn again unless the states nearest to its start are enough, and lead far enough.
STATES_PROBED = 80
FEWEST_STATES = 14
LEAST_DEPTH = 4
MOST_ODD_STATES = 64


@dataclass(frozen=True)
class OddTask:
    features: tuple[str, ...]
    domain: str
    problem: str
    task: Task
    graph: Graph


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
        features = _features(random)
    features = [feature for feature in features if feature not in without]
    while True:
        domain = RandomDomain(random, features)
        metric = COST_METRIC * domain.maybe("costs", 0.9)
        task = task_from(domain.text, _problem(domain, "(and)", metric))
        graph = explore_near(task, STATES_PROBED)
        if len(graph.states) >= FEWEST_STATES and graph.depths[-1] >= LEAST_DEPTH:
            return domain.text, _problem(domain, _goal(domain, graph), metric)


def odd_task(seed: int) -> OddTask:
    """A task of a few dozen states at most, and now and then of just one, with all its states."""
    random = Random(seed)
    features = (
        *_features(random),
        *(name for name in ODDITIES if random.random() < ODDITIES[name]),
    )
    if {"tolls", "extremes"} & {*features} and random.random() < 0.7:
        features = (*features, "costs", "numeric")
    fewest = random.choices([1, 4, 8], [1, 6, 8])[0]

    while True:
        domain = RandomDomain(random, features, 4 * MOST_ODD_STATES)
        metric = _metric(domain)
        graph = explore_near(
            task_from(domain.text, _problem(domain, "(and)", metric)), MOST_ODD_STATES
        )
        if fewest <= len(graph.states) <= MOST_ODD_STATES:
            break
    texts = [domain.text, _problem(domain, _goal(domain, graph), metric)]
    if "homonyms" in features:
        texts = [re.sub(r"\w+", lambda word: HOMONYMS.get(word[0], word[0]), t) for t in texts]
        task = task_from(*texts)
        return OddTask(features, texts[0], texts[1], task, explore_near(task, MOST_ODD_STATES))
    task = task_from(*texts)
    interpreter = Interpreter(task)
    goals = [n for n, state in enumerate(graph.states) if interpreter.holds(state, task.goal)]
    return OddTask(features, texts[0], texts[1], task, replace(graph, goals=frozenset(goals)))


def _features(random: Random) -> Collection[str]:
    some = [feature for feature in FEATURES if random.random() < 0.5]
    return random.choices([STRIPS, (*STRIPS, "costs"), FEATURES, some], [5, 2, 3, 10])[0]


def _metric(domain: RandomDomain) -> str:
    """Unless it is curved, it is linear in `total-cost`, which the oracle's states leave out."""
    random = domain.random
    if "curved" in domain.features:
        cost = "(total-cost)" if "costs" in domain.features else "3"
        operator = random.choice(["max", "max", "*", "min", "/"])
        return form(":metric", "minimize", form(operator, cost, "(* 1.5 (total-time))"))
    if "metrics" not in domain.features:
        return COST_METRIC * domain.maybe("costs", 0.9)
    level = domain.atom(domain.numbers, domain.objects) or "2"
    counts = ["(total-time)", *["(total-cost)"] * 3 * ("costs" in domain.features)]
    first, second = (
        form("*", random.choice(["1", "3", "0.5"]), random.choice(counts)) for _ in "ab"
    )
    curved = [form("*", level, level), form("/", 1, level), form("abs", form("-", level, 1))]
    other = random.choice([second, second, level, level, *curved])
    total = form(random.choice("+++-"), first, other)
    sense = random.choice(["minimize", "maximize"])
    upside_down = random.random() < (0.8 if sense == "maximize" else 0.1)
    return form(":metric", sense, form("-", 5, total) if upside_down else total)


def _problem(domain: RandomDomain, goal: str, metric: str) -> str:
    objects = {name: own for name, own in domain.objects.items() if name not in domain.constants}
    sections = [
        "(define (problem random) (:domain random)",
        form(":objects", typed(objects)[1:-1]),
        form(":init", *domain.init),
        form(":goal", goal),
        *[metric] * bool(metric),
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
