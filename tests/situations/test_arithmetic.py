"""Numbers, from the text of a task to its values and its messages."""

import sys
from fractions import Fraction
from random import Random

import pytest

from planner.api.situations import Situation
from planner.model.errors import InputError, UnsupportedError
from planner.model.formulas import MOST_BITS, Arithmetic, Constant, FunctionTerm, fits, number_text
from planner.situations.axioms import theory
from planner.situations.interpreter import Interpreter
from planner.situations.notation import written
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
def test_min_max_and_abs(assigning, expression, value):
    task = assigning(expression)
    if value is None:
        with pytest.raises(InvalidPlan, match=r"needs \(missing\), which has no value"):
            validate(task, [("act",)])
    else:
        assert validate(task, [("act",)]).cost == value
        answer = Situation(Interpreter(task)).do("(act)").query(f"(= (f) {expression})")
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
def test_a_domain_keeps_its_own_names(small, text, holds):
    task = small(
        "(:predicates (abs ?x)) (:functions (max ?x ?y) (min))",
        "(:objects min abs) (:init (abs min) (= (max min abs) 7) (= (min) 2)) (:goal (and))",
    )
    assert Situation(Interpreter(task)).holds(text) == holds


def test_what_fits():
    largest = 2**MOST_BITS - 1
    assert all(map(fits, [0, largest, -largest, Fraction(largest - 1, largest)]))
    assert not any(map(fits, [largest + 1, -largest - 1, Fraction(1, largest + 1)]))


@pytest.fixture
def squaring(small):
    """Fifteen steps of `square` take (f a) to 2 ** 2 ** 15, whose square is just too large."""
    return small(
        """(:functions (f ?x) (g))
        (:action square :parameters (?x) :effect (scale-up (f ?x) (f ?x)))
        (:action note :parameters (?x) :effect (assign (g) (- (* (f ?x) (f ?x)) 1)))
        (:action look :parameters (?x) :precondition (> (* (f ?x) (f ?x)) 0))""",
        "(:objects a) (:init (= (f a) 2)) (:goal (and))",
    )


@pytest.mark.parametrize(
    ("name", "origin", "line"),
    [("square", "for (f a)", 2), ("note", "for (g)", 3), ("look", "from (f a)", 4)],
)
def test_a_step_past_the_limit_is_refused_with_its_fluent_and_line(squaring, name, origin, line):
    before, last = [("square", "a")] * 15, (name, "a")
    situation = Situation(Interpreter(squaring)).do("(square a)" * 15)
    assert situation.state.values["f", "a"] == 2**2**15
    for attempt in (
        lambda: validate(squaring, [*before, last]),
        lambda: situation.do(f"({name} a)"),
        lambda: situation.poss(f"({name} a)"),
    ):
        with pytest.raises(UnsupportedError) as refusal:
            attempt()
        (error,) = refusal.value.diagnostics
        assert error.place.line == line
        assert error.message == (
            f"in the step ({name} a), a number computed {origin} "
            "passes the limit of 65536 binary digits"
        )


def test_a_query_past_the_limit_is_refused(squaring):
    situation = Situation(Interpreter(squaring)).do("(square a)" * 15)
    with pytest.raises(UnsupportedError, match=r"<formula>:1:4: .* computed from \(f a\)"):
        situation.query("(> (* (f ?x) (f ?x)) 0)")


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (0, "0"),
        (-120, "-120"),
        (Fraction(-1, 4), "-0.25"),
        (Fraction(1001, 10), "100.1"),
        (Fraction(1, 625), "0.0016"),
        (Fraction(-2, 3), "(/ -2 3)"),
        (Fraction(1, 30), "(/ 1 30)"),
    ],
)
def test_number_text(number, text):
    assert number_text(number) == text


@pytest.fixture
def digit_limit():
    """Sets Python's limit on the digits of an integer that it prints or reads, for one test."""
    usual = sys.get_int_max_str_digits()
    yield sys.set_int_max_str_digits
    sys.set_int_max_str_digits(usual)


def test_the_longest_numbers_print_exactly_under_the_strictest_digit_limit(digit_limit):
    random = Random(0)
    numbers = [2**MOST_BITS - 1, -(10**5000), Fraction(1, 2 ** (MOST_BITS - 1))]
    numbers += [Fraction(random.getrandbits(9000), base**2500) for base in (2, 3, 5, 20, 50)]
    numbers += [Fraction(1, 5**power) for power in range(1, 200)]
    digit_limit(640)
    texts = list(map(number_text, numbers))
    assert sys.get_int_max_str_digits() == 640
    digit_limit(0)
    assert [Fraction(text.strip("(/ )").replace(" ", "/")) for text in texts] == numbers
    assert sum(text.startswith("(") for text in texts) == 1
