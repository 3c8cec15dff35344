"""Objects that are interchangeable, so that a join need try only one of them (Fox and Long 1999).

Two objects are *twins* if each row that has one is also there with the other in its place. That is
told by a hash of their rows, which may be wrong. So no proof may rest on a join that skips twins.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, Longs
from planner.containers.tables import Rows, hash_of, hash_of_pair

REMEMBERED = 1024  # A power of two. A twin whose sibling has been forgotten is merely tried too.


@cython.cclass
class Twins:
    codes: Ints  # Per object. Twins have the same.
    context: Ints
    probe: cython.longlong  # Counts the calls of `start_probe`.
    tried: Longs  # By their low bits, the hashes of what has been tried, each with its probe.

    def __init__(self, object_count: int) -> None:
        self.codes, self.context = Ints(object_count), Ints()
        self.probe, self.tried = 0, Longs(REMEMBERED)

    @cython.cfunc
    def flip_row(self, symbol: cython.int, rows: Rows, row: cython.int) -> None:
        """Takes in that a row has come or gone. Each relation has a symbol of its own."""
        self.context.clear()
        self.context.extend_range(rows.cells, row * rows.width, (row + 1) * rows.width)
        for column in range(rows.width):
            member, self.context[column] = self.context[column], self.codes.size + symbol
            self.codes[member] ^= hash_of(self.context, 0, rows.width)
            self.context[column] = member

    @cython.inline
    def flip_mark(self, member: cython.int, mark: cython.int) -> None:
        """An object with a mark is no twin of one without it. A second call takes it off."""
        self.codes[member] ^= hash_of_pair(mark, 1)

    @cython.cfunc
    def flip_bound(self, variables: Ints, binding: Ints) -> None:
        """An object that a variable is bound to is no twin of the others, for as long as it is."""
        for variable in variables:
            self.flip_mark(binding[variable], variable)

    @cython.inline
    def start_probe(self) -> cython.longlong:
        self.probe = (self.probe + 1) & 0x7FFFFFFF
        return self.probe

    @cython.cfunc
    def is_first(self, probe: cython.longlong, variables: Ints, binding: Ints) -> cython.bint:
        """Whether the probe has not yet bound these variables to twins of their objects."""
        code: cython.int = 0
        for variable in variables:
            code = hash_of_pair(code, self.codes[binding[variable]])
        entry, position = probe << 31 | code, code & (REMEMBERED - 1)
        is_new: cython.bint = self.tried[position] != entry
        self.tried[position] = entry
        return is_new
