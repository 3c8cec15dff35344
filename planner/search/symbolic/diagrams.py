"""The decision diagrams of one search: OxiDD's manager, its memory, and the work done in it."""

from __future__ import annotations

import os

from planner.containers.meter import Meter
from planner.runtime.extensions import compiled_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeAlias, TypeVar

    from oxidd.bcdd import BCDDFunction, BCDDManager
    from oxidd.util import BooleanOperator

    T = TypeVar("T")
    Diagram: TypeAlias = BCDDFunction

# An operation on diagrams much larger than the cache repeats itself, up to exponentially. But
# the cache is filled at creation, which holds up all threads.
NODES_PER_CACHE_ENTRY = 8
MOST_CACHE_ENTRIES = 1 << 22
NODES_PER_GARBAGE = 16  # Of the capacity. Frequent collections keep the memory in use small.

# Work per call, per node made, per node read, and per node that a collection looks at.
CALL_WORK = 500
MAKING_WORK = 150
READING_WORK = 15
COLLECTING_WORK = 10


_oxidd = compiled_module("oxidd._oxidd")  # The package would take 50 ms.
AND: BooleanOperator = _oxidd.BooleanOperator.AND


class Diagrams:
    """An operation raises `MemoryError` if it needs more than `capacity` nodes."""

    def __init__(self, capacity: int, meter: Meter) -> None:
        # OxiDD's one worker stays idle, yet would claim 1 GiB of address space for its stack.
        os.environ.setdefault("OXIDD_STACK_SIZE", str(1 << 24))
        cache = min(capacity // NODES_PER_CACHE_ENTRY, MOST_CACHE_ENTRIES)
        self.manager: BCDDManager = _oxidd.BCDDManager(capacity, cache, 1)
        self.true, self.false = self.manager.true(), self.manager.false()
        self.capacity, self.meter = capacity, meter
        meter.spend(COLLECTING_WORK * cache)
        self.nodes = 0
        self.next_collection = capacity // NODES_PER_GARBAGE

    def account(self, read: int = 0, calls: int = 1) -> None:
        """Counts the work since last time, which went over `read` nodes, and frees garbage."""
        nodes = self.manager.approx_num_inner_nodes()
        work = CALL_WORK * calls + READING_WORK * read + MAKING_WORK * max(0, nodes - self.nodes)
        self.nodes = nodes
        self.meter.spend(work)
        if nodes > self.next_collection:
            self._collect()

    def _collect(self) -> None:
        self.meter.spend(COLLECTING_WORK * self.nodes)
        self.manager.gc()
        self.nodes = self.manager.approx_num_inner_nodes()
        room = self.capacity - self.nodes
        if room < self.capacity // 4:
            raise MemoryError  # From here on, most of the time would go into collecting.
        garbage = max(self.capacity // NODES_PER_GARBAGE, 2 * self.nodes)
        self.next_collection = self.nodes + min(garbage, room // 2)

    def size(self, diagram: Diagram) -> int:
        size = diagram.node_count()
        self.account(size)
        return size

    def all_of(self, diagrams: list[Diagram]) -> Diagram:
        return self._fold(diagrams or [self.true], lambda one, other: one & other)

    def any_of(self, diagrams: list[Diagram]) -> Diagram:
        return self._fold(diagrams or [self.false], lambda one, other: one | other)

    def _fold(self, parts: list[Diagram], join: Callable[[Diagram, Diagram], Diagram]) -> Diagram:
        if len(parts) == 1:
            return parts[0]
        half = len(parts) // 2
        whole = join(self._fold(parts[:half], join), self._fold(parts[half:], join))
        self.account()
        return whole


def merged(parts: list[T], join: Callable[[T, T], T | None]) -> list[T]:
    """Joins neighbours, round after round. `join` gives None for a pair that would be too big."""
    finished: list[T] = []
    while len(parts) > 1:
        joined = []
        for first, second in zip(parts[::2], parts[1::2], strict=False):
            both = join(first, second)
            if both is None:
                finished += first, second
            else:
                joined.append(both)
        parts = joined + parts[len(parts) & ~1 :]
    return finished + parts
