"""Loading tasks."""

from __future__ import annotations

from planner.model.task import Task
from planner.reading.files import read_source
from planner.reading.tasks import read_task


def load(domain: str, problem: str) -> Task:
    return read_task(read_source(domain), read_source(problem))
