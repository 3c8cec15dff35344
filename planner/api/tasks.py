"""Loading tasks, and checking models."""

from __future__ import annotations

import os

from planner.model import task as model
from planner.model.errors import TaskError
from planner.reading.files import read_source, text_source
from planner.reading.tasks import read_domain, read_task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    import pddl.core

    from planner.api.situations import Situation
    from planner.model.findings import Findings
    from planner.model.places import Source

    DomainInput: TypeAlias = str | os.PathLike[str] | pddl.core.Domain
    ProblemInput: TypeAlias = str | os.PathLike[str] | pddl.core.Problem


class Task(model.Task):
    """A domain with a problem, read and checked."""

    @property
    def initial(self) -> Situation:
        """The situation in which nothing has been done yet."""
        from planner.api.situations import initial

        return initial(self)


def source(given: DomainInput | ProblemInput) -> Source:
    if isinstance(given, str | os.PathLike):
        return read_source(given)
    from planner.interop.pddl_objects import source_of

    return source_of(given)


def task_from(domain: Source, problem: Source) -> Task:
    return Task(**read_task(domain, problem)._asdict())


def load(domain: DomainInput, problem: ProblemInput) -> Task:
    """Takes paths, or objects of the `pddl` package. Raises `InputError` or `UnsupportedError`."""
    return task_from(source(domain), source(problem))


def loads(domain: str, problem: str) -> Task:
    """As `load`, from PDDL text."""
    return task_from(text_source(domain, "<domain>"), text_source(problem, "<problem>"))


def check(domain: DomainInput, problem: ProblemInput | None = None) -> Findings:
    """Every mistake, or if there is none, every likely slip. Nothing is searched."""
    from planner.explaining.slips import likely_slips
    from planner.model.findings import Findings

    try:
        task = None if problem is None else load(domain, problem)
        read = task.domain if task else read_domain(source(domain))
    except TaskError as error:
        return Findings(error.status, error.diagnostics)
    return Findings("ok", (*(task or read).warnings, *likely_slips(read, task)))
