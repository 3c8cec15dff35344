"""Symbolic search must agree with the oracle."""

import pytest

from planner.grounding.ground import ground
from planner.model.errors import UnsupportedError
from planner.solving.options import Options
from planner.solving.solve import solve
from tools.random_tasks import CLASSICAL, random_task
from tools.reference import optimal_cost, task_from

SYMBOLIC = Options(search="symbolic")
SEEDS = [*range(100), *[pytest.param(n, marks=pytest.mark.uncompiled) for n in range(100, 105)]]


@pytest.mark.parametrize("seed", SEEDS)
def test_finds_the_optimal_cost(seed):
    task = task_from(*random_task(seed, CLASSICAL if seed % 2 else None, without=["numeric"]))
    grounded = ground(task)
    if grounded.has_conditional_costs and grounded.goal_reachable:
        with pytest.raises(UnsupportedError, match="costs in conditional effects"):
            solve(task, SYMBOLIC)
        return
    cost, result = optimal_cost(task), solve(task, SYMBOLIC)
    if cost is None:
        assert result.status == "unsolvable"
    else:
        assert (result.plan.cost, result.optimal) == (cost, True)
