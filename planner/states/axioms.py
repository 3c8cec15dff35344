"""Evaluates derived variables: layer by layer, each a least fixed point."""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, Lists, grouped
from planner.containers.meter import Meter
from planner.grounding.task import GroundTask


@cython.final
@cython.cclass
class AxiomEvaluator:
    """An axiom waits on one fact of its body at a time, so most are never looked at.

    It first waits on a derived fact if it has one, since few of those hold.
    """

    task: GroundTask
    watchers: Lists  # Per fact, the axioms that first wait on it; last, those with no body.
    layers: Lists  # The variables of each layer.
    moved: Ints  # Per fact, the first axiom that has come to wait on it, plus one.
    next_moved: Ints  # Per axiom.
    waiting: Ints  # Facts that hold, and whose watchers are yet to be told.

    def __init__(self, task: GroundTask) -> None:
        self.task = task
        bodies = task.axiom_bodies
        watched = Ints(bodies.count, task.fact_count)
        for axiom in range(bodies.count):
            if bodies.length(axiom):
                watched.data[axiom] = bodies.items.data[bodies.starts.data[axiom + 1] - 1]
        self.watchers = grouped(watched, task.fact_count + 1)
        self.layers = grouped(task.layers, max(task.layers.tolist(), default=0) + 1)
        self.moved, self.next_moved = Ints(task.fact_count + 1), Ints(bodies.count)
        self.waiting = Ints()

    @cython.cfunc
    @cython.nogil
    def derive(self, values: cython.p_int, holds: cython.p_int, meter: Meter) -> None:
        """Sets the derived variables, once the basic ones and the comparisons are set."""
        first_fact, derived = self.task.first_fact.data, self.layers.items.data
        self.moved.fill(0)
        for i in range(self.layers.items.size):
            holds[first_fact[derived[i]]] = holds[first_fact[derived[i]] + 1] = False
        self.waiting.size = 0
        self.waiting.push(self.task.fact_count)
        for variable in range(self.task.variable_count):
            if self.task.layers.data[variable] < 0:
                self.waiting.push(values[variable])
        work = 3 * self.task.variable_count + self._propagate(holds)
        for layer in range(self.layers.count):
            for i in range(self.layers.starts.data[layer], self.layers.starts.data[layer + 1]):
                fact = first_fact[derived[i]]
                if not holds[fact]:
                    fact += 1
                    holds[fact] = True
                    if self.moved.data[fact] or self.watchers.length(fact):
                        self.waiting.push(fact)
                values[derived[i]] = fact
            work += self._propagate(holds)
        meter.spend(work)

    @cython.cfunc
    @cython.nogil
    def _propagate(self, holds: cython.p_int) -> cython.int:
        starts, watchers = self.watchers.starts.data, self.watchers.items.data
        work: cython.int = 0
        while self.waiting.size:
            fact = self.waiting.pop()
            for i in range(starts[fact], starts[fact + 1]):
                self._wake(watchers[i], holds)
            work += 4 + 6 * (starts[fact + 1] - starts[fact])
            following = self.moved.data[fact]
            while following:
                axiom = following - 1
                following = self.next_moved.data[axiom]
                self._wake(axiom, holds)
        return work

    @cython.cfunc
    @cython.nogil
    def _wake(self, axiom: cython.int, holds: cython.p_int) -> None:
        head = self.task.axiom_heads.data[axiom]
        if holds[head]:
            return
        starts, body = self.task.axiom_bodies.starts.data, self.task.axiom_bodies.items.data
        for i in range(starts[axiom], starts[axiom + 1]):
            if not holds[body[i]]:
                self.next_moved.data[axiom] = self.moved.data[body[i]]
                self.moved.data[body[i]] = axiom + 1
                return
        holds[head] = True
        self.waiting.push(head)
