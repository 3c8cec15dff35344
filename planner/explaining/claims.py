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
    FunctionTerm,
    Not,
    Number,
    Parameter,
    number_text,
    parenthesised,
)
from planner.model.places import Place
from planner.model.task import Ground
from planner.model.value import Value

# Longer lists and longer formulas would say more, in sentences that are harder to read.
MOST_LISTED = 6
MOST_CHARACTERS = 200


def _text(item: Condition | Ground) -> str:
    if isinstance(item, Comparison) and item.operator == "=" and item.left == item.right:
        return f"a value for {item.left}"
    text = parenthesised(*item) if isinstance(item, tuple) else str(item)
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]} ...)"


def _listed(items: Sequence[Condition | Ground]) -> str:
    texts = [_text(item) for item in items[:MOST_LISTED]]
    if len(items) > MOST_LISTED:
        texts[-1] = f"{len(items) - MOST_LISTED + 1} more"
    return " and ".join(filter(None, [", ".join(texts[:-1]), texts[-1]]))


def _after(path: Sequence[Ground]) -> str:
    if len(path) > MOST_LISTED:
        return f"after {len(path)} steps, {_text(path[0])} ... {_text(path[-2])} {_text(path[-1])}"
    return f"after {' '.join(map(_text, path))}" if path else "at the start"


def _attempt(action: Ground, wanted: Condition, needs: str) -> str:
    numeric = isinstance(unsigned(wanted), Comparison)
    result = f"change a number in {_text(wanted)}" if numeric else f"give {_text(wanted)}"
    return f"{_text(action)} would {result}, but needs {needs}"


def _at(place: Place | None) -> str:
    return f" at {place.file}:{place.line}" if place else ""


class Claim(Value):
    pass


class NoGoalState(Claim):
    """All that is left to say when there was no time to find out more."""

    goal: Condition

    def __str__(self) -> str:
        parts = self.goal.parts if isinstance(self.goal, And) else ()
        goal = f"all of {_listed(parts)}" if parts[1:] else f"the goal {_text(self.goal)}"
        return f"no state that can be reached has {goal}"


class Never(Claim):
    """Each of these goals holds in no reachable state."""

    goals: tuple[Condition, ...]
    initial: bool = True  # Whether the start is :init.

    def __str__(self) -> str:
        goals = "the goals" if len(self.goals) > 1 else "the goal"
        return (
            f"{goals if self.initial else 'from there,'} {_listed(self.goals)} can never be reached"
        )


class Link(Claim):
    """One way to `wanted` has these `needs`, which never hold together."""

    wanted: Condition
    action: Ground | None
    needs: tuple[Condition, ...]

    def __str__(self) -> str:
        needs = _listed(self.needs)
        if len(self.needs) > 1:
            needs += ", which never hold together"
        if self.action is None:
            return f"one way to {_text(self.wanted)} needs {needs}"
        return _attempt(self.action, self.wanted, needs)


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
    fact: Ground
    plan: tuple[Ground, ...]

    def __str__(self) -> str:
        return f"with {_text(self.fact)} in :init, there would be a plan"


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

    term: FunctionTerm
    low: Number
    high: Number
    given: tuple[Condition, ...] = ()
    initial: bool = True  # Whether the start is :init.

    def __str__(self) -> str:
        low, high = number_text(self.low), number_text(self.high)
        amount = f"is always {low}" if low == high else f"stays between {low} and {high}"
        states = f" in states with {_listed(self.given)}" if self.given else ""
        return f"{'' if self.initial else 'from there, '}{self.term} {amount}{states}"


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
        goals = f"the goals {_listed(self.goals)}"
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
            return f"{state}: it has {_listed(self.held)}, but lacks {_listed(self.missed)}"
        rest = f", and has the other {len(self.held)}" if self.held else ""
        return f"{state}: it lacks {_listed(self.missed)}{rest}"


class Blocked(Claim):
    """In the nearest state, an action that would give `wanted` lacks these needs."""

    wanted: Condition
    action: Ground
    lacks: tuple[Condition, ...]

    def __str__(self) -> str:
        return f"there, {_attempt(self.action, self.wanted, _listed(self.lacks))}"


class Undoes(Claim):
    """In the nearest state, the action gives `wanted` and makes the `lost` goals false."""

    wanted: Condition
    action: Ground
    lost: tuple[Condition, ...]

    def __str__(self) -> str:
        action, wanted = _text(self.action), _text(self.wanted)
        return f"there, {action} gives {wanted}, but undoes {_listed(self.lost)}"


class ValueThere(Claim):
    term: FunctionTerm
    value: Number | None

    def __str__(self) -> str:
        amount = "has no value" if self.value is None else f"is {number_text(self.value)}"
        return f"there, {self.term} {amount}"
