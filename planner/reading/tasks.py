"""Sources to domains and tasks."""

from __future__ import annotations

import gc

from planner.model.errors import InputError
from planner.model.places import Source
from planner.model.task import Domain, Task
from planner.reading import mistakes
from planner.reading.domains import domain_of
from planner.reading.problems import task_of
from planner.reading.scope import Scope
from planner.reading.sections import open_file
from planner.reading.tree import Tree


class _CollectorPaused:
    """Reading makes many objects and no cycles. Looking for cycles would double its time."""

    def __enter__(self) -> None:
        self.enabled = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if self.enabled:
            gc.enable()


def read_domain(source: Source) -> Domain:
    """Raises `InputError` with every mistake, or `UnsupportedError`."""
    with _CollectorPaused():
        scope, root = open_file(source, "domain")
        domain = domain_of(scope, root)
        raise_mistakes(scope)
        return domain


def read_task(domain_source: Source, problem_source: Source) -> Task:
    """Raises `InputError` with every mistake of both files, or `UnsupportedError`."""
    with _CollectorPaused():
        outer, root = open_file(domain_source, "domain")
        domain = domain_of(outer, root)
        try:
            scope, root = open_file(problem_source, "problem")
        except InputError as unreadable:
            raise InputError(*mistakes.report.diagnostics(outer), *unreadable.diagnostics) from None
        task = task_of(scope, root, domain, outer)
        raise_mistakes(outer, scope)
        return task


def scope_within(tree: Tree, task: Task) -> Scope:
    """A scope for text that declares nothing. It shares the task's tables, which may be large."""
    domain = task.domain
    if "_scope" not in task.__dict__:
        actions = {action.name: action for action in domain.actions}
        tables = dict(task.objects), dict(domain.predicates), dict(domain.functions), actions
        task.__dict__["_scope"] = tables
    scope = Scope(tree)
    scope.types = domain.types
    scope.objects, scope.predicates, scope.functions, scope.actions = task.__dict__["_scope"]
    return scope


def raise_mistakes(*scopes: Scope) -> None:
    if any(scope.repairs or scope.errors or scope.misuses for scope in scopes):
        raise InputError(*mistakes.report.diagnostics(*scopes))
