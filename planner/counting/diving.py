"""Whole values for a linear program, near its optimum, by rounding one column after another."""

from __future__ import annotations

from planner.counting.linear_program import INFINITY, LinearProgram

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import TypeAlias

    Limits: TypeAlias = tuple[float, float]

TOLERANCE = 1e-6  # A value this near a whole number is taken for it.
# More of these would solve more tight programs, and give up later.
MOST_ROUNDS = 60
MOST_RETREATS = 40
# If rounding up costs more than this part of the whole, rounding down is tried too. Less would
# give cheaper counts, after more programs.
SMALL_LOSS = 0.002


class Dive:
    def __init__(self, program: LinearProgram) -> None:
        self.program, self.rounds = program, 0
        self.limits: dict[int, Limits] = {}
        # Each is a column, its limits before, and the limits that are left to try or None.
        self.choices: list[tuple[int, Limits, Limits | None]] = []

    def whole_values(self) -> Generator[None, None, dict[int, int] | None]:
        """The columns that are not 0. The program is as before when it returns.

        After many choices, the rest are rounded at once, and may then break a row by a little.
        """
        program, found, retreats = self.program, None, 0
        is_solved = yield from program.solve()
        while retreats <= MOST_RETREATS:
            if is_solved:
                values = program.values()
                fractions = [(round(x % 1, 5), x, c) for c, x in values.items() if _is_split(x)]
                if not fractions or self.rounds > MOST_ROUNDS:
                    whole = {column: self._nearby(column, x) for column, x in values.items()}
                    found = {column: count for column, count in whole.items() if count}
                    break
                _, value, column = max(fractions)
                is_solved = yield from self._round(column, value)
            elif self._retreat():
                retreats += 1
                is_solved = yield from program.solve()
            else:
                break
        for column in self.limits:
            program.limit(column, 0, INFINITY)
        return found

    def _nearby(self, column: int, value: float) -> int:
        """What gains is held down by some row, and what costs is held up."""
        if not _is_split(value):
            return round(value)
        return int(value) + (self.program.costs[column] > 0)

    def _round(self, column: int, value: float) -> Generator[None, None, bool]:
        self.rounds += 1
        program, before = self.program, self.limits.get(column, (0, INFINITY))
        up, down = (value // 1 + 1, before[1]), (before[0], value // 1)
        least = program.objective()
        cost_up = yield from self._cost_with(column, up)
        if cost_up > least + SMALL_LOSS * abs(least):
            cost_down = yield from self._cost_with(column, down)
            if cost_down <= cost_up:
                self.choices.append((column, before, up if cost_up < INFINITY else None))
                return cost_down < INFINITY
            yield from self._cost_with(column, up)
        self.choices.append((column, before, down))
        return True

    def _cost_with(self, column: int, limits: Limits) -> Generator[None, None, float]:
        self._limit(column, limits)
        return self.program.objective() if (yield from self.program.solve()) else INFINITY

    def _retreat(self) -> bool:
        """Takes the other way at the last choice that has one."""
        while self.choices:
            column, before, other = self.choices.pop()
            self._limit(column, other or before)
            if other:
                self.choices.append((column, before, None))
                return True
        return False

    def _limit(self, column: int, limits: Limits) -> None:
        self.limits[column] = limits
        self.program.limit(column, *limits)


def _is_split(value: float) -> bool:
    return abs(value - round(value)) > TOLERANCE
