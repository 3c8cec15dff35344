"""What the metric asks of each numeric fluent, and how integer costs map back to it."""

from __future__ import annotations

from planner.model.formulas import (
    ADDITIVE,
    Constant,
    Expression,
    FunctionTerm,
    quotient,
)
from planner.model.syntax import assignments_in, formulas_read, function_terms
from planner.model.task import Task
from planner.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from planner.model.formulas import Number

    # A coefficient per changing term, and the constant under ().
    Linear = dict[Any, Number]

STEPS = ("total-time",)


class CostScale(Value):
    """A plan whose operators cost `g` has the metric's value `offset + sign * g / factor`.

    If `obstacle` is set, it says why the metric is no sum of action costs, and all operators
    cost 1. With `uniform`, all operators cost the same, and more than 0.
    """

    factor: int = 1
    offset: Number = 0
    sign: int = 1
    uniform: bool = True
    obstacle: str = ""

    def amount(self, cost: int) -> Number:
        return quotient(cost, self.factor)

    def metric(self, cost: int) -> Number:
        return self.offset + self.sign * self.amount(cost)


def changing_functions(task: Task) -> tuple[set[str], set[str]]:
    """The functions that actions change, and those of them that belong in a state.

    The rest are tallies, such as `total-cost`: they are only added to, and nothing reads them.
    """
    assignments = assignments_in(task.domain)
    changing = {assignment.target.function for assignment in assignments}
    if not changing:
        return changing, changing
    needed = {a.target.function for a in assignments if a.operator not in ADDITIVE}
    if task.metric is None:
        needed.discard("total-cost")  # Its effects are ignored, unless something reads it.
    needed.update(term.function for part in formulas_read(task) for term in function_terms(part))
    return changing, changing & needed


def linear_form(task: Task, expression: Expression, changing: set[str]) -> Linear | None:
    """None if the expression is not linear, or has no value at the start."""
    if isinstance(expression, Constant):
        return {(): expression.value}
    if isinstance(expression, FunctionTerm):
        term = (expression.function, *expression.arguments)
        if term not in task.values:
            return {STEPS: 1} if term == STEPS and term[0] not in task.domain.functions else None
        return {term: 1} if term[0] in changing else {(): task.values[term]}
    left = linear_form(task, expression.left, changing)
    right = linear_form(task, expression.right, changing)
    return combine_linear(expression.operator, left, right)


def combine_linear(operator: str, left: Linear | None, right: Linear | None) -> Linear | None:
    if left is None or right is None:
        return None
    if operator in "+-":
        sign = 1 if operator == "+" else -1
        return left | {term: left.get(term, 0) + sign * right[term] for term in right}
    if operator == "*" and left.keys() == {()}:
        left, right = right, left
    if right.keys() != {()} or (operator == "/" and not right[()]):
        return None
    factor = right[()] if operator == "*" else quotient(1, right[()])
    return {term: weight * factor for term, weight in left.items()}
