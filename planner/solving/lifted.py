"""A search on the lifted task, which takes turns with a grounding that goes on and on.

Tasks that are hard to ground tend to have short plans and few possible actions in any one state,
so even the plain interpreter may get there first. States are ordered by whether they bring an atom
that is new for their number of goals left, then by that number (Corrêa and Seipp 2022).
"""

from __future__ import annotations

from heapq import heappop, heappush

from planner.model.errors import LimitError
from planner.model.formulas import And
from planner.situations.interpreter import Interpreter
from planner.situations.validation import InvalidPlan, Validator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from planner.model.results import State
    from planner.model.task import Ground, Task

    Parents = dict[State, tuple[State, Ground] | None]

# Work is counted in microseconds, roughly.
SUCCESSOR_WORK = 60
TICK_WORK = 1000
MOST_WORK_PER_STATE = 1_000_000
MOST_ATOMS = 20_000_000  # Over all stored states.


class TooSlow(Exception):
    """Even the actions that are possible in one state are too many to list."""


class LiftedSearch:
    """With `shortest` it is breadth-first. It leaves the verdict to the grounding if it fails."""

    def __init__(self, task: Task, shortest: bool, check: Callable[[], object]) -> None:
        self.task, self.shortest, self.check = task, shortest, check
        self.work = self.allowed = 0
        self.steps = self._search()

    def advance(self, work: int) -> list[Ground] | None:
        self.allowed += work
        try:
            while self.work < self.allowed:
                plan = next(self.steps)
                if plan is not None:
                    return plan if self.shortest else self._shortened(plan)
        except (StopIteration, TooSlow):
            pass
        return None

    def _tick(self) -> None:
        self.check()
        self.work += TICK_WORK
        if self.work > self.allowed + MOST_WORK_PER_STATE:
            raise TooSlow

    def _search(self) -> Iterator[list[Ground] | None]:
        interpreter, goal = Interpreter(self.task, self._tick), self.task.goal
        parts = goal.parts if isinstance(goal, And) else [goal]
        goals = [interpreter.query(part) for part in parts]
        start = interpreter.initial
        if interpreter.holds(start, goal):
            yield []
        parents: Parents = {start: None}
        seen: dict[int, set[Ground]] = {}
        queue = [((False, 0), 0, start)]
        while queue and len(parents) * len(start.atoms) < MOST_ATOMS:
            state = heappop(queue)[2]
            world = interpreter.world(state)
            for action in interpreter.applicable_in(world):
                self.work += SUCCESSOR_WORK + len(state.atoms) // 8
                flipped, values = interpreter.changes(world, action, 0)
                former = world.change(flipped, values)
                child, left = interpreter.state(world), None
                if child not in parents:
                    parents[child] = state, action
                    left = sum([not part.holds(world, {}) for part in goals])
                    known = seen.setdefault(left, set())
                    rank = (False, 0) if self.shortest else (child.atoms <= known, left)
                    heappush(queue, (rank, len(parents), child))
                    known |= child.atoms
                    self.work += len(goals) // 2
                world.change(flipped, former)
                yield _path(parents, child) if left == 0 else None

    def _shortened(self, plan: list[Ground]) -> list[Ground]:
        """Without each step that the plan can lose at no cost to the metric."""
        validator, metric = Validator(self.task, self.check), self.task.metric
        sign = -1 if metric and not metric.minimize else 1
        best = validator.validate(plan)
        for step in reversed(range(len(plan))):
            try:
                shorter = validator.validate(best.actions[:step] + best.actions[step + 1 :])
            except InvalidPlan:
                continue
            except LimitError:
                break
            if sign * shorter.cost <= sign * best.cost:
                best = shorter
        return list(best.actions)


def _path(parents: Parents, state: State) -> list[Ground]:
    actions = []
    while link := parents[state]:
        state, action = link
        actions.append(action)
    return actions[::-1]
