"""What can be said of a comparison that does not hold."""

from collections.abc import Iterator

from planner.explaining.bounded import Bounded
from planner.explaining.claims import Borderline, Claim, Gap, NoValue, Range
from planner.explaining.conditions import terms_of, unsigned
from planner.explaining.near_misses import InitialFacts
from planner.explaining.reach import Reach, Surveyed
from planner.model.formulas import (
    And,
    Arithmetic,
    Comparison,
    Condition,
    Constant,
    Expression,
    FunctionTerm,
    Number,
)
from planner.model.syntax import symbols_in
from planner.situations.arithmetic import ground_term


def about_numbers(
    reach: Reach, initial: InitialFacts, need: Condition, given: tuple[Condition, ...] = ()
) -> Iterator[Claim]:
    """Why the need, if it is numeric, never holds in the states in which `given` does."""
    comparison = unsigned(need)
    if not isinstance(comparison, Comparison):
        return
    states, bounded = reach.where(And(given), {}), reach.bounded or reach
    known = {term: reach.values(ground_term(term, {}), states) for term in terms_of(comparison)}
    for term, values in known.items():
        if values == {None} and ground_term(term, {}) not in reach.task.values:
            yield NoValue(term)
            if evidence := initial.resembling(ground_term(term, {})):
                yield evidence
            return
    is_equality = need is comparison and comparison.operator == "="
    if is_equality and isinstance(bounded, Bounded) and (claims := bounded.off_stride(comparison)):
        yield from claims
        return
    if isinstance(reach, Surveyed):
        yield from _surveyed(reach, comparison, given, reach.task is initial.task, is_equality)
    for term, values in known.items():
        if term.function not in reach.changed:
            yield from (Range(term, value, value) for value in values or () if value is not None)
        elif isinstance(reach, Bounded) and (within := reach.within(term)):
            yield within
    if need is comparison and _is_oddly_strict(reach, comparison) and None not in known.values():
        if states & reach.where(comparison.replace(operator="="), {}):
            yield Borderline(comparison)


def _surveyed(
    reach: Surveyed,
    comparison: Comparison,
    given: tuple[Condition, ...],
    is_initial: bool,
    is_equality: bool,
) -> Iterator[Claim]:
    """Of all that changes in it together, as the ranges of its parts may well allow it to hold."""
    states, sides = reach.where(And(given), {}), [comparison.left, comparison.right]
    moving = [side for side in sides if symbols_in(side) & reach.changed]
    terms = [term for term in terms_of(comparison) if term.function in reach.changed]
    if not moving:
        return
    whole: Expression = moving[0] if len(moving) == 1 else Arithmetic("-", sides[0], sides[1])
    fixed = Constant(0) if moving[1:] else sides[sides[0] is whole]
    values = sorted(_defined(reach, whole, states))
    for wanted in _defined(reach, fixed, states) if is_equality else ():
        if values and values[0] < wanted < values[-1]:
            yield Gap(whole, tuple(values), wanted, given, is_initial)
            return
    shown = terms[0] if len(terms) == 1 else whole
    if values := _defined(reach, shown, states):
        yield Range(shown, min(values), max(values), given, is_initial)


def _defined(reach: Surveyed, expression: Expression, states: int) -> list[Number]:
    return [value for value in reach.results(expression, states) if value is not None]


def _is_oddly_strict(reach: Reach, comparison: Comparison) -> bool:
    """Strict, and neither "some is left" nor "it is not yet full", which are meant to be."""
    left = comparison.left
    if comparison.operator == "<":
        return not (isinstance(left, FunctionTerm) and left.function in reach.changed)
    return comparison.operator == ">" and not (
        isinstance(left, FunctionTerm) and comparison.right == Constant(0)
    )
