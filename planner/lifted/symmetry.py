"""What tells objects apart in every state: types, static facts, the goal, and being named."""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints
from planner.datalog.relations import IndexedRelation
from planner.lifted.state import LiveState
from planner.model.syntax import leaves


@cython.cfunc
def tell_objects_apart(state: LiveState, goal: Ints, is_whole: cython.bint) -> None:
    """After this, the state's twins can be swapped in any plan. `goal` has literals."""
    database, task = state.database, state.database.task
    live: cython.int = len(state.relations)
    relation: IndexedRelation
    for literal in goal:
        relation = state.relation(literal >> 1)
        symbol = (1 + (literal & 1)) * live + relation.number
        state.twins.flip_row(symbol, relation.rows, state.row_of[literal >> 1])
    symbol = 3 * live
    for relation in [*database.relations.values(), *database.types.values()]:
        if relation.static and relation is not database.equality:
            state.note_rows(symbol, relation.rows)
            symbol += 1
    named = set(task.domain.constants)
    if not is_whole:
        named.update([name for leaf, _ in leaves(task.goal) for name in leaf.arguments])
    for function in task.domain.functions.values():
        for parameter in function.parameters:  # Their values are not looked at.
            named.update(task.objects_of(parameter.types))
    for name in named & task.objects.keys():
        state.twins.flip_mark(database.objects[name], database.objects[name])
