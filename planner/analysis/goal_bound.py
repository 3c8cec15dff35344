"""A lower bound from one pass over the task, for plans that are plainly as cheap as can be.

Each goal that does not hold needs one of its achievers, and an operator shares its cost evenly
among the goals that it may reach (Karpas and Domshlak 2009).
"""

from __future__ import annotations

import cython

from planner.analysis.transitions import possible_effects
from planner.containers.arrays import NONE, Lists, Longs
from planner.containers.meter import Meter
from planner.ground_task.task import MAX_COST, GroundTask

PARTS = 2520  # Of a cost of 1. Every number up to 10 divides it.


def goal_bound(task: GroundTask, meter: Meter) -> int:
    """On the search cost of every plan."""
    shares = Longs(task.fact_count, NONE)  # Per open goal, the least that it gets.
    for goal in task.goal:
        variable = task.variable_of[goal]
        if variable < task.basic_count and task.initial[variable] != goal:
            shares[goal] = MAX_COST
    effects: Lists = possible_effects(task, meter)
    for operator in meter.each(effects.count):
        reached: cython.int = 0
        for fact in effects[operator]:
            reached += shares[fact] != NONE
        for fact in effects[operator]:
            if shares[fact] != NONE:
                shares[fact] = min(shares[fact], PARTS * task.operators.costs[operator] // reached)
    total: int = sum([share for share in shares.tolist() if share != NONE])
    return (total + PARTS - 1) // PARTS
