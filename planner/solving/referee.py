"""Validates a run's plans on the interpreter, and keeps the one that is best for the metric.

The first plan is validated to its end whatever limit has passed, since there would otherwise be
nothing to show for having found it. Time is then kept back to validate one more like it.
"""

from __future__ import annotations

from planner.model.errors import LimitError
from planner.situations.validation import InvalidPlan, Validator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from planner.ground_task.names import Names
    from planner.model.formulas import Number
    from planner.model.results import Plan
    from planner.model.task import Ground
    from planner.solving.run import Run

GRACE = 0.1  # Seconds past a limit in which a later plan may still be validated.


class ActionNames(dict[int, "Ground"]):
    """By operator. Plans that are listed share their steps, which saves time and memory."""

    def __init__(self, names: Names) -> None:
        self.names = names

    def __missing__(self, operator: int) -> Ground:
        return self.setdefault(operator, self.names.action(operator))


class Referee:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.best: Plan | None = None
        self.has_value = True  # Whether the metric, if there is one, is defined after `best`.
        self._rank: tuple[bool, Number] | None = None
        self._deadline = (run.options.time_limit or float("inf")) + GRACE
        self._validator: Validator | None = None
        self._names: ActionNames | None = None
        self._last_operators: list[int] | None = None

    def validate(self, actions: Iterable[Ground]) -> Plan:
        run, started, phase = self.run, self.run.limits.elapsed(), self.run.phase
        # One that was interrupted may be half way through a step, so it is not used again.
        validator, self._validator = self._validator or Validator(run.task, self._tick), None
        is_first = self.best is None
        run.phase = "validating" if is_first else phase
        try:
            plan = validator.validate(actions, run.options.states)
        except InvalidPlan as error:
            raise AssertionError(f"the search gave an invalid plan: {error}") from error
        self._consider(plan, validator)
        seconds = run.limits.elapsed() - started
        run.seconds["validate"] = run.seconds.get("validate", 0) + seconds
        if is_first and run.options.time_limit is not None and not run.options.lists:
            run.limits.time_limit = run.options.time_limit - seconds
        self._validator, run.phase = validator, phase
        return plan

    def validate_operators(self, operators: list[int]) -> Plan:
        if self._names is None:
            self._names = ActionNames(self.run.ground.names)
        return self.validate(map(self._names.__getitem__, operators))

    def catch_up(self) -> None:
        """Validates the run's best plan, unless that has been done."""
        operators = self.run.best
        if operators is not None and operators is not self._last_operators:
            self.validate_operators(operators)
            self._last_operators = operators

    def secure(self) -> None:
        """Makes sure of one valid plan, before time is spent on a better one."""
        if self.best is None:
            self.catch_up()

    def finish(self, timed_out: bool) -> None:
        """The run has been stopped. Its best plan still counts, unless validating it takes long."""
        if not timed_out:
            self._deadline = min(self._deadline, self.run.limits.elapsed() + 2 * GRACE)
        try:
            for operators in self.run.unoffered:
                self.run.keep(operators)
            self.catch_up()
        except (LimitError, MemoryError):
            if self.best is None:
                raise

    def _consider(self, plan: Plan, validator: Validator) -> None:
        """A plan after which the metric is undefined comes after all those that give it a value."""
        metric = self.run.task.metric
        valued = (
            metric is None or validator.interpreter.metric(validator.world, len(plan)) is not None
        )
        rank = not valued, -plan.cost if valued and metric and not metric.minimize else plan.cost
        if self._rank is None or rank < self._rank:
            self.best, self.has_value, self._rank = plan, valued, rank
        elif rank == self._rank and self.best is not None and len(plan) < len(self.best):
            self.best = plan

    def _tick(self) -> None:
        self.run.show_progress()
        if self.best is not None and self.run.limits.elapsed() > self._deadline:
            raise LimitError("timeout")
