"""What a solve leaves for the tasks that are made by changing its own."""

from __future__ import annotations

from planner.model.formulas import Number
from planner.model.task import Ground, Task
from planner.model.value import Value
from planner.spaces.ground import GroundSpace

MOST_SIZE = 3_000_000  # A larger ground task would hold too much memory between solves.


class Solution(Value):
    """A plan's steps, with figures of the last solve in its ancestry that started from nothing."""

    steps: tuple[Ground, ...]
    cost: Number
    work: int
    is_improved: bool  # Whether that solve went on after its first plan.
    is_optimal: bool


class Family:
    """What a task shares with all that are made from it. It holds only the latest of each."""

    solution: Solution | None = None
    # The lifted task, its ground space, and once they are asked for, the facts by their atoms.
    grounding: tuple[Task, GroundSpace, dict[Ground, int]] | None = None


class Precedent:
    """Nothing is ever proved from it, and a plan that comes of it is validated like any other.

    A task as it was loaded inherits no solution, so its runs repeat exactly.
    """

    def __init__(self, parent: Precedent | None = None) -> None:
        self.family: Family = parent.family if parent else Family()
        self.is_changed = parent is not None  # Its task is no longer what its file says.
        self.inherited: Solution | None = (parent.own or self.family.solution) if parent else None
        self.own: Solution | None = None

    @staticmethod
    def of(task: Task) -> Precedent:
        known: Precedent = task.__dict__.get("_precedent") or Precedent()
        task.__dict__["_precedent"] = known
        return known

    def pass_to(self, changed: Task) -> None:
        changed.__dict__["_precedent"] = Precedent(self)

    def keep_solution(self, solution: Solution) -> None:
        self.own = self.family.solution = solution

    def keep_grounding(self, source: Task, space: GroundSpace) -> None:
        # A copy does not refer back to this, so all is freed as soon as the tasks are.
        self.family.grounding = (
            (source.replace(), space, {}) if space.task.size <= MOST_SIZE else None
        )

    def __reduce__(self) -> tuple[object, ...]:
        return Precedent, (), {"is_changed": self.is_changed}
