"""The kinds of constraint (PDDL3, without time), and how a metric counts violated preferences.

A plan of n steps passes through n + 1 states, and the initial one is the first.
"""

from __future__ import annotations

from planner.model.formulas import (
    Arithmetic,
    Constant,
    Expression,
    FunctionTerm,
)
from planner.model.syntax import function_terms
from planner.model.task import Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

AT_END = "at end"  # Its condition holds in the last state.
ALWAYS = "always"
SOMETIME = "sometime"
AT_MOST_ONCE = "at-most-once"  # The states with its condition are one unbroken run, or none.
BEFORE = "sometime-before"  # Each state with the first has an earlier one with the second.
AFTER = "sometime-after"  # Each state with the first has the second, or a later one has.
NOW = "now"  # Only in the preference of an action: it holds in the state before each use.

IS_VIOLATED = "is-violated"  # A function of the metric, whose argument is a preference's name.
UNNAMED = "unnamed preference"


def violations(name: str) -> FunctionTerm:
    return FunctionTerm(IS_VIOLATED, (name,))


def priced_names(task: Task) -> set[str]:
    """Of the preferences that the metric reads. The others cost nothing."""
    terms = function_terms(task.metric.expression) if task.metric else ()
    return {term.arguments[0] for term in terms if term.function == IS_VIOLATED}


def with_terms(expression: Expression, new: Callable[[FunctionTerm], Expression]) -> Expression:
    if isinstance(expression, Arithmetic):
        left, right = with_terms(expression.left, new), with_terms(expression.right, new)
        return expression.replace(left=left, right=right)
    return new(expression) if isinstance(expression, FunctionTerm) else expression


def without_preferences(task: Task) -> Task:
    """It has the same plans, and a metric that counts no violation."""
    if not task.has_preferences:
        return task
    actions = tuple([action.replace(preferences=()) for action in task.domain.actions])
    task = task.replace(preferences=(), domain=task.domain.replace(actions=actions))
    if task.metric is None:
        return task
    expression = with_terms(
        task.metric.expression, lambda term: Constant(0) if term.function == IS_VIOLATED else term
    )
    return task.replace(metric=task.metric.replace(expression=expression))
