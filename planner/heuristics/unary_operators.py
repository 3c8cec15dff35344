"""The delete relaxation as unary operators, each of which has one effect."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.containers.meter import Meter
from planner.containers.tables import Sequences
from planner.heuristics.heuristic import cost_unit, small_costs
from planner.heuristics.relaxation import Relaxation, relaxation_of
from planner.spaces.workspace import Workspace


@cython.cclass
class UnaryOperators:
    """Those with the same preconditions are a *group*, so that the preconditions are counted once.

    A unary operator's number is its position in `effects.items`. The first `counted` groups have
    several preconditions, and only they need a counter of those that are missing.
    """

    relaxation: Relaxation
    unit: cython.longlong  # What a cost of 1 here is worth.
    size: cython.longlong  # The work of one exploration, roughly.
    counted: cython.int
    preconditions: Lists  # Per group, as is the next.
    effects: Lists
    costs: Ints  # Per unary operator, as are the next two.
    group_of: Ints
    operator_of: Ints  # NONE for an axiom.
    precondition_of: Lists  # Per fact, the counted groups that need it.
    only_precondition_of: Ints  # Per fact, the group that needs just it, or NONE.
    unconditional: cython.int  # The group that needs nothing, or NONE.
    numeric: Ints  # The unary operator of each of the numeric relaxed ones.

    def __init__(self, relaxation: Relaxation, mode: cython.int, meter: Meter) -> None:
        self.relaxation, task, source = relaxation, relaxation.task, relaxation.preconditions
        groups, group_of_relaxed = Sequences(meter), Ints(source.count)
        for relaxed in range(source.count):
            if source.length(relaxed) > 1:
                group_of_relaxed[relaxed] = groups.insert_list(source, relaxed)
        self.preconditions, self.counted = groups.lists, groups.lists.count
        self.precondition_of = self.preconditions.inverted(task.fact_count, meter)
        self.only_precondition_of, self.unconditional = Ints(task.fact_count, NONE), NONE
        for relaxed in range(source.count):
            if source.length(relaxed) == 1:
                group_of_relaxed[relaxed] = group = groups.insert_list(source, relaxed)
                self.only_precondition_of[source.item(relaxed, 0)] = group
            elif source.length(relaxed) == 0:
                group_of_relaxed[relaxed] = self.unconditional = groups.insert_list(source, relaxed)
        members = grouped(group_of_relaxed, self.preconditions.count)
        self._add_effects(members, small_costs(task, mode), meter)
        self.unit = cost_unit(task, mode)
        self.size = self.preconditions.items.size + self.costs.size + task.fact_count

    @cython.cfunc
    def _add_effects(self, members: Lists, costs: Ints, meter: Meter) -> None:
        """Of the ways in which one group gives one fact, it keeps the cheapest."""
        relaxation = self.relaxation
        self.effects, self.costs, self.group_of, self.operator_of = Lists(), Ints(), Ints(), Ints()
        self.numeric = Ints(relaxation.comparisons.size)
        latest = Ints(relaxation.task.fact_count, NONE)  # Per fact, the last to give it.
        for group in meter.each(members.count):
            first = self.costs.size
            for relaxed in members[group]:
                operator = relaxation.operators[relaxed]
                numeric = relaxed - relaxation.first_numeric
                cost = 0 if operator == NONE else costs[operator]
                for fact in relaxation.effects[relaxed]:
                    if numeric >= 0:
                        self.numeric[numeric] = self.costs.size
                    elif latest[fact] >= first:
                        if cost < self.costs[latest[fact]]:
                            self.costs[latest[fact]] = cost
                            self.operator_of[latest[fact]] = operator
                        continue
                    latest[fact] = self.costs.size
                    self.effects.items.push(fact)
                    self.costs.push(cost)
                    self.group_of.push(group)
                    self.operator_of.push(operator)
            self.effects.close()

    @cython.inline
    @cython.nogil
    def effect_of(self, unary: cython.int) -> cython.int:
        return self.effects.items[unary]


def unary_operators_of(workspace: Workspace, meter: Meter, costs: int) -> UnaryOperators:
    return workspace.shared(
        ("unary operators", costs),
        lambda: UnaryOperators(relaxation_of(workspace, meter), costs, meter),
    )
