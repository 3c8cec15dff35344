"""Loading tasks."""

from __future__ import annotations

from planner.api.sources import DomainInput, ProblemInput, source
from planner.model import task as model
from planner.reading.files import text_source
from planner.reading.tasks import read_task
from planner.situations.interpreter import Interpreter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Unpack

    from planner.api.changes import Changes
    from planner.api.situations import Situation


class Task(model.Task):
    """A domain with a problem, read and checked."""

    @property
    def initial(self) -> Situation:
        """The situation in which nothing has been done yet."""
        from planner.api.situations import Situation  # A solve needs none of its modules.

        return Situation(Interpreter(self))

    def changed(self, **changes: Unpack[Changes]) -> Task:
        """With facts to `add` and `remove`, and other `values`, `objects` or `goal`.

        Raises `InputError` for a name that is unknown or does not fit.
        """
        from planner.api.changes import changed

        return changed(self, **changes)


def load(domain: DomainInput, problem: ProblemInput) -> Task:
    """Takes paths, or objects of the `pddl` package. Raises `InputError` or `UnsupportedError`."""
    return Task(**read_task(source(domain), source(problem))._asdict())


def loads(domain: str, problem: str) -> Task:
    """As `load`, from PDDL text."""
    sources = text_source(domain, "<domain>"), text_source(problem, "<problem>")
    return Task(**read_task(*sources)._asdict())
