"""Guesses, from the action schemas, which sets of atoms have at most one true.

A candidate is a set of parts, each a predicate with the columns that name the group. It is
extended until every action that adds one of its atoms also consumes one (Helmert 2009). The
guesses need not be sound, since every group is then proved on the ground task.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.datalog.relations import Pattern, Relation
from planner.grounding.normal_form import LITERAL, Formula
from planner.grounding.schemas import EffectSchema, Schema

TYPE_CHECKING = False
if TYPE_CHECKING:
    Atom = tuple[Relation, tuple[int, ...]]
    Candidate = dict[Relation, tuple[int, ...]]


@cython.final
@cython.cclass
class Guesser:
    meter: Meter
    # Per predicate, each add: its terms, the atoms consumed with it, and the others added.
    adds: dict[Relation, list[tuple[tuple[int, ...], list[Atom], list[Atom]]]]
    adding_schemas: dict[Relation, list[int]]

    def __init__(self, schemas: list[Schema], meter: Meter) -> None:
        self.meter, self.adds, self.adding_schemas = meter, {}, {}
        schema: Schema
        effect: EffectSchema
        for number, schema in enumerate(schemas):
            if not schema.bindings.rows.count:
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
                meter.spend(1000)

    def guesses(self, budget: int) -> list[Candidate]:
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
            if _is_crowded(candidate, self.meter):
                continue
            extensions = self._extensions(candidate)
            if extensions is None:
                balanced.append(candidate)
                continue
            for extended in extensions:
                key = frozenset(extended.items())
                self.meter.spend(300 + 50 * len(extended))
                if key not in seen:
                    seen.add(key)
                    queue.append(extended)
        return balanced

    @cython.cfunc
    def _extensions(self, candidate: Candidate) -> list[Candidate] | None:
        """The ways to balance the add that has the fewest, or None if all are balanced."""
        fewest = None
        for relation, columns in candidate.items():
            for terms, consumed, added in self.adds.get(relation, ()):
                self.meter.spend(100 + 30 * (len(consumed) + len(added)))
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
def _atoms(patterns: list[Pattern]) -> list[Atom]:
    pattern: Pattern
    return [(pattern.relation, tuple(pattern.terms.tolist())) for pattern in patterns]


@cython.cfunc
def _required(conjuncts: list[Formula]) -> set[Atom]:
    part: Formula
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
def _count_members(candidate: Candidate, group: list[int], atoms: list[Atom]) -> cython.int:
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
        found = [(*start, c) for start in found[:4] for c in columns if c not in start]
    return found


@cython.ccall
def number_groups(candidate: Candidate, initial_only: cython.bint, atoms: Ints) -> Ints:
    """Fills `atoms` with the candidate's atoms, and gives the number of each one's group."""
    key = Ints(len(next(iter(candidate.values()))))
    keys, groups = Rows(key.size), Ints()
    relation: Relation
    for relation, columns in candidate.items():
        rows = relation.rows
        chosen = Ints()
        for column in columns:
            chosen.push(column)
        for row in range(relation.initial_count if initial_only else rows.count):
            for i in range(key.size):
                key[i] = rows.cells[row * rows.width + chosen[i]]
            atoms.push(relation.first_atom + row)
            groups.push(keys.insert(key))
    return groups


@cython.cfunc
def _is_crowded(candidate: Candidate, meter: Meter) -> cython.bint:
    """Whether most of its groups already have several atoms in the initial state."""
    groups = number_groups(candidate, True, Ints())
    meter.spend(500 + 10 * groups.size)
    sizes = Ints(groups.size)
    balance: cython.int = 0
    for i in range(groups.size):
        sizes[groups[i]] += 1
    for i in range(sizes.size):
        balance += (sizes[i] > 1) - (sizes[i] == 1)
    return balance > 0
