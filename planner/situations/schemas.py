"""An action of the domain, made ready to be tested and applied."""

from __future__ import annotations

from planner.model.formulas import And
from planner.situations.arithmetic import assigned
from planner.situations.queries import AllOf, Literal, Scope
from planner.situations.world import ground

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from planner.model.formulas import Assignment, Effect, Number
    from planner.model.task import Action, Ground
    from planner.situations.joins import Join
    from planner.situations.queries import Query
    from planner.situations.world import Background, Binding, World


class Outcome:
    """One effect of an action. Assignments to functions other than the `kept` ones are dropped."""

    def __init__(self, background: Background, effect: Effect, kept: Collection[str]) -> None:
        self.effect = effect
        self.adds = [(atom.predicate, *atom.arguments) for atom in effect.adds]
        self.deletes = [(atom.predicate, *atom.arguments) for atom in effect.deletes]
        self.assignments = [one for one in effect.assignments if one.target.function in kept]
        self.variables = tuple([variable.name for variable in effect.variables])
        self.scope = Scope(background, effect.variables)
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
        self.variables = [parameter.name for parameter in action.parameters]
        self._scope = Scope(background, action.parameters)
        self._precondition = self._scope.query(action.precondition)
        self._join: Join | None = None

        self.needs: list[Ground] = []
        self.tests: list[Query] = []
        for part in AllOf([self._precondition]).parts:
            if isinstance(part, Literal) and part.positive and part.pattern[0] != "=":
                self.needs.append(part.pattern)
            else:
                self.tests.append(part)

        self.outcomes = [Outcome(background, effect, kept) for effect in action.effects]
        self.certain: list[Outcome] = []
        self.conditional: list[Outcome] = []
        for outcome in self.outcomes:
            condition = outcome.effect.condition
            always = isinstance(condition, And) and not condition.parts and not outcome.variables
            (self.certain if always else self.conditional).append(outcome)

    def accepts(self, objects: Ground) -> bool:
        """Whether these are as many as the parameters, and of their types."""
        if len(objects) != len(self.variables):
            return False
        for variable, name in zip(self.variables, objects, strict=True):
            if name not in self._scope.ranges[variable]:
                return False
        return True

    def candidates(self, world: World) -> set[Ground]:
        """The ground actions whose precondition holds."""
        if self._join is None:
            head = (self.action.name, *self.variables)
            self._join = self._scope.join(self._precondition, self.variables, head)
        return self._join.answers(world, {})


class Instance:
    """An action with objects for its parameters."""

    def __init__(self, schema: Schema, objects: Ground) -> None:
        self.schema = schema
        self.binding = binding = dict(zip(schema.variables, objects, strict=True))
        self._needs = [ground(pattern, binding) for pattern in schema.needs]
        self._adds: set[Ground] = set()
        self._deletes: set[Ground] = set()
        self._assignments: list[tuple[Assignment, Binding]] = []
        for outcome in schema.certain:
            _fire(outcome, binding, self._adds, self._deletes, self._assignments)

    def enabled(self, world: World) -> bool:
        """Whether the precondition holds."""
        for atom in self._needs:
            if atom not in world[atom[0]]:
                return False
        for test in self.schema.tests:
            if not test.holds(world, self.binding):
                return False
        return True

    def changes(self, world: World) -> tuple[list[Ground], dict[Ground, Number]]:
        """The atoms that the action flips and the numbers that it sets; or `BadAssignment`."""
        adds, deletes, assignments = self._adds, self._deletes, self._assignments
        if self.schema.conditional:
            adds, deletes, assignments = set(adds), set(deletes), list(assignments)
            for outcome in self.schema.conditional:
                for binding in outcome.bindings(world, self.binding):
                    _fire(outcome, binding, adds, deletes, assignments)
        flipped = []
        for atom in deletes:
            if atom in world[atom[0]] and atom not in adds:
                flipped.append(atom)
        for atom in adds:
            if atom not in world[atom[0]]:
                flipped.append(atom)
        return flipped, assigned(world, assignments) if assignments else {}


def _fire(
    outcome: Outcome,
    binding: Binding,
    adds: set[Ground],
    deletes: set[Ground],
    assignments: list[tuple[Assignment, Binding]],
) -> None:
    for pattern in outcome.adds:
        adds.add(ground(pattern, binding))
    for pattern in outcome.deletes:
        deletes.add(ground(pattern, binding))
    for assignment in outcome.assignments:
        assignments.append((assignment, binding))
