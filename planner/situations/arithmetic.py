"""Exact values of numeric expressions, and what assignments make of them. None is undefined."""

from __future__ import annotations

from planner.model.errors import Diagnostic, UnsupportedError
from planner.model.formulas import (
    ADDITIVE,
    MOST_BITS,
    Assignment,
    Comparison,
    Constant,
    Expression,
    FunctionTerm,
    Number,
    fits,
    parenthesised,
    quotient,
    simplest,
)
from planner.model.places import Place
from planner.model.syntax import function_terms
from planner.model.task import Ground
from planner.situations.world import SHORT_BITS, Binding, World, ground

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable


# An assignment that fires: the fluent that it changes, and the objects for its variables.
Firing = tuple[Ground, Assignment, Binding]

ASSIGNMENT_OPERATORS = {"increase": "+", "decrease": "-", "scale-up": "*", "scale-down": "/"}


class NumberTooLarge(UnsupportedError):
    """A value, or a result on the way to one, has more than `MOST_BITS` binary digits."""

    def during(self, action: Ground) -> NumberTooLarge:
        (error,) = self.diagnostics
        message = f"in the step {parenthesised(*action)}, {error.message}"
        return NumberTooLarge(error.replace(message=message))


class BadAssignment(Exception):
    """An assignment that fires has no result, or clashes with its `rival` on the same fluent."""

    def __init__(self, assignment: Assignment, binding: Binding, rival: Assignment | None) -> None:
        self.assignment = assignment
        self.binding = binding
        self.rival = rival


def calculate(operator: str, left: Number | None, right: Number | None) -> Number | None:
    if left is None or right is None:
        return None
    result: Number
    if operator == "+":
        result = left + right
    elif operator == "-":
        result = left - right
    elif operator == "*":
        result = left * right
    elif operator == "min":
        result = min(left, right)
    elif operator == "max":
        result = max(left, right)
    elif operator == "abs":
        result = max(left, right) - min(left, right)
    elif right == 0:
        return None
    else:
        result = quotient(left, right)
    return result if type(result) is int else simplest(result)


def ground_term(term: FunctionTerm, binding: Binding) -> Ground:
    arguments = term.arguments
    return (term.function, *ground(arguments, binding)) if arguments else (term.function,)


def evaluate(
    expression: Expression, value: Callable[[Ground], Number | None], binding: Binding
) -> Number | None:
    if isinstance(expression, Constant):
        return expression.value
    if isinstance(expression, FunctionTerm):
        return value(ground_term(expression, binding))
    left = evaluate(expression.left, value, binding)
    result = calculate(expression.operator, left, evaluate(expression.right, value, binding))
    if result is not None and not fits(result):
        terms = [ground_term(term, binding) for term in function_terms(expression)]
        raise _too_large("from", terms, expression.place)
    return result


def compared(
    comparison: Comparison, value: Callable[[Ground], Number | None], binding: Binding
) -> bool | None:
    """Whether the comparison is true, or None if a side of it is undefined."""
    left = evaluate(comparison.left, value, binding)
    right = evaluate(comparison.right, value, binding)
    if left is None or right is None:
        return None
    return ("<" if left < right else ">" if left > right else "=") in comparison.operator


def assigned(world: World, fired: Iterable[Firing]) -> dict[Ground, Number]:
    """The new values that these assignments give together, all reading the world as it is."""
    results: dict[Ground, Number] = {}
    earlier: dict[Ground, Assignment] = {}
    for term, assignment, binding in fired:
        operator, expression = assignment.operator, assignment.value
        result: Number | None
        if type(expression) is Constant:
            result = expression.value
        else:
            try:
                result = evaluate(expression, world.value, binding)
            except NumberTooLarge:
                raise _too_large("for", [term], assignment.place) from None
        if operator != "assign":
            so_far = results[term] if term in results else world.value(term)
            result = calculate(ASSIGNMENT_OPERATORS[operator], so_far, result)
        if result is None:
            raise BadAssignment(assignment, binding, None)
        if type(result) is not int or result.bit_length() > SHORT_BITS:
            if not fits(result):
                raise _too_large("for", [term], assignment.place)
            world.background.expect_numbers_like(result)
        if term in results:
            rival = earlier[term]
            add_up = operator in ADDITIVE and rival.operator in ADDITIVE
            agree = operator == rival.operator == "assign" and result == results[term]
            if not (add_up or agree):
                raise BadAssignment(assignment, binding, rival)
        results[term] = result
        earlier[term] = assignment
    return results


def _too_large(preposition: str, terms: list[Ground], place: Place | None) -> NumberTooLarge:
    fluents = " and ".join([parenthesised(*term) for term in dict.fromkeys(terms)])
    origin = f"{preposition} {fluents}" if fluents else "here"
    message = f"a number computed {origin} passes the limit of {MOST_BITS} binary digits"
    return NumberTooLarge(Diagnostic("error", message, place))
