"""A ground task with the initial state of a task that differs from its own in nothing else.

Grounding folds in what never changes from the old start, so the result is only a guess. Its plans
must be validated, and that it has none proves nothing.
"""

from __future__ import annotations

from planner.containers.arrays import NONE, ints
from planner.ground_task.task import GroundTask
from planner.model.syntax import assignments_in, changed_predicates
from planner.model.task import Ground, Task


def restarted(
    source: Task, ground: GroundTask, facts: dict[Ground, int], task: Task
) -> GroundTask | None:
    """None if the new state does not fit. `facts` is filled at the first call, for later ones."""
    if not (ground.goal_reachable and _differ_only_in_state(source, task)):
        return None
    if not facts:
        atoms = map(ground.names.atom, range(ground.first_fact[ground.basic_count]))
        facts.update({atom: fact for fact, atom in enumerate(atoms) if atom})
    true = [facts[atom] for atom in task.init if atom in facts]
    chosen = {ground.variable_of[fact]: fact for fact in true}
    lasts = [end - 1 for end in ground.first_fact.tolist()[1 : ground.basic_count + 1]]
    initial = [
        chosen.get(variable, last if ground.negative[last] else NONE)
        for variable, last in enumerate(lasts)
    ]
    if len(chosen) < len(true) or NONE in initial:
        return None
    groups, holding = ground.mutex_groups, set(true)
    if any(len(holding.intersection(groups[group])) > 1 for group in range(groups.count)):
        return None
    numerics = ground.numerics
    values = [task.values.get(term) for term in ground.names.slots]
    for old, new in zip(numerics.initial, values, strict=True):
        if (old is None) != (new is None) or (numerics.integral and new and new.denominator != 1):
            return None
    return ground.replace(initial=ints(initial), numerics=numerics.replace(initial=values))


def _differ_only_in_state(one: Task, other: Task) -> bool:
    for name in ("domain", "objects", "goal", "metric"):
        mine, theirs = getattr(one, name), getattr(other, name)
        if mine is not theirs and mine != theirs:
            return False
    predicates = {atom[0] for atom in set(one.init).symmetric_difference(other.init)}
    functions = {term[0] for term, _ in one.values.items() ^ other.values.items()}
    assigned = {assignment.target.function for assignment in assignments_in(one.domain)}
    return predicates <= changed_predicates(one.domain) and functions <= assigned
