"""Hill climbing, which never goes back on a step.

The plain form moves to the best successor, and stops if none is better. The enforced form looks
breadth-first for the nearest better state (Hoffmann and Nebel 2001), so only a dead end stops it.
A goal counts as better than any other state. Neither form is complete or optimal.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.heuristics.heuristic import DEAD_END, Heuristic
from planner.search.search import EXHAUSTED, FOUND, RUNNING, Nodes, Search
from planner.spaces.space import Cursor, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


@cython.cclass
class HillClimbing(Search):
    """The `foothold` is the state climbed to so far, and the root of the tree in `nodes`."""

    heuristic: Heuristic
    enforced: cython.bint
    foothold: cython.int
    climbed: Ints  # The operators that lead to it.
    nodes: Nodes
    estimates: Longs  # Per node, as are the next two.
    is_goal: Ints
    seen_from: Ints  # The last foothold from which it was reached.
    queue: Ints
    head: cython.int  # The first node of the queue that is still waiting.
    spare: Cursor

    def __init__(
        self, problem: Problem, meter: Meter, heuristic: Heuristic, *, enforced: bool = False
    ) -> None:
        Search.__init__(self, problem, meter, complete=True, in_domain_order=True)
        self.heuristic, self.enforced, self.spare = heuristic, enforced, problem.cursor(meter)
        self.nodes, self.estimates, self.is_goal = Nodes(problem.start, meter), Longs(), Ints()
        self.seen_from, self.queue, self.climbed = Ints(), Ints(), Ints()
        self._evaluate(0)
        self._move_to(0)

    @cython.nogil
    def step(self) -> cython.int:
        if self.head == self.queue.size or self.estimates[self.foothold] == DEAD_END:
            return EXHAUSTED
        node = self.queue[self.head]
        self.head += 1
        self.nodes.load(node, self.state)
        self.show(self.nodes, node, self.estimates[node])
        if self.is_goal[node]:
            self.plan.assign(self.climbed)
            return FOUND
        best = self._expand(node)
        if best != self.foothold or not self.enforced:
            self.complete = False
        if best != self.foothold:
            self._move_to(best)
        return RUNNING

    @cython.nogil
    def _expand(self, node: cython.int) -> cython.int:
        """Gives the best of the successors and the foothold."""
        best = self.foothold
        self.successors.start()
        while self.successors.advance():
            child = self.nodes.add(self.state.child)
            is_new: cython.bint = child == self.seen_from.size
            if not is_new and self.seen_from[child] == self.foothold:
                continue
            cost = self.nodes.costs[node] + self.successors.cost
            self.nodes.link(child, node, self.successors.operator, cost)
            if is_new:
                self._evaluate(child)
            self.seen_from[child] = self.foothold
            if self.is_goal[child]:
                return child
            if self.estimates[child] == DEAD_END:
                continue
            if self.estimates[child] < self.estimates[best]:
                best = child
                if self.enforced:
                    break
            elif self.enforced:
                self.queue.push(child)
        return best

    @cython.nogil
    def _evaluate(self, node: cython.int) -> None:
        self.nodes.load(node, self.spare)
        self.estimates.push(self.heuristic.evaluate(self.spare))
        self.note_estimate(self.estimates[node])
        self.is_goal.push(self.spare.satisfies(self.problem.goal))
        self.seen_from.push(NONE)

    @cython.nogil
    def _move_to(self, node: cython.int) -> None:
        self.nodes.find_path(node, self.plan)
        self.climbed.extend(self.plan)
        self.foothold = self.seen_from[node] = node
        self.nodes.parents[node] = NONE
        self.head = 0
        self.queue.clear()
        self.queue.push(node)

    def tested_path(self) -> list[int]:
        return self.climbed.tolist() + self.plan.tolist()

    def show_waiting(self, spare: Cursor, show: Callable[[], object]) -> None:
        for node in self.queue.between(self.head, self.queue.size):
            self.nodes.load(node, spare)
            show()
