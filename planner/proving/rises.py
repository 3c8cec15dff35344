"""Finds the operators that raise a weighted sum of facts, among hundreds of thousands."""

from __future__ import annotations

import cython

from planner.analysis.transitions import fact_of
from planner.containers.arrays import NONE, Doubles, Ints, Lists
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask

LEAST_RISE = 1e-6  # Less is taken for rounding.
STRIDE = 7919  # A prime. Operators that follow each other are alike, so it takes them in leaps.


@cython.cclass
class PlainOperators:
    """Those with no conditional effects that say what they overwrite. `others` are the rest."""

    meter: Meter
    operators: Ints
    others: Ints
    moves: Lists  # Per plain operator, each fact that it takes, followed by the one that it gives.
    position: cython.int

    def __init__(self, task: GroundTask, live: list[int], meter: Meter) -> None:
        self.meter, self.operators, self.others, self.moves = meter, Ints(), Ints(), Lists()
        source, moves = task.operators, Ints()
        stride: cython.longlong = STRIDE if len(live) % STRIDE else 1
        for number in meter.each(len(live)):
            operator: cython.int = live[number * stride % len(live)]
            moves.clear()
            for fact in source.effects[operator]:
                moves.push(fact_of(task, task.variable_of[fact], source.preconditions, operator))
                moves.push(fact)
            if source.conditionals.length(operator) or moves.has(NONE):
                self.others.push(operator)
            else:
                self.operators.push(operator)
                self.moves.append(moves)
        self.position = 0

    def rising(self, weights: Doubles, most: cython.int) -> list[int]:
        """Up to so many that raise the sum. It goes on from where it last stopped."""
        found, count = Ints(), self.operators.size
        for _ in range(count):
            self.position = (self.position + 1) % count
            rise: cython.double = 0
            for move in range(0, self.moves.length(self.position), 2):
                rise -= weights[self.moves.item(self.position, move)]
                rise += weights[self.moves.item(self.position, move + 1)]
            self.meter.spend(10 + self.moves.length(self.position))
            if rise > LEAST_RISE:
                found.push(self.operators[self.position])
                if found.size == most:
                    break
        return found.tolist()
