"""Reaches the goals one at a time, and commits to each (a goal agenda: Koehler and Hoffmann 2000).

The work for a goal seldom depends on how many others there are, so it suits plans of thousands of
steps. A goal that fails waits for the others. If they fail too, the search backs up, by twice as
many goals as it last did for that one, and tries it first there.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, ints
from planner.containers.queues import Heap
from planner.containers.shared_sets import SET_WORDS
from planner.lifted.backchaining import Backchainer
from planner.lifted.exclusions import Exclusions
from planner.lifted.goal_order import GoalOrder
from planner.lifted.legs import OUT_OF_WORK, LegFinder
from planner.lifted.means_ends import MeansEnds
from planner.lifted.space import WHOLE_GOAL, LiftedSpace
from planner.search.search import FOUND, RUNNING, Search

WINDOW = 64  # The nearest of up to so many goals of one rank is next,
CHOICE_WORK = 100_000  # but of fewer if choosing takes more than this.
MOST_REDOING = 3  # Times the number of goals. Some would undo each other for ever.
# It backs up after so many failures in a row, if they have taken so many allowances of work.
MOST_WAITING = 6
MOST_ALLOWANCES = 4
NOISE = 32  # For the ties of later starts.
STEP_WORK = 200


@cython.cclass
class AgendaSearch(Search):
    """It never ends but with a plan. Goals are known by their positions in `goals`."""

    space: LiftedSpace
    exclusions: Exclusions
    legs: LegFinder
    walker: MeansEnds
    goals: Ints
    positions: dict[int, int]
    ranks: Ints  # Per goal, as are the next two. Higher ones come first.
    failures: Ints
    is_rehearsed: Ints
    pending: Heap
    serial: cython.int  # Puts a goal behind the others of its rank.
    window: cython.int
    done: Ints  # The goals that were reached, in order. Those that still hold are kept.
    states: Ints  # Per item of `done`, as is the next: the packed state before it.
    lengths: Ints
    kept_count: cython.int
    last_success: cython.longlong  # The meter's reading when a goal was last reached.
    waiting: Ints  # The goals that have failed since then,
    has_backed_up: cython.bint  # and whether it has.

    def __init__(self, chainer: Backchainer) -> None:
        self.space, self.exclusions, meter = chainer.space, chainer.exclusions, chainer.state.meter
        Search.__init__(self, self.space.problem(), meter, complete=False)
        self.goals = ints([goal for goal in self.space.goal.tolist() if goal != WHOLE_GOAL])
        self.legs, order = LegFinder(chainer, self.goals), GoalOrder(chainer, self.goals)
        self.walker, self.positions, self.ranks = self.legs.walker, order.positions, order.ranks
        self.failures, self.is_rehearsed = Ints(self.goals.size), Ints(self.goals.size)
        self.pending, self.serial, self.window = Heap(), self.goals.size, 1
        self.done, self.states, self.lengths, self.kept_count = Ints(), Ints(), Ints(), 0
        self.last_success, self.waiting, self.has_backed_up = meter.work, Ints(), False
        for position in range(self.goals.size):
            self._put_on_agenda(position)

    @cython.nogil
    def step(self) -> cython.int:
        with cython.gil:
            self.space.move_to(self.walker.cursor.words)
            self.meter.spend(STEP_WORK)
            if self.done.size > (MOST_REDOING + 1) * self.goals.size:
                self._start_again()
            elif self._is_stuck():
                self._back_up()
            elif self.pending.size:
                self._reach_next()
            elif self.legs.by_search(self.space.goal):  # It may have parts that are no literals.
                self.plan.assign(self.walker.steps)
                return FOUND
            else:
                self._start_again()
        return RUNNING

    @cython.cfunc
    def _is_stuck(self) -> cython.bint:
        if not self.pending.size or self.has_backed_up:
            return self.waiting.size > 0
        deadline = self.last_success + MOST_ALLOWANCES * self.legs.allowance
        return self.waiting.size >= MOST_WAITING and self.meter.work > deadline

    @cython.cfunc
    def _put_on_agenda(self, position: cython.int) -> None:
        self.pending.push(-self.ranks[position], position, position)

    @cython.cfunc
    def _put_last(self, position: cython.int) -> None:
        self.serial += 1
        self.pending.push(-self.ranks[position], self.serial, position)

    @cython.cfunc
    def _next_candidates(self) -> Ints:
        """False goals of the highest rank. It commits to those that it finds true on the way."""
        candidates, rank = Ints(), self.pending.least_key()
        while self.pending.size and self.pending.least_key() == rank:
            position = self.pending.pop()
            if self.space.state.is_true(self.goals[position]):
                self._mark_place()
                self._commit(position)
            else:
                candidates.push(self.goals[position])
                if candidates.size == self.window:
                    break
        return candidates

    @cython.cfunc
    def _reach_next(self) -> None:
        candidates = self._next_candidates()
        if not candidates.size:
            return
        self._mark_place()
        first: cython.int = self.positions[candidates[0]]
        before, persists = self.meter.work, self.failures[first] & 1 == 1  # The two take turns.
        may_undo = 0 < self.done.size < MOST_REDOING * self.goals.size and not persists
        reached = self.legs.reach(candidates, may_undo, persists)
        self.successors.expanded += 1
        is_cheap: cython.bint = reached >= 0 and self.meter.work - before < CHOICE_WORK
        self.window = min(self.window + 1, WINDOW) if is_cheap else max(1, self.window // 2)
        for goal in candidates.between(reached < 0, candidates.size):
            if goal != reached:
                self._put_on_agenda(self.positions[goal])
        if reached == NONE:
            self.waiting.push(first)
        elif reached == OUT_OF_WORK:
            self._put_last(first)
        else:
            self._accept(self.positions[reached])

    @cython.cfunc
    def _accept(self, position: cython.int) -> None:
        if self.walker.undone.size and not self.is_rehearsed[position]:
            self._rehearse(position)
            return
        self._release_undone()
        self._commit(position)
        for other in self.waiting:
            self._put_last(other)
        self.waiting.clear()

    @cython.cfunc
    def _rehearse(self, position: cython.int) -> None:
        """It has undone other goals. So it is reached once before those, which clears its way."""
        self.is_rehearsed[position] = True
        undone, count = set(self.walker.undone.tolist()), 0
        while count < self.done.size and self.goals[self.done[count]] not in undone:
            count += 1
        self._return_to(count)
        if not self.space.state.is_true(self.goals[position]):
            self.legs.by_means_and_ends(Ints(1, self.goals[position]), True)
            self._release_undone()
        self._put_on_agenda(position)

    @cython.cfunc
    def _mark_place(self) -> None:
        self.states.truncate(SET_WORDS * self.done.size)
        self.states.extend(self.walker.cursor.words)
        self.lengths.truncate(self.done.size)
        self.lengths.push(self.walker.steps.size)

    @cython.cfunc
    def _commit(self, position: cython.int) -> None:
        self.done.push(position)
        self.last_success, self.has_backed_up = self.meter.work, False
        self.exclusions.set_kept(self.goals[position], True)
        self.kept_count += 1
        self.note_estimate(self.goals.size - self.kept_count)

    @cython.cfunc
    def _release(self, goal: cython.int) -> None:
        if self.exclusions.is_kept[goal]:
            self.exclusions.set_kept(goal, False)
            self.kept_count -= 1
            self._put_on_agenda(self.positions[goal])

    @cython.cfunc
    def _release_undone(self) -> None:
        for goal in self.walker.undone:
            if not self.space.state.is_true(goal):
                self._release(goal)

    @cython.cfunc
    def _back_up(self) -> None:
        """For the goal that failed first."""
        position = self.waiting[0]
        count: cython.int = max(0, self.done.size - (1 << min(self.failures[position], 30)))
        self.failures[position] += 1
        for later in self.done.between(count, self.done.size):
            self.ranks[position] = max(self.ranks[position], self.ranks[later] + 1)
        if count:
            self._return_to(count)
            self.has_backed_up = True
        else:
            self._start_again()

    @cython.cfunc
    def _start_again(self) -> None:
        """In turn with gathering, and with more patience and other choices."""
        self.walker.gathers = not self.walker.gathers
        if not self.walker.gathers:
            self.legs.allow_more()
            self.walker.chainer.noise = NOISE
        self.states.assign(self.space.initial)
        self.lengths.assign(Ints(1))
        self._return_to(0)
        self.has_backed_up = False

    @cython.cfunc
    def _return_to(self, count: cython.int) -> None:
        """To where so many goals had been reached."""
        self.walker.back_up(self.states, SET_WORDS * count, self.lengths[count])
        while self.done.size > count:
            self._release(self.goals[self.done.pop()])
        while self.waiting.size:
            self._put_on_agenda(self.waiting.pop())
