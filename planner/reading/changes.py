"""Reads changes to a task: facts, values, objects and a goal, each given apart from any file."""

from __future__ import annotations

from planner.model.errors import mistake
from planner.model.formulas import Number
from planner.model.places import Place, Source
from planner.model.task import Ground, Task
from planner.reading import mistakes
from planner.reading.declarations import declare_objects
from planner.reading.facts import Facts
from planner.reading.scope import Scope
from planner.reading.tasks import raise_mistakes, scope_within
from planner.reading.tree import Tree


def read_facts(source: Source, task: Task) -> tuple[list[Ground], dict[Ground, Number]]:
    """The atoms and the values, as `:init` lists them."""
    scope = _scope(source, task)
    scope.derived = {axiom.predicate for axiom in task.domain.axioms}
    facts = Facts(scope, scope.tree.roots())
    for node in facts.denied.values():
        scope.error(node, "a fact that no longer holds goes under `remove`, with no 'not'")
    raise_mistakes(scope)
    return list(facts.atoms), facts.values


def read_objects(source: Source, task: Task) -> dict[str, tuple[str, ...]]:
    """The task's objects and those of the source, which is an `(:objects ...)`."""
    scope = _scope(source, task)
    scope.objects = dict(task.objects)
    declare_objects(scope, scope.tree.roots())
    raise_mistakes(scope)
    return scope.objects


def _scope(source: Source, task: Task) -> Scope:
    scope = scope_within(Tree(source), task)
    if scope.tree.suspect:
        mistakes.characters.mend_tokens(scope, source.text)
    if not scope.tree.balanced:
        raise mistake("the parentheses do not match", Place(source, 0, len(source.text) - 1))
    return scope
