"""What can be said of a comparison that does not hold."""

from collections.abc import Iterator

from planner.explaining.claims import Borderline, Claim, NoValue, Range
from planner.explaining.conditions import terms_of, unsigned
from planner.explaining.near_misses import InitialFacts
from planner.explaining.reach import Reach
from planner.model.formulas import And, Comparison, Condition, Constant, FunctionTerm
from planner.situations.arithmetic import ground_term


def about_numbers(
    reach: Reach, initial: InitialFacts, need: Condition, given: tuple[Condition, ...] = ()
) -> Iterator[Claim]:
    """Why the need, if it is numeric, never holds in the states in which `given` does."""
    comparison = unsigned(need)
    if not isinstance(comparison, Comparison):
        return
    states = reach.where(And(given), {})
    known = {term: reach.values(ground_term(term, {}), states) for term in terms_of(comparison)}
    for term, values in known.items():
        if values == {None} and ground_term(term, {}) not in reach.task.values:
            yield NoValue(term)
            if evidence := initial.resembling(ground_term(term, {})):
                yield evidence
            return
    for term, values in known.items():
        if numbers := [value for value in values or () if value is not None]:
            if term.function in reach.changed:
                yield Range(term, min(numbers), max(numbers), given, reach.task is initial.task)
            else:
                yield Range(term, numbers[0], numbers[0])
    if need is comparison and _is_oddly_strict(reach, comparison) and None not in known.values():
        if states & reach.where(comparison.replace(operator="="), {}):
            yield Borderline(comparison)


def _is_oddly_strict(reach: Reach, comparison: Comparison) -> bool:
    """Strict, and neither "some is left" nor "it is not yet full", which are meant to be."""
    left = comparison.left
    if comparison.operator == "<":
        return not (isinstance(left, FunctionTerm) and left.function in reach.changed)
    return comparison.operator == ">" and not (
        isinstance(left, FunctionTerm) and comparison.right == Constant(0)
    )
