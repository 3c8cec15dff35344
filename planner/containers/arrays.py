"""Growable arrays of numbers, and lists of lists, usable without the GIL.

Use them as Python's lists: `array[i]`, `for item in array`, `for item in lists[i]`. In a compiled
module those forms become pointer code with no checks (see `building/rewriting.py`). Uncompiled, a
bad index is an error, and so is a loop over an array whose memory moves as it grows.

`data` is the pointer itself, for the few inner loops that are measurably faster with it in a local.
It is stale after the array has grown. Unlike a memoryview, it lets an array grow without the GIL.
"""

from __future__ import annotations

import cython

from planner.containers.meter import Meter

if cython.compiled:
    from cython.cimports.libc.stdlib import free, realloc  # type: ignore[import-untyped]
else:
    from planner.containers.checked import CheckedBlock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

NONE = -1
MAX_SIZE = 2147483000  # Indices are 32-bit.
LOW_BITS = 0x7FFFFFFF  # A word's sign bit stays clear, so that compiled and uncompiled code agree.


@cython.nogil
def _capacity_for(needed: cython.longlong, held: cython.longlong) -> cython.int:
    """A negative need is a sum of two sizes that has wrapped round."""
    if not 0 <= needed <= MAX_SIZE:
        raise MemoryError
    return min(max(needed, held + (held >> 1) + 4), MAX_SIZE)


@cython.nogil
def _reallocated(block: cython.p_void, size: cython.longlong) -> cython.p_void:
    grown: cython.p_void = realloc(block, size)
    if not grown:
        raise MemoryError
    return grown


def _checked(index: int, size: int) -> int:
    if not 0 <= index < size:
        raise IndexError(index)
    return index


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

    @cython.nogil
    def reserve(self, capacity: cython.longlong) -> None:
        if not 0 <= capacity <= self.capacity:
            wanted: cython.longlong = _capacity_for(capacity, self.capacity)
            if cython.compiled:
                self.data = cython.cast(cython.p_int, _reallocated(self.data, 4 * wanted))
            else:
                self.data = CheckedBlock(self, "i", wanted, self.data)
            self.capacity = wanted

    @cython.inline
    @cython.nogil
    def extend_unset(self, count: cython.longlong) -> None:
        """Adds so many items, which must be set before they are read."""
        if self.size + count > self.capacity:
            self.reserve(self.size + count)
        self.size += count

    @cython.ccall
    @cython.nogil
    def resize(self, size: cython.longlong, value: cython.int) -> None:
        """Items that are new get `value`."""
        self.reserve(size)
        data, old_size, self.size = self.data, self.size, size
        for i in range(old_size, size):
            data[i] = value

    @cython.inline
    @cython.nogil
    def truncate(self, size: cython.int) -> None:
        self.size = size

    @cython.inline
    @cython.nogil
    def clear(self) -> None:
        self.size = 0

    @cython.ccall
    @cython.nogil
    def fill(self, value: cython.int) -> None:
        data = self.data
        for i in range(self.size):
            data[i] = value

    @cython.ccall
    @cython.inline
    @cython.nogil
    def push(self, value: cython.int) -> None:
        self.extend_unset(1)
        self.data[self.size - 1] = value

    @cython.inline
    @cython.nogil
    def last(self) -> cython.int:
        return self.data[self.size - 1]

    @cython.inline
    @cython.nogil
    def pop(self) -> cython.int:
        value = self.last()
        self.size -= 1
        return value

    @cython.nogil
    def extend_range(self, other: Ints, start: cython.int, stop: cython.int) -> None:
        """Appends `other[start:stop]`."""
        shift = self.size - start
        self.extend_unset(stop - start)
        data, source = self.data, other.data
        for i in range(start, stop):
            data[shift + i] = source[i]

    @cython.inline
    @cython.nogil
    def extend(self, other: Ints) -> None:
        self.extend_range(other, 0, other.size)

    @cython.nogil
    def extend_list(self, lists: Lists, index: cython.int) -> None:
        """Appends `lists[index]`."""
        self.extend_range(lists.items, lists.starts[index], lists.starts[index + 1])

    @cython.ccall
    @cython.nogil
    def assign(self, other: Ints) -> None:
        self.clear()
        self.extend(other)

    @cython.nogil
    def has_between(self, value: cython.int, start: cython.int, stop: cython.int) -> cython.bint:
        for item in self.between(start, stop):
            if item == value:
                return True
        return False

    @cython.inline
    @cython.nogil
    def has(self, value: cython.int) -> cython.bint:
        return self.has_between(value, 0, self.size)

    @cython.nogil
    def reverse(self) -> None:
        data, last = self.data, self.size - 1
        for i in range(self.size >> 1):
            data[i], data[last - i] = data[last - i], data[i]

    @cython.nogil
    def sort_range(self, start: cython.int, stop: cython.int) -> None:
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

    @cython.inline
    @cython.nogil
    def sort(self) -> None:
        self.sort_range(0, self.size)

    @cython.nogil
    def sort_unique(self, start: cython.int) -> None:
        """Sorts the items from `start` on, and drops repeats among them."""
        self.sort_range(start, self.size)
        data, kept = self.data, start
        for i in range(start, self.size):
            if kept == start or data[i] != data[kept - 1]:
                data[kept] = data[i]
                kept += 1
        self.size = kept

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: int) -> int:
        return self.data[_checked(index, self.size)]

    def __setitem__(self, index: int, value: int) -> None:
        self.data[_checked(index, self.size)] = value

    def __iter__(self) -> Iterator[int]:
        return self.between(0, self.size)

    def between(self, start: cython.int, stop: cython.int) -> Iterator[int]:
        """For a loop over the items from `start` up to `stop`."""
        if cython.compiled:
            return iter([self.data[i] for i in range(max(start, 0), min(stop, self.size))])
        else:
            return map(self.data.__getitem__, range(start, stop))

    def tolist(self) -> list[int]:
        return [self.data[i] for i in range(self.size)]


@cython.ccall
def ints(values: Iterable[int]) -> Ints:
    array = Ints()
    for value in values:
        array.push(value)
    return array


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
            wanted: cython.longlong = _capacity_for(size, self.capacity)
            if cython.compiled:
                self.data = cython.cast(cython.p_longlong, _reallocated(self.data, 8 * wanted))
            else:
                self.data = CheckedBlock(self, "q", wanted, self.data)
            self.capacity = wanted
        old_size, self.size = self.size, size
        for i in range(old_size, size):
            self.data[i] = value

    @cython.ccall
    @cython.inline
    @cython.nogil
    def push(self, value: cython.longlong) -> None:
        if self.size == self.capacity:
            self.resize(self.size + 1, value)
        else:
            self.size += 1
            self.data[self.size - 1] = value

    @cython.inline
    @cython.nogil
    def truncate(self, size: cython.int) -> None:
        self.size = size

    @cython.ccall
    @cython.nogil
    def assign(self, other: Longs) -> None:
        self.resize(other.size, 0)
        data, source = self.data, other.data
        for i in range(other.size):
            data[i] = source[i]

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: int) -> int:
        return self.data[_checked(index, self.size)]

    def __setitem__(self, index: int, value: int) -> None:
        self.data[_checked(index, self.size)] = value

    def __iter__(self) -> Iterator[int]:
        return iter(self.tolist())

    def tolist(self) -> list[int]:
        return [self.data[i] for i in range(self.size)]


@cython.cclass
class Doubles:
    """A fixed number of floating-point numbers."""

    data: cython.p_double
    size: cython.int

    def __init__(self, values: list[float]) -> None:
        self.size = len(values)
        if cython.compiled:
            self.data = cython.cast(cython.p_double, _reallocated(cython.NULL, 8 * len(values) + 8))
        else:
            self.data = CheckedBlock(self, "d", self.size, None)
        for i in range(self.size):
            self.data[i] = values[i]

    def __dealloc__(self) -> None:
        free(self.data)

    def __getitem__(self, index: int) -> float:
        return self.data[_checked(index, self.size)]

    def __setitem__(self, index: int, value: float) -> None:
        self.data[_checked(index, self.size)] = value


@cython.cclass
class Lists:
    """A list of lists: list `i` is `items[starts[i] : starts[i + 1]]`.

    To add a list, `append` it, or push onto `items` and then call `close`.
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

    @cython.ccall
    @cython.nogil
    def append(self, items: Ints) -> None:
        self.items.extend(items)
        self.close()

    @cython.nogil
    def append_list(self, lists: Lists, index: cython.int) -> None:
        self.items.extend_list(lists, index)
        self.close()

    @cython.inline
    @cython.nogil
    def push_onto_last(self, item: cython.int) -> None:
        """Adds an item to the list that was closed last."""
        self.items.push(item)
        self.starts[self.count] = self.items.size

    @cython.nogil
    def truncate(self, count: cython.int) -> None:
        self.count, self.starts.size, self.items.size = count, count + 1, self.starts[count]

    @cython.inline
    @cython.nogil
    def length(self, index: cython.int) -> cython.int:
        return self.starts[index + 1] - self.starts[index]

    @cython.inline
    @cython.nogil
    def item(self, index: cython.int, position: cython.int) -> cython.int:
        return self.items[self.starts[index] + position]

    @cython.inline
    @cython.nogil
    def has(self, index: cython.int, value: cython.int) -> cython.bint:
        return self.items.has_between(value, self.starts[index], self.starts[index + 1])

    @cython.ccall
    def inverted(self, count: cython.int, meter: Meter | None) -> Lists:
        """For each value below `count`, the lists that hold it, in rising order."""
        result = Lists()
        result.count = count
        result.starts.resize(count + 2, 0)
        result.items.extend_unset(self.items.size)
        ends, items, starts = result.starts.data, self.items.data, self.starts.data
        for i in range(self.items.size):
            ends[items[i] + 2] += 1
            if i & 0xFFFF == 0xFFFF and meter is not None:
                meter.spend(1 << 17)
        for value in range(count):
            ends[value + 2] += ends[value + 1]
        for index in range(self.count):
            for i in range(starts[index], starts[index + 1]):
                result.items[ends[items[i] + 1]] = index
                ends[items[i] + 1] += 1
                if i & 0xFFFF == 0xFFFF and meter is not None:
                    meter.spend(1 << 18)
        result.starts.truncate(count + 1)
        return result

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> list[int]:
        start: cython.int = self.starts[_checked(index, self.count)]
        return [self.items[i] for i in range(start, self.starts[index + 1])]


@cython.ccall
def grouped(keys: Ints, count: cython.int) -> Lists:
    """For each key below `count`, the positions that hold it. Negative keys are left out."""
    singles = Lists()
    for key in keys:
        if key >= 0:
            singles.items.push(key)
        singles.close()
    return singles.inverted(count, None)
