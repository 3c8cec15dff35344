"""A smaller task with the same plans, from the pairs of facts that no state on a plan has."""

from __future__ import annotations

import cython

from planner.analysis.h2 import PairReachability
from planner.containers.arrays import NONE, Lists
from planner.containers.bits import Bits, Pairs
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask, Operators
from planner.transforms.transform import Transformed

MAX_FACTS = 16_000  # A set of pairs then takes 32 MB, and there are three.
PASSES = 4  # About how many a task takes.
COVER_SHARE = 4  # Listing mutexes may take one part in this many of the budget, twice.


def h2_work(task: GroundTask) -> float:
    """Roughly what `prune_by_h2` will spend."""
    facts = task.first_fact[task.basic_count]
    if facts > MAX_FACTS:
        return float("inf")
    return 5 * facts * facts + task.size * (150 + facts // 4)


def prune_by_h2(task: GroundTask, meter: Meter, budget: float) -> Transformed | None:
    """None if not even one pass fits the budget.

    The result has the same variables and facts. It lacks the operators that are in no plan or
    never change anything, and the others require the values that they are sure to overwrite.
    """
    size: cython.int = task.first_fact[task.basic_count]
    if size > MAX_FACTS or h2_work(task) > PASSES * budget:
        return None
    allowed: cython.longlong = int(min(budget, 1e18))
    deadline = meter.work + allowed
    pairs, result = PairReachability(task, meter), _without_operators(task)
    earlier = Pairs(size, meter)
    earlier.assign(pairs.possible)
    passes: cython.int = 0
    with cython.nogil:
        solvable = pairs.disambiguate()
        while solvable and pairs.explore(passes % 2 == 0, deadline):
            passes += 1
            if not pairs.possible.assign(pairs.reached) and passes > 1:
                break
            if passes == 1:  # Only this pass speaks of all reachable states.
                with cython.gil:
                    _cover(pairs.possible, earlier, result.mutex_groups, allowed // COVER_SHARE)
                earlier.assign(pairs.possible)
            solvable = pairs.disambiguate()
    if solvable and not passes:
        return None
    result.goal_reachable = solvable and task.goal_reachable
    if result.goal_reachable:
        _cover(pairs.possible, earlier, result.dead_groups, allowed // COVER_SHARE)
        for fact in range(size):
            if not pairs.possible.members.has(fact):
                result.dead_facts.push(fact)
        for operator in range(task.operators.count):
            if pairs.alive[operator]:
                _add_operator(pairs, operator, result)
    if task.exact_costs:
        result.exact_costs = [task.exact_costs[origin] for origin in result.origins.tolist()]
    result.names = task.names.of_operators(result.origins)
    origins = result.origins.tolist()
    return Transformed(result, lambda plan: [origins[operator] for operator in plan])


@cython.cfunc
def _without_operators(task: GroundTask) -> GroundTask:
    result = GroundTask()
    result.variable_count, result.basic_count = task.variable_count, task.basic_count
    result.fact_count, result.first_fact = task.fact_count, task.first_fact
    result.variable_of, result.negative = task.variable_of, task.negative
    result.predicates, result.initial, result.goal = task.predicates, task.initial, task.goal
    result.axiom_bodies, result.axiom_heads = task.axiom_bodies, task.axiom_heads
    result.layers, result.numerics, result.scale = task.layers, task.numerics, task.scale
    for group in range(task.mutex_groups.count):
        result.mutex_groups.items.extend_list(task.mutex_groups, group)
        result.mutex_groups.close()
    return result


@cython.cfunc
def _add_operator(pairs: PairReachability, operator: cython.int, result: GroundTask) -> None:
    source: Operators = pairs.operators
    target: Operators = result.operators
    preconditions, effects = target.preconditions.items, target.effects.items
    start, first_effect = preconditions.size, effects.size
    first = source.first_conditional[operator]
    last = source.first_conditional[operator + 1]
    preconditions.extend_list(source.preconditions, operator)
    if first == last:  # A precondition may not share its variable with an effect's condition.
        for i in range(pairs.before.starts[operator], pairs.before.starts[operator + 1]):
            fact = pairs.before.items[i]
            if pairs.changed.has(operator, result.variable_of[fact]):
                preconditions.push(fact)
        preconditions.sort_unique(start)
    for i in range(source.effects.starts[operator], source.effects.starts[operator + 1]):
        if not preconditions.has_between(source.effects.items[i], start, preconditions.size):
            effects.push(source.effects.items[i])
    for effect in range(first, last):
        target.conditions.items.extend_list(source.conditions, effect)
        target.conditional_effects.items.extend_list(source.conditional_effects, effect)
        target.assignments.items.extend_list(source.assignments, effect)
        target.close_conditional()
    if effects.size > first_effect or first < last:
        target.close(source.costs[operator])
        result.origins.push(operator)
    else:
        target.discard()
    pairs.meter.spend(150 + 30 * (last - first))


@cython.cfunc
def _cover(possible: Pairs, earlier: Pairs, groups: Lists, budget: cython.longlong) -> None:
    """Adds groups of mutex facts, greedily, until they hold every pair that only `earlier` has.

    It removes from `earlier` the pairs that it has covered.
    """
    size, meter = possible.members.size, possible.meter
    candidates, wanted, row = Bits(size), Bits(size), Bits(size)
    deadline = meter.work + budget
    seed = possible.members.first(0, size)
    while seed != NONE and meter.work < deadline:
        start, fact = groups.items.size, seed
        candidates.assign(possible.members)
        wanted.clear()
        while fact != NONE:
            groups.items.push(fact)
            possible.drop_partners(fact, candidates)
            earlier.add_partners(fact, wanted)
            row.assign(candidates)
            row.intersect(wanted)
            fact = row.first(0, size)
            meter.spend(20 + 3 * row.width)
        if groups.items.size == start + 1:
            groups.items.size = start
            seed = possible.members.first(seed + 1, size)
        else:
            groups.items.sort_range(start, groups.items.size)
            earlier.separate(groups.items, start, groups.items.size, row)
            groups.close()
