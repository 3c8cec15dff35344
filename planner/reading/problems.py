"""Reads a problem against its domain."""

from __future__ import annotations

from planner.model.formulas import TRUE
from planner.model.task import Metric, Signature, Task
from planner.reading.facts import Facts
from planner.reading.formulas import condition, expression
from planner.reading.scope import Scope
from planner.reading.sections import Places, contents, read_sections, sole_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from planner.model.task import Domain
    from planner.reading.tree import Tree


def scope_within(tree: Tree, domain: Domain, objects: Mapping[str, tuple[str, ...]]) -> Scope:
    scope = Scope(tree)
    scope.types = domain.types
    scope.objects = dict(objects)
    scope.predicates = dict(domain.predicates)
    scope.functions = dict(domain.functions)
    scope.derived = {axiom.predicate for axiom in domain.axioms}
    return scope


def task_of(scope: Scope, domain: Domain, outer: Scope) -> Task:
    tree = scope.tree
    name, header, sections = read_sections(scope, "problem")
    for node in sections[":domain"]:
        named = sole_name(scope, node)
        if named and domain.name and named != domain.name:
            scope.warn(
                node + 2,
                f"the problem is for the domain '{named}', but the domain is '{domain.name}'",
            )
    for node in sections[":objects"]:
        scope.declare_objects(tree.operands(node))
    facts = Facts(scope, contents(scope, sections[":init"]))
    if "total-cost" in domain.functions and not domain.functions["total-cost"].parameters:
        facts.values.setdefault(("total-cost",), 0)
    goals = contents(scope, sections[":goal"])
    if len(goals) != 1:
        scope.error(header, "a problem needs one goal")
    goal = condition(scope, goals[0]) if goals else TRUE
    metric = _metric(scope, sections[":metric"][0]) if sections[":metric"] else None
    nodes = {("init", *fact): node for fact, node in (facts.atoms | facts.terms).items()}
    return Task(
        domain,
        name,
        scope.objects,
        tuple(facts.atoms),
        facts.values,
        goal,
        metric,
        Places((tree, scope.declared), (outer.tree, outer.declared), (tree, nodes)),
        tree.place(header),
        (*domain.warnings, *scope.warnings),
    )


def _metric(scope: Scope, node: int) -> Metric | None:
    tree = scope.tree
    parts = tree.operands(node)
    if len(parts) != 2 or tree.words[parts[0]] not in ("minimize", "maximize"):
        scope.expected(node, "(:metric minimize EXPRESSION) or (:metric maximize EXPRESSION)")
        return None
    scope.functions.setdefault("total-time", Signature("total-time"))
    return Metric(
        expression(scope, parts[1], 0), tree.words[parts[0]] == "minimize", tree.place(node)
    )
