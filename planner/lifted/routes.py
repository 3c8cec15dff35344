"""Reaches one goal by a search over the moves of the thing that it is about.

Means-ends analysis follows one relaxed plan, which may push a crate to where nobody can get behind
it. This search has a state for each move of the crate, nearest to its goal first, and leaves only
the steps between two moves to that analysis. What the other goals are about stays where it is.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.containers.queues import Heap
from planner.containers.shared_sets import SET_WORDS
from planner.containers.tables import Rows
from planner.grounding.schemas import NormalFormula
from planner.lifted.achievers import Achiever
from planner.lifted.backchaining import NARROW, Backchainer
from planner.lifted.exclusions import Exclusions
from planner.lifted.means_ends import MeansEnds
from planner.lifted.state import LiveState

MOVE_WORK = 150


@cython.cclass
class RouteSearch:
    """A *place* is an atom of one mutex group of the goal, and a *move* leads from one to another.

    Places are numbered from the goal outward.
    """

    walker: MeansEnds
    chainer: Backchainer
    exclusions: Exclusions
    state: LiveState
    group: cython.int
    has_moves: cython.bint  # Allowed or not. If it has none, this is not a goal for it.
    places: Rows  # Of one literal each.
    distances: Ints  # Per place, in moves.
    sources: Ints  # Per move, as are the next two.
    targets: Ints
    moves: Lists  # As the chainer's `bindings`.
    states: Rows  # Numbers the nodes.
    parents: Ints  # Per node, as is the next.
    legs: Lists
    open: Heap  # Of positions in `tries`.
    tries: Ints  # Pairs of a node and a move.

    def __init__(self, walker: MeansEnds, group: int) -> None:
        self.walker, self.chainer, self.exclusions = walker, walker.chainer, walker.exclusions
        self.state, self.group, self.has_moves = walker.state, group, False
        self.places, self.distances = Rows(1, self.state.meter), Ints()
        self.sources, self.targets, self.moves = Ints(), Ints(), Lists()
        self.states, self.parents, self.legs = Rows(SET_WORDS, self.state.meter), Ints(), Lists()
        self.open, self.tries = Heap(), Ints()

    @cython.cfunc
    def reach(self, goal: cython.int, goals: Ints) -> cython.bint:
        """If it fails, the walker has not moved."""
        held, length = self._held_for(goals), self.walker.steps.size
        self.states.insert(self.walker.cursor.words)
        for literal in held:
            self.exclusions.set_kept(literal, True)
        self.chainer.keeps = True
        start = self._map_moves(goal)
        node = NONE if start == NONE else self._search(start, length)
        for literal in held:
            self.exclusions.set_kept(literal, False)
        self.walker.back_up(self.states.cells, SET_WORDS * max(node, 0), length)
        self.walker.undone.clear()
        path = Ints()
        while node > 0:
            path.push(node)
            node = self.parents[node]
        path.reverse()
        for node in path:
            self.walker.steps.extend_list(self.legs, node)
        return path.size > 0

    @cython.cfunc
    def _map_moves(self, goal: cython.int) -> cython.int:
        """Gives the place that holds, or NONE."""
        start: cython.int = NONE
        place: cython.int = 0
        achiever: Achiever
        self._place(goal, 0)
        while place < self.places.count and self.state.meter.work < self.chainer.deadline:
            literal = self.places.cell(place, 0)
            start = place if self.state.is_true(literal) else start
            for achiever in self.chainer.achievers.of(literal):
                if achiever.bind_head(literal >> 1):
                    query = achiever.all_instances()
                    for match in range(achiever.find(query, NARROW)):
                        query.bind_match(match)
                        self._add_move(place, achiever)
            place += 1
        return start

    @cython.cfunc
    def _place(self, literal: cython.int, distance: cython.int) -> cython.int:
        place = self.places.insert(Ints(1, literal))
        if place == self.distances.size:
            self.distances.push(distance)
        return place

    @cython.cfunc
    def _add_move(self, target: cython.int, achiever: Achiever) -> None:
        self.state.meter.spend(MOVE_WORK)
        source: cython.int = NONE
        is_allowed: cython.bint = True
        part: NormalFormula
        for part in achiever.subgoals:
            literal = self.state.literal(part)
            is_allowed &= not self.exclusions.is_ruled_out(literal)
            if part.positive and self.exclusions.groups.has(literal >> 1, self.group):
                source = literal
        self.has_moves |= source != NONE
        if source != NONE and is_allowed:
            self.sources.push(self._place(source, self.distances[target] + 1))
            self.targets.push(target)
            achiever.append_binding(self.moves)

    @cython.cfunc
    def _held_for(self, goals: Ints) -> Ints:
        """The true literals of the open goals' other groups, of the same invariant as its own."""
        exclusions, held = self.exclusions, Ints()
        invariant, is_wanted = exclusions.invariant_of(self.group), Ints(exclusions.keeper.size)
        for goal in goals:
            for group in exclusions.groups[goal >> 1]:
                is_free = group != self.group and exclusions.keeper[group] == NONE
                is_wanted[group] = is_free and exclusions.invariant_of(group) == invariant
        for atom in range(exclusions.groups.count):
            if self.state.holds[atom]:
                for group in exclusions.groups[atom]:
                    if is_wanted[group]:
                        held.push(2 * atom)
        self.state.meter.spend(exclusions.groups.count)
        return held

    @cython.cfunc
    def _search(self, start: cython.int, length: cython.int) -> cython.int:
        """Gives the node at the goal, or NONE. Each leg follows so many steps of the walker."""
        onward = grouped(self.sources, self.places.count)
        self._open(NONE, start, onward, length)
        while self.open.size and self.state.meter.work < self.chainer.deadline:
            position = self.open.pop()
            node, move = self.tries[position], self.tries[position + 1]
            self.walker.back_up(self.states.cells, SET_WORDS * node, length)
            if self._take(move):
                self._open(node, self.targets[move], onward, length)
                if not self.targets[move]:
                    return self.states.count - 1
        return NONE

    @cython.cfunc
    def _open(
        self, parent: cython.int, place: cython.int, onward: Lists, length: cython.int
    ) -> None:
        """The walker's state, unless it is known. Moves that need least are tried first."""
        node = self.states.insert(self.walker.cursor.words)
        if node < self.parents.size:
            return
        self.parents.push(parent)
        self.legs.items.extend_range(self.walker.steps, length, self.walker.steps.size)
        self.legs.close()
        for move in onward[place]:
            missing = self._missing(move)
            self.open.push(self.distances[self.targets[move]], missing.size, self.tries.size)
            self.tries.push(node)
            self.tries.push(move)

    @cython.cfunc
    def _missing(self, move: cython.int) -> Ints:
        missing = Ints()
        part: NormalFormula
        for part in self.chainer.enter(self.moves, move).subgoals:
            if not self.state.satisfies(part):
                missing.push(self.state.literal(part))
        self.state.meter.spend(MOVE_WORK)
        return missing

    @cython.cfunc
    def _take(self, move: cython.int) -> cython.bint:
        source, missing = self.places.cell(self.sources[move], 0), self._missing(move)
        self.exclusions.set_kept(source, True)
        self.walker.undone.clear()
        is_ready: cython.bint = True
        for literal in missing:
            is_ready &= not self.exclusions.is_ruled_out(literal)
        for literal in missing:
            if is_ready and not self.state.is_true(literal):
                is_ready = (
                    self.walker.reach(Ints(1, literal)) != NONE and not self.walker.undone.size
                )
        self.exclusions.set_kept(source, False)
        target = self.places.cell(self.targets[move], 0)
        return (
            is_ready
            and self.walker.take_means(self.moves, move, target)
            and not self.walker.undone.size
        )
