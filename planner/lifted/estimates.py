"""Estimates for the states of a task that is not ground, which need no relaxed plan."""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints
from planner.containers.shared_sets import SET_WORDS
from planner.containers.tables import Rows
from planner.heuristics.heuristic import Heuristic
from planner.lifted.space import LiftedSpace
from planner.spaces.space import Cursor

NOT_NOVEL = 1 << 31


@cython.cclass
class LiftedHeuristic(Heuristic):
    """A subclass defines `estimate`, for the state that the space has moved to."""

    space: LiftedSpace
    goal: Ints

    def __init__(self, space: LiftedSpace, goal: Ints) -> None:
        Heuristic.__init__(self, admissible=False)
        self.space, self.goal = space, goal

    @cython.ccall
    @cython.nogil
    def evaluate(self, state: Cursor) -> cython.longlong:
        with cython.gil:
            self.space.move_to(state.words)
            return self.estimate()

    @cython.cfunc
    def estimate(self) -> cython.longlong:
        return 0


@cython.cclass
class LiftedGoalCount(LiftedHeuristic):
    def __init__(self, space: LiftedSpace) -> None:
        LiftedHeuristic.__init__(self, space, space.goal)

    @cython.cfunc
    def estimate(self) -> cython.longlong:
        return self.space.count_missing(self.goal)


@cython.cclass
class LeastStep(LiftedHeuristic):
    """What any step costs, in a state that is no goal. It saves A* its last and largest layer."""

    def __init__(self, space: LiftedSpace) -> None:
        LiftedHeuristic.__init__(self, space, space.goal)
        self.admissible = True

    @cython.cfunc
    def estimate(self) -> cython.longlong:
        return self.space.step_cost if self.space.count_missing(self.goal) else 0


@cython.cclass
class NovelGoalCount(LiftedHeuristic):
    """Puts novel states first, and then those with fewest missing goals (Corrêa and Seipp 2022).

    A state is novel if it has an atom that no earlier one of its *partition* had: those that miss
    as many goals, and as many of the `useful` literals.
    """

    useful: Ints
    partitions: Rows
    last_states: Ints  # Per partition. Only what differs from its last state can be new to it.
    seen: Rows  # Each a partition and an atom.
    key: Ints
    changed: Ints

    def __init__(self, space: LiftedSpace, goal: Ints, useful: Ints) -> None:
        LiftedHeuristic.__init__(self, space, goal)
        self.useful = useful
        self.partitions, self.seen = Rows(2, space.state.meter), Rows(2, space.state.meter)
        self.last_states, self.key, self.changed = Ints(), Ints(2), Ints()

    @cython.cfunc
    def estimate(self) -> cython.longlong:
        missing = self.space.count_missing(self.goal)
        if not missing:
            return 0
        self.key[0], self.key[1] = missing, self.space.count_missing(self.useful)
        partition = self.partitions.insert(self.key)
        self.last_states.resize(SET_WORDS * self.partitions.count, 0)
        for word in range(SET_WORDS):
            self.key[word] = self.last_states[SET_WORDS * partition + word]
            self.last_states[SET_WORDS * partition + word] = self.space.loaded[word]
        self.space.sets.find_differences(self.key, self.space.loaded, self.changed)
        known = self.seen.count
        for atom in self.changed:
            if self.space.state.holds[atom]:
                self.key[0], self.key[1] = partition, atom
                self.seen.insert(self.key)
        return missing if self.seen.count > known else missing + NOT_NOVEL
