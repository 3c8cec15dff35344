"""Seeded mid-sized tasks, built so that the provers' prunings have something to do.

    python -m tools.random_workshops SEED

A task has one to three workshops, which barely touch each other, so that stubborn sets can skip
orders of steps. In each, a hand moves alike parts among benches, so there are symmetries. Benches
can be used up, so some pairs of facts are on no plan, which h² finds.
"""

from __future__ import annotations

import sys
from itertools import permutations
from random import Random

from planner.model.formulas import parenthesised as form
from tools.random_tasks import COST_METRIC, OddTask
from tools.reference import explore_near, task_from

FEWEST_STATES, MOST_STATES = 150, 2500
PRICE_LISTS = {
    "whole": ("1", "1", "2", "5"),
    "free": ("0", "0", "1", "3"),
    "long": ("1.4142135623730951", "2.8284271247461903", "1", "2.23606797749979", "0.1"),
}
# Each with the share of the tasks that have it.
TWISTS = {"carrying": 0.12, "prizes": 0.12, "derived": 0.1, "switching": 0.15}


class Workshop:
    """The PDDL of one, whose every name ends in its number."""

    def __init__(self, random: Random, number: int, features: tuple[str, ...], size: int) -> None:
        self.random, self.features = random, features
        self.prices = next(PRICE_LISTS[name] for name in features if name in PRICE_LISTS)
        self.parts = [f"part{n}-#" for n in range(random.randint(min(2, size), size))]
        self.benches = [f"bench{n}-#" for n in range(random.randint(2, max(2, min(size, 4))))]
        sections = (
            self._declarations(),
            self._actions(),
            self._objects(),
            self._init(),
            self._goal(),
        )
        self.predicates, self.actions, self.objects, self.init, self.goal = (
            text.replace("#", str(number)) for text in sections
        )

    def _declarations(self) -> str:
        return (
            "(hand# ?b - bench#) (on# ?p - part# ?b - bench#) (held# ?p - part#) (empty#) "
            "(done# ?p - part#) (fresh# ?b - bench#) (next# ?a ?b - bench#) (busy#)"
        )

    def _objects(self) -> str:
        return f"{' '.join(self.parts)} - part# {' '.join(self.benches)} - bench#"

    def _actions(self) -> str:
        random, features = self.random, self.features

        def action(name: str, parameters: str, needs: str, effect: str, cost: str = "") -> str:
            charge = form("increase", "(total-cost)", cost or random.choice(self.prices))
            return (
                f"(:action {name}# :parameters ({parameters})\n"
                f"    :precondition (and {needs})\n    :effect (and {effect} {charge}))"
            )

        part_at_bench = "?p - part# ?b - bench#"
        carries, wears = "carrying" in features, random.random() < 0.6
        busy = "(:derived (busy#) (exists (?p - part#) (held# ?p)))" * ("derived" in features)
        actions = [
            action(
                "move",
                "?a ?b - bench#",
                "(hand# ?a) (next# ?a ?b)",
                "(not (hand# ?a)) (hand# ?b)",
                "(* (load#) (span ?a ?b))" if carries else "(span ?a ?b)",
            ),
            action(
                "take",
                part_at_bench,
                "(hand# ?b) (on# ?p ?b) (empty#)",
                "(not (on# ?p ?b)) (not (empty#)) (held# ?p)" + " (increase (load#) 2)" * carries,
            ),
            action(
                "put",
                part_at_bench,
                "(hand# ?b) (held# ?p)",
                "(on# ?p ?b) (empty#) (not (held# ?p))" + " (decrease (load#) 2)" * carries,
            ),
            action(
                "work",
                part_at_bench,
                f"(on# ?p ?b) (fresh# ?b) (not (done# ?p)) {'(not (busy#))' * bool(busy)}"
                + random.choice(["", "", " (lamp)"]),
                "(done# ?p)" + " (not (fresh# ?b))" * wears,
                "-3" * ("prizes" in features),
            ),
        ]
        if "switching" in features:
            toggle = "(when (lamp) (not (lamp))) (when (not (lamp)) (lamp))"
            actions.append(action("switch", "?b - bench#", "(hand# ?b) (fresh# ?b)", toggle))
        elif random.random() < 0.5:
            actions.append(action("light", "", "(empty#)", "(lamp)"))
        return "\n  ".join([busy, *actions])

    def _init(self) -> str:
        random, benches = self.random, self.benches
        ring = list(zip(benches, benches[1:] + benches[:1], strict=True))
        links = random.choice([ring, ring[:-1], *[list(permutations(benches, 2))] * 3])
        prices = self.prices if random.random() < 0.4 else [random.choice(self.prices)]
        homes = benches if random.random() < 0.4 else benches[:1]
        facts = [form("hand#", benches[0]), "(empty#)", "(= (load#) 1)"]
        facts += [form("next#", *link) for link in links]
        facts += [form("=", form("span", *link), random.choice(prices)) for link in links]
        facts += [form("on#", part, random.choice(homes)) for part in self.parts]
        facts += [form("fresh#", bench) for bench in benches if random.random() < 0.85]
        return " ".join(facts)

    def _goal(self) -> str:
        random, bench = self.random, self.random.choice(self.benches)
        wanted = self.parts[: random.choice([len(self.parts)] * 3 + [1])]
        shapes = random.choice([["done"], ["on"], ["on"], ["done", "on"]])
        facts = [form("done#", part) for part in wanted if "done" in shapes]
        facts += [form("on#", part, bench) for part in wanted if "on" in shapes]
        return " ".join(facts + [form("hand#", self.benches[0])] * (random.random() < 0.3))


def workshop_task(seed: int) -> OddTask:
    """A task of some hundreds or thousands of states, with all of them."""
    random = Random(seed)
    while True:
        twists = [name for name, share in TWISTS.items() if random.random() < share]
        features = ("workshops", random.choice([*PRICE_LISTS, "whole"]), *twists)
        count = random.choice([1, 1, 2, 2, 3])
        sizes = [[4], [2, 1], [1, 1, 1]][count - 1]
        shops = [Workshop(random, number, features, size) for number, size in enumerate(sizes)]
        domain, problem = _texts(shops, random.random() < 0.6)
        task = task_from(domain, problem)
        graph = explore_near(task, MOST_STATES)
        if FEWEST_STATES <= len(graph.states) <= MOST_STATES:
            return OddTask(features, domain, problem, task, graph)


def _texts(shops: list[Workshop], lit: bool) -> tuple[str, str]:
    numbers = range(len(shops))
    domain = [
        "(define (domain workshops) (:requirements :adl :derived-predicates :action-costs)",
        form(":types", *(f"part{n} bench{n}" for n in numbers)),
        form(":predicates", "(lamp)", *(shop.predicates for shop in shops)),
        form(":functions", "(total-cost) (span ?a ?b)", *(f"(load{n})" for n in numbers)),
        *(shop.actions for shop in shops),
    ]
    problem = [
        "(define (problem random) (:domain workshops)",
        form(":objects", *(shop.objects for shop in shops)),
        form(":init", "(= (total-cost) 0)", "(lamp)" * lit, *(shop.init for shop in shops)),
        form(":goal", form("and", *(shop.goal for shop in shops))),
        COST_METRIC,
    ]
    return "\n  ".join(domain) + ")\n", "\n  ".join(problem) + ")\n"


if __name__ == "__main__":
    case = workshop_task(int(sys.argv[1]))
    print(case.domain, case.problem, sep="\n")
