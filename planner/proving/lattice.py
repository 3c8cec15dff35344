"""Finds weights under which some rows of whole numbers sum to 0 modulo m, and another does not.

There are such weights, for some m, just if that row is no whole combination of the others. Euclid's
algorithm brings the rows to echelon form, as for the Hermite normal form, so no m need be guessed.
"""

from __future__ import annotations

from fractions import Fraction
from math import lcm

from planner.containers.meter import Meter

Row = dict[int, int]  # By unknown, without zeros.

MOST_BITS = 512  # Entries can grow exponentially. Past this, a row is dropped.
ENTRY_WORK = 100


class Lattice:
    """Weights are given to unknowns with high numbers, if those are enough."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self.rows: dict[int, Row] = {}  # By their highest unknown.

    def add(self, row: Row) -> None:
        while row := self._reduced(row):
            pivot = max(row)
            if max(map(abs, row.values())).bit_length() > MOST_BITS:
                return
            self.rows[pivot], row = row, self.rows.get(pivot, {})

    def _reduced(self, row: Row) -> Row:
        """Its highest entry is then smaller than that of the row with the same pivot, if any."""
        row = row.copy()
        while row and (base := self.rows.get(pivot := max(row))):
            times = row[pivot] // base[pivot]
            for unknown, entry in base.items():
                row[unknown] = row.get(unknown, 0) - times * entry
                if not row[unknown]:
                    del row[unknown]
            self.meter.spend(ENTRY_WORK * (4 + len(base)) + 15 * len(row))
            if pivot in row:
                break
        return row

    def weights_against(self, row: Row) -> tuple[Row, int] | None:
        """The weights and the modulus, which is 0 where the others sum to 0 exactly."""
        if not (row := self._reduced(row)):
            return None
        first = max(row)
        is_exact = first not in self.rows
        weights = {first: Fraction(1, 1 if is_exact else self.rows[first][first])}
        for pivot in sorted(pivot for pivot in self.rows if pivot > first):
            base = self.rows[pivot]
            self.meter.spend(10 * ENTRY_WORK * len(base))
            if rest := sum([weights[one] * entry for one, entry in base.items() if one in weights]):
                weights[pivot] = -Fraction(rest) / base[pivot]
        scale = lcm(*[weight.denominator for weight in weights.values()])
        whole = {unknown: int(weight * scale) for unknown, weight in weights.items()}
        if is_exact:
            return whole, 0
        half = (scale - 1) // 2
        nearest = {unknown: (weight + half) % scale - half for unknown, weight in whole.items()}
        return {unknown: weight for unknown, weight in nearest.items() if weight}, scale
