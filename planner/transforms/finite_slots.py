"""Makes a variable of each slot that has few values, so that abstractions and pruning can see it.

An operator gets a copy for each combination of the values that it reads or changes. A comparison
in the goal becomes a variable too, which those copies keep up to date. Plans stay as they are.
"""

from __future__ import annotations

from itertools import product
from math import prod

from planner.containers.arrays import NONE, Ints, Lists, Longs, ints
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask, Operators
from planner.transforms.slot_values import SlotValues
from planner.transforms.transform import Transformed

MOST_OPERATORS = 60_000  # More would convert more slots, and delay the search.
COPY_WORK = 5000


def with_finite_slots(task: GroundTask, meter: Meter) -> Transformed | None:
    """None if no slot has few enough values. Those that are converted stay as they start."""
    slots = SlotValues(task, meter)
    while slots.values and _copy_count(slots) > MOST_OPERATORS:
        del slots.values[max(slots.values, key=lambda slot: len(slots.values[slot]))]
    return Conversion(slots, meter).transformed() if slots.values else None


def _copy_count(slots: SlotValues) -> int:
    slots.meter.spend(1000 * slots.task.operators.count)
    operators = range(slots.task.operators.count)
    return sum([prod(map(len, slots.moves_of(operator).values())) for operator in operators])


class Conversion:
    """The new variables come after the basic ones, so the derived facts move up."""

    def __init__(self, slots: SlotValues, meter: Meter) -> None:
        self.slots, self.meter, self.task = slots, meter, slots.task
        task = slots.task
        self.first_new = self.fact_count = task.first_fact[task.basic_count]
        self.sizes: list[int] = []  # Of the new variables.
        self.first_fact = {slot: self._add(len(values)) for slot, values in slots.values.items()}
        # For each of the goal's comparisons, the fact that it holds. The next is the opposite.
        self.flags = {fact: self._add(2) for fact in task.goal.tolist() if self._is_converted(fact)}

    def _add(self, size: int) -> int:
        self.sizes.append(size)
        self.fact_count += size
        return self.fact_count - size

    def _is_converted(self, fact: int) -> bool:
        return self.slots.slot_of.get(fact) in self.slots.values

    def _moved(self, facts: list[int]) -> list[int]:
        shift = self.fact_count - self.first_new
        return [fact if fact < self.first_new else fact + shift for fact in facts]

    def _all_moved(self, lists: Lists) -> Lists:
        return _lists([self._moved(lists[index]) for index in range(lists.count)])

    def _facts_at(self, slot: int, position: int) -> list[int]:
        """What holds where the slot has the value at this position."""
        value = self.slots.values[slot][position]
        flags = [
            flag + (not self.slots.holds(fact, value))
            for fact, flag in self.flags.items()
            if self.slots.slot_of[fact] == slot
        ]
        return [self.first_fact[slot] + position, *flags]

    def transformed(self) -> Transformed:
        task, (operators, origins) = self.task, self._operators()
        basic, added = task.basic_count, self.fact_count - self.first_new
        sizes = [len(task.facts_of[variable]) for variable in range(task.variable_count)]
        sizes[basic:basic] = self.sizes
        facts_of, variable_of = Lists(), Ints()
        for variable, size in enumerate(sizes):
            facts_of.append(ints(range(len(variable_of), len(variable_of) + size)))
            variable_of.resize(len(variable_of) + size, variable)
        start = [fact for slot in self.first_fact for fact in self._facts_at(slot, 0)]
        goal = [fact for fact in task.goal.tolist() if fact not in self.flags]
        compared = ints(self._moved(task.numerics.comparison_facts.tolist()))
        names = task.names.of_operators(origins)
        converted = task.replace(
            facts_of=facts_of,
            variable_of=variable_of,
            negative=_spliced(task.negative, self.first_new, [False] * added),
            predicates=_spliced(task.predicates, self.first_new, [NONE] * added),
            layers=_spliced(task.layers, basic, [NONE] * len(self.sizes)),
            initial=ints(task.initial.tolist() + sorted(start)),
            goal=ints(sorted([*self._moved(goal), *self.flags.values()])),
            operators=operators,
            axiom_bodies=self._all_moved(task.axiom_bodies),
            axiom_heads=ints(self._moved(task.axiom_heads.tolist())),
            numerics=task.numerics.replace(comparison_facts=compared),
            mutex_groups=self._all_moved(task.mutex_groups),
            exact_costs=[task.exact_costs[origin] for origin in origins]
            if task.exact_costs
            else [],
            names=names.replace(atom_of=_spliced(names.atom_of, self.first_new, [NONE] * added)),
        )
        return Transformed(converted, lambda plan: [origins[operator] for operator in plan])

    def _operators(self) -> tuple[Operators, list[int]]:
        """Also, for each, the operator that it is a copy of."""
        old, origins, costs = self.task.operators, [], Longs()
        preconditions, effects, conditionals = Lists(), Lists(), Lists()
        conditions, conditional_effects, assignments = Lists(), Lists(), Lists()
        for operator in range(old.count):
            needed = self._moved(
                [f for f in old.preconditions[operator] if not self._is_converted(f)]
            )
            moves, kept = self.slots.moves_of(operator), self._kept_conditionals(operator)
            for choice in product(*moves.values()):
                self.meter.spend(COPY_WORK)
                before, after = needed.copy(), old.effects[operator]
                for slot, (source, target) in zip(moves, choice, strict=True):
                    was, becomes = self._facts_at(slot, source), self._facts_at(slot, target)
                    before += [was[0], *[fact for fact in was[1:] if fact not in becomes]]
                    after += [fact for fact in becomes if fact not in was]
                preconditions.append(ints(sorted(before)))
                effects.append(ints(sorted(after)))
                conditionals.append(ints(range(conditions.count, conditions.count + len(kept))))
                for parts in kept:
                    conditions.append(parts[0])
                    conditional_effects.append(parts[1])
                    assignments.append(parts[2])
                costs.push(old.costs[operator])
                origins.append(operator)
        operators = Operators(
            preconditions=preconditions,
            effects=effects,
            costs=costs,
            conditionals=conditionals,
            conditions=conditions,
            conditional_effects=conditional_effects,
            assignments=assignments,
        )
        return operators, origins

    def _kept_conditionals(self, operator: int) -> list[tuple[Ints, Ints, Ints]]:
        """The conditions, effects and assignments of each that still does something."""
        old, kept = self.task.operators, []
        for effect in old.conditionals[operator]:
            triples = [one for one in old.triples(effect) if one[1] not in self.slots.values]
            if triples or old.conditional_effects[effect]:
                conditions = ints(self._moved(old.conditions[effect]))
                cells = ints([cell for triple in triples for cell in triple])
                kept.append((conditions, ints(old.conditional_effects[effect]), cells))
        return kept


def _lists(lists: list[list[int]]) -> Lists:
    result = Lists()
    for items in lists:
        result.append(ints(items))
    return result


def _spliced(array: Ints, position: int, items: list[int]) -> Ints:
    whole = array.tolist()
    return ints(whole[:position] + items + whole[position:])
