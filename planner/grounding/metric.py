"""Splits the metric into what each step adds to it, and what is left to read in the last state."""

from __future__ import annotations

from planner.ground_task.terms import (
    Linear,
    Operation,
    as_linear,
    combine,
    combine_within_limit,
    slot_term,
)
from planner.model.formulas import ADDITIVE, Constant, FunctionTerm
from planner.model.syntax import assignments_in, formulas_read, function_terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.ground_task.terms import Term
    from planner.model.formulas import Expression, Number
    from planner.model.task import Ground, Task

STEPS = ("total-time",)


def stored_functions(task: Task) -> set[str]:
    """The functions that actions change, and that belong in a state.

    The others that change are tallies, such as `total-cost`: they are only added to, and nothing
    but the metric reads them.
    """
    assignments = assignments_in(task.domain)
    changing = {assignment.target.function for assignment in assignments}
    if not changing:
        return changing
    needed = {a.target.function for a in assignments if a.operator not in ADDITIVE}
    if task.metric is None:
        needed.discard("total-cost")  # Its effects are ignored, unless something reads it.
    needed.update(term.function for part in formulas_read(task) for term in function_terms(part))
    return changing & needed


class SplitMetric:
    """The metric is `offset + sign * (the steps' costs + final)`, so less is always better.

    A step costs `step_cost`, plus `weights[term]` for each unit that it adds to a term. `final` is
    read in the last state, and its slots are positions in `terms`. With no metric, or one that can
    never have a value, each step costs 1.
    """

    def __init__(self, task: Task, stored: set[str]) -> None:
        self.offset: Number = 0
        self.sign = 1
        self.step_cost: Number = 1
        self.weights: dict[Ground, Number] = {}
        self.final: Term = 0
        self.terms: list[Ground] = []
        self._task, self._stored = task, stored
        self._positions: dict[Ground, int] = {}
        self._operators: dict[str, set[str]] = {}
        self.counts_steps = STEPS[0] not in task.domain.functions
        if task.metric is None:
            return
        for assignment in assignments_in(task.domain):
            self._operators.setdefault(assignment.target.function, set()).add(assignment.operator)
        whole = self._term(task.metric.expression)
        self.terms = list(self._positions)
        if whole is not None:
            self.sign, self.step_cost = 1 if task.metric.minimize else -1, 0
            self._add(whole, self.sign)

    def _term(self, expression: Expression) -> Term | None:
        if isinstance(expression, Constant):
            return expression.value
        if not isinstance(expression, FunctionTerm):
            left, right = self._term(expression.left), self._term(expression.right)
            return combine_within_limit(expression, left, right)
        term = (expression.function, *expression.arguments)
        operators = self._operators.get(term[0], set())
        changes = bool(operators) if term in self._task.values else "assign" in operators
        if changes or (term == STEPS and self.counts_steps):
            return slot_term(self._positions.setdefault(term, len(self._positions)))
        return self._task.values.get(term)

    def _add(self, part: Term, weight: Number) -> None:
        if not isinstance(part, Operation):
            self._add_linear(as_linear(part), weight)
        elif part.operator in "+-":
            self._add(part.left, weight)
            self._add(part.right, weight if part.operator == "+" else -weight)
        elif part.operator == "*" and not isinstance(part.right, (Linear, Operation)):
            self._add(part.left, weight * part.right)
        else:
            self._add_to_final(combine("*", part, weight))

    def _add_linear(self, part: Linear, weight: Number) -> None:
        self.offset += self.sign * weight * part.constant
        left_over = {}
        for position, own in part.weights.items():
            term, each = self.terms[position], weight * own
            if term == STEPS and self.counts_steps:
                self.step_cost += each
            elif not each and term in self._task.values:
                continue
            elif self._is_charged_by_step(term[0], each):
                self.weights[term] = self.weights.get(term, 0) + each
                self.offset += self.sign * each * self._task.values[term]
            else:
                left_over[position] = each
        if left_over:
            self._add_to_final(Linear(0, left_over))

    def _is_charged_by_step(self, function: str, weight: Number) -> bool:
        """A stored fluent that can improve is better read at the end, where it may have bounds."""
        worsening = "increase" if weight > 0 else "decrease"
        return function not in self._stored or self._operators[function] == {worsening}

    def _add_to_final(self, part: Term | None) -> None:
        total = combine("+", self.final, part) if self.final else part
        assert total is not None
        self.final = total
