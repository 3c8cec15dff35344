"""An order for the goals in which few need be undone (after Koehler and Hoffmann 2000).

It is found from the end. A goal can be the last if some achiever needs nothing that another goal
excludes, and deletes no other. Without those goals, the same gives the ones before them. So towers
are built from the bottom, and a floor is painted towards the door.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.datalog.joins import ConjunctiveQuery
from planner.datalog.relations import AtomPattern
from planner.grounding.schemas import NormalEffect, NormalFormula
from planner.lifted.achievers import Achiever, terms_of
from planner.lifted.backchaining import Backchainer
from planner.lifted.exclusions import Exclusions
from planner.lifted.state import LiveState

MOST_WAYS = 96  # Of one achiever for one goal. More would see more freedom, more slowly.
WAY_WORK = 600


@cython.cclass
class GoalOrder:
    """`ranks` gives each goal a number, and those with the highest come first."""

    chainer: Backchainer
    state: LiveState
    exclusions: Exclusions
    goals: Ints
    positions: dict[int, int]  # Of each literal in `goals`.
    ranks: Ints
    owners: Ints  # Per way, which is an instance of an achiever, as is the next: its goal.
    blockers: Lists  # The other goals that cannot hold before and after it.
    is_by_product: Ints  # Per goal, whether every way to another reaches it too.
    queries: dict[Achiever, ConjunctiveQuery]
    added: Ints

    def __init__(self, chainer: Backchainer, goals: Ints) -> None:
        self.chainer, self.state, self.exclusions = chainer, chainer.state, chainer.exclusions
        self.goals, self.positions = goals, {goal: i for i, goal in enumerate(goals.tolist())}
        self.owners, self.blockers, self.is_by_product = Ints(), Lists(), Ints(goals.size)
        self.ranks, self.queries, self.added = Ints(goals.size, NONE), {}, Ints()
        for goal in goals:
            self.exclusions.set_kept(goal, True)
        for position in range(goals.size if goals.size > 1 else 0):
            self._add_ways(position)
        for goal in goals:
            self.exclusions.set_kept(goal, False)
        self._rank()

    @cython.cfunc
    def _add_ways(self, position: cython.int) -> None:
        """Until one is free of blockers and of by-products."""
        goal, always_added = self.goals[position], None
        achiever: Achiever
        part: NormalFormula
        for achiever in self.chainer.achievers.of(goal):
            if not achiever.bind_head(goal >> 1):
                continue
            if achiever not in self.queries:
                static = [part for part in achiever.literals if part.pattern.relation.static]
                fluent = [part for part in achiever.literals if part not in static]
                self.queries[achiever] = achiever.query(static, [], terms_of(fluent))
            query: ConjunctiveQuery = self.queries[achiever]
            for most in (1, MOST_WAYS):
                for match in range(achiever.find(query, most)):
                    query.bind_match(match)
                    self._add_way(position, achiever)
                    added = set(self.added.tolist())
                    always_added = added if always_added is None else always_added & added
                    if not self.blockers.length(self.owners.size - 1) and len(always_added) <= 1:
                        return
        if always_added is None:  # Nothing gives it, so it must hold all along.
            self.ranks[position] = self.goals.size + 1
        for other in always_added or ():
            self.is_by_product[other] |= other != position

    @cython.cfunc
    def _add_way(self, position: cython.int, achiever: Achiever) -> None:
        effect: NormalEffect
        pattern: AtomPattern
        part: NormalFormula
        self.added.clear()
        blockers = set()
        for effect in achiever.action.schema.effects:
            if effect.query is None:
                for pattern in effect.adds:
                    literal = 2 * self.state.atom(pattern)
                    blockers.add(literal + 1)
                    if literal in self.positions:
                        self.added.push(self.positions[literal])
                for pattern in effect.deletes:
                    blockers.add(2 * self.state.atom(pattern))
        for part in achiever.literals:
            if part.pattern.relation.is_live:
                literal = self.state.literal(part)
                blockers.add(literal ^ 1)
                if self.exclusions.is_ruled_out(literal) and part.positive:
                    for group in self.exclusions.groups[literal >> 1]:
                        if self.exclusions.keeper[group] != literal >> 1:
                            blockers.add(2 * self.exclusions.keeper[group])
        for blocker in sorted(blockers):
            other: cython.int = self.positions.get(blocker, position)
            if other != position and not self.added.has(other):
                self.blockers.items.push(other)
        self.blockers.close()
        self.owners.push(position)
        self.state.meter.spend(WAY_WORK)

    @cython.cfunc
    def _rank(self) -> None:
        blocked, left = self.blockers.inverted(self.goals.size, self.state.meter), Ints()
        ranked = Ints()
        for position in range(self.goals.size):
            if self.is_by_product[position] and self.ranks[position] == NONE:
                self._set_rank(position, 0, ranked)
        for way in range(self.owners.size):
            left.push(self.blockers.length(way))
            if not left[way]:
                self._set_rank(self.owners[way], 1, ranked)
        done: cython.int = 0
        for position in range(self.goals.size - 1, -1, -1):
            while done < ranked.size:
                for way in blocked[ranked[done]]:
                    left[way] -= 1
                    if not left[way]:
                        self._set_rank(self.owners[way], self.ranks[ranked[done]] + 1, ranked)
                done += 1
            # Goals that block each other stay in the order in which they were written.
            self._set_rank(position, self.ranks[ranked.last()] + 1 if ranked.size else 1, ranked)

    @cython.cfunc
    def _set_rank(self, position: cython.int, rank: cython.int, ranked: Ints) -> None:
        if self.ranks[position] == NONE:
            self.ranks[position] = rank
            ranked.push(position)
