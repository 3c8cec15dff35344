"""The frame that domains and problems share: `(define (kind name) (:section ...) ...)`."""

from __future__ import annotations

from planner.reading.tree import OPEN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from planner.model.places import Place
    from planner.reading.scope import Scope
    from planner.reading.tree import Tree

SECTIONS = {
    "domain": (
        ":requirements",
        ":types",
        ":constants",
        ":predicates",
        ":functions",
        ":derived",
        ":action",
    ),
    "problem": (":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length"),
}


def read_sections(scope: Scope, kind: str) -> tuple[str, int, dict[str, list[int]]]:
    """The name of the `domain` or `problem`, the node of its header, and its sections by keyword."""
    tree = scope.tree
    roots = tree.roots() if tree.balanced else []
    roots = [root for root in roots if tree.head(root) != "in-package"]
    parts = tree.operands(roots[0]) if len(roots) == 1 and tree.head(roots[0]) == "define" else []
    if not parts or tree.head(parts[0]) != kind:
        raise scope.fatal(0, f"expected (define ({kind} NAME) ...)")
    header = parts[0]
    sections: dict[str, list[int]] = {keyword: [] for keyword in SECTIONS[kind]}
    for node in parts[1:]:
        if tree.head(node) not in sections:
            raise scope.refusal(node, "such sections")
        sections[tree.head(node)].append(node)
    return sole_name(scope, header), header, sections


def sole_name(scope: Scope, node: int) -> str:
    tree = scope.tree
    names = tree.operands(node)
    if len(names) != 1 or tree.words[names[0]] is OPEN:
        scope.expected(node, f"({tree.head(node)} NAME) with a one-word name")
        return ""
    return tree.words[names[0]]


def contents(scope: Scope, sections: list[int]) -> list[int]:
    return [node for section in sections for node in scope.tree.operands(section)]


class Places:
    """A mapping to the places of nodes, which are made only when asked for."""

    def __init__(self, *files: tuple[Tree, Mapping[tuple[str, ...], int]]) -> None:
        self.files = files

    def get(self, key: tuple[str, ...], default: Place | None = None) -> Place | None:
        for tree, nodes in self.files:
            if key in nodes:
                return tree.place(nodes[key])
        return default

    def __getitem__(self, key: tuple[str, ...]) -> Place:
        place = self.get(key)
        if place is None:
            raise KeyError(key)
        return place

    def __contains__(self, key: tuple[str, ...]) -> bool:
        return self.get(key) is not None

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return (key for _, nodes in self.files for key in nodes)
