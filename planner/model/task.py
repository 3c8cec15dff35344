"""The lifted task: a domain and a problem that have passed every check of the reader."""

from __future__ import annotations

from planner.model.errors import Diagnostic
from planner.model.formulas import (
    TRUE,
    Condition,
    Effect,
    Expression,
    Number,
    Parameter,
    parenthesised,
)
from planner.model.places import Place
from planner.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


# A predicate, function or action, then its objects: ("on", "a", "b").
Ground = tuple[str, ...]

# The step that a transform puts after a plan's last, to pay for the preferences that it violates.
CLOSING = ("close plan",)


class Signature(Value):
    """The declaration of a predicate or a function."""

    name: str
    parameters: tuple[Parameter, ...] = ()
    place: Place | None = None


class Constraint(Value):
    """It must hold for each binding of the `variables`. `model.constraints` has the kinds."""

    kind: str
    conditions: tuple[Condition, ...]
    variables: tuple[Parameter, ...] = ()
    place: Place | None = None

    def __str__(self) -> str:
        text = parenthesised(self.kind, *self.conditions)
        if self.variables:
            return parenthesised("forall", parenthesised(*self.variables), text)
        return text


class Preference(Value):
    """It is violated once for each binding of its `variables` under which a constraint is broken.

    A preference of the goal has one constraint `at end`. No two variables share a name.
    """

    name: str
    constraints: tuple[Constraint, ...]
    variables: tuple[Parameter, ...] = ()
    place: Place | None = None


class Action(Value):
    name: str
    parameters: tuple[Parameter, ...] = ()
    precondition: Condition = TRUE
    effects: tuple[Effect, ...] = ()
    place: Place | None = None
    preferences: tuple[Preference, ...] = ()  # Those of its precondition.


class Axiom(Value):
    """A rule for a derived predicate, which holds only where some rule makes it hold.

    The body negates only derived predicates of a lower `stratum`, and uses none of a higher
    one. All rules of a predicate share their stratum, which counts from 0.
    """

    predicate: str
    parameters: tuple[Parameter, ...]
    body: Condition
    stratum: int = 0
    place: Place | None = None


class Metric(Value):
    """A plan's cost is this expression in its last state, with `total-time` as its length."""

    expression: Expression
    minimize: bool = True
    place: Place | None = None


class Domain(Value):
    """Every mapping is in the order of declaration.

    `types` maps each type to all that it belongs to: itself, its ancestors and `object`.
    `constants` maps each to its declared types. `places` is keyed by ("type", name) and
    ("object", name).
    """

    name: str
    requirements: tuple[str, ...]
    types: Mapping[str, frozenset[str]]
    constants: Mapping[str, tuple[str, ...]]
    predicates: Mapping[str, Signature]
    functions: Mapping[str, Signature]
    actions: tuple[Action, ...]
    axioms: tuple[Axiom, ...] = ()
    places: Mapping[tuple[str, ...], Place] = {}
    place: Place | None = None
    warnings: tuple[Diagnostic, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    preferences: tuple[Preference, ...] = ()


class Task(Value):
    """A problem with its domain.

    `objects` holds the constants, then the problem's objects, each with its declared types.
    `init` holds each true atom once, and `values` each defined function term; a declared
    `(total-cost)` starts at 0 unless given. `places` is keyed by ("object", name) and
    ("init", *atom or function term), and may lack entries. With no metric, a plan's cost is its
    length, and effects on a `total-cost` that nothing reads are ignored. `warnings` are the
    reader's, on both files. `constraints` and `preferences` are those of both files too, and of
    the goal.
    """

    domain: Domain
    name: str
    objects: Mapping[str, tuple[str, ...]]
    init: tuple[Ground, ...]
    values: Mapping[Ground, Number]
    goal: Condition
    metric: Metric | None = None
    places: Mapping[tuple[str, ...], Place] = {}
    place: Place | None = None
    warnings: tuple[Diagnostic, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    preferences: tuple[Preference, ...] = ()

    @property
    def has_preferences(self) -> bool:
        return bool(self.preferences or any(action.preferences for action in self.domain.actions))

    def objects_of(self, types: tuple[str, ...]) -> tuple[str, ...]:
        """The objects of any of these types, in the order of declaration."""
        known: dict[tuple[str, ...], tuple[str, ...]] = self.__dict__.setdefault("_members", {})
        if not known:
            members: dict[str, dict[str, None]] = {name: {} for name in self.domain.types}
            for name, declared in self.objects.items():
                for own in declared:
                    for above in self.domain.types[own]:
                        members[above][name] = None
            known.update({(kind,): tuple(names) for kind, names in members.items()})
        if types not in known:
            fitting = {name for kind in types for name in known.get((kind,), ())}
            known[types] = tuple([name for name in self.objects if name in fitting])
        return known[types]
