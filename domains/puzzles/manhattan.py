"""Manhattan distance: how many rows and columns the tiles are from home, in all.

A move takes one tile one cell, so this never overestimates:

    plan domain.pddl fifteen.pddl --search astar --heuristic manhattan.py:manhattan --admissible

Copy this file to write a heuristic of your own. `state.atoms` is a set of tuples such as
("at", "t1", "p11"). The second parameter is optional, and gives the goal and the initial facts.
"""

from functools import cache


def manhattan(state, task):
    home = dict(goal.arguments for goal in task.goal.parts if goal.predicate == "at")
    return sum(
        distance(atom[2], home[atom[1]])
        for atom in state.atoms
        if atom[0] == "at" and atom[1] in home
    )


@cache
def distance(cell, other):
    (row, column), (other_row, other_column) = coordinates(cell), coordinates(other)
    return abs(row - other_row) + abs(column - other_column)


def coordinates(cell):
    """Cell p23 is in row 2 and column 3; on a large board, p0211 is in row 2 and column 11."""
    middle = (len(cell) + 1) // 2
    return int(cell[1:middle]), int(cell[middle:])
