"""Hill climbing, which never goes back on a step.

The plain form moves to the best successor, and stops if none is better. The enforced form looks
breadth-first for the nearest better state (Hoffmann and Nebel 2001), so only a dead end stops it.
A goal counts as better than any other state. Neither form is complete or optimal.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs, ints
from planner.containers.meter import Meter
from planner.heuristics.heuristic import DEAD_END, Heuristic
from planner.search.search import EXHAUSTED, FOUND, RUNNING, Nodes, Search
from planner.spaces.ground import Space, State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from planner.model.results import State as Described


@cython.final
@cython.cclass
class Climbing(Search):
    """`plan` leads to the `foothold`, which is the root of the tree in `nodes`."""

    heuristic: Heuristic
    enforced: cython.bint
    foothold: cython.int
    nodes: Nodes
    estimates: Longs  # Per node, as are the next two.
    goals: Ints
    seen_from: Ints  # The last foothold from which it was reached.
    queue: Ints
    head: cython.int
    applicable: Ints
    steps: Ints
    successor: State

    def __init__(self, space: Space, meter: Meter, heuristic: Heuristic, enforced: bool) -> None:
        Search.__init__(self, space, meter)
        self.heuristic, self.enforced, self.successor = heuristic, enforced, State(space, meter)
        self.nodes, self.estimates, self.goals = Nodes(self.state), Longs(), Ints()
        self.seen_from, self.queue, self.applicable, self.steps = Ints(), Ints(), Ints(), Ints()
        self._evaluate(0)
        self._move_to(0)

    @cython.cfunc
    @cython.nogil
    def step(self) -> cython.int:
        if self.head == self.queue.size or self.estimates[self.foothold] == DEAD_END:
            return EXHAUSTED
        node = self.queue[self.head]
        self.head += 1
        self.nodes.load(node, self.state)
        if self.observed:
            with cython.gil:
                self.nodes.path(node, self.steps)
                depth = self.plan.size + self.steps.size
                self.observer(depth, self.nodes.costs[node], self.estimates[node])
        if self.goals[node]:
            return FOUND
        best = self._expand(node)
        if best != self.foothold or not self.enforced:
            self.complete = False
        if best != self.foothold:
            self._move_to(best)
        return RUNNING

    @cython.cfunc
    @cython.nogil
    def _expand(self, node: cython.int) -> cython.int:
        """Gives the best of the successors and the foothold."""
        self.state.find_applicable(self.applicable)
        self.applicable.sort()
        self.expanded += 1
        best = self.foothold
        for i in range(self.applicable.size):
            operator = self.applicable[i]
            self.state.apply(operator)
            self.generated += 1
            self.meter.spend(25 + 2 * self.state.child.size)
            child = self.nodes.states.insert(self.state.child)
            if child < self.seen_from.size and self.seen_from[child] == self.foothold:
                continue
            cost = self.nodes.costs[node] + self.state.cost(operator)
            self.nodes.link(child, node, operator, cost)
            if child == self.seen_from.size:
                self._evaluate(child)
            self.seen_from[child] = self.foothold
            if self.goals[child]:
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

    @cython.cfunc
    @cython.nogil
    def _evaluate(self, node: cython.int) -> None:
        self.nodes.load(node, self.successor)
        self.estimates.push(self.heuristic.evaluate(self.successor))
        self.note_estimate(self.estimates[node])
        self.goals.push(self.successor.is_goal())
        self.seen_from.push(NONE)

    @cython.cfunc
    @cython.nogil
    def _move_to(self, node: cython.int) -> None:
        self.nodes.path(node, self.steps)
        self.plan.extend(self.steps)
        self.foothold = self.seen_from[node] = node
        self.nodes.parents[node] = NONE
        self.head = self.queue.size = 0
        self.queue.push(node)

    def tested_path(self) -> Ints:
        return ints(self.plan.tolist() + self.steps.tolist())

    def describe_waiting(self, describe: Callable[[State], Described]) -> list[Described]:
        described = []
        for node in self.queue.tolist()[self.head :]:
            self.nodes.load(node, self.successor)
            described.append(describe(self.successor))
        return described
