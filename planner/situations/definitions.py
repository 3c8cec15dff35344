"""The rules of derived predicates, and the predicates that are simply tested by their rules."""

from __future__ import annotations

from planner.model.task import Axiom, Ground
from planner.situations.differences import Difference, relying_on, touched
from planner.situations.joins import Join
from planner.situations.queries import Query
from planner.situations.scopes import QueryScope
from planner.situations.world import Background, World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable


class Rule:
    """An axiom, with its joins. Each is planned when it is first needed."""

    def __init__(
        self,
        background: Background,
        axiom: Axiom,
        recursive: Container[str],
        changing: Container[str],
    ) -> None:
        self._scope = QueryScope(background, axiom.parameters)
        self._head = (axiom.predicate, *[parameter.name for parameter in axiom.parameters])
        self._body = self._scope.query(axiom.body)
        self._recursive = recursive
        self._changing = changing
        self._joins: dict[tuple[Query, tuple[int, ...]], Join] = {}
        self._relying: list[Query] | None = None
        self._touched: list[tuple[str, Query]] | None = None

    def derives(self, world: World, atom: Ground) -> bool:
        binding = self._binding(self._head[1:], atom[1:])
        return binding is not None and self._body.holds(world, binding)

    def matching(self, world: World, positions: tuple[int, ...], key: Ground) -> set[Ground]:
        """The atoms that the rule derives with the objects of `key` at these positions."""
        binding = self._binding([self._head[at] for at in positions], key)
        if binding is None:
            return set()
        return self._join(self._body, positions).answers(world, binding)

    def consequences(self, difference: Difference) -> set[Ground]:
        """What it derives with the help of the flipped atoms of its own recursion."""
        if self._relying is None:
            self._relying = list(relying_on(self._body, self._recursive))
        return self._heads(difference, self._relying)

    def affected(self, difference: Difference) -> set[Ground]:
        """At least the atoms that have gained or lost a derivation by this rule."""
        if self._touched is None:
            self._touched = list(touched(self._body, self._changing))
        return self._heads(difference, [body for start, body in self._touched if difference[start]])

    def _heads(self, world: World, bodies: list[Query]) -> set[Ground]:
        heads: set[Ground] = set()
        for body in bodies:
            heads |= self._join(body, ()).answers(world, {})
        return heads

    def _join(self, body: Query, bound: tuple[int, ...]) -> Join:
        if (body, bound) not in self._joins:
            unbound = [name for at, name in enumerate(self._head) if at and at not in bound]
            self._joins[body, bound] = self._scope.join(body, unbound, self._head)
        return self._joins[body, bound]

    def _binding(self, variables: Iterable[str], objects: Ground) -> dict[str, str] | None:
        """None unless each object is of its variable's type."""
        binding = dict(zip(variables, objects, strict=True))
        for variable, name in binding.items():
            if name not in self._scope.ranges[variable]:
                return None
        return binding


class Definition:
    """The atoms of a predicate that is not recursive, worked out only as far as they are asked."""

    def __init__(self, world: World, rules: list[Rule]) -> None:
        self._world = world
        self._rules = rules
        self._tested: dict[Ground, bool] = {}
        self._matches: dict[tuple[tuple[int, ...], Ground], set[Ground]] = {}

    def __contains__(self, atom: Ground) -> bool:
        if atom not in self._tested:
            self._tested[atom] = any(rule.derives(self._world, atom) for rule in self._rules)
        return self._tested[atom]

    def matching(self, positions: tuple[int, ...], key: Ground) -> Iterable[Ground]:
        if (positions, key) not in self._matches:
            found = [rule.matching(self._world, positions, key) for rule in self._rules]
            self._matches[positions, key] = set().union(*found)
        return self._matches[positions, key]
