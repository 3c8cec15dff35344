"""The interpreter beside the definitions, which try every binding and use no joins."""

from fractions import Fraction
from random import Random

import pytest

from planner.situations.interpreter import Interpreter, InvalidPlan
from tests.situations.by_definition import ByDefinition
from tests.tasks import bundled
from tools.random_tasks import FEATURES, random_task
from tools.reference import task_from


def check_against_the_definitions(seed):
    task = task_from(*random_task(seed, FEATURES if seed % 2 else None))
    interpreter, random = Interpreter(task), Random(seed)
    changing = interpreter.predicates | {axiom.predicate for axiom in task.domain.axioms}
    state, expected = interpreter.initial, ByDefinition(task, task.init, dict(task.values))
    for _ in range(12):
        assert state.atoms == {atom for atom in expected.atoms if atom[0] in changing}
        assert {**task.values, **state.values} == expected.values
        assert interpreter.holds(state, task.goal) == (expected.truth(task.goal, {}) == 1)
        successors = dict(expected.successors())
        assert interpreter.applicable(state) == list(successors)
        if not successors:
            break
        action = random.choice(list(successors))
        state, expected = interpreter.do(state, action), ByDefinition(task, *successors[action])


@pytest.mark.parametrize("seed", range(50))
def test_it_agrees_with_the_definitions(seed):
    check_against_the_definitions(seed)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("(< (missing) 1)", False),
        ("(not (< (missing) 1))", False),
        ("(or (< (missing) 1) (p))", True),
        ("(not (and (< (missing) 1) (not (p))))", True),
        ("(imply (< (missing) 1) (not (p)))", False),
        ("(forall (?x) (< (missing) 1))", False),
        ("(not (exists (?x) (< (missing) 1)))", False),
        ("(not (= (/ 1 0) 1))", False),
        ("(not (small))", True),
        ("(= (+ 0.1 0.2) 0.3)", True),
    ],
)
def test_undefined_is_neither_true_nor_false(small, formula, text, holds):
    task = small(
        "(:predicates (p) (small)) (:functions (missing)) (:derived (small) (< (missing) 1))",
        "(:objects a) (:init (p)) (:goal (p))",
    )
    interpreter = Interpreter(task)
    assert interpreter.holds(interpreter.initial, formula(task, text)) == holds


@pytest.mark.parametrize(
    ("effects", "value"),
    [
        ("(increase (f) 1) (decrease (f) (f))", 1),
        ("(forall (?x) (increase (f) 2))", 10),
        ("(assign (f) 3) (assign (f) 3)", 3),
        ("(scale-down (f) 4)", Fraction(3, 2)),
        ("(assign (f) 3) (assign (f) 4)", None),
        ("(assign (f) 3) (increase (f) 1)", None),
        ("(scale-up (f) 2) (scale-up (f) 2)", None),
        ("(scale-down (f) 0)", None),
    ],
)
def test_assignments_together(small, effects, value):
    task = small(
        f"(:functions (f)) (:action act :parameters () :effect (and {effects}))",
        "(:objects a b) (:init (= (f) 6)) (:goal (and))",
    )
    interpreter = Interpreter(task)
    if value is None:
        assert interpreter.applicable(interpreter.initial) == []
        with pytest.raises(InvalidPlan):
            interpreter.do(interpreter.initial, ("act",))
    else:
        assert interpreter.do(interpreter.initial, ("act",)).values == {("f",): value}


def test_answers_come_in_the_order_of_declaration_and_keep_to_types(formula):
    task = bundled("monkey/bananas")
    interpreter = Interpreter(task)
    answers = interpreter.answers_in(interpreter.world(), formula(task, "(not (at box ?place))"))
    assert answers == [{"?place": "loc2"}, {"?place": "loc3"}, {"?place": "loc4"}]
    assert interpreter.holds(interpreter.initial, formula(task, "(at box ?p)"), {"?p": "loc1"})


def test_long_chains_of_rules_and_of_facts(small):
    count = 400
    heads = " ".join(f"(d{n})" for n in range(count + 1))
    rules = " ".join(f"(:derived (d{n + 1}) (d{n}))" for n in range(count))
    task = small(
        f"""(:constants n{count}) (:predicates (edge ?a ?b) (start ?a) (reached ?a) {heads})
        (:derived (reached ?b) (or (start ?b) (exists (?a) (and (reached ?a) (edge ?a ?b)))))
        (:derived (d0) (reached n{count})) {rules}""",
        f"""(:objects {" ".join(f"n{n}" for n in range(count))})
        (:init (start n0) {" ".join(f"(edge n{n} n{n + 1})" for n in range(count))})
        (:goal (d{count}))""",
    )
    interpreter = Interpreter(task)
    assert interpreter.holds_in(interpreter.world(), task.goal, {})


def test_quantifiers_are_joins(small):
    """Trying every binding would take 300 ** 6 tests."""
    ticks = []
    task = small(
        "(:predicates (edge ?a ?b))",
        f"""(:objects {" ".join(f"n{n}" for n in range(300))})
        (:init {" ".join(f"(edge n{n} n{n + 1})" for n in range(299))})
        (:goal (forall (?a ?b ?c ?d ?e ?f)
          (imply (and (edge ?a ?b) (edge ?e ?f) (edge ?c ?d) (edge ?b ?c) (edge ?d ?e))
                 (not (= ?a ?f)))))""",
    )
    interpreter = Interpreter(task, tick=lambda: ticks.append(None))
    assert interpreter.holds(interpreter.initial, task.goal)
    assert 0 < len(ticks) < 10
