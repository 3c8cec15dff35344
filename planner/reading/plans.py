"""Reads plans, and checks that each step is an action of the task on fitting objects."""

from __future__ import annotations

from planner.reading.tasks import raise_mistakes, scope_within
from planner.reading.tree import OPEN, Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.model.places import Place, Source
    from planner.model.task import Ground, Task


def read_plan(source: Source, task: Task) -> tuple[tuple[Ground, Place], ...]:
    scope = scope_within(Tree(source), task)
    tree = scope.tree
    if not tree.balanced or tree.suspect or any(tree.words[n] is not OPEN for n in tree.roots()):
        from planner.reading.plan_formats import standardise

        standardise(scope)
    steps = []
    for number, node in enumerate(tree.roots(), 1):
        scope.section = number
        steps.append((tuple(scope.application(node, "action", scope.actions)), tree.place(node)))
    raise_mistakes(scope)
    return tuple(steps)
