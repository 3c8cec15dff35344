"""What is proved from repeats and counts, against the interpreter's distances in every state."""

import pytest

import planner
from planner.containers.arrays import Ints
from planner.counting.potential_cut import PotentialCut
from planner.counting.potentials import checked_potential
from planner.counting.program import CountingProgram
from planner.heuristics.lmcut import lmcut
from planner.runtime.finishing import finish
from planner.search.eager import EagerSearch
from planner.transforms.finite_slots import with_finite_slots
from tests.tasks import prepared, walk
from tools.random_stocks import stock_task
from tools.reference import explore, task_from

SEEDS = [*range(80), *[pytest.param(n, marks=pytest.mark.uncompiled) for n in (80, 81, 82, 83)]]
MOST_STATES = 150


def states_of(run, graph):
    """A cursor on each of the first states, with its distance to the goal."""
    cursor, paths, applicable = run.problem.cursor(run.meter), {0: []}, Ints()
    for state, edges in enumerate(graph.edges[:MOST_STATES]):
        walk(cursor, run.workspace.space, paths[state])
        cursor.find_applicable(applicable)
        for operator, edge in zip(sorted(applicable.tolist()), edges, strict=True):
            paths.setdefault(edge.target, [*paths[state], operator])
        yield cursor, graph.distances[state]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_estimate_is_above_the_cost_that_is_left(seed):
    task = task_from(*stock_task(seed))
    graph, run = explore(task), prepared(task, keep_all_plans=True)
    program, cut = CountingProgram(run.task, run.meter), lmcut(run.workspace, run.meter)
    both, potentials = PotentialCut(lmcut(run.workspace, run.meter)), []
    for cursor, _ in states_of(run, graph):
        if len(potentials) < 5 and (found := finish(program.potential(cursor, above=0))):
            potentials.append(found)
            both.add(found)
    for cursor, distance in states_of(run, graph):
        if distance is not None:
            bounds = [potential.bound(cursor) for potential in potentials]
            for estimate in (cut.evaluate(cursor), both.evaluate(cursor), *bounds):
                assert 0 <= run.scale.amount(estimate) <= distance


@pytest.mark.parametrize("seed", SEEDS)
def test_slots_that_become_variables_keep_the_cheapest_plan(seed):
    task = task_from(*stock_task(seed))
    run, best = prepared(task), explore(task).optimal_cost
    finite = with_finite_slots(run.task, run.meter) if run.task.goal_reachable else None
    if finite:
        run = run.replace(workspace=run.workspace.after(finite.task, finite.restore, run.meter))
    if run.task.goal_reachable:
        run.try_all(run.follow(EagerSearch(run.problem, run.meter)))
    assert run.bounds.best_value() == best


MILL = """(define (domain mill) (:functions (grain) (flour) (total-cost))
  (:action reap :effect (and (increase (grain) 2) (increase (total-cost) 3)))
  (:action grind :precondition (>= (grain) 3)
    :effect (and (decrease (grain) 3) (increase (flour) 1) (increase (total-cost) 1))))"""
ORDER = """(define (problem p) (:domain mill) (:init (= (grain) 0) (= (flour) 0))
  (:goal (>= (flour) 400)) (:metric minimize (total-cost)))"""


def test_counts_see_the_stock_that_the_relaxation_does_not():
    run = prepared(planner.loads(MILL, ORDER))
    start, program = run.problem.cursor(run.meter), CountingProgram(run.task, run.meter)
    assert lmcut(run.workspace, run.meter).evaluate(start) == 405
    assert finish(program.potential(start, above=0)).bound(start) == 600 * 3 + 400
    assert finish(program.counts(start, [3.0, 1.0])) == {0: 600, 1: 400}
    result = planner.solve(planner.loads(MILL, ORDER), optimal=True)
    assert (result.plan.cost, result.optimal) == (2200, True)


def test_prices_that_are_too_high_are_never_believed():
    run = prepared(planner.loads(MILL, ORDER))
    start, equation = run.problem.cursor(run.meter), CountingProgram(run.task, run.meter).equation
    for row in range(equation.row_count):
        duals = [1000.0 if other == row else 1.7 for other in range(equation.row_count)]
        assert checked_potential(equation, duals).bound(start) <= 2200


def test_a_bounded_counter_becomes_a_variable_and_an_unbounded_one_does_not():
    assert with_finite_slots((run := prepared(planner.loads(MILL, ORDER))).task, run.meter) is None
    small = MILL.replace("reap", "reap :precondition (< (grain) 4)")
    run = prepared(planner.loads(small, ORDER))
    finite = with_finite_slots(run.task, run.meter).task
    assert [len(finite.facts_of[v]) for v in range(finite.basic_count)] == [6]
