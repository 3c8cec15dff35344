"""Conditions in the form in which they are evaluated.

A condition is true, false or, where it compares an undefined value, neither. A query is the
two-valued question "is it definitely true?", with negation pushed inwards, and with `forall`
turned into "there is no counterexample", so that every quantifier is a search that a join can do.
"""

from __future__ import annotations

from planner.model.formulas import And, Atom, Comparison, Exists, Imply, Not, Or
from planner.model.syntax import substituted, variables_in
from planner.situations.arithmetic import evaluate
from planner.situations.world import ground

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from planner.model.formulas import Condition, Number, Parameter
    from planner.model.task import Ground
    from planner.situations.joins import Join
    from planner.situations.world import Background, Binding, World

# The signs of left minus right for which each comparison is true.
SIGNS = {"<": (-1,), "<=": (-1, 0), "=": (0,), ">=": (0, 1), ">": (1,)}


class Query:
    def holds(self, world: World, binding: Binding) -> bool:
        raise NotImplementedError

    def free(self) -> set[str]:
        """The variables that must be bound before `holds` is asked."""
        raise NotImplementedError


class Literal(Query):
    """An atom or its negation. `pattern` is the predicate, then the terms."""

    def __init__(self, pattern: Ground, positive: bool = True) -> None:
        self.pattern = pattern
        self.positive = positive

    def holds(self, world: World, binding: Binding) -> bool:
        atom = ground(self.pattern, binding) if binding else self.pattern
        true = atom[1] == atom[2] if atom[0] == "=" else atom in world[atom[0]]
        return true == self.positive

    def free(self) -> set[str]:
        return {term for term in self.pattern if term[0] == "?"}


class Inequality(Query):
    """Whether a comparison has the `verdict`, or if `negated`, fails to have it."""

    def __init__(self, comparison: Comparison, verdict: bool, negated: bool) -> None:
        self.comparison = comparison
        self.verdict = verdict
        self.negated = negated

    def holds(self, world: World, binding: Binding) -> bool:
        return self.holds_with(world.value, binding)

    def holds_with(self, value: Callable[[Ground], Number | None], binding: Binding) -> bool:
        left = evaluate(self.comparison.left, value, binding)
        right = evaluate(self.comparison.right, value, binding)
        if left is None or right is None:
            return self.negated
        true = (left > right) - (left < right) in SIGNS[self.comparison.operator]
        return (true == self.verdict) != self.negated

    def free(self) -> set[str]:
        return set(variables_in(self.comparison))


class Junction(Query):
    def __init__(self, parts: Iterable[Query]) -> None:
        self.parts: list[Query] = []
        for part in parts:
            if isinstance(part, type(self)):
                self.parts += part.parts
            else:
                self.parts.append(part)

    def free(self) -> set[str]:
        return {variable for part in self.parts for variable in part.free()}


class AllOf(Junction):
    def holds(self, world: World, binding: Binding) -> bool:
        for part in self.parts:
            if not part.holds(world, binding):
                return False
        return True


class AnyOf(Junction):
    def holds(self, world: World, binding: Binding) -> bool:
        for part in self.parts:
            if part.holds(world, binding):
                return True
        return False


class Witness(Query):
    """Some objects for the variables satisfy the body, or if not `positive`, none do."""

    def __init__(self, scope: Scope, variables: set[str], body: Query, positive: bool) -> None:
        self.scope = scope
        self.variables = variables
        self.body = body
        self.positive = positive
        self._join: Join | None = None

    def holds(self, world: World, binding: Binding) -> bool:
        if self._join is None:
            self._join = self.scope.join(self.body, self.variables)
        return self._join.succeeds(world, binding) == self.positive

    def free(self) -> set[str]:
        return self.body.free() - self.variables


class Scope:
    """Turns conditions into queries, and keeps the objects that each variable ranges over."""

    def __init__(self, background: Background, variables: Iterable[Parameter] = ()) -> None:
        self.background = background
        self.ranges = {variable.name: background.members(variable.types) for variable in variables}

    def query(self, condition: Condition) -> Query:
        return self._query(condition, {}, verdict=True, negated=False)

    def join(self, query: Query, unbound: Iterable[str], output: Ground = ()) -> Join:
        from planner.situations.joins import Join  # STRIPS plans need no joins.

        return Join(self, query, set(unbound), output)

    def _query(self, condition: Condition, names: Binding, verdict: bool, negated: bool) -> Query:
        """Whether the condition has the verdict, or if `negated`, fails to have it."""
        positive = verdict != negated
        if isinstance(condition, Atom):
            pattern = (condition.predicate, *condition.arguments)
            return Literal(ground(pattern, names) if names else pattern, positive)
        if isinstance(condition, Comparison):
            return Inequality(substituted(condition, names), verdict, negated)
        if isinstance(condition, Not):
            return self._query(condition.part, names, not verdict, negated)
        if isinstance(condition, Imply):
            condition = Or((Not(condition.premise), condition.conclusion))
        if isinstance(condition, (And, Or)):
            junction = AllOf if isinstance(condition, And) == positive else AnyOf
            return junction([self._query(one, names, verdict, negated) for one in condition.parts])

        # A true `exists` and a false `forall` need one witness; the others, no counterexample.
        needs_one = isinstance(condition, Exists) == verdict
        found = needs_one != negated
        fresh = {}
        for variable in condition.variables:
            # Names of their own let a join mix the variables of nested quantifiers.
            name = fresh[variable.name] = f"{variable.name} {len(self.ranges)}"
            self.ranges[name] = self.background.members(variable.types)
            if not self.ranges[name]:
                return AnyOf(()) if found else AllOf(())
        body = self._query(condition.body, {**names, **fresh}, verdict, not needs_one)
        return Witness(self, set(fresh.values()), body, found)
