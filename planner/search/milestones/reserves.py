"""Sees that a leg leaves enough of each resource to get to where it can be refilled."""

from __future__ import annotations

import cython

from planner.analysis.resources import Resources
from planner.containers.arrays import NONE, Ints
from planner.containers.marks import Marks
from planner.search.milestones.journey import Journey
from planner.search.milestones.roles import JOB, Roles


@cython.cclass
class Reserves:
    journey: Journey
    roles: Roles
    resources: Resources
    leg: Ints  # The journey's steps and its state, while a refill is tried.
    end: Ints
    seen: Marks  # Slots.

    def __init__(self, journey: Journey) -> None:
        self.journey, self.roles, self.resources = journey, journey.roles, journey.roles.resources
        self.leg, self.end, self.seen = Ints(), Ints(), Marks(self.resources.directions.size)

    @cython.nogil
    def refill(self, resource: cython.int) -> cython.bint:
        operator = self.journey.nearest(self.roles.refillers, resource, JOB)
        return operator != NONE and self.journey.perform(operator, 0)

    @cython.nogil
    def stranded(self) -> cython.int:
        """A resource that the journey has used last and cannot refill from its end, or NONE."""
        if not self.roles.refillers.items.size or self.journey.state.satisfies(
            self.roles.task.goal
        ):
            return NONE
        self.leg.assign(self.journey.steps)
        self.end.assign(self.journey.state.words)
        self.seen.clear()
        for position in range(self.leg.size - 1, -1, -1):
            operator = self.leg[position]
            for change in self.resources.changes.of_operator[operator]:
                slot = self.resources.changes.slots[change]
                if self.seen.add(slot) and self.resources.is_use(change):
                    if self.roles.refillers.length(slot) and not self._could_refill(slot):
                        return slot
        return NONE

    @cython.nogil
    def _could_refill(self, resource: cython.int) -> cython.bint:
        cost = self.journey.cost
        is_refilled = self.refill(resource)
        self.journey.back_up(self.end, self.leg.size, cost)
        return is_refilled
