"""Replaying plans on the lifted task."""

from __future__ import annotations

from planner.model.results import Plan
from planner.situations.interpreter import Interpreter, InvalidPlan
from planner.situations.queries import Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from planner.model.formulas import Number
    from planner.model.results import State
    from planner.model.task import Ground, Task
    from planner.situations.world import Tick

__all__ = ["InvalidPlan", "Validator", "validate"]


def validate(
    task: Task, actions: Iterable[Ground], states: bool = False, tick: Tick | None = None
) -> Plan:
    """The plan with its cost, and its states if asked for. Raises `InvalidPlan` if it is none."""
    return Validator(task, tick).validate(actions, states)


class Validator:
    """Validates plan after plan of one task, on one thread.

    It stays where the last plan ended, and goes back only as far as the next one differs.
    """

    def __init__(self, task: Task, tick: Tick | None = None) -> None:
        self.interpreter = Interpreter(task, tick)
        self.world = self.interpreter.world()
        self._goal = Scope(self.interpreter.background).query(task.goal)
        # Each action done, with the change that undoes it.
        self._done: list[tuple[Ground, list[Ground], dict[Ground, Number | None]]] = []
        self._states: list[State] = []  # The states on the way there, as far as they were wanted.

    def validate(self, actions: Iterable[Ground], states: bool = False) -> Plan:
        steps = tuple(actions)
        try:
            self.replay(steps, states)
            self._check_goal()
        except InvalidPlan as failure:
            failure.states = tuple(self._states) if states else ()
            raise
        cost = self.interpreter.metric(self.world, len(steps))
        return Plan(
            steps, len(steps) if cost is None else cost, tuple(self._states) if states else ()
        )

    def replay(self, actions: tuple[Ground, ...], states: bool = False) -> None:
        """Bring `world` to the end of these actions, whether or not the goal holds there."""
        interpreter, world, done = self.interpreter, self.world, self._done
        shared = 0
        reusable = min(len(actions), len(self._states) - 1 if states else len(done), len(done))
        while shared < reusable and done[shared][0] == actions[shared]:
            shared += 1
        while len(done) > shared:
            _, flipped, numbers = done.pop()
            world.change(flipped, numbers)
        del self._states[shared + 1 :]
        if states and not self._states:
            self._states.append(interpreter.state(world))

        for index in range(shared, len(actions)):
            flipped, values = interpreter.changes(world, actions[index], index)
            done.append((actions[index], flipped, world.change(flipped, values)))
            if states:
                self._states.append(interpreter.state(world))

    def _check_goal(self) -> None:
        if not self._goal.holds(self.world, {}):
            from planner.situations.failures import why_not

            reasons = why_not(self.interpreter, self.world, self.interpreter.task.goal, {})
            raise InvalidPlan(len(self._done), None, *reasons)
