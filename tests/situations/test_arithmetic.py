"""Numbers, from the text of a task to its values and its messages."""

from fractions import Fraction

import pytest

from planner.model.errors import InputError
from planner.model.formulas import Arithmetic, Constant, FunctionTerm
from planner.situations.axioms import theory
from planner.situations.notation import written
from planner.situations.situation import Situation
from planner.situations.validation import InvalidPlan, validate


@pytest.fixture
def assigning(small):
    """A task whose one action assigns an expression to (f), which is also the metric."""
    return lambda expression: small(
        f"""(:functions (f) (low) (half) (missing))
        (:action act :parameters () :effect (assign (f) {expression}))""",
        "(:init (= (low) -3) (= (half) 0.5)) (:goal (and)) (:metric minimize (f))",
    )


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("(min (low) (half))", -3),
        ("(MAX (low) (half))", Fraction(1, 2)),
        ("(min 4 3 2 1 5)", 1),
        ("(max low half 0.25)", Fraction(1, 2)),
        ("(abs (low))", 3),
        ("(abs (half))", Fraction(1, 2)),
        ("(abs (- (low) (half)))", Fraction(7, 2)),
        ("(max 0 (min 2 (abs (low))))", 2),
        ("(min 1 (missing))", None),
        ("(max (missing) 1)", None),
        ("(abs (missing))", None),
    ],
)
def test_min_max_and_abs(assigning, formula, expression, value):
    task = assigning(expression)
    if value is None:
        with pytest.raises(InvalidPlan, match=r"needs \(missing\), which has no value"):
            validate(task, [("act",)])
    else:
        assert validate(task, [("act",)]).cost == value
        answer = Situation(task).do(("act",)).query(formula(task, f"(= (f) {expression})"))
        assert answer.holds and answer.causes[0].value == value


def test_how_they_are_held_and_written(assigning):
    domain = assigning("(* 2 (min (abs (low)) (+ (f) 1) 7))").domain
    value = domain.actions[0].effects[0].assignments[0].value
    assert value.right.left.left == Arithmetic("abs", FunctionTerm("low"), Constant(0))
    assert str(value) == "(* 2 (min (min (abs (low)) (+ (f) 1)) 7))"
    assert "2 * min(min(abs(low), f(s) + 1), 7)" in written(theory(domain))["successor_states"][0]
    assert str(Arithmetic("abs", Constant(1), Constant(2))) == "(abs (- 1 2))"


def test_a_long_maximum_stays_shallow(assigning):
    task = assigning(f"(max {' '.join(map(str, range(5000)))})")
    assert validate(task, [("act",)]).cost == 4999


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("(min (low))", "'min' takes two or more operands, but has 1"),
        ("(abs (low) 1)", "'abs' takes one operand, but has 2"),
        ("(max)", "unknown function 'max'"),
    ],
)
def test_a_wrong_number_of_operands(assigning, expression, message):
    with pytest.raises(InputError, match=message):
        assigning(expression)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("(= (max min abs) 7)", True),
        ("(= (min) 2)", True),
        ("(= (+ min 1) 3)", True),
        ("(= (max (min) (max min abs)) 7)", True),
        ("(= (abs -4) 4)", True),
        ("(abs min)", True),
        ("(abs abs)", False),
    ],
)
def test_a_domain_keeps_its_own_names(small, formula, text, holds):
    task = small(
        "(:predicates (abs ?x)) (:functions (max ?x ?y) (min))",
        "(:objects min abs) (:init (abs min) (= (max min abs) 7) (= (min) 2)) (:goal (and))",
    )
    assert Situation(task).holds(formula(task, text)) == holds
