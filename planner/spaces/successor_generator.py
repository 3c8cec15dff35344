"""Finds the operators whose preconditions hold, by a decision tree over the variables."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask

LEAF_SIZE = 4  # So few operators are quicker tested than told apart.
HEADER = 3


@cython.final
@cython.cclass
class SuccessorGenerator:
    """The operators under a node at depth `d` agree on their first `d` preconditions.

    A node in `cells` is its depth, its numbers of operators and of branches, the operators, and
    the branches. A branch is a fact and a child, or the complement of a variable and the offset
    in `tables` at which the variable's facts index their children.
    """

    preconditions: Lists
    cells: Ints
    tables: Ints

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.preconditions = task.operators.preconditions
        self.cells, self.tables = Ints(), Ints()
        count = task.operators.count
        order, scratch = Ints(count), Ints(count)
        for operator in range(count):
            order[operator] = operator
        ends, facts = Ints(task.fact_count), Ints()
        # Quadruples: a range of `order`, its depth, and where its node's position is to go.
        pending = Ints(4)
        pending[1] = count
        while pending.size:
            link, depth, stop, start = pending.pop(), pending.pop(), pending.pop(), pending.pop()
            if link > 0:
                self.cells[link] = self.cells.size
            elif link < 0:
                self.tables[~link] = self.cells.size
            node = self.cells.size
            self.cells.resize(node + HEADER, depth)
            facts.clear()
            if stop - start <= LEAF_SIZE:
                self.cells.extend_range(order, start, stop)
            else:
                self._partition(order, start, stop, depth, scratch, ends, facts)
            self.cells[node + 1] = self.cells.size - node - HEADER
            first_branch = self.cells.size
            self._add_branches(task, facts, ends, start, depth, pending)
            self.cells[node + 2] = (self.cells.size - first_branch) >> 1
            meter.spend(20 + 10 * (stop - start))

    @cython.cfunc
    def _partition(
        self,
        order: Ints,
        start: cython.int,
        stop: cython.int,
        depth: cython.int,
        scratch: Ints,
        ends: Ints,
        facts: Ints,
    ) -> None:
        """Sorts the operators by their next precondition. Those with none join the node."""
        starts, items = self.preconditions.starts.data, self.preconditions.items.data
        scratch.clear()
        for i in range(start, stop):
            operator = order[i]
            if starts[operator] + depth == starts[operator + 1]:
                self.cells.push(operator)
            else:
                scratch.push(operator)
                fact = items[starts[operator] + depth]
                if ends[fact] == 0:
                    facts.push(fact)
                ends[fact] += 1
        facts.sort()
        for i in range(facts.size):
            ends[facts[i]], start = start, start + ends[facts[i]]
        for i in range(scratch.size):
            fact = items[starts[scratch[i]] + depth]
            order[ends[fact]] = scratch[i]
            ends[fact] += 1

    @cython.cfunc
    def _add_branches(
        self,
        task: GroundTask,
        facts: Ints,
        ends: Ints,
        start: cython.int,
        depth: cython.int,
        pending: Ints,
    ) -> None:
        i: cython.int = 0
        while i < facts.size:
            variable = task.variable_of[facts[i]]
            first, last = task.first_fact[variable], task.first_fact[variable + 1]
            j = i
            while j < facts.size and facts[j] < last:
                j += 1
            tabled = j - i > 2 and 8 * (j - i) >= last - first
            table = self.tables.size - first
            if tabled:
                self.cells.push(~variable)
                self.cells.push(table)
                self.tables.resize(table + last, NONE)
            for k in range(i, j):
                fact = facts[k]
                if not tabled:
                    self.cells.push(fact)
                    self.cells.push(NONE)
                pending.push(start)
                pending.push(ends[fact])
                pending.push(depth + 1)
                pending.push(~(table + fact) if tabled else self.cells.size - 1)
                start, ends[fact] = ends[fact], 0
            i = j

    @cython.cfunc
    @cython.nogil
    def collect(
        self, values: cython.p_int, holds: cython.p_int, stack: Ints, found: Ints
    ) -> cython.int:
        """Pushes the operators onto `found`. Gives the work that it took."""
        cells, tables = self.cells.data, self.tables.data
        starts, items = self.preconditions.starts.data, self.preconditions.items.data
        work: cython.int = 0
        stack.clear()
        stack.push(0)
        while stack.size:
            node = stack.pop()
            first_branch = node + HEADER + cells[node + 1]
            count: cython.int = found.size
            found.extend_unset(cells[node + 1])
            for i in range(node + HEADER, first_branch):
                applies: cython.int = 1
                for j in range(starts[cells[i]] + cells[node], starts[cells[i] + 1]):
                    applies &= holds[items[j]]
                found[count] = cells[i]
                count += applies
            found.truncate(count)
            count = stack.size
            stack.extend_unset(cells[node + 2])
            for i in range(first_branch, first_branch + 2 * cells[node + 2], 2):
                if cells[i] >= 0:
                    child = cells[i + 1] if holds[cells[i]] else NONE
                else:
                    child = tables[cells[i + 1] + values[~cells[i]]]
                stack[count] = child
                count += child != NONE
            stack.truncate(count)
            work += 6 + 3 * cells[node + 1] + cells[node + 2]
        return work
