"""Invariants that show that there is no plan: found here, and checked in `checking`."""
