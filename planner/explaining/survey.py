"""Visits reachable states, those with the most goals first, and notes what holds in each."""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints
from planner.containers.meter import Meter
from planner.containers.queues import BucketQueue
from planner.ground_task.task import GroundTask
from planner.model.formulas import Number
from planner.search.search import Nodes, Successors
from planner.spaces.ground import GroundCursor, GroundSpace


@cython.cclass
class Survey:
    """States are numbered in the order of their visits. A set of them is the bits of an int."""

    task: GroundTask
    state: GroundCursor
    successors: Successors
    nodes: Nodes
    open: BucketQueue
    visited: Ints  # Per state, its node.
    table: bytearray  # For each eight states, a byte per fact.
    numbers: list[list[Number | None]]  # Per state, if the task has slots: their values.

    def __init__(self, task: GroundTask, meter: Meter, work: cython.longlong) -> None:
        self.task, self.state = task, GroundCursor(GroundSpace(task, meter), meter)
        self.nodes, self.open = Nodes(self.state.words, meter), BucketQueue()
        self.visited, self.table, self.numbers = Ints(), bytearray(), []
        self.open.push(0, 0, 0)
        self.successors = Successors(self.state, in_domain_order=True, unit_costs=True)
        deadline = meter.work + work
        while self.open.size and meter.work < deadline:
            node = self.open.pop()
            self.nodes.load(node, self.state)
            self._record(node)
            self._expand(node)

    @cython.cfunc
    def _record(self, node: cython.int) -> None:
        task, state = self.task, self.state
        bit: cython.int = 1 << (self.visited.size & 7)
        if bit == 1:
            self.table.extend(bytes(task.fact_count))
        start: cython.longlong = len(self.table) - task.fact_count
        for variable in range(task.variable_count):
            self.table[start + state.values[variable]] |= bit
        self.visited.push(node)
        if task.numerics.slot_count:
            self.numbers.append(list(map(state.numbers.value, range(task.numerics.slot_count))))
            state.meter.spend(200 + 50 * task.numerics.slot_count)
        state.meter.spend(100 + 3 * task.variable_count + (task.fact_count >> 2))

    @cython.cfunc
    def _expand(self, node: cython.int) -> None:
        missed: cython.int = 0
        for fact in self.task.goal:
            missed += not self.state.holds[fact]
        depth = self.nodes.costs[node] + 1
        self.successors.start()
        while self.successors.advance():
            child = self.nodes.add(self.state.child)
            if self.nodes.is_new(child):
                self.nodes.link(child, node, self.successors.operator, depth)
                self.open.push(missed, depth, child)

    @property
    def count(self) -> int:
        return self.visited.size

    @property
    def complete(self) -> bool:
        return self.open.size == 0

    def states_with(self, fact: int) -> int:
        return int.from_bytes(self.table[fact :: self.task.fact_count], "little")

    def path(self, state: int) -> list[int]:
        operators = Ints()
        self.nodes.find_path(self.visited[state], operators)
        return operators.tolist()
