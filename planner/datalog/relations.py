"""Relations over numbered objects, and the patterns that are matched against them."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, grouped, ints
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.model.task import Task


@cython.final
@cython.cclass
class Index:
    """The rows of a relation by their values in some columns, each key's newest row first.

    It leaves out the rows in which an object does not have the type that its column asks for.
    """

    columns: Ints
    members: tuple[Rows | None, ...]  # Per column, the objects that fit, or None for any.
    keys: Rows
    size: cython.int
    newest: Ints  # Per key.
    older: Ints  # Per row: the next row with the same key, or NONE.

    def __init__(
        self, columns: tuple[int, ...], members: tuple[Rows | None, ...], meter: Meter | None
    ) -> None:
        self.columns, self.members = ints(columns), members
        self.keys, self.size = Rows(len(columns), meter), 0
        self.newest, self.older = Ints(), Ints()

    @cython.cfunc
    def catch_up(self, rows: Rows) -> None:
        if self.older.size == rows.count:
            return
        key, first = Ints(self.columns.size), self.older.size
        self.older.resize(rows.count, NONE)
        for row in range(first, rows.count):
            if self._fits(rows.cells, row * rows.width):
                for i in range(key.size):
                    key[i] = rows.cells[row * rows.width + self.columns[i]]
                number = self.keys.insert(key)
                if number == self.newest.size:
                    self.newest.push(NONE)
                self.older[row] = self.newest[number]
                self.newest[number] = row
                self.size += 1
            if rows.meter is not None:
                rows.meter.spend(16)

    @cython.cfunc
    def _fits(self, cells: Ints, start: cython.int) -> cython.bint:
        objects: Rows | None
        for objects in self.members:
            if objects is not None and objects.find_from(cells, start) == NONE:
                return False
            start += 1
        return True


@cython.final
@cython.cclass
class Relation:
    """The atoms of a predicate that may ever hold, or the bindings of an action or rule."""

    name: str
    rows: Rows
    static: cython.bint
    layer: cython.int  # Of a derived predicate; otherwise NONE.
    initial_count: cython.int  # The rows of the initial state come first.
    first_atom: cython.int  # Once all rows are known, row `i` is atom `first_atom + i`.
    hashed: cython.bint  # Off where no row can arrive twice, and none is looked up.
    indexes: dict[object, Index]

    def __init__(self, name: str, arity: int, meter: Meter) -> None:
        self.name = name
        self.rows = Rows(arity, meter)
        self.static = self.hashed = True
        self.layer = self.first_atom = NONE
        self.initial_count = 0
        self.indexes = {}

    @cython.cfunc
    def index(self, columns: tuple[int, ...], members: tuple[Rows | None, ...]) -> Index:
        index: Index | None = self.indexes.get((columns, members))
        if index is None:
            index = self.indexes[columns, members] = Index(columns, members, self.rows.meter)
        index.catch_up(self.rows)
        return index

    @cython.cfunc
    def sorted_rows(self, object_count: cython.int, meter: Meter) -> Ints:
        """Row numbers by the order in which objects were declared: a radix sort."""
        rows = self.rows
        if rows.count * 8 < object_count:
            return ints([row for _, row in sorted([(self.row(r), r) for r in range(rows.count)])])
        order, keys = Ints(rows.count), Ints(rows.count)
        for i in range(rows.count):
            order.data[i] = i
        for column in range(rows.width - 1, -1, -1):
            for i in range(rows.count):
                keys[i] = rows.cells[order.data[i] * rows.width + column]
            positions = grouped(keys, object_count).items
            for i in range(rows.count):
                positions[i] = order.data[positions[i]]
            order = positions
            meter.spend(8 * cython.cast(cython.longlong, rows.count))
        return order

    @cython.ccall
    def row(self, number: cython.int) -> list[int]:
        width = self.rows.width
        return [self.rows.cells[number * width + i] for i in range(width)]


@cython.final
@cython.cclass
class Pattern:
    """A relation applied to terms. A term is a position in `Database.binding`."""

    relation: Relation
    terms: Ints

    def __init__(self, relation: Relation, terms: list[int]) -> None:
        self.relation = relation
        self.terms = ints(terms)


@cython.final
@cython.cclass
class Database:
    """The relations of a task.

    `binding` gives each term its object. It starts with the objects, which stand for themselves,
    and goes on with every variable of the task, so constants need no case of their own.
    """

    task: Task
    meter: Meter
    objects: dict[str, int]
    object_count: cython.int
    relations: dict[str, Relation]
    equality: Relation
    binding: Ints
    types: list[Relation]  # Per variable, the objects that it ranges over.
    known_types: dict[tuple[str, ...], Relation]
    key: Ints

    def __init__(self, task: Task, meter: Meter) -> None:
        self.task, self.meter = task, meter
        self.objects = {name: number for number, name in enumerate(task.objects)}
        self.object_count = len(self.objects)
        self.binding = ints(range(self.object_count))
        self.types, self.known_types = [], {}
        self.key = Ints(2)
        self.relations = {
            name: Relation(name, len(signature.parameters), meter)
            for name, signature in task.domain.predicates.items()
        }
        self.equality = self.relations["="] = Relation("=", 2, meter)
        for number in range(self.object_count):
            self.key.fill(number)
            self.equality.rows.insert(self.key)
        self._classify_predicates()
        self._load_initial_state()

    def _classify_predicates(self) -> None:
        for action in self.task.domain.actions:
            for effect in action.effects:
                for atom in effect.adds + effect.deletes:
                    self.relations[atom.predicate].static = False
        for axiom in self.task.domain.axioms:
            self.relations[axiom.predicate].static = False
            self.relations[axiom.predicate].layer = axiom.stratum

    def _load_initial_state(self) -> None:
        atom: tuple[str, ...]
        for atom in self.task.init:
            relation: Relation = self.relations[atom[0]]
            self.key.clear()
            for i in range(1, len(atom)):
                self.key.push(self.objects[atom[i]])
            relation.rows.insert(self.key)
            relation.initial_count = relation.rows.count
            self.meter.spend(100)

    @cython.ccall
    def new_variable(self, types: tuple[str, ...]) -> cython.int:
        if types not in self.known_types:
            relation = self.known_types[types] = Relation("", 1, self.meter)
            for name in self.task.objects_of(types):
                self.key.clear()
                self.key.push(self.objects[name])
                relation.rows.insert(self.key)
                self.meter.spend(50)
        self.types.append(self.known_types[types])
        self.binding.push(0)
        return self.binding.size - 1

    @cython.cfunc
    def bound(self, terms: Ints) -> Ints:
        """The objects of the terms, valid until the next call."""
        self.key.clear()
        self.key.extend_unset(terms.size)
        key, binding = self.key.data, self.binding.data
        for i in range(terms.size):
            key[i] = binding[terms[i]]
        return self.key

    @cython.cfunc
    def find(self, pattern: Pattern) -> cython.int:
        return pattern.relation.rows.find(self.bound(pattern.terms))
