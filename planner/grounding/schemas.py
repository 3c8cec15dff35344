"""Actions and axioms as schemas: a relation of bindings, and what to make of each binding."""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, ints
from planner.datalog.joins import Query
from planner.datalog.relations import Database, Pattern, Relation
from planner.grounding.normal_form import (
    AND,
    LITERAL,
    MAX_JOINED,
    Branch,
    Formula,
    branches,
    conjuncts_of,
    declare,
    left_to_test,
    needed_variables,
    normalised,
    pattern_of,
    query_of,
    with_queries,
)
from planner.model.formulas import Assignment, Effect
from planner.model.task import Action, Axiom


@cython.final
@cython.cclass
class EffectSchema:
    variables: list[int]
    conjuncts: list[Formula]  # The whole condition,
    query: Query | None  # the bindings under which it may hold, if it is not plainly true,
    condition: Formula  # and what is left to test of it.
    adds: list[Pattern]
    deletes: list[Pattern]
    assignments: tuple[Assignment, ...]
    scope: dict[str, int]

    def __init__(self, database: Database, effect: Effect, outer: dict[str, int]) -> None:
        self.scope = scope = outer.copy()
        self.variables = declare(database, effect.variables, scope)
        self.conjuncts = conjuncts_of(normalised(database, effect.condition, scope, True))
        self.adds = [pattern_of(database, atom, scope) for atom in effect.adds]
        self.deletes = [pattern_of(database, atom, scope) for atom in effect.deletes]
        self.assignments = effect.assignments
        self.query = None
        if self.variables or self.conjuncts:
            self.query = query_of(database, self.variables, self.conjuncts, [])
            self.condition = with_queries(database, left_to_test(self.conjuncts))


@cython.final
@cython.cclass
class Schema:
    """An action, or one disjunct of an axiom.

    `rules` fill `bindings`, and the relations of the predicates, with all that may be reached
    if deletes are ignored. `condition` is what remains to be tested of each binding.
    """

    variables: Ints
    bindings: Relation
    conjuncts: list[Formula]
    condition: Formula
    effects: list[EffectSchema]
    head: Pattern | None
    rules: list[Query]
    work: cython.longlong  # Spent on it, which tells what to blame if grounding does not end.

    def __init__(
        self,
        database: Database,
        source: Action | Axiom,
        variables: list[int],
        conjuncts: list[Formula],
    ) -> None:
        self.variables, self.conjuncts = ints(variables), conjuncts
        name = source.name if isinstance(source, Action) else source.predicate
        self.bindings = Relation(name, len(variables), database.meter)
        self.effects, self.rules, self.head, self.work = [], [], None, 0
        # What has no variables is taken to be reachable: the ground task is pruned more cheaply.
        rest = left_to_test(conjuncts) if variables else Formula(AND, conjuncts)
        self.condition = with_queries(database, rest)

    @cython.cfunc
    def add_rules(
        self,
        database: Database,
        variables: list[int],
        conjuncts: list[Formula],
        heads: list[Pattern],
    ) -> cython.bint:
        """Tells whether each binding of the variables is found only once."""
        found = branches(Formula(AND, conjuncts[:MAX_JOINED]), False)
        branch: Branch
        for branch in found:
            hidden = needed_variables(database, branch)
            self.rules.append(query_of(database, variables + hidden, branch.conjuncts, heads))
        return len(found) == 1 and not found[0].variables


@cython.ccall
def action_schema(database: Database, action: Action) -> Schema:
    scope: dict[str, int] = {}
    variables = declare(database, action.parameters, scope)
    conjuncts = conjuncts_of(normalised(database, action.precondition, scope, True))
    schema = Schema(database, action, variables, conjuncts)
    schema.effects = [EffectSchema(database, lifted, scope) for lifted in action.effects]
    applied = Formula(LITERAL, [])
    applied.pattern = Pattern(schema.bindings, variables)
    heads = [applied.pattern]
    conditional = []
    effect: EffectSchema
    for effect in schema.effects:
        if effect.query is None:
            heads += effect.adds
        elif effect.adds:
            conditional.append(effect)
    once = schema.add_rules(database, variables, conjuncts if variables else [], heads)
    schema.bindings.hashed = bool(conditional) or not once
    for effect in conditional:
        body = [applied, *effect.conjuncts]
        schema.add_rules(database, variables + effect.variables, body, effect.adds)
    return schema


@cython.ccall
def axiom_schemas(database: Database, axiom: Axiom) -> list[Schema]:
    scope: dict[str, int] = {}
    parameters = declare(database, axiom.parameters, scope)
    head = Pattern(database.relations[axiom.predicate], parameters)
    schemas = []
    branch: Branch
    for branch in branches(normalised(database, axiom.body, scope, True), True):
        variables = parameters + needed_variables(database, branch)
        schema = Schema(database, axiom, variables, branch.conjuncts)
        schema.head = head
        heads = [Pattern(schema.bindings, variables), head]
        body = branch.conjuncts if variables else []
        schema.bindings.hashed = not schema.add_rules(database, variables, body, heads)
        schemas.append(schema)
    return schemas
