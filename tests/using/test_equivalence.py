"""`diff`, against a brute force on the interpreter."""

from itertools import islice

import pytest

import planner
from tests.tasks import DOMAINS
from tools.random_changes import mutants, steps_to_difference

SMALL = ("blocks/sussman", "hanoi/three", "monkey/bananas", "jugs/four-three")
WALK = """(define (domain walk) (:predicates (at ?x) (road ?x ?y) {note}) (:functions (total-cost))
  (:action go :parameters (?{a} ?b) :precondition (and (road ?{a} ?b) (at ?{a}))
    :effect (and (not (at ?{a})) (at ?b) {note} (increase (total-cost) {cost}))) {more})"""
RING = """(define (problem ring) (:domain walk) (:objects x y z)
  (:init (at x) (road x y) (road y z) (road z x)) (:goal (at z)) (:metric minimize (total-cost)))"""


def walk(a="a", cost=1, note="", more=""):
    return planner.loads(WALK.format(a=a, cost=cost, note=note, more=more), RING)


def check_mutants(name, count, seed=0, most_depth=30):
    """Gives how many of them differ."""
    problem = DOMAINS / f"{name}.pddl"
    texts = problem.with_name("domain.pddl").read_text(), problem.read_text()
    task, different = planner.loads(*texts), 0
    for mutant in islice(mutants(*texts, seed), count):
        found = planner.diff(task, mutant)
        length = len(found.actions) if found.status == "different" else None
        assert length == steps_to_difference(task, mutant, most_depth)
        for one in (task, mutant):
            one.initial.do(found.steps)
        different += length is not None
    return different


@pytest.mark.parametrize("name", SMALL)
def test_one_token_changes_agree_with_the_brute_force(name):
    assert check_mutants(name, 12) > 3


def test_other_names_for_parameters_take_no_search():
    assert planner.diff(walk(), walk(a="from")) == planner.Difference("same")


def test_a_predicate_of_one_domain_alone_is_no_difference_and_costs_do_not_make_states():
    assert planner.diff(walk(), walk(note="(moved)")) == planner.Difference("same", state_count=4)


def test_another_cost_is_a_difference():
    found = planner.diff(walk(), walk(cost=2))
    assert found.steps == ["(go x y)"]
    assert found.reasons == ("(total-cost) is 1 in the first, but 2 in the second",)


def test_a_constraint_of_one_domain_forbids_a_step():
    found = planner.diff(walk(), walk(more="(:constraints (forall (?x) (at-most-once (at ?x))))"))
    assert len(found.steps) == 2
    assert "(go z x) can be done in the first, but not in the second: it breaks" in found.reasons[0]


def test_states_without_end_meet_the_limit():
    text = """(define (domain d) (:functions (n))
      (:action up :precondition (>= (n) {}) :effect (increase (n) 1)))"""
    problem = "(define (problem p) (:domain d) (:init (= (n) 0)) (:goal (< (n) 0)))"
    tasks = [planner.loads(text.format(least), problem) for least in (0, -1)]
    found = planner.diff(*tasks, time_limit=0.2)
    assert found.status == "timeout"
    assert "they agree after every sequence of fewer than" in found.reasons[0]
