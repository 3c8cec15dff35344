"""Turns conditions into queries."""

from __future__ import annotations

from planner.model.formulas import And, Atom, Comparison, Condition, Exists, Or, Parameter
from planner.model.negation import opened
from planner.model.syntax import as_tuple, substituted
from planner.model.task import Ground
from planner.situations.joins import Join
from planner.situations.queries import AllOf, AnyOf, Finder, Inequality, Literal, Query, Witness
from planner.situations.world import Background, Binding, ground

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


class QueryScope:
    """Keeps the objects that each variable of its queries ranges over."""

    def __init__(self, background: Background, variables: Iterable[Parameter] = ()) -> None:
        self.background = background
        self.ranges = {variable.name: background.members(variable.types) for variable in variables}

    def query(self, condition: Condition, *, negated: bool = False) -> Query:
        return self._query(condition, {}, negated)

    def join(self, query: Query, unbound: Iterable[str], output: Ground = ()) -> Join:
        return Join(self.background, self.ranges, query, set(unbound), output)

    def _finder(self, query: Query, variables: set[str]) -> Finder:
        return self.join(query, variables).succeeds

    def _query(self, condition: Condition, names: Binding, negated: bool) -> Query:
        """Whether the condition is true, or if `negated`, whether it is false or undefined."""
        whole, positive = opened(condition)
        if isinstance(whole, Atom):
            return Literal(ground(as_tuple(whole), names), positive != negated)
        if isinstance(whole, Comparison):
            return Inequality(substituted(whole, names), positive, negated)
        if isinstance(whole, (And, Or)):
            junction = AllOf if isinstance(whole, And) != negated else AnyOf
            return junction([self._query(part, names, negated) for part in whole.parts])

        # An `exists` needs one witness, and a `forall` needs there to be no counterexample.
        needs_one = isinstance(whole, Exists)
        found = needs_one != negated
        fresh = {}
        for variable in whole.variables:
            # Names of their own let a join mix the variables of nested quantifiers.
            name = fresh[variable.name] = f"{variable.name} {len(self.ranges)}"
            self.ranges[name] = self.background.members(variable.types)
            if not self.ranges[name]:
                return AnyOf(()) if found else AllOf(())
        body = self._query(whole.body, {**names, **fresh}, negated=not needs_one)
        return Witness(self._finder, set(fresh.values()), body, positive=found)
