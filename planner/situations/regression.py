"""What holds after a list of actions, worked out backwards to the initial state (Reiter 1991).

A fluent holds if the last action made it true, or if it held before and that action did not make it
false. Each fluent is regressed by itself, straight to the last action whose effects name it, and
through any one action at most once. So time is linear in the length of the list, where regressing
the formula as a whole could double its size at every step.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from planner.model.formulas import Number
from planner.model.syntax import as_tuple
from planner.model.task import Ground
from planner.situations.arithmetic import assigned
from planner.situations.interpreter import Interpreter
from planner.situations.schemas import Instance, PreparedEffect
from planner.situations.world import Binding, Relation, World, ground

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.situations.world import Extension

# Whether it is numeric, and the function term or atom.
Fluent = tuple[bool, Ground]
# A fluent's value, and the index of the last action whose effects set it, if any did.
Fate = tuple["bool | Number | None", int | None]

ANY = "?"  # In a pattern, it stands for a variable of a `forall` effect.
# So many regressions may nest on Python's stack. More would repeat less work, and risk overflow.
MOST_NESTED = 4


class TooDeep(Exception):
    """Unwinds Python's stack, so that the newest regression can start from the bottom of it."""


class History:
    """A list of actions, each possible in its turn. Time `t` is when `t` of them are done."""

    def __init__(self, interpreter: Interpreter, actions: Sequence[Ground]) -> None:
        self.interpreter = interpreter
        self._instances: list[Instance] = []
        self._steps: dict[Fluent, list[int]] = {}  # The steps that may touch each pattern.
        self._wildcards: dict[str, set[tuple[int, ...]]] = {}  # Where each symbol has ANY.
        self._fates: dict[tuple[Fluent, int], Fate] = {}  # The fate just after each step.
        self._pending: list[tuple[Fluent, int]] = []
        self._nested = 0
        self._worlds: dict[int, PastWorld] = {}
        self._candidates: dict[str, Relation] = {}

        patterns: dict[Ground, set[Fluent]] = {}
        for step, action in enumerate(actions):
            instance = interpreter.instance(action)
            assert instance is not None
            self._instances.append(instance)
            if action not in patterns:
                patterns[action] = set(_patterns(instance))
            for fluent in patterns[action]:
                self._steps.setdefault(fluent, []).append(step)
        for _, pattern in self._steps:
            places = tuple([at for at, term in enumerate(pattern) if term == ANY])
            self._wildcards.setdefault(pattern[0], set()).add(places)

    def world(self, time: int) -> World:
        if time not in self._worlds:
            self._worlds[time] = PastWorld(self, time)
        return self._worlds[time]

    def fate(self, fluent: Fluent, time: int) -> Fate:
        step = self._last_to_name(fluent, time)
        if step is None:
            (numeric, name), background = fluent, self.interpreter.background
            values, atoms = background.task.values, background.initial
            return values.get(name) if numeric else name in atoms[name[0]], None
        if (fluent, step) not in self._fates:
            self._pending.append((fluent, step))
            if self._nested == MOST_NESTED:
                raise TooDeep
            if self._nested:
                self._settle_newest()
            else:
                self._settle_all()
        return self._fates[fluent, step]

    def candidates(self, predicate: str) -> Relation:
        """The atoms that are true at the start, or that one of the actions may add."""
        if predicate not in self._candidates:
            choices: set[tuple[frozenset[str], ...]] = set()
            for instance in set(self._instances):
                for effect in instance.schema.effects:
                    ranges = effect.scope.ranges
                    for atom in (ground(pattern, instance.binding) for pattern in effect.adds):
                        if atom[0] == predicate:
                            choices.add(tuple([ranges.get(t, frozenset([t])) for t in atom]))
            atoms = self.interpreter.background.initial[predicate].copy()
            for choice in choices:
                self.interpreter.background.work()
                atoms.update(product(*choice))
            self._candidates[predicate] = atoms
        return self._candidates[predicate]

    def _last_to_name(self, fluent: Fluent, time: int) -> int | None:
        numeric, name = fluent
        latest = []
        for places in self._wildcards.get(name[0], ()):
            pattern = tuple([ANY if at in places else term for at, term in enumerate(name)])
            steps = self._steps.get((numeric, pattern), [])
            if earlier := bisect_left(steps, time):
                latest.append(steps[earlier - 1])
        return max(latest, default=None)

    def _settle_all(self) -> None:
        while self._pending:
            try:
                self._settle_newest()
            except TooDeep:
                continue

    def _settle_newest(self) -> None:
        self.interpreter.background.work()
        self._nested += 1
        try:
            newest = self._pending[-1]
            self._fates[newest] = self._regress(*newest)
            self._pending.pop()
        finally:
            self._nested -= 1

    def _regress(self, fluent: Fluent, step: int) -> Fate:
        """The successor-state axiom: the fluent after an action, from what held before it."""
        numeric, name = fluent
        instance, before = self._instances[step], self.world(step)
        effects = instance.schema.effects

        def firings(effect: PreparedEffect, pattern: Ground) -> list[Binding]:
            binding = _unified(ground(pattern, instance.binding), name, effect)
            return [] if binding is None else effect.bindings(before, instance.binding | binding)

        if numeric:
            fired = [
                (name, assignment, binding)
                for effect in effects
                for assignment in effect.assignments
                for binding in firings(effect, as_tuple(assignment.target))
            ]
            if fired:
                return assigned(before, fired)[name], step
        elif any(firings(effect, atom) for effect in effects for atom in effect.adds):
            return True, step
        elif any(firings(effect, atom) for effect in effects for atom in effect.deletes):
            return False, step
        return self.fate(fluent, step)


class PastWorld(World):
    """The world at one time of a history. It stores no fluent: each is regressed when asked for."""

    def __init__(self, history: History, time: int) -> None:
        super().__init__(history.interpreter.background)
        self.history = history
        self.time = time

    def __missing__(self, predicate: str) -> Extension:
        if predicate in self.history.interpreter.predicates:
            return self.setdefault(predicate, PastAtoms(self.history, self.time, predicate))
        return super().__missing__(predicate)

    def value(self, term: Ground) -> Number | None:
        return self.history.fate((True, term), self.time)[0]


class PastAtoms:
    def __init__(self, history: History, time: int, predicate: str) -> None:
        self._history = history
        self._time = time
        self._predicate = predicate

    def __contains__(self, atom: Ground) -> bool:
        return bool(self._history.fate((False, atom), self._time)[0])

    def matching(self, positions: tuple[int, ...], key: Ground) -> Iterable[Ground]:
        candidates = self._history.candidates(self._predicate).matching(positions, key)
        return (atom for atom in candidates if atom in self)


def _patterns(instance: Instance) -> Iterator[Fluent]:
    """What the action's effects name, whether or not they fire."""
    for effect in instance.schema.effects:
        binding = instance.binding | dict.fromkeys(effect.variables, ANY)
        for pattern in effect.adds + effect.deletes:
            yield False, ground(pattern, binding)
        for assignment in effect.assignments:
            yield True, ground(as_tuple(assignment.target), binding)


def _unified(pattern: Ground, name: Ground, effect: PreparedEffect) -> dict[str, str] | None:
    """Objects for the effect's variables that make the pattern this fluent, if there are any."""
    ranges = effect.scope.ranges
    binding = {
        term: given
        for term, given in zip(pattern, name, strict=False)
        if given in ranges.get(term, ())
    }
    return binding if ground(pattern, binding) == name else None
