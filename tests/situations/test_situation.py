from itertools import product
from random import Random

import pytest

from planner.api.situations import Situation
from planner.situations.answers import answer_after
from planner.situations.interpreter import Interpreter, InvalidPlan
from planner.situations.regression import History
from tests.tasks import bundled
from tools.random_tasks import FEATURES, random_task
from tools.reference import task_from


def initial(name, tick=None):
    return Situation(Interpreter(bundled(name), tick))


def groundings(task, signatures):
    return [
        (name, *objects)
        for name, signature in signatures.items()
        for objects in product(*(task.objects_of(one.types) for one in signature.parameters))
    ]


def check_regression(seed):
    task, random = task_from(*random_task(seed, FEATURES if seed % 3 else None)), Random(seed)
    interpreter = Interpreter(task)
    situation = Situation(interpreter)
    for _ in range(random.randint(1, 40)):
        if actions := situation.actions():
            situation = situation.do(random.choice(actions))
    progressed = interpreter.world(situation.state)
    done = [tuple(step[1:-1].split()) for step in situation.history]
    for formula in (task.goal, *(action.precondition for action in task.domain.actions)):
        answer = answer_after(interpreter, done, formula)
        expected = interpreter.answers_in(progressed, formula)
        assert answer.holds == situation.holds(str(formula)) == bool(expected)
        assert list(answer.answers) == (expected if answer.variables else [])

    regressed = History(interpreter, done).world(len(done))
    for atom in groundings(task, task.domain.predicates):
        assert (atom in regressed[atom[0]]) == (atom in progressed[atom[0]])
    for term in groundings(task, task.domain.functions):
        assert regressed.value(term) == progressed.value(term)


@pytest.mark.parametrize("seed", range(45))
def test_regression_agrees_with_progression(seed):
    check_regression(seed)


def test_a_situation_never_changes():
    start = initial("monkey/bananas")
    beside = start.do("(go loc4 loc1)")
    assert beside.poss("(climb-on loc1)") and not start.poss("(climb-on loc1)")
    assert start.holds("(at monkey loc4)")
    assert start.actions() == [f"(go loc4 {place})" for place in ("loc1", "loc2", "loc3")]
    assert (start.history, beside.history) == ([], ["(go loc4 loc1)"])
    assert len({start, beside, start.do("(go loc4 loc1)")}) == 2


def test_an_impossible_action_is_reported():
    with pytest.raises(InvalidPlan, match=r"step 2, \(grab loc3\).*\(on-box\) does not hold"):
        initial("monkey/bananas").do("(go loc4 loc3) (grab loc3)")


def test_causes():
    situation = initial("monkey/bananas").do("(go loc4 loc1) (push loc1 loc3) (climb-on loc3)")
    answer = situation.query("(and (at box ?p) (at bananas ?p))")
    assert answer.answers == ({"?p": "loc3"},)
    assert list(map(str, answer.causes)) == [
        "(at box loc3) is true: step 2, (push loc1 loc3), made it so",
        "(at bananas loc3) is true: as at the start, since no action touched it",
    ]
    answer = situation.query("(forall (?t - thing) (at ?t loc4))")
    assert not answer.holds
    assert [(cause.fluent, cause.value, cause.index) for cause in answer.causes] == [
        (("at", "monkey", "loc4"), False, 0)
    ]


def test_the_cause_of_a_number():
    situation = initial("jugs/four-three").do("(fill four) (top-up three four) (empty three)")
    (cause,) = situation.query("(= (water four) 1)").causes
    assert str(cause) == "(water four) is 1: step 2, (top-up three four), made it so"


@pytest.mark.parametrize(
    ("name", "cycle", "text"),
    [
        ("coins/hht", ["(flip c3)"], "(and (not (heads c3)) (exists (?c - coin) (heads ?c)))"),
        ("walk/minus-three", ["(right)"] * 3 + ["(left)"], "(= (position) 5000)"),
    ],
)
def test_work_is_linear_in_the_length(name, cycle, text):
    ticks = []
    situation = initial(name, lambda: ticks.append(None)).do(cycle * (10_000 // len(cycle)))
    assert situation.query(text).holds
    assert len(ticks) < 100  # One for each 500 steps done or regressed.
