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
class GroupedRules:
    """Unary operators for rules, each of which has preconditions, effects and a cost.

    Those with the same preconditions are a *group*, so that the preconditions are counted once.
    A unary operator's number is its position in `effects.items`. The first `counted` groups have
    several preconditions, and only they need a counter of those that are missing.
    """

    fact_count: cython.int
    size: cython.longlong  # The work of one exploration, roughly.
    counted: cython.int
    preconditions: Lists  # Per group, as is the next.
    effects: Lists
    costs: Ints  # Per unary operator, as are the next two.
    group_of: Ints
    rule_of: Ints
    precondition_of: Lists  # Per fact, the counted groups that need it.
    only_precondition_of: Ints  # Per fact, the group that needs just it, or NONE.
    unconditional: cython.int  # The group that needs nothing, or NONE.

    @cython.cfunc
    def group(self, fact_count: cython.int, bodies: Lists, meter: Meter) -> Lists:
        """Gives the rules of each group."""
        self.fact_count, groups, group_of = fact_count, Sequences(meter), Ints(bodies.count)
        for rule in range(bodies.count):
            if bodies.length(rule) > 1:
                group_of[rule] = groups.insert_list(bodies, rule)
        self.preconditions, self.counted = groups.lists, groups.lists.count
        self.precondition_of = self.preconditions.inverted(fact_count, meter)
        self.only_precondition_of, self.unconditional = Ints(fact_count, NONE), NONE
        for rule in range(bodies.count):
            if bodies.length(rule) == 1:
                group_of[rule] = group = groups.insert_list(bodies, rule)
                self.only_precondition_of[bodies.item(rule, 0)] = group
            elif bodies.length(rule) == 0:
                group_of[rule] = self.unconditional = groups.insert_list(bodies, rule)
        return grouped(group_of, self.preconditions.count)

    @cython.cfunc
    def add_effects(
        self, members: Lists, heads: Lists, costs: Ints, first_apart: cython.int, meter: Meter
    ) -> None:
        """Of the ways in which one group gives one fact, it keeps the cheapest.

        The rules from `first_apart` on are all kept.
        """
        self.effects, self.costs, self.group_of, self.rule_of = Lists(), Ints(), Ints(), Ints()
        latest = Ints(self.fact_count, NONE)  # Per fact, the last to give it.
        for group in meter.each(members.count):
            first = self.costs.size
            for rule in members[group]:
                for fact in heads[rule]:
                    if rule < first_apart and latest[fact] >= first:
                        if costs[rule] < self.costs[latest[fact]]:
                            self.costs[latest[fact]], self.rule_of[latest[fact]] = costs[rule], rule
                        continue
                    latest[fact] = self.costs.size
                    self.effects.items.push(fact)
                    self.costs.push(costs[rule])
                    self.group_of.push(group)
                    self.rule_of.push(rule)
            self.effects.close()
        self.size = self.preconditions.items.size + self.costs.size + self.fact_count

    @cython.inline
    @cython.nogil
    def effect_of(self, unary: cython.int) -> cython.int:
        return self.effects.items[unary]


@cython.cclass
class UnaryOperators(GroupedRules):
    """Its rules are the relaxed operators."""

    relaxation: Relaxation
    unit: cython.longlong  # What a cost of 1 here is worth.
    operator_of: Ints  # Per unary operator. NONE for an axiom.
    numeric: Ints  # The unary operator of each of the numeric relaxed ones.
    factored: GroupedRules | None  # What factoring has made of these. Empty if that was no better.

    def __init__(self, relaxation: Relaxation, mode: cython.int, meter: Meter) -> None:
        self.relaxation, task, self.factored = relaxation, relaxation.task, None
        operator_costs, costs = small_costs(task, mode), Ints()
        for operator in relaxation.operators:
            costs.push(0 if operator == NONE else operator_costs[operator])
        members = self.group(task.fact_count, relaxation.preconditions, meter)
        self.add_effects(members, relaxation.effects, costs, relaxation.first_numeric, meter)
        self.unit, self.operator_of = cost_unit(task, mode), Ints(self.rule_of.size)
        self.numeric = Ints(relaxation.comparisons.size)
        for unary in range(self.rule_of.size):
            self.operator_of[unary] = relaxation.operators[self.rule_of[unary]]
            if self.rule_of[unary] >= relaxation.first_numeric:
                self.numeric[self.rule_of[unary] - relaxation.first_numeric] = unary


def unary_operators_of(workspace: Workspace, meter: Meter, costs: int) -> UnaryOperators:
    return workspace.shared(
        ("unary operators", costs),
        lambda: UnaryOperators(relaxation_of(workspace, meter), costs, meter),
    )
