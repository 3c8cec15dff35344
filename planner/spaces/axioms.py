"""Evaluates derived variables: layer by layer, each a least fixed point."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask


@cython.final
@cython.cclass
class AxiomEvaluator:
    """An axiom waits on one fact of its body at a time, so most are never looked at.

    It first waits on a derived fact if it has one, since few of those hold.
    """

    task: GroundTask
    watchers: Lists  # Per fact, the axioms that first wait on it; last, those with no body.
    inputs: Ints  # The variables that bodies use and axioms do not set.
    negations: Lists  # Per layer, the negative facts that bodies use.
    moved: Ints  # Per fact, the first axiom that has come to wait on it, plus one.
    next_moved: Ints  # Per axiom.
    awaited: Ints  # The facts for which `moved` is set.
    derived: Ints  # The positive facts that hold.
    waiting: Ints  # Facts that hold, and whose watchers are yet to be told.

    def __init__(self, task: GroundTask) -> None:
        self.task = task
        bodies = task.axiom_bodies
        watched = Ints(bodies.count, task.fact_count)
        for axiom in range(bodies.count):
            if bodies.length(axiom):
                watched[axiom] = bodies.items[bodies.starts[axiom + 1] - 1]
        self.watchers = grouped(watched, task.fact_count + 1)
        self.inputs, self.derived = Ints(), Ints()
        is_input, layer_of = Ints(task.variable_count), Ints(task.fact_count, NONE)
        for i in range(bodies.items.size):
            fact = bodies.items[i]
            variable = task.variable_of[fact]
            if task.layers[variable] == NONE:
                is_input[variable] = True
            elif task.negative[fact]:
                layer_of[fact] = task.layers[variable]
        for variable in range(task.variable_count):
            if is_input[variable]:
                self.inputs.push(variable)
            if task.layers[variable] != NONE:
                self.derived.push(task.first_fact[variable])  # As in a new cursor.
        self.negations = grouped(layer_of, max(task.layers.tolist(), default=0) + 1)
        self.moved, self.next_moved = Ints(task.fact_count + 1), Ints(bodies.count)
        self.awaited, self.waiting = Ints(), Ints()

    @cython.cfunc
    @cython.nogil
    def derive(self, values: cython.p_int, holds: cython.p_int, meter: Meter) -> None:
        """Sets the derived variables, once the basic ones and the comparisons are set."""
        variable_of, negations = self.task.variable_of.data, self.negations.items.data
        for i in range(self.derived.size):
            fact = self.derived[i]
            holds[fact], holds[fact + 1], values[variable_of[fact]] = False, True, fact + 1
        for i in range(self.negations.items.size):
            holds[negations[i]] = False  # Until its layer is done.
        for i in range(self.awaited.size):
            self.moved[self.awaited[i]] = 0
        self.derived.size = self.awaited.size = self.waiting.size = 0
        self.waiting.push(self.task.fact_count)
        for i in range(self.inputs.size):
            self.waiting.push(values[self.inputs[i]])
        work = self._propagate(holds)
        for layer in range(self.negations.count):
            for i in range(self.negations.starts[layer], self.negations.starts[layer + 1]):
                if not holds[negations[i] - 1]:
                    holds[negations[i]] = True
                    self.waiting.push(negations[i])
            work += self._propagate(holds)
        for i in range(self.derived.size):
            fact = self.derived[i]
            holds[fact + 1], values[variable_of[fact]] = False, fact
        meter.spend(work + 4 * (self.derived.size + self.awaited.size))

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
            following = self.moved[fact]
            while following:
                axiom = following - 1
                following = self.next_moved[axiom]
                self._wake(axiom, holds)
        return work

    @cython.cfunc
    @cython.nogil
    def _wake(self, axiom: cython.int, holds: cython.p_int) -> None:
        head = self.task.axiom_heads[axiom]
        if holds[head]:
            return
        starts, body = self.task.axiom_bodies.starts.data, self.task.axiom_bodies.items.data
        for i in range(starts[axiom], starts[axiom + 1]):
            if not holds[body[i]]:
                if not self.moved[body[i]]:
                    self.awaited.push(body[i])
                self.next_moved[axiom] = self.moved[body[i]]
                self.moved[body[i]] = axiom + 1
                return
        holds[head] = True
        self.derived.push(head)
        self.waiting.push(head)
