"""What a run is asked to do. The names are those of the command line."""

from __future__ import annotations

from planner.model.formulas import Condition, Number
from planner.model.results import Plan, Progress, Visit
from planner.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Options(Value):
    optimal: bool = False
    anytime: bool = False
    first: bool = False
    # The library's functions see to these two, and a `Solver` to all the rest.
    best_effort: bool = False
    always: tuple[Condition, ...] = ()
    max_cost: Number | float | None = None
    search: str | None = None
    # A name, FILE.py:FUNCTION, or a function of a `State`, and of the `Task` if it has a second
    # parameter, that gives None or infinity for a dead end.
    heuristic: str | Callable[..., Number | float | None] | None = None
    admissible: bool = False  # The user's word that their function never overestimates.
    weight: Number | float | None = None  # For `wastar`.
    stages: tuple[Condition, ...] = ()  # For `subgoals`: the order to reach the goals in.

    length: int | None = None
    max_length: int | None = None
    loop_free: bool = False
    all: bool = False
    count: bool = False
    top: int | None = None

    states: bool = False
    trace: bool = False  # Keep each visit in the result.
    open_list: bool = False  # Give each visit the open list.
    observer: Callable[[Visit], object] | None = None
    on_plan: Callable[[Plan], object] | None = None  # Hears of each plan as it is found.
    on_progress: Callable[[Progress], object] | None = None  # About ten times a second.

    time_limit: float | None = None  # Seconds of wall-clock time.
    memory_limit: int | None = None  # Bytes, for the whole process.
    jobs: int | None = None  # None: every core that the process may use.

    def with_more_steps(self, count: int) -> Options:
        """For a task whose plans all have so many more."""
        lengths = {"length": self.length, "max_length": self.max_length}
        return self.replace(**{name: n + count for name, n in lengths.items() if n is not None})

    @property
    def bounded(self) -> bool:
        return self.length is not None or self.max_length is not None

    @property
    def lists(self) -> bool:
        return self.all or self.top is not None

    @property
    def cheapest(self) -> bool:
        """The answer is to be proved cheapest, among the plans whose length fits."""
        return self.optimal or self.top is not None

    @property
    def observed(self) -> bool:
        return self.trace or self.observer is not None

    @property
    def has_custom_heuristic(self) -> bool:
        return callable(self.heuristic) or ":" in (self.heuristic or "")


def flag(name: str) -> str:
    """An option as the command line spells it."""
    name = {"stages": "stage", "observer": "trace"}.get(name, name)
    return f"--{name.replace('_', '-')}"
