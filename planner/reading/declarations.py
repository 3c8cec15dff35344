"""Typed lists, and what they declare: types, objects, variables, predicates and functions."""

from __future__ import annotations

from planner.model.errors import unsupported
from planner.model.formulas import Parameter
from planner.model.task import Signature
from planner.reading.grammar import NUMBER_TYPES
from planner.reading.limits import MAX_ARITY, MAX_NESTING
from planner.reading.scope import ANY, Scope, Types
from planner.reading.tree import CLOSE, OPEN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def _typed_list(
    scope: Scope, nodes: list[int], new_types: bool = False
) -> Iterator[tuple[int, str, Types]]:
    """Reads `a b - type c` as the node, name and types of each item. A dash may touch a name."""
    words = scope.tree.words
    waiting: list[tuple[int, str]] = []
    rest = iter(nodes)
    for node in rest:
        word = words[node]
        if word is OPEN:
            scope.expected(node, "a name with no parentheses")
            continue
        if word[0] != "-":
            if word[-1] != "-" or words[node + 1] not in scope.types:
                waiting.append((node, word))
                continue
            waiting.append((node, word[:-1]))
            word = "-"
        type_node = next(rest, None) if word == "-" else node
        if type_node is None:
            scope.error(node, "a type must follow this '-'")
        types = ("",) if type_node is None else _type(scope, type_node, new_types)
        for item, name in waiting:
            yield item, name, types
        waiting = []
    for item, name in waiting:
        yield item, name, ANY


def _type(scope: Scope, node: int, new_types: bool) -> Types:
    tree = scope.tree
    names = []
    for part in (tree.head(node) == "either" and tree.operands(node)) or [node]:
        name = tree.words[part].removeprefix("-")
        if name[:1] in ("", OPEN, "?", ":"):
            scope.expected(part, "a type, or (either TYPE ...), after '-'")
            name = ""
        elif not new_types and name not in scope.types:
            scope.misuse(part, "type")
        names.append(name)
    return ANY if "object" in names else tuple(names)


def _plain_name(scope: Scope, node: int, name: str, kind: str) -> str:
    if name[0] not in "?:":
        return name
    scope.error(node, f"the name of {kind} cannot start with '{name[0]}': write '{name[1:]}'")
    return name[1:] or name


def declare_types(scope: Scope, sections: list[int]) -> None:
    """A type that appears only as a parent is declared too, and a type may have several."""
    parents: dict[str, set[str]] = {"object": set()}
    for section in sections:
        for node, name, above in _typed_list(scope, scope.tree.operands(section), new_types=True):
            name = _plain_name(scope, node, name, "a type")
            for mentioned in filter(None, (name, *above)):
                if mentioned not in scope.type_nodes:
                    parents.setdefault(mentioned, set())
                    scope.type_nodes[mentioned] = (
                        node if mentioned == name else _next_mention(scope, node, mentioned)
                    )
            if name == "object" and above != ANY:
                scope.warn(
                    node,
                    "'object' is the type of everything, "
                    f"so everything is now of type '{above[0]}'",
                )
            parents[name].update(set(above) - {"", "object", name})
    types = {name: _ancestors(scope, parents, name) for name in parents}
    scope.types = {
        name: above | types["object"] | {name, "object"} for name, above in types.items()
    }
    cycle = [name for name in types if name in types[name]]
    if cycle:
        names = " and ".join(f"'{name}'" for name in cycle[:8])
        scope.error(scope.type_nodes[cycle[-1]], f"the types {names} are subtypes of each other")


def _next_mention(scope: Scope, node: int, name: str) -> int:
    while scope.tree.words[node].removeprefix("-") != name and scope.tree.words[node] is not CLOSE:
        node += 1
    return node


def _ancestors(scope: Scope, parents: dict[str, set[str]], name: str) -> frozenset[str]:
    reached: set[str] = set()
    waiting = [name]
    while waiting:
        fresh = parents[waiting.pop()] - reached
        reached |= fresh
        waiting += fresh
        if len(reached) > MAX_NESTING:
            message = f"'{name}' has more supertypes than the limit of {MAX_NESTING}"
            raise unsupported(message, scope.tree.place(scope.type_nodes[name]))
    return frozenset(reached)


def declare_objects(scope: Scope, sections: list[int]) -> None:
    """An object that is declared again with another type has both."""
    objects, nodes = scope.objects, scope.object_nodes
    for section in sections:
        for node, name, types in _typed_list(scope, scope.tree.operands(section)):
            name = _plain_name(scope, node, name, "an object")
            before = objects.get(name)
            if before is None:
                objects[name], nodes[name] = types, node
            elif not scope.fits(before, types, loosely=False):
                if not scope.fits(types, before, loosely=False):
                    scope.warn(
                        node,
                        f"'{name}' is declared with two types, '{before[0]}' and '{types[0]}', "
                        "and has both",
                    )
                objects[name] = before + types


def _parameters(scope: Scope, nodes: list[int], distinct: bool) -> tuple[Parameter, ...]:
    found: dict[object, Parameter] = {}
    for node, name, types in _typed_list(scope, nodes):
        if name[0] != "?":
            before = scope.tree.words[node - 1]
            if before == "?" and found:
                scope.error(node - 1, f"a variable has no space after its '?': write '?{name}'")
                found.popitem()
            elif name in scope.types and before[0] == "?" and scope.tree.words[node + 1] != "-":
                scope.error(node, f"a type needs a dash before it: write '{before} - {name}'")
                continue
            else:
                scope.error(node, f"a variable starts with '?': write '?{name}'")
            name = f"?{name}"
        elif distinct and name in found:
            scope.error(node, f"the variable '{name}' is listed twice")
        found[name if distinct else node] = Parameter(name, types, scope.tree.place(node))
        if len(found) + len(scope.variables) > MAX_ARITY:
            message = f"there are more variables here than the limit of {MAX_ARITY}"
            raise unsupported(message, scope.tree.place(node))
    return tuple(found.values())


def variable_list(scope: Scope, node: int) -> tuple[Parameter, ...]:
    tree = scope.tree
    if tree.words[node] is not OPEN:
        scope.expected(node, "variables in parentheses")
    nodes = tree.children(node)
    if tree.head(node) is OPEN:
        scope.error(
            node + 1, "variables share one pair of parentheses, as in (?a - type ?b - type)"
        )
        nodes = [inner for child in nodes for inner in tree.children(child) or [child]]
    return _parameters(scope, nodes, distinct=True)


def signature(scope: Scope, node: int, kind: str, distinct: bool) -> Signature | None:
    tree = scope.tree
    name = tree.head(node)
    if name in ("", OPEN, CLOSE) or name[0] in "?:":
        scope.expected(node, f"({kind} ?variable ...)")
        return None
    return Signature(name, _parameters(scope, tree.operands(node), distinct), tree.place(node))


def _declare(scope: Scope, node: int, kind: str, signatures: dict[str, Signature]) -> None:
    declared = signature(scope, node, kind, distinct=False)
    if declared is None:
        return
    first = signatures.setdefault(declared.name, declared)
    if [p.types for p in first.parameters] != [p.types for p in declared.parameters]:
        scope.error(
            node + 1, f"the {kind} '{first.name}' is declared twice, with different arguments"
        )


def declare_predicates(scope: Scope, nodes: list[int]) -> None:
    for node in nodes:
        head = scope.tree.head(node)
        if head in ("and", "not", "or") and not scope.tree.is_flat(node):
            scope.error(
                node + 1, f"':predicates' is a plain list of declarations, with no '{head}'"
            )
            declare_predicates(scope, scope.tree.operands(node))
        elif head == "=":
            scope.warn(node + 1, "'=' is built in, and needs no declaration")
        else:
            _declare(scope, node, "predicate", scope.predicates)


def declare_functions(scope: Scope, nodes: list[int]) -> None:
    tree = scope.tree
    rest = iter(nodes)
    for node in rest:
        if tree.words[node][0] != "-":
            _declare(scope, node, "function", scope.functions)
            continue
        result = next(rest, node) if tree.words[node] == "-" else node
        name = tree.words[result].removeprefix("-")
        if name in NUMBER_TYPES:
            continue
        if name in scope.types or tree.head(result) == "either":
            raise scope.refusal(result, "object fluents")
        scope.expected(result, "'number' as the type of a function")
