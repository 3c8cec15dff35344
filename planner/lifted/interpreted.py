"""The state space of a lifted task, as the interpreter gives it, and an estimate for it.

It is slow, but tasks that are hard to ground tend to have short plans and few possible actions in
any one state, so a search on it may still be first.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, ints
from planner.containers.meter import Meter
from planner.heuristics.heuristic import Heuristic
from planner.model.formulas import And, Number
from planner.model.task import Ground, Task
from planner.search.eager import EagerSearch
from planner.search.search import FOUND, UNBOUNDED
from planner.situations.interpreter import Interpreter
from planner.spaces.space import Cursor, Problem, Space

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Fluents = tuple[frozenset[Ground], frozenset[tuple[Ground, Number]]]

# What the interpreter's work is charged as.
TICK_WORK = 700_000
SUCCESSOR_WORK = 30_000
ATOM_WORK = 60
MOST_ATOMS = 20_000_000  # Over all stored states. More would take memory that the grounder needs.
NOT_NOVEL = 1 << 30  # More than any number of goals.


class TooManyStates(Exception):
    """The space has as many as it may store."""


@cython.cclass
class InterpretedSpace(Space):
    """It numbers states and actions as it meets them. Its facts are the conjuncts of the goal."""

    interpreter: Any
    goals: list[Any]
    states: list[Fluents]
    state_numbers: dict[Fluents, int]
    actions: list[Ground]
    action_numbers: dict[Ground, int]

    def __init__(self, task: Task, meter: Meter) -> None:
        self.interpreter = Interpreter(task, lambda: meter.spend(TICK_WORK))
        parts = task.goal.parts if isinstance(task.goal, And) else [task.goal]
        self.goals = list(map(self.interpreter.query, parts))
        self.states, self.state_numbers, self.actions, self.action_numbers = [], {}, [], {}
        world = self.interpreter.world()
        initial = frozenset().union(*world.fluents.values()), frozenset(world.numbers.items())
        Space.__init__(self, Ints(1, self.number_of(initial)))

    def problem(self) -> Problem:
        return Problem(self, self.initial, ints(range(len(self.goals))))

    def cursor(self, meter: Meter) -> InterpretedCursor:
        return InterpretedCursor(self, meter)

    def number_of(self, state: Fluents) -> int:
        if state not in self.state_numbers:
            if len(self.states) * len(state[0]) > MOST_ATOMS:
                raise TooManyStates
            self.state_numbers[state] = len(self.states)
            self.states.append(state)
        return self.state_numbers[state]

    def operator_of(self, action: Ground) -> int:
        if action not in self.action_numbers:
            self.action_numbers[action] = len(self.actions)
            self.actions.append(action)
        return self.action_numbers[action]


@cython.cclass
class InterpretedCursor(Cursor):
    """Every step costs 1."""

    space: InterpretedSpace
    world: Any
    atoms: frozenset[Ground]

    def __init__(self, space: InterpretedSpace, meter: Meter) -> None:
        Cursor.__init__(self, 1, meter)
        self.space, self.world, self.atoms = space, space.interpreter.world(), space.states[0][0]

    @cython.nogil
    def load_from(self, source: Ints, start: cython.int) -> None:
        self.words[0] = source[start]
        with cython.gil:
            self._load(self.space.states[self.words[0]])

    def _load(self, state: Fluents) -> None:
        atoms, values = state
        self.world.change(self.atoms ^ atoms, dict.fromkeys(self.world.numbers) | dict(values))
        self.atoms = atoms

    @cython.ccall
    @cython.nogil
    def satisfies(self, goal: Ints) -> cython.bint:
        with cython.gil:
            return not self.count_missing(goal)

    def count_missing(self, goal: Ints) -> int:
        self.meter.spend(5 * ATOM_WORK * len(goal))
        return sum([not self.space.goals[part].holds(self.world, {}) for part in goal.tolist()])

    @cython.ccall
    @cython.nogil
    def find_applicable(self, found: Ints) -> None:
        with cython.gil:
            found.assign(
                ints(map(self.space.operator_of, self.space.interpreter.applicable_in(self.world)))
            )

    @cython.ccall
    @cython.nogil
    def apply(self, operator: cython.int) -> None:
        with cython.gil:
            self.child[0] = self._successor(self.space.actions[operator])

    def _successor(self, action: Ground) -> int:
        self.meter.spend(SUCCESSOR_WORK + ATOM_WORK * len(self.atoms))
        flipped, values = self.space.interpreter.changes(self.world, action, 0)
        atoms = self.atoms.symmetric_difference(flipped)
        return self.space.number_of((atoms, frozenset((self.world.numbers | values).items())))


@cython.cclass
class NovelGoalCount(Heuristic):
    """Puts first the states with an atom that is new for their number of missing goals, and then
    those with the fewest missing (Corrêa and Seipp 2022). If it must be admissible, it gives just 1
    for a state that is no goal, so that A* is a breadth-first search that tests goals early.
    """

    goal: Ints
    seen: dict[int, set[Ground]]

    def __init__(self, goal: Ints, *, admissible: bool) -> None:
        Heuristic.__init__(self, admissible=admissible)
        self.goal, self.seen = goal, {}

    @cython.nogil
    def evaluate(self, state: Cursor) -> cython.longlong:
        with cython.gil:
            return self._rank(cython.cast(InterpretedCursor, state))

    def _rank(self, state: InterpretedCursor) -> int:
        missing = state.count_missing(self.goal)
        if self.admissible or not missing:
            return min(missing, 1)
        known = self.seen.setdefault(missing, set())
        is_novel = not state.atoms <= known
        known |= state.atoms
        return missing if is_novel else missing + NOT_NOVEL


def lifted_plan(task: Task, meter: Meter, *, shortest: bool) -> list[Ground] | None:
    """None proves nothing. Its steps cannot be cut short, so it is for a thread of its own."""
    space = InterpretedSpace(task, meter)
    problem = space.problem()
    heuristic = NovelGoalCount(problem.goal, admissible=shortest)
    search = EagerSearch(problem, meter, heuristic, cost_weight=int(shortest))
    try:
        outcome = search.advance(UNBOUNDED)
    except TooManyStates:
        return None
    return [space.actions[step] for step in search.plan.tolist()] if outcome == FOUND else None
