"""Counts for operators that flip switches. Only whether each runs an odd number of times matters,
so the goal is a system of linear equations modulo 2.
"""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.counting.bit_rows import ROW_WORK, BitRows
from planner.ground_task.task import GroundTask
from planner.spaces.ground import GroundCursor

MOST_FREE = 12  # With up to so many free choices, all their combinations are tried.


def flipped_goals(task: GroundTask, meter: Meter) -> dict[int, int]:
    """For each operator that flips variables of the goal, those as the bits of a number."""
    operators, variable_of = task.operators, task.variable_of
    goals = {variable_of[fact] for fact in task.goal.tolist()}
    flips = {}
    for operator in range(operators.count):
        halves = set()
        for effect in operators.conditionals[operator]:
            meter.spend(4 * ROW_WORK)
            conditions = operators.conditions[effect]
            for fact in operators.conditional_effects[effect]:
                variable = variable_of[fact]
                others = [other for other in task.facts_of[variable] if other != fact]
                if len(others) == 1 and conditions == others and variable in goals:
                    halves.add((variable, fact))
        flipped = [variable for variable, fact in halves if (variable, fact + 1) in halves]
        if flipped:
            flips[operator] = sum([1 << variable for variable in flipped])
    return flips


def odd_counts(flips: dict[int, int], state: GroundCursor) -> dict[int, int] | None:
    """A cheap set of the operators that takes the variables which they flip to their goals."""
    task, operators = state.task, list(flips)
    wrong = sum(
        [1 << task.variable_of[fact] for fact in task.goal.tolist() if not state.holds[fact]]
    )
    # A row is what a set of operators flips, and as its tag that set, both as bits.
    count, rows = len(operators), BitRows(state.meter, tag_bits=len(operators))
    idle, reach = [], 0  # The sets that flip nothing; the variables that any operator flips.
    for position, operator in enumerate(operators):
        reach |= flips[operator]
        if not (left := rows.add(flips[operator] << count | 1 << position)) >> count:
            idle.append(left)
    best = rows.reduced((wrong & reach) << count)
    if best >> count:
        return None
    by_cost: dict[int, int] = {}
    for position, operator in enumerate(operators):
        cost = task.operators.costs[operator] or 1
        by_cost[cost] = by_cost.get(cost, 0) | 1 << position

    def total(chosen: int) -> int:
        state.meter.spend(ROW_WORK * len(by_cost))
        return sum([cost * (chosen & alike).bit_count() for cost, alike in by_cost.items()])

    for start in range(0, len(idle), MOST_FREE):
        candidates = [best]
        for chosen in idle[start : start + MOST_FREE]:
            candidates += [other ^ chosen for other in candidates]
        best = min(candidates, key=total)
    return {operator: 1 for position, operator in enumerate(operators) if best >> position & 1}
