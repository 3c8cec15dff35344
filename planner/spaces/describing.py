"""A cursor's state in the user's own symbols."""

from __future__ import annotations

from planner.ground_task.task import GroundTask
from planner.model import results
from planner.spaces.ground import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.model.formulas import Number
    from planner.model.task import Ground


class Describer:
    """The task must have been grounded to keep all plans, or irrelevant fluents are missing."""

    def __init__(self, task: GroundTask) -> None:
        self.names = task.names
        self.atoms = [task.names.atom(fact) for fact in range(task.fact_count)]
        self.constant = frozenset(task.names.constant_atoms())

    def describe(self, state: State) -> results.State:
        atoms = filter(None, map(self.atoms.__getitem__, state.values.tolist()))
        return results.State(self.constant.union(atoms), self.values(state))

    def values(self, state: State) -> dict[Ground, Number]:
        values = self.names.fixed_values.copy()
        for slot in range(state.task.numerics.slot_count):
            if (value := state.numbers.value(slot)) is not None:
                values[self.names.slots[slot]] = value
        return values
