"""The states from which the rest of a plan still works: those that agree on what it reads."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.spaces.ground import GroundCursor, GroundSpace


@cython.cclass
class Suffixes:
    """Suffix `i` starts at step `i`, and the last is empty. Numbers must always agree."""

    plan: Ints
    width: cython.int
    states: Ints  # Per suffix, the state in which the plan starts it,
    masks: Ints  # and the bits of that which matter.
    costs: Longs

    def __init__(self, space: GroundSpace, start: Ints, plan: Ints, meter: Meter) -> None:
        self.plan, self.width, task = plan, space.width, space.task
        self.states, self.costs = Ints(), Longs(plan.size + 1)
        state: GroundCursor = space.cursor(meter)
        state.load(start)
        for step in range(plan.size):
            self.states.extend(state.words)
            self.costs[step] = state.cost(plan[step])
            state.step(plan[step])
        self.states.extend(state.words)
        self.masks, mask = Ints(self.states.size), Ints(self.width, -1)
        for word in range(space.layout.fact_words):
            mask[word] = 0
        for fact in task.goal:
            self._add(space, fact, mask)
        for step in range(plan.size, -1, -1):
            if step < plan.size:
                self.costs[step] += self.costs[step + 1]
                self._regress(space, plan[step], mask)
            for word in range(self.width):
                self.masks[step * self.width + word] = mask[word]
            meter.spend(50 + self.width)

    @cython.cfunc
    def _regress(self, space: GroundSpace, operator: cython.int, mask: Ints) -> None:
        operators = space.task.operators
        for fact in operators.effects[operator]:
            mask[space.layout.word_of[fact]] &= space.layout.kept[fact]
        for fact in operators.preconditions[operator]:
            self._add(space, fact, mask)
        for effect in operators.conditionals[operator]:
            for fact in operators.conditions[effect]:
                self._add(space, fact, mask)

    @cython.cfunc
    def _add(self, space: GroundSpace, fact: cython.int, mask: Ints) -> None:
        variable = space.task.variable_of[fact]
        if variable < space.task.basic_count:
            mask[space.layout.word_of[fact]] |= ~space.layout.kept[fact]
        elif space.task.layers[variable] != NONE:  # Axioms may read anything.
            mask.fill(-1)

    @cython.ccall
    @cython.nogil
    def last_that_fits(self, words: Ints, first: cython.int, last: cython.int) -> cython.int:
        """Of these suffixes, for a packed state. NONE if none does."""
        for suffix in range(min(last, self.plan.size), first - 1, -1):
            word, start = 0, suffix * self.width
            while word < self.width and not (
                (words[word] ^ self.states[start + word]) & self.masks[start + word]
            ):
                word += 1
            if word == self.width:
                return suffix
        return NONE
