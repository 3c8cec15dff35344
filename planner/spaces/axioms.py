"""Evaluates derived variables: layer by layer, each a least fixed point."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask


@cython.cclass
class AxiomEvaluator:
    """An axiom waits on one fact of its body at a time, so most are never looked at.

    It first waits on a derived fact if it has one, since few of those hold.
    """

    task: GroundTask
    watchers: Lists  # Per fact, the axioms that first wait on it; last, those with no body.
    inputs: Ints  # The variables that bodies use and axioms do not set.
    negations: Lists  # Per layer, the negative facts that bodies use.
    moved: Ints  # Per fact, the first axiom that has come to wait on it, or NONE.
    next_moved: Ints  # Per axiom.
    awaited: Ints  # The facts for which `moved` is set.
    derived: Ints  # The positive facts that hold.
    waiting: Ints  # Facts that hold, and whose watchers are yet to be told.

    def __init__(self, task: GroundTask) -> None:
        self.task = task
        bodies = task.axiom_bodies
        watched = Ints(bodies.count, task.fact_count)
        for axiom in range(bodies.count):
            for fact in bodies[axiom]:
                watched[axiom] = fact  # Derived facts come last.
        self.watchers = grouped(watched, task.fact_count + 1)
        self.inputs, self.derived = Ints(), Ints()
        is_input, layer_of = Ints(task.variable_count), Ints(task.fact_count, NONE)
        for fact in bodies.items:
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
        self.moved, self.next_moved = Ints(task.fact_count + 1, NONE), Ints(bodies.count)
        self.awaited, self.waiting = Ints(), Ints()

    @cython.nogil
    def derive(self, values: Ints, holds: Ints, meter: Meter) -> None:
        """Sets the derived variables, once the basic ones and the comparisons are set.

        A derived variable's positive fact is followed by its negative one.
        """
        for fact in self.derived:
            holds[fact], holds[fact + 1] = False, True
            values[self.task.variable_of[fact]] = fact + 1
        for fact in self.negations.items:
            holds[fact] = False  # Until its layer is done.
        for fact in self.awaited:
            self.moved[fact] = NONE
        self.derived.clear()
        self.awaited.clear()
        self.waiting.push(self.task.fact_count)
        for variable in self.inputs:
            self.waiting.push(values[variable])
        work = self._propagate(holds)
        for layer in range(self.negations.count):
            for fact in self.negations[layer]:
                if not holds[fact - 1]:
                    holds[fact] = True
                    self.waiting.push(fact)
            work += self._propagate(holds)
        for fact in self.derived:
            holds[fact + 1], values[self.task.variable_of[fact]] = False, fact
        meter.spend(work + 4 * (self.derived.size + self.awaited.size))

    @cython.nogil
    def _propagate(self, holds: Ints) -> cython.int:
        """Gives the work that it took."""
        work: cython.int = 0
        while self.waiting.size:
            fact = self.waiting.pop()
            for axiom in self.watchers[fact]:
                self._wake(axiom, holds)
            work += 4 + 6 * self.watchers.length(fact)
            axiom = self.moved[fact]
            while axiom != NONE:
                following = self.next_moved[axiom]
                self._wake(axiom, holds)
                axiom = following
        return work

    @cython.nogil
    def _wake(self, axiom: cython.int, holds: Ints) -> None:
        """Fires the axiom, or has it wait on a fact of its body that does not hold yet."""
        head = self.task.axiom_heads[axiom]
        if holds[head]:
            return
        for fact in self.task.axiom_bodies[axiom]:
            if not holds[fact]:
                if self.moved[fact] == NONE:
                    self.awaited.push(fact)
                self.next_moved[axiom], self.moved[fact] = self.moved[fact], axiom
                return
        holds[head] = True
        self.derived.push(head)
        self.waiting.push(head)
