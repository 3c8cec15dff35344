"""Where among the reachable states a condition can hold.

The answer is a set of states, as the bits of an int. A survey has a bit for each state that it
visited. The delete relaxation has one bit for them all, which is set unless the condition is
proved never to hold.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator

from planner.explaining.budget import Budget
from planner.explaining.conditions import bindings, terms_of
from planner.explaining.survey import Survey
from planner.ground_task.task import GroundTask
from planner.model.formulas import And, Atom, Comparison, Condition, Expression, ForAll, Number, Or
from planner.model.negation import opened
from planner.model.syntax import as_tuple, assignments_in, effects_in, function_terms
from planner.model.task import Ground, Task
from planner.situations.arithmetic import compared, evaluate, ground_term
from planner.situations.world import Binding, ground


class Reach:
    """The relaxation. Of the atoms that change, `reached` may be true, and `constant` always are.

    Without `reached`, it knows only what follows from predicates that nothing adds.
    """

    def __init__(
        self,
        task: Task,
        budget: Budget,
        reached: Container[Ground] | None = None,
        constant: Iterable[Ground] = (),
    ) -> None:
        self.task, self.budget, self.everywhere = task, budget, 1
        self.init, self._reached, self._constant = set(task.init), reached, set(constant)
        self.bounded: Reach | None = None  # One that knows the limits of the numbers, if any does.
        effects = effects_in(task.domain)
        self.derived = {axiom.predicate for axiom in task.domain.axioms}
        self.added = {atom.predicate for effect in effects for atom in effect.adds} | self.derived
        self.deleted = {atom.predicate for effect in effects for atom in effect.deletes}
        assignments = assignments_in(task.domain)
        self.changed = {one.target.function for one in assignments}
        self.assigned = {one.target.function for one in assignments if one.operator == "assign"}

    def is_static(self, predicate: str) -> bool:
        return predicate not in self.added and predicate not in self.deleted

    def where(self, condition: Condition, binding: Binding) -> int:
        self.budget.step(3)
        whole, positive = opened(condition)
        if isinstance(whole, Atom):
            fact = ground(as_tuple(whole), binding)
            if whole.predicate == "=":
                return self.everywhere if (fact[1] == fact[2]) == positive else 0
            return self._literal(fact, positive)
        if isinstance(whole, Comparison):
            return self._comparison(whole, binding, positive)
        if isinstance(whole, (And, Or)):
            each = (self.where(one, binding) for one in whole.parts)
        else:
            inner = bindings(self.task, whole.variables, binding)
            each = (self.where(whole.body, one) for one in inner)
        # A conjunction is the complement of the union of the complements.
        flip = self.everywhere if isinstance(whole, (And, ForAll)) else 0
        union = 0
        for states in each:
            union |= states ^ flip
            if union == self.everywhere:
                break
        return union ^ flip

    def values(self, term: Ground, states: int) -> set[Number | None] | None:
        """All that the term takes in these states, if that is known. None is for no value."""
        value = self.task.values.get(term)
        return None if term[0] in (self.assigned if value is None else self.changed) else {value}

    def _literal(self, fact: Ground, positive: bool) -> int:
        if not positive:
            stays = fact in self.init and fact[0] not in self.deleted
            return not stays and fact not in self._constant
        if fact in self.init or fact[0] not in self.added:
            return fact in self.init
        return self._reached is None or fact in self._reached

    def _comparison(self, comparison: Comparison, binding: Binding, positive: bool) -> int:
        known = [self.values(ground_term(term, binding), 1) for term in terms_of(comparison)]
        self.budget.step(10)
        if None in known:
            return {None} not in known
        return compared(comparison, self.task.values.get, binding) is positive


class Surveyed(Reach):
    """Exact, for the states that were visited. The ground task must keep all plans."""

    def __init__(self, task: Task, budget: Budget, grounded: GroundTask) -> None:
        names = self._names = grounded.names
        super().__init__(task, budget, (), names.constant_atoms())
        survey = self._survey = Survey(grounded, budget.meter, budget.search_work)
        self.count, self.complete = survey.count, survey.complete
        self.everywhere = self.goal_states = (1 << self.count) - 1
        for fact in grounded.goal.tolist():
            self.goal_states &= survey.states_with(fact)
        budget.step(2 * grounded.fact_count)
        self._facts = {names.atom(fact): fact for fact in range(grounded.fact_count)}
        self._slots = {names.slots[slot]: slot for slot in range(grounded.numerics.slot_count)}
        self._states_with: dict[Ground, int] = {}
        self._states_by_value: dict[Ground, dict[Number | None, int]] = {}

    def path(self, states: int) -> tuple[Ground, ...]:
        """The actions that lead to the first of these states."""
        first = (states & -states).bit_length() - 1
        return tuple(map(self._names.action, self._survey.path(first)))

    def values(self, term: Ground, states: int) -> set[Number | None]:
        return {value for value, having in self._by_value(term).items() if having & states}

    def _literal(self, fact: Ground, positive: bool) -> int:
        if fact not in self._states_with:
            if fact in self._facts:
                self._states_with[fact] = self._survey.states_with(self._facts[fact])
            else:
                always = fact in self.init or fact in self._constant
                self._states_with[fact] = self.everywhere if always else 0
        self.budget.step(self.count >> 14)
        return self._states_with[fact] ^ (0 if positive else self.everywhere)

    def _by_value(self, term: Ground) -> dict[Number | None, int]:
        if term not in self._slots:
            return {self.task.values.get(term): self.everywhere}
        if term not in self._states_by_value:
            groups: dict[Number | None, int] = {}
            for state, numbers in enumerate(self._survey.numbers):
                self.budget.step(1 + (state >> 14))
                value = numbers[self._slots[term]]
                groups[value] = groups.get(value, 0) | 1 << state
            self._states_by_value[term] = groups
        return self._states_by_value[term]

    def results(self, expression: Expression, states: int) -> set[Number | None]:
        """All the values that a ground expression has in these states."""
        terms = [ground_term(term, {}) for term in function_terms(expression)]
        return {evaluate(expression, one.get, {}) for one, _ in self._split(terms, states, {})}

    def _comparison(self, comparison: Comparison, binding: Binding, positive: bool) -> int:
        terms = [ground_term(term, binding) for term in terms_of(comparison)]
        parts = self._split(terms, self.everywhere, {})
        return sum(on for one, on in parts if compared(comparison, one.get, binding) is positive)

    def _split(
        self, terms: list[Ground], states: int, values: dict[Ground, Number | None]
    ) -> Iterator[tuple[dict[Ground, Number | None], int]]:
        """Each combination of values that the terms have in these states, with its states."""
        term = next((term for term in terms if term not in values), None)
        if term is None:
            self.budget.step(10)
            yield values, states
            return
        groups = self._by_value(term)
        self.budget.step(len(groups))
        for value, having in groups.items():
            if both := states & having:
                yield from self._split(terms, both, {**values, term: value})


def smallest_conflict(reach: Reach, conditions: list[Condition]) -> list[Condition]:
    """Of conditions that never hold together, some that do not either, with none to spare."""
    where = [reach.where(condition, {}) for condition in conditions]
    kept: list[int] = []
    common = reach.everywhere
    while common:
        # The first condition that empties the set is needed, given those before it.
        states, last = common, -1
        while states:
            reach.budget.step()
            last += 1
            states &= where[last]
        kept.append(last)
        common &= where[last]
    return [conditions[index] for index in reversed(kept)]
