from itertools import product
from random import Random

import pytest

from planner.model.formulas import And, Atom, Exists
from planner.situations.axioms import theory
from planner.situations.interpreter import Interpreter
from planner.situations.notation import theory_text, written
from tests.tasks import bundled
from tools.random_tasks import FEATURES, random_task
from tools.reference import task_from


def check_axioms(seed):
    task, random = task_from(*random_task(seed, FEATURES)), Random(seed)
    interpreter, axioms = Interpreter(task), theory(task.domain)
    assert theory_text(axioms).count("do(a, s)") == len(axioms.predicates + axioms.functions)

    def occurs(case, binding):
        if case.action.predicate != action[0]:
            return False
        same = [Atom("=", pair) for pair in zip(case.action.arguments, action[1:], strict=True)]
        met = Exists(case.variables, And((*same, case.condition)))
        return interpreter.holds(state, met, binding)

    state = interpreter.initial
    for _ in range(6):
        if not (actions := interpreter.applicable(state)):
            break
        action = random.choice(actions)
        after = interpreter.do(state, action)
        for axiom in axioms.predicates:
            for objects in product(*(task.objects_of(one.types) for one in axiom.parameters)):
                binding = {p.name: name for p, name in zip(axiom.parameters, objects, strict=True)}
                changes = {case.change for case in axiom.cases if occurs(case, binding)}
                atom = (axiom.name, *objects)
                expected = "add" in changes or (atom in state.atoms and "delete" not in changes)
                assert (atom in after.atoms) == expected
        state = after


@pytest.mark.parametrize("seed", range(15))
def test_successor_state_axioms_predict_the_next_state(seed):
    check_axioms(seed)


def test_the_monkey():
    text = written(theory(bundled("monkey/bananas").domain))
    assert text["preconditions"][0] == (
        "Poss(go(?from, ?to), s) <=>\n    at(monkey, ?from, s) and not on-box(s) and ?from != ?to"
    )
    assert text["successor_states"][1].splitlines() == [
        "on-box(do(a, s)) <=>",
        "    (exists ?place - place: a = climb-on(?place))",
        "    or (on-box(s)",
        "        and not (exists ?place - place: a = climb-off(?place)))",
    ]


def test_a_number():
    (axiom,) = written(theory(bundled("walk/minus-three").domain))["successor_states"]
    assert axiom.splitlines() == [
        "position(do(a, s)) =",
        "    position(s) + 1  if a = right",
        "    position(s) - 1  if a = left",
        "    position(s)  otherwise",
    ]


def test_no_variable_is_captured(small):
    task = small("""(:predicates (p ?x) (q ?x ?y))
        (:action act :parameters (?y) :effect (when (exists (?x) (q ?x ?y)) (p ?y)))""")
    (axiom,) = written(theory(task.domain))["successor_states"]
    assert "a = act(?x) and (exists ?x': q(?x', ?x))" in axiom
