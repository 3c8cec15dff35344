"""Smaller tasks, made before grounding, by leaving out objects or instances of actions.

They keep the user's names, so a plan needs no way back. It must be validated on the whole task,
since a quantifier sees fewer objects here. That a subtask has no plan proves nothing.
"""

from __future__ import annotations

from planner.grounding.size import SizeEstimate
from planner.model.formulas import And, Atom, Formula
from planner.model.syntax import leaves, unused_name
from planner.model.task import Ground, Signature, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

Role = tuple[str, int]  # A predicate, and a place among its arguments.


def with_objects(task: Task, kept: set[str]) -> Task:
    """It also keeps those that the domain, the goal or the metric names."""
    kept = kept | _named(task)
    if len(kept) == len(task.objects):
        return task
    return task.replace(
        objects={name: types for name, types in task.objects.items() if name in kept},
        init=tuple([atom for atom in task.init if kept.issuperset(atom[1:])]),
        values={term: value for term, value in task.values.items() if kept.issuperset(term[1:])},
    )


def _named(task: Task) -> set[str]:
    formulas: list[Formula] = [task.goal, *([task.metric.expression] if task.metric else [])]
    terms = {name for one in formulas for leaf, _ in leaves(one) for name in leaf.arguments}
    return (terms & task.objects.keys()) | task.domain.constants.keys()


def around_plan(task: Task, steps: tuple[Ground, ...], most: float) -> Task:
    """The plan's objects, and about so many operators: large actions have only the plan's steps."""
    task = with_objects(task, {name for step in steps for name in step[1:]})
    estimate, predicates = SizeEstimate(task), dict(task.domain.predicates)
    actions, allowing = [], {}
    used = {step[0] for step in steps}
    for action in sorted(task.domain.actions, key=estimate.of) if most else task.domain.actions:
        most -= estimate.of(action) if most > 0 else 0
        if most > 0:
            actions.append(action)
        elif action.name in used:
            name = allowing[action.name] = unused_name(action.name, predicates)
            predicates[name] = Signature(name, action.parameters)
            allowed = Atom(name, tuple([parameter.name for parameter in action.parameters]))
            actions.append(action.replace(precondition=And((allowed, action.precondition))))
    facts = [(allowing[step[0]], *step[1:]) for step in dict.fromkeys(steps) if step[0] in allowing]
    domain = task.domain.replace(predicates=predicates, actions=tuple(actions))
    return task.replace(domain=domain, init=(*task.init, *facts))


def growing_subsets(task: Task) -> Iterator[Task]:
    """With 2, 4, 8 and so on objects of each sort, those nearest to the goal's first.

    Objects are of one sort if they have the same types, and the same places in initial facts. Each
    brings what it alone is tied to, as a parcel does its place, or a block the one on top of it.
    """
    facts_by_role: dict[str, dict[Role, list[Ground]]] = {name: {} for name in task.objects}
    for atom in task.init:
        for place in range(1, len(atom)):
            facts_by_role[atom[place]].setdefault((atom[0], place), []).append(atom)

    def spread(start: list[str], most_facts: float) -> list[str]:
        found, known = list(start), set(start)
        for name in found:
            for facts in facts_by_role[name].values():
                for atom in facts if len(facts) <= most_facts else ():
                    found += [other for other in dict.fromkeys(atom[1:]) if other not in known]
                    known.update(atom[1:])
        return found

    named = sorted(_named(task))
    sorts: dict[object, list[str]] = {}
    for name in dict.fromkeys([*spread(named, len(task.init)), *task.objects]):
        sorts.setdefault((task.objects[name], frozenset(facts_by_role[name])), []).append(name)
    each, size = 2, 0
    while size < len(task.objects):
        kept = set(spread([*named, *[one for sort in sorts.values() for one in sort[:each]]], 1))
        if size < len(kept) <= len(task.objects) // 2:
            yield with_objects(task, kept)
        each, size = 2 * each, len(kept)
