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


def test_overflow_is_an_error():
    with pytest.raises(UnsupportedError, match="overflow"):
        solve("(scale-up (x) 10)", "(= (x) 1)", "(< (x) 0)", search="bfs")


def test_a_weighted_metric_is_a_sum_of_costs():
    metric = "(:metric minimize (+ (* 0.5 (y)) (total-time)))"
    result = solve("(increase (x) 1) (increase (y) 3)", "(= (x) 0) (= (y) 2)", "(>= (x) 3)", metric)
    assert (result.plan.cost, result.optimal) == (Fraction(17, 2), True)


def test_a_metric_that_is_no_sum_of_costs_is_never_called_optimal():
    task = "(increase (x) 1)", "(= (x) 0)", "(>= (x) 2)", "(:metric maximize (x))"
    assert not solve(*task).optimal
    with pytest.raises(UnsupportedError, match="metric"):
        solve(*task, optimal=True)
