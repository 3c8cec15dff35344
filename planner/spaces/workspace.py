"""A ground task, with its spaces and all else that has been built for it."""

from __future__ import annotations

from planner.containers.arrays import ints
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.spaces.ground import GroundCursor, GroundSpace
from planner.spaces.space import Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable
    from typing import Any, TypeVar

    T = TypeVar("T")


class Workspace:
    """Searches take its `problem`, and heuristics are built for its `task`.

    The task may have come from a transform. `restore` then makes a plan of it one of the original.
    `spare_memory` gives the bytes that tables which grow may still take.
    """

    def __init__(
        self,
        task: GroundTask,
        meter: Meter,
        *,
        spare_memory: Callable[[], float] = lambda: float("inf"),
        restore: Callable[[list[int]], list[int]] = lambda plan: plan,
        start: GroundCursor | None = None,
        space: GroundSpace | None = None,
    ) -> None:
        self.task, self.spare_memory, self.restore = task, spare_memory, restore
        self.space = space or GroundSpace(task, meter)
        words = self.space.initial if start is None else ints(start.words)
        self.problem = Problem(self.space, words, task.goal)
        self._shared: dict[Hashable, Any] = {}

    def shared(self, key: Hashable, build: Callable[[], T]) -> T:
        """Something that searches only read, built when the first one needs it."""
        if key not in self._shared:
            self._shared[key] = build()
        found: T = self._shared[key]
        return found

    def after(
        self, task: GroundTask, restore: Callable[[list[int]], list[int]], meter: Meter
    ) -> Workspace:
        """For a task that a transform has made of this one. Its plans go all the way back."""
        back = self.restore
        return Workspace(
            task, meter, spare_memory=self.spare_memory, restore=lambda plan: back(restore(plan))
        )

    def start_cursor(self, meter: Meter) -> GroundCursor:
        cursor = self.space.cursor(meter)
        cursor.load(self.problem.start)
        return cursor

    @property
    def has_tracked_tallies(self) -> bool:
        return len(self.task.numerics.initial) > self.task.numerics.slot_count

    def exact_space(self, meter: Meter) -> GroundSpace:
        """The space in which a plan's last state holds all that the metric reads."""
        if not self.has_tracked_tallies:
            return self.space
        return self.shared("exact space", lambda: GroundSpace(self.task, meter, tracks=True))

    def exact_problem(self, meter: Meter) -> Problem:
        space = self.exact_space(meter)
        return Problem(space, space.initial, self.task.goal)
