"""Factoring the rules changes no value of h-max or h-add, and FF still gives a relaxed plan."""

from itertools import pairwise
from random import Random

import pytest

from planner.containers.arrays import Ints
from planner.heuristics.additive import ff, hadd, hmax
from tests.lifted.huge import named, task
from tests.tasks import prepared

DOMAIN = """(:types spot box level hand)
  (:predicates (van ?p) (at ?x ?p) (in ?x) (road ?p ?q) (room ?n) (less ?m ?n) (free ?h))
  (:functions (total-cost) (wage ?h - hand))
  (:action drive :parameters (?p ?q - spot) :precondition (and (van ?p) (road ?p ?q))
    :effect (and (not (van ?p)) (van ?q) (increase (total-cost) 3)))
  (:action hire :parameters (?h - hand)
    :effect (and (free ?h) (increase (total-cost) (wage ?h))))
  (:action load :parameters (?x - box ?p - spot ?m ?n - level ?h - hand)
    :precondition (and (van ?p) (at ?x ?p) (room ?n) (less ?m ?n) (free ?h))
    :effect (and (not (at ?x ?p)) (in ?x) (not (room ?n)) (room ?m) (not (free ?h))
                 (increase (total-cost) 1)))
  (:action unload :parameters (?x - box ?p - spot ?m ?n - level)
    :precondition (and (van ?p) (in ?x) (room ?m) (less ?m ?n))
    :effect (and (not (in ?x)) (at ?x ?p) (not (room ?m)) (room ?n) (increase (total-cost) 1)))"""


def removals():
    spots, boxes, levels, hands = named("p", 4), named("x", 3), named("n", 5), named("h", 3)
    init = [f"(road {p} {q}) (road {q} {p})" for p, q in pairwise(spots)]
    init += [f"(less {m} {n})" for m, n in pairwise(levels)]
    init += [f"(at x{n} p{n}) (= (wage h{n}) {5 - n})" for n in range(3)]
    objects = [*spots, "- spot", *boxes, "- box", *levels, "- level", *hands, "- hand"]
    goals = [f"(at {box} p3)" for box in boxes]
    return task(
        DOMAIN, objects, [*init, "(van p1) (room n4)"], goals, "(:metric minimize (total-cost))"
    )


def states(run):
    random, state, applicable = Random(3), run.workspace.start_cursor(run.meter), Ints()
    for _ in range(60):
        yield state
        state.find_applicable(applicable)
        state.step(random.choice(applicable.tolist()))


@pytest.mark.uncompiled
@pytest.mark.parametrize("build", [hmax, hadd])
def test_the_values_are_the_same(build):
    run = prepared(removals())
    plain, factored = build(run.workspace, run.meter), build(run.workspace, run.meter)
    factored.factor(run.meter)
    assert 2 * factored.rules.size < plain.rules.size
    for state in states(run):
        assert factored.evaluate(state) == plain.evaluate(state)


def test_the_relaxed_plan_has_real_operators_that_reach_the_goal():
    run = prepared(removals())
    heuristic, operators = ff(run.workspace, run.meter), run.task.operators
    heuristic.factor(run.meter)
    for state in states(run):
        estimate = heuristic.evaluate(state)
        plan = [heuristic.unary.operator_of[unary] for unary in heuristic.plan]
        reached = set(state.values)
        for operator in plan * len(plan):
            if reached.issuperset(operators.preconditions[operator]):
                reached.update(operators.effects[operator])
        assert reached.issuperset(run.task.goal)
        assert estimate == sum(operators.costs[operator] for operator in plan)
        assert all(map(state.is_applicable, heuristic.preferred))
