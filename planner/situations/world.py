"""One state as a small database, which conditions query and actions update in place."""

from __future__ import annotations

from planner.model.formulas import Number
from planner.model.task import Ground, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Mapping
    from typing import Any, Protocol, TypeAlias

    class Extension(Protocol):
        """The true atoms of one predicate, stored or worked out on demand."""

        def __contains__(self, atom: Ground, /) -> bool: ...

        def matching(self, positions: tuple[int, ...], key: Ground) -> Iterable[Ground]: ...

    class Deriver(Protocol):
        """What gives a world its derived predicates, and must be told when the world changes."""

        @property
        def predicates(self) -> Collection[str]: ...

        def derive(self, world: World, predicate: str) -> None: ...

        def notice(
            self, world: World, flipped: Collection[Ground], former: Mapping[Ground, Number | None]
        ) -> None: ...


Binding: TypeAlias = "Mapping[str, str]"
Tick: TypeAlias = "Callable[[], object]"

# A unit of work is a simple step or a look-up, which takes a few microseconds.
WORK_BETWEEN_TICKS = 500  # Less would notice a limit sooner, and check for one more often.
ATOMS_PER_WORK = 8  # So many atoms or objects can be gone through in a unit.
COPIES_PER_WORK = 64  # So many atoms can be copied or compared in a unit.
SHORT_BITS = 512  # Arithmetic on numbers up to this length takes no more than a unit.


def ground(pattern: Ground, binding: Binding) -> Ground:
    """The pattern with each bound variable replaced by its object."""
    return tuple(map(binding.get, pattern, pattern))


class Relation(set["Ground"]):
    """Atoms of one predicate, with an index for each way in which they have been looked up."""

    def __init__(self, atoms: Iterable[Ground] = ()) -> None:
        super().__init__(atoms)
        self._indexes: dict[tuple[int, ...], dict[Ground, set[Ground]]] = {}

    def copy(self) -> Relation:
        return Relation(self)

    def matching(self, positions: tuple[int, ...], key: Ground) -> Collection[Ground]:
        """The atoms that have the objects of `key` at these positions."""
        if not positions:
            return self
        index = self._indexes.get(positions)
        if index is None:
            index = {}
            for atom in self:
                index.setdefault(tuple([atom[at] for at in positions]), set()).add(atom)
            self._indexes[positions] = index
        return index.get(key, ())

    def flip(self, atom: Ground) -> None:
        """Add the atom if it is absent, else remove it."""
        if atom in self:
            self.remove(atom)
        else:
            self.add(atom)
        if self._indexes:
            change = set.add if atom in self else set.remove
            for positions, index in self._indexes.items():
                change(index.setdefault(tuple([atom[at] for at in positions]), set()), atom)


def relations(atoms: Iterable[Ground], predicates: Iterable[str]) -> dict[str, Relation]:
    """The atoms of each of these predicates."""
    grouped = {predicate: Relation() for predicate in predicates}
    for atom in atoms:
        if atom[0] in grouped:
            grouped[atom[0]].add(atom)
    return grouped


class Background:
    """What all states of a task share: its objects, its initial facts and its rules."""

    def __init__(self, task: Task, tick: Tick | None = None) -> None:
        self.task = task
        self.initial = relations(task.init, task.domain.predicates)
        self._members: dict[tuple[str, ...], frozenset[str]] = {}
        self._tick = tick
        self._interval = self._until_tick = WORK_BETWEEN_TICKS
        self.rules: Deriver | None = None

    def members(self, types: tuple[str, ...]) -> frozenset[str]:
        if types not in self._members:
            self._members[types] = frozenset(self.task.objects_of(types))
        return self._members[types]

    def work(self, amount: int = 1) -> None:
        """Count a little work, and now and then let the caller's limits raise."""
        self._until_tick -= amount
        if self._until_tick <= 0:
            self._until_tick = self._interval
            if self._tick:
                self._tick()

    def expect_numbers_like(self, number: Number) -> None:
        """Tick more often from now on if it is long, since arithmetic takes quadratic time."""
        bits = number.numerator.bit_length() + number.denominator.bit_length()
        if bits > SHORT_BITS:
            self._interval = min(self._interval, WORK_BETWEEN_TICKS * SHORT_BITS**2 // bits**2)
            self._until_tick = min(self._until_tick, self._interval)


class World(dict[str, "Extension"]):
    """Maps each predicate to its true atoms. Static and derived ones are fetched on first use."""

    def __init__(self, background: Background) -> None:
        self.background = background
        self.fixpoints: dict[frozenset[str], Any] = {}  # The rules keep their results here.

    def __missing__(self, predicate: str) -> Extension:
        rules = self.background.rules
        if rules and predicate in rules.predicates:
            rules.derive(self, predicate)
        else:
            self[predicate] = self.background.initial[predicate]
        return self[predicate]

    def value(self, term: Ground) -> Number | None:
        return self.background.task.values.get(term)


class StoredWorld(World):
    """A world that holds its fluents, and changes them in place."""

    def __init__(
        self, background: Background, fluents: dict[str, Relation], numbers: Mapping[Ground, Number]
    ) -> None:
        super().__init__(background)
        self.update(fluents)
        self.fluents = fluents
        self.numbers = dict(numbers)

    def value(self, term: Ground) -> Number | None:
        number = self.numbers.get(term)
        return self.background.task.values.get(term) if number is None else number

    def change(
        self, flipped: Collection[Ground], numbers: Mapping[Ground, Number | None]
    ) -> dict[Ground, Number | None]:
        """Flip atoms and set numbers. The same atoms with the numbers returned undo it."""
        for atom in flipped:
            self.fluents[atom[0]].flip(atom)
        before: dict[Ground, Number | None] = {}
        for term in numbers:
            before[term], number = self.numbers.get(term), numbers[term]
            if number is None:
                self.numbers.pop(term, None)
            else:
                self.numbers[term] = number
        if self.background.rules:
            self.background.rules.notice(self, flipped, before)
        return before
