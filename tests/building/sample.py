"""Uses every form that the build rewrites. A test compiles it, and compares it with itself."""

from __future__ import annotations

from typing import Final

import cython

from planner.containers.arrays import NONE, Doubles, Ints, Lists, Longs, ints
from planner.containers.meter import Meter
from planner.containers.tables import Rows

BASE = 31
MODULUS = (1 << 40) + BASE


@cython.inline
@cython.nogil
def mixed(digest: cython.longlong, value: cython.longlong) -> cython.longlong:
    return (digest * BASE + value) % MODULUS


@cython.cclass
class Walker:
    lists: Final[Lists]
    counts: Ints
    meter: Meter
    log: list[str]

    def __init__(self, lists: list[list[int]], meter: Meter, log: list[str]) -> None:
        self.lists, self.counts, self.meter, self.log = Lists(), Ints(10), meter, log
        for values in lists:
            self.lists.append(ints(values))

    @cython.ccall
    @cython.nogil
    def walk(self) -> cython.longlong:
        digest: cython.longlong = 0
        for index in self.meter.each(self.lists.count):
            for value in self.lists[index]:
                if value == NONE:
                    break
                self.count(value)
                digest = mixed(digest, value)
            else:
                digest = mixed(digest, index)
        for count in self.counts.between(2, 7):
            digest = mixed(digest, count)
        return digest

    @cython.inline
    @cython.nogil
    def count(self, value: cython.int) -> None:
        if value == 0:
            return
        self.counts[value] += 1

    def note(self, line: str) -> None:
        self.log += [line]

    def doubled(self) -> Ints:
        return ints([2 * count for count in self.counts])

    def doubled_count(self, value: int) -> int:
        return self.doubled()[value]


@cython.ccall
def nonempty(values: Ints) -> Ints | None:
    if not values.size:
        return
    return values


def gathered(small: list[int], large: list[int]) -> list[float]:
    """Loops over each kind of array, with one variable for both kinds of integer."""
    found: list[float] = []
    longs, rows, key = Longs(), Rows(len(small)), ints(small)
    for number in large:
        longs.push(number)
    for value in longs:
        found.append(value)
    row = rows.insert(key)
    for value in rows[row]:
        found.append(value)
    halves = Doubles([number / 2 for number in small])
    for half in halves:
        found.append(half)
    return found


@cython.cclass
class Adder:
    @cython.ccall
    @cython.nogil
    def apply(self, value: cython.int) -> cython.int:
        return value + 1


@cython.cclass
class DoublingAdder(Adder):
    @cython.nogil
    def apply(self, value: cython.int) -> cython.int:
        return 2 * Adder.apply(self, value)


@cython.ccall
@cython.nogil
def applied_twice(adder: Adder, value: cython.int) -> cython.int:
    return adder.apply(adder.apply(value))
