"""Turns a supply that is only ever used up into the cost of a plan (Seipp, Pommerening, Sievers,
Wehrle, Fawcett and Alkhazraji 2016).

Estimates of cost then see how much of it the goal needs. If every plan costs more than there is,
the task has none.
"""

from __future__ import annotations

from fractions import Fraction
from math import lcm

from planner.analysis.ranges import Ranges
from planner.containers.arrays import NONE, Lists, Longs, ints
from planner.containers.meter import Meter
from planner.counting.linear_program import LinearProgram
from planner.ground_task.task import GroundTask
from planner.ground_task.terms import Linear, Operation, slot_term
from planner.model.formulas import Number
from planner.model.task import Ground
from planner.model.value import Value
from planner.transforms.costs import with_search_costs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    # Operators that are alike but for the supply: one for each move from a value of it to a value,
    # where NONE stands for any. `Rest` has their other preconditions and effects.
    Family = dict[tuple[int, int], int]
    Rest = tuple[tuple[int, ...], tuple[int, ...]]

FEWEST_LEVELS = 5
MOST_TRIED = 3  # Variables, those that most operators change,
LEAST_PART = 8  # which must be one operator in so many.
MOST_COST = 1 << 20
PLENTY = 10_000  # Steps.
MOST_DENOMINATOR = 1000
OPERATOR_WORK = 2500


class Supply(Value):
    """For each plan of the original, this task has one that costs at most `amount`.

    `restore` makes one of its plans one of the original, or gives None. `names` are the fact that
    says how much there is at the start, or the terms that do with their values.
    """

    task: GroundTask
    amount: int
    restore: Callable[[list[int]], list[int] | None]
    names: tuple[tuple[Ground, Number | None], ...]
    unlimited: GroundTask  # It has all that any short plan could use.


def find_supply(task: GroundTask, meter: Meter) -> Supply | None:
    if task.has_charges:
        return None
    if task.has_numeric_fluents:
        return _numeric_supply(task, meter)
    if task.operators.conditions.count:
        return None
    fixed = {task.variable_of[f] for f in task.goal.tolist() + task.axiom_bodies.items.tolist()}
    givers = task.operators.effects.inverted(task.fact_count, meter)
    starts, first_fact = givers.starts.tolist(), task.first_fact.tolist()
    changes = {
        variable: starts[first_fact[variable + 1]] - starts[first_fact[variable]]
        for variable in range(task.basic_count)
        if variable not in fixed
        and first_fact[variable + 1] - first_fact[variable] >= FEWEST_LEVELS
    }
    for variable in sorted(changes, key=changes.__getitem__, reverse=True)[:MOST_TRIED]:
        # Each way to use a supply is written out for every level, so many operators change it.
        if changes[variable] * LEAST_PART >= task.operators.count:
            if supply := _from_levels(task, variable, meter):
                return supply
    return None


def _numeric_supply(task: GroundTask, meter: Meter) -> Supply | None:
    """The sum of the slots that constant steps take one way only, towards a limit."""
    slots = range(task.numerics.slot_count)
    ranges = Ranges(task, [slot_term(slot) for slot in slots], meter)
    uses: list[Number] = [0] * task.operators.count
    amount: Number = 0
    names, plenty = [], task.numerics.initial.copy()
    for (slot, sign), floor in ranges.floors.items():
        start, updates, taken = task.numerics.initial[slot], ranges.updates.get(slot, ()), {}
        if start is None or isinstance(floor, float):
            continue
        for update in updates:
            value = update.value
            if not update.adds or isinstance(value, (Linear, Operation)) or sign * value > 0:
                break
            if not task.operators.conditions[update.effect]:
                taken[update.operator] = -sign * value
        else:
            if any(taken.values()):
                amount += sign * start - floor
                names.append((task.names.slots[slot], start))
                plenty[slot] = start + sign * PLENTY * max(taken.values())
            for operator, use in taken.items():
                uses[operator] += use
    scale = lcm(*{use.denominator for use in uses})
    if not 0 < max(uses, default=0) * scale <= MOST_COST or amount * scale > MOST_COST**2:
        return None
    costs = [int(use * scale) for use in uses]
    unlimited = task.replace(numerics=task.numerics.replace(initial=plenty))
    priced = with_search_costs(task, costs)
    return Supply(priced, int(amount * scale), lambda plan: plan, tuple(names), unlimited)


def _from_levels(task: GroundTask, variable: int, meter: Meter) -> Supply | None:
    """The variable goes, and a family costs the least by which any member lowers its level."""
    families = _families(task, variable, meter)
    levels = _levels(task, variable, list(families.values()), meter) if families else {}
    if not levels:
        return None
    costs = [
        min([levels[before] - levels[after] for before, after in family])
        for family in families.values()
    ]
    if min(costs) < 0 or max(costs) > MOST_COST:
        return None
    kept = list(families.values())
    needs, gives, none = Lists(), Lists(), Lists()
    for preconditions, effects in families:
        needs.append(ints(preconditions))
        gives.append(ints(effects))
        none.close()
    smaller = task.replace(
        operators=task.operators.replace(
            preconditions=needs, effects=gives, conditionals=none, costs=Longs(len(kept))
        ),
        mutex_groups=_groups_without(task, variable),
        names=task.names.of_operators([min(family.values()) for family in kept]),
    )
    start = task.initial[variable]

    def restore(plan: list[int]) -> list[int] | None:
        level, steps = start, []
        for family in map(kept.__getitem__, plan):
            move = next((move for move in family if move[0] in (level, NONE)), None)
            if move is None:
                return None
            steps.append(family[move])
            level = level if move[1] == NONE else move[1]
        return steps

    lowest = min(levels[fact] for fact in task.facts_of[variable])
    priced, name = with_search_costs(smaller, costs), task.names.atom(start)
    return (
        Supply(priced, levels[start] - lowest, restore, ((name, None),), priced) if name else None
    )


def _families(task: GroundTask, variable: int, meter: Meter) -> dict[Rest, Family]:
    """Nothing if it is plain that the variable can go back to a value."""
    operators, values = task.operators, set(task.facts_of[variable])
    families: dict[Rest, Family] = {}
    moves = set()
    for operator in range(operators.count):
        meter.spend(OPERATOR_WORK)
        needs, gives = operators.preconditions[operator], operators.effects[operator]
        before = next((fact for fact in needs if fact in values), NONE)
        after = next((fact for fact in gives if fact in values), before)
        if before != after and (before == NONE or (after, before) in moves):
            return {}
        moves.add((before, after))
        rest = tuple([f for f in needs if f != before]), tuple([f for f in gives if f != after])
        families.setdefault(rest, {}).setdefault((before, after), operator)
    return families


def _levels(
    task: GroundTask, variable: int, families: list[Family], meter: Meter
) -> dict[int, int]:
    """Numbers for the values, and 0 for NONE, that all moves of a family lower alike.

    They are the least with which each such move takes 1 or more. Any numbers would give true costs,
    so HiGHS need not be exact.
    """
    columns: dict[int, dict[int, float]] = {fact: {} for fact in task.facts_of[variable]}
    demands: list[float] = []

    def require(terms: list[tuple[int, int]], demand: int) -> None:
        for fact, sign in terms:
            columns[fact][len(demands)] = columns[fact].get(len(demands), 0) + sign
        demands.append(demand)

    lowering = {tuple(sorted([move for move in one if move[0] != move[1]])) for one in families}
    if max(map(len, lowering)) < FEWEST_LEVELS - 1:  # It would save few operators, or none.
        return {}
    for moves in sorted(filter(None, lowering)):
        high, low = first = min(moves, key=lambda move: task.negative[move[1]])
        require([(high, 1), (low, -1)], 1)
        for before, after in [move for move in moves if move != first]:
            # The negative fact stands for all levels too low to matter: a move there may take more.
            for sign in (1,) if task.negative[after] else (1, -1):
                require([(before, sign), (after, -sign), (high, -sign), (low, sign)], 0)
    program = LinearProgram(list(columns.values()), len(demands), meter)
    program.set_costs([1.0] * len(columns))
    program.demand(demands)
    if not program.solve_now():
        return {}
    found = program.values()
    near = [
        Fraction(found.get(n, 0)).limit_denominator(MOST_DENOMINATOR) for n in range(len(columns))
    ]
    scale = lcm(*[level.denominator for level in near])
    return {NONE: 0} | {fact: int(level * scale) for fact, level in zip(columns, near, strict=True)}


def _groups_without(task: GroundTask, variable: int) -> Lists:
    """A group that has facts of the variable may owe its proof to them."""
    groups = Lists()
    for group in range(task.mutex_groups.count):
        if variable not in map(task.variable_of.__getitem__, task.mutex_groups[group]):
            groups.append(ints(task.mutex_groups[group]))
    return groups
