"""Derived predicates that are kept up to date, beside those that are worked out from scratch."""

from contextlib import suppress
from itertools import pairwise, product
from random import Random

import pytest

from planner.model.errors import LimitError
from planner.situations import derived, fixpoints, world
from planner.situations.interpreter import Interpreter
from planner.situations.validation import InvalidPlan, Validator
from tests.situations.by_definition import ByDefinition

OBJECTS = {"a": "small", "b": "small", "c": "object", "d": "object"}
FLUENTS = {"flag": 0, "mark": 1, "edge": 2}
LAYERS = [{"p": 1, "q": 2}, {"r": 1}, {"s": 2}, {"t": 1, "u": 0}]


class RandomRules:
    """Each layer may negate those below it, and about half of the layers are recursive."""

    def __init__(self, random):
        self.random, self.lower, self.text = random, {**FLUENTS, "fixed": 2}, ""
        for layer in LAYERS:
            self.own = layer if random.random() < 0.6 else {}
            for name, arity in [*layer.items()] * 2:
                variables = ["?x", "?y"][:arity]
                head = " ".join(map(self.typed, variables))
                self.text += f"(:derived ({name} {head}) {self.body(name, variables)})\n"
            self.lower |= layer

    def body(self, name, variables):
        """Often a rule that spreads along edges, so that derivations are long and have cycles."""
        if not (self.own and variables) or self.random.random() < 0.4:
            return self.formula(variables, 3, True)
        before = f"({name} {' '.join(['?z', *variables[1:]])})"
        other = self.formula([*variables, "?z"], 0, True)
        spread = self.random.choice(
            [
                f"(exists (?z) (and (edge ?z ?x) {before}))",
                f"(exists (?z) (and (or (edge ?z ?x) {other}) {before}))",
                f"(forall (?z) (imply (edge ?z ?x) (or {before} {other})))",
            ]
        )
        return f"(or (and (mark ?x) {self.formula(variables, 0, True)}) {spread})"

    def typed(self, variable):
        return f"{variable} - {self.random.choice(['small', 'object', 'object', 'object'])}"

    def term(self, variables):
        return self.random.choice([*variables * 3, "a"])

    def formula(self, variables, depth, positive):
        kinds = ["and", "and", "or", "not", "exists", "exists", "forall"] * depth
        kind = self.random.choice([*kinds, *["atom"] * 8, "=", "<"])
        if kind in ("and", "or"):
            parts = [self.formula(variables, depth - 1, positive) for _ in range(2)]
            return f"({kind} {' '.join(parts)})"
        if kind == "not":
            return f"(not {self.formula(variables, depth, not positive)})"
        if kind in ("exists", "forall"):
            body = self.formula([*variables[-1:], f"?v{depth}"], depth - 1, positive)
            return f"({kind} ({self.typed(f'?v{depth}')}) {body})"
        if kind == "=":
            return f"(= {self.term(variables)} {self.term(variables)})"
        if kind == "<":
            return f"(< (level {self.term(variables)}) (level {self.term(variables)}))"
        recurs = positive and self.own and self.random.random() < 0.5
        name, arity = self.random.choice([*(self.own if recurs else self.lower).items()])
        return f"({name} {' '.join(self.term(variables) for _ in range(arity))})"


def atoms_of(predicates):
    return [
        (name, *objects)
        for name in predicates
        for objects in product(OBJECTS, repeat=predicates[name])
    ]


def random_program(small, random):
    rules = RandomRules(random)
    declared = [f"({name} {' '.join(['?x', '?y'][:n])})" for name, n in rules.lower.items()]
    facts = [f"({' '.join(atom)})" for atom in random.sample(atoms_of({**FLUENTS, "fixed": 2}), 12)]
    return small(
        f"""(:types small) (:constants {" ".join(map(" - ".join, OBJECTS.items()))})
        (:predicates {" ".join(declared)}) (:functions (level ?x)) {rules.text}
        (:action act :parameters (?x)
          :effect (and (flag) (mark ?x) (edge ?x ?x) (assign (level ?x) 0)))""",
        f"(:init {' '.join(facts)}) (:goal (and))",
    )


def check_maintenance(small, seed):
    """Makes and undoes changes, asks some predicates in between, and now and then stops one."""
    random, stops = Random(seed), []
    task = random_program(small, random)

    def tick():
        if stops and stops.pop():
            raise LimitError("timeout")

    interpreter = Interpreter(task, tick)
    now, undoings = interpreter.world(), []
    arities = {name: arity for layer in LAYERS for name, arity in layer.items()}
    for _ in range(25):
        if undoings and random.random() < 0.3:
            now.change(*undoings.pop())
        else:
            flipped = random.sample(atoms_of(FLUENTS), random.randint(0, 3))
            numbers = {("level", random.choice([*OBJECTS])): random.choice([None, 0, 1, 2])}
            undoings.append((flipped, now.change(flipped, numbers)))
        if random.random() < 0.15:
            stops[:] = [True] + [False] * random.randint(0, 30)
            with suppress(LimitError):
                interpreter.state(now)
            stops.clear()
        if asked := random.sample([*arities], random.choice([0, 1, 3, 6])):
            basic = [atom for name in [*FLUENTS, "fixed"] for atom in now[name]]
            expected = ByDefinition(task, basic, now.numbers).atoms
        for name in asked:
            true = {atom for atom in expected if atom[0] == name}
            if random.random() < 0.5:
                assert set(now[name].matching((), ())) == true
            assert {atom for atom in atoms_of({name: arities[name]}) if atom in now[name]} == true


@pytest.fixture
def every_work_ticks(monkeypatch):
    monkeypatch.setattr(world, "WORK_BETWEEN_TICKS", 1)


@pytest.mark.parametrize("seed", range(60))
def test_maintained_atoms_agree_with_the_definitions(small, monkeypatch, every_work_ticks, seed):
    if seed % 4 == 0:
        monkeypatch.setattr(derived, "MOST_NESTED", 0)
    if seed % 5 == 0:
        monkeypatch.setattr(fixpoints, "FEW_ATOMS", 1)
    check_maintenance(small, seed)


@pytest.mark.parametrize(
    "reason",
    ["(and (not (shut)) (not (locked)))", "(and (< (f) 1) (not (shut)))", "(< (f) 1)", "(open)"],
)
def test_several_changes_between_two_questions(small, reason):
    task = small(
        f"""(:predicates (shut) (locked) (open) (fine)) (:functions (f))
        (:derived (open) (not (or (shut) (locked)))) (:derived (fine) (or (fine) {reason}))
        (:action spoil :effect (and (shut) (locked) (increase (f) 1)))""",
        "(:init (= (f) 0)) (:goal (fine))",
    )
    validator = Validator(task)
    assert validator.validate([]).cost == 0
    with pytest.raises(InvalidPlan, match=r"\(fine\) does not hold"):
        validator.validate([("spoil",)] * 2)
    assert validator.validate([]).cost == 0


def test_a_fixed_point_that_starts_afresh_tells_those_that_read_it(small):
    nodes = [f"n{n}" for n in range(60)]
    task = small(
        """(:predicates (edge ?x ?y) (first ?x) (reach ?x) (dark ?x))
        (:derived (reach ?y) (or (first ?y) (exists (?x) (and (reach ?x) (edge ?x ?y)))))
        (:derived (dark ?x) (or (dark ?x) (not (reach ?x))))
        (:action cut :parameters (?x ?y) :effect (not (edge ?x ?y)))""",
        f"""(:objects {" ".join(nodes)})
        (:init (first n0) {" ".join(f"(edge {x} {y})" for x, y in pairwise(nodes))})
        (:goal (and))""",
    )
    last = Validator(task).validate([("cut", "n4", "n5")], states=True).states[-1]
    assert {atom[1] for atom in last.atoms if atom[0] == "dark"} == set(nodes[5:])


# Each has a line of nodes, of which n0 is `first`, and a plan that goes along it by one action.
REACH = "(:derived (reach ?y) (or (first ?y) (exists (?x) (and (reach ?x) {}))))"
FORWARD = "(:action step :parameters (?x ?y) :precondition (reach ?x) :effect (and (done ?x) {}))"
BACKWARD = "(:action step :parameters (?x ?y) :precondition (reach ?y) :effect (done ?y))"
BESIDE = "(or (edge ?x ?y) (edge ?y ?x))"
LINES = {
    "additions": REACH.format("(edge ?x ?y) (done ?x)") + FORWARD.format(""),
    "deletions": REACH.format("(edge ?x ?y) (not (done ?y))") + BACKWARD,
    "deletions-among-cycles": REACH.format(f"{BESIDE} (not (done ?y))") + BACKWARD,
    "a-moving-source": REACH.format(BESIDE) + FORWARD.format("(not (first ?x)) (first ?y)"),
    "through-a-definition": "(:derived (link ?x ?y) (and (edge ?x ?y) (done ?x)))"
    + REACH.format("(link ?x ?y)")
    + FORWARD.format(""),
    "through-forall": "(:derived (reach ?y) "
    "(forall (?x) (imply (edge ?x ?y) (and (reach ?x) (done ?x)))))" + FORWARD.format(""),
    "a-negated-recursion": "(:derived (lower ?y) "
    "(or (first ?y) (exists (?x) (and (lower ?x) (edge ?x ?y) (not (done ?y))))))"
    "(:derived (reach ?x) (forall (?y) (imply (edge ?x ?y) (and (reach ?y) (not (lower ?y))))))"
    + BACKWARD,
    "a-number-that-keeps-changing": REACH.format("(edge ?x ?y) (done ?x) (>= (clock) 0)")
    + FORWARD.format("(increase (clock) 1)"),
}


def work_along_a_line(small, rules, length):
    """To validate the plan, and then to take back its steps one by one."""
    steps = [("step", f"n{n}", f"n{n + 1}") for n in range(length)]
    task = small(
        f"""(:predicates (edge ?x ?y) (link ?x ?y) (first ?x) (done ?x) (reach ?x) (lower ?x))
        (:functions (clock)) {rules}""",
        f"""(:objects {" ".join(f"n{n}" for n in range(length + 1))})
        (:init (first n0) (= (clock) 0) {" ".join(f"(edge {x} {y})" for _, x, y in steps)})
        (:goal (or (reach n0) (reach n{length})))""",
    )
    if BACKWARD in rules:
        steps.reverse()
    ticks = []
    validator = Validator(task, lambda: ticks.append(None))
    for count in range(length, -1, -1):
        assert validator.validate(steps[:count]).cost == count
    return len(ticks)


@pytest.mark.parametrize("name", LINES)
def test_work_is_linear_in_the_length_of_the_plan(small, every_work_ticks, name):
    short, long = (work_along_a_line(small, LINES[name], length) for length in (50, 200))
    assert long < 4.5 * short
