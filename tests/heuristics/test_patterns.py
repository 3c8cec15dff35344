"""Pattern databases under cost partitioning stay admissible however far they grow."""

import pytest

from planner.containers.arrays import Ints
from planner.containers.meter import Meter
from planner.grounding.ground import ground
from planner.heuristics.heuristic import DEAD_END
from planner.heuristics.patterns.growth import saturated_patterns
from planner.solving.options import Options
from planner.solving.solve import solve
from planner.spaces.workspace import Workspace
from tests.tasks import DOMAINS, walk
from tools.random_tasks import STRIPS, random_task
from tools.reference import explore, task_from

SEEDS = [*range(60), *[pytest.param(n, marks=pytest.mark.uncompiled) for n in range(100, 104)]]

# One goal is derived, the toll is as dear as the test likes, and the pit has no way out.
ROADS = """
(define (domain roads)
  (:requirements :adl :derived-predicates :action-costs)
  (:constants home bridge town pit)
  (:predicates (at ?p) (road ?p ?q) (paid) (arrived))
  (:functions (total-cost))
  (:derived (arrived) (and (at town) (paid)))
  (:action go :parameters (?p ?q) :precondition (and (at ?p) (road ?p ?q))
    :effect (and (not (at ?p)) (at ?q) (increase (total-cost) STEP)))
  (:action pay :precondition (at bridge) :effect (and (paid) (increase (total-cost) TOLL))))
"""
TRIP = """
(define (problem trip) (:domain roads)
  (:init (at home) (road home bridge) (road bridge town) (road home town) (road town home)
         (road home pit) (= (total-cost) 0))
  (:goal (arrived)) (:metric minimize (total-cost)))
"""


def textbook_task(name):
    problem = DOMAINS / f"{name}.pddl"
    return task_from(problem.with_name("domain.pddl").read_text(), problem.read_text())


def roads(step, toll):
    return task_from(ROADS.replace("STEP", str(step)).replace("TOLL", str(toll)), TRIP)


def paths_to_states(graph, space, state):
    paths = {0: []}
    for number, edges in enumerate(graph.edges):
        walk(state, space, paths[number])
        found = Ints()
        state.find_applicable(found)
        for operator, edge in zip(sorted(found.tolist()), edges, strict=True):
            paths.setdefault(edge.target, [*paths[number], operator])
    return [paths[number] for number in range(len(paths))]


def grown_estimates(task, graph, passes=3, spare_memory=lambda: 1e9):
    """Checks each estimate as the heuristic grows. Gives those of the last pass over the states."""
    grounded, meter = ground(task, keep_all_plans=True), Meter()
    workspace = Workspace(grounded, meter, spare_memory=spare_memory)
    space, heuristic = workspace.space, saturated_patterns(workspace, meter)
    state = space.cursor(meter)
    paths = paths_to_states(graph, space, state)
    for _ in range(passes):
        estimates = []
        for number, (path, distance) in enumerate(zip(paths, graph.distances, strict=True)):
            if number % (len(paths) // 2 + 1) == 0:
                heuristic.due = 0
            walk(state, space, path)
            value = heuristic.evaluate(state)
            estimate = None if value == DEAD_END else grounded.scale.amount(value)
            assert distance is None or (estimate is not None and 0 <= estimate <= distance)
            estimates.append(estimate)
    return estimates


@pytest.mark.parametrize("seed", SEEDS)
def test_never_above_the_true_cost(seed):
    task = task_from(*random_task(seed))
    graph = explore(task)
    assert len(grown_estimates(task, graph)) == len(graph.states)


@pytest.mark.parametrize("seed", range(10))
def test_becomes_exact_at_the_start_of_a_small_task(seed):
    task = task_from(*random_task(seed, (*STRIPS, "costs")))
    graph = explore(task)
    assert graph.distances[0] in (None, grown_estimates(task, graph, passes=5)[0])


@pytest.mark.parametrize(
    "name",
    [
        "puzzles/two-by-three",
        "monkey/bananas",
        "hanoi/three",
        pytest.param("blocks/sussman", marks=pytest.mark.uncompiled),
    ],
)
def test_variables_with_many_values_and_mutexes(name):
    task = textbook_task(name)
    graph = explore(task)
    assert grown_estimates(task, graph)[0] == graph.distances[0]


@pytest.mark.parametrize(("step", "toll"), [(1, 5), (0, 5), (0, 0), (0.25, 1.5)])
def test_sees_a_derived_goal_and_a_dead_end(step, toll):
    task = roads(step, toll)
    graph = explore(task)
    assert None in graph.distances
    assert grown_estimates(task, graph) == graph.distances


def test_huge_costs_are_rounded_down():
    task = roads(3, 10**11)
    assert 0.999 * 10**11 < grown_estimates(task, explore(task))[0] <= 10**11 + 6


def test_keeps_what_it_has_when_memory_is_short():
    task = textbook_task("hanoi/three")
    assert grown_estimates(task, explore(task), passes=8, spare_memory=lambda: 0)[0] == 7


def test_solves_the_fifteen_puzzle():
    options = Options(search="astar", heuristic="scp", optimal=True)
    result = solve(textbook_task("puzzles/fifteen"), options)
    assert (result.plan.cost, result.optimal) == (35, True)
    assert result.statistics["expanded"] < 1_000_000
