"""The same task with other costs, for searches that ask only whether there is a plan."""

from __future__ import annotations

from planner.containers.arrays import Longs
from planner.ground_task.task import CostScale, GroundTask


def with_search_costs(task: GroundTask, costs: list[int]) -> GroundTask:
    """A search on it must leave the bounds on the real costs alone."""
    array = Longs()
    for cost in costs:
        array.push(cost)
    scale = CostScale(uniform=len(set(costs)) == 1 and costs[0] > 0)
    return task.replace(operators=task.operators.replace(costs=array), scale=scale, exact_costs=[])
