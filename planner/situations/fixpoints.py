"""The least fixed point of predicates that define each other, kept up to date as a world changes.

It is first found by semi-naive evaluation (Bancilhon 1986): each round joins only the atoms that
the last one found. After a change it is repaired by delete-and-rederive (Gupta, Mumick and
Subrahmanian 1993): atoms that may have lost their derivation go, and the rounds start again from
those that still have one and from those that the change has given one.

Plain delete-and-rederive deletes all that an atom helps to derive, which in an undirected graph is
everything. So each atom has a rank, with the invariant that some rule derives it from atoms of
lower rank alone. An atom that still has such a derivation stays, and cannot rest on itself.
"""

from __future__ import annotations

from heapq import heappop, heappush

from planner.model.formulas import Number
from planner.model.task import Ground
from planner.situations.definitions import Rule
from planner.situations.differences import FLIPPED, Difference, marked
from planner.situations.world import Relation, World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping


# To repair an atom takes several times as long as to derive it. So if more than a few atoms are in
# doubt, and more than this share of all, the fixed point is worked out afresh.
FEW_ATOMS = 16
MOST_IN_DOUBT = 1 / 8


class Fixpoint:
    """`atoms` is right for the world as it was before the changes in `flipped` and `former`.

    `definitions` are the rules of the predicates that it reads but that are not stored, each after
    those that it reads in turn.
    """

    def __init__(
        self, rules: Mapping[str, list[Rule]], definitions: Mapping[str, list[Rule]], world: World
    ) -> None:
        self._rules = rules
        self._all_rules = [rule for own in rules.values() for rule in own]
        self._definitions = definitions
        self.flipped: set[Ground] = set()
        self.former: dict[Ground, Number | None] = {}
        self._start_afresh(world)

    def update(self, world: World) -> set[Ground]:
        """Catch up with the world, and return the atoms that flip."""
        affected = self._affected(self._view(world))
        self.flipped, self.former = set(), {}
        if not affected:
            return set()
        lost: set[Ground] = set()
        if not self._delete(world, {atom for atom in affected if atom in self._ranks}, lost):
            return lost.union(self._ranks) ^ self._start_afresh(world)
        view = self._view(world)
        absent = [atom for atom in affected | lost if atom not in self._ranks]
        return lost ^ self._add(view, {atom for atom in absent if self._derives(view, atom)})

    def _start_afresh(self, world: World) -> set[Ground]:
        """Derive all atoms from none, and return them."""
        self.atoms = {name: Relation() for name in self._rules}
        self._ranks: dict[Ground, int] = {}
        self._lowest = self._highest = 0
        view = self._view(world)
        first = {atom for rule in self._all_rules for atom in rule.matching(view, (), ())}
        return self._add(view, first)

    def _view(self, world: World) -> Difference:
        view = Difference(world, self.flipped, self.former)
        view.update(self.atoms)
        return view

    def _affected(self, view: Difference) -> set[Ground]:
        """At least the atoms that the changes have given a derivation, or robbed of one."""
        for rules in self._definitions.values():
            view.update(marked(FLIPPED, [atom for rule in rules for atom in rule.affected(view)]))
        return {atom for rule in self._all_rules for atom in rule.affected(view)}

    def _delete(self, world: World, suspects: set[Ground], lost: set[Ground]) -> bool:
        """Restore the invariant by moving atoms to `lost`, lowest rank first, or else give up."""
        most = max(FEW_ATOMS, MOST_IN_DOUBT * len(self._ranks))
        if len(suspects) > most:
            return False
        ranks, view, below = self._ranks, self._view(world), self._view(world)

        def is_supported(atom: Ground, rank: int) -> bool:
            below.update({name: Below(atoms, ranks, rank) for name, atoms in self.atoms.items()})
            return self._derives(below, atom)

        # An atom that needs no other now ranks below all, so that it can support any of them. When
        # an agent takes a step, what it can reach then stays reachable by way of its new place.
        self._lowest -= 1
        waiting: list[tuple[int, Ground]] = []
        for atom in suspects:
            if is_supported(atom, self._lowest):
                ranks[atom] = self._lowest
            else:
                heappush(waiting, (ranks[atom], atom))

        while waiting and len(suspects) <= most:
            rank, unsupported = waiting[0][0], set()
            while waiting and waiting[0][0] == rank:
                atom = heappop(waiting)[1]
                if not is_supported(atom, rank):
                    unsupported.add(atom)
            for atom in self._consequences(view, unsupported) - suspects:
                if ranks.get(atom, rank) > rank:
                    suspects.add(atom)
                    heappush(waiting, (ranks[atom], atom))
            for atom in unsupported:
                self.atoms[atom[0]].flip(atom)
                del ranks[atom]
            lost |= unsupported
        return not waiting

    def _add(self, view: Difference, new: set[Ground]) -> set[Ground]:
        """Add these atoms and all that follows from them, and return all that were added."""
        added: set[Ground] = set()
        while new:
            self._highest += 1
            for atom in new:
                self.atoms[atom[0]].flip(atom)
                self._ranks[atom] = self._highest
            added |= new
            new = self._consequences(view, new).difference(self._ranks)
        return added

    def _consequences(self, view: Difference, atoms: set[Ground]) -> set[Ground]:
        """What the rules derive with the help of these atoms, which are true."""
        found: set[Ground] = set()
        if atoms:
            changes = marked(FLIPPED, atoms)
            view.update(changes)
            for rule in self._all_rules:
                found |= rule.consequences(view)
            for name in changes:
                del view[name]
        return found

    def _derives(self, view: World, atom: Ground) -> bool:
        view.background.work()
        return any(rule.derives(view, atom) for rule in self._rules[atom[0]])


class Below:
    """The atoms of a relation whose rank is below a limit."""

    def __init__(self, atoms: Relation, ranks: Mapping[Ground, int], limit: int) -> None:
        self._atoms = atoms
        self._ranks = ranks
        self._limit = limit

    def __contains__(self, atom: Ground) -> bool:
        return self._ranks.get(atom, self._limit) < self._limit

    def matching(self, positions: tuple[int, ...], key: Ground) -> Iterable[Ground]:
        return filter(self.__contains__, self._atoms.matching(positions, key))
