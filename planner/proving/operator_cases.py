"""What operators do, as the finders of invariants need it: case by case, with no conditions."""

from __future__ import annotations

from planner.analysis.ranges import comparisons_by_fact, guards_of
from planner.containers.disjoint_sets import DisjointSets
from planner.containers.meter import Meter
from planner.ground_task.task import INCREASE, GroundTask
from planner.ground_task.terms import Linear, Operation, as_linear, combine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MOST_CASES = 1024  # Of one part. What a larger one changes is left out of all counts.
CASE_WORK = 3000


class Case:
    """Where the `known` facts hold, some give way to others, and slots shift by linear terms."""

    def __init__(self, known: dict[int, int]) -> None:
        self.known = known  # By variable.
        self.moves: list[tuple[int, int]] = []
        self.shifts: dict[int, Linear] = {}


class OperatorCases:
    """An operator falls into *parts*, whose conditions and effects share no variable.

    As it meets them, it notes the variables and slots whose changes it cannot tell.
    """

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.meter, self.variable_of = task, meter, task.variable_of.tolist()
        self.unruly_variables: set[int] = set()
        slots = range(len(task.numerics.initial))
        self.unruly_slots = {slot for slot in slots if task.numerics.initial[slot] is None}
        self.unruly_slots.update(slots[task.numerics.slot_count :])
        self._groups = task.mutex_groups.inverted(task.fact_count, meter)
        self._rivals: dict[int, frozenset[int]] = {}

    def possible(self, variable: int, known: dict[int, int]) -> list[int]:
        if variable in known:
            return [known[variable]]
        values = set(self.task.facts_of[variable])
        for fact in known.values():
            values -= self._rivals_of(fact) & values
        self.meter.spend(400 + 10 * (len(values) + 4) * len(known))
        return sorted(values)

    def _rivals_of(self, fact: int) -> frozenset[int]:
        if fact not in self._rivals:
            groups = [self.task.mutex_groups[group] for group in self._groups[fact]]
            self._rivals[fact] = frozenset().union(*groups)
            self.meter.spend(30 * sum(map(len, groups)))
        return self._rivals[fact]

    def values_under(self, condition: Iterable[int]) -> list[list[int]]:
        """For each basic variable, its facts that may hold with these."""
        known = {self.variable_of[fact]: fact for fact in condition}
        while True:
            values = [self.possible(one, known) for one in range(self.task.basic_count)]
            forced = {one: facts[0] for one, facts in enumerate(values) if len(facts) == 1}
            if forced.keys() <= known.keys():
                return values
            known |= forced

    def guards_under(self, condition: Iterable[int]) -> list[Linear]:
        numbers = comparisons_by_fact(self.task)
        return guards_of(self.task, [numbers[fact] for fact in condition if fact in numbers])

    def parts(self, operator: int, *, is_whole: bool = False) -> list[list[Case]]:
        """The cases of each part. If it `is_whole`, it is taken for one part."""
        operators, variable_of = self.task.operators, self.variable_of
        known = {variable_of[fact]: fact for fact in operators.preconditions[operator]}
        facts, effects = operators.effects[operator], operators.conditionals[operator]
        self.meter.spend(CASE_WORK)
        if is_whole or not (effects or {variable_of[fact] for fact in facts} - known.keys()):
            return [self._cases(known, facts, effects)]
        keys = [[variable_of[fact]] for fact in facts]
        keys += [self._keys(effect, known) for effect in effects]
        sets, first_with = DisjointSets(len(keys)), dict[int, int]()
        for item, its_keys in enumerate(keys):
            for key in its_keys:
                sets.unite(item, first_with.setdefault(key, item))
        parts: dict[int, tuple[list[int], list[int]]] = {}
        for item, number in enumerate(facts + effects):
            parts.setdefault(sets.find(item), ([], []))[item >= len(facts)].append(number)
        return [self._cases(known, *part) for part in parts.values()]

    def _keys(self, effect: int, known: dict[int, int]) -> list[int]:
        """Effects with a key in common are of one part. Increases simply add up."""
        operators, variable_of = self.task.operators, self.variable_of
        read = {variable_of[fact] for fact in operators.conditions[effect]} - known.keys()
        written = [variable_of[fact] for fact in operators.conditional_effects[effect]]
        assigned = [~slot for kind, slot, _ in operators.triples(effect) if kind != INCREASE]
        return [*read, *written, *[key for key in assigned if key < 0]]

    def _cases(self, known: dict[int, int], facts: list[int], effects: list[int]) -> list[Case]:
        operators, variable_of = self.task.operators, self.variable_of
        written = facts + [f for effect in effects for f in operators.conditional_effects[effect]]
        read = [fact for effect in effects for fact in operators.conditions[effect]]
        settings = [known]
        for variable in sorted({variable_of[fact] for fact in written + read} - known.keys()):
            settings = [
                {**setting, variable: fact}
                for setting in settings
                for fact in self.possible(variable, setting)
            ]
            if len(settings) > MOST_CASES:
                self.unruly_variables.update([variable_of[fact] for fact in written])
                self.unruly_slots.update([t[1] for one in effects for t in operators.triples(one)])
                return [Case(known)]
        return [self._case(setting, facts, effects) for setting in settings]

    def _case(self, known: dict[int, int], facts: list[int], effects: list[int]) -> Case:
        operators, variable_of, case = self.task.operators, self.variable_of, Case(known)
        self.meter.spend(CASE_WORK + 300 * len(effects))
        if effects:
            holding = set(known.values())
            effects = [one for one in effects if holding.issuperset(operators.conditions[one])]
            facts = facts + [f for one in effects for f in operators.conditional_effects[one]]
            facts.sort(key=lambda fact: -self.task.negative[fact])  # So that adds win.
        after = {variable_of[fact]: fact for fact in facts}
        case.moves = [(known[one], fact) for one, fact in after.items() if known[one] != fact]
        for kind, slot, expression in [t for one in effects for t in operators.triples(one)]:
            if slot >= 0:
                value = self.task.numerics.expressions[expression]
                other = case.shifts.get(slot, 0) if kind == INCREASE else Linear(0, {slot: -1})
                shift = combine("+", value, other)
                if shift is None or isinstance(shift, Operation):
                    self.unruly_slots.add(slot)
                else:
                    case.shifts[slot] = as_linear(shift)
        return case
