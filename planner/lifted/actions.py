"""Actions and axioms, made ready to be matched against a live state."""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, ints
from planner.containers.tables import Rows
from planner.datalog.joins import ConjunctiveQuery
from planner.datalog.relations import AtomPattern, Database
from planner.datalog.twins import Twins
from planner.grounding.schemas import (
    AND,
    LITERAL,
    MAX_JOINED,
    Disjunct,
    NormalEffect,
    NormalFormula,
    NormalSchema,
    collect_terms,
    disjuncts_of,
    needed_variables,
    with_queries,
)


@cython.cclass
class LiftedAction:
    """One disjunct of the precondition of an action, or of the body of an axiom, with its effects.

    Its `variables` are the schema's, and then those that an `exists` of the disjunct declares.
    """

    number: cython.int
    schema: NormalSchema
    heads: list[AtomPattern]  # What an axiom derives. An action has none.
    variables: Ints
    literals: list[NormalFormula]  # The conjuncts that a join can match,
    rest: NormalFormula | None  # and the others.
    query: ConjunctiveQuery
    has_assignments: cython.bint
    is_same_everywhere: cython.bint  # Whether its assignments are defined, and what they cost.
    bindings: Rows  # Those that have been met,
    operators: Ints  # and the number of each among the operators of all actions.

    def __init__(self, database: Database, schema: NormalSchema, disjunct: Disjunct) -> None:
        self.schema, self.number = schema, 0
        self.heads = [] if schema.head is None else [schema.head]
        variables = schema.variables.tolist() + needed_variables(database, disjunct)
        self.variables, self.literals = ints(variables), []
        others: list[NormalFormula] = []
        part: NormalFormula
        for part in disjunct.conjuncts:
            is_joined = part.kind == LITERAL and len(self.literals) < MAX_JOINED
            (self.literals if is_joined else others).append(part)
        rest = NormalFormula(AND, others)
        self.rest = with_queries(database, rest) if others else None
        self.has_assignments, self.is_same_everywhere = False, True
        wanted = self._terms_in_effects()
        collect_terms(rest, wanted)
        self.query = literal_query(database, variables, self.literals, [], wanted, None)
        self.bindings, self.operators = Rows(len(variables), database.meter), Ints()

    @cython.cfunc
    def _terms_in_effects(self) -> set[int]:
        """Bindings that agree on these have the same successor, so one of them is enough."""
        effect: NormalEffect
        pattern: AtomPattern
        terms = {term for pattern in self.heads for term in pattern.terms.tolist()}
        for effect in self.schema.effects:
            for pattern in effect.adds + effect.deletes:
                terms.update(pattern.terms.tolist())
            collect_terms(NormalFormula(AND, effect.conjuncts), terms)
            if effect.assignments:
                self.has_assignments = True
                terms.update(effect.scope.values())
        return terms

    @cython.cfunc
    def bind(self, row: cython.int, database: Database) -> None:
        for column in range(self.variables.size):
            database.binding[self.variables[column]] = self.bindings.cell(row, column)


@cython.cfunc
def actions_of(database: Database, schema: NormalSchema) -> list[LiftedAction]:
    found = disjuncts_of(NormalFormula(AND, schema.conjuncts), exact=True)
    return [LiftedAction(database, schema, disjunct) for disjunct in found]


@cython.cfunc
def literal_query(
    database: Database,
    variables: list[int],
    true: list[NormalFormula],
    false: list[NormalFormula],
    wanted: set[int] | None,
    twins: Twins | None,
) -> ConjunctiveQuery:
    """The bindings under which the first literals are true, and the others false."""
    atoms: list[AtomPattern] = []
    absent: list[AtomPattern] = []
    literal: NormalFormula
    for literal in true:
        (atoms if literal.positive else absent).append(literal.pattern)
    for literal in false:
        (absent if literal.positive else atoms).append(literal.pattern)
    return ConjunctiveQuery(
        database, variables, atoms=atoms, absent=absent, heads=[], wanted=wanted, twins=twins
    )
