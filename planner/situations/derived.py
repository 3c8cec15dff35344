"""Derived predicates, worked out only when a condition asks, and kept until what they read changes.

Predicates that define each other form a component, whose atoms are stored and repaired after a
change. An atom of a predicate that is not recursive is tested by itself, by its rules.
"""

from __future__ import annotations

from planner.model.components import components
from planner.model.formulas import Number
from planner.model.syntax import symbols_in
from planner.model.task import Ground
from planner.situations.definitions import Definition, Rule
from planner.situations.fixpoints import Fixpoint
from planner.situations.world import Background, World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping


# A predicate that rests on a longer chain of derived ones is stored too, and filled in from the
# bottom up, so that a long chain of definitions does not become as long a chain of calls.
MOST_NESTED = 8


class Rules:
    """How the derived predicates depend on each other, and on the `fluents` that actions change."""

    def __init__(self, background: Background, fluents: set[str]) -> None:
        axioms = background.task.domain.axioms
        self._reads: dict[str, set[str]] = {}
        for axiom in axioms:
            self._reads.setdefault(axiom.predicate, set()).update(symbols_in(axiom.body))
        self._readers: dict[str, list[str]] = {}
        for predicate, symbols in self._reads.items():
            for symbol in symbols:
                self._readers.setdefault(symbol, []).append(predicate)

        uses = {name: sorted(self._reads.keys() & read) for name, read in self._reads.items()}
        self._depth: dict[str, int] = {}
        self._component: dict[str, frozenset[str]] = {}  # Only stored predicates have one.
        for names in components(uses):
            below = [self._depth.get(used, -1) for name in names for used in uses[name]]
            depth = 1 + max(below, default=-1)
            self._depth.update(dict.fromkeys(names, depth))
            if -1 in below or depth > MOST_NESTED:
                self._component.update(dict.fromkeys(names, frozenset(names)))
        self._inputs = {
            one: self._inputs_of(one) for one in dict.fromkeys(self._component.values())
        }
        self._watchers: dict[str, list[frozenset[str]]] = {}  # The components that read a symbol.
        for component, inputs in self._inputs.items():
            for symbol in inputs:
                self._watchers.setdefault(symbol, []).append(component)

        changing = fluents | self._reads.keys()
        self.predicates: dict[str, list[Rule]] = {name: [] for name in self._reads}
        for axiom in axioms:
            recursive = self._component.get(axiom.predicate, ())
            self.predicates[axiom.predicate].append(Rule(background, axiom, recursive, changing))

    def derive(self, world: World, predicate: str) -> None:
        """Give the world an entry for the predicate, and a stored one for all that it reads."""
        missing, waiting = set(), [predicate]
        while waiting:
            name = waiting.pop()
            if name in self.predicates and name not in missing and name not in world:
                missing.add(name)
                if name in self._component:
                    waiting += self._inputs[self._component[name]]
        for name in self._bottom_up(missing):
            world.background.work()
            if name not in self._component:
                world[name] = Definition(world, self.predicates[name])
            elif name not in world:
                world.update(self._current(world, self._component[name]).atoms)

    def notice(
        self, world: World, flipped: Collection[Ground], former: Mapping[Ground, Number | None]
    ) -> None:
        """Note that these atoms have flipped, and that these numbers had other values."""
        if world.fixpoints:
            self._tell(world, flipped, former)
        waiting = list({fluent[0] for fluent in (*flipped, *former)})
        while waiting:
            for reader in self._readers.get(waiting.pop(), ()):
                if reader in world:  # No entry rests on a predicate that has none.
                    del world[reader]
                    waiting.append(reader)

    def _tell(
        self, world: World, flipped: Iterable[Ground], former: Mapping[Ground, Number | None]
    ) -> None:
        """Leave the changes with the fixed points that read them, until those are asked again."""
        for atom in flipped:
            for component in self._watchers.get(atom[0], ()):
                if component in world.fixpoints:
                    world.fixpoints[component].flipped ^= {atom}
        for term, value in former.items():
            for component in self._watchers.get(term[0], ()):
                if component in world.fixpoints:
                    world.fixpoints[component].former.setdefault(term, value)

    def _current(self, world: World, component: frozenset[str]) -> Fixpoint:
        fixpoint: Fixpoint | None = world.fixpoints.get(component)
        if fixpoint is None:
            tested = filter(self._is_tested, self._inputs[component])
            rules = {name: self.predicates[name] for name in sorted(component)}
            definitions = {name: self.predicates[name] for name in self._bottom_up(tested)}
            fixpoint = world.fixpoints[component] = Fixpoint(rules, definitions, world)
            return fixpoint
        try:
            self._tell(world, fixpoint.update(world), {})
        except BaseException:
            # Half a repair must not pass for a whole one, so all will be worked out afresh.
            world.fixpoints.clear()
            for name in self.predicates:
                world.pop(name, None)
            raise
        return fixpoint

    def _inputs_of(self, component: frozenset[str]) -> set[str]:
        """The other symbols that it reads, directly or through predicates that are not stored."""
        inputs, waiting = set(component), list(component)
        while waiting:
            new = self._reads[waiting.pop()] - inputs
            inputs |= new
            waiting += [name for name in new if self._is_tested(name)]
        return inputs - component

    def _is_tested(self, symbol: str) -> bool:
        return symbol in self._reads and symbol not in self._component

    def _bottom_up(self, predicates: Iterable[str]) -> list[str]:
        return sorted(predicates, key=lambda name: (self._depth[name], name))
