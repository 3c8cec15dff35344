"""Solving tasks."""

from __future__ import annotations

from planner.solving import solve as solver
from planner.solving.options import Options


def solve(task, *, engine=None, **options):
    return solver.solve(task, Options(**options))
