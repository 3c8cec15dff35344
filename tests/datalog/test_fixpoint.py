"""Semi-naive evaluation with indexed joins must give what trying every binding gives."""

from itertools import product
from random import Random

import pytest

import planner
from planner.containers.meter import Meter
from planner.datalog.fixpoint import DatalogRule, saturate
from planner.datalog.joins import ConjunctiveQuery
from planner.datalog.relations import Database
from planner.model.formulas import Atom, Parameter

pytestmark = pytest.mark.uncompiled

TYPES = {"object": "abcd", "small": "ab"}
GIVEN = {"edge": 2, "mark": 1}
DERIVED = {"path": 2, "seen": 1, "done": 0}
ARITIES = {**GIVEN, **DERIVED, "=": 2}


def random_rule(random):
    variables = {name: random.choice(list(TYPES)) for name in ("?x", "?y", "?z")}

    def atoms(predicates, count):
        chosen = random.choices(predicates, k=count)
        return [(p, *random.choices([*variables, *variables, "c"], k=ARITIES[p])) for p in chosen]

    body = atoms(list(ARITIES), random.randint(0, 3))
    return variables, body, atoms([*GIVEN, "="], random.randint(0, 1)), atoms(list(DERIVED), 1)


def least_model(facts, rules):
    model, size = {*facts, *[("=", name, name) for name in "abcd"]}, 0
    while len(model) > size:
        size = len(model)
        for variables, *parts in rules:
            for objects in product(*[TYPES[kind] for kind in variables.values()]):
                binding = dict(zip(variables, objects, strict=True))
                body, absent, heads = (
                    {tuple(binding.get(word, word) for word in atom) for atom in atoms}
                    for atoms in parts
                )
                if body <= model and model.isdisjoint(absent):
                    model |= heads
    return model


def datalog_rule(database, variables, *parts):
    scope = {}
    terms = database.declare(tuple(Parameter(v, (kind,)) for v, kind in variables.items()), scope)
    body, absent, heads = (
        [database.pattern(Atom(atom[0], atom[1:]), scope) for atom in atoms] for atoms in parts
    )
    return DatalogRule(ConjunctiveQuery(database, terms, atoms=body, absent=absent, heads=heads))


@pytest.mark.parametrize("seed", range(150))
def test_random_programs(seed):
    random = Random(seed)
    facts = [(p, *random.choices("abcd", k=GIVEN[p])) for p in random.choices(list(GIVEN), k=7)]
    task = planner.loads(
        """(define (domain d) (:requirements :typing) (:types small)
          (:predicates (edge ?x ?y) (mark ?x) (path ?x ?y) (seen ?x) (done)))""",
        f"""(define (problem p) (:domain d) (:objects a b - small c d)
          (:init {" ".join(f"({' '.join(fact)})" for fact in facts)}) (:goal (done)))""",
    )
    rules, database = [random_rule(random) for _ in range(5)], Database(task, Meter())
    saturate([datalog_rule(database, *rule) for rule in rules])
    found = [
        (name, *["abcd"[number] for number in row])
        for name, relation in database.relations.items()
        for row in relation.rows
    ]
    assert sorted(found) == sorted(least_model(facts, rules))
