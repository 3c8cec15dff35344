"""What can be said of a task with no plan. `str` of a claim is its sentence.

Claims are values, so that tests can check each against the reachable states. Those that follow a
`Nearest` speak only of the states that can be reached from there.
"""

from __future__ import annotations

from collections.abc import Sequence

from planner.explaining.conditions import unsigned
from planner.model.formulas import (
    And,
    Atom,
    Comparison,
    Condition,
    Expression,
    FunctionTerm,
    Not,
    Number,
    Parameter,
    number_text,
    parenthesised,
)
from planner.model.places import Place
from planner.model.syntax import conjuncts, function_terms
from planner.model.task import Ground
from planner.model.value import Value

# Longer lists and longer formulas would say more, in sentences that are harder to read.
MOST_LISTED = 6
MOST_VALUES = 12
MOST_CHARACTERS = 200


def _text(item: Condition | Ground) -> str:
    if isinstance(item, Comparison) and item.operator == "=" and item.left == item.right:
        return f"a value for {item.left}"
    text = parenthesised(*item) if isinstance(item, tuple) else str(item)
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]} ...)"


def listed(items: Sequence[Condition | Ground], most: int = MOST_LISTED) -> str:
    texts = [_text(item) for item in items[:most]]
    if len(items) > most:
        texts[-1] = f"{len(items) - most + 1} more"
    return " and ".join(filter(None, [", ".join(texts[:-1]), texts[-1]]))


def _after(path: Sequence[Ground]) -> str:
    if len(path) > MOST_LISTED:
        return f"after {len(path)} steps, {_text(path[0])} ... {_text(path[-2])} {_text(path[-1])}"
    return f"after {' '.join(map(_text, path))}" if path else "at the start"


def _attempt(action: Ground, wanted: Condition, hindrance: str) -> str:
    numeric = isinstance(unsigned(wanted), Comparison)
    result = f"change a number in {_text(wanted)}" if numeric else f"give {_text(wanted)}"
    return f"{_text(action)} would {result}, but {hindrance}"


def forbidden_together(need: Condition) -> tuple[Condition, ...]:
    """The parts of a `(not (and ...))`."""
    is_ban = isinstance(need, Not) and isinstance(need.part, And)
    return tuple(conjuncts(unsigned(need))) if is_ban else ()


def remainder_text(remainder: Number, modulus: Number) -> str:
    if modulus == 2 and remainder in (0, 1):
        return "odd" if remainder else "even"
    more = f"{number_text(remainder)} more than " if remainder else ""
    return f"{more}a multiple of {number_text(modulus)}"


def _among(expression: Expression, amount: str, given: Sequence[Condition], initial: bool) -> str:
    states = f" in states with {listed(given)}" if given else ""
    return f"{'' if initial else 'from there, '}{expression} {amount}{states}"


def _at(place: Place | None) -> str:
    return f" at {place.file}:{place.line}" if place else ""


class Claim(Value):
    pass


class NoGoalState(Claim):
    """All that is left to say when there was no time to find out more."""

    goal: Condition

    def __str__(self) -> str:
        parts = self.goal.parts if isinstance(self.goal, And) else ()
        goal = f"all of {listed(parts)}" if parts[1:] else f"the goal {_text(self.goal)}"
        return f"no state that can be reached has {goal}"


class Never(Claim):
    """Each of these goals holds in no reachable state."""

    goals: tuple[Condition, ...]
    initial: bool = True  # Whether the start is :init.

    def __str__(self) -> str:
        goals = "the goals" if len(self.goals) > 1 else "the goal"
        return (
            f"{goals if self.initial else 'from there,'} {listed(self.goals)} can never be reached"
        )


class Link(Claim):
    """One way to `wanted` has these `needs`, which never hold together."""

    wanted: Condition
    action: Ground | None
    needs: tuple[Condition, ...]

    def __str__(self) -> str:
        needs = listed(self.needs)
        if len(self.needs) > 1:
            needs += ", which never hold together"
        if self.action is None:
            return f"one way to {_text(self.wanted)} needs {needs}"
        parts = forbidden_together(self.needs[0]) if len(self.needs) == 1 else ()
        if parts and not any(function_terms(self.needs[0])):  # Those may have no value.
            ban = f"is forbidden, because these all hold: {listed(parts)}"
            return _attempt(self.action, self.wanted, ban)
        return _attempt(self.action, self.wanted, f"needs {needs}")


class Skipped(Claim):
    """Stands for the middle of a long chain."""

    links: tuple[Link, ...]

    def __str__(self) -> str:
        return f"and so on, through {len(self.links)} more steps"


class Circular(Claim):
    """The chain has come back to a condition that it passed."""

    condition: Condition

    def __str__(self) -> str:
        return f"that is a circle: this way to {_text(self.condition)} needs it first"


class Unprovided(Claim):
    """A literal that is false at the start and stays so. If `changed`, actions would give it."""

    literal: Condition
    changed: bool
    initial: bool  # Whether the start is :init.
    place: Place | None = None

    def __str__(self) -> str:
        if isinstance(self.literal, Not):
            atom, verb = self.literal.part, "deletes"
            start = f"is in :init{_at(self.place)}" if self.initial else "holds there"
        else:
            atom, verb = self.literal, "adds"
            start = "is not in :init" if self.initial else "does not hold there"
        if self.changed:
            return f"{atom} {start}, and no action that {verb} it can ever do so"
        return f"{atom} {start}, and no action {verb} it"


class Spent(Claim):
    """`action` made the literal false on the way to a state, and no later step restored it."""

    literal: Condition
    action: Ground
    restorable: bool  # Whether the domain has an effect that would restore it.
    place: Place | None = None

    def __str__(self) -> str:
        action = f"{_text(self.action)}{_at(self.place)}"
        if isinstance(self.literal, Not):
            rest = "no later step deletes it" if self.restorable else "no action deletes it"
            return f"{self.literal.part} is added by {action}, and {rest}"
        rest = "no later step gives it back" if self.restorable else "no action gives it back"
        return f"{self.literal} is used up by {action}, and {rest}"


class NearMiss(Claim):
    """A fact or function term of :init that resembles a missing one."""

    found: Ground
    remark: str
    place: Place | None = None

    def __str__(self) -> str:
        return f":init has {_text(self.found)}{_at(self.place)}{self.remark}"


class Unmentioned(Claim):
    """No fact of :init fits the pattern, in which `_` is any object."""

    pattern: Ground

    def __str__(self) -> str:
        return f":init has no fact of the form {_text(self.pattern)}"


class Repair(Claim):
    """The fact is to be added to :init, or if it `is_surplus`, taken out."""

    fact: Ground
    plan: tuple[Ground, ...]
    is_surplus: bool = False

    def __str__(self) -> str:
        return f"with{'out' * self.is_surplus} {_text(self.fact)} in :init, there would be a plan"


class EffectRepair(Claim):
    action: str
    atom: Atom
    plan: tuple[Ground, ...]
    place: Place | None = None

    def __str__(self) -> str:
        return f"if {self.action}{_at(self.place)} also added {self.atom}, there would be a plan"


class NoObjects(Claim):
    owner: str
    variable: Parameter

    def __str__(self) -> str:
        kind = " or ".join(self.variable.types)
        return f"{self.owner} needs {self.variable}, but there is no object of type {kind}"


class Misfit(Claim):
    owner: str
    variable: Parameter
    name: str
    types: tuple[str, ...]
    place: Place | None = None

    def __str__(self) -> str:
        declared = f"{self.name} is declared as {' and '.join(self.types)}{_at(self.place)}"
        return f"{self.owner} needs {self.variable}, but {declared}"


class NoValue(Claim):
    term: FunctionTerm

    def __str__(self) -> str:
        return f"{self.term} is given no value in :init, and cannot be read or updated without one"


class Range(Claim):
    """The least and greatest value of a term, over the states in which `given` holds."""

    term: Expression
    low: Number
    high: Number
    given: tuple[Condition, ...] = ()
    initial: bool = True  # Whether the start is :init.

    def __str__(self) -> str:
        low, high = number_text(self.low), number_text(self.high)
        amount = f"is always {low}" if low == high else f"stays between {low} and {high}"
        return _among(self.term, amount, self.given, self.initial)


class Gap(Claim):
    """As `Range`, with all the values, of which some are below the `wanted` one and some above."""

    term: Expression
    values: tuple[Number, ...]
    wanted: Number
    given: tuple[Condition, ...] = ()
    initial: bool = True

    def __str__(self) -> str:
        if len(self.values) <= MOST_VALUES:
            *others, last = map(number_text, self.values)
            amount = f"is only ever {', '.join(others)} or {last}"
        else:
            below = number_text(max(value for value in self.values if value < self.wanted))
            above = number_text(min(value for value in self.values if value > self.wanted))
            amount = f"can be {below} or {above}, but nothing in between"
        return _among(self.term, amount, self.given, self.initial)


class Within(Claim):
    """Bounds that a term keeps, and need not reach."""

    term: FunctionTerm
    low: Number | None
    high: Number | None

    def __str__(self) -> str:
        if self.low is not None and self.low == self.high:
            return f"{self.term} is always {number_text(self.low)}"
        ends = {"less": self.low, "more": self.high}
        said = [f"{word} than {number_text(end)}" for word, end in ends.items() if end is not None]
        return f"{self.term} is never {' or '.join(said)}"


class Multiples(Claim):
    """Each of these terms always leaves this remainder, where it has a value."""

    terms: tuple[Ground, ...]
    remainder: Number
    modulus: Number

    def __str__(self) -> str:
        verb, them = ("are each", "them") if self.terms[1:] else ("is", "it")
        kind = remainder_text(self.remainder, self.modulus)
        return f"{listed(self.terms)} {verb} {kind} at the start, and every action keeps {them} so"


class OffStride(Claim):
    """The left side of an equality, less its right, always leaves a remainder other than 0."""

    equality: Comparison
    remainder: Number
    modulus: Number
    fixed: Number | None = None  # The value of a side that never changes.

    def __str__(self) -> str:
        if self.fixed is not None:
            kind = remainder_text(self.fixed % self.modulus, self.modulus)
            return f"but {number_text(self.fixed)} is {kind}"
        kind = remainder_text(self.remainder, self.modulus)
        return f"so {self.equality.left} less {self.equality.right} is always {kind}, and never 0"


class Scarce(Claim):
    """Actions only use these up. Each is a fact of :init, or a term with its value there."""

    supplies: tuple[tuple[Ground, Number | None], ...]

    def __str__(self) -> str:
        amounts = [
            name if value is None else ("=", _text(name), number_text(value))
            for name, value in self.supplies
        ]
        return (
            f"actions only use up what {listed(amounts)} {'allow' if amounts[1:] else 'allows'}, "
            "and that is too little: with more, there would be a plan"
        )


class Borderline(Claim):
    """A strict comparison fails where its sides are equal."""

    comparison: Comparison

    def __str__(self) -> str:
        comparison = self.comparison
        return (
            f"{comparison}{_at(comparison.place)} fails with both sides equal: "
            f"did you mean {comparison.operator}=?"
        )


class Exclusive(Claim):
    """These goals never hold together. If `minimal`, they do once any one is left out."""

    goals: tuple[Condition, ...]
    minimal: bool = False

    def __str__(self) -> str:
        goals = f"the goals {listed(self.goals)}"
        if len(self.goals) == 2:
            rest = "each can be reached, but not both" if self.minimal else "no state has both"
            return f"{goals} exclude each other: {rest}"
        return f"{goals} never hold together, though any {len(self.goals) - 1} of them can"


class Nearest(Claim):
    """After `path`, all goals hold but the `missed`. If `proved`, no state has more."""

    path: tuple[Ground, ...]
    held: tuple[Condition, ...]
    missed: tuple[Condition, ...]
    proved: bool

    def __str__(self) -> str:
        state = f"the nearest state{'' if self.proved else ' found'} is {_after(self.path)}"
        if 0 < len(self.held) < 3:
            return f"{state}: it has {listed(self.held)}, but lacks {listed(self.missed)}"
        rest = f", and has the other {len(self.held)}" if self.held else ""
        return f"{state}: it lacks {listed(self.missed)}{rest}"


class Blocked(Claim):
    """In the nearest state, an action that would give `wanted` lacks these needs.

    `forbidden` are the parts of one that is a `(not (and ...))`, if they all hold.
    """

    wanted: Condition
    action: Ground
    lacks: tuple[Condition, ...]
    forbidden: tuple[Condition, ...] = ()

    def __str__(self) -> str:
        hindrance = f"needs {listed(self.lacks)}"
        if self.forbidden:
            hindrance = f"is forbidden, because these all hold: {listed(self.forbidden)}"
        return f"there, {_attempt(self.action, self.wanted, hindrance)}"


class WouldUndo(Claim):
    """An action that would give `wanted` deletes these goals, which the nearest state has."""

    wanted: Condition
    action: Ground
    lost: tuple[Condition, ...]

    def __str__(self) -> str:
        return _attempt(self.action, self.wanted, f"only by undoing {listed(self.lost)}")


class Undoes(Claim):
    """In the nearest state, the action gives `wanted` and makes the `lost` goals false."""

    wanted: Condition
    action: Ground
    lost: tuple[Condition, ...]

    def __str__(self) -> str:
        action, wanted = _text(self.action), _text(self.wanted)
        return f"there, {action} gives {wanted}, but undoes {listed(self.lost)}"


class ValueThere(Claim):
    term: FunctionTerm
    value: Number | None

    def __str__(self) -> str:
        amount = "has no value" if self.value is None else f"is {number_text(self.value)}"
        return f"there, {self.term} {amount}"
