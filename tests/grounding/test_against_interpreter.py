"""The ground task must mean what the lifted one does."""

import pytest

from planner.containers.arrays import Ints
from planner.containers.meter import Meter
from planner.grounding.ground import ground
from planner.solving.options import Options
from planner.solving.solve import solve
from planner.spaces.describing import Describer
from planner.spaces.ground import GroundSpace
from tests.tasks import walk
from tools.random_tasks import random_task
from tools.reference import explore, task_from

SEEDS = [*range(120), *[pytest.param(n, marks=pytest.mark.uncompiled) for n in range(120, 135)]]


@pytest.mark.parametrize("seed", SEEDS)
def test_same_states_actions_and_costs(seed):
    task = task_from(*random_task(seed))
    graph = explore(task)
    grounded = ground(task, keep_all_plans=True)
    space = GroundSpace(grounded, Meter())
    state, describe = space.cursor(Meter()), Describer(grounded).describe
    paths, packed = {0: []}, set()
    for number, edges in enumerate(graph.edges):
        walk(state, space, paths[number])
        assert describe(state) == graph.states[number]
        assert state.satisfies(grounded.goal) == (number in graph.goals)
        packed.add(tuple(state.words.tolist()))
        for group in grounded.mutex_groups:
            assert sum(state.holds[fact] for fact in group) <= 1
        found = Ints()
        state.find_applicable(found)
        operators = sorted(found.tolist())
        assert [grounded.names.action(o) for o in operators] == [edge.action for edge in edges]
        for operator, edge in zip(operators, edges, strict=True):
            assert grounded.scale.amount(state.cost(operator)) == edge.cost
            paths.setdefault(edge.target, [*paths[number], operator])
    assert len(packed) == len(graph.states)

    for options in (Options(optimal=True), Options()):
        result = solve(task, options)
        if graph.optimal_cost is None:
            assert result.status == "unsolvable"
        else:
            assert (result.plan.cost, result.optimal) == (graph.optimal_cost, True)
