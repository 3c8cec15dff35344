"""Finds the operators whose preconditions hold, by a decision tree over the variables."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask

LEAF_SIZE = 4  # So few operators are quicker tested than told apart.
# A variable's branches become a table if they are at least this part of its values. A table takes
# more memory than a list of tests, and less time.
TABLE_DENSITY = 8

# The fields of a node. Its operators follow them, and then its branches.
DEPTH = 0
OPERATOR_COUNT = 1
BRANCH_COUNT = 2
FIELDS = 3


@cython.cclass
class SuccessorGenerator:
    """The operators under a node at depth `d` agree on their first `d` preconditions.

    A node is a position in `cells`. A branch is two cells: a fact and a child, or the complement of
    a variable and the offset in `tables` at which the variable's facts index their children.
    """

    task: GroundTask
    preconditions: Lists
    cells: Ints
    tables: Ints
    # Only while it is being built:
    order: Ints  # The operators, so that those under one node lie together.
    ends: Ints  # Per fact, the end in `order` of the operators that need it next.
    # The nodes that are still to be built. Each is a range of `order`, a depth, and the cell that
    # is to point to it, or the complement of such a place in `tables`.
    pending: Ints

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.preconditions = task, task.operators.preconditions
        self.cells, self.tables, self.ends = Ints(), Ints(), Ints(task.fact_count)
        self.order, self.pending = Ints(task.operators.count), Ints()
        for operator in range(self.order.size):
            self.order[operator] = operator
        self._put_off(0, self.order.size, 0, 0)
        deeper, facts = Ints(), Ints()
        while self.pending.size:
            link, depth = self.pending.pop(), self.pending.pop()
            stop, start = self.pending.pop(), self.pending.pop()
            node = self.cells.size
            if link > 0:
                self.cells[link] = node
            elif link < 0:
                self.tables[~link] = node
            self.cells.resize(node + FIELDS, depth)
            facts.clear()
            if stop - start <= LEAF_SIZE:
                self.cells.extend_range(self.order, start, stop)
            else:
                self._partition(start, stop, depth, deeper, facts)
            first_branch = self.cells.size
            self._add_branches(facts, start, depth)
            self.cells[node + OPERATOR_COUNT] = first_branch - node - FIELDS
            self.cells[node + BRANCH_COUNT] = (self.cells.size - first_branch) >> 1
            meter.spend(20 + 10 * (stop - start))
        self.order = self.ends = self.pending

    @cython.cfunc
    def _put_off(
        self, start: cython.int, stop: cython.int, depth: cython.int, link: cython.int
    ) -> None:
        self.pending.push(start)
        self.pending.push(stop)
        self.pending.push(depth)
        self.pending.push(link)

    @cython.cfunc
    def _partition(
        self, start: cython.int, stop: cython.int, depth: cython.int, deeper: Ints, facts: Ints
    ) -> None:
        """Sorts the operators by their next precondition. Those with none join the node."""
        deeper.clear()
        for operator in self.order.between(start, stop):
            if self.preconditions.length(operator) == depth:
                self.cells.push(operator)
            else:
                deeper.push(operator)
                fact = self.preconditions.item(operator, depth)
                if not self.ends[fact]:
                    facts.push(fact)
                self.ends[fact] += 1
        facts.sort()
        for fact in facts:
            self.ends[fact], start = start, start + self.ends[fact]
        for operator in deeper:
            fact = self.preconditions.item(operator, depth)
            self.order[self.ends[fact]] = operator
            self.ends[fact] += 1

    @cython.cfunc
    def _add_branches(self, facts: Ints, start: cython.int, depth: cython.int) -> None:
        position: cython.int = 0
        while position < facts.size:
            variable = self.task.variable_of[facts[position]]
            first, last = self.task.first_fact[variable], self.task.first_fact[variable + 1]
            stop = position
            while stop < facts.size and facts[stop] < last:
                stop += 1
            count, table = stop - position, self.tables.size - first
            is_table = count > 2 and TABLE_DENSITY * count >= last - first
            if is_table:
                self.cells.push(~variable)
                self.cells.push(table)
                self.tables.resize(table + last, NONE)
            for fact in facts.between(position, stop):
                if not is_table:
                    self.cells.push(fact)
                    self.cells.push(NONE)
                link = ~(table + fact) if is_table else self.cells.size - 1
                self._put_off(start, self.ends[fact], depth + 1, link)
                start, self.ends[fact] = self.ends[fact], 0
            position = stop

    @cython.nogil
    def collect(self, values: Ints, holds: Ints, stack: Ints, found: Ints) -> cython.int:
        """Fills `found` with the operators, and gives the work that it took.

        Each operator or child is written down before it is known to count, and then kept or
        overwritten. That is much quicker than a branch that the processor cannot predict.
        """
        work: cython.int = 0
        found.clear()
        stack.push(0)
        while stack.size:
            node = stack.pop()
            depth, branch_count = self.cells[node + DEPTH], self.cells[node + BRANCH_COUNT]
            first_branch = node + FIELDS + self.cells[node + OPERATOR_COUNT]
            count: cython.int = found.size
            found.extend_unset(self.cells[node + OPERATOR_COUNT])
            for operator in self.cells.between(node + FIELDS, first_branch):
                applies: cython.int = 1
                for position in range(depth, self.preconditions.length(operator)):
                    applies &= holds[self.preconditions.item(operator, position)]
                found[count] = operator
                count += applies
            found.truncate(count)
            count = stack.size
            stack.extend_unset(branch_count)
            for branch in range(first_branch, first_branch + 2 * branch_count, 2):
                test, child = self.cells[branch], self.cells[branch + 1]
                if test >= 0:
                    child = child if holds[test] else NONE
                else:
                    child = self.tables[child + values[~test]]
                stack[count] = child
                count += child != NONE
            stack.truncate(count)
            work += 6 + 3 * (first_branch - node - FIELDS) + branch_count
        return work
