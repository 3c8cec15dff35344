"""What every transform of a ground task gives."""

from __future__ import annotations

from planner.ground_task.task import GroundTask
from planner.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Transformed(Value):
    """A simpler task, and the way back: `restore` makes a plan of it one of the original."""

    task: GroundTask
    restore: Callable[[list[int]], list[int]]
