"""Writes down an operator or axiom for each binding that the exploration reached.

Static and unreached atoms are folded away as they are met. A disjunction that remains becomes a
derived atom with an axiom per disjunct, shared by all who need the same one.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints
from planner.containers.tables import Sequences
from planner.datalog.relations import Database, Pattern, Relation
from planner.ground_task.task import INCREASE
from planner.ground_task.terms import Linear, Operation, combine
from planner.grounding.draft import BASIC, Draft
from planner.grounding.normal_form import AND, COMPARISON, FORALL, LITERAL, OR, Formula
from planner.grounding.numeric import FAILS, NumericGrounder
from planner.grounding.schemas import EffectSchema, Schema

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.ground_task.terms import Term

END = -1  # Follows each disjunct.


@cython.final
@cython.cclass
class Instantiator:
    database: Database
    draft: Draft
    numeric: NumericGrounder
    literals: Ints  # A stack of the conditions being built.
    disjunctions: Sequences
    disjunction_atoms: Ints
    step_cost: Term
    cost: Term  # What the operator being built costs unconditionally.

    def __init__(self, database: Database) -> None:
        self.database = database
        self.draft = draft = Draft()
        self.numeric = NumericGrounder(database, draft)
        self.step_cost = self.numeric.metric.step_cost
        self.literals, self.disjunctions, self.disjunction_atoms = Ints(), Sequences(), Ints()
        relation: Relation
        for relation in database.relations.values():
            if not relation.static:
                relation.first_atom = draft.layers.size
                layer = BASIC if relation.layer == NONE else relation.layer
                for row in range(relation.rows.count):
                    draft.new_atom(layer, row < relation.initial_count)
                    database.meter.spend(3)
                draft.predicates.resize(draft.layers.size, relation.first_atom)
        draft.never = draft.new_atom(0, False)

    def add_goal(self, goal: Formula) -> None:
        if not self._instantiate(goal, self.draft.goal):
            self.draft.goal.push(2 * self.draft.never)

    def add_schema(self, schema: Schema) -> None:
        before = self.database.meter.work
        try:
            self._add_instances(schema)
        finally:
            schema.work += self.database.meter.work - before

    @cython.cfunc
    def _add_instances(self, schema: Schema) -> None:
        database, draft, variables = self.database, self.draft, schema.variables
        order = schema.bindings.sorted_rows(database.object_count, database.meter)
        cells = schema.bindings.rows.cells.data
        for i in range(order.size):
            for column in range(variables.size):
                value = cells[order[i] * variables.size + column]
                database.binding[variables[column]] = value
            if schema.head is not None:
                self._add_axiom(schema.condition, schema.head)
            elif self._build_operator(schema):
                self._close_operator()
                draft.rows.push(order[i])
            else:
                draft.operators.discard()
            database.meter.spend(100)
        if schema.head is None:
            draft.first_operator.push(draft.operators.count)

    @cython.cfunc
    def _add_axiom(self, body: Formula, head: Pattern) -> None:
        literals = self.literals
        literals.clear()
        if self._conjoin(body):
            literals.sort_unique(0)
            self.draft.axiom_bodies.append(literals)
            self.draft.axiom_heads.push(2 * (head.relation.first_atom + self.database.find(head)))

    @cython.cfunc
    def _build_operator(self, schema: Schema) -> cython.bint:
        operators = self.draft.operators
        if not self._instantiate(schema.condition, operators.preconditions.items):
            return False
        self.cost = self.step_cost
        effect: EffectSchema
        for effect in schema.effects:
            if effect.query is None:
                if not self._add_effect(effect, True):
                    return False
                continue
            for match in range(effect.query.find_all()):
                effect.query.bind_match(match)
                if self._instantiate(effect.condition, operators.conditions.items):
                    if not self._add_effect(effect, self.literals.size == 0):
                        return False
        _settle(operators.effects.items, operators.effects.starts[operators.count])
        return True

    @cython.cfunc
    def _close_operator(self) -> None:
        """Only a cost that is constant and not negative stays the operator's own."""
        operators, numeric, cost = self.draft.operators, self.numeric, self.cost
        triples = operators.assignments.items
        first_triple = triples.size
        if numeric.step_counter != NONE:
            numeric.push(triples, INCREASE, numeric.step_counter, 1)
        if (
            isinstance(cost, (Linear, Operation))
            or cost < 0
            or operators.is_charged(operators.count)
        ):
            numeric.charge(triples, cost)
            cost = 0
        if triples.size > first_triple:
            operators.close_conditional()
        operators.close(numeric.cost_number(cost))

    @cython.cfunc
    def _add_effect(self, effect: EffectSchema, certain: cython.bint) -> cython.bint:
        """Its conditions have been pushed. False if it keeps the operator from ever applying."""
        operators = self.draft.operators
        changes = operators.effects.items if certain else operators.conditional_effects.items
        first_change = changes.size
        pattern: Pattern
        for pattern in effect.adds:
            changes.push(2 * (pattern.relation.first_atom + self.database.find(pattern)))
        for pattern in effect.deletes:
            row = self.database.find(pattern)
            if row != NONE:
                changes.push(2 * (pattern.relation.first_atom + row) + 1)
        self.database.meter.spend(20 * (changes.size - first_change + 1))
        cost: Term | None = 0
        triples = operators.assignments.items
        first_triple = triples.size
        if effect.assignments:
            cost = self.numeric.assign(effect.assignments, effect.scope, triples)
        if cost is None:
            if certain:
                return False
            cost = 0
            self.numeric.undefined(triples)
        if certain:
            if cost:
                total = combine("+", self.cost, cost) if self.cost else cost
                assert total is not None
                self.cost = total
            if triples.size > first_triple:
                operators.close_conditional()
        else:
            _settle(changes, first_change)
            if cost:
                self.numeric.charge(triples, cost)
            operators.close_conditional()
        return True

    @cython.cfunc
    def _instantiate(self, formula: Formula, target: Ints) -> cython.bint:
        """Appends the formula's literals to the target, unless it cannot hold."""
        literals = self.literals
        literals.clear()
        if not self._conjoin(formula):
            return False
        literals.sort_unique(0)
        for i in range(1, literals.size):
            if literals[i] == literals[i - 1] ^ 1:
                return False
        target.extend(literals)
        return True

    @cython.cfunc
    def _conjoin(self, formula: Formula) -> cython.bint:
        """Pushes literals whose conjunction is the formula. False if it cannot hold."""
        if formula.kind == LITERAL:
            row = self.database.find(formula.pattern)
            if row == NONE or formula.pattern.relation.static:
                return (row != NONE) == formula.positive
            atom = formula.pattern.relation.first_atom + row
            self.literals.push(2 * atom + (not formula.positive))
        elif formula.kind == COMPARISON:
            atom = self.numeric.compare(formula.comparison, formula.scope, formula.positive)
            if atom < 0:
                return atom != FAILS
            self.literals.push(2 * atom)
        elif formula.kind == AND or formula.kind == FORALL:
            for i in range(_count_parts(formula)):
                if not self._conjoin(_enter_part(formula, i)):
                    return False
        else:
            return self._disjoin(formula)
        return True

    @cython.cfunc
    def _disjoin(self, formula: Formula) -> cython.bint:
        literals = self.literals
        start = literals.size
        disjuncts: cython.int = 0
        for i in range(_count_parts(formula)):
            mark = literals.size
            if not self._conjoin(_enter_part(formula, i)):
                literals.size = mark
            elif literals.size == mark:
                literals.size = start
                return True
            else:
                literals.sort_unique(mark)
                literals.push(END)
                disjuncts += 1
        self.database.meter.spend(20 * disjuncts)
        if disjuncts == 1:
            literals.size -= 1
        elif disjuncts:
            atom = self._disjunction_atom(start)
            literals.size = start
            literals.push(2 * atom)
        return disjuncts > 0

    @cython.cfunc
    def _disjunction_atom(self, start: cython.int) -> cython.int:
        draft, literals = self.draft, self.literals.data
        number = self.disjunctions.insert_range(self.literals, start, self.literals.size)
        if number == self.disjunction_atoms.size:
            atom = draft.new_atom(0, False)
            self.disjunction_atoms.push(atom)
            for i in range(start, self.literals.size):
                if literals[i] == END:
                    draft.axiom_bodies.close()
                    draft.axiom_heads.push(2 * atom)
                else:
                    draft.axiom_bodies.items.push(literals[i])
                    needed = draft.layers[literals[i] >> 1] + (literals[i] & 1)
                    draft.layers[atom] = max(draft.layers[atom], needed)
        return self.disjunction_atoms[number]


@cython.cfunc
def _count_parts(formula: Formula) -> cython.int:
    """A quantifier has a part per binding."""
    return len(formula.parts) if formula.kind <= OR else formula.query.find_all()


@cython.cfunc
def _enter_part(formula: Formula, index: cython.int) -> Formula:
    if formula.kind <= OR:
        return formula.parts[index]
    formula.query.database.meter.spend(10)
    formula.query.bind_match(index)
    return formula.parts[0]


@cython.cfunc
def _settle(changes: Ints, start: cython.int) -> None:
    """Sorts the literals from `start` on, and drops each delete of an atom that is added."""
    changes.sort_unique(start)
    kept = start
    for i in range(start, changes.size):
        if kept == start or changes[i] != changes[kept - 1] ^ 1:
            changes[kept] = changes[i]
            kept += 1
    changes.size = kept
