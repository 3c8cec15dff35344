"""Conditions, numeric expressions and effects. `str` of each gives PDDL.

Names are lower case. A term is an object's name, or a variable with its question mark.
Numbers are exact: `int` where whole, else `Fraction`.
"""

from __future__ import annotations

from planner.model.places import Place
from planner.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fractions import Fraction
    from typing import TypeAlias

Number: TypeAlias = "int | Fraction"


def parenthesised(*parts: object) -> str:
    return f"({' '.join(map(str, parts))})"


def simplest(number: Number) -> Number:
    """An `int`, if it is whole."""
    return number.numerator if number.denominator == 1 else number


def quotient(left: Number, right: Number) -> Number:
    if left % right == 0:
        return left // right
    from fractions import Fraction

    return Fraction(left, right)


MOST_BITS = 1 << 16  # Without a limit, forty steps that square a number would fill the memory.


def fits(number: Number) -> bool:
    """Whether neither its numerator nor its denominator has more than `MOST_BITS` binary digits."""
    return (
        number.numerator.bit_length() <= MOST_BITS and number.denominator.bit_length() <= MOST_BITS
    )


_BITS_PER_FIVE = 2.321928094887362  # The logarithm of 5 to the base 2.
_BITS_THAT_PRINT = 2000  # Python may refuse to print an integer, but never one under 640 digits.


def number_text(number: Number) -> str:
    """The number as a decimal if that is exact, else as a PDDL quotient."""
    sign = "-" if number < 0 else ""
    numerator, denominator = abs(number.numerator), number.denominator
    if denominator == 1:
        return sign + _digits(numerator)
    # A decimal ends only if the denominator is a product of twos and fives.
    twos = (denominator & -denominator).bit_length() - 1
    fives = round((denominator.bit_length() - twos) / _BITS_PER_FIVE)
    if 5**fives << twos != denominator:
        return parenthesised("/", sign + _digits(numerator), _digits(denominator))
    places = max(twos, fives)
    digits = _digits(numerator * 5 ** (places - fives) << (places - twos)).zfill(places + 1)
    return f"{sign}{digits[:-places]}.{digits[-places:]}"


def _digits(whole: int) -> str:
    """As `str`, but a long number is printed in halves, so that Python's limit never applies."""
    if whole.bit_length() <= _BITS_THAT_PRINT:
        return str(whole)
    half = whole.bit_length() // 7
    high, low = divmod(whole, 10**half)
    return _digits(high) + _digits(low).zfill(half)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


class Parameter(Value):
    """A typed variable. Several types mean `either`."""

    name: str
    types: tuple[str, ...] = ("object",)
    place: Place | None = None

    def __str__(self) -> str:
        kind = self.types[0] if len(self.types) == 1 else parenthesised("either", *self.types)
        return f"{self.name} - {kind}"


class Constant(Value):
    value: Number
    place: Place | None = None

    def __str__(self) -> str:
        return number_text(self.value)


class FunctionTerm(Value):
    function: str
    arguments: tuple[str, ...] = ()
    place: Place | None = None

    def __str__(self) -> str:
        return parenthesised(self.function, *self.arguments)


class Arithmetic(Value):
    """One of `+ - * / min max abs` on two operands. It is undefined if either of them is.

    `(- x)` is read as `(- 0 x)`, and longer sums, products, minima and maxima nest. `abs` is the
    distance between its operands, so `(abs x)` is read with 0 for the second.
    """

    operator: str
    left: Expression
    right: Expression
    place: Place | None = None

    def __str__(self) -> str:
        return parenthesised(self.operator, *self.operands)

    @property
    def operands(self) -> tuple[Expression, ...]:
        """The operands as PDDL writes them, where `abs` has only one."""
        if self.operator != "abs":
            return self.left, self.right
        if self.right == Constant(0):
            return (self.left,)
        return (Arithmetic("-", self.left, self.right, self.place),)


class Atom(Value):
    """A predicate on terms. The predicate `=` is equality of objects."""

    predicate: str
    arguments: tuple[str, ...] = ()
    place: Place | None = None

    def __str__(self) -> str:
        return parenthesised(self.predicate, *self.arguments)


class Comparison(Value):
    """One of `< <= = >= >`. If a side is undefined, neither it nor its negation holds."""

    operator: str
    left: Expression
    right: Expression
    place: Place | None = None

    def __str__(self) -> str:
        return parenthesised(self.operator, self.left, self.right)


class Not(Value):
    part: Condition
    place: Place | None = None

    def __str__(self) -> str:
        return parenthesised("not", self.part)


class And(Value):
    parts: tuple[Condition, ...] = ()
    place: Place | None = None

    def __str__(self) -> str:
        return parenthesised("and", *self.parts)


class Or(Value):
    parts: tuple[Condition, ...] = ()
    place: Place | None = None

    def __str__(self) -> str:
        return parenthesised("or", *self.parts)


class Imply(Value):
    premise: Condition
    conclusion: Condition
    place: Place | None = None

    def __str__(self) -> str:
        return parenthesised("imply", self.premise, self.conclusion)


class Exists(Value):
    """Its variables hide outer ones of the same name, as do those of `ForAll`."""

    variables: tuple[Parameter, ...]
    body: Condition
    place: Place | None = None

    def __str__(self) -> str:
        return parenthesised("exists", parenthesised(*self.variables), self.body)


class ForAll(Value):
    variables: tuple[Parameter, ...]
    body: Condition
    place: Place | None = None

    def __str__(self) -> str:
        return parenthesised("forall", parenthesised(*self.variables), self.body)


class Assignment(Value):
    """One of `assign increase decrease scale-up scale-down`."""

    operator: str
    target: FunctionTerm
    value: Expression
    place: Place | None = None

    def __str__(self) -> str:
        return parenthesised(self.operator, self.target, self.value)


TRUE = And(())
NAMED_OPERATORS = ("min", "max", "abs")  # A domain may use these names for its own symbols too.
ADDITIVE = ("increase", "decrease")  # The assignments that add up when they meet.


class Effect(Value):
    """What changes for each binding of `variables` under which `condition` holds.

    Nested `forall` and `when` are flattened into this form, and `variables` never repeat the
    name of an action's parameter or of each other.

    All effects of an action read the old state, and an add wins over a delete. Increases and
    decreases of one fluent add up. The action does not apply if an assignment that fires has
    an undefined result, or meets another on the same fluent, unless both are increases or
    decreases, or both `assign` the same value.
    """

    variables: tuple[Parameter, ...] = ()
    condition: Condition = TRUE
    adds: tuple[Atom, ...] = ()
    deletes: tuple[Atom, ...] = ()
    assignments: tuple[Assignment, ...] = ()
    place: Place | None = None

    @property
    def is_simple(self) -> bool:
        """Whether it is under no `forall` and no `when`, and so always fires just once."""
        return not self.variables and self.condition == TRUE

    def __str__(self) -> str:
        text = parenthesised("and", *self.adds, *map(Not, self.deletes), *self.assignments)
        if self.condition != TRUE:
            text = parenthesised("when", self.condition, text)
        if self.variables:
            text = parenthesised("forall", parenthesised(*self.variables), text)
        return text


Expression = Constant | FunctionTerm | Arithmetic
Condition = Atom | Comparison | Not | And | Or | Imply | Exists | ForAll
Formula = Condition | Expression | Assignment
