"""Sources to domains and tasks."""

from __future__ import annotations

from planner.model.errors import Diagnostic, InputError
from planner.reading.domains import domain_of
from planner.reading.problems import scope_within, task_of
from planner.reading.scope import Scope
from planner.reading.tree import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.model.places import Source
    from planner.model.task import Domain, Task


def read_domain(source: Source) -> Domain:
    scope = Scope(Tree(source))
    domain = domain_of(scope)
    raise_mistakes(scope)
    return domain


def read_task(domain_source: Source, problem_source: Source) -> Task:
    outer = Scope(Tree(domain_source))
    domain = domain_of(outer)
    scope = scope_within(Tree(problem_source, outer.tree.spellings), domain, domain.constants)
    task = task_of(scope, domain, outer)
    outer.misuses = {
        k: m
        for k, m in outer.misuses.items()
        if not (m.kind == "object" and m.name in task.objects)
    }
    raise_mistakes(outer, scope)
    return task


def raise_mistakes(*scopes: Scope) -> None:
    errors = [error for scope in scopes for error in scope.errors]
    errors += [
        Diagnostic("error", f"wrong {m.kind}: '{m.name}'", scope.tree.place(m.nodes[0]))
        for scope in scopes
        for m in scope.misuses.values()
    ]
    if errors:
        raise InputError(*errors)
