"""One state of a task that is not ground, as relations that joins can query.

Atoms are numbered as they are met. A *literal* is twice an atom's number, plus 1 if it is negated.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.datalog.relations import AtomPattern, Database, IndexedRelation
from planner.datalog.twins import Twins
from planner.grounding.schemas import AND, COMPARISON, FORALL, LITERAL, NormalFormula
from planner.model.task import Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FLIP_WORK = 25
PYTHON_WORK = 2500  # For a comparison or an assignment, which the interpreter works out.


@cython.cclass
class LiveState:
    """It starts as the initial state. A setting of a numeric term counts as an atom too."""

    database: Database
    meter: Meter
    object_names: list[str]
    relations: list[IndexedRelation]  # The live ones.
    relation_of: Ints  # Per atom, as are the next two. NONE for a setting.
    row_of: Ints  # Or the number of the setting.
    holds: Ints
    setting_atoms: Ints
    quantities: Any  # `Quantities`, or None if the task has no functions and no metric.
    twins: Twins

    def __init__(self, task: Task, quantities: Any, meter: Meter) -> None:
        self.database, self.meter, self.quantities = Database(task, meter), meter, quantities
        self.object_names, self.twins = list(task.objects), Twins(len(task.objects))
        self.relations, self.setting_atoms = [], Ints()
        self.relation_of, self.row_of, self.holds = Ints(), Ints(), Ints()
        relation: IndexedRelation
        for relation in self.database.relations.values():
            if not relation.static:
                relation.make_live(len(self.relations))
                self.relations.append(relation)
                for row in range(relation.rows.count):
                    relation.atoms.push(self._new_atom(relation.number, row, True))
                self.note_rows(relation.number, relation.rows)

    @cython.cfunc
    def note_rows(self, symbol: cython.int, rows: Rows) -> None:
        """Objects are twins only if they are alike in these rows."""
        for row in self.meter.each(rows.count):
            self.twins.flip_row(symbol, rows, row)

    @cython.cfunc
    def _new_atom(self, relation: cython.int, row: cython.int, holds: cython.bint) -> cython.int:
        self.relation_of.push(relation)
        self.row_of.push(row)
        self.holds.push(holds)
        return self.holds.size - 1

    @cython.cfunc
    def atom(self, pattern: AtomPattern) -> cython.int:
        """Of a live relation, under the current binding."""
        relation = pattern.relation
        row = relation.rows.insert(self.database.bound(pattern.terms))
        if row == relation.atoms.size:
            relation.holds.push(False)
            relation.atoms.push(self._new_atom(relation.number, row, False))
        return relation.atoms[row]

    @cython.cfunc
    def true_atom(self, pattern: AtomPattern) -> cython.int:
        """As `atom`, but NONE unless it holds."""
        row = self.database.find(pattern)
        return NONE if row == NONE else pattern.relation.atoms[row]

    @cython.cfunc
    def setting_atom(self, setting: cython.int) -> cython.int:
        while setting >= self.setting_atoms.size:
            self.setting_atoms.push(self._new_atom(NONE, self.setting_atoms.size, False))
        return self.setting_atoms[setting]

    @cython.inline
    def literal(self, formula: NormalFormula) -> cython.int:
        return 2 * self.atom(formula.pattern) + (not formula.positive)

    @cython.inline
    def is_true(self, literal: cython.int) -> cython.bint:
        return self.holds[literal >> 1] != literal & 1

    @cython.inline
    def relation(self, atom: cython.int) -> IndexedRelation:
        return self.relations[self.relation_of[atom]]

    @cython.cfunc
    def flip(self, atom: cython.int) -> None:
        self.holds[atom] ^= 1
        if self.relation_of[atom] == NONE:
            self.quantities.flip(self.row_of[atom], self.holds[atom])
            self.meter.spend(10 * FLIP_WORK)
            return
        relation = self.relation(atom)
        relation.flip(self.row_of[atom])
        self.twins.flip_row(relation.number, relation.rows, self.row_of[atom])
        self.meter.spend(FLIP_WORK + 4 * len(relation.followers))

    @cython.cfunc
    def satisfies(self, formula: NormalFormula) -> cython.bint:
        """Under the current binding. Its quantifiers must have their queries."""
        if formula.kind == LITERAL:
            return (self.database.find(formula.pattern) != NONE) == formula.positive
        if formula.kind == COMPARISON:
            self.meter.spend(PYTHON_WORK)
            binding = self.named(formula.scope)
            return bool(self.quantities.holds(formula.comparison, binding, formula.positive))
        needs_all: cython.bint = formula.kind == AND or formula.kind == FORALL
        for part in range(formula.count_parts()):
            if self.satisfies(formula.enter_part(part)) != needs_all:
                return not needs_all
        return needs_all

    @cython.cfunc
    def named(self, scope: dict[str, int]) -> dict[str, str]:
        """The current binding, as the interpreter has one."""
        term: cython.int
        return {
            name: self.object_names[self.database.binding[term]] for name, term in scope.items()
        }
