"""Checks that no operator raises a count, or changes its remainder, and what a condition needs."""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.ground_task.terms import Linear, combine, slot_term, value_of
from planner.model.formulas import Number
from planner.proving.checking.box import Box, reduced
from planner.proving.checking.invariants import Contradiction, Invariant
from planner.proving.checking.outcomes import Outcome, Outcomes, TooManyOutcomes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from planner.ground_task.terms import Term

OPERATOR_WORK = 800
PARTNER_WORK = 80


class CountCheck:
    """The box must hold in all reachable states. Only then do its answers hold."""

    def __init__(self, invariant: Invariant, box: Box, outcomes: Outcomes) -> None:
        self.invariant, self.count, self.modulus = invariant, invariant.count, invariant.modulus
        self.box, self.outcomes, self.task = box, outcomes, box.task
        self.meter: Meter = outcomes.meter
        self.partners: dict[int, dict[int, int]] = {}
        for (one, other), weight in self.count.pairs.items():
            self.partners.setdefault(one, {})[other] = weight
            self.partners.setdefault(other, {})[one] = weight
        self.meter.spend(4 * PARTNER_WORK * len(self.count.pairs))
        facts = (*self.count.facts, *self.partners, *self.count.arrangement)
        self.variables = set(outcomes.by_variable(facts))
        self.is_joint = bool(self.count.pairs or self.count.arrangement)

    def contradiction(
        self, condition: Iterable[int], live: Iterable[int], state: list[int] | None = None
    ) -> Contradiction | None:
        """If no state with the condition can be reached from the start, or from the facts of a
        `state` of a task with no slots. No other operators than `live` ever apply.
        """
        facts = tuple(condition)
        start, needed = self.at_start(state), self.where(facts)
        if start is None or needed is None:
            return None
        is_apart = needed > start if self.modulus is None else needed != start
        if is_apart and all(map(self.is_kept_by, live)):
            return Contradiction(self.invariant, facts, start, needed)
        return None

    def at_start(self, state: list[int] | None = None) -> Number | None:
        """None also for an invariant that makes no sense."""
        count, task = self.count, self.task
        is_basic = max(self.variables, default=-1) < task.basic_count
        is_in_states = all(0 <= slot < task.numerics.slot_count for slot in count.slots)
        has_modulus = self.modulus == 2 if count.arrangement else self.modulus is not None
        pairs = {frozenset(self.outcomes.by_variable(pair)) for pair in count.pairs}
        is_paired = 2 * len(count.pairs) == sum(map(len, self.partners.values()))
        if not (is_basic and is_in_states and is_paired and all(len(two) == 2 for two in pairs)):
            return None
        if self.is_joint and not has_modulus:
            return None
        numbers = value_of(Linear(0, dict(count.slots)), task.numerics.initial.__getitem__)
        return self._with_facts(numbers, self.outcomes.by_variable(state or task.initial.tolist()))

    def where(self, condition: tuple[int, ...]) -> Number | None:
        """The remainder of the count where the condition holds, or else the least that it is."""
        allowed = self.box.guards(condition)
        rest: Term | None = Linear(0, dict(self.count.slots))
        for guard, times in self.invariant.guards:
            is_zero = guard in allowed and combine("*", guard, -1) in allowed
            if not (is_zero or (self.modulus is None and guard in allowed and times >= 0)):
                return None
            rest = combine("-", rest, combine("*", guard, times))
        assert rest is not None
        if self.modulus is not None:
            numbers = self.box.remainder(rest, self.modulus)
        else:
            below = self.box.highest(rest, -1)
            numbers = None if below is None else -below
        return self._with_facts(numbers, self.outcomes.completed(condition))

    def _with_facts(self, numbers: Number | None, known: dict[int, int]) -> Number | None:
        if numbers is None:
            return None
        values = {variable: self.outcomes.values(variable, known) for variable in self.variables}
        weights = self.count.facts
        if self.modulus is None:
            least = [min([weights.get(f, 0) for f in one], default=0) for one in values.values()]
            return numbers + sum(least)
        sure = {facts[0] for facts in values.values() if len(facts) == 1}
        maybe = {fact for facts in values.values() for fact in facts} - sure
        if any(not maybe.isdisjoint(self.partners.get(fact, ())) for fact in maybe):
            return None
        total = numbers + self._weight_of(sure)
        for facts in values.values():
            if len(facts) > 1:
                added = {reduced(self._added_by(fact, sure), self.modulus) for fact in facts}
                if len(added) > 1:
                    return None
                total += added.pop()
        size = len({thing for thing, _ in self.count.arrangement.values()})
        swaps = _swaps({thing: thing for thing in range(size)}, self._places(sure))
        return None if swaps is None else reduced(total + swaps, self.modulus)

    def _added_by(self, fact: int, others: Iterable[int]) -> Number:
        partners = self.partners.get(fact, {})
        return self.count.facts.get(fact, 0) + sum([partners.get(one, 0) for one in others])

    def _weight_of(self, facts: Iterable[int]) -> Number:
        """Of these facts, and the pairs among them."""
        earlier: list[int] = []
        total: Number = 0
        for fact in facts:
            total += self._added_by(fact, earlier if self.partners else ())
            earlier.append(fact)
        return total

    def _places(self, facts: Iterable[int]) -> dict[int, int] | None:
        """Of the things that these facts place. None if one is in two places."""
        placed = [self.count.arrangement[f] for f in facts if f in self.count.arrangement]
        return dict(placed) if len(dict(placed)) == len(placed) else None

    def is_kept_by(self, operator: int) -> bool:
        total = self._plain_change(operator)
        if total is None:
            try:
                total = self._change(operator)
            except TooManyOutcomes:
                return False
        if total is None:
            return False
        return total <= 0 if self.modulus is None else not reduced(total, self.modulus)

    def _plain_change(self, operator: int) -> Number | None:
        """A short cut for the operators that say what they overwrite, which are nearly all."""
        operators, variable_of = self.task.operators, self.outcomes.variable_of
        self.meter.spend(OPERATOR_WORK)
        if self.is_joint or operators.conditionals[operator]:
            return None
        given = [f for f in operators.effects[operator] if variable_of[f] in self.variables]
        changed, weights = [variable_of[fact] for fact in given], self.count.facts
        lost = given and [f for f in operators.preconditions[operator] if variable_of[f] in changed]
        if len(lost) < len(given):
            return None
        return sum([weights.get(f, 0) for f in given]) - sum([weights.get(f, 0) for f in lost])

    def _change(self, operator: int) -> Number | None:
        """Its remainder, or else the most that it is."""
        total: Number = 0
        slots = self.count.slots
        for outcomes in self.outcomes.of(operator, self.variables, slots, joint=self.is_joint):
            changes = set()
            for outcome in outcomes:
                if (change := self._change_in(outcome)) is None:
                    return None
                changes.add(change)
            if self.modulus is not None and len(changes) > 1:
                return None
            total += max(changes, default=0)
        return total

    def _change_in(self, outcome: Outcome) -> Number | None:
        lost = [outcome.before[variable] for variable in outcome.after]
        gained = list(outcome.after.values())
        term: Term | None = self._weight_of(gained) - self._weight_of(lost)
        for slot, value in outcome.values.items():
            change = combine("-", value, slot_term(slot))
            term = combine("+", term, combine("*", change, self.count.slots[slot]))
        assert term is not None
        if self.modulus is None:
            return self.box.highest(term, 1, self.box.guards(outcome.before.values()))
        total = self.box.remainder(term, self.modulus)
        paired = self._change_with_bystanders(outcome, lost, gained, self.modulus)
        swaps = _swaps(self._places(lost), self._places(gained))
        if total is None or paired is None or swaps is None:
            return None
        return reduced(total + paired + swaps, self.modulus)

    def _change_with_bystanders(
        self, outcome: Outcome, lost: list[int], gained: list[int], modulus: int
    ) -> Number | None:
        """In the pairs of a fact that changes and one that stays, whatever those that stay are."""
        changes: dict[int, int] = {}
        for sign, facts in ((-1, lost), (1, gained)):
            for fact in facts:
                for other, weight in self.partners.get(fact, {}).items():
                    changes[other] = changes.get(other, 0) + sign * weight
        self.meter.spend(2 * PARTNER_WORK * len(changes))
        total: Number = 0
        for variable in self.outcomes.by_variable(changes).keys() - outcome.after.keys():
            values = self.outcomes.values(variable, outcome.before)
            amounts = {reduced(changes.get(fact, 0), modulus) for fact in values}
            if len(amounts) > 1:
                return None
            total += sum(amounts)
        return total


def _swaps(before: dict[int, int] | None, after: dict[int, int] | None) -> int | None:
    """How many take things from their places to others. None unless they trade places."""
    if before is None or after is None or before.keys() != after.keys():
        return None
    owners = {place: thing for thing, place in before.items()}
    if len(owners) < len(before) or owners.keys() != set(after.values()):
        return None
    places, swaps = dict(before), 0
    for thing, wanted in after.items():
        if (other := owners[wanted]) != thing:
            places[other], owners[places[thing]] = places[thing], other
            places[thing], owners[wanted] = wanted, thing
            swaps += 1
    return swaps
