"""Replaying plans on the lifted task."""

from __future__ import annotations

from planner.model.formulas import Number
from planner.model.results import Plan, State
from planner.model.task import Ground, Task
from planner.situations.interpreter import Interpreter, InvalidPlan
from planner.situations.world import COPIES_PER_WORK, Tick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from planner.situations.trajectories import Progress, Trajectory


__all__ = ["InvalidPlan", "Validator", "validate"]

# To remember how to undo every step of a very long plan would take more time than the steps do.
MOST_UNDONE = 10_000


def validate(
    task: Task, actions: Iterable[Ground], states: bool = False, tick: Tick | None = None
) -> Plan:
    """The plan with its cost, and its states if asked for. Raises `InvalidPlan` if it is none."""
    return Validator(task, tick).validate(actions, states)


class Validator:
    """Validates plan after plan of one task, on one thread.

    It stays where the last plan ended, and goes back only as far as the next one differs. If that
    is very far, it starts again from the initial state.
    """

    def __init__(self, task: Task, tick: Tick | None = None) -> None:
        self.interpreter = Interpreter(task, tick)
        self.world = self.interpreter.world()
        self._goal = self.interpreter.query(task.goal)
        self._done: list[Ground] = []
        # The changes that undo the latest steps.
        self._undoings: list[tuple[list[Ground], dict[Ground, Number | None]]] = []
        self._states: list[State] = []  # The states on the way there, as far as they were wanted.
        self.has_value = (
            True  # Whether the metric, if there is one, was defined after the last plan.
        )
        self.trajectory: Trajectory | None = None
        self.progress: list[Progress] = []  # Of the constraints, in each state on the way.
        if task.constraints or task.has_preferences:
            from planner.situations.trajectories import Trajectory  # Few tasks need it.

            self.trajectory = Trajectory(self.interpreter)
            self.progress.append(self.trajectory.start(self.world))

    def validate(self, actions: Iterable[Ground], states: bool = False) -> Plan:
        steps, trajectory = tuple(actions), self.trajectory
        try:
            self.replay(steps, states)
            if not self._goal.holds(self.world, {}):
                raise self.interpreter.failure(self.world, None, len(steps))
            if trajectory:
                trajectory.check(self.progress[-1], self.world, steps, is_end=True)
        except InvalidPlan as failure:
            failure.states = tuple(self._states) if states else ()
            raise
        plan = Plan(steps, len(steps), tuple(self._states) if states else ())
        if trajectory:
            violations = trajectory.violations(self.progress[-1], self.world, len(steps))
            plan = plan.replace(violations=violations)
        cost = self.interpreter.metric(self.world, len(steps), plan.violated)
        self.has_value = cost is not None or self.interpreter.task.metric is None
        return plan if cost is None else plan.replace(cost=cost)

    def replay(self, actions: tuple[Ground, ...], states: bool = False) -> None:
        """Bring `world` to the end of these actions, whether or not the goal holds there."""
        self._go_back_to(self._shared(actions, states))
        interpreter, world = self.interpreter, self.world
        done, undoings = self._done, self._undoings
        if states and not self._states:
            self._keep_state()
        trajectory, progress = self.trajectory, self.progress
        if trajectory:
            trajectory.check(progress[-1], world, done, is_end=False)
        first_undoable = len(actions) - MOST_UNDONE
        oldest_undoable = len(done) - len(undoings)
        del undoings[: max(0, first_undoable - oldest_undoable)]
        for index in range(len(done), len(actions)):
            action = actions[index]
            changes = interpreter.attempt(world, action)
            if changes is None:
                raise interpreter.failure(world, action, index)
            flipped, values = changes
            before = trajectory and trajectory.before_step(progress[-1], world, action)
            former = world.change(flipped, values)
            done.append(action)
            if index >= first_undoable:
                undoings.append((flipped, former))
            if trajectory and before:
                progress.append(trajectory.after_step(before, world, (*flipped, *values)))
                trajectory.check(progress[-1], world, done, is_end=False)
            if states:
                self._keep_state()

    def _keep_state(self) -> None:
        state = self.interpreter.state(self.world)
        self._states.append(state)
        self.interpreter.background.work((len(state.atoms) + len(state.values)) // COPIES_PER_WORK)

    def _shared(self, actions: tuple[Ground, ...], states: bool) -> int:
        """How many of the steps done need not be done again."""
        done, shared = self._done, 0
        reusable = min(len(actions), len(self._states) - 1 if states else len(done), len(done))
        while shared < reusable and done[shared] == actions[shared]:
            shared += 1
            if not shared % COPIES_PER_WORK:
                self.interpreter.background.work()
        return shared

    def _go_back_to(self, length: int) -> None:
        if len(self._done) - length > len(self._undoings):
            self.world, length = self.interpreter.world(), 0
            self._done.clear()
            self._undoings.clear()
        del self._states[length + 1 :]
        del self.progress[length + 1 :]
        while len(self._done) > length:
            self.interpreter.background.work()
            self.world.change(*self._undoings.pop())
            self._done.pop()
