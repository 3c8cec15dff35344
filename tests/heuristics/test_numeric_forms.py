"""Estimates and searches that see how far a comparison is from holding."""

import pytest

import planner
from planner.solving.tables import HEURISTICS, PARTS
from tests.tasks import prepared

COUNTER = """(define (domain d) (:functions (x) (idle))
  (:action up :effect (increase (x) 1)) (:action down :effect (decrease (x) 1))
  (:action fidget :precondition (>= (idle) 0) :effect (increase (idle) 1)))"""
THROTTLE = """(define (domain d) (:functions (x) (speed))
  (:action go :effect (increase (x) (speed)))
  (:action faster :precondition (< (speed) 4) :effect (increase (speed) 1)))"""


def task(domain, goal):
    other = "idle" if "idle" in domain else "speed"
    init = f"(:init (= (x) 0) (= ({other}) 0))"
    return planner.loads(domain, f"(define (problem p) (:domain d) {init} (:goal {goal}))")


def estimate(task, name):
    run = prepared(task)
    return HEURISTICS[name].build(run.workspace, run.meter).evaluate(run.problem.cursor(run.meter))


@pytest.mark.uncompiled
@pytest.mark.parametrize("goal", ["(>= (x) 500)", "(= (x) -500)", "(> (* 2 (x)) 999)"])
@pytest.mark.parametrize("name", ["lmcut", "ff", "hadd", "landmarks"])
def test_a_goal_500_steps_away(name, goal):
    assert estimate(task(COUNTER, goal), name) == 500


def test_lmcut_takes_a_change_that_depends_on_the_state_at_its_most():
    assert estimate(task(THROTTLE, "(>= (x) 400)"), "lmcut") == 100


@pytest.mark.uncompiled
def test_width_search_goes_on_for_as_long_as_a_comparison_comes_nearer():
    result = planner.solve(task(COUNTER, "(>= (x) 30)"), search="bfws")
    assert (len(result.plan), result.statistics["expanded"]) == (30, 30)


def test_lookahead_repeats_an_action_with_no_estimate_between():
    result = planner.solve(task(COUNTER, "(>= (x) 5000)"), search="yahsp")
    assert (len(result.plan), result.statistics["evaluated"]) == (5000, 1)


@pytest.mark.uncompiled
def test_a_poorer_state_is_dropped_for_a_richer_one():
    """Each of twelve days may be spent in two ways. Only the better is ever worth following."""
    days = " ".join(f"d{n}" for n in range(13))
    init = " ".join(f"(next d{n} d{n + 1}) (= (wage d{n}) {2**n})" for n in range(12))
    run = prepared(
        planner.loads(
            """(define (domain d) (:predicates (today ?d) (next ?d ?e))
                 (:functions (cash) (wage ?d))
                 (:action work :parameters (?d ?e) :precondition (and (today ?d) (next ?d ?e))
                   :effect (and (not (today ?d)) (today ?e) (increase (cash) (wage ?d))))
                 (:action shop :parameters (?d ?e) :precondition (and (today ?d) (next ?d ?e))
                   :effect (and (not (today ?d)) (today ?e) (decrease (cash) (wage ?d)))))""",
            f"""(define (problem p) (:domain d) (:objects {days})
                  (:init (today d0) (= (cash) 0) {init}) (:goal (>= (cash) 4095)))""",
        )
    )
    run.try_all(PARTS["undominated"](run))
    assert len(run.bounds.best) == 12 and run.monitor.counts["expanded"] < 40
