"""Plans, and what a run reports."""

from __future__ import annotations

from planner.model.errors import Diagnostic
from planner.model.formulas import Condition, Number
from planner.model.task import Ground
from planner.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any


EXIT_CODES = {
    "solved": 0,
    "unsolvable": 11,
    "gave-up": 12,
    "no-plan-within-bound": 13,
    "partial": 14,
    "out-of-memory": 22,
    "timeout": 23,
    "input-error": 31,
    "internal-error": 32,
    "unsupported": 34,
    "interrupted": 130,
}


class State(Value):
    """The fluents of a state: true atoms of predicates that actions or rules change, and the
    defined values of functions that actions change."""

    atoms: frozenset[Ground]
    values: Mapping[Ground, Number] = {}

    def __hash__(self) -> int:
        return hash(self.atoms)


class Violation(Value):
    """Preferences of this name are violated so often. Without that, the metric would be better by
    `cost`, which is None if it would have no value.
    """

    name: str
    count: int
    cost: Number | None


class Dropped(Value):
    """A part of the goal that a partial plan does not reach, and if that is known, why none can."""

    goal: Condition
    reasons: tuple[str, ...] = ()


class Plan(Value):
    """A validated plan. `states`, if asked for, runs from the initial state to the final one."""

    actions: tuple[Ground, ...]
    cost: Number
    states: tuple[State, ...] = ()
    violations: tuple[Violation, ...] = ()
    dropped: tuple[Dropped, ...] = ()

    @property
    def violated(self) -> dict[str, int]:
        return {violation.name: violation.count for violation in self.violations}

    @property
    def steps(self) -> list[str]:
        return [f"({' '.join(action)})" for action in self.actions]

    def __len__(self) -> int:
        return len(self.actions)

    def __bool__(self) -> bool:
        return True  # The empty plan is a plan.

    def __iter__(self) -> Iterator[str]:
        return iter(self.steps)

    def __getitem__(self, index: int | slice) -> Any:
        """A step, or a list of them. A part of a plan has no cost, and so is no `Plan`."""
        if isinstance(index, slice):
            return Plan(self.actions[index], 0).steps
        return f"({' '.join(self.actions[index])})"

    def __str__(self) -> str:
        return "\n".join(self.steps)


class Visit(Value):
    """A state as a search tests it. `open`, if asked for, lists what waits, next first."""

    state: State
    depth: int
    cost: Number
    estimate: Number | None = None
    open: tuple[State, ...] | None = None


class Progress(Value):
    """How far a run has come. `memory` is in bytes."""

    phase: str
    seconds: float
    expanded: int = 0
    memory: int = 0
    estimate: Number | None = None
    lower_bound: Number | None = None
    best_cost: Number | None = None


class StateGraph(Value):
    """Reachable states, numbered from the initial one, 0.

    The counts are of the whole graph if it is `complete`, and else lower bounds. The other fields
    may hold only a part of it, or nothing: `edges` are (source, action, target), and `plan` lists
    the edges of a plan by index.
    """

    state_count: int
    transition_count: int
    states: tuple[State, ...] = ()
    edges: tuple[tuple[int, Ground, int], ...] = ()
    goals: frozenset[int] = frozenset()
    plan: tuple[int, ...] = ()
    complete: bool = True


class Result(Value):
    """The outcome of a run. `status` is a key of `EXIT_CODES`.

    Under a limit's status, `plans` holds the best that was known, and `lower_bound` what was
    proved of the cheapest cost. `count` is the number of plans, listed or only counted.
    """

    status: str
    plans: tuple[Plan, ...] = ()
    optimal: bool = False
    count: int = 0
    lower_bound: Number | None = None
    reasons: tuple[str, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    trace: tuple[Visit, ...] = ()
    statistics: Mapping[str, Any] = {}
    unbounded: bool = False  # It is proved that every plan has a better one.
    kept: int | None = None  # Of a repair: how many of the old plan's steps are in the new one.
    maximizes: bool = False  # More is better, so `lower_bound` is the most that a plan can reach.

    @property
    def plan(self) -> Plan | None:
        return self.plans[0] if self.plans else None
