"""An action of the domain, made ready to be tested and applied."""

from __future__ import annotations

from planner.model.formulas import Assignment, Effect, Number
from planner.model.syntax import as_tuple
from planner.model.task import Action, Ground
from planner.situations.arithmetic import Firing, assigned, ground_term
from planner.situations.joins import Join
from planner.situations.queries import AllOf, Literal, Query
from planner.situations.scopes import QueryScope
from planner.situations.world import Background, Binding, World, ground

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from typing import TypeAlias

    # An atom of an action, as a function from a row to the ground atom. A row is a ground action,
    # followed by the constants that the action mentions.
    Template: TypeAlias = Callable[[Ground], Ground]


class PreparedEffect:
    """One effect of an action. Assignments to functions other than the `kept` ones are dropped."""

    def __init__(self, background: Background, effect: Effect, kept: Collection[str]) -> None:
        self.adds = [as_tuple(atom) for atom in effect.adds]
        self.deletes = [as_tuple(atom) for atom in effect.deletes]
        self.assignments = _assignments(effect, kept)
        self.variables = tuple([variable.name for variable in effect.variables])
        self.scope = QueryScope(background, effect.variables)
        self._condition = self.scope.query(effect.condition)
        self._joins: dict[tuple[str, ...], Join] = {}

    def bindings(self, world: World, binding: Binding) -> list[Binding]:
        """Each extension of the binding to all variables under which the effect fires."""
        unbound = self.variables and tuple([name for name in self.variables if name not in binding])
        if not unbound:
            return [binding] if self._condition.holds(world, binding) else []
        if unbound not in self._joins:
            self._joins[unbound] = self.scope.join(self._condition, unbound, unbound)
        answers = sorted(self._joins[unbound].answers(world, binding))
        return [{**binding, **dict(zip(unbound, objects, strict=True))} for objects in answers]


class Schema:
    """An action, with the parts that need no evaluation set apart from those that do."""

    def __init__(self, background: Background, action: Action, kept: Collection[str]) -> None:
        self.action = action
        self._kept = kept
        self._scope = QueryScope(background, action.parameters)
        self.variables = list(self._scope.ranges)
        self._ranges = list(self._scope.ranges.values())
        self._precondition = self._scope.query(action.precondition)
        self._join: Join | None = None
        self._effects: list[PreparedEffect] | None = None
        terms = list(self.variables)  # As they follow the action's name in a row.

        self.needs: list[Template] = []
        self.forbids: list[Template] = []
        self.tests: list[Query] = []
        for part in AllOf([self._precondition]).parts:
            if isinstance(part, Literal) and part.pattern[0] != "=":
                templates = self.needs if part.positive else self.forbids
                templates.append(_template(part.pattern, terms))
            else:
                self.tests.append(part)

        self.adds: list[Template] = []
        self.deletes: list[Template] = []
        self.assignments: list[Assignment] = []
        self.conditional: list[PreparedEffect] = []
        for effect in action.effects:
            if not effect.is_simple:
                self.conditional.append(PreparedEffect(background, effect, kept))
                continue
            self.adds += [_template(as_tuple(atom), terms) for atom in effect.adds]
            self.deletes += [_template(as_tuple(atom), terms) for atom in effect.deletes]
            self.assignments += _assignments(effect, kept)
        self.constants = tuple(terms[len(self.variables) :])

    @property
    def effects(self) -> list[PreparedEffect]:
        """All effects, conditional or not."""
        if self._effects is None:
            background, effects = self._scope.background, self.action.effects
            self._effects = [PreparedEffect(background, effect, self._kept) for effect in effects]
        return self._effects

    def accepts(self, objects: Ground) -> bool:
        """Whether these are as many as the parameters, and of their types."""
        ranges = self._ranges
        return len(objects) == len(ranges) and all(map(frozenset.__contains__, ranges, objects))

    def candidates(self, world: World) -> set[Ground]:
        """The ground actions whose precondition holds."""
        if self._join is None:
            head = (self.action.name, *self.variables)
            self._join = self._scope.join(self._precondition, self.variables, head)
        return self._join.answers(world, {})


class Instance:
    """An action with objects for its parameters.

    Most steps of most plans are done only once, so making one is as much a part of the cost of a
    step as using it. That is why it has loops in place of comprehensions, which are calls.
    """

    def __init__(self, schema: Schema, action: Ground) -> None:
        self.schema = schema
        self._action = action
        self._binding: dict[str, str] | None = None
        row = action + schema.constants
        self._needs: list[Ground] = []
        for atom in schema.needs:
            self._needs.append(atom(row))
        self._forbids = [atom(row) for atom in schema.forbids] if schema.forbids else ()
        self._truths: dict[Ground, bool] = {}  # What the action makes of each atom. An add wins.
        for atom in schema.deletes:
            self._truths[atom(row)] = False
        for atom in schema.adds:
            self._truths[atom(row)] = True
        self._fired = _firings(schema.assignments, self.binding) if schema.assignments else ()

    @property
    def binding(self) -> dict[str, str]:
        if self._binding is None:
            self._binding = dict(zip(self.schema.variables, self._action[1:], strict=True))
        return self._binding

    def enabled(self, world: World) -> bool:
        """Whether the precondition holds."""
        for atom in self._needs:
            if atom not in world[atom[0]]:
                return False
        for atom in self._forbids:
            if atom in world[atom[0]]:
                return False
        for test in self.schema.tests:
            if not test.holds(world, self.binding):
                return False
        return True

    def changes(self, world: World) -> tuple[list[Ground], dict[Ground, Number]]:
        """The atoms that the action flips and the numbers that it sets; or `BadAssignment`."""
        truths, fired = self._truths, self._fired
        if self.schema.conditional:
            truths, fired, objects = dict(truths), list(fired), self.binding
            for effect in self.schema.conditional:
                for binding in effect.bindings(world, objects):
                    for pattern in effect.deletes:
                        truths.setdefault(ground(pattern, binding), False)
                    for pattern in effect.adds:
                        truths[ground(pattern, binding)] = True
                    if effect.assignments:
                        fired += _firings(effect.assignments, binding)
        flipped = []
        for atom in truths:
            if (atom in world[atom[0]]) is not truths[atom]:
                flipped.append(atom)
        return flipped, assigned(world, fired) if fired else {}


def _assignments(effect: Effect, kept: Collection[str]) -> list[Assignment]:
    return [one for one in effect.assignments if one.target.function in kept]


def _firings(assignments: list[Assignment], binding: Binding) -> list[Firing]:
    return [(ground_term(one.target, binding), one, binding) for one in assignments]


def _template(pattern: Ground, terms: list[str]) -> Template:
    """Adds new constants to `terms`. The usual arities are written out, as that is much quicker."""
    predicate, places = pattern[0], []
    for term in pattern[1:]:
        if term not in terms:
            terms.append(term)
        places.append(terms.index(term) + 1)
    match places:
        case []:
            return lambda row: (predicate,)
        case [first]:
            return lambda row: (predicate, row[first])
        case [first, second]:
            return lambda row: (predicate, row[first], row[second])
    return lambda row: (predicate, *[row[at] for at in places])
