"""Growable arrays of integers, usable without the GIL.

Compiled, `data` is a C pointer: growing needs no copy and no GIL, and spare capacity is never
touched. Uncompiled it is an `array.array`, which catches a bad index, an overflow, and the use of
a `data` that was read before the array grew.
"""

from __future__ import annotations

import cython

from planner.containers.meter import Meter

if cython.compiled:
    from cython.cimports.libc.stdlib import free, realloc  # type: ignore[import-untyped]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

NONE = -1
MAX_SIZE = 2147483000  # Indices are 32-bit.


def _checked_block(old: Any, code: str, capacity: int) -> Any:
    from array import array

    block = array(code, [-123456789]) * capacity  # C leaves new memory unset.
    if isinstance(old, array):
        block[: len(old)] = old
        del old[:]
    return block


@cython.cfunc
@cython.nogil
def _grown(block: cython.p_void, capacity: cython.longlong, width: cython.int) -> cython.p_void:
    if not cython.compiled:
        with cython.gil:
            return _checked_block(block, "i" if width == 4 else "q", capacity)
    grown: cython.p_void = realloc(block, capacity * width)
    if not grown:
        raise MemoryError
    return grown


@cython.cfunc
@cython.nogil
def _capacity_for(needed: cython.longlong, held: cython.longlong) -> cython.int:
    """A negative need is a sum of two sizes that has wrapped round."""
    if not 0 <= needed <= MAX_SIZE:
        raise MemoryError
    return min(max(needed, held + (held >> 1) + 4), MAX_SIZE)


@cython.final
@cython.cclass
class Ints:
    """32-bit integers."""

    data: cython.p_int
    size: cython.int
    capacity: cython.int

    def __init__(self, size: cython.longlong = 0, value: cython.int = 0) -> None:
        self.size = self.capacity = 0
        self.data = cython.NULL
        self.reserve(size + 1)
        self.resize(size, value)

    def __dealloc__(self) -> None:
        free(self.data)

    @cython.cfunc
    @cython.nogil
    def reserve(self, capacity: cython.longlong) -> None:
        if not 0 <= capacity <= self.capacity:
            wanted = _capacity_for(capacity, self.capacity)
            if cython.compiled:
                self.data = cython.cast(cython.p_int, _grown(self.data, wanted, 4))
            else:
                self.data = _grown(self.data, wanted, 4)
            self.capacity = wanted

    @cython.ccall
    @cython.nogil
    def resize(self, size: cython.longlong, value: cython.int) -> None:
        """Items that are new get `value`."""
        self.reserve(size)
        data = self.data
        for i in range(self.size, size):
            data[i] = value
        self.size = size

    @cython.ccall
    @cython.nogil
    def fill(self, value: cython.int) -> None:
        data = self.data
        for i in range(self.size):
            data[i] = value

    @cython.ccall
    @cython.nogil
    def push(self, value: cython.int) -> None:
        if self.size == self.capacity:
            self.reserve(self.size + 1)
        self.data[self.size] = value
        self.size += 1

    @cython.cfunc
    @cython.nogil
    def pop(self) -> cython.int:
        self.size -= 1
        return self.data[self.size]

    @cython.cfunc
    @cython.nogil
    def extend(self, source: cython.p_int, start: cython.int, stop: cython.int) -> None:
        """Appends `source[start:stop]`, which must belong to another array."""
        self.reserve(cython.cast(cython.longlong, self.size) + stop - start)
        data, shift = self.data, self.size - start
        for i in range(start, stop):
            data[shift + i] = source[i]
        self.size += stop - start

    @cython.ccall
    @cython.nogil
    def assign(self, other: Ints) -> None:
        self.size = 0
        self.extend(other.data, 0, other.size)

    @cython.cfunc
    @cython.nogil
    def contains(self, value: cython.int, start: cython.int, stop: cython.int) -> cython.bint:
        for i in range(start, stop):
            if self.data[i] == value:
                return True
        return False

    @cython.cfunc
    @cython.nogil
    def reverse(self) -> None:
        data, last = self.data, self.size - 1
        for i in range(self.size >> 1):
            data[i], data[last - i] = data[last - i], data[i]

    @cython.cfunc
    @cython.nogil
    def sort(self, start: cython.int, stop: cython.int) -> None:
        """Shell sort: nearly all ranges are a handful of items."""
        data = self.data
        gap: cython.int = 1
        while gap < (stop - start) // 6:
            gap = 3 * gap + 1
        while gap:
            for i in range(start + gap, stop):
                value, j = data[i], i
                while j - gap >= start and data[j - gap] > value:
                    data[j] = data[j - gap]
                    j -= gap
                data[j] = value
            gap //= 3

    @cython.cfunc
    @cython.nogil
    def sort_unique(self, start: cython.int) -> None:
        """Sorts the items from `start` on, and drops repeats among them."""
        self.sort(start, self.size)
        data, kept = self.data, start
        for i in range(start, self.size):
            if kept == start or data[i] != data[kept - 1]:
                data[kept] = data[i]
                kept += 1
        self.size = kept

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: cython.int) -> int:
        if not 0 <= index < self.size:
            raise IndexError(index)
        return self.data[index]

    def __setitem__(self, index: cython.int, value: cython.int) -> None:
        if not 0 <= index < self.size:
            raise IndexError(index)
        self.data[index] = value

    def tolist(self) -> list[int]:
        return [self.data[i] for i in range(self.size)]


@cython.ccall
def ints(values: Iterable[int]) -> Ints:
    array = Ints()
    for value in values:
        array.push(value)
    return array


@cython.final
@cython.cclass
class Longs:
    """64-bit integers."""

    data: cython.p_longlong
    size: cython.int
    capacity: cython.int

    def __init__(self, size: cython.longlong = 0, value: cython.longlong = 0) -> None:
        self.size = self.capacity = 0
        self.data = cython.NULL
        self.resize(size + 1, value)
        self.size = size

    def __dealloc__(self) -> None:
        free(self.data)

    @cython.ccall
    @cython.nogil
    def resize(self, size: cython.longlong, value: cython.longlong) -> None:
        """Items that are new get `value`."""
        if not 0 <= size <= self.capacity:
            wanted = _capacity_for(size, self.capacity)
            if cython.compiled:
                self.data = cython.cast(cython.p_longlong, _grown(self.data, wanted, 8))
            else:
                self.data = _grown(self.data, wanted, 8)
            self.capacity = wanted
        for i in range(self.size, size):
            self.data[i] = value
        self.size = size

    @cython.ccall
    @cython.nogil
    def push(self, value: cython.longlong) -> None:
        self.resize(self.size + 1, value)

    def __getitem__(self, index: cython.int) -> int:
        if not 0 <= index < self.size:
            raise IndexError(index)
        return self.data[index]

    def tolist(self) -> list[int]:
        return [self.data[i] for i in range(self.size)]


@cython.final
@cython.cclass
class Doubles:
    """A fixed number of floating-point numbers."""

    data: cython.p_double
    size: cython.int

    def __init__(self, values: list[float]) -> None:
        self.size = len(values)
        if cython.compiled:
            self.data = cython.cast(cython.p_double, _grown(cython.NULL, self.size + 1, 8))
        else:
            self.data = list(values)
        for i in range(self.size):
            self.data[i] = values[i]

    def __dealloc__(self) -> None:
        free(self.data)


@cython.final
@cython.cclass
class Lists:
    """A list of lists: list `i` is `items.data[starts.data[i] : starts.data[i + 1]]`.

    To add a list, push onto `items` and then call `close`.
    """

    starts: Ints
    items: Ints
    count: cython.int

    def __init__(self) -> None:
        self.starts = Ints(1)
        self.items = Ints()
        self.count = 0

    @cython.ccall
    @cython.nogil
    def close(self) -> None:
        self.starts.push(self.items.size)
        self.count += 1

    @cython.cfunc
    @cython.nogil
    def append(self, source: cython.p_int, start: cython.int, stop: cython.int) -> None:
        self.items.extend(source, start, stop)
        self.close()

    @cython.cfunc
    @cython.nogil
    def truncate(self, count: cython.int) -> None:
        self.count, self.starts.size, self.items.size = count, count + 1, self.starts.data[count]

    @cython.cfunc
    @cython.nogil
    def length(self, index: cython.int) -> cython.int:
        return self.starts.data[index + 1] - self.starts.data[index]

    @cython.cfunc
    @cython.nogil
    def has(self, index: cython.int, value: cython.int) -> cython.bint:
        return self.items.contains(value, self.starts.data[index], self.starts.data[index + 1])

    @cython.ccall
    def inverted(self, count: cython.int, meter: Meter | None) -> Lists:
        """For each value below `count`, the lists that hold it, in rising order."""
        result = Lists()
        result.count = count
        result.starts.resize(count + 2, 0)
        result.items.reserve(self.items.size)
        result.items.size = self.items.size
        ends, items, starts = result.starts.data, self.items.data, self.starts.data
        for i in range(self.items.size):
            ends[items[i] + 2] += 1
            if i & 0xFFFF == 0xFFFF and meter is not None:
                meter.spend(1 << 17)
        for value in range(count):
            ends[value + 2] += ends[value + 1]
        for index in range(self.count):
            for i in range(starts[index], starts[index + 1]):
                result.items.data[ends[items[i] + 1]] = index
                ends[items[i] + 1] += 1
                if i & 0xFFFF == 0xFFFF and meter is not None:
                    meter.spend(1 << 18)
        result.starts.size = count + 1
        return result

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: cython.int) -> list[int]:
        if not 0 <= index < self.count:
            raise IndexError(index)
        starts = self.starts.data
        return [self.items.data[i] for i in range(starts[index], starts[index + 1])]


@cython.ccall
def grouped(keys: Ints, count: cython.int) -> Lists:
    """For each key below `count`, the positions that hold it. Negative keys are left out."""
    singles = Lists()
    for i in range(keys.size):
        if keys.data[i] >= 0:
            singles.items.push(keys.data[i])
        singles.close()
    return singles.inverted(count, None)


@cython.cfunc
@cython.nogil
def extend_by(target: Ints, lists: Lists, index: cython.int) -> None:
    target.extend(lists.items.data, lists.starts.data[index], lists.starts.data[index + 1])
