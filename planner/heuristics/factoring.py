"""Fewer unary operators, with the same h-max and h-add, by giving common disjunctions a fact.

A parcel is loaded by one operator for each level of the truck's capacity. Their rules differ in one
precondition, so one rule does for all, which needs the new fact "one of these levels". That pays
where the same disjunction serves several such rules: here, for every parcel and place.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.containers.meter import Meter
from planner.containers.tables import Rows, Sequences
from planner.heuristics.unary_operators import GroupedRules

MOST_PRECONDITIONS = 8  # A rule with more is left as it is. The work grows with their square.
LEAST_SAVING = 4  # Rules, for one new fact.
MOST_ROUNDS = 3
WORTH_A_ROUND = 0.9  # The part of the rules that the round before may have left.


@cython.cclass
class FactoredRules(GroupedRules):
    """Its first rules are the unary operators that it was made from. A *merged* one has members,
    one for each fact of its disjunction, and those facts each have a rule that gives the new one.
    """

    meter: Meter
    bodies: Sequences  # Sets of preconditions.
    body_of: Ints  # Per rule, as are the next five.
    heads: Ints
    rule_costs: Ints
    disjunction_of: Ints  # The new fact of a merged rule, or NONE.
    members: Lists
    positions: (
        Ints  # For a rule that gives a new fact, that of its precondition in the disjunction.
    )
    live: Ints  # The rules that have not been merged into others.
    body: Ints

    def __init__(self, whole: GroupedRules, meter: Meter) -> None:
        self.meter, self.bodies, self.fact_count = meter, Sequences(meter), whole.fact_count
        for group in range(whole.preconditions.count):
            self.bodies.insert_list(whole.preconditions, group)
        self.body_of, self.heads, self.rule_costs, self.body = Ints(), Ints(), Ints(), Ints()
        self.disjunction_of, self.members, self.positions = Ints(), Lists(), Ints()
        self.live = Ints()
        for unary in range(whole.costs.size):
            self._add(whole.group_of[unary], whole.effect_of(unary), whole.costs[unary], NONE)
        for _ in range(MOST_ROUNDS):
            count = self.live.size
            self._merge_once()
            if self.live.size > WORTH_A_ROUND * count:
                break
        self._group_live_rules()

    @cython.cfunc
    def _add(self, body: cython.int, head: cython.int, cost: cython.int, fact: cython.int) -> None:
        """Any members have been pushed."""
        self.live.push(self.heads.size)
        self.body_of.push(body)
        self.heads.push(head)
        self.rule_costs.push(cost)
        self.disjunction_of.push(fact)
        self.positions.push(NONE)
        self.members.close()

    @cython.cfunc
    def _merge_once(self) -> None:
        """A *family* is the rules with one head, one cost, and all but one precondition alike."""
        families, rules, facts = Rows(3, self.meter), Ints(), Ints()
        family_of = self._list_families(families, rules, facts)
        entries, sizes = grouped(family_of, families.count), Ints(families.count, NONE)
        disjunctions, disjunction_of, uses = Sequences(self.meter), Ints(families.count), Ints()
        for family in range(families.count):
            if entries.length(family) > 1:
                self.body.clear()
                for entry in entries[family]:
                    self.body.push(facts[entry])
                self.body.sort_unique(0)
                sizes[family], disjunction_of[family] = (
                    self.body.size,
                    disjunctions.insert(self.body),
                )
                uses.resize(disjunctions.lists.count, 0)
                uses[disjunction_of[family]] += 1
        largest_first = grouped(sizes, self.fact_count + 1).items
        largest_first.reverse()
        is_merged, new_facts = Ints(self.heads.size), Ints(uses.size, NONE)
        rule_with = Ints(self.fact_count)
        for family in largest_first:
            disjunction = disjunction_of[family]
            is_free: cython.bint = (
                1.0 * (sizes[family] - 1) * (uses[disjunction] - 1) >= LEAST_SAVING
            )
            for entry in entries[family]:
                is_free &= not is_merged[rules[entry]]
                rule_with[facts[entry]] = rules[entry]
            if not is_free:
                continue
            if new_facts[disjunction] == NONE:
                new_facts[disjunction] = self._new_fact(disjunctions.lists, disjunction)
            for fact in disjunctions.lists[disjunction]:
                self.members.items.push(rule_with[fact])
                is_merged[rule_with[fact]] = True
            self.body.clear()
            self.body.extend_list(self.bodies.lists, families.cell(family, 2))
            self.body.push(new_facts[disjunction])
            self.body.sort()
            head, cost = families.cell(family, 0), families.cell(family, 1)
            self._add(self.bodies.insert(self.body), head, cost, new_facts[disjunction])
        kept: cython.int = 0
        for rule in self.live:
            self.live[kept] = rule
            kept += rule >= is_merged.size or not is_merged[rule]
        self.live.truncate(kept)
        self.meter.spend(50 * rules.size)

    @cython.cfunc
    def _list_families(self, families: Rows, rules: Ints, facts: Ints) -> Ints:
        """An entry is a rule and one of its preconditions. Gives the family of each."""
        family_of, key = Ints(), Ints(3)
        rests, first_rest = Ints(), Ints(self.bodies.lists.count, NONE)
        for rule in self.live:
            body = self.body_of[rule]
            length = self.bodies.lists.length(body)
            if not 1 < length <= MOST_PRECONDITIONS:
                continue
            if first_rest[body] == NONE:
                first_rest[body] = rests.size
                for position in range(length):
                    rests.push(self._without(body, position))
            for position in range(length):
                key[0], key[1] = self.heads[rule], self.rule_costs[rule]
                key[2] = rests[first_rest[body] + position]
                family_of.push(families.insert(key))
                rules.push(rule)
                facts.push(self.bodies.lists.item(body, position))
        return family_of

    @cython.cfunc
    def _without(self, body: cython.int, left_out: cython.int) -> cython.int:
        self.body.clear()
        for position in range(self.bodies.lists.length(body)):
            if position != left_out:
                self.body.push(self.bodies.lists.item(body, position))
        return self.bodies.insert(self.body)

    @cython.cfunc
    def _new_fact(self, disjunctions: Lists, disjunction: cython.int) -> cython.int:
        for position in range(disjunctions.length(disjunction)):
            self.body.clear()
            self.body.push(disjunctions.item(disjunction, position))
            self._add(self.bodies.insert(self.body), self.fact_count, 0, NONE)
            self.positions[self.heads.size - 1] = position
        self.fact_count += 1
        return self.fact_count - 1

    @cython.cfunc
    def _group_live_rules(self) -> None:
        bodies, heads, costs = Lists(), Lists(), Ints()
        for rule in self.live:
            bodies.append_list(self.bodies.lists, self.body_of[rule])
            heads.items.push(self.heads[rule])
            heads.close()
            costs.push(self.rule_costs[rule])
        members = self.group(self.fact_count, bodies, self.meter)
        self.add_effects(members, heads, costs, costs.size, self.meter)
        for unary in range(self.rule_of.size):
            self.rule_of[unary] = self.live[self.rule_of[unary]]
        self.bodies, self.body_of, self.heads, self.rule_costs = Sequences(), Ints(), Ints(), Ints()

    @cython.nogil
    def original(self, unary: cython.int, supporters: Ints) -> cython.int:
        """The unary operator that this one stands for, by what has supported each disjunction."""
        rule = self.rule_of[unary]
        while self.disjunction_of[rule] != NONE:
            chosen = self.rule_of[supporters[self.disjunction_of[rule]]]
            rule = self.members.item(rule, self.positions[chosen])
        return rule
