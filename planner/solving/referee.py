"""Validates a run's plans on the interpreter, and keeps the one that is best for the metric.

The first plan is validated to its end whatever limit has passed, since there would otherwise be
nothing to show for having found it. Time is then kept back to validate one more like it.
"""

from __future__ import annotations

from planner.ground_task.names import Names
from planner.model.errors import LimitError
from planner.model.formulas import Number
from planner.model.results import Plan
from planner.model.task import CLOSING, Ground, Task
from planner.situations.validation import InvalidPlan, Validator
from planner.solving.bounds import Bounds
from planner.solving.monitor import Monitor
from planner.solving.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


GRACE = 0.1  # Seconds past a limit in which a later plan may still be validated.


class ActionNames(dict[int, "Ground"]):
    """By operator. Plans that are listed share their steps, which saves time and memory."""

    def __init__(self, names: Names) -> None:
        self.names = names

    def __missing__(self, operator: int) -> Ground:
        return self.setdefault(operator, self.names.action(operator))


class Referee:
    """It is given plans of `task`, and judges them on the task as it was `written`, without the
    closing steps that its preferences have added.
    """

    def __init__(
        self, task: Task, options: Options, monitor: Monitor, written: Task, closing_steps: int
    ) -> None:
        self.task, self.options, self.monitor = task, options, monitor
        self.written, self.closing_steps = written, closing_steps
        self.best: Plan | None = None
        self.has_value = True  # Whether the metric, if there is one, is defined after `best`.
        self._rank: tuple[bool, Number] | None = None
        self._deadline = (options.time_limit or float("inf")) + GRACE
        self.validator: Validator | None = None
        self._bounds: Bounds | None = None
        self._names: dict[int, Ground] = {}
        self._last_operators: list[int] | None = None

    def follow(self, bounds: Bounds, names: Names) -> None:
        """The task is ground now, and its plans come as operators."""
        self._bounds, self._names = bounds, ActionNames(names)

    def validate(self, actions: Iterable[Ground]) -> Plan:
        monitor, options, is_first = self.monitor, self.options, self.best is None
        started, phase = monitor.limits.elapsed(), monitor.phase
        # One that was interrupted may be half way through a step, so it is not used again.
        validator, self.validator = self.validator or Validator(self.written, self._tick), None
        monitor.phase = "validating" if is_first else phase
        try:
            plan = validator.validate(self._users(actions), options.states)
        except InvalidPlan as error:
            raise AssertionError(f"the search gave an invalid plan: {error}") from error
        is_too_long = options.max_length is not None and len(plan) > options.max_length
        if is_too_long or options.length not in (None, len(plan)):
            raise AssertionError(f"the search gave a plan of {len(plan)} steps, which does not fit")
        self._consider(plan, validator)
        seconds = monitor.limits.elapsed() - started
        monitor.seconds["validate"] = monitor.seconds.get("validate", 0) + seconds
        if is_first and options.time_limit is not None and not options.lists:
            monitor.limits.time_limit = options.time_limit - seconds
        self.validator, monitor.phase = validator, phase
        return plan

    def is_plan(self, actions: Iterable[Ground]) -> bool:
        """For steps that need not be one, since they were found on another task."""
        validator, self.validator = self.validator or Validator(self.written, self._tick), None
        try:
            validator.validate(self._users(actions))
        except InvalidPlan:
            self.validator = validator  # It has stopped between two steps.
            return False
        self.validator = validator
        return True

    def accept(self, actions: Iterable[Ground]) -> Plan | None:
        """As `validate`, for steps that may be no plan. The second replay starts at their end."""
        steps = tuple(actions)
        return self.validate(steps) if self.is_plan(steps) else None

    def _users(self, actions: Iterable[Ground]) -> Iterable[Ground]:
        return [one for one in actions if " " not in one[0]] if self.closing_steps else actions

    def closed(self, plan: Plan) -> tuple[Ground, ...]:
        """Its steps as those of `task`, if one closing step is all that it needs."""
        return (*plan.actions, CLOSING) if self.closing_steps else plan.actions

    def validate_operators(self, operators: list[int]) -> Plan:
        return self.validate(map(self._names.__getitem__, operators))

    def catch_up(self) -> Plan | None:
        """Validates the best plan of the bounds unless that has been done, and gives the best."""
        operators = self._bounds.best if self._bounds else None
        if operators is not None and operators is not self._last_operators:
            self.validate_operators(operators)
            self._last_operators = operators
        return self.best

    def secure(self) -> None:
        """Makes sure of one valid plan, before time is spent on a better one."""
        if self.best is None and self._bounds and self._bounds.best is not None:
            self.catch_up()

    def finish(self, stop: BaseException | None) -> None:
        """The run has ended. Its best plan counts even after a stop, unless it takes long."""
        if stop and not (isinstance(stop, LimitError) and stop.status == "timeout"):
            self._deadline = min(self._deadline, self.monitor.limits.elapsed() + 2 * GRACE)
        if self._bounds is None:
            return
        try:
            for operators in self._bounds.unoffered if stop else ():
                self._bounds.keep(operators)
            if self._bounds.best is not None:
                self.catch_up()
        except (LimitError, MemoryError):
            if self.best is None or not stop:
                raise

    def _consider(self, plan: Plan, validator: Validator) -> None:
        """A plan after which the metric is undefined comes after all those that give it a value."""
        metric, valued = self.task.metric, validator.has_value
        rank = not valued, -plan.cost if valued and metric and not metric.minimize else plan.cost
        if self.options.max_cost is not None and plan.cost > self.options.max_cost:
            return
        if self._rank is None or rank < self._rank:
            self.best, self.has_value, self._rank = plan, valued, rank
        elif rank == self._rank and self.best is not None and len(plan) < len(self.best):
            self.best = plan

    def _tick(self) -> None:
        self.monitor.show_progress()
        if self.best is not None and self.monitor.limits.elapsed() > self._deadline:
            raise LimitError("timeout")
