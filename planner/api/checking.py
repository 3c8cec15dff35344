"""Checking models."""

from __future__ import annotations

from planner.api.sources import DomainInput, ProblemInput, source
from planner.explaining.slips import likely_slips
from planner.model.errors import TaskError
from planner.model.findings import Findings
from planner.reading.tasks import read_domain, read_task


def check(domain: DomainInput, problem: ProblemInput | None = None) -> Findings:
    """Every mistake, or if there is none, every likely slip. Nothing is searched."""
    try:
        task = None if problem is None else read_task(source(domain), source(problem))
        read = task.domain if task else read_domain(source(domain))
    except TaskError as error:
        return Findings(error.status, error.diagnostics)
    return Findings("ok", (*(task or read).warnings, *likely_slips(read, task)))
