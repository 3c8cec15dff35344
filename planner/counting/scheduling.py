"""Puts counted operators into an order in which they apply.

Each is due at even intervals, so stocks are made at the pace at which they are used. One that is
due and does not apply gives its turn to one that supplies it. Only when nothing that was counted
applies are other steps taken, such as the travel that the counts did not see.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, Longs
from planner.containers.marks import Marks
from planner.containers.meter import Meter
from planner.containers.queues import Heap
from planner.ground_task.task import GroundTask
from planner.search.milestones.journey import Journey
from planner.search.milestones.roles import Roles
from planner.spaces.ground import GroundCursor

SPAN = 1 << 30  # The time in which all are due.
MOST_NESTING = 200  # Of suppliers, which bounds the recursion.
MOST_DETOURS = 8  # So many operators are tried with other steps before them.
ERRAND_DEPTH = 2
PATIENCE = 200


@cython.cclass
class Scheduler:
    """An *item* is the number of an operator among those that were counted."""

    task: GroundTask
    journey: Journey
    state: GroundCursor  # The journey's.
    start: Ints
    operators: Ints  # Per item, as are the next four.
    counts: Ints
    left: Ints
    intervals: Ints
    dues: Longs
    item_of: Ints  # Per operator, or NONE.
    suppliers: Lists  # Per fact, items.
    demand: Ints  # Per fact, how many of the steps that are left need it,
    supply: Ints  # and how many give it.
    queue: Heap  # By due time. It may have stale entries.
    asked: Marks
    waiting: Ints
    detours: cython.int  # The steps of the last attempt that were not counted.
    earlier: Ints  # A packed state to come back to.
    batches: cython.bint  # An operator goes on for as long as it can.

    def __init__(self, roles: Roles, meter: Meter) -> None:
        self.task, self.journey = roles.task, Journey(roles, meter, patience=PATIENCE, seed=5)
        self.state = self.journey.state
        self.start, self.earlier, self.waiting, self.queue = Ints(), Ints(), Ints(), Heap()

    def load(self, start: Ints, counts: dict[int, int]) -> None:
        self.start.assign(start)
        self.operators, self.counts = Ints(), Ints()
        self.item_of, self.suppliers = Ints(self.task.operators.count, NONE), Lists()
        for operator, count in counts.items():
            self.item_of[operator] = self.operators.size
            self.operators.push(operator)
            self.counts.push(count)
        achievers: Lists = self.journey.roles.achievers
        for fact in range(achievers.count):
            for achiever in achievers[fact]:
                if self.item_of[achiever] != NONE:
                    self.suppliers.items.push(self.item_of[achiever])
            self.suppliers.close()
        self.state.meter.spend(2 * achievers.items.size + 10 * achievers.count)
        self.left, self.dues, self.asked = Ints(), Longs(len(counts)), Marks(len(counts))
        self.intervals = Ints(len(counts))
        self.demand, self.supply = Ints(self.task.fact_count), Ints(self.task.fact_count)

    def attempt(self, kept: Ints, *, batches: bool, strays: cython.bint) -> bool:
        """Starts with the steps that are kept, and tells whether it has reached the goal.

        Unless it `strays`, it takes only counted steps.
        """
        self.batches = batches
        with cython.nogil:
            self._start_over(kept)
            while (
                self._take_counted(False)
                or (strays and self._take_detour())
                or self._take_counted(True)
            ):
                pass
            reached = self._finish() if strays else self.state.satisfies(self.task.goal)
        return reached

    @cython.nogil
    def _start_over(self, kept: Ints) -> None:
        self.journey.restart(self.start, 0, 0)
        self.left.assign(self.counts)
        self.demand.fill(0)
        self.supply.fill(0)
        self.queue.clear()
        self.detours = 0
        for item in range(self.counts.size):
            self._tally(item, self.counts[item])
        for operator in kept:
            self.journey.take(operator)
            self._note(operator)
        for item in range(self.counts.size):
            self.intervals[item] = SPAN // max(1, self.left[item])
            self.dues[item] = self.journey.random.below(self.intervals[item])
            self.queue.push(self.dues[item], 0, item)

    @cython.nogil
    def _tally(self, item: cython.int, times: cython.int) -> None:
        operator = self.operators[item]
        for fact in self.task.operators.preconditions[operator]:
            self.demand[fact] += times
        for fact in self.task.operators.effects[operator]:
            self.supply[fact] += times

    @cython.nogil
    def _note(self, operator: cython.int) -> None:
        """It has been taken."""
        item = self.item_of[operator]
        if item == NONE or not self.left[item]:
            self.detours += 1
            return
        self.left[item] -= 1
        self.dues[item] += self.intervals[item]
        self._tally(item, -1)

    @cython.nogil
    def _next_due(self) -> cython.int:
        """Moves it from the queue to `waiting`. NONE if there is no other."""
        while self.queue.size:
            due = self.queue.least_key()
            item = self.queue.pop()
            self.state.meter.spend_on_item()
            if self.left[item] and due == self.dues[item]:
                self.waiting.push(item)
                return item
            if self.left[item]:
                self.queue.push(self.dues[item], 0, item)
        return NONE

    @cython.nogil
    def _requeue(self) -> None:
        for item in self.waiting:
            self.queue.push(self.dues[item], 0, item)
        self.waiting.clear()

    @cython.nogil
    def _take_counted(self, may_harm: cython.bint) -> cython.bint:
        self.asked.clear()
        ready, item = NONE, self._next_due()
        while item != NONE:
            ready = self._ready_for(item, may_harm, 0)
            item = self._next_due() if ready == NONE else NONE
        self._requeue()
        if ready == NONE:
            return False
        operator = self.operators[ready]
        while True:
            self.journey.take(operator)
            self._note(operator)
            if not (self.batches and self.left[ready] and self.state.is_applicable(operator)):
                return True

    @cython.nogil
    def _ready_for(
        self, item: cython.int, may_harm: cython.bint, nesting: cython.int
    ) -> cython.int:
        """The item if it applies, or else one that does and leads to it, or NONE."""
        if not self.left[item] or nesting > MOST_NESTING or not self.asked.add(item):
            return NONE
        operator = self.operators[item]
        self.state.meter.spend(15)
        if self.state.is_applicable(operator):
            return item if may_harm or not self._harms(operator) else NONE
        for fact in self.task.operators.preconditions[operator]:
            count = 0 if self.state.holds[fact] else self.suppliers.length(fact)
            first = self.journey.random.below(count) if count else 0
            for number in range(first, first + count):
                ready = self._ready_for(
                    self.suppliers.item(fact, number % count), may_harm, nesting + 1
                )
                if ready != NONE:
                    return ready
            self.state.meter.spend(2 * count)
        return NONE

    @cython.nogil
    def _harms(self, operator: cython.int) -> cython.bint:
        """Whether it undoes for good a fact that another step still needs."""
        for fact in self.task.operators.effects[operator]:
            lost = self.state.values[self.task.variable_of[fact]]
            others = self.demand[lost] - self.task.operators.preconditions.has(operator, lost)
            if lost != fact and others > 0 and not self.supply[lost]:
                return True
        return False

    @cython.nogil
    def _take_detour(self) -> cython.bint:
        found = False
        length, cost = self.journey.steps.size, self.journey.cost
        self.earlier.assign(self.state.words)
        while not found and self.waiting.size < MOST_DETOURS and self._next_due() != NONE:
            operator = self.operators[self.waiting.last()]
            if not self.state.is_applicable(operator):
                found = self.journey.perform(operator, ERRAND_DEPTH)
                if not found:
                    self.journey.back_up(self.earlier, length, cost)
        self._requeue()
        for operator in self.journey.steps.between(length, self.journey.steps.size):
            self._note(operator)
        return found

    @cython.nogil
    def _finish(self) -> cython.bint:
        length, cost = self.journey.steps.size, self.journey.cost
        self.earlier.assign(self.state.words)
        if not self.journey.establish(self.journey.goal, 0, ERRAND_DEPTH):
            self.journey.back_up(self.earlier, length, cost)
            return False
        return True
