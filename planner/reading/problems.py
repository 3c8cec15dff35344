"""Reads a problem against its domain."""

from __future__ import annotations

from planner.model.formulas import TRUE, Condition
from planner.model.task import Domain, Metric, Signature, Task
from planner.reading import mistakes
from planner.reading.declarations import declare_objects
from planner.reading.facts import Facts
from planner.reading.formulas import condition, expression
from planner.reading.places import Places
from planner.reading.scope import Scope
from planner.reading.sections import (
    constraint_reader,
    contents,
    read_sections,
    sole_formula,
    sole_name,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.reading.constraints import ConstraintReader


def task_of(scope: Scope, root: int, domain: Domain, outer: Scope) -> Task:
    """`outer` is the scope in which the domain was read."""
    tree = scope.tree
    scope.types, scope.predicates, scope.derived = outer.types, outer.predicates, outer.derived
    scope.objects, scope.functions = dict(outer.objects), dict(outer.functions)
    scope.actions = outer.actions
    name, header, sections = read_sections(scope, root, "problem")
    for keyword in (":domain", ":goal", ":metric"):
        for node in sections[keyword][1:]:
            scope.error(node + 1, f"the problem already has its '{keyword}'")
    for node in sections[":domain"][:1]:
        named = sole_name(scope, node)
        if named and domain.name and named != domain.name:
            scope.warn(
                node + 2,
                f"the problem is for the domain '{named}', but this domain is '{domain.name}'",
            )
    if not sections[":goal"] and not scope.errors:
        scope.error(header, "the problem has no (:goal ...)")
    if not sections[":init"] and not scope.errors:
        scope.warn(header, "the problem has no (:init ...), so nothing is true at the start")

    for node in sections[":metric"][:1]:
        words = tree.words[node : tree.ends[node]]
        if "total-cost" in words and "total-cost" not in scope.functions:
            domain = mistakes.habits.with_total_cost(scope, domain)
    declare_objects(scope, sections[":objects"])
    facts = Facts(scope, contents(scope, sections[":init"]))
    if "total-cost" in domain.functions and not domain.functions["total-cost"].parameters:
        facts.values.setdefault(("total-cost",), 0)
    if scope.misuses or outer.misuses:
        mistakes.habits.excuse_habits(outer, scope, facts.values)
    reader = constraint_reader(scope, sections[":constraints"])
    goal = _goal(scope, sections[":goal"][0], reader) if sections[":goal"] else TRUE
    constraints, preferences = domain.constraints, domain.preferences
    if reader:
        reader.read_sections(sections[":constraints"])
        constraints += tuple(reader.constraints)
        preferences += tuple(reader.preferences)
    metric = _metric(scope, sections[":metric"][0]) if sections[":metric"] else None
    names = {p.name for one in domain.actions for p in one.preferences}
    names.update([preference.name for preference in preferences])
    if metric and (names or "is-violated" in tree.spellings):
        from planner.reading.constraints import priced_metric  # Few tasks need it.

        metric = priced_metric(scope, metric, names)
    elif names and not scope.errors:
        message = "the preferences cost nothing: the problem has no :metric with (is-violated NAME)"
        scope.warn(header, message)
    places = Places(
        outer.tree.places("object", outer.object_nodes),
        tree.places("object", scope.object_nodes),
        tree.places("init", facts.atoms),
        tree.places("init", facts.terms),
    )
    return Task(
        domain, name, scope.objects, tuple(facts.atoms), facts.values, goal, metric, places,
        tree.place(header), (*outer.warnings, *scope.warnings), constraints, preferences,
    )  # fmt: skip


def _goal(scope: Scope, node: int, reader: ConstraintReader | None) -> Condition:
    scope.section = node
    parts = sole_formula(scope, node + 1, scope.tree.operands(node))
    goals = [reader.hard_goal(part) if reader else condition(scope, part) for part in parts]
    return goals[0] if goals else TRUE


def _metric(scope: Scope, node: int) -> Metric | None:
    tree = scope.tree
    parts = tree.operands(node)
    if len(parts) != 2:
        scope.expected(node, "(:metric minimize EXPRESSION)")
        return None
    direction = tree.words[parts[0]]
    if direction not in ("minimize", "maximize"):
        scope.expected(parts[0], "'minimize' or 'maximize'")
    scope.section, scope.variables = node, {}
    scope.in_metric = "is-violated" not in scope.functions
    scope.functions.setdefault("total-time", Signature("total-time"))
    return Metric(expression(scope, parts[1], 0), direction == "minimize", tree.place(node))
