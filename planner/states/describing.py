"""A cursor's state in the user's own symbols."""

from __future__ import annotations

from planner.grounding.metric import quotient
from planner.grounding.task import GroundTask
from planner.model import results
from planner.states.state import State


class Describer:
    """The task must have been grounded to keep all plans, or irrelevant fluents are missing."""

    def __init__(self, task: GroundTask) -> None:
        self.names = task.names
        self.atoms = [task.names.atom(fact) for fact in range(task.fact_count)]
        self.constant = frozenset(task.names.constant_atoms())

    def describe(self, state: State) -> results.State:
        atoms = filter(None, map(self.atoms.__getitem__, state.values.tolist()))
        numbers = state.numbers.tolist()
        values = {
            term: quotient(numbers[2 * slot], numbers[2 * slot + 1])
            for slot, term in enumerate(self.names.slots)
            if numbers[2 * slot + 1]
        }
        return results.State(self.constant.union(atoms), self.names.fixed_values | values)
