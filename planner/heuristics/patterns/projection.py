"""A projection: the state space that is left when only what a pattern names can be seen.

A pattern is a sorted tuple of whole variables, each as its complement, and of single facts. Those
facts of a variable that it does not name count as one value (Kreft et al. 2023).
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.ground_task.task import GroundTask

CODE_BITS = 31
DIRECT = 0


@cython.inline
@cython.nogil
def hashed_cell(cells: Ints, start: cython.int, mask: cython.int, code: cython.int) -> cython.int:
    """Where the code's entry is or belongs, in a table of pairs of a code and an entry."""
    mixed = cython.cast(cython.longlong, code) * 0x5BD1E995
    position: cython.int = (mixed ^ (mixed >> 27)) & mask
    while cells[start + position] != code and cells[start + position] != NONE:
        position = (position + 2) & mask
    return start + position + 1


@cython.cclass
class Projection:
    """The code of an abstract state has the value of variable `i` from bit `shifts[i]` up.

    Only the states that can be reached are numbered. Operators that do the same here share a
    label, and those that change none of the variables have none.
    """

    pattern: tuple[int, ...]
    variables: Ints
    shifts: Ints  # Per variable, and last the number of all bits.
    meanings: Lists  # Per variable and value, its fact; NONE if it stands for several.
    parts: Ints  # What a fact of variable `i` adds to a code is at `bases[i] + fact`.
    bases: Ints
    count: cython.int
    index: Ints  # From code to state, or NONE. Hashed, unless `mask` is DIRECT.
    mask: cython.int
    goals: Ints
    starts: Ints  # Per state, its range in `arrivals`.
    arrivals: Ints  # Pairs of a source and a label. Loops are left out.
    loops: Ints  # A flag per label.
    operators: Ints
    labels: Ints  # Of each of `operators`.

    sampled: Ints  # Per sample, its state.
    distances: Ints  # Per state, under the full costs,
    cost_taken: cython.longlong  # and what those take of the costs of all operators.

    def __init__(self, task: GroundTask, pattern: tuple[int, ...]) -> None:
        self.pattern, self.count, self.mask = pattern, 0, DIRECT
        self.variables, self.shifts, self.meanings = Ints(), Ints(1), Lists()
        self.parts, self.bases = Ints(), Ints()
        named: dict[int, list[int]] = {}
        item: cython.int
        for item in pattern:
            if item < 0:
                named[~item] = []
            else:
                named.setdefault(task.variable_of[item], []).append(item)
        for variable, facts in named.items():
            self._add_variable(task, variable, facts)
        self.index, self.goals, self.starts, self.arrivals = Ints(), Ints(), Ints(), Ints()
        self.loops, self.operators, self.labels, self.sampled = Ints(), Ints(), Ints(), Ints()

    @cython.cfunc
    def _add_variable(self, task: GroundTask, variable: cython.int, facts: list[int]) -> None:
        first, stop = task.first_fact[variable], task.end_of_facts(variable)
        meanings, start = self.meanings.items, self.meanings.items.size
        fact: cython.int
        if facts:
            meanings.push(NONE)
            for fact in facts:
                meanings.push(fact)
        else:
            for fact in range(first, stop):
                meanings.push(fact)
        self.meanings.close()
        shift, base = self.shifts[self.variables.size], self.parts.size - first
        bits: cython.int = 1
        while 1 << bits < meanings.size - start:
            bits += 1
        self.variables.push(variable)
        self.shifts.push(shift + bits)
        self.bases.push(base)
        self.parts.resize(base + stop, 0)
        for i in range(start + 1, meanings.size * (shift + bits <= CODE_BITS)):
            self.parts[base + meanings[i]] = (i - start) << shift

    @property
    def size(self) -> int:
        """The integers that it holds, and about the work of one pass over it."""
        return self.index.size + 3 * self.count + self.arrivals.size + 2 * self.operators.size

    @cython.nogil
    def field(self, i: cython.int) -> cython.int:
        """The bits of variable `i`."""
        return ((1 << (self.shifts[i + 1] - self.shifts[i])) - 1) << self.shifts[i]

    @cython.nogil
    def code_of(self, values: Ints, start: cython.int) -> cython.int:
        code: cython.int = 0
        for i in range(self.variables.size):
            code |= self.parts[self.bases[i] + values[start + self.variables[i]]]
        return code

    @cython.nogil
    def state_of(self, values: Ints, start: cython.int) -> cython.int:
        """NONE only for a state that lies past a useless operator, and so is a dead end."""
        cell = self.code_of(values, start)
        if self.mask != DIRECT:
            cell = hashed_cell(self.index, 0, self.mask, cell)
        return self.index[cell]
