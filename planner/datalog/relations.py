"""Relations over numbered objects, their indexes, and the atoms that are matched against them."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, ints
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.model.formulas import Atom, Parameter
from planner.model.task import Task

# Rows are sorted by comparison if there are this many times more objects than rows. That is slower
# for each row than a radix sort, but takes no time for each object.
SPARSE = 8
UNFIT = -2
PATTERN_WORK = 600  # To make a pattern, and the formulas and queries around it.


@cython.cclass
class HashIndex:
    """The rows of a relation by their values in some columns, each key's newest row first.

    It leaves out the rows in which an object does not have the type that its column asks for.
    """

    columns: Ints
    types: tuple[Rows | None, ...]  # Per column, the objects that fit, or None for any.
    keys: Rows
    key: Ints
    size: cython.int  # How many rows it has,
    key_count: cython.int  # and how many keys those have.
    newest: Ints  # Per key, its newest row.
    older: Ints  # Per row, the next row with the same key, or NONE.
    # Only for a live relation, and per row, so that one can leave and come back in constant time:
    newer: Ints
    key_of: Ints  # NONE until it is known, or UNFIT.

    def __init__(self, columns: Ints, types: tuple[Rows | None, ...], meter: Meter) -> None:
        self.columns, self.types, self.key = columns, types, Ints(columns.size + 1)
        self.keys, self.size, self.key_count = Rows(columns.size, meter), 0, 0
        self.newest, self.older = Ints(), Ints()

    @cython.cfunc
    def catch_up(self, relation: IndexedRelation) -> None:
        """Takes in the rows that the relation has gained since the last call."""
        first = self.older.size
        self.older.resize(relation.rows.count, NONE)
        if not relation.is_live:
            for row in range(first, relation.rows.count):
                self._link(row, self._key_for(relation, row))
            return
        if not first:
            self.newer, self.key_of = Ints(), Ints()
        self.newer.resize(relation.rows.count, NONE)
        self.key_of.resize(relation.rows.count, NONE)
        for row in range(first, relation.rows.count):
            if relation.holds[row]:
                self.follow_flip(relation, row)

    @cython.cfunc
    def follow_flip(self, relation: IndexedRelation, row: cython.int) -> None:
        """A row of a live relation has come or gone."""
        if row >= self.older.size:
            self.catch_up(relation)
            return
        if self.key_of[row] == NONE:
            self.key_of[row] = self._key_for(relation, row)
        key = self.key_of[row]
        if key == UNFIT:
            return
        if relation.holds[row]:
            self.newer[row] = NONE
            if self.newest[key] != NONE:
                self.newer[self.newest[key]] = row
            self._link(row, key)
        else:
            self._unlink(row, key)

    @cython.cfunc
    def _key_for(self, relation: IndexedRelation, row: cython.int) -> cython.int:
        if not self._fits(relation.rows, row, self.key):
            return UNFIT
        relation.project(row, self.columns, self.key)
        key = self.keys.insert(self.key)
        if key == self.newest.size:
            self.newest.push(NONE)
        return key

    @cython.cfunc
    def _link(self, row: cython.int, key: cython.int) -> None:
        if key != UNFIT:
            self.key_count += self.newest[key] == NONE
            self.older[row], self.newest[key] = self.newest[key], row
            self.size += 1

    @cython.cfunc
    def _unlink(self, row: cython.int, key: cython.int) -> None:
        older, newer = self.older[row], self.newer[row]
        if older != NONE:
            self.newer[older] = newer
        if newer != NONE:
            self.older[newer] = older
        else:
            self.newest[key] = older
        self.key_count -= self.newest[key] == NONE
        self.size -= 1

    @cython.cfunc
    def _fits(self, rows: Rows, row: cython.int, key: Ints) -> cython.bint:
        for column in range(rows.width):
            objects: Rows | None = self.types[column]
            if objects is not None:
                key[0] = rows.cell(row, column)
                if objects.find(key) == NONE:
                    return False
        return True


@cython.cclass
class IndexedRelation:
    """The atoms of a predicate that may ever hold, or the bindings of an action or axiom.

    A *live* one follows a state. It keeps every row that it was given, but joins see only those
    that hold.
    """

    name: str
    rows: Rows
    meter: Meter
    static: cython.bint
    layer: cython.int  # The stratum of a derived predicate, and otherwise NONE.
    initial_count: cython.int  # The rows of the initial state come first.
    first_atom: cython.int  # Once all rows are known, row `i` is atom `first_atom + i`.
    hashed: cython.bint  # It may be turned off if no row arrives twice, and none is looked up.
    indexes: dict[object, HashIndex]
    is_live: cython.bint
    # Only if it is live:
    number: cython.int  # Among the live relations.
    holds: Ints  # Per row, as is the next.
    atoms: Ints  # Its number among the rows of all live relations.
    followers: list[HashIndex]  # The indexes that joins use, which must be told of each change.

    def __init__(self, name: str, arity: int, meter: Meter) -> None:
        self.name, self.rows, self.meter = name, Rows(arity, meter), meter
        self.static = self.hashed = True
        self.layer = self.first_atom = NONE
        self.initial_count, self.indexes, self.is_live = 0, {}, False

    @cython.cfunc
    def make_live(self, number: cython.int) -> None:
        self.is_live, self.number, self.followers = True, number, []
        self.holds, self.atoms = Ints(self.rows.count, True), Ints()

    @cython.cfunc
    def flip(self, row: cython.int) -> None:
        self.holds[row] ^= 1
        index: HashIndex
        for index in self.followers:
            index.follow_flip(self, row)

    @cython.cfunc
    def followed(self, index: HashIndex) -> HashIndex:
        """An index like this one, that stays up to date. Until then it was good for estimates."""
        if self.is_live and index not in self.followers:
            key = tuple(index.columns.tolist()), index.types
            del self.indexes[key]
            index = self.index(key[0], key[1])
            self.followers.append(index)
        return index

    @cython.inline
    def project(self, row: cython.int, columns: Ints, key: Ints) -> None:
        """Fills the key with the row's objects in these columns."""
        for i in range(columns.size):
            key[i] = self.rows.cell(row, columns[i])

    @cython.cfunc
    def index(self, columns: tuple[int, ...], types: tuple[Rows | None, ...]) -> HashIndex:
        index: HashIndex | None = self.indexes.get((columns, types))
        if index is None:
            index = self.indexes[columns, types] = HashIndex(ints(columns), types, self.meter)
        if index.older.size < self.rows.count:
            index.catch_up(self)
        return index

    @cython.cfunc
    def sorted_rows(self, object_count: cython.int) -> Ints:
        """The numbers of its rows, sorted by the order in which their objects were declared."""
        rows = self.rows
        if rows.count < object_count // SPARSE:
            return ints(sorted(range(rows.count), key=self.row))
        keys, order = Lists(), Ints(rows.count)
        for i in range(rows.count):
            order[i] = i
        for column in range(rows.width - 1, -1, -1):
            keys.truncate(0)
            for row in order:
                keys.items.push(rows.cell(row, column))
                keys.close()
            earlier, order = order, keys.inverted(object_count, self.meter).items
            for i in range(rows.count):
                order[i] = earlier[order[i]]
        return order

    def row(self, number: int) -> list[int]:
        return self.rows[number]


@cython.cclass
class AtomPattern:
    """A relation applied to terms. A term is a position in `Database.binding`."""

    relation: IndexedRelation
    terms: Ints

    def __init__(self, relation: IndexedRelation, terms: list[int]) -> None:
        self.relation, self.terms = relation, ints(terms)


@cython.cclass
class Database:
    """The relations of a task, which start as its initial state.

    `binding` gives each term its object. It starts with the objects, which stand for themselves,
    and goes on with every variable of the task, so constants need no case of their own.
    """

    task: Task
    meter: Meter
    objects: dict[str, int]
    object_count: cython.int
    relations: dict[str, IndexedRelation]
    equality: IndexedRelation
    binding: Ints
    ranges: dict[int, IndexedRelation]  # Per variable, the objects that it ranges over.
    types: dict[tuple[str, ...], IndexedRelation]
    key: Ints

    def __init__(self, task: Task, meter: Meter) -> None:
        self.task, self.meter = task, meter
        self.objects = {name: number for number, name in enumerate(task.objects)}
        self.object_count = len(self.objects)
        self.binding = ints(range(self.object_count))
        self.ranges, self.types, self.key = {}, {}, Ints()
        self.relations = {
            name: IndexedRelation(name, len(signature.parameters), meter)
            for name, signature in task.domain.predicates.items()
        }
        self.equality = self.relations["="] = IndexedRelation("=", 2, meter)
        for name in task.objects:
            self._add_initial(self.equality, (name, name))
        atom: tuple[str, ...]
        for atom in task.init:
            self._add_initial(self.relations[atom[0]], atom[1:])
        for action in task.domain.actions:
            for effect in action.effects:
                for changed in effect.adds + effect.deletes:
                    self.relations[changed.predicate].static = False
        for axiom in task.domain.axioms:
            self.relations[axiom.predicate].static = False
            self.relations[axiom.predicate].layer = axiom.stratum

    @cython.cfunc
    def _add_initial(self, relation: IndexedRelation, names: tuple[str, ...]) -> None:
        self.key.clear()
        for name in names:
            self.key.push(self.objects[name])
        relation.rows.insert(self.key)
        relation.initial_count = relation.rows.count

    @cython.ccall
    def declare(self, parameters: tuple[Parameter, ...], scope: dict[str, int]) -> list[int]:
        """Makes a variable for each parameter, and adds them to the scope."""
        for parameter in parameters:
            if parameter.types not in self.types:
                self.types[parameter.types] = objects = IndexedRelation("", 1, self.meter)
                for name in self.task.objects_of(parameter.types):
                    self._add_initial(objects, (name,))
            scope[parameter.name] = self.binding.size
            self.ranges[self.binding.size] = self.types[parameter.types]
            self.binding.push(0)
        return [scope[parameter.name] for parameter in parameters]

    @cython.ccall
    def pattern(self, atom: Atom, scope: dict[str, int]) -> AtomPattern:
        terms = [scope[name] if name in scope else self.objects[name] for name in atom.arguments]
        self.meter.spend(PATTERN_WORK)
        return AtomPattern(self.relations[atom.predicate], terms)

    @cython.cfunc
    def has_type(self, variable: cython.int) -> cython.bint:
        """Whether it is bound to one of the objects that it ranges over."""
        objects: IndexedRelation = self.ranges[variable]
        if objects.rows.count == self.object_count:
            return True
        return objects.rows.find_from(self.binding, variable) != NONE

    @cython.inline
    def bound(self, terms: Ints) -> Ints:
        """The objects of the terms, valid until the next call."""
        self.key.clear()
        self.key.extend_unset(terms.size)
        for i in range(terms.size):
            self.key[i] = self.binding[terms[i]]
        return self.key

    @cython.inline
    def find(self, pattern: AtomPattern) -> cython.int:
        """The row that the pattern names under the current binding, or NONE."""
        row = pattern.relation.rows.find(self.bound(pattern.terms))
        if pattern.relation.is_live and row != NONE and not pattern.relation.holds[row]:
            return NONE
        return row
