"""Gaussian elimination modulo 2, on rows that are the bits of an int."""

from __future__ import annotations

from planner.containers.meter import Meter

ROW_WORK = 100


class BitRows:
    """Rows in echelon form. Bits below `tag_bits` are no unknowns, and only go along."""

    def __init__(self, meter: Meter, tag_bits: int = 0) -> None:
        self.meter, self.tag_bits = meter, tag_bits
        self.rows: dict[int, int] = {}  # By their length in bits.

    def reduced(self, row: int) -> int:
        rows, size, steps = self.rows, row.bit_length(), 1
        while other := rows.get(row.bit_length()):
            row ^= other
            steps += 1
        self.meter.spend(steps * (ROW_WORK + (size >> 6)))
        return row

    def add(self, row: int) -> int:
        """Gives what is left of it, which is only a tag if it follows from the others."""
        row = self.reduced(row)
        if row.bit_length() > self.tag_bits:
            self.rows[row.bit_length()] = row
        return row

    def weights_against(self, row: int) -> int:
        """Unknowns of which this row has an odd number and the others an even one, or 0.

        Those with high numbers are taken, if they are enough.
        """
        length = self.reduced(row).bit_length()
        weights = 1 << length >> 1
        for other in sorted(other for other in self.rows if other > length > 0):
            weights |= ((self.rows[other] & weights).bit_count() & 1) << (other - 1)
            self.meter.spend(3 * (ROW_WORK + (other >> 6)))
        return weights
