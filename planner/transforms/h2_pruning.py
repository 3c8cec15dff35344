"""A smaller task with the same plans, from the pairs of facts that h² rules out.

Forward and backward passes take turns until they rule out no more (Alcázar and Torralba 2015).
"""

from __future__ import annotations

import cython

from planner.analysis.h2 import H2Reachability
from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.bits import Bits, Pairs
from planner.containers.meter import ITEM_WORK, Meter
from planner.ground_task.task import GroundTask, OperatorsBuilder
from planner.transforms.transform import Transformed

MAX_FACTS = 16_000  # A set of pairs then takes 32 MB, and there are three.
PASSES = 4  # About how many a task takes.
COVER_SHARE = 4  # Listing mutexes may take one part in this many of the budget, away from passes.


def h2_work(task: GroundTask) -> float:
    """Roughly what `prune_by_h2` will spend."""
    facts = task.first_fact[task.basic_count]
    if facts > MAX_FACTS:
        return float("inf")
    return 5 * facts * facts + task.size * (150 + facts // 4)


def prune_by_h2(task: GroundTask, meter: Meter, budget: float) -> Transformed | None:
    """None if not even one pass fits the budget.

    The result has the same variables and facts, and more mutex groups. It lacks the operators that
    are in no plan or never change anything, and the others require the values that they are sure
    to overwrite.
    """
    if task.first_fact[task.basic_count] > MAX_FACTS or h2_work(task) > PASSES * budget:
        return None
    allowed: cython.longlong = int(min(budget, 1e18))
    deadline = meter.work + allowed
    h2, groups = H2Reachability(task, meter), Lists()
    for group in range(task.mutex_groups.count):
        groups.append_list(task.mutex_groups, group)
    uncovered = Pairs(h2.size, meter)
    uncovered.assign(h2.possible)
    passes: cython.int = 0
    with cython.nogil:
        solvable = h2.disambiguate()
        while solvable and h2.explore(passes % 2 == 0, deadline):
            passes += 1
            if not h2.possible.assign(h2.reached) and passes > 1:
                break
            if passes == 1:  # Only this pass speaks of all reachable states.
                with cython.gil:
                    _cover(h2.possible, uncovered, groups, allowed // COVER_SHARE)
            solvable = h2.disambiguate()
    if solvable and not passes:
        return None
    builder, origins = OperatorsBuilder(), []
    if solvable and task.goal_reachable:
        for operator in meter.each(task.operators.count):
            if h2.alive[operator] and _add_operator(h2, operator, builder):
                origins.append(operator)
    pruned = task.replace(
        operators=builder.build(),
        goal_reachable=solvable and task.goal_reachable,
        mutex_groups=groups,
        exact_costs=task.exact_costs and [task.exact_costs[origin] for origin in origins],
        names=task.names.of_operators(origins),
    )
    return Transformed(pruned, lambda plan: [origins[step] for step in plan])


@cython.cfunc
def _add_operator(
    h2: H2Reachability, operator: cython.int, builder: OperatorsBuilder
) -> cython.bint:
    """False if it turns out to change nothing."""
    source = h2.operators
    builder.preconditions.extend_list(source.preconditions, operator)
    # A precondition may not share its variable with an effect's condition.
    if source.conditionals.length(operator) == 0:
        for fact in h2.before[operator]:
            if h2.changed.has(operator, h2.task.variable_of[fact]):
                builder.preconditions.push(fact)
        builder.preconditions.sort_unique(0)
    for fact in source.effects[operator]:
        if not builder.preconditions.has(fact):
            builder.effects.push(fact)
    for effect in source.conditionals[operator]:
        builder.conditions.extend_list(source.conditions, effect)
        builder.conditional_effects.extend_list(source.conditional_effects, effect)
        builder.assignments.extend_list(source.assignments, effect)
        builder.close_conditional()
        h2.meter.spend_on_item()
    if builder.is_idle():
        builder.discard()
        return False
    builder.close(source.costs[operator])
    return True


@cython.cfunc
def _cover(possible: Pairs, uncovered: Pairs, groups: Lists, budget: cython.longlong) -> None:
    """Adds mutex groups, greedily, until they have every pair that `uncovered` alone has.

    It removes from `uncovered` the pairs of each group that it adds.
    """
    size, meter, group = possible.members.size, possible.meter, Ints()
    candidates, wanted, row = Bits(size), Bits(size), Bits(size)
    deadline = meter.work + budget
    seed = possible.members.first(0, size)
    while seed != NONE and meter.work < deadline:
        candidates.assign(possible.members)
        wanted.clear()
        group.clear()
        fact = seed
        while fact != NONE:
            group.push(fact)
            possible.drop_partners(fact, candidates)
            uncovered.add_partners(fact, wanted)
            row.assign(candidates)
            row.intersect(wanted)
            fact = row.first(0, size)
            meter.spend(ITEM_WORK + 3 * row.width)
        if group.size == 1:
            seed = possible.members.first(seed + 1, size)
        else:
            group.sort()
            uncovered.separate(group, 0, group.size, row)
            groups.append(group)
