import pytest

import planner
from planner.containers.arrays import Ints
from planner.solving.tables import HEURISTICS
from tests.tasks import prepared, walk
from tools.random_tasks import random_task
from tools.reference import explore, task_from

SEEDS = [*range(60), *[pytest.param(n, marks=pytest.mark.uncompiled) for n in range(60, 66)]]


@pytest.mark.parametrize("seed", SEEDS)
def test_dead_ends_are_true_and_admissible_estimates_are_never_too_high(seed):
    task = task_from(*random_task(seed))
    graph, run = explore(task), prepared(task, keep_all_plans=True)
    costs, paths, applicable = graph.distances, {0: []}, Ints()
    heuristics = {name: row.build(run.workspace, run.meter) for name, row in HEURISTICS.items()}
    cursor = run.problem.cursor(run.meter)
    for state, edges in enumerate(graph.edges):
        walk(cursor, run.workspace.space, paths[state])
        for name, heuristic in heuristics.items():
            estimate = heuristic.evaluate(cursor)
            assert heuristic.admissible == HEURISTICS[name].admissible
            if costs[state] is not None:
                assert estimate >= 0, name
                assert not heuristic.admissible or run.scale.amount(estimate) <= costs[state], name
                assert estimate == 0 or state not in graph.goals, name
        cursor.find_applicable(applicable)
        for operator, edge in zip(sorted(applicable.tolist()), edges, strict=True):
            paths.setdefault(edge.target, [*paths[state], operator])


ERRANDS = """
(define (domain errands) (:predicates (out) (bread) (milk)) (:functions (total-cost))
  (:action leave :effect (and (out) (increase (total-cost) {leave})))
  (:action bakery :precondition (out) :effect (and (bread) (increase (total-cost) 2)))
  (:action dairy :precondition (out) :effect (and (milk) (increase (total-cost) 3))))"""
SHOPPING = """
(define (problem p) (:domain errands) (:init) (:goal (and (bread) (milk)))
  (:metric minimize (total-cost)))"""


def first_estimate(run, name):
    return HEURISTICS[name].build(run.workspace, run.meter).evaluate(run.problem.cursor(run.meter))


@pytest.mark.parametrize("leave", [10, 100_000])
def test_values_worked_out_by_hand(leave):
    run = prepared(planner.loads(ERRANDS.format(leave=leave), SHOPPING), keep_all_plans=True)
    expected = {"blind": 0, "goal-count": 2, "landmarks": 3, "hmax": leave + 3}
    expected |= {"hadd": 2 * leave + 5, "ff": leave + 5, "lmcut": leave + 5}
    assert {n: first_estimate(run, n) for n in expected} == expected


def test_ff_counts_how_often_a_numeric_action_must_be_repeated():
    task = planner.loads(
        """(define (domain d) (:functions (x))
             (:action up :effect (increase (x) 3)) (:action down :effect (decrease (x) 50)))""",
        "(define (problem p) (:domain d) (:init (= (x) 0)) (:goal (>= (x) 20)))",
    )
    run = prepared(task, keep_all_plans=True)
    assert first_estimate(run, "ff") == 7
