"""The task that is left after some actions: it starts in their last state (Lin and Reiter 1997)."""

from __future__ import annotations

from typing import TypeVar

from planner.model import constraints as pddl3
from planner.model.formulas import And, Atom, Condition, Not, Or
from planner.model.syntax import formulas_read, symbols_in
from planner.model.task import Constraint, Ground, Task
from planner.situations.trajectories import Bindings, Record, Watcher
from planner.situations.validation import Validator
from planner.situations.world import StoredWorld

AnyTask = TypeVar("AnyTask", bound=Task)
TOTAL_COST = ("total-cost",)


def progressed(task: AnyTask, world: StoredWorld, actions: tuple[Ground, ...]) -> AnyTask:
    """Costs count from here on. Raises `InvalidPlan` if the actions have broken a constraint."""
    fixed = [atom for atom in task.init if atom[0] not in world.fluents]
    fluents = sorted([atom for atoms in world.fluents.values() for atom in atoms])
    values = {**task.values, **world.numbers}
    if values.get(TOTAL_COST):
        if not any(TOTAL_COST[0] in symbols_in(formula) for formula in formulas_read(task)):
            values[TOTAL_COST] = 0
    has_past = actions and (task.constraints or task.preferences)
    rest = _with_what_is_owed(task, actions) if has_past else task
    return rest.replace(init=(*fixed, *fluents), values=values)


def _with_what_is_owed(task: AnyTask, actions: tuple[Ground, ...]) -> AnyTask:
    validator = Validator(task)
    validator.replay(actions)
    assert validator.trajectory
    owed = map(_owed, validator.trajectory.watchers, validator.progress[-1].records)
    # The watchers are those of the constraints, and then those of each preference in turn.
    constraints = tuple([part for _ in task.constraints for part in next(owed)])
    preferences = [
        one.replace(constraints=tuple([part for _ in one.constraints for part in next(owed)]))
        for one in task.preferences
    ]
    return task.replace(constraints=constraints, preferences=tuple(preferences))


def _owed(watcher: Watcher, record: Record) -> list[Constraint]:
    """What the states from the last one on must satisfy, for the whole sequence to keep it."""
    constraint = watcher.constraint
    kind, (first, *second) = constraint.kind, constraint.conditions

    def among(bindings: Bindings) -> Condition:
        rows = [zip(watcher.names, objects, strict=True) for objects in sorted(bindings)]
        return Or(tuple([And(tuple([Atom("=", pair) for pair in row])) for row in rows]))

    def stated(kind: str, *conditions: Condition) -> Constraint:
        return constraint.replace(kind=kind, conditions=conditions)

    parts, noted = [constraint], among(record.noted)
    if kind == pddl3.SOMETIME and record.noted:
        parts = [stated(kind, Or((noted, first)))]
    elif kind == pddl3.BEFORE and record.noted:
        parts = [stated(kind, And((Not(noted), first)), *second)]
    elif kind == pddl3.AFTER and record.noted:
        parts.append(stated(pddl3.SOMETIME, Or((Not(noted), *second))))
    elif kind == pddl3.AT_MOST_ONCE and (over := record.noted - record.holding):
        # Not `always (not ...)`, which would also fail where the condition has no value.
        parts.append(stated(pddl3.BEFORE, And((among(over), first)), Or(())))
    if record.broken:
        parts.append(stated(pddl3.AT_END, Not(among(record.broken))))
    return parts
