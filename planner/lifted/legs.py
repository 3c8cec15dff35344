"""The ways to reach one more goal, cheapest first, and the work that each may take."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, ints
from planner.containers.meter import Meter
from planner.lifted.backchaining import Backchainer
from planner.lifted.estimates import NovelGoalCount
from planner.lifted.means_ends import MeansEnds
from planner.lifted.routes import RouteSearch
from planner.lifted.space import LiftedSpace
from planner.search.eager import EagerSearch
from planner.search.search import FOUND
from planner.spaces.space import Problem

OUT_OF_WORK = -2

# Work for one try. It doubles whenever that was not enough.
LEAST_ALLOWANCE = 1_000_000
ALLOWANCE_PER_ATOM = 1000
MOST_ALLOWANCE = 1 << 40


@cython.cclass
class LegFinder:
    """Where a method fails, the walker has not moved."""

    space: LiftedSpace
    meter: Meter
    chainer: Backchainer
    walker: MeansEnds
    goals: Ints  # All of the task's literals.
    allowance: cython.longlong
    prefers_routes: cython.bint  # One has been found where means-ends analysis failed.
    had_moves: cython.bint  # Whether the last goal that no route was found to was one for routes.

    def __init__(self, chainer: Backchainer, goals: Ints) -> None:
        self.space, self.meter, self.chainer = chainer.space, chainer.state.meter, chainer
        self.walker, self.goals = MeansEnds(self.space, chainer), goals
        self.allowance = LEAST_ALLOWANCE + ALLOWANCE_PER_ATOM * len(self.space.database.task.init)
        self.prefers_routes = self.had_moves = False

    @cython.cfunc
    def reach(self, candidates: Ints, may_undo: cython.bint, persists: cython.bint) -> cython.int:
        """Gives the literal that it has reached; NONE if the first has failed; or OUT_OF_WORK.

        Unless it `persists`, a goal that has no route is not tried in other ways.
        """
        goal = candidates[0]
        if self.prefers_routes:
            if self._take_route(goal):
                return goal
            if self.had_moves and not persists:
                return NONE
        reached = self.by_means_and_ends(candidates, True)
        if reached != NONE:
            return reached
        is_out_of_work: cython.bint = self.meter.work >= self.chainer.deadline
        if is_out_of_work:
            self.allow_more()
        if not self.prefers_routes and self._take_route(goal):
            self.prefers_routes = True
            return goal
        if is_out_of_work:
            return OUT_OF_WORK
        if may_undo and self.by_means_and_ends(Ints(1, goal), False) != NONE:
            return goal
        wanted = Ints(1, goal)
        for other in self.goals:
            if self.chainer.exclusions.is_kept[other]:
                wanted.push(other)
        return goal if self.by_search(wanted) else NONE

    @cython.cfunc
    def allow_more(self) -> None:
        self.allowance = min(2 * self.allowance, MOST_ALLOWANCE)

    @cython.cfunc
    def by_means_and_ends(self, candidates: Ints, keeps: cython.bint) -> cython.int:
        self.chainer.keeps, self.chainer.deadline = keeps, self.meter.work + self.allowance
        return self.walker.reach(candidates)

    @cython.cfunc
    def _take_route(self, goal: cython.int) -> cython.bint:
        self.chainer.deadline, self.had_moves = self.meter.work + self.allowance, False
        groups = Ints()
        if not goal & 1:
            groups.extend_list(self.chainer.exclusions.groups, goal >> 1)
        for group in groups:
            search = RouteSearch(self.walker, group)
            if search.reach(goal, self.goals):
                return True
            self.had_moves |= search.has_moves
        return False

    @cython.cfunc
    def by_search(self, wanted: Ints) -> cython.bint:
        """A short width search, which sees all that the others ignore, such as numbers."""
        if not self.space.count_missing(wanted):
            return True
        problem = Problem(self.space, ints(self.walker.cursor.words), wanted)
        heuristic = NovelGoalCount(self.space, wanted, Ints())
        search = EagerSearch(problem, self.meter, heuristic, cost_weight=0)
        is_found: cython.bint = search.advance(self.allowance >> 2) == FOUND
        self.space.move_to(self.walker.cursor.words)
        if is_found:
            for operator in search.plan:
                self.walker.take(operator)
        return is_found
