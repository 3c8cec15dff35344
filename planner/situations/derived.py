"""Derived predicates, worked out only when a condition asks, and kept until what they read changes.

Predicates that define each other form a component. Its least fixed point is found by semi-naive
evaluation (Bancilhon 1986): each round joins only the atoms that the last one found. An atom of a
predicate that is not recursive is tested by itself, from the bodies of its rules.
"""

from __future__ import annotations

from planner.model.components import components
from planner.model.syntax import symbols_in
from planner.situations.queries import AllOf, AnyOf, Junction, Literal, Scope, Witness
from planner.situations.world import Relation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator

    from planner.model.task import Axiom, Ground
    from planner.situations.joins import Join
    from planner.situations.queries import Query
    from planner.situations.world import Background, World

NEW = "new "  # Before a predicate, it names the atoms found in the last round.
# A predicate that rests on a longer chain of derived ones is filled in from the bottom up, so that
# a long chain of definitions does not become as long a chain of calls.
MOST_NESTED = 8


class Rules:
    def __init__(self, background: Background) -> None:
        self.predicates: dict[str, list[Rule]] = {}
        reads: dict[str, set[str]] = {}
        for axiom in background.task.domain.axioms:
            self.predicates.setdefault(axiom.predicate, []).append(Rule(background, axiom))
            reads.setdefault(axiom.predicate, set()).update(symbols_in(axiom.body))
        self._readers: dict[str, list[str]] = {}
        for predicate, symbols in reads.items():
            for symbol in symbols:
                self._readers.setdefault(symbol, []).append(predicate)
        self._uses = uses = {name: sorted(reads.keys() & reads[name]) for name in reads}
        self._depth: dict[str, int] = {}
        self._component: dict[str, frozenset[str]] = {}  # Of each recursive predicate.
        for names in components(uses):
            below = [self._depth.get(used, -1) for name in names for used in uses[name]]
            self._depth.update(dict.fromkeys(names, 1 + max(below, default=-1)))
            if -1 in below:
                self._component.update(dict.fromkeys(names, frozenset(names)))

    def derive(self, world: World, predicate: str) -> None:
        """Give the world an entry for the predicate."""
        if self._depth[predicate] <= MOST_NESTED:
            self._derive(world, predicate, lazily=True)
            return
        missing, waiting = {}, [predicate]
        while waiting:
            name = waiting.pop()
            if name not in missing and name not in world:
                missing[name] = self._depth[name]
                waiting += self._uses[name]
        for name in sorted(missing, key=missing.__getitem__):
            if name not in world:
                self._derive(world, name)

    def forget(self, world: World, changed: set[str]) -> None:
        """Drop what was derived from these predicates and functions."""
        waiting = list(changed)
        while waiting:
            for reader in self._readers.get(waiting.pop(), ()):
                if reader in world:  # Nothing can have been derived from one that is not.
                    del world[reader]
                    waiting.append(reader)

    def _derive(self, world: World, predicate: str, lazily: bool = False) -> None:
        world.background.work()
        component = self._component.get(predicate)
        if not component:
            definition = Definition(world, self.predicates[predicate])
            world[predicate] = definition if lazily else definition.relation()
            return
        try:
            self._saturate(world, component)
        except BaseException:
            for name in component:  # Half a fixed point must not pass for a whole one.
                world.pop(name, None)
            raise

    def _saturate(self, world: World, component: frozenset[str]) -> None:
        known = {name: Relation() for name in component}
        world.update(known)
        rules = [rule for name in component for rule in self.predicates[name]]
        joins = [rule.whole() for rule in rules]
        later = [join for rule in rules for join in rule.incremental(component)]
        while True:
            new = {name: Relation() for name in component}
            for join in joins:
                for atom in join.answers(world, {}):
                    if atom not in known[atom[0]]:
                        known[atom[0]].flip(atom)
                        new[atom[0]].add((NEW + atom[0], *atom[1:]))
            if not any(new.values()):
                return
            world.update({NEW + name: atoms for name, atoms in new.items()})
            joins = later


class Rule:
    def __init__(self, background: Background, axiom: Axiom) -> None:
        self._scope = Scope(background, axiom.parameters)
        self._variables = [parameter.name for parameter in axiom.parameters]
        self._head = (axiom.predicate, *self._variables)
        self._body = self._scope.query(axiom.body)
        self._whole: Join | None = None
        self._incremental: list[Join] | None = None

    def derives(self, world: World, atom: Ground) -> bool:
        binding = dict(zip(self._variables, atom[1:], strict=True))
        fits = all(name in self._scope.ranges[variable] for variable, name in binding.items())
        return fits and self._body.holds(world, binding)

    def whole(self) -> Join:
        """The join that gives every atom that the rule derives."""
        if self._whole is None:
            self._whole = self._join(self._body)
        return self._whole

    def incremental(self, component: frozenset[str]) -> list[Join]:
        """Joins that give at least what the rule derives with the help of a new atom."""
        if self._incremental is None:
            self._incremental = [self._join(body) for body in _using_new(self._body, component)]
        return self._incremental

    def _join(self, body: Query) -> Join:
        return self._scope.join(body, self._variables, self._head)


class Definition:
    """The atoms of a predicate that is not recursive, listed only if a join needs them all."""

    def __init__(self, world: World, rules: list[Rule]) -> None:
        self._world = world
        self._rules = rules
        self._tested: dict[Ground, bool] = {}
        self._relation: Relation | None = None

    def __contains__(self, atom: Ground) -> bool:
        if atom not in self._tested:
            self._tested[atom] = any(rule.derives(self._world, atom) for rule in self._rules)
        return self._tested[atom]

    def matching(self, positions: tuple[int, ...], key: Ground) -> Iterable[Ground]:
        return self.relation().matching(positions, key)

    def relation(self) -> Relation:
        if self._relation is None:
            self._relation = Relation(
                atom for rule in self._rules for atom in rule.whole().answers(self._world, {})
            )
        return self._relation


def _using_new(query: Query, component: Collection[str]) -> Iterator[Query]:
    """For each recursive atom of the query, the query as it is when that atom is new."""
    if isinstance(query, Literal) and query.pattern[0] in component:
        yield Literal((NEW + query.pattern[0], *query.pattern[1:]), query.positive)
    elif isinstance(query, Junction):
        for part in query.parts:
            siblings = [one for one in query.parts if one is not part]
            for variant in _using_new(part, component):
                yield variant if isinstance(query, AnyOf) else AllOf([variant, *siblings])
    elif isinstance(query, Witness):
        for body in _using_new(query.body, component):
            if not query.positive:  # Any new atom may complete a `forall`: ask it again.
                yield query
                return
            yield Witness(query.scope, query.variables, body, True)
