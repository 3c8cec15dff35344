"""The keywords of `solve`, for type checkers and editors. `Options` says what each means."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import TypedDict

from planner.model.formulas import Condition
from planner.model.results import Plan, Progress, Visit


class Keywords(TypedDict, total=False):
    optimal: bool
    anytime: bool
    first: bool
    best_effort: bool
    always: Iterable[str | Condition]
    max_cost: Fraction | float | None
    search: str | None
    heuristic: str | Callable[..., Fraction | float | None] | None
    admissible: bool
    weight: Fraction | float | None
    stages: Iterable[str | Condition]
    length: int | None
    max_length: int | None
    loop_free: bool
    all: bool
    count: bool
    top: int | None
    states: bool
    trace: bool
    open_list: bool
    observer: Callable[[Visit], object] | None
    on_plan: Callable[[Plan], object] | None
    on_progress: Callable[[Progress], object] | None
    time_limit: float | None
    memory_limit: int | None
    jobs: int | None


class Limits(TypedDict, total=False):
    time_limit: float | None
    memory_limit: int | None
    jobs: int | None
