"""A cursor's state in the user's own symbols."""

from planner.ground_task.task import GroundTask
from planner.model import results
from planner.model.formulas import Number
from planner.model.task import Ground
from planner.spaces.space import Cursor


class Describer:
    """The task must have been grounded to keep all plans, or irrelevant fluents are missing."""

    def __init__(self, task: GroundTask) -> None:
        self.names, self.slot_count = task.names, task.numerics.slot_count
        self.atoms = [_if_users(task.names.atom(fact)) for fact in range(task.fact_count)]
        self.constant = frozenset(filter(_if_users, task.names.constant_atoms()))

    def describe(self, state: Cursor) -> results.State:
        atoms = filter(None, map(self.atoms.__getitem__, state.facts()))
        return results.State(self.constant.union(atoms), self.values(state))

    def values(self, state: Cursor) -> dict[Ground, Number]:
        values = self.names.fixed_values.copy()
        for slot in range(self.slot_count):
            if (value := state.value(slot)) is not None:
                values[self.names.slots[slot]] = value
        return values


def _if_users(atom: Ground | None) -> Ground | None:
    """A transform gives its own predicates a name with a space, which no file can."""
    return None if atom is None or " " in atom[0] else atom
