"""Pattern databases under cost partitioning stay admissible however far they grow."""

import pytest

from planner.containers.arrays import Ints, ints
from planner.containers.meter import Meter
from planner.grounding.ground import ground
from planner.heuristics.heuristic import DEAD_END
from planner.heuristics.patterns.growth import saturated_patterns
from planner.states.state import Space, State
from tools.random_tasks import random_task
from tools.reference import explore, task_from

SEEDS = [*range(100), *[pytest.param(n, marks=pytest.mark.uncompiled) for n in range(100, 106)]]


def paths_to_states(graph, state):
    paths = {0: []}
    for number, edges in enumerate(graph.edges):
        state.cost_of_plan(ints(paths[number]))
        found = Ints()
        state.find_applicable(found)
        for operator, edge in zip(sorted(found.tolist()), edges, strict=True):
            paths.setdefault(edge.target, [*paths[number], operator])
    return [ints(paths[number]) for number in range(len(paths))]


def estimates_as_it_grows(task, graph, passes=3, spare_memory=lambda: 1e9):
    """Per pass over all states, their estimates in the task's own terms, or None."""
    grounded, meter = ground(task, keep_all_plans=True), Meter()
    space = Space(grounded, meter)
    state, heuristic = State(space, meter), saturated_patterns(space, meter, spare_memory)
    paths = paths_to_states(graph, state)
    for _ in range(passes):
        estimates = []
        for number, path in enumerate(paths):
            if number % (len(paths) // 2 + 1) == 0:
                heuristic.due = 0
            state.cost_of_plan(path)
            estimate = heuristic(state)
            estimates.append(None if estimate == DEAD_END else grounded.scale.amount(estimate))
        yield estimates


@pytest.mark.parametrize("seed", SEEDS)
def test_never_above_the_true_cost(seed):
    task = task_from(*random_task(seed))
    graph = explore(task)
    for estimates in estimates_as_it_grows(task, graph):
        for estimate, distance in zip(estimates, graph.distances, strict=True):
            assert distance is None or (estimate is not None and 0 <= estimate <= distance)
