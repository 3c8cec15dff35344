"""What is found by checking or comparing models, and by validating or explaining plans."""

from __future__ import annotations

from planner.model.errors import Diagnostic
from planner.model.formulas import Condition, Number
from planner.model.results import Plan, Result, State
from planner.model.task import Ground
from planner.model.value import Value


class Findings(Value):
    """`status` is `ok` if the diagnostics are at most warnings, else `input-error` or
    `unsupported`."""

    status: str
    diagnostics: tuple[Diagnostic, ...] = ()


class Validation(Value):
    """True, with a `plan`, if the actions solve the task. If not, the first diagnostic says why.

    `step` is the first that cannot be done, counted from 1, or None if no step is at fault.
    `condition` is the very part of a precondition or of the goal that fails. `states`, if asked
    for, runs from the initial state to the last one reached.
    """

    actions: tuple[Ground, ...]
    plan: Plan | None = None
    step: int | None = None
    condition: Condition | None = None
    diagnostics: tuple[Diagnostic, ...] = ()
    states: tuple[State, ...] = ()
    unmet: tuple[Condition, ...] = ()  # Every part of the goal that fails, if all steps are done.

    @property
    def valid(self) -> bool:
        return self.plan is not None

    @property
    def done(self) -> tuple[Ground, ...]:
        """The steps before the one that fails."""
        return self.actions if self.step is None else self.actions[: self.step - 1]

    def __bool__(self) -> bool:
        return self.valid


class Link(Value):
    """Step `source` provides the `fact` for step `target`.

    Steps count from 1. The start is 0, and the goal is one past the last step. The fact is an atom,
    its negation, a function term whose value is needed, or a constraint that the step meets.
    """

    source: int
    target: int
    fact: str


class Explanation(Value):
    """Every sequence of the steps that keeps the pairs of `order` is a valid plan.

    Those of a stage may be done in any order, once the earlier stages are. Without all of the
    `needless` steps, the plan is still valid and no worse.
    """

    plan: Plan
    links: tuple[Link, ...]
    order: tuple[tuple[int, int], ...]
    stages: tuple[tuple[int, ...], ...]
    needless: tuple[int, ...]


class Alternative(Value):
    """`result` has the best plan found with the `action`, and `usual` is the one beside it."""

    action: Ground
    result: Result
    usual: Plan | None = None

    @property
    def plan(self) -> Plan | None:
        return self.result.plan

    @property
    def extra_cost(self) -> Number | None:
        """How much worse it is than the usual plan."""
        if self.plan is None or self.usual is None:
            return None
        return (self.plan.cost - self.usual.cost) * (-1 if self.result.maximizes else 1)


class Grades(Value):
    """Plans by name. `best` is the best cost known, and `optimal` whether that is proved."""

    plans: tuple[tuple[str, Validation], ...]
    best: Number | None = None
    optimal: bool = False
    maximizes: bool = False

    def gap(self, validation: Validation) -> Number | None:
        if validation.plan is None or self.best is None:
            return None
        return (validation.plan.cost - self.best) * (-1 if self.maximizes else 1)


class Difference(Value):
    """`status` is `same`, `different` or a limit's. Both allow the `actions`, and then differ."""

    status: str
    actions: tuple[Ground, ...] = ()
    reasons: tuple[str, ...] = ()
    state_count: int = 0  # Of those that were compared. It is 0 if the two are written alike.

    @property
    def steps(self) -> list[str]:
        return Plan(self.actions, 0).steps
