"""Reads plans."""

from __future__ import annotations

from planner.model.task import Signature
from planner.reading.problems import scope_within
from planner.reading.tasks import raise_mistakes
from planner.reading.tree import OPEN, Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.model.places import Place, Source
    from planner.model.task import Ground, Task


def read_plan(source: Source, task: Task) -> tuple[tuple[Ground, Place], ...]:
    tree = Tree(source)
    scope = scope_within(tree, task.domain, task.objects)
    actions = {a.name: Signature(a.name, a.parameters, a.place) for a in task.domain.actions}
    steps = tuple(
        (tuple(scope.application(node, "action", actions)), tree.place(node))
        for node in tree.roots()
        if tree.words[node] is OPEN
    )
    raise_mistakes(scope)
    return steps
