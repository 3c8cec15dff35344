"""Reads a domain. Declarations are read before their uses, whatever the order in the file."""

from __future__ import annotations

from planner.model.formulas import TRUE
from planner.model.task import Action, Axiom, Domain, Signature
from planner.reading.formulas import condition, effects
from planner.reading.scope import ANY
from planner.reading.sections import Places, contents, read_sections
from planner.reading.tree import CLOSE, OPEN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.reading.scope import Scope

FIELDS = (":parameters", ":precondition", ":effect")


def domain_of(scope: Scope) -> Domain:
    tree = scope.tree
    name, header, sections = read_sections(scope, "domain")
    _declare_types(scope, sections[":types"])
    for section in sections[":constants"]:
        scope.declare_objects(tree.operands(section))
    for node in contents(scope, sections[":predicates"]):
        _declare(scope, node, "predicate", scope.predicates)
    _declare_functions(scope, contents(scope, sections[":functions"]))
    axioms = [axiom for node in sections[":derived"] if (axiom := _axiom(scope, node))]
    if axioms:
        from planner.reading.strata import stratified

        scope.derived = {axiom.predicate for axiom in axioms}
        axioms = stratified(scope, axioms)
    actions = [action for node in sections[":action"] if (action := _action(scope, node))]
    return Domain(
        name,
        tuple([tree.words[node] for node in contents(scope, sections[":requirements"])]),
        scope.types,
        scope.objects,
        scope.predicates,
        scope.functions,
        tuple(actions),
        tuple(axioms),
        Places((tree, scope.declared)),
        tree.place(header),
        tuple(scope.warnings),
    )


def _declare_types(scope: Scope, sections: list[int]) -> None:
    parents: dict[str, set[str]] = {"object": set()}
    for section in sections:
        for node, name, above in scope.typed_list(scope.tree.operands(section), declaring=True):
            if name[0] in "?:":
                scope.error(node, f"a type's name cannot start with '{name[0]}': '{name}'")
                name = name[1:]
            for mentioned in (name, *above):
                parents.setdefault(mentioned, set(ANY))
            parents[name].update(above)
            scope.declared.setdefault(("type", name), node)
    types = {}
    for name in parents:
        reached, waiting = {name}, [name]
        while waiting:
            fresh = parents[waiting.pop()] - reached
            reached |= fresh
            waiting += fresh
        types[name] = frozenset(reached)
    scope.types = types


def _signature(scope: Scope, node: int, kind: str, distinct: bool) -> Signature | None:
    tree = scope.tree
    name = tree.head(node)
    if name in ("", OPEN, CLOSE) or name[0] in "?:":
        scope.expected(node, f"({kind} ?variable ...)")
        return None
    return Signature(name, scope.parameters(tree.operands(node), distinct), tree.place(node))


def _declare(scope: Scope, node: int, kind: str, signatures: dict[str, Signature]) -> None:
    signature = _signature(scope, node, kind, distinct=False)
    if signature is None:
        return
    first = signatures.setdefault(signature.name, signature)
    if [p.types for p in first.parameters] != [p.types for p in signature.parameters]:
        scope.error(
            node + 1, f"the {kind} '{first.name}' is declared twice, with different arguments"
        )


def _declare_functions(scope: Scope, nodes: list[int]) -> None:
    words = scope.tree.words
    rest = iter(nodes)
    for node in rest:
        if words[node][0] != "-":
            _declare(scope, node, "function", scope.functions)
            continue
        result = next(rest, node) if words[node] == "-" else node
        name = words[result].removeprefix("-")
        if name in ("number", "int", "integer", "float", "real"):
            continue
        if name in scope.types or scope.tree.head(result) == "either":
            raise scope.refusal(result, "object fluents")
        scope.expected(result, "'- number'")


def _axiom(scope: Scope, node: int) -> Axiom | None:
    tree = scope.tree
    scope.owner, scope.variables = node, {}
    parts = tree.operands(node)
    if len(parts) != 2:
        scope.expected(node, "(:derived (predicate ?variable ...) CONDITION)")
        return None
    head = _signature(scope, parts[0], "predicate", distinct=True)
    if head is None:
        return None
    if head.name not in scope.predicates:
        scope.misuse(parts[0] + 1, "predicate", head.name)
    elif len(head.parameters) != len(scope.predicates[head.name].parameters):
        scope.misuse(parts[0], "arity of predicate", head.name)
    scope.variables = {parameter.name: parameter for parameter in head.parameters}
    return Axiom(head.name, head.parameters, condition(scope, parts[1]), 0, head.place)


def _action(scope: Scope, node: int) -> Action | None:
    tree, words = scope.tree, scope.tree.words
    scope.owner, scope.variables = node, {}
    parts = tree.operands(node)
    fields = {words[key]: value for key, value in zip(parts[1::2], parts[2::2], strict=False)}
    if len(parts) != 2 * len(fields) + 1 or any(key not in FIELDS for key in fields):
        scope.expected(node, "(:action NAME :parameters (...) :precondition (...) :effect (...))")
        return None
    parameters = scope.variable_list(fields[":parameters"]) if ":parameters" in fields else ()
    scope.variables = {parameter.name: parameter for parameter in parameters}
    return Action(
        words[parts[0]],
        parameters,
        condition(scope, fields[":precondition"]) if ":precondition" in fields else TRUE,
        tuple(effects(scope, fields[":effect"], [], [])) if ":effect" in fields else (),
        tree.place(parts[0]),
    )
