"""Priority queues of integers."""

from __future__ import annotations

import cython

from planner.containers.arrays import LOW_BITS, NONE, Ints, Longs
from planner.containers.tables import Rows

SMALL_KEYS = 2048
UNREACHED = 0x7FFFFFFF  # For the distances of a Dijkstra search.


@cython.cclass
class BucketQueue:
    """Gives items by (key, tie), lowest first, and equal ones in order of arrival.

    Searches meet few distinct priorities, so the heap holds buckets and not items. Keys and ties
    are below 2**62. With `newest_first`, equal items leave in reverse order.
    """

    size: cython.int
    newest_first: cython.bint
    priorities: Rows  # Numbers the buckets.
    scratch: Ints
    keys: Longs  # Per bucket, as are the next three.
    ties: Longs
    first: Ints
    last: Ints
    heap: Ints  # The buckets that hold something.
    cells: Ints  # Pairs: an item, and the position of the next pair in its bucket.
    free: cython.int
    recent: cython.int

    def __init__(self, newest_first: cython.bint = False) -> None:
        self.size = 0
        self.newest_first = newest_first
        self.priorities, self.scratch = Rows(4), Ints(4)
        self.keys, self.ties = Longs(), Longs()
        self.first, self.last, self.heap, self.cells = Ints(), Ints(), Ints(), Ints()
        self.free = self.recent = NONE

    @cython.ccall
    @cython.nogil
    def push(self, key: cython.longlong, tie: cython.longlong, item: cython.int) -> None:
        bucket = self.recent
        if bucket == NONE or self.keys[bucket] != key or self.ties[bucket] != tie:
            self.recent = bucket = self._bucket(key, tie)
        cell = self.free
        if cell == NONE:
            cell = self.cells.size
            self.cells.resize(cell + 2, 0)
        else:
            self.free = self.cells[cell + 1]
        cells = self.cells.data
        cells[cell], cells[cell + 1] = item, NONE
        if self.first[bucket] == NONE:
            self.first[bucket] = self.last[bucket] = cell
            self._sift_up(bucket)
        elif self.newest_first:
            cells[cell + 1] = self.first[bucket]
            self.first[bucket] = cell
        else:
            cells[self.last[bucket] + 1] = cell
            self.last[bucket] = cell
        self.size += 1

    @cython.ccall
    @cython.inline
    @cython.nogil
    def least_key(self) -> cython.longlong:
        return self.keys[self.heap[0]]

    @cython.nogil
    def peek(self) -> cython.int:
        return self.cells[self.first[self.heap[0]]]

    @cython.ccall
    @cython.nogil
    def pop(self) -> cython.int:
        bucket, cells = self.heap[0], self.cells.data
        cell = self.first[bucket]
        self.first[bucket] = cells[cell + 1]
        cells[cell + 1] = self.free
        self.free = cell
        if self.first[bucket] == NONE:
            self._drop_least()
        self.size -= 1
        return cells[cell]

    def tolist(self) -> list[int]:
        """The items in the order in which they would leave."""
        items = []
        heap = self.heap.tolist()
        for _, _, bucket in sorted([(self.keys[b], self.ties[b], b) for b in heap]):
            cell: cython.int = self.first[bucket]
            while cell != NONE:
                items.append(self.cells[cell])
                cell = self.cells[cell + 1]
        return items

    @cython.nogil
    def _bucket(self, key: cython.longlong, tie: cython.longlong) -> cython.int:
        row = self.scratch.data
        row[0], row[1], row[2], row[3] = key & LOW_BITS, tie & LOW_BITS, key >> 31, tie >> 31
        bucket = self.priorities.insert(self.scratch)
        if bucket == self.keys.size:
            self.keys.push(key)
            self.ties.push(tie)
            self.first.push(NONE)
            self.last.push(NONE)
        return bucket

    @cython.nogil
    def _before(self, one: cython.int, other: cython.int) -> cython.bint:
        if self.keys[one] != self.keys[other]:
            return self.keys[one] < self.keys[other]
        return self.ties[one] < self.ties[other]

    @cython.nogil
    def _sift_up(self, bucket: cython.int) -> None:
        position = self.heap.size
        self.heap.push(bucket)
        heap = self.heap.data
        while position and self._before(bucket, heap[(position - 1) >> 1]):
            heap[position] = heap[(position - 1) >> 1]
            position = (position - 1) >> 1
        heap[position] = bucket

    @cython.nogil
    def _drop_least(self) -> None:
        bucket = self.heap.pop()
        heap, size = self.heap.data, self.heap.size
        if not size:
            return
        position: cython.int = 0
        while 2 * position + 1 < size:
            child = 2 * position + 1
            if child + 1 < size and self._before(heap[child + 1], heap[child]):
                child += 1
            if not self._before(heap[child], bucket):
                break
            heap[position] = heap[child]
            position = child
        heap[position] = bucket


@cython.cclass
class Heap:
    """Gives items by (key, tie), lowest first. For priorities that seldom repeat."""

    size: cython.int
    keys: Longs
    ties: Longs
    items: Ints

    def __init__(self) -> None:
        self.size, self.keys, self.ties, self.items = 0, Longs(), Longs(), Ints()

    @cython.inline
    @cython.nogil
    def clear(self) -> None:
        self.size = 0

    @cython.inline
    @cython.nogil
    def least_key(self) -> cython.longlong:
        return self.keys[0]

    @cython.ccall
    @cython.nogil
    def push(self, key: cython.longlong, tie: cython.longlong, item: cython.int) -> None:
        position = self.size
        self.size += 1
        if self.size > self.items.size:
            self.keys.push(key)
            self.ties.push(tie)
            self.items.push(item)
        while position and self._is_after((position - 1) >> 1, key, tie):
            self._move((position - 1) >> 1, position)
            position = (position - 1) >> 1
        self.keys[position], self.ties[position], self.items[position] = key, tie, item

    @cython.ccall
    @cython.nogil
    def pop(self) -> cython.int:
        item = self.items[0]
        self.size -= 1
        position: cython.int = 0
        while 2 * position + 1 < self.size:
            child = 2 * position + 1
            if self._is_after(child, self.keys[child + 1], self.ties[child + 1]):
                child += 1
            if not self._is_after(self.size, self.keys[child], self.ties[child]):
                break
            self._move(child, position)
            position = child
        self._move(self.size, position)
        return item

    @cython.nogil
    def _is_after(
        self, position: cython.int, key: cython.longlong, tie: cython.longlong
    ) -> cython.bint:
        if self.keys[position] != key:
            return self.keys[position] > key
        return self.ties[position] > tie

    @cython.nogil
    def _move(self, source: cython.int, target: cython.int) -> None:
        self.keys[target], self.ties[target] = self.keys[source], self.ties[source]
        self.items[target] = self.items[source]


@cython.cclass
class MonotoneQueue:
    """The queue of a Dijkstra search: no key is pushed that is below the last one popped.

    Small keys index their buckets directly. Larger ones wait in a radix heap (Ahuja, Mehlhorn,
    Orlin and Tarjan 1990), in the bucket of the highest bit in which they differ from `key`.
    """

    size: cython.int
    key: cython.int  # Of the item last popped.
    highest: cython.int
    first: Ints  # Per bucket: the small keys, then 32 for the radix heap.
    cells: Ints  # Triples: item, key, and the position of the next triple in the bucket.

    def __init__(self) -> None:
        self.first = Ints(SMALL_KEYS + 32, NONE)
        self.cells = Ints()
        self.size = self.key = self.highest = 0

    @cython.nogil
    def clear(self) -> None:
        if self.size:
            for bucket in range(min(self.key, SMALL_KEYS), self.highest + 1):
                self.first[bucket] = NONE
        self.size = self.key = self.highest = self.cells.size = 0

    @cython.nogil
    def push(self, key: cython.int, item: cython.int) -> None:
        cell = self.cells.size
        self.cells.extend_unset(3)
        self.cells[cell], self.cells[cell + 1] = item, key
        self._link(cell, key)
        self.size += 1

    @cython.nogil
    def _link(self, cell: cython.int, key: cython.int) -> None:
        bucket = key
        if key >= SMALL_KEYS:
            bucket = SMALL_KEYS
            differing = key ^ self.key if self.key >= SMALL_KEYS else LOW_BITS
            while differing:
                differing >>= 1
                bucket += 1
        self.cells[cell + 2] = self.first[bucket]
        self.first[bucket] = cell
        self.highest = max(self.highest, bucket)

    @cython.nogil
    def pop(self) -> cython.int:
        first, cells = self.first.data, self.cells.data
        bucket = min(self.key, SMALL_KEYS)
        while first[bucket] == NONE:
            bucket += 1
        if bucket > SMALL_KEYS:
            self._spread(bucket)
            bucket = SMALL_KEYS
        cell = first[bucket]
        first[bucket] = cells[cell + 2]
        self.key = cells[cell + 1]
        self.size -= 1
        return cells[cell]

    @cython.nogil
    def _spread(self, bucket: cython.int) -> None:
        """Advances `key` to the least in the bucket, which moves its items to lower buckets."""
        cells = self.cells.data
        cell = self.first[bucket]
        self.key = LOW_BITS
        while cell != NONE:
            self.key = min(self.key, cells[cell + 1])
            cell = cells[cell + 2]
        cell = self.first[bucket]
        self.first[bucket] = NONE
        while cell != NONE:
            following = cells[cell + 2]
            self._link(cell, cells[cell + 1])
            cell = following
