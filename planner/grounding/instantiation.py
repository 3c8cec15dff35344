"""Writes down an operator or axiom for each binding that the exploration reached.

Static and unreached atoms are folded away as they are met. A disjunction that remains becomes a
derived atom with an axiom per disjunct, shared by all who need the same one.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints
from planner.containers.tables import Sequences
from planner.datalog.relations import AtomPattern, Database, IndexedRelation
from planner.ground_task.task import ASSIGN, CHARGE, INCREASE, OperatorsBuilder
from planner.ground_task.terms import Linear, Operation, combine
from planner.grounding.draft import BASIC, Draft, asserted, atom_of, is_negated, negated, opposite
from planner.grounding.numeric import FAILS, HOLDS, NumericGrounder
from planner.grounding.schemas import (
    AND,
    COMPARISON,
    FORALL,
    LITERAL,
    NormalEffect,
    NormalFormula,
    NormalSchema,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.ground_task.terms import Term

END = -1  # Follows the literals of each disjunct.


@cython.cclass
class Instantiator:
    database: Database
    draft: Draft
    builder: OperatorsBuilder
    numeric: NumericGrounder
    disjunctions: Sequences
    disjunction_atoms: Ints
    cost: Term  # What the open operator costs unconditionally.
    charged: cython.bint  # Whether one of its conditional effects has a cost.

    def __init__(self, database: Database) -> None:
        self.database, self.draft, self.builder = (
            database,
            Draft(database.meter),
            OperatorsBuilder(),
        )
        self.numeric = NumericGrounder(database, self.draft, self.builder)
        self.disjunctions, self.disjunction_atoms = Sequences(database.meter), Ints()
        relation: IndexedRelation
        for relation in database.relations.values():
            if not relation.static:
                relation.first_atom = self.draft.layers.size
                layer = BASIC if relation.layer == NONE else relation.layer
                for row in database.meter.each(relation.rows.count):
                    self.draft.new_atom(layer, row < relation.initial_count)
                self.draft.predicates.resize(self.draft.layers.size, relation.first_atom)
        self.draft.never = self.draft.new_atom(0, False)

    def add_schema(self, schema: NormalSchema) -> None:
        database, draft, bindings = self.database, self.draft, schema.bindings
        order, body = bindings.sorted_rows(database.object_count), Ints()
        for i in database.meter.each(order.size):
            for column in range(schema.variables.size):
                database.binding[schema.variables[column]] = bindings.rows.cell(order[i], column)
            if schema.head is not None:
                self._add_axiom(schema.condition, schema.head, body)
            elif self._fill_operator(schema):
                self._close_operator()
                draft.operators_of.items.push(draft.rows.size)
                draft.rows.push(order[i])
            else:
                self.builder.discard()
        if schema.head is None:
            draft.operators_of.close()

    def finish(self, goal: NormalFormula) -> None:
        if not self._instantiate(goal, self.draft.goal):
            self.draft.goal = Ints(1, asserted(self.draft.never))
        self.draft.operators = self.builder.build()

    @cython.cfunc
    def _atom(self, pattern: AtomPattern) -> cython.int:
        """The atom under the current binding, or NONE if it was not reached."""
        row = self.database.find(pattern)
        return NONE if row == NONE else pattern.relation.first_atom + row

    @cython.cfunc
    def _add_axiom(self, condition: NormalFormula, head: AtomPattern, body: Ints) -> None:
        body.clear()
        if self._conjoin(condition, body):
            body.sort_unique(0)
            self.draft.axiom_bodies.append(body)
            self.draft.axiom_heads.push(asserted(self._atom(head)))

    @cython.cfunc
    def _fill_operator(self, schema: NormalSchema) -> cython.bint:
        """False if the operator can never apply."""
        if not self._instantiate(schema.condition, self.builder.preconditions):
            return False
        self.cost, self.charged = self.numeric.step_cost, False
        effect: NormalEffect
        for effect in schema.effects:
            if effect.query is None:
                if not self._add_certain_effect(effect):
                    return False
                continue
            for match in self.database.meter.each(effect.query.find_all()):
                effect.query.bind_match(match)
                if not self._instantiate(effect.condition, self.builder.conditions):
                    self.builder.discard_conditional()
                elif self.builder.conditions.size:
                    self._add_conditional_effect(effect)
                elif not self._add_certain_effect(effect):
                    return False
        _let_adds_win(self.builder.effects)
        return True

    @cython.cfunc
    def _close_operator(self) -> None:
        """Only a cost that is constant and not negative stays the operator's own."""
        numeric, cost = self.numeric, self.cost
        if numeric.step_counter != NONE:
            numeric.push(INCREASE, numeric.step_counter, 1)
        if self.charged or isinstance(cost, (Linear, Operation)) or cost < 0:
            numeric.push(CHARGE, NONE, cost)
            cost = 0
        if self.builder.assignments.size:
            self.builder.close_conditional()
        self.builder.close(numeric.costs.setdefault(cost, len(numeric.costs)))

    @cython.cfunc
    def _add_certain_effect(self, effect: NormalEffect) -> cython.bint:
        """False if it needs a value that is undefined."""
        cost = self._push_changes(effect, self.builder.effects)
        if cost:
            total = combine("+", self.cost, cost) if self.cost else cost
            assert total is not None
            self.cost = total
        if self.builder.assignments.size:
            self.builder.close_conditional()
        return cost is not None

    @cython.cfunc
    def _add_conditional_effect(self, effect: NormalEffect) -> None:
        cost = self._push_changes(effect, self.builder.conditional_effects)
        _let_adds_win(self.builder.conditional_effects)
        if cost is None:  # The operator does not apply wherever this effect would fire.
            self.numeric.push(ASSIGN, NONE, Operation("/", 0, 0))
        elif cost:
            self.numeric.push(CHARGE, NONE, cost)
            self.charged = True
        self.builder.close_conditional()

    @cython.cfunc
    def _push_changes(self, effect: NormalEffect, changes: Ints) -> Term | None:
        """Pushes the effect's literals and assignments. Gives its cost, or None if undefined."""
        pattern: AtomPattern
        for pattern in effect.adds:
            changes.push(asserted(self._atom(pattern)))
        for pattern in effect.deletes:
            atom = self._atom(pattern)
            if atom != NONE:
                changes.push(negated(atom))
        return self.numeric.assign(effect.assignments, effect.scope) if effect.assignments else 0

    @cython.cfunc
    def _instantiate(self, formula: NormalFormula, literals: Ints) -> cython.bint:
        """Fills an empty array with the formula's literals, sorted. False if it cannot hold."""
        if not self._conjoin(formula, literals):
            return False
        literals.sort_unique(0)
        for i in range(1, literals.size):
            if literals[i] == opposite(literals[i - 1]):
                return False
        return True

    @cython.cfunc
    def _conjoin(self, formula: NormalFormula, literals: Ints) -> cython.bint:
        """Pushes literals whose conjunction is the formula. False if it cannot hold."""
        if formula.kind == LITERAL:
            row = self.database.find(formula.pattern)
            if row == NONE or formula.pattern.relation.static:
                return (row != NONE) == formula.positive
            atom = formula.pattern.relation.first_atom + row
            literals.push(asserted(atom) if formula.positive else negated(atom))
        elif formula.kind == COMPARISON:
            atom = self.numeric.compare(formula.comparison, formula.scope, formula.positive)
            if atom == HOLDS or atom == FAILS:
                return atom == HOLDS
            literals.push(asserted(atom))
        elif formula.kind == AND or formula.kind == FORALL:
            for i in range(formula.count_parts()):
                if not self._conjoin(formula.enter_part(i), literals):
                    return False
        else:
            return self._disjoin(formula, literals)
        return True

    @cython.cfunc
    def _disjoin(self, formula: NormalFormula, literals: Ints) -> cython.bint:
        """As `_conjoin`. The disjuncts gather at the end of the array, until an atom is chosen."""
        start = literals.size
        disjuncts: cython.int = 0
        for i in range(formula.count_parts()):
            mark = literals.size
            if not self._conjoin(formula.enter_part(i), literals):
                literals.truncate(mark)
            elif literals.size == mark:  # This disjunct always holds.
                literals.truncate(start)
                return True
            else:
                literals.sort_unique(mark)
                literals.push(END)
                disjuncts += 1
        if disjuncts == 1:
            literals.pop()
        elif disjuncts:
            atom = self._disjunction_atom(literals, start)
            literals.truncate(start)
            literals.push(asserted(atom))
        return disjuncts > 0

    @cython.cfunc
    def _disjunction_atom(self, literals: Ints, start: cython.int) -> cython.int:
        draft, number = self.draft, self.disjunctions.insert_range(literals, start, literals.size)
        if number == self.disjunction_atoms.size:
            atom = draft.new_atom(0, False)
            self.disjunction_atoms.push(atom)
            for literal in literals.between(start, literals.size):
                if literal == END:
                    draft.axiom_bodies.close()
                    draft.axiom_heads.push(asserted(atom))
                else:
                    draft.axiom_bodies.items.push(literal)
                    layer = draft.layers[atom_of(literal)]
                    needed = layer + 1 if is_negated(literal) else layer
                    draft.layers[atom] = max(draft.layers[atom], needed)
        return self.disjunction_atoms[number]


@cython.cfunc
def _let_adds_win(changes: Ints) -> None:
    """Sorts the literals, and drops each delete of an atom that is also added."""
    changes.sort_unique(0)
    kept: cython.int = 0
    for literal in changes:
        if not kept or literal != opposite(changes[kept - 1]):
            changes[kept] = literal
            kept += 1
    changes.truncate(kept)
