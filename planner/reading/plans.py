"""Reads plans, and checks that each step is an action of the task on fitting objects."""

from bisect import bisect_right

from planner.model.errors import mistake
from planner.model.places import Place, Source
from planner.model.task import Ground, Task
from planner.reading.tasks import raise_mistakes, scope_within
from planner.reading.tree import OPEN, Tree

Step = tuple[Ground, Place]


def read_plan(
    source: Source, task: Task, first: int = 1, *, checks_objects: bool = True
) -> list[Ground]:
    """The actions of the source's only plan. Messages number its steps from `first`."""
    plan, *others = read_plans(source, task, first, checks_objects=checks_objects)
    if others:
        message = f"there are {len(others) + 1} plans here, where one is needed: keep only one"
        raise mistake(message, others[0][0][1] if others[0] else None)
    return [action for action, _ in plan]


def read_plans(
    source: Source, task: Task, first: int = 1, *, checks_objects: bool = True
) -> list[tuple[Step, ...]]:
    """Each plan of the source. There is at least one, which may be empty."""
    scope = scope_within(Tree(source), task)
    tree = scope.tree
    text, starts = source.text, [0]
    # A single plan in the standard form is read without `re`, whose import is slow.
    if text.count(" cost)") > 1 or text.lstrip().startswith("{"):
        from planner.reading.plan_lists import separated

        text, starts = separated(source)
    if not tree.balanced or tree.suspect or any(tree.words[n] is not OPEN for n in tree.roots()):
        from planner.reading.plan_formats import standardise

        standardise(scope, text)
    plans: list[list[Step]] = [[] for _ in starts]
    for node in tree.roots():
        place = tree.place(node)
        steps = plans[bisect_right(starts, place.offset) - 1]
        scope.section = first + len(steps)
        steps.append((tuple(scope.application(node, "action", scope.actions)), place))
    if not checks_objects:
        scope.misuses = [use for use in scope.misuses if use[1] != "term"]
    raise_mistakes(scope)
    return list(map(tuple, plans))
