"""The evidence on whether a use or a declaration is misspelt."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from planner.model.places import Place
from planner.model.spelling import misspelt_as
from planner.reading.scope import Scope
from planner.reading.tree import OPEN

_KIND_AFTER = {OPEN: "head", "-": "type", ":action": "action", "domain": "name", ":domain": "name"}


class Usage:
    """How often the files use each name."""

    def __init__(self, scopes: Iterable[Scope]) -> None:
        self.scopes = tuple(scopes)
        self.has_declarations = self.scopes[0].tree.words[1:2] == ["define"]  # A plan has none.

    @cached_property
    def counts(self) -> Counter[tuple[str, str]]:
        """How often each name is used as each kind of thing. A declaration counts as a use."""
        return Counter(
            (_KIND_AFTER.get(before, "term"), word)
            for scope in self.scopes
            for before, word in zip(scope.tree.words, scope.tree.words[1:], strict=False)
        )

    def is_lone_type(self, name: str) -> bool:
        return self.counts["type", name] + self.counts["term", name] == 1

    def misspelt_as(self, kind: str, used: str, declared: Iterable[str]) -> str | None:
        """The declared name to blame for one that is used several times but not declared."""
        if self.counts[kind, used] < 2 or not self.has_declarations:
            return None
        return misspelt_as(used, [name for name in declared if self.counts[kind, name] == 1])

    def declared_at(self, kind: str, name: str) -> Place | None:
        for scope in self.scopes:
            nodes = scope.type_nodes if kind == "type" else scope.object_nodes
            if name in nodes:
                return scope.tree.place(nodes[name])
        return None
