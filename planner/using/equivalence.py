"""Whether two domains behave alike on a problem, by breadth-first search of both at once."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from planner.model.errors import LimitError
from planner.model.findings import Difference
from planner.model.formulas import ADDITIVE, Number, counted, number_text, parenthesised
from planner.model.results import State
from planner.model.syntax import assignments_in, formulas_read, symbols_in
from planner.model.task import Ground, Task
from planner.situations.interpreter import Interpreter, InvalidPlan
from planner.situations.pasts import Past, actions_in
from planner.situations.trajectories import Progress, Trajectory
from planner.situations.world import StoredWorld, Tick

Undoing = tuple[list[Ground], dict[Ground, "Number | None"], Progress]
MOST_REASONS = 8


class Side:
    """One of the two tasks, in one state at a time."""

    def __init__(self, task: Task, name: str, tick: Tick) -> None:
        self.task, self.name, self.interpreter = task, name, Interpreter(task, tick)
        self.trajectory, self.goal = Trajectory(self.interpreter), self.interpreter.query(task.goal)
        self.derived = {axiom.predicate for axiom in task.domain.axioms}
        self.world: StoredWorld = self.interpreter.world()
        self.progress = self.trajectory.start(self.world)
        read = set[str]().union(*map(symbols_in, formulas_read(task)))
        read |= {
            a.target.function for a in assignments_in(task.domain) if a.operator not in ADDITIVE
        }
        self.tallies = self.interpreter.functions - read

    def snapshot(self) -> tuple[State, Progress]:
        atoms = frozenset[Ground]().union(*self.world.fluents.values())
        return State(atoms, dict(self.world.numbers)), self.progress

    def load(self, state: State, progress: Progress) -> None:
        self.world, self.progress = self.interpreter.world(state), progress

    def step(self, action: Ground) -> Undoing | InvalidPlan:
        """If it may not be done, the state stays as it was."""
        world, before = self.world, self.progress
        try:
            flipped, values = self.interpreter.changes(world, action, 0)
        except InvalidPlan as failure:
            return failure
        progress = self.trajectory.before_step(before, world, action)
        undoing = flipped, world.change(flipped, values), before
        self.progress = self.trajectory.after_step(progress, world, (*flipped, *values))
        if breach := self.breach([action], is_end=False):
            self.undo(undoing)
            return breach
        return undoing

    def undo(self, undoing: Undoing) -> None:
        flipped, values, self.progress = undoing
        self.world.change(flipped, values)

    def breach(self, steps: list[Ground], *, is_end: bool) -> InvalidPlan | None:
        try:
            self.trajectory.check(self.progress, self.world, steps, is_end=is_end)
        except InvalidPlan as failure:
            return failure
        return None

    def why_no_goal(self) -> InvalidPlan | None:
        if not self.goal.holds(self.world, {}):
            return self.interpreter.failure(self.world, None, 0)
        return self.breach([], is_end=True)

    def is_goal(self) -> bool:
        return self.goal.holds(self.world, {}) and not self.breach([], is_end=True)

    def violated(self) -> dict[str, int]:
        violations = self.trajectory.violations(self.progress, self.world, 0)
        return {violation.name: violation.count for violation in violations}


class Comparison:
    """States are compared on what both domains declare, so either may keep notes of its own."""

    def __init__(self, one: Side, other: Side) -> None:
        self.sides = one, other
        domains = [side.task.domain for side in self.sides]
        changing = one.interpreter.predicates | other.interpreter.predicates
        shared = domains[0].predicates.keys() & domains[1].predicates.keys()
        self.predicates = sorted(shared & (changing | one.derived | other.derived))
        self.functions = domains[0].functions.keys() & domains[1].functions.keys()
        self.state_count = self.depth = 0

    def first_difference(self) -> Difference:
        try:
            return self._search()
        except (LimitError, MemoryError) as error:
            status = error.status if isinstance(error, LimitError) else "out-of-memory"
        reason = f"they agree after every sequence of fewer than {counted(self.depth, 'step')}"
        return Difference(
            status, reasons=(reason,) * bool(self.depth), state_count=self.state_count
        )

    def _search(self) -> Difference:
        """A difference that shows after n steps is met before any that takes n + 1."""
        first = [side.snapshot() for side in self.sides]
        seen = {self._key(first)}
        queue: deque[tuple[list[tuple[State, Progress]], Past, int]] = deque([(first, None, 0)])
        breaches = [side.breach([], is_end=False) for side in self.sides]
        if all(breaches):
            return Difference("same", state_count=1)
        for side, breach in zip(self.sides, breaches, strict=True):
            if breach:
                return Difference("different", (), (f"only in {side.name}, {breach}",))
        while queue:
            snapshots, past, self.depth = queue.popleft()
            self.state_count += 1
            for side, snapshot in zip(self.sides, snapshots, strict=True):
                side.load(*snapshot)
            reasons = [*self._of_fluents()] or [*self._of_goal()]
            for action in [] if reasons else self._actions():
                outcomes = [side.step(action) for side in self.sides]
                failures = [one if isinstance(one, InvalidPlan) else None for one in outcomes]
                if not any(failures):
                    following = [side.snapshot() for side in self.sides]
                    if (key := self._key(following)) not in seen:
                        seen.add(key)
                        queue.append((following, (past, action), self.depth + 1))
                elif not all(failures):
                    reasons += self._one_sided(f"{parenthesised(*action)} can be done", failures)
                for side, outcome in zip(self.sides, outcomes, strict=True):
                    if not isinstance(outcome, InvalidPlan):
                        side.undo(outcome)
            if reasons:
                if more := reasons[MOST_REASONS:]:
                    reasons[MOST_REASONS:] = [f"and {counted(len(more), 'more difference')}"]
                return Difference("different", actions_in(past), tuple(reasons), self.state_count)
        return Difference("same", state_count=self.state_count)

    def _key(self, snapshots: list[tuple[State, Progress]]) -> object:
        """A tally would make the space infinite, so only how far the two differ in it counts."""
        (one, mine), (other, theirs) = snapshots
        tallies = [side.tallies for side in self.sides]
        values = [
            frozenset([pair for pair in state.values.items() if pair[0][0] not in counting])
            for state, counting in zip((one, other), tallies, strict=True)
        ]
        gaps = [
            (term, value - (self._value(1 - number, term, snapshots) or 0))
            for number, state in enumerate((one, other))
            for term, value in state.values.items()
            if term[0] in tallies[number] and term[0] in self.functions
        ]
        uses = (
            frozenset((mine.uses - theirs.uses).items()),
            frozenset((theirs.uses - mine.uses).items()),
        )
        states = one.atoms, other.atoms, *values
        return (
            states,
            frozenset([gap for gap in gaps if gap[1]]),
            mine.records,
            theirs.records,
            uses,
        )

    def _value(
        self, number: int, term: Ground, snapshots: list[tuple[State, Progress]]
    ) -> Number | None:
        return snapshots[number][0].values.get(term, self.sides[number].task.values.get(term))

    def _actions(self) -> dict[Ground, None]:
        applicable = [side.interpreter.applicable_in(side.world) for side in self.sides]
        return dict.fromkeys(applicable[0] + applicable[1])

    def _of_fluents(self) -> Iterator[str]:
        one, other = self.sides
        for predicate in self.predicates:
            mine, theirs = [set(side.world[predicate].matching((), ())) for side in self.sides]
            for atom in sorted(mine ^ theirs):
                has, lacks = self.sides if atom in mine else (other, one)
                yield f"{parenthesised(*atom)} holds in {has.name}, but not in {lacks.name}"
        for term in {**one.world.numbers, **other.world.numbers}:
            values = [side.world.value(term) for side in self.sides]
            if term[0] in self.functions and values[0] != values[1]:
                texts = ["undefined" if v is None else number_text(v) for v in values]
                yield (
                    f"{parenthesised(*term)} is {texts[0]} in {one.name}, "
                    f"but {texts[1]} in {other.name}"
                )

    def _of_goal(self) -> Iterator[str]:
        one, other = self.sides
        if (is_goal := one.is_goal()) != other.is_goal():
            yield from self._one_sided("the goal is reached", [s.why_no_goal() for s in self.sides])
        elif is_goal and (mine := one.violated()) != (theirs := other.violated()):
            for name in sorted(mine | theirs):
                if (count := mine.get(name, 0)) != theirs.get(name, 0):
                    yield (
                        f"the preference {name} is violated {counted(count, 'time')} in "
                        f"{one.name}, but {counted(theirs.get(name, 0), 'time')} in {other.name}"
                    )

    def _one_sided(self, claim: str, failures: list[InvalidPlan | None]) -> Iterator[str]:
        for number, failure in enumerate(failures):
            if failure:
                breach = f"it breaks {failure.constraint}: " if failure.constraint else ""
                names = self.sides[1 - number].name, self.sides[number].name
                yield f"{claim} in {names[0]}, but not in {names[1]}: {breach}{failure.reason}"
