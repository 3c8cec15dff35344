"""Seeded random numbers without the GIL, so that runs repeat exactly."""

from __future__ import annotations

import cython

from planner.containers.arrays import LOW_BITS


@cython.cclass
class Random:
    """The "minimal standard" generator (Park, Miller and Stockmeyer 1993). A seed is positive."""

    state: cython.longlong

    def __init__(self, seed: int) -> None:
        self.state = seed

    @cython.ccall
    @cython.nogil
    def below(self, count: cython.int) -> cython.int:
        self.state = self.state * 48271 % LOW_BITS
        return self.state % count

    def fraction(self) -> float:
        """From 0 up to 1."""
        return self.below(LOW_BITS) / float(LOW_BITS)
