"""The loops that take any space find the same answers on the lifted one as the oracle does."""

import pytest

from planner.containers.meter import Meter
from planner.heuristics.heuristic import Heuristic
from planner.lifted.interpreted import InterpretedSpace, lifted_plan
from planner.search.eager import EagerSearch
from planner.search.hill_climbing import HillClimbing
from planner.search.lazy import LazySearch
from planner.search.search import EXHAUSTED, FOUND, UNBOUNDED
from planner.situations.validation import Validator
from tools.random_tasks import random_task
from tools.reference import explore, task_from

SEEDS = [*range(25), *[pytest.param(n, marks=pytest.mark.uncompiled) for n in range(25, 28)]]
LOOPS = {
    "eager": EagerSearch,
    "lazy": LazySearch,
    "climbing": lambda *arguments: HillClimbing(*arguments, enforced=True),
}


def finite_task(seed):
    """The lifted states hold `total-cost`, so with costs there would be no end of them."""
    return task_from(*random_task(seed, without=["costs", "numeric"]))


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_loop_finds_a_plan_just_if_there_is_one(seed, loop):
    task, meter = finite_task(seed), Meter()
    space = InterpretedSpace(task, meter)
    search = LOOPS[loop](space.problem(), meter, Heuristic())
    outcome = search.advance(UNBOUNDED)
    assert outcome == (FOUND if explore(task).goals else EXHAUSTED)
    if outcome == FOUND:
        Validator(task).validate([space.actions[operator] for operator in search.plan])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_shortest_plan(seed):
    task = finite_task(seed)
    graph, plan = explore(task), lifted_plan(task, Meter(), shortest=True)
    fewest = min((graph.depths[goal] for goal in graph.goals), default=None)
    assert (None if plan is None else len(plan)) == fewest
