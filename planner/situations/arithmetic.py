"""Exact values of numeric expressions, and what assignments make of them. None is undefined."""

from __future__ import annotations

from planner.model.errors import unsupported
from planner.model.formulas import ADDITIVE, Constant, FunctionTerm, quotient, simplest
from planner.situations.world import ground

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from planner.model.formulas import Assignment, Expression, Number
    from planner.model.task import Ground
    from planner.situations.world import Binding, World

ASSIGNMENT_OPERATORS = {"increase": "+", "decrease": "-", "scale-up": "*", "scale-down": "/"}
MOST_BITS = 4096  # Without a limit, forty steps that square a number would fill the memory.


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
    if (abs(result.numerator) | result.denominator).bit_length() > MOST_BITS:
        raise unsupported(f"a number has grown past the limit of {MOST_BITS} binary digits")
    return simplest(result)


def ground_term(term: FunctionTerm, binding: Binding) -> Ground:
    return ground((term.function, *term.arguments), binding)


def evaluate(
    expression: Expression, value: Callable[[Ground], Number | None], binding: Binding
) -> Number | None:
    if isinstance(expression, Constant):
        return expression.value
    if isinstance(expression, FunctionTerm):
        return value(ground_term(expression, binding))
    left = evaluate(expression.left, value, binding)
    return calculate(expression.operator, left, evaluate(expression.right, value, binding))


def assigned(world: World, fired: Iterable[tuple[Assignment, Binding]]) -> dict[Ground, Number]:
    """The new values that these assignments give together, all reading the world as it is."""
    results: dict[Ground, Number] = {}
    earlier: dict[Ground, Assignment] = {}
    for assignment, binding in fired:
        operator, term = assignment.operator, ground_term(assignment.target, binding)
        result = evaluate(assignment.value, world.value, binding)
        if operator != "assign":
            so_far = results[term] if term in results else world.value(term)
            result = calculate(ASSIGNMENT_OPERATORS[operator], so_far, result)
        if result is None:
            raise BadAssignment(assignment, binding, None)
        if rival := earlier.get(term):
            add_up = operator in ADDITIVE and rival.operator in ADDITIVE
            agree = operator == rival.operator == "assign" and result == results[term]
            if not (add_up or agree):
                raise BadAssignment(assignment, binding, rival)
        results[term], earlier[term] = result, assignment
    return results
