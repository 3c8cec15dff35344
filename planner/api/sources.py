"""The forms in which a caller may give a domain, a problem or a plan, as text for the reader."""

from __future__ import annotations

import os

from planner.model.errors import UsageError
from planner.model.formulas import parenthesised
from planner.model.places import Source
from planner.model.task import Ground, Task
from planner.reading.files import read_source, text_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Protocol, TypeAlias

    import pddl.core

    class HasTask(Protocol):
        @property
        def task(self) -> Task: ...


DomainInput: TypeAlias = "str | os.PathLike[str] | pddl.core.Domain"
ProblemInput: TypeAlias = "str | os.PathLike[str] | pddl.core.Problem"
# A plan, its steps, its text, or the path of its file.
Steps: TypeAlias = "Iterable[str | Ground] | str | os.PathLike[str]"
Start: TypeAlias = "Task | HasTask"  # A task, or a situation.


def task_of(start: Start) -> Task:
    if isinstance(start, Task):
        return start
    if not hasattr(type(start), "task"):
        raise UsageError(f"a task or a situation is needed here, and not {start!r:.60}")
    return start.task


def source(given: DomainInput | ProblemInput) -> Source:
    if isinstance(given, str | os.PathLike):
        return read_source(given)
    from planner.interop.pddl_objects import source_of  # It loads the package `pddl`.

    return source_of(given)


def steps_source(steps: Steps) -> Source:
    """A string is a path if it names a file or has no parenthesis, and else is the steps."""
    if isinstance(steps, os.PathLike):
        return read_source(steps)
    if not isinstance(steps, str):
        if not hasattr(steps, "__iter__"):
            raise UsageError(f"a plan, its steps or its file is needed here, and not {steps!r:.60}")
        lines = [parenthesised(*one) if isinstance(one, tuple) else str(one) for one in steps]
        return text_source("\n".join(lines), "<plan>")
    if os.path.exists(steps) or (steps.strip() and "(" not in steps):
        return read_source(steps)
    return text_source(steps, "<plan>")
