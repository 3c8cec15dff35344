from fractions import Fraction

import pytest

import planner
from planner.model.errors import UnsupportedError

pytestmark = pytest.mark.uncompiled


def solve(effect, init, goal, metric="", **options):
    task = planner.loads(
        f"(define (domain d) (:functions (x) (y)) (:action act :effect (and {effect})))",
        f"(define (problem p) (:domain d) (:init {init}) (:goal {goal}) {metric})",
    )
    return planner.solve(task, **options)


@pytest.mark.parametrize(
    ("effect", "init", "goal", "length"),
    [
        ("(increase (x) 0.2)", "(= (x) 0.1)", "(= (x) 0.3)", 1),
        ("(scale-down (x) 3)", "(= (x) -1)", "(= (* 27 (x)) -1)", 3),
        ("(assign (x) (y)) (assign (y) (x))", "(= (x) 1) (= (y) 2)", "(> (x) (y))", 1),
        ("(increase (x) 1) (increase (x) 2)", "(= (x) 0)", "(= (x) 6)", 2),
        ("(scale-up (x) -1000)", "(= (x) 1)", "(< (x) -100000000000000)", 5),
        ("(assign (x) 0)", "", "(not (> (x) 0))", 1),
    ],
)
def test_arithmetic_is_exact_and_reads_the_old_state(effect, init, goal, length):
    assert len(solve(effect, init, goal, optimal=True).plan) == length


@pytest.mark.parametrize("effect", ["(increase (x) 1)", "(assign (x) (/ 1 (y)))"])
def test_an_undefined_result_keeps_the_action_from_applying(effect):
    assert solve(effect, "(= (y) 0)", "(>= (x) 0)").status == "unsolvable"


@pytest.mark.parametrize(
    ("effect", "init", "goal", "length"),
    [
        ("(scale-up (x) 1.05)", "(= (x) 100)", "(>= (x) 1000)", 48),
        ("(scale-up (x) 0.9) (increase (y) (x))", "(= (x) 1) (= (y) 0)", "(> (y) 9.999)", 88),
        ("(scale-up (x) 1000)", "(= (x) 1)", "(= (x) 1e60)", 20),
        ("(scale-down (x) 10)", "(= (x) 1e30)", "(= (x) 1e-30)", 60),  # Big, small, and big again.
        ("(increase (x) 1e-40)", "(= (x) 1)", "(> (x) 1)", 1),  # No float tells these apart.
        ("(increase (x) 1)", "(= (x) 4611686018427387900)", "(= (x) 4611686018427387906)", 6),
        ("(decrease (x) 1)", "(= (x) -4599999999999999998)", "(< (x) -4.6e18)", 3),
        ("(increase (x) (/ 1 (y))) (increase (y) 1)", "(= (x) 0) (= (y) 1)", "(>= (x) 5)", 83),
        ("(assign (x) (min (* 2 (x)) 1e25))", "(= (x) 1)", "(= (x) 1e25)", 84),
        ("(assign (x) (max (- (x) 3) 0))", "(= (x) 7)", "(= (x) 0)", 3),
        ("(decrease (x) 1)", "(= (x) 1) (= (y) -5)", "(< (abs (- (x) (y))) 2.5)", 4),
    ],
)
@pytest.mark.parametrize("options", [{}, {"search": "bfs"}])
def test_numbers_may_outgrow_a_machine_word(effect, init, goal, length, options):
    assert len(solve(effect, init, goal, **options).plan) == length


def test_equal_big_numbers_are_one_state():
    result = solve("(assign (x) (- 1e30 (x)))", "(= (x) 0.1)", "(= (x) 0)", search="bfs")
    assert (result.status, result.statistics["expanded"]) == ("unsolvable", 2)


def test_a_number_past_the_limit_is_refused_with_its_place():
    with pytest.raises(UnsupportedError, match=r":1:67: error: \(act\) makes \(x\) a number"):
        solve("(scale-up (x) (x))", "(= (x) 3)", "(= (x) 0)", search="bfs")
    with pytest.raises(UnsupportedError, match=r":1:81: error: this expression needs a number"):
        solve(f"(increase (x) (* {'1e100 ' * 300}))", "(= (x) 3)", "(= (x) 0)")


def test_a_fraction_may_be_an_initial_value():
    assert len(solve("(increase (x) (y))", "(= (x) 0) (= (y) (/ 1 3))", "(= (x) 1)").plan) == 3


def test_a_weighted_metric_is_a_sum_of_costs():
    metric = "(:metric minimize (+ (* 0.5 (y)) (total-time)))"
    result = solve("(increase (x) 1) (increase (y) 3)", "(= (x) 0) (= (y) 2)", "(>= (x) 3)", metric)
    assert (result.plan.cost, result.optimal) == (Fraction(17, 2), True)
