"""Each generator must take the task to itself, and like objects must be seen to be alike."""

import pytest

from planner.analysis.symmetries import find_symmetries
from planner.containers.meter import Meter
from planner.grounding.ground import ground
from tools.reference import task_from

pytestmark = pytest.mark.uncompiled

DOMAIN = """(define (domain lamps) (:predicates (wired ?x) (lit ?x) (dark ?x) (live))
  (:functions (total-cost) (price ?x))
  (:derived (dark ?x) (not (lit ?x)))
  (:action power :effect (live))
  (:action wire :parameters (?x) :effect (and (wired ?x) (increase (total-cost) (price ?x))))
  (:action light :parameters (?x) :precondition (and (wired ?x) (dark ?x))
    :effect (when (live) (lit ?x))))"""


def lamps(prices, wanted):
    values = " ".join(f"(= (price {lamp}) {n})" for lamp, n in zip("abcd", prices, strict=True))
    problem = f"""(define (problem p) (:domain lamps) (:objects a b c d) (:init {values})
      (:goal (and {" ".join(f"(lit {lamp})" for lamp in wanted)})) (:metric minimize (total-cost)))
    """
    return ground(task_from(DOMAIN, problem), keep_all_plans=True)


def image_of(task, images):
    def mapped(facts):
        return frozenset(images[fact] for fact in facts)

    operators = task.operators
    effects = list(
        zip(
            map(mapped, operators.conditions),
            map(mapped, operators.conditional_effects),
            strict=True,
        )
    )
    actions = {
        (
            mapped(operators.preconditions[operator]),
            mapped(operators.effects[operator]),
            frozenset(effects[effect] for effect in operators.conditionals[operator]),
            operators.costs[operator],
        )
        for operator in range(operators.count)
    }
    axioms = {
        (mapped(body), images[head])
        for body, head in zip(task.axiom_bodies, task.axiom_heads, strict=True)
    }
    return mapped(task.goal), set(map(mapped, task.facts_of)), actions, axioms


@pytest.mark.parametrize(
    ("prices", "wanted", "order"),
    [
        ((1, 1, 1, 1), "abcd", 24),
        ((1, 1, 1, 1), "abc", 6),
        ((1, 1, 2, 2), "abcd", 4),
        ((1, 2, 1, 2), "ab", 1),
    ],
)
def test_generates_the_permutations_that_keep_costs_and_goal(prices, wanted, order):
    task = lamps(prices, wanted)
    generators = list(find_symmetries(task, Meter(), float("inf")))
    group = [tuple(range(task.fact_count))]
    for known in group:
        assert image_of(task, known) == image_of(task, group[0])
        group += {tuple(generator[fact] for fact in known) for generator in generators} - {*group}
    assert len(group) == order
