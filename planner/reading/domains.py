"""Reads a domain. Declarations are read before their uses, whatever the order in the file."""

from __future__ import annotations

from planner.model.formulas import TRUE, Condition, Effect
from planner.model.task import Action, Axiom, Domain
from planner.reading import mistakes
from planner.reading.declarations import (
    declare_functions,
    declare_objects,
    declare_predicates,
    declare_types,
    signature,
    variable_list,
)
from planner.reading.formulas import condition, effects
from planner.reading.grammar import ACTION_FIELDS
from planner.reading.places import Places
from planner.reading.scope import Scope
from planner.reading.sections import constraint_reader, contents, read_sections, sole_formula
from planner.reading.tree import OPEN


def domain_of(scope: Scope, root: int) -> Domain:
    tree = scope.tree
    name, header, sections = read_sections(scope, root, "domain")
    declare_types(scope, sections[":types"])
    declare_objects(scope, sections[":constants"])
    declare_predicates(scope, contents(scope, sections[":predicates"]))
    declare_functions(scope, contents(scope, sections[":functions"]))
    axioms = [axiom for node in sections[":derived"] if (axiom := _axiom(scope, node))]
    if axioms:
        from planner.model.strata import stratified  # Few domains need it.

        scope.derived = {axiom.predicate for axiom in axioms}
        axioms, errors = stratified(axioms)
        scope.errors += errors
    for node in sections[":action"]:
        _declare_action(scope, node)
    if reader := constraint_reader(scope, sections[":constraints"]):
        reader.read_sections(sections[":constraints"])
    return Domain(
        name,
        tuple([tree.words[node] for node in contents(scope, sections[":requirements"])]),
        scope.types,
        scope.objects,
        scope.predicates,
        scope.functions,
        tuple(scope.actions.values()),
        tuple(axioms),
        Places(tree.places("type", scope.type_nodes), tree.places("object", scope.object_nodes)),
        tree.place(header),
        tuple(scope.warnings),
        tuple(reader.constraints if reader else ()),
        tuple(reader.preferences if reader else ()),
    )


def _axiom(scope: Scope, node: int) -> Axiom | None:
    scope.section, scope.variables = node, {}
    parts = scope.tree.operands(node)
    head = signature(scope, parts[0] if parts else node, "predicate", distinct=True)
    if head is None or not parts:
        return None
    scope.variables = {parameter.name: parameter for parameter in head.parameters}
    declared = scope.predicates.get(head.name)
    if declared is None:
        scope.misuse(parts[0], "predicate")
    elif len(head.parameters) != len(declared.parameters):
        scope.error(
            parts[0] + 1,
            f"this rule gives '{head.name}' {len(head.parameters)} variables, "
            f"but it is declared with {len(declared.parameters)}",
        )
    bodies = [condition(scope, body) for body in sole_formula(scope, node + 1, parts[1:])]
    return Axiom(head.name, head.parameters, bodies[0] if bodies else TRUE, 0, head.place)


def _declare_action(scope: Scope, node: int) -> None:
    tree = scope.tree
    scope.section, scope.variables = node, {}
    parts = tree.operands(node)
    name = tree.words[parts[0]] if parts else ":"
    if name is OPEN or name[0] in ":?":
        scope.error(
            node + 1, "an action starts with its name: (:action NAME :parameters (...) ...)"
        )
        return
    fields = _fields(scope, parts[1:])

    keyword, nodes = fields.get(":parameters", (node, []))
    if len(nodes) > 1 and all(tree.words[part] is OPEN for part in nodes):
        scope.expected(nodes[1], "':precondition' or ':effect' after the one list of parameters")
        return
    if keyword != node and (len(nodes) != 1 or tree.words[nodes[0]] is not OPEN):
        scope.error(keyword, "':parameters' takes one list in parentheses: (?a - type ?b - type)")
        return
    parameters = variable_list(scope, nodes[0]) if nodes else ()
    scope.variables = {parameter.name: parameter for parameter in parameters}
    precondition: Condition = TRUE
    reader = constraint_reader(scope, [])
    if ":precondition" in fields:
        for part in sole_formula(scope, *fields[":precondition"]):
            precondition = reader.hard_precondition(part) if reader else condition(scope, part)
    changes: list[Effect] = []
    if ":effect" in fields:
        for part in sole_formula(scope, *fields[":effect"]):
            changes = effects(scope, part, [], [])
    action = Action(name, parameters, precondition, tuple(changes), tree.place(parts[0]))
    if reader:
        action = action.replace(preferences=tuple(reader.preferences))
    if name in scope.actions:
        action = mistakes.habits.merged_action(scope, parts[0], action)
    scope.actions[name] = action


def _fields(scope: Scope, parts: list[int]) -> dict[str, tuple[int, list[int]]]:
    """For each keyword of an action, its node and the nodes that follow it."""
    words = scope.tree.words
    fields: dict[str, tuple[int, list[int]]] = {}
    following: list[int] | None = None
    for part in parts:
        keyword: str | None = words[part]
        if keyword not in ACTION_FIELDS and (keyword is not OPEN or following is None):
            keyword = mistakes.keywords.meant_field(scope, part, starting=following is None)
        if keyword in fields:
            scope.error(part, f"this action already has its '{keyword}'")
        if keyword is None:
            following = []
        elif keyword in ACTION_FIELDS:
            following = []
            fields.setdefault(keyword, (part, following))
        elif following is not None:
            following.append(part)
    return fields
