"""All that an operator can do to some variables and slots, in any reachable state."""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.ground_task.task import INCREASE, GroundTask
from planner.ground_task.terms import combine, slot_term

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator
    from typing import TypeAlias

    from planner.ground_task.terms import Term

    # Its conditions, the facts that it gives, and its assignments.
    Effect: TypeAlias = tuple[list[int], list[int], list[tuple[int, int, int]]]

MOST_OUTCOMES = 1 << 14
OUTCOME_WORK = 2500


class TooManyOutcomes(Exception):
    """The check is given up, so nothing is proved."""


class Outcome:
    """Where `before` holds, the variables of `after` get those facts, and slots new `values`."""

    def __init__(self, before: dict[int, int]) -> None:
        self.before = before
        self.after: dict[int, int] = {}
        self.values: dict[int, Term] = {}


class Outcomes:
    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.meter, self.variable_of = task, meter, task.variable_of.tolist()
        groups = task.mutex_groups.inverted(task.fact_count, meter)
        self.groups_of = [frozenset(groups[fact]) for fact in range(task.fact_count)]

    def by_variable(self, facts: Iterable[int]) -> dict[int, int]:
        return {self.variable_of[fact]: fact for fact in facts}

    def values(self, variable: int, known: dict[int, int]) -> list[int]:
        """The variable's facts that no mutex group keeps from holding with those that are known."""
        if variable in known:
            return [known[variable]]
        taken = frozenset().union(*[self.groups_of[fact] for fact in known.values()])
        facts = self.task.facts_of[variable]
        self.meter.spend(500 + 40 * (len(facts) + len(known)))
        return [fact for fact in facts if taken.isdisjoint(self.groups_of[fact])]

    def completed(self, condition: Iterable[int]) -> dict[int, int]:
        """With each fact that is the last left to its variable."""
        known, size = self.by_variable(condition), -1
        while size < len(known):
            size = len(known)
            for variable in range(self.task.basic_count):
                if len(values := self.values(variable, known)) == 1:
                    known[variable] = values[0]
        return known

    def of(
        self, operator: int, variables: Collection[int], slots: Collection[int], *, joint: bool
    ) -> Iterator[list[Outcome]]:
        """Lists, of each of which one outcome happens. If they are `joint`, there is one list."""
        required = self.by_variable(self.task.operators.preconditions[operator])
        bundles: list[tuple[set[int], list[tuple[int, Effect]]]] = []
        for position, effect in enumerate(self._effects(operator, variables, slots)):
            conditions, facts, assignments = effect
            touched = {self.variable_of[fact] for fact in conditions} - required.keys()
            touched |= {self.variable_of[fact] for fact in facts}
            touched |= {~slot for kind, slot, _ in assignments if kind != INCREASE}
            members = [(position, effect)]
            self.meter.spend(OUTCOME_WORK + 100 * len(bundles))
            for other in [one for one in bundles if joint or one[0] & touched]:
                bundles.remove(other)
                touched, members = touched | other[0], members + other[1]
            bundles.append((touched, members))
        for touched, members in bundles:
            effects = [effect for _, effect in sorted(members)]
            states = self._states(required, sorted(one for one in touched if one >= 0))
            yield [self._outcome(state, effects) for state in states]

    def _effects(
        self, operator: int, variables: Collection[int], slots: Collection[int]
    ) -> Iterator[Effect]:
        operators = self.task.operators
        for fact in operators.effects[operator]:
            if self.variable_of[fact] in variables:
                yield [], [fact], []
        for effect in operators.conditionals[operator]:
            given = operators.conditional_effects[effect]
            facts = [fact for fact in given if self.variable_of[fact] in variables]
            assignments = [triple for triple in operators.triples(effect) if triple[1] in slots]
            if facts or assignments:
                yield operators.conditions[effect], facts, assignments

    def _states(self, required: dict[int, int], variables: list[int]) -> list[dict[int, int]]:
        states = [required]
        for one in variables:
            states = [state | {one: fact} for state in states for fact in self.values(one, state)]
            if len(states) > MOST_OUTCOMES:
                raise TooManyOutcomes
        return states

    def _outcome(self, before: dict[int, int], effects: list[Effect]) -> Outcome:
        outcome = Outcome(before)
        self.meter.spend(OUTCOME_WORK + 200 * len(effects))
        for conditions, facts, assignments in effects:
            if any(before[self.variable_of[fact]] != fact for fact in conditions):
                continue
            for fact in facts:
                if not self.task.negative[fact] or self.variable_of[fact] not in outcome.after:
                    outcome.after[self.variable_of[fact]] = fact
            # Where any but increases meet, they agree or the operator does not apply.
            for kind, slot, expression in assignments:
                old = outcome.values.get(slot, slot_term(slot)) if kind == INCREASE else 0
                new = combine("+", old, self.task.numerics.expressions[expression])
                assert new is not None
                outcome.values[slot] = new
        return outcome
