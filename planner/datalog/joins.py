"""Conjunctive queries, answered by index nested-loop joins.

The order of a join is chosen greedily, from the sizes that the relations have when it runs: tests
as soon as their terms are bound, and otherwise the atom with the fewest expected matches, where
keys are taken to be equally common (Selinger and others 1979). Any order gives the same matches.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import LOW_BITS, NONE, Ints, Lists, ints
from planner.containers.tables import Rows
from planner.datalog.relations import AtomPattern, Database, HashIndex, IndexedRelation
from planner.datalog.twins import Twins

# The kinds of step. A probe binds variables to each row that fits, and the others only test.
PROBE = 0
PRESENT = 1
ABSENT = 2
DIFFERENT = 3

CROSS_PRODUCT_PENALTY = 4  # More would put off even tiny relations that share no variable yet.
ROW_WORK = 4  # To try one row of a probe.
PLANNING_WORK = 200  # To weigh one atom as the next step.
# The order of a join that is run again and again is chosen anew once it has taken so many times the
# work of choosing it, and then ever more seldom. Live relations may have changed much by then.
ORDER_LIFE = 32


@cython.cclass
class JoinStep:
    """One atom of a join, matched against the rows from `low` up to `high`."""

    kind: cython.int
    pattern: AtomPattern
    low: cython.int
    high: cython.int
    index: HashIndex
    key: Ints  # The terms that are bound on arrival.
    binding_columns: Ints  # The columns in which a variable first occurs,
    variables: Ints  # and those variables.
    repeating_columns: Ints  # Those in which one of these variables occurs again.
    one_witness: cython.bint  # Nothing that is asked for depends on this step or on later ones.
    following: JoinStep | None

    def __init__(self, kind: int, pattern: AtomPattern, low: int = 0, high: int = 0) -> None:
        self.kind, self.pattern, self.low, self.high = kind, pattern, low, high
        self.following = None

    @cython.cfunc
    def is_test(self, free: set[int]) -> cython.bint:
        for term in self.pattern.terms:
            if term in free:
                return False
        return True

    @cython.cfunc
    def choose_index(self, database: Database, free: set[int]) -> None:
        """Takes the index on the bound columns, in which the other columns have their types."""
        columns = []
        types: list[Rows | None] = [None] * self.pattern.terms.size
        for column in range(self.pattern.terms.size):
            if self.pattern.terms[column] in free:
                objects: IndexedRelation = database.ranges[self.pattern.terms[column]]
                if objects.rows.count < database.object_count:
                    types[column] = objects.rows
            else:
                columns.append(column)
        self.index = self.pattern.relation.index(tuple(columns), tuple(types))

    @cython.cfunc
    def expected_matches(self) -> cython.double:
        index = self.index
        expected: cython.double = self.high - self.low
        if self.pattern.relation.is_live:
            expected = max(1.0, index.size) / max(1.0, index.key_count)
        else:
            expected *= index.size / max(1.0, 1.0 * index.older.size * index.key_count)
        is_cross_product: cython.bint = expected > 1 and not index.columns.size
        return expected * CROSS_PRODUCT_PENALTY if is_cross_product else expected

    @cython.cfunc
    def become_probe(self, free: set[int]) -> None:
        """Also removes from `free` the variables that it binds."""
        self.kind, terms = PROBE, self.pattern.terms
        self.index, self.variables = self.pattern.relation.followed(self.index), Ints()
        self.key, self.binding_columns, self.repeating_columns = Ints(), Ints(), Ints()
        for column in range(terms.size):
            if self.index.columns.has(column):
                self.key.push(terms[column])
            elif terms[column] in free:
                self.binding_columns.push(column)
                self.variables.push(terms[column])
                free.remove(terms[column])
            else:
                self.repeating_columns.push(column)

    @cython.cfunc
    def passes(self, database: Database) -> cython.bint:
        if self.kind == DIFFERENT:
            one, other = self.pattern.terms[0], self.pattern.terms[1]
            return database.binding[one] != database.binding[other]
        row = database.find(self.pattern)
        return row == NONE if self.kind == ABSENT else self.low <= row < self.high

    @cython.cfunc
    def bind(self, row: cython.int, binding: Ints) -> cython.bint:
        """False if the row has different objects where the pattern repeats a variable."""
        for column in self.binding_columns:
            binding[self.pattern.terms[column]] = self.pattern.relation.rows.cell(row, column)
        for column in self.repeating_columns:
            if binding[self.pattern.terms[column]] != self.pattern.relation.rows.cell(row, column):
                return False
        return True


@cython.cclass
class ConjunctiveQuery:
    """The bindings of `variables` that match all `atoms` and none of the `absent` ones.

    Each match adds a row for each of the `heads`. With no heads, it is kept in `matches`. Of
    matches that agree on the `wanted` variables, or that differ only by `twins`, some may be left
    out.
    """

    database: Database
    variables: Ints
    atoms: list[AtomPattern]
    absent: list[AtomPattern]
    heads: list[AtomPattern]
    matches: Lists  # It exists only if there are no heads.
    wanted: set[int] | None  # None for those of the heads, or else for all.
    twins: Twins | None
    room: cython.int  # For so many more matches.
    first: JoinStep | None  # The first step of the order that `find` has chosen,
    life: cython.longlong  # and the work that it may still take before another is chosen.
    lives: cython.int  # How many have been chosen.

    def __init__(
        self,
        database: Database,
        variables: list[int],
        *,
        atoms: list[AtomPattern],
        absent: list[AtomPattern],
        heads: list[AtomPattern],
        wanted: set[int] | None = None,
        twins: Twins | None = None,
    ) -> None:
        self.database, self.variables = database, ints(variables)
        self.absent, self.heads, self.first = absent, heads, None
        self.wanted, self.twins, self.room, self.life, self.lives = wanted, twins, LOW_BITS, 0, 0
        if not heads:
            self.matches = Lists()
        # A variable that no atom binds runs over all the objects of its type.
        atom: AtomPattern
        covered = _terms_in([atom for atom in atoms if atom.relation is not database.equality])
        loose = [variable for variable in variables if variable not in covered]
        self.atoms = atoms + [AtomPattern(database.ranges[one], [one]) for one in loose]

    @cython.cfunc
    def sizes(self) -> Ints:
        """Per atom, how many rows its relation has now."""
        sizes = Ints()
        atom: AtomPattern
        for atom in self.atoms:
            sizes.push(LOW_BITS if atom.relation.is_live else atom.relation.rows.count)
        return sizes

    @cython.inline
    def find_all(self) -> cython.int:
        return self.find(LOW_BITS)

    @cython.cfunc
    def find(self, most: cython.int) -> cython.int:
        """Fills `matches` and counts them. Relations that are not live have stopped growing."""
        meter = self.database.meter
        before = meter.work
        if self.life <= 0 and (self.atoms or self.absent):
            self.first = self._plan(Ints(len(self.atoms)), self.sizes())
            self.lives += 1
            self.life = (meter.work - before) * ORDER_LIFE << min(2 * self.lives, 24)
        self.matches.truncate(0)
        self.room = most
        self._extend(self.first)
        self.life -= meter.work - before
        return self.matches.count

    @cython.cfunc
    def bind_match(self, match: cython.int) -> None:
        for i in range(self.variables.size):
            self.database.binding[self.variables[i]] = self.matches.item(match, i)

    @cython.cfunc
    def join(self, lows: Ints, highs: Ints) -> None:
        """Finds the matches in which atom `i` has a row from `lows[i]` up to `highs[i]`."""
        self._extend(self._plan(lows, highs))

    @cython.cfunc
    def _plan(self, lows: Ints, highs: Ints) -> JoinStep | None:
        """Chains the steps in the order to take them, and gives the first."""
        free = set(self.variables.tolist())
        wanted = self.wanted
        if wanted is None:
            wanted = _terms_in(self.heads) if self.heads else free.copy()
        waiting = [JoinStep(PRESENT, self.atoms[i], lows[i], highs[i]) for i in range(lows.size)]
        pattern: AtomPattern
        for pattern in self.absent:
            is_equality = pattern.relation is self.database.equality
            waiting.append(JoinStep(DIFFERENT if is_equality else ABSENT, pattern))
        first: JoinStep | None = None
        last: JoinStep | None = None
        while waiting:
            step: JoinStep = waiting.pop(self._best(waiting, free))
            step.one_witness = free.isdisjoint(wanted)
            if not step.is_test(free):
                step.become_probe(free)
            if last is None:
                first = step
            else:
                last.following = step
            last = step
        return first

    @cython.cfunc
    def _best(self, waiting: list[JoinStep], free: set[int]) -> cython.int:
        """The position of the step to take next."""
        step: JoinStep
        self.database.meter.spend(PLANNING_WORK * len(waiting))
        for position in range(len(waiting)):
            step = waiting[position]
            if step.is_test(free):
                return position
        best: cython.int = NONE
        fewest: cython.double = 0
        for position in range(len(waiting)):
            step = waiting[position]
            if step.kind == PRESENT:
                step.choose_index(self.database, free)
                if best == NONE or step.expected_matches() < fewest:
                    best, fewest = position, step.expected_matches()
        return best

    @cython.cfunc
    def _extend(self, step: JoinStep | None) -> cython.bint:
        """Completes the current binding in every way. Tells whether there was one."""
        database = self.database
        while step is not None and step.kind != PROBE:
            if not step.passes(database):
                return False
            step = step.following
        if step is None:
            self._record()
            return True
        found: cython.bint = False
        key = step.index.keys.find(database.bound(step.key))
        row = NONE if key == NONE else step.index.newest[key]
        probe: cython.longlong = 0 if self.twins is None else self.twins.start_probe()
        while row >= step.low and not (found and (step.one_witness or not self.room)):
            database.meter.spend(ROW_WORK)
            if row < step.high and step.bind(row, database.binding):
                if self.twins is None:
                    found |= self._extend(step.following)
                else:
                    found |= self._extend_unless_twin(step, self.twins, probe)
            row = step.index.older[row]
        return found

    @cython.cfunc
    def _extend_unless_twin(
        self, step: JoinStep, twins: Twins, probe: cython.longlong
    ) -> cython.bint:
        self.database.meter.spend(2 * ROW_WORK)
        twins.flip_bound(step.variables, self.database.binding)
        found: cython.bint = False
        if twins.is_first(probe, step.variables, self.database.binding):
            found = self._extend(step.following)
        twins.flip_bound(step.variables, self.database.binding)
        return found

    @cython.cfunc
    def _record(self) -> None:
        if not self.heads:
            self.matches.append(self.database.bound(self.variables))
            self.room -= 1
        head: AtomPattern
        for head in self.heads:
            if head.relation.hashed:
                head.relation.rows.insert(self.database.bound(head.terms))
            else:
                head.relation.rows.append(self.database.bound(head.terms))


@cython.cfunc
def _terms_in(patterns: list[AtomPattern]) -> set[int]:
    pattern: AtomPattern
    return {term for pattern in patterns for term in pattern.terms.tolist()}
