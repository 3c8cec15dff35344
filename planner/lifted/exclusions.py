"""Which atoms exclude each other, by the invariants that are guessed from the action schemas.

Nothing proves them, so they only guide a search.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, ints
from planner.containers.tables import Sequences
from planner.datalog.relations import IndexedRelation
from planner.grounding.invariants import InvariantSynthesis
from planner.lifted.space import LiftedSpace
from planner.lifted.state import LiveState

SYNTHESIS_WORK = 1_500_000  # More would find more groups in a large domain, and start later.


@cython.cclass
class Exclusions:
    """Also keeps goals: an atom is *ruled out* if it shares a group with one that is kept."""

    state: LiveState
    parts: list[list[tuple[int, Ints]]]  # Per live relation: invariants, with their key columns.
    keys: Sequences  # Numbers the groups.
    key: Ints
    groups: Lists  # Per atom.
    keeper: Ints  # Per group, its atom that is kept, or NONE.
    is_kept: Ints  # Per literal.
    kept_counts: Ints  # Per live relation.

    def __init__(self, space: LiftedSpace) -> None:
        self.state, meter = space.state, space.state.meter
        self.parts = [[] for _ in range(len(self.state.relations))]
        self.keys, self.key, self.groups = Sequences(meter), Ints(), Lists()
        self.keeper, self.is_kept, self.kept_counts = Ints(), Ints(), Ints(len(self.parts))
        synthesis = InvariantSynthesis(space.schemas, meter, explored=False)
        budget = SYNTHESIS_WORK + 500 * self.state.holds.size
        relation: IndexedRelation
        for number, candidate in enumerate(synthesis.balanced_candidates(budget)):
            for relation, columns in candidate.items():
                self.parts[relation.number].append((number, ints(columns)))
        self.catch_up()

    @cython.inline
    def catch_up(self) -> None:
        """With the atoms that have been met since the last call."""
        while self.groups.count < self.state.holds.size:
            self._add_groups(self.groups.count)

    @cython.cfunc
    def _add_groups(self, atom: cython.int) -> None:
        columns: Ints
        if self.state.relation_of[atom] != NONE:
            relation = self.state.relation(atom)
            for invariant, columns in self.parts[relation.number]:
                self.key.resize(columns.size + 1, 0)
                relation.project(self.state.row_of[atom], columns, self.key)
                self.key[columns.size] = invariant
                self.groups.items.push(self.keys.insert(self.key))
            self.keeper.resize(self.keys.lists.count, NONE)
        self.groups.close()
        self.is_kept.resize(2 * self.groups.count, False)

    @cython.cfunc
    def invariant_of(self, group: cython.int) -> cython.int:
        return self.keys.lists.item(group, self.keys.lists.length(group) - 1)

    @cython.cfunc
    def set_kept(self, literal: cython.int, is_kept: cython.bint) -> None:
        self.catch_up()
        self.is_kept[literal] = is_kept
        self.kept_counts[self.state.relation_of[literal >> 1]] += 1 if is_kept else -1
        if not literal & 1:
            for group in self.groups[literal >> 1]:
                self.keeper[group] = literal >> 1 if is_kept else NONE

    @cython.cfunc
    def is_ruled_out(self, literal: cython.int) -> cython.bint:
        self.catch_up()
        if not literal & 1:
            for group in self.groups[literal >> 1]:
                if self.keeper[group] != NONE and self.keeper[group] != literal >> 1:
                    return True
        return self.is_kept[literal ^ 1] != 0

    @cython.cfunc
    def exclude(self, one: cython.int, other: cython.int) -> cython.bint:
        """Whether the two literals cannot hold together."""
        if one >> 1 == other >> 1 or (one | other) & 1:
            return one == other ^ 1
        self.catch_up()
        for group in self.groups[one >> 1]:
            if self.groups.has(other >> 1, group):
                return True
        return False
