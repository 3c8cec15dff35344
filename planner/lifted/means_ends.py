"""Reaches one goal by means-ends analysis (Newell and Simon 1963), guided by relaxed plans.

A stack holds each literal that is wanted, with the step that is to give it. The steps come from one
chain of a relaxed plan. Where a step does not apply when its turn comes, its literal gets a new
relaxed plan, which is mostly tiny. So a step costs about the same, however long the plan is.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.tables import Rows
from planner.datalog.relations import AtomPattern
from planner.grounding.schemas import NormalEffect, NormalFormula
from planner.lifted.achievers import Achiever
from planner.lifted.backchaining import Backchainer
from planner.lifted.exclusions import Exclusions
from planner.lifted.space import LiftedSpace
from planner.lifted.state import LiveState
from planner.spaces.space import Cursor

LOOKED_AT = 12  # Steps of a subgoal's relaxed plan, to see whether it undoes another subgoal.
MOST_TRIES = 12  # For one goal. Each bans the step at which the one before got stuck.
STEP_WORK = 150


@cython.cclass
class MeansEnds:
    """A cursor, and the steps that led to it."""

    space: LiftedSpace
    state: LiveState
    chainer: Backchainer
    exclusions: Exclusions
    cursor: Cursor
    steps: Ints
    undone: Ints  # The kept literals that the steps since the last `reach` have made false.
    gathers: cython.bint  # Whether it takes what it can before a step that has no way back.
    wanted: Ints  # The stack, as is the next.
    means: Lists  # As the chainer's `bindings`.
    visits: Rows  # Each a state, and a literal that got a new relaxed plan in it.
    start: Ints
    scratch: Ints

    def __init__(self, space: LiftedSpace, chainer: Backchainer) -> None:
        self.space, self.state, self.chainer = space, space.state, chainer
        self.exclusions, self.cursor = chainer.exclusions, space.problem().cursor(space.state.meter)
        self.steps, self.undone, self.gathers = Ints(), Ints(), False
        self.wanted, self.means, self.visits = Ints(), Lists(), Rows(3, space.state.meter)
        self.start, self.scratch = Ints(), Ints()

    @cython.cfunc
    def back_up(self, source: Ints, start: cython.int, length: cython.int) -> None:
        """To the packed state at `source[start]`, where it was after so many steps."""
        self.cursor.load_from(source, start)
        self.space.move_to(self.cursor.words)
        self.steps.truncate(length)

    @cython.cfunc
    def take(self, operator: cython.int) -> None:
        self.cursor.step(operator)
        self.space.move_to(self.cursor.words)
        self.steps.push(operator)
        self.exclusions.catch_up()
        for atom in self.space.flipped:
            if self.exclusions.is_kept[2 * atom + self.state.holds[atom]]:
                self.undone.push(2 * atom + self.state.holds[atom])
        self.state.meter.spend(STEP_WORK)

    @cython.cfunc
    def reach(self, goals: Ints) -> cython.int:
        """Makes the nearest of these false literals true, and gives it; or stays and gives NONE."""
        length = self.steps.size
        self.start.assign(self.cursor.words)
        self.chainer.banned.clear()
        for _ in range(MOST_TRIES):
            self.undone.clear()
            node = self.chainer.support(goals, 1)
            if node == NONE:
                break
            if self._pursue(node):
                return goals[node]
            self.back_up(self.start, 0, length)
        self.undone.clear()
        return NONE

    @cython.cfunc
    def _pursue(self, root: cython.int) -> cython.bint:
        """If it gets stuck, it bans the step that it could not take."""
        self.wanted.clear()
        self.means.truncate(0)
        self.visits.clear()
        self._push_chain(root)
        while self.wanted.size:
            top, literal = self.wanted.size - 1, self.wanted.last()
            if self.state.is_true(literal):
                self.wanted.pop()
                self.means.truncate(top)
            elif not self.take_means(self.means, top, literal):
                node = self._plan_anew(literal)
                if node == NONE:
                    self.chainer.banned.add(tuple(self.means[top]))
                    return False
                self.wanted.pop()
                self.means.truncate(top)
                self._push_chain(node)
        return True

    @cython.cfunc
    def _plan_anew(self, literal: cython.int) -> cython.int:
        """NONE also if it is going round in circles."""
        self.scratch.assign(self.cursor.words)
        self.scratch.push(literal)
        known = self.visits.count
        if self.visits.insert(self.scratch) < known:
            return NONE
        return self.chainer.support(Ints(1, literal), 1)

    @cython.cfunc
    def take_means(self, bindings: Lists, instance: cython.int, literal: cython.int) -> cython.bint:
        """Unless it does not apply, or would not give the literal."""
        achiever = self.chainer.enter(bindings, instance)
        if achiever.action.heads:
            return False
        operator = self.space.operator(achiever.action)
        if not self.space.is_applicable(operator):
            return False
        self.space.find_flipped(operator)
        if not self.space.flipped.has(literal >> 1):
            return False
        if self.gathers:
            self._gather(operator)
        self.take(operator)
        return True

    @cython.cfunc
    def _push_chain(self, node: cython.int) -> None:
        chainer = self.chainer
        while node != NONE:
            self.wanted.push(chainer.literals[node])
            self.means.append_list(chainer.bindings, chainer.supporters[node])
            node = self._first_subgoal(chainer.supporters[node])

    @cython.cfunc
    def _first_subgoal(self, instance: cython.int) -> cython.int:
        """The one that has to wait for the fewest others, and then the dearest; or NONE."""
        chainer = self.chainer
        if chainer.subgoals.length(instance) < 2:
            return chainer.subgoals.item(instance, 0) if chainer.subgoals.length(instance) else NONE
        plans = Lists()
        for node in chainer.subgoals[instance]:
            nodes = Ints(1, node)
            chainer.trace(nodes, LOOKED_AT)
            plans.append(nodes)
        waits = Ints(plans.count)
        for plan in range(plans.count):
            self._make_others_wait(plans, plan, waits)
        best: cython.int = 0
        for plan in range(1, plans.count):
            is_dearer = chainer.costs[plans.item(plan, 0)] > chainer.costs[plans.item(best, 0)]
            if waits[plan] < waits[best] or (waits[plan] == waits[best] and is_dearer):
                best = plan
        return plans.item(best, 0)

    @cython.cfunc
    def _make_others_wait(self, plans: Lists, plan: cython.int, waits: Ints) -> None:
        """Those relaxed plans whose goal this one would undo, or that it does a part of."""
        chainer, touched, by_products = self.chainer, Ints(), Ints()
        part: NormalFormula
        effect: NormalEffect
        pattern: AtomPattern
        for node in plans[plan]:
            achiever: Achiever = chainer.enter(chainer.bindings, chainer.supporters[node])
            for part in achiever.subgoals:
                touched.push(self.state.literal(part))
            for effect in achiever.action.schema.effects:
                if effect.query is None:
                    for pattern in effect.deletes:
                        touched.push(2 * self.state.atom(pattern) + 1)
                    for pattern in effect.adds:
                        if pattern is not achiever.head:
                            by_products.push(2 * self.state.atom(pattern))
        for other in range(plans.count):
            is_later: cython.bint = False
            for literal in touched:
                is_later |= self.exclusions.exclude(literal, chainer.literals[plans.item(other, 0)])
            for node in plans[other]:
                is_later |= by_products.has(chainer.literals[node])
            waits[other] += is_later and other != plan
        self.state.meter.spend(8 * touched.size * plans.count)

    @cython.cfunc
    def _gather(self, operator: cython.int) -> None:
        """Takes the steps that give something new, and that the operator rules out for ever."""
        lost, here, applicable = Ints(), Ints(), Ints()
        here.assign(self.cursor.words)
        self.cursor.step(operator)
        self.space.move_to(self.cursor.words)
        changed = self.space.flipped.tolist()
        for atom in changed:
            if not self.state.holds[atom] and self.state.relation_of[atom] != NONE:
                if self.chainer.support(Ints(1, 2 * atom), 1) == NONE:
                    lost.push(2 * atom)
        self.back_up(here, 0, self.steps.size)
        seen: set[int] = set(changed)
        count: cython.int = NONE
        while lost.size and count < self.steps.size:
            count = self.steps.size
            self.space.find_applicable(applicable)
            for other in applicable:
                if self._needs_any(other, lost) and self.space.is_applicable(other):
                    self._take_if_harmless(other, operator, seen)

    @cython.cfunc
    def _needs_any(self, operator: cython.int, literals: Ints) -> cython.bint:
        part: NormalFormula
        for part in self.space.enter(operator).literals:
            if part.pattern.relation.is_live and literals.has(self.state.literal(part)):
                return True
        return False

    @cython.cfunc
    def _take_if_harmless(self, operator: cython.int, planned: cython.int, seen: set[int]) -> None:
        """It must change only atoms that have not changed yet, and not hinder the planned step."""
        self.space.find_flipped(operator)
        flipped, here, undone = self.space.flipped.tolist(), Ints(), self.undone.size
        if not flipped or not seen.isdisjoint(flipped):
            return
        here.assign(self.cursor.words)
        self.take(operator)
        if self.undone.size == undone and self.space.is_applicable(planned):
            seen.update(flipped)
        else:
            self.undone.truncate(undone)
            self.back_up(here, 0, self.steps.size - 1)
