import pytest

import planner
from planner.grounding.ground import ground
from planner.model.errors import LimitError

pytestmark = pytest.mark.uncompiled


def task(domain, objects, init, goal):
    return planner.loads(
        f"(define (domain d) {domain})",
        f"(define (problem p) (:domain d) (:objects {objects}) (:init {init}) (:goal {goal}))",
    )


def variable_sizes(grounded):
    starts = grounded.first_fact.tolist()
    return [starts[v + 1] - starts[v] for v in range(grounded.basic_count)]


ROADS = """(:predicates (at ?p) (road ?p ?q) (waved))
  (:action go :parameters (?p ?q) :precondition (and (at ?p) (road ?p ?q))
    :effect (and (not (at ?p)) (at ?q)))
  (:action wave :effect (waved))"""


def test_static_unreachable_and_irrelevant_parts_are_gone():
    roads = task(ROADS, "a b c d", "(at a) (road a b) (road b c) (road d a)", "(at c)")
    grounded = ground(roads)
    actions = [grounded.names.action(o) for o in range(grounded.operators.count)]
    assert actions == [("go", "a", "b"), ("go", "b", "c")]
    assert variable_sizes(grounded) == [3]
    assert ground(roads, keep_all_plans=True).operators.count == 3


def test_a_conjunction_of_disjunctions_is_not_multiplied_out():
    domain = """(:predicates (p ?x) (q ?x) (done))
      (:action set-p :parameters (?x) :effect (p ?x))
      (:action set-q :parameters (?x) :effect (q ?x))
      (:action finish :precondition (forall (?x) (or (p ?x) (q ?x))) :effect (done))"""
    grounded = ground(task(domain, " ".join(f"o{i}" for i in range(40)), "", "(done)"))
    assert (grounded.operators.count, len(grounded.axiom_heads)) == (81, 80)


def test_a_piece_whose_arguments_change_places_is_one_variable():
    domain = """(:predicates (left ?x ?y) (right ?x ?y))
      (:action turn :effect (forall (?x ?y) (and
        (when (left ?x ?y) (and (not (left ?x ?y)) (right ?y ?x)))
        (when (right ?x ?y) (and (not (right ?x ?y)) (left ?x ?y))))))"""
    pieces = task(domain, "a b c", "(left a b) (left a c) (left b c)", "(right a b)")
    assert variable_sizes(ground(pieces, keep_all_plans=True)) == [4, 4, 4]


def test_a_limit_during_an_explosion_names_the_action():
    domain = """(:predicates (p ?a ?b ?c ?d))
      (:action spray :parameters (?a ?b ?c ?d) :effect (p ?a ?b ?c ?d))"""
    ticks = iter(range(3))

    def tick():
        if next(ticks, None) is None:
            raise LimitError("timeout")

    with pytest.raises(LimitError) as caught:
        ground(task(domain, " ".join(f"o{i}" for i in range(200)), "", "(p o1 o2 o3 o4)"), tick)
    assert "spray" in caught.value.detail
