"""Invariant synthesis: guesses, from the action schemas, which sets of atoms have at most one true.

A candidate is a set of parts, each a predicate with the columns that name the group. It is
extended until it is balanced: every action that adds one of its atoms also consumes one (Helmert
2009). The guesses need not be sound, since every group is then proved on the ground operators.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, Lists, grouped, ints
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.datalog.relations import AtomPattern, IndexedRelation
from planner.grounding.schemas import LITERAL, NormalEffect, NormalFormula, NormalSchema

TYPE_CHECKING = False
if TYPE_CHECKING:
    LiftedAtom = tuple[IndexedRelation, tuple[int, ...]]
    Candidate = dict[IndexedRelation, tuple[int, ...]]

CANDIDATE_WORK = 400  # To make a candidate or count its initial atoms, apart from the parts.
PART_WORK = 40  # To copy or match one part of a candidate.
MAX_PLACEMENTS = 4  # More would try every way to match an atom that repeats a term, at a high cost.


@cython.cclass
class InvariantSynthesis:
    meter: Meter
    # Per predicate, each add of it: its terms, the atoms consumed with it, and all that are added.
    adds: dict[IndexedRelation, list[tuple[tuple[int, ...], list[LiftedAtom], list[LiftedAtom]]]]
    adding_schemas: dict[IndexedRelation, list[int]]

    def __init__(self, schemas: list[NormalSchema], meter: Meter, *, explored: bool = True) -> None:
        """If the schemas' bindings have been `explored`, those that have none are left out."""
        self.meter, self.adds, self.adding_schemas = meter, {}, {}
        schema: NormalSchema
        effect: NormalEffect
        for number in meter.each(len(schemas)):
            schema = schemas[number]
            if explored and not schema.bindings.rows.count:
                continue
            required = _required(schema.conjuncts)
            certain = [effect for effect in schema.effects if effect.query is None]
            deleted = [atom for effect in certain for atom in _atoms(effect.deletes)]
            for effect in schema.effects:
                needed, gone = required, deleted
                if effect.query is not None:
                    needed = required | _required(effect.conjuncts)
                    gone = deleted + _atoms(effect.deletes)
                added = _atoms(effect.adds)
                consumed = [atom for atom in gone if atom in needed]
                for atom in added:
                    self.adding_schemas.setdefault(atom[0], []).append(number)
                    if atom not in needed:
                        self.adds.setdefault(atom[0], []).append((atom[1], consumed, added))

    def balanced_candidates(self, budget: int) -> list[Candidate]:
        """The balanced candidates that `budget` units of work turn up, smallest first."""
        deadline = self.meter.work + budget
        queue: list[Candidate] = [
            {relation: columns}
            for relation in self.adds
            for columns in _column_choices(relation.rows.width)
        ]
        seen, balanced = set(), []
        for candidate in queue:
            if self.meter.work > deadline:
                break
            extensions = [] if _is_crowded(candidate, self.meter) else self._extensions(candidate)
            if extensions is None:
                balanced.append(candidate)
                extensions = []
            self.meter.spend((1 + len(extensions)) * (CANDIDATE_WORK + PART_WORK * len(candidate)))
            for extended in extensions:
                key = frozenset(extended.items())
                if key not in seen:
                    seen.add(key)
                    queue.append(extended)
        return balanced

    def adders_of(self, candidate: Candidate) -> list[int]:
        """The schemas that add one of the candidate's atoms."""
        return sorted({n for relation in candidate for n in self.adding_schemas.get(relation, ())})

    @cython.cfunc
    def _extensions(self, candidate: Candidate) -> list[Candidate] | None:
        """The ways to balance the add that has the fewest, or None if all are balanced."""
        fewest = None
        for relation, columns in candidate.items():
            for terms, consumed, added in self.adds.get(relation, ()):
                self.meter.spend(PART_WORK * (1 + len(consumed) + len(added)))
                group = [terms[column] for column in columns]
                if _count_members(candidate, group, added) > 1:
                    return []
                if not _count_members(candidate, group, consumed):
                    parts = [
                        (other, placement)
                        for other, its_terms in consumed
                        if other not in candidate
                        for placement in _placements(group, its_terms)
                    ]
                    if fewest is None or len(parts) < len(fewest):
                        fewest = parts
                    if not parts:
                        return []
        return None if fewest is None else [candidate | dict([part]) for part in fewest]


@cython.cfunc
def _atoms(patterns: list[AtomPattern]) -> list[LiftedAtom]:
    pattern: AtomPattern
    return [(pattern.relation, tuple(pattern.terms.tolist())) for pattern in patterns]


@cython.cfunc
def _required(conjuncts: list[NormalFormula]) -> set[LiftedAtom]:
    part: NormalFormula
    return set(
        _atoms([part.pattern for part in conjuncts if part.kind == LITERAL and part.positive])
    )


@cython.cfunc
def _column_choices(arity: cython.int) -> list[tuple[int, ...]]:
    """All columns, all but one, just one, or none."""
    columns = tuple(range(arity))
    but_one = [columns[:i] + columns[i + 1 :] for i in range(arity - 1, -1, -1)]
    return list(dict.fromkeys([*but_one, columns, *[(column,) for column in columns], ()]))


@cython.cfunc
def _count_members(candidate: Candidate, group: list[int], atoms: list[LiftedAtom]) -> cython.int:
    count = 0
    for relation, terms in atoms:
        if relation in candidate and [terms[column] for column in candidate[relation]] == group:
            count += 1
    return count


@cython.cfunc
def _placements(group: list[int], terms: tuple[int, ...]) -> list[tuple[int, ...]]:
    """A few choices of columns in which the terms spell the group."""
    found: list[tuple[int, ...]] = [()]
    for wanted in group:
        columns = [column for column in range(len(terms)) if terms[column] == wanted]
        found = [(*start, c) for start in found[:MAX_PLACEMENTS] for c in columns if c not in start]
    return found


@cython.cfunc
def groups_of(candidate: Candidate, initial_only: cython.bint, meter: Meter) -> Lists:
    """The candidate's reached or initial atoms, by the objects in the columns of its parts."""
    key, atoms, group_of = Ints(len(next(iter(candidate.values())))), Ints(), Ints()
    keys = Rows(key.size, meter)
    relation: IndexedRelation
    for relation, part in candidate.items():
        columns = ints(part)
        for row in range(relation.initial_count if initial_only else relation.rows.count):
            relation.project(row, columns, key)
            atoms.push(relation.first_atom + row)
            group_of.push(keys.insert(key))
    groups = grouped(group_of, keys.count)
    for i in range(atoms.size):
        groups.items[i] = atoms[groups.items[i]]
    return groups


@cython.cfunc
def _is_crowded(candidate: Candidate, meter: Meter) -> cython.bint:
    """Whether most of its groups already have several atoms in the initial state."""
    groups = groups_of(candidate, True, meter)
    crowded: cython.int = 0
    for group in range(groups.count):
        if groups.length(group) > 1:
            crowded += 1
    return 2 * crowded > groups.count
