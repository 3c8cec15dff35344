"""Finds things that each have a place of their own, as the tiles and the gap of a puzzle do."""

from __future__ import annotations

from collections import Counter

from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask

FEWEST_THINGS = 3
MEMBER_WORK = 200


def find_arrangement(
    task: GroundTask, wanted: set[int], meter: Meter
) -> dict[int, tuple[int, int]]:
    """The largest square of facts whose rows and columns are mutex groups, or nothing.

    Each fact gets its row and its column, numbered so that the `wanted` facts are the diagonal.
    """
    groups = {frozenset(task.mutex_groups[n]) for n in range(task.mutex_groups.count)}
    meter.spend(MEMBER_WORK * task.mutex_groups.items.size)
    for size, count in sorted(Counter(map(len, groups)).items(), reverse=True):
        if size >= FEWEST_THINGS and count >= 2 * size:
            lines = sorted((g for g in groups if len(g) == len(g - wanted) + 1 == size), key=min)
            for seed in lines[:: 2 * size]:
                meter.spend(MEMBER_WORK * size * len(lines))
                if square := _square(seed, lines, wanted):
                    return square
    return {}


def _square(
    seed: frozenset[int], lines: list[frozenset[int]], wanted: set[int]
) -> dict[int, tuple[int, int]]:
    columns = [line for line in lines if len(line & seed) == 1]
    rows = [line for line in lines if columns and len(line & columns[0]) == 1]
    row_of = {fact: number for number, row in enumerate(rows) for fact in row}
    is_square = len(rows) == len(columns) == len(seed) and len(row_of) == len(seed) ** 2
    if not is_square or row_of.keys() != frozenset().union(*columns):
        return {}
    return {
        fact: (row_of[fact], row_of[min(column & wanted)]) for column in columns for fact in column
    }
