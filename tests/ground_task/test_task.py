import sys

import pytest

import planner
from planner.containers.arrays import ints
from planner.grounding.ground import ground

DOMAIN = """(define (domain tank) (:predicates (open) (wet)) (:functions (level))
  (:action turn :effect (open))
  (:action fill :effect (and (increase (level) 2) (when (open) (wet)))))"""
PROBLEM = """(define (problem p) (:domain tank)
  (:init (= (level) 1)) (:goal (and (wet) (> (level) 4))))"""


@pytest.fixture
def task():
    return ground(planner.loads(DOMAIN, PROBLEM))


@pytest.mark.skipif("--uncompiled" in sys.argv, reason="only compiled classes refuse it")
def test_no_field_can_be_set(task):
    for part in (task, task.operators, task.numerics):
        for name in [name for name in dir(part) if not name.startswith("_")]:
            with pytest.raises(AttributeError):
                setattr(part, name, getattr(part, name))


@pytest.mark.uncompiled
def test_a_copy_shares_all_that_is_not_replaced(task):
    copy = task.replace(goal=ints([0]), numerics=task.numerics.replace(initial=[5]))
    assert (copy.goal.tolist(), copy.numerics.initial) == ([0], [5])
    assert (len(task.goal), task.numerics.initial) == (2, [1])
    assert copy.operators is task.operators
    assert copy.numerics.big_numbers is task.numerics.big_numbers
    with pytest.raises(TypeError):
        task.replace(gaol=task.goal)


@pytest.mark.uncompiled
def test_facts_and_conditional_effects_are_numbered_in_order(task):
    assert [fact for facts in task.facts_of for fact in facts] == list(range(task.fact_count))
    assert all(fact in task.facts_of[task.variable_of[fact]] for fact in range(task.fact_count))
    assert list(task.operators.conditionals) == [[], [0, 1]]
    assert task.operators.owners().tolist() == [1, 1]
