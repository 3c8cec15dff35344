"""Actions and axioms in normal form: the Datalog rules for their bindings, and what each makes.

Conditions are in negation normal form, over relations and numbered terms. Unlike in Helmert 2009,
nothing is multiplied out past a small constant: a disjunction that stays becomes a derived fact
when it is instantiated. Each quantifier gets a query that lists the bindings that can matter.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, ints
from planner.datalog.fixpoint import DatalogRule
from planner.datalog.joins import ConjunctiveQuery
from planner.datalog.relations import AtomPattern, Database, IndexedRelation
from planner.model import formulas
from planner.model.negation import opened
from planner.model.task import Action, Axiom

LITERAL = 0
COMPARISON = 1
AND = 2
OR = 3
FORALL = 4
EXISTS = 5

MAX_DISJUNCTS = 16  # More would join more of a condition, and test less, but with more rules.
MAX_JOINED = 96  # Ordering a join takes quadratic time. Later atoms are only tested.


@cython.cclass
class NormalFormula:
    kind: cython.int
    parts: list[NormalFormula]  # A quantifier has one.
    positive: cython.bint  # Of a literal or comparison.
    pattern: AtomPattern  # Of a literal.
    comparison: formulas.Comparison  # Of a comparison.
    variables: list[int]  # Of a quantifier.
    query: ConjunctiveQuery | None  # Their bindings, once `with_queries` has been over it.
    source: formulas.Condition  # What `normalised` made it from.
    scope: dict[str, int]  # The term of each variable that is free in the source.

    def __init__(self, kind: cython.int, parts: list[NormalFormula]) -> None:
        self.kind, self.parts, self.positive, self.query = kind, parts, True, None

    @cython.inline
    def count_parts(self) -> cython.int:
        """When it is instantiated, a quantifier has a part for each binding."""
        return len(self.parts) if self.query is None else self.query.find_all()

    @cython.cfunc
    def enter_part(self, index: cython.int) -> NormalFormula:
        if self.query is None:
            return self.parts[index]
        self.query.bind_match(index)
        return self.parts[0]


@cython.cclass
class Disjunct:
    """It says that there are `variables` such that all the `conjuncts` hold."""

    variables: list[int]
    conjuncts: list[NormalFormula]

    def __init__(self, variables: list[int], conjuncts: list[NormalFormula]) -> None:
        self.variables, self.conjuncts = variables, conjuncts


@cython.cfunc
def normalised(
    database: Database, source: formulas.Condition, scope: dict[str, int]
) -> NormalFormula:
    # Most conditions are atoms, and for them the call would take as long as all the rest.
    condition, positive = (source, True) if isinstance(source, formulas.Atom) else opened(source)
    if isinstance(condition, formulas.Atom):
        formula = NormalFormula(LITERAL, [])
        formula.pattern, formula.positive = database.pattern(condition, scope), positive
    elif isinstance(condition, formulas.Comparison):
        formula = NormalFormula(COMPARISON, [])
        formula.comparison, formula.positive = condition, positive
    elif isinstance(condition, (formulas.And, formulas.Or)):
        parts = [normalised(database, part, scope) for part in condition.parts]
        formula = junction(AND if isinstance(condition, formulas.And) else OR, parts)
    else:
        inner = scope.copy()
        variables = database.declare(condition.variables, inner)
        kind = FORALL if isinstance(condition, formulas.ForAll) else EXISTS
        formula = NormalFormula(kind, [normalised(database, condition.body, inner)])
        formula.variables = variables
    formula.source, formula.scope = source, scope
    return formula


@cython.cfunc
def _negation(database: Database, formula: NormalFormula) -> NormalFormula:
    return normalised(database, formulas.Not(formula.source), formula.scope)


@cython.cfunc
def junction(kind: cython.int, parts: list[NormalFormula]) -> NormalFormula:
    """Flattened, and with static literals first, since they may settle it."""
    static, others = [], []
    part: NormalFormula
    member: NormalFormula
    for part in parts:
        for member in part.parts if part.kind == kind else [part]:
            if member.kind == LITERAL and member.pattern.relation.static:
                static.append(member)
            else:
                others.append(member)
    flat = static + others
    return flat[0] if len(flat) == 1 else NormalFormula(kind, flat)


@cython.cfunc
def conjuncts_of(formula: NormalFormula) -> list[NormalFormula]:
    return formula.parts if formula.kind == AND else [formula]


@cython.cfunc
def disjuncts_of(formula: NormalFormula, exact: cython.bint) -> list[Disjunct]:
    """A few disjuncts whose union is the formula, or unless `exact`, contains it."""
    one: Disjunct
    if formula.kind == OR and len(formula.parts) <= MAX_DISJUNCTS:
        return [one for part in formula.parts for one in disjuncts_of(part, exact)]
    if formula.kind == EXISTS:
        inner = disjuncts_of(formula.parts[0], exact)
        return [Disjunct(formula.variables + one.variables, one.conjuncts) for one in inner]
    if formula.kind == AND:
        return _multiplied(formula.parts, exact)
    return [Disjunct([], [formula] if exact or formula.kind == LITERAL else [])]


@cython.cfunc
def _multiplied(parts: list[NormalFormula], exact: cython.bint) -> list[Disjunct]:
    part: NormalFormula
    left: Disjunct
    right: Disjunct
    compound = [part for part in parts if part.kind >= AND]
    if exact and len(compound) > 1:
        return [Disjunct([], parts)]  # Copies of copies would grow exponentially with depth.
    simple = [part for part in parts if part.kind == LITERAL or (exact and part.kind < AND)]
    product = [Disjunct([], simple)]
    for part in compound:
        factor = disjuncts_of(part, exact)
        if len(product) * len(factor) <= MAX_DISJUNCTS:
            product = [
                Disjunct(left.variables + right.variables, left.conjuncts + right.conjuncts)
                for left in product
                for right in factor
            ]
        elif exact:
            return [Disjunct([], parts)]
    return product


@cython.cfunc
def query_of(
    database: Database,
    variables: list[int],
    conjuncts: list[NormalFormula],
    heads: list[AtomPattern],
) -> ConjunctiveQuery:
    """Finds the bindings under which the conjuncts may hold."""
    atoms, absent = [], []
    part: NormalFormula
    for part in conjuncts[:MAX_JOINED]:
        if part.kind == LITERAL and part.positive:
            atoms.append(part.pattern)
        elif part.kind == LITERAL and part.pattern.relation.static:
            absent.append(part.pattern)
    return ConjunctiveQuery(database, variables, atoms=atoms, absent=absent, heads=heads)


@cython.cfunc
def left_to_test(conjuncts: list[NormalFormula]) -> NormalFormula:
    """The conjunction, less the static literals that a query of it has settled."""
    part: NormalFormula
    joined = conjuncts[:MAX_JOINED]
    fluent = [part for part in joined if part.kind != LITERAL or not part.pattern.relation.static]
    return junction(AND, fluent + conjuncts[MAX_JOINED:])


@cython.cfunc
def needed_variables(database: Database, disjunct: Disjunct) -> list[int]:
    """The disjunct's variables, less those that would only repeat each match."""
    if not disjunct.variables:
        return []
    used: set[int] = set()
    collect_terms(NormalFormula(AND, disjunct.conjuncts), used)
    # A variable of an empty type is needed too, since it leaves no match at all.
    return [v for v in disjunct.variables if v in used or not database.ranges[v].rows.count]


@cython.cfunc
def collect_terms(formula: NormalFormula, terms: set[int]) -> None:
    if formula.kind == LITERAL:
        terms.update(formula.pattern.terms.tolist())
    elif formula.kind == COMPARISON:
        terms.update(formula.scope.values())
    for part in formula.parts:
        collect_terms(part, terms)


@cython.cfunc
def with_queries(database: Database, formula: NormalFormula) -> NormalFormula:
    """An equivalent formula that is ready to be instantiated."""
    if formula.kind < AND:
        return formula
    if formula.kind < FORALL:
        return junction(formula.kind, [with_queries(database, part) for part in formula.parts])
    # A universal condition constrains only the bindings that may be its counterexamples.
    universal = formula.kind == FORALL
    parts = []
    disjunct: Disjunct
    existential = _negation(database, formula) if universal else formula
    for disjunct in disjuncts_of(existential, exact=True):
        body = left_to_test(disjunct.conjuncts)
        if universal:
            body = junction(OR, [_negation(database, part) for part in conjuncts_of(body)])
        quantified = NormalFormula(formula.kind, [with_queries(database, body)])
        variables = needed_variables(database, disjunct)
        quantified.query = query_of(database, variables, disjunct.conjuncts, [])
        parts.append(quantified)
    return junction(AND if universal else OR, parts)


@cython.cclass
class NormalEffect:
    variables: list[int]
    conjuncts: list[NormalFormula]  # The whole condition.
    query: ConjunctiveQuery | None  # The bindings under which it may hold; None if it always does.
    condition: NormalFormula  # What is left to test of each of them.
    adds: list[AtomPattern]
    deletes: list[AtomPattern]
    assignments: tuple[formulas.Assignment, ...]
    scope: dict[str, int]

    def __init__(self, database: Database, effect: formulas.Effect, outer: dict[str, int]) -> None:
        self.scope = scope = outer.copy()
        self.variables = database.declare(effect.variables, scope)
        self.conjuncts = conjuncts_of(normalised(database, effect.condition, scope))
        self.adds = [database.pattern(atom, scope) for atom in effect.adds]
        self.deletes = [database.pattern(atom, scope) for atom in effect.deletes]
        self.assignments = effect.assignments
        self.query = None
        if self.variables or self.conjuncts:
            self.query = query_of(database, self.variables, self.conjuncts, [])
            self.condition = with_queries(database, left_to_test(self.conjuncts))


@cython.cclass
class NormalSchema:
    """An action, or one disjunct of an axiom.

    `rules` fill `bindings`, and the relations of the predicates, with all that may be reached
    if deletes are ignored. `condition` is what remains to be tested of each binding.
    """

    variables: Ints
    bindings: IndexedRelation
    conjuncts: list[NormalFormula]
    condition: NormalFormula
    effects: list[NormalEffect]
    head: AtomPattern | None
    rules: list[DatalogRule]

    def __init__(
        self, database: Database, name: str, variables: list[int], conjuncts: list[NormalFormula]
    ) -> None:
        self.variables, self.conjuncts = ints(variables), conjuncts
        self.bindings = IndexedRelation(name, len(variables), database.meter)
        self.effects, self.rules, self.head = [], [], None
        # What has no variables is taken to be reachable: the ground task is pruned more cheaply.
        rest = left_to_test(conjuncts) if variables else NormalFormula(AND, conjuncts)
        self.condition = with_queries(database, rest)

    @cython.cfunc
    def add_rules(
        self,
        database: Database,
        variables: list[int],
        conjuncts: list[NormalFormula],
        heads: list[AtomPattern],
    ) -> cython.bint:
        """Tells whether each binding of the variables is found only once."""
        found = disjuncts_of(NormalFormula(AND, conjuncts[:MAX_JOINED]), exact=False)
        disjunct: Disjunct
        for disjunct in found:
            hidden = needed_variables(database, disjunct)
            query = query_of(database, variables + hidden, disjunct.conjuncts, heads)
            self.rules.append(DatalogRule(query))
        return len(found) == 1 and not found[0].variables


@cython.ccall
def action_schema(database: Database, action: Action) -> NormalSchema:
    scope: dict[str, int] = {}
    variables = database.declare(action.parameters, scope)
    conjuncts = conjuncts_of(normalised(database, action.precondition, scope))
    schema = NormalSchema(database, action.name, variables, conjuncts)
    schema.effects = [NormalEffect(database, lifted, scope) for lifted in action.effects]
    applied = NormalFormula(LITERAL, [])
    applied.pattern = AtomPattern(schema.bindings, variables)
    heads = [applied.pattern]
    conditional = []
    effect: NormalEffect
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
def axiom_schemas(database: Database, axiom: Axiom) -> list[NormalSchema]:
    scope: dict[str, int] = {}
    parameters = database.declare(axiom.parameters, scope)
    head = AtomPattern(database.relations[axiom.predicate], parameters)
    schemas = []
    disjunct: Disjunct
    for disjunct in disjuncts_of(normalised(database, axiom.body, scope), exact=True):
        variables = parameters + needed_variables(database, disjunct)
        schema = NormalSchema(database, axiom.predicate, variables, disjunct.conjuncts)
        schema.head = head
        heads = [AtomPattern(schema.bindings, variables), head]
        body = disjunct.conjuncts if variables else []
        schema.bindings.hashed = not schema.add_rules(database, variables, body, heads)
        schemas.append(schema)
    return schemas


@cython.ccall
def goal_formula(database: Database) -> NormalFormula:
    return with_queries(database, normalised(database, database.task.goal, {}))
