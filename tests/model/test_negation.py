"""Pushing negation inward keeps the value of a condition: true, false or neither."""

from hypothesis import given
from hypothesis import strategies as st

from planner.model.formulas import (
    And,
    Atom,
    Comparison,
    Constant,
    Exists,
    ForAll,
    FunctionTerm,
    Imply,
    Not,
    Or,
    Parameter,
)
from planner.model.negation import literals, opened
from planner.model.places import Place, Source

TRUE, NEITHER, FALSE = 1, 0, -1
X = (Parameter("?x"),)
P, Q = Atom("p", ("?x",)), Atom("q")
LOW = Comparison("<", FunctionTerm("f", ("?x",)), Constant(1))
# The value of each literal where ?x is the first, second and third object.
VALUES = {P: (TRUE, FALSE, FALSE), Q: (TRUE, TRUE, TRUE), LOW: (NEITHER, TRUE, FALSE)}

conditions = st.recursive(
    st.sampled_from(list(VALUES)),
    lambda parts: (
        st.builds(Not, parts)
        | st.builds(Imply, parts, parts)
        | st.builds(And, st.lists(parts, max_size=3).map(tuple))
        | st.builds(Or, st.lists(parts, max_size=3).map(tuple))
        | st.builds(Exists, st.just(X), parts)
        | st.builds(ForAll, st.just(X), parts)
    ),
    max_leaves=8,
)


def as_written(condition, x):
    match condition:
        case Not(part):
            return -as_written(part, x)
        case Imply(premise, conclusion):
            return max(-as_written(premise, x), as_written(conclusion, x))
    return combined(condition, x, as_written)


def through_opened(condition, x):
    whole, positive = opened(condition)
    assert positive or whole in VALUES
    value = combined(whole, x, through_opened)
    return value if positive else -value


def combined(condition, x, value):
    match condition:
        case And(parts):
            return min((value(part, x) for part in parts), default=TRUE)
        case Or(parts):
            return max((value(part, x) for part in parts), default=FALSE)
        case ForAll(_, body):
            return min(value(body, other) for other in range(3))
        case Exists(_, body):
            return max(value(body, other) for other in range(3))
    return VALUES[condition][x]


@given(conditions, st.integers(0, 2))
def test_the_value_is_kept(condition, x):
    assert through_opened(condition, x) == as_written(condition, x)


def test_literals_come_in_order_with_their_signs():
    condition = Not(ForAll(X, Imply(Or((P, Not(Q))), LOW)))
    assert list(literals(condition)) == [(P, True), (Q, False), (LOW, False)]


def test_a_negation_that_nobody_wrote_has_the_place_of_its_part():
    place = Place(Source("problem.pddl", "(not (or (q)))"), 9, 3)
    whole, _ = opened(Not(Or((Q.replace(place=place),))))
    assert whole == And((Not(Q),))
    assert whole.parts[0].place == place
