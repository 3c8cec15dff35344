"""Queries that find where a change can matter, without looking at all that it left alone.

These are the delta rules of view maintenance (Gupta, Mumick and Subrahmanian 1993). There is one
for each atom or function term of a query, and its join starts from the changes to that symbol.
"""

from __future__ import annotations

from planner.model.formulas import Number
from planner.model.syntax import as_tuple, function_terms
from planner.model.task import Ground
from planner.situations.arithmetic import compared
from planner.situations.queries import AllOf, AnyOf, Inequality, Junction, Literal, Query, Witness
from planner.situations.world import Binding, Relation, World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator, Mapping

    from planner.situations.world import Extension

# Before a symbol, these name the relation of its changes. No user's name has a space.
FLIPPED = "flipped "
ASSIGNED = "assigned "


class Difference(World):
    """A world that also tells which atoms have flipped, and what values numbers had before."""

    def __init__(
        self, world: World, flipped: Iterable[Ground], former: Mapping[Ground, Number | None]
    ) -> None:
        super().__init__(world.background)
        self._world = world
        self._former = former
        self.update(marked(FLIPPED, flipped) | marked(ASSIGNED, former))

    def __missing__(self, predicate: str) -> Extension:
        unchanged = predicate.startswith((FLIPPED, ASSIGNED))
        return self.setdefault(predicate, Relation() if unchanged else self._world[predicate])

    def value(self, term: Ground) -> Number | None:
        return self._world.value(term)

    def former_value(self, term: Ground) -> Number | None:
        return self._former[term] if term in self._former else self.value(term)


def marked(mark: str, fluents: Iterable[Ground]) -> dict[str, Relation]:
    """The relations of changes that hold these atoms or function terms."""
    relations: dict[str, Relation] = {}
    for fluent in fluents:
        name = mark + fluent[0]
        if name not in relations:
            relations[name] = Relation()
        relations[name].add((name, *fluent[1:]))
    return relations


class Crossed(Query):
    """Whether a comparison's truth differs from what it was before."""

    def __init__(self, inequality: Inequality) -> None:
        self._inequality = inequality

    def holds(self, world: World, binding: Binding) -> bool:
        assert isinstance(world, Difference)
        comparison, verdict = self._inequality.comparison, self._inequality.verdict
        before = compared(comparison, world.former_value, binding) is verdict
        return before != (compared(comparison, world.value, binding) is verdict)

    def free(self) -> set[str]:
        return self._inequality.free()


def touched(query: Query, changing: Container[str]) -> Iterator[tuple[str, Query]]:
    """Queries of which one holds wherever this one's truth has changed, and perhaps elsewhere.

    Each comes with the relation of changes that it starts from.
    """
    if isinstance(query, Literal):
        if query.pattern[0] in changing:
            yield _changes_to(FLIPPED, query.pattern)
    elif isinstance(query, Inequality):
        for term in function_terms(query.comparison):
            if term.function in changing:
                start, assigned = _changes_to(ASSIGNED, as_tuple(term))
                yield start, AllOf([assigned, Crossed(query)])
    elif isinstance(query, AnyOf):
        for part in query.parts:
            yield from touched(part, changing)
    elif isinstance(query, AllOf):
        relaxed = [_now_or_before(part, changing) for part in query.parts]
        for at, part in enumerate(query.parts):
            for start, variant in touched(part, changing):
                yield start, AllOf([variant, *relaxed[:at], *relaxed[at + 1 :]])
    elif isinstance(query, Witness):
        for start, body in touched(query.body, changing):
            yield start, query.satisfying(body)


def relying_on(query: Query, recursive: Container[str]) -> Iterator[Query]:
    """Queries that imply this one, and of which one holds if it does only thanks to flipped atoms.

    The atoms are true, and of the `recursive` predicates, in which the query is monotone.
    """
    if isinstance(query, Literal):
        if query.pattern[0] in recursive:
            yield _changes_to(FLIPPED, query.pattern)[1]
    elif isinstance(query, AnyOf):
        for part in query.parts:
            yield from relying_on(part, recursive)
    elif isinstance(query, AllOf):
        for at, part in enumerate(query.parts):
            for variant in relying_on(part, recursive):
                yield AllOf([variant, *query.parts[:at], *query.parts[at + 1 :]])
    elif isinstance(query, Witness) and query.positive:
        for body in relying_on(query.body, recursive):
            yield query.satisfying(body)
    elif isinstance(query, Witness):  # A `forall` is asked again where one of its cases changed.
        for _, variant in touched(query, recursive):
            yield AllOf([variant, query])


def _changes_to(mark: str, pattern: Ground) -> tuple[str, Query]:
    name = mark + pattern[0]
    return name, Literal((name, *pattern[1:]))


def _reads_any(query: Query, symbols: Container[str]) -> bool:
    if isinstance(query, Literal):
        return query.pattern[0] in symbols
    if isinstance(query, Inequality):
        return any(term.function in symbols for term in function_terms(query.comparison))
    if isinstance(query, Junction):
        return any(_reads_any(part, symbols) for part in query.parts)
    return isinstance(query, Witness) and _reads_any(query.body, symbols)


def _now_or_before(query: Query, changing: Container[str]) -> Query:
    """A query that holds at least wherever this one holds now, or held before the changes."""
    if isinstance(query, Junction):
        return type(query)(_now_or_before(part, changing) for part in query.parts)
    if isinstance(query, Witness) and query.positive:
        return query.satisfying(_now_or_before(query.body, changing))
    if not _reads_any(query, changing):
        return query
    if isinstance(query, Literal) and query.positive:
        return AnyOf([query, _changes_to(FLIPPED, query.pattern)[1]])
    return AllOf(())  # It is a mere test, which supplies no objects, so a join can do without it.
