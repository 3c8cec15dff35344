"""The frame that domains and problems share: `(define (kind name) (:section ...) ...)`."""

from __future__ import annotations

from planner.model.places import Source
from planner.reading import mistakes
from planner.reading.grammar import REQUIREMENTS, SECTIONS
from planner.reading.scope import Scope
from planner.reading.tree import OPEN, Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.reading.constraints import ConstraintReader


def open_file(source: Source, kind: str) -> tuple[Scope, int]:
    """A scope for a `domain` or a `problem`, and the node of its `define`."""
    scope = Scope(Tree(source))
    tree = scope.tree
    if tree.balanced and not tree.suspect and len(tree.roots()) == 1:
        if tree.words[1:4] == ["define", OPEN, kind]:
            return scope, 0
    return mistakes.frames.mend_file(scope, kind)


def read_sections(scope: Scope, root: int, kind: str) -> tuple[str, int, dict[str, list[int]]]:
    """The name that is defined, the node of its header, and the sections by keyword."""
    tree = scope.tree
    header, *nodes = tree.operands(root)
    name = sole_name(scope, header)
    sections: dict[str, list[int]] = {keyword: [] for keyword in SECTIONS[kind]}
    for node in nodes:
        keyword: str | None = tree.head(node)
        if keyword not in sections:
            keyword = mistakes.keywords.meant_section(scope, node, kind)
        if keyword:
            sections[keyword].append(node)
    for node in contents(scope, sections[":requirements"]):
        if tree.words[node] not in REQUIREMENTS:
            mistakes.keywords.unknown_requirement(scope, node)
    return name, header, sections


def constraint_reader(scope: Scope, sections: list[int]) -> ConstraintReader | None:
    """None for a file with no constraints or preferences, which need not wait for the import."""
    if not sections and "preference" not in scope.tree.spellings:
        return None
    from planner.reading.constraints import ConstraintReader

    return ConstraintReader(scope)


def sole_name(scope: Scope, node: int) -> str:
    tree = scope.tree
    names = tree.operands(node)
    if len(names) != 1 or tree.words[names[0]] is OPEN:
        scope.expected(node, f"({tree.head(node)} NAME), with a name of one word")
        return ""
    return tree.words[names[0]]


def contents(scope: Scope, sections: list[int]) -> list[int]:
    return [node for section in sections for node in scope.tree.operands(section)]


def sole_formula(scope: Scope, keyword: int, nodes: list[int]) -> list[int]:
    """Reports unless one node follows the keyword. Returns the nodes that are worth reading."""
    tree = scope.tree
    word = tree.words[keyword]
    if not nodes:
        scope.error(keyword, f"nothing follows '{word}': write (and) if it is meant to be empty")
    elif len(nodes) > 1:
        if all(tree.words[node] is OPEN for node in nodes):
            message = (
                f"{tree.shown(nodes[1])} is a second formula after '{word}': "
                "put them all inside one (and ...)"
            )
            scope.error(nodes[1], message)
        else:
            stray = next(node for node in nodes if tree.words[node] is not OPEN)
            scope.expected(stray, f"one formula in parentheses after '{word}'")
            return []
    return nodes
