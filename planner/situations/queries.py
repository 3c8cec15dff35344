"""Conditions in the form in which they are evaluated.

A condition is true, false or, where it compares an undefined value, neither. A query is the
two-valued question "is it definitely true?", with negation pushed inwards, and with `forall`
turned into "there is no counterexample", so that every quantifier is a search that a join can do.
"""

from __future__ import annotations

from planner.model.formulas import Comparison
from planner.model.syntax import variables_in
from planner.model.task import Ground
from planner.situations.arithmetic import compared
from planner.situations.world import Binding, World, ground

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import TypeAlias


# Tells whether some objects for the variables satisfy a query.
Finder: TypeAlias = "Callable[[World, Binding], bool]"
PlanFinder: TypeAlias = "Callable[[Query, set[str]], Finder]"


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
        return (compared(self.comparison, world.value, binding) is self.verdict) != self.negated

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

    def __init__(self, plan: PlanFinder, variables: set[str], body: Query, positive: bool) -> None:
        self._plan = plan
        self.variables = variables
        self.body = body
        self.positive = positive
        self._finder: Finder | None = None

    def holds(self, world: World, binding: Binding) -> bool:
        if self._finder is None:
            self._finder = self._plan(self.body, self.variables)
        return self._finder(world, binding) == self.positive

    def free(self) -> set[str]:
        return self.body.free() - self.variables

    def satisfying(self, body: Query) -> Witness:
        """Some objects for the same variables satisfy another body."""
        return Witness(self._plan, self.variables, body, positive=True)
