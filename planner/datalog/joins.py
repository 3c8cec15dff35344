"""Conjunctive queries, answered by backtracking over hash indexes.

The order of a join is chosen afresh from the sizes that the relations have when it runs: tests
as soon as their terms are bound, and otherwise the atom with the fewest expected matches.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, ints
from planner.containers.tables import Rows
from planner.datalog.relations import Database, Index, Pattern, Relation

PROBE = 0  # The rows in range that agree with the bound terms.
PRESENT = 1
ABSENT = 2
DIFFERENT = 3
CROSS_PRODUCT_PENALTY = 4


@cython.final
@cython.cclass
class Step:
    """One atom of a join, matched against the rows from `low` up to `high`."""

    kind: cython.int
    pattern: Pattern
    low: cython.int
    high: cython.int
    index: Index
    key: Ints  # The terms that are bound on arrival.
    columns: Ints  # The other columns,
    repeats: Ints  # and for each, whether an earlier one binds the same variable.
    one_witness: cython.bint  # Nothing that is asked for depends on this step or later ones.
    following: Step | None

    def __init__(
        self, kind: cython.int, pattern: Pattern, low: cython.int, high: cython.int
    ) -> None:
        self.kind, self.pattern, self.low, self.high = kind, pattern, low, high
        self.one_witness = False
        self.following = None


@cython.final
@cython.cclass
class Query:
    """The bindings of `variables` that match all `atoms` and none of the `absent` ones.

    Each match is added to the `heads`, or with no heads, pushed onto `matches`.
    """

    database: Database
    variables: Ints
    atoms: list[Pattern]
    absent: list[Pattern]
    heads: list[Pattern]
    matches: Ints
    first: Step | None
    planned: cython.bint

    def __init__(
        self,
        database: Database,
        variables: list[int],
        atoms: list[Pattern],
        absent: list[Pattern],
        heads: list[Pattern],
    ) -> None:
        self.database, self.variables = database, ints(variables)
        self.absent, self.heads = absent, heads
        self.matches = Ints()
        self.planned = False
        self.atoms = atoms.copy()
        covered = set()
        atom: Pattern
        for atom in atoms:
            if atom.relation is not database.equality:
                covered.update(atom.terms.tolist())
        for variable in variables:
            if variable not in covered:
                kind = database.types[variable - database.object_count]
                self.atoms.append(Pattern(kind, [variable]))

    @cython.cfunc
    def sizes(self) -> Ints:
        sizes = Ints()
        atom: Pattern
        for atom in self.atoms:
            sizes.push(atom.relation.rows.count)
        return sizes

    @cython.cfunc
    def find_all(self) -> cython.int:
        """Fills `matches` and counts them, once the relations have stopped growing."""
        if not self.planned:
            self.plan(Ints(len(self.atoms)), self.sizes())
        self.matches.clear()
        self.extend(self.first)
        return self.matches.size // (self.variables.size + 1)

    @cython.cfunc
    def bind_match(self, match: cython.int) -> None:
        offset = match * (self.variables.size + 1)
        for i in range(self.variables.size):
            self.database.binding[self.variables[i]] = self.matches[offset + i]

    @cython.cfunc
    def plan(self, lows: Ints, highs: Ints) -> None:
        """Orders the join, with atom `i` held to the rows from `lows[i]` up to `highs[i]`."""
        free = set(self.variables.tolist())
        wanted = set() if self.heads else free.copy()
        pattern: Pattern
        for pattern in self.heads:
            wanted.update(pattern.terms.tolist())
        waiting = [Step(PRESENT, self.atoms[i], lows[i], highs[i]) for i in range(lows.size)]
        for pattern in self.absent:
            is_equality = pattern.relation is self.database.equality
            waiting.append(Step(DIFFERENT if is_equality else ABSENT, pattern, 0, 0))
        waiting.reverse()
        self.first = None
        last: Step | None = None
        while waiting:
            self.database.meter.spend(300 + 20 * len(waiting))
            step: Step = waiting.pop(self._best(waiting, free))
            step.one_witness = free.isdisjoint(wanted)
            self._prepare(step, free)
            if last is None:
                self.first = step
            else:
                last.following = step
            last = step
        self.planned = True

    @cython.cfunc
    def _best(self, waiting: list[Step], free: set[int]) -> cython.int:
        best: cython.int = NONE
        fewest: cython.double = 0
        for position in range(len(waiting) - 1, -1, -1):
            step: Step = waiting[position]
            if _is_bound(step.pattern, free):
                return position
        for position in range(len(waiting) - 1, -1, -1):
            step = waiting[position]
            if step.kind == PRESENT:
                index = self._index(step.pattern, free)
                expected: cython.double = step.high - step.low
                expected *= index.size / max(1.0, 1.0 * index.older.size * index.keys.count)
                if expected > 1 and not index.columns.size:
                    expected *= CROSS_PRODUCT_PENALTY
                if best == NONE or expected < fewest:
                    best, fewest = position, expected
        return best

    @cython.cfunc
    def _index(self, pattern: Pattern, free: set[int]) -> Index:
        columns, objects = [], self.database.object_count
        members: list[Rows | None] = []
        for i in range(pattern.terms.size):
            if pattern.terms[i] in free:
                kind: Relation = self.database.types[pattern.terms[i] - objects]
                members.append(None if kind.rows.count == objects else kind.rows)
            else:
                columns.append(i)
                members.append(None)
        self.database.meter.spend(200)
        return pattern.relation.index(tuple(columns), tuple(members))

    @cython.cfunc
    def _prepare(self, step: Step, free: set[int]) -> None:
        if _is_bound(step.pattern, free):
            return
        terms = step.pattern.terms
        step.kind, step.index = PROBE, self._index(step.pattern, free)
        step.key, step.columns, step.repeats = Ints(), Ints(), Ints()
        for i in range(terms.size):
            if step.index.columns.has(i):
                step.key.push(terms[i])
            else:
                step.columns.push(i)
                step.repeats.push(terms[i] not in free)
                free.discard(terms[i])

    @cython.cfunc
    def extend(self, step: Step | None) -> cython.bint:
        """Completes the current binding in every way. Tells whether there was one."""
        database = self.database
        while step is not None and step.kind >= PRESENT:
            if not _passes(database, step):
                return False
            step = step.following
        if step is None:
            self._record()
            return True
        found: cython.bint = False
        key = step.index.keys.find(database.bound(step.key))
        row = NONE if key == NONE else step.index.newest[key]
        while row >= step.low:
            database.meter.spend(12)
            if row < step.high and _bind(database, step, row) and self.extend(step.following):
                found = True
                if step.one_witness:
                    break
            row = step.index.older[row]
        return found

    @cython.cfunc
    def _record(self) -> None:
        if not self.heads:
            self.matches.extend(self.database.bound(self.variables))
            self.matches.push(0)  # So that a match of no variables still counts.
        head: Pattern
        for head in self.heads:
            relation: Relation = head.relation
            self.database.meter.spend(10 + 2 * head.terms.size)
            if relation.hashed:
                relation.rows.insert(self.database.bound(head.terms))
            else:
                relation.rows.append(self.database.bound(head.terms))


@cython.cfunc
def _is_bound(pattern: Pattern, free: set[int]) -> cython.bint:
    for i in range(pattern.terms.size):
        if pattern.terms[i] in free:
            return False
    return True


@cython.cfunc
def _passes(database: Database, step: Step) -> cython.bint:
    database.meter.spend(6)
    if step.kind == DIFFERENT:
        terms = step.pattern.terms.data
        return database.binding[terms[0]] != database.binding[terms[1]]
    row = database.find(step.pattern)
    return row == NONE if step.kind == ABSENT else step.low <= row < step.high


@cython.cfunc
def _bind(database: Database, step: Step, row: cython.int) -> cython.bint:
    terms, binding = step.pattern.terms, database.binding.data
    cells = step.pattern.relation.rows.cells.data
    for i in range(step.columns.size):
        column = step.columns[i]
        value = cells[row * terms.size + column]
        if step.repeats[i] and binding[terms[column]] != value:
            return False
        binding[terms[column]] = value
    return True
