"""The numbers of a task that is not ground, and its costs. The interpreter's arithmetic does it."""

from __future__ import annotations

from planner.ground_task.task import MAX_COST
from planner.grounding.costs import SplitMetric, factor_for, stored_functions
from planner.model.formulas import Assignment, Comparison, Constant, FunctionTerm, Number
from planner.model.syntax import assignments_in, function_terms
from planner.model.task import Action, Ground, Task
from planner.situations.arithmetic import BadAssignment, assigned, compared, ground_term
from planner.situations.world import Background, Binding, StoredWorld

RESOLUTION = 1000  # Where costs are not exact, one so many times smaller still counts.


class Quantities:
    """The values of one state. It keeps only those that differ from the initial ones.

    A *setting* is a term with such a value. They are numbered as they are met.
    """

    def __init__(self, task: Task) -> None:
        self.task, self.stored = task, stored_functions(task)
        self.changing = {one.target.function for one in assignments_in(task.domain)}
        self.ignored = "" if task.metric or "total-cost" in self.stored else "total-cost"
        self.metric = SplitMetric(task, self.stored)
        self.world = StoredWorld(Background(task.replace(init=())), {}, {})
        self.settings: list[tuple[Ground, Number]] = []
        self._numbers: dict[tuple[Ground, Number], int] = {}
        amounts, are_all = self._amounts()
        sizes = [max(amount, -amount) for amount in amounts if amount] or [1]
        least, largest = min(sizes), max(sizes)
        # Search costs are the metric's times this, rounded down. A gain counts as 0.
        self.factor = factor_for(list(amounts), largest, 1 if are_all else RESOLUTION)
        costs = [amount * self.factor for amount in amounts]
        is_whole = all(0 <= cost < MAX_COST and not cost % 1 for cost in costs)
        self.is_exact = are_all and is_whole and not self.metric.final
        self.unit = max(1, int(least * self.factor), int(largest * self.factor) // RESOLUTION)

    def _amounts(self) -> tuple[set[Number], bool]:
        """The parts that a step's cost may have, and whether they are all known beforehand."""
        amounts, are_all = {self.metric.step_cost}, True
        for assignment in assignments_in(self.task.domain):
            function = assignment.target.function
            sign = 1 if assignment.operator == "increase" else -1
            if weights := {w for term, w in self.metric.weights.items() if term[0] == function}:
                values = self._possible_values(assignment)
                are_all &= values is not None
                amounts.update([sign * weight * one for weight in weights for one in values or ()])
        return amounts, are_all

    def _possible_values(self, assignment: Assignment) -> set[Number] | None:
        amount = assignment.value
        if isinstance(amount, Constant):
            return {amount.value}
        if isinstance(amount, FunctionTerm) and amount.function not in self.changing:
            return {value for term, value in self.task.values.items() if term[0] == amount.function}
        return None

    def is_same_everywhere(self, action: Action) -> bool:
        """Whether its assignments change no state, and cost the same in all."""
        for effect in action.effects:
            for assignment in effect.assignments:
                functions = {term.function for term in function_terms(assignment)}
                if not effect.is_simple or functions & self.stored:
                    return False
        return True

    def holds(self, comparison: Comparison, binding: Binding, positive: bool) -> bool:
        return compared(comparison, self.world.value, binding) is positive

    def results(self, fired: list[tuple[Assignment, Binding]]) -> dict[Ground, Number] | None:
        """The new values, or None if one is undefined or two clash."""
        kept = [
            (ground_term(assignment.target, binding), assignment, binding)
            for assignment, binding in fired
            if assignment.target.function != self.ignored
        ]
        try:
            return assigned(self.world, kept)
        except BadAssignment:
            return None

    def cost(self, results: dict[Ground, Number]) -> int:
        cost = self.metric.step_cost
        for term, value in results.items():
            if weight := self.metric.weights.get(term):
                cost += weight * (value - (self.world.value(term) or 0))
        return min(max(0, int(cost * self.factor)), MAX_COST)

    def flipped_settings(self, results: dict[Ground, Number]) -> list[int]:
        """Those that come or go with these new values."""
        flipped = []
        for term, value in results.items():
            before = self.world.value(term)
            if term[0] in self.stored and value != before:
                for one in (before, value):
                    if one is not None and one != self.task.values.get(term):
                        flipped.append(self._setting(term, one))
        return flipped

    def _setting(self, term: Ground, value: Number) -> int:
        number = self._numbers.setdefault((term, value), len(self.settings))
        if number == len(self.settings):
            self.settings.append((term, value))
        return number

    def flip(self, setting: int, holds: bool) -> None:
        """The new setting of a term may come before the old one goes."""
        term, value = self.settings[setting]
        if holds:
            self.world.numbers[term] = value
        elif self.world.numbers.get(term) == value:
            del self.world.numbers[term]
