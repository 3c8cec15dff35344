"""The lifted space means what the interpreter says, and the loops that take any space run on it."""

import pytest

import planner
from planner.containers.arrays import Ints, ints
from planner.containers.meter import Meter
from planner.heuristics.heuristic import Heuristic
from planner.lifted.backchaining import Backchainer
from planner.lifted.estimates import LeastStep, LiftedGoalCount, NovelGoalCount
from planner.lifted.relaxed_plans import LiftedFF
from planner.lifted.space import LiftedSpace
from planner.search.eager import EagerSearch
from planner.search.hill_climbing import HillClimbing
from planner.search.lazy import LazySearch
from planner.search.rerooting import RerootingSearch
from planner.search.search import EXHAUSTED, FOUND, UNBOUNDED
from planner.situations.validation import validate
from tests.tasks import bundled
from tools.differential import best_cost
from tools.random_tasks import odd_task

SEEDS = [*range(40), *[pytest.param(n, marks=pytest.mark.uncompiled) for n in range(40, 43)]]


def ff(space):
    return LiftedFF(Backchainer(space), space.goal, 10**6)


LOOPS = [
    lambda space, *given: EagerSearch(*given, NovelGoalCount(space, space.goal, Ints())),
    lambda space, *given: LazySearch(*given, ff(space)),
    lambda space, *given: HillClimbing(*given, Heuristic(), enforced=True),
    lambda space, *given: RerootingSearch(*given, LiftedGoalCount(space)),
]


def successors(space, cursor):
    operators = Ints()
    cursor.find_applicable(operators)
    for operator in operators.tolist():
        cursor.apply(operator)
        yield space.action(operator), tuple(cursor.child)


def check_states_and_steps(case):
    """It may leave out a step that has the same effects as another."""
    meter = Meter()
    space = LiftedSpace(case.task, meter)
    cursor, packed = space.problem().cursor(meter), {0: tuple(space.initial)}
    for state, edges in enumerate(case.graph.edges):
        cursor.load(ints(packed[state]))
        assert cursor.satisfies(space.goal) == (state in case.graph.goals)
        targets, reached = {edge.action: edge.target for edge in edges}, set()
        for action, child in successors(space, cursor):
            assert packed.setdefault(targets[action], child) == child
            reached.add(targets[action])
        assert reached == set(targets.values())
    assert len(set(packed.values())) == len(case.graph.states)


def check_loops_without_twins(case):
    for loop in LOOPS:
        meter = Meter()
        space = LiftedSpace(case.task, meter, skips_twins=True)
        search = loop(space, space.problem(), meter)
        assert search.advance(UNBOUNDED) == (FOUND if case.graph.goals else EXHAUSTED)
        if case.graph.goals:
            validate(case.task, map(space.action, search.plan))


def check_least_cost(case):
    meter = Meter()
    space = LiftedSpace(case.task, meter)
    search = EagerSearch(space.problem(), meter, LeastStep(space))
    assert search.advance(UNBOUNDED) == (FOUND if case.graph.goals else EXHAUSTED)
    if space.has_exact_costs and best_cost(case) is not None:
        assert validate(case.task, map(space.action, search.plan)).cost == best_cost(case)


@pytest.mark.parametrize("seed", SEEDS)
def test_against_the_interpreter(seed):
    case = odd_task(seed)
    check_states_and_steps(case)
    check_loops_without_twins(case)
    check_least_cost(case)


PAIRS = """(define (domain pairs) (:predicates (free ?x) (red ?x) (paired ?x ?y) (done))
  (:action pair :parameters (?x ?y) :precondition (and (free ?x) (free ?y))
    :effect (and (not (free ?x)) (not (free ?y)) (paired ?x ?y))))"""


@pytest.mark.parametrize(
    ("facts", "goal", "count"),
    [("", "(done)", 2), ("(red o3)", "(done)", 5), ("", "(paired o1 o2)", 10)],
)
def test_of_interchangeable_objects_it_binds_one(facts, goal, count):
    """A variable may take what another has taken, or one more of each kind of object."""
    names = [f"o{number}" for number in range(100)]
    problem = f"""(define (problem p) (:domain pairs) (:objects {" ".join(names)})
      (:init {facts} {" ".join(f"(free {name})" for name in names)}) (:goal {goal}))"""
    meter = Meter()
    space = LiftedSpace(planner.loads(PAIRS, problem), meter, skips_twins=True)
    assert len(list(successors(space, space.problem().cursor(meter)))) == count


def test_ff_counts_the_relaxed_plan_and_prefers_its_first_steps():
    meter = Meter()
    space = LiftedSpace(bundled("blocks/sussman"), meter, skips_twins=True)
    heuristic = ff(space)
    assert heuristic.evaluate(space.problem().cursor(meter)) == 5
    assert set(map(space.action, heuristic.preferred)) == {("unstack", "c", "a"), ("pick-up", "b")}
