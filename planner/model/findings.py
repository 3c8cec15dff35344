"""What checking a model, or validating a plan, finds."""

from planner.model.errors import Diagnostic
from planner.model.formulas import Condition
from planner.model.results import Plan, State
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

    @property
    def valid(self) -> bool:
        return self.plan is not None

    @property
    def done(self) -> tuple[Ground, ...]:
        """The steps before the one that fails."""
        return self.actions if self.step is None else self.actions[: self.step - 1]

    def __bool__(self) -> bool:
        return self.valid
