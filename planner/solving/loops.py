"""Cutting the loops out of a plan, which never makes it longer or dearer."""

from __future__ import annotations

from planner.states.state import State


def without_loops(cursor: State, plan: list[int]) -> list[int]:
    cursor.reset()
    kept: list[int] = []
    depths = {tuple(cursor.words.tolist()): 0}
    for operator in plan:
        cursor.step(operator)
        kept.append(operator)
        depth = depths.setdefault(tuple(cursor.words.tolist()), len(kept))
        del kept[depth:]
        while len(depths) > depth + 1:
            depths.popitem()
    return kept
