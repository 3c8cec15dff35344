"""Conditions in negation normal form, over relations and numbered terms.

Nothing is multiplied out past a small constant: a disjunction that stays becomes a derived fact
when it is instantiated. Each quantifier gets a query that lists the bindings that can matter.
"""

from __future__ import annotations

import cython

from planner.datalog.joins import Query
from planner.datalog.relations import Database, Pattern
from planner.model import formulas

LITERAL = 0
COMPARISON = 1
AND = 2
OR = 3
FORALL = 4
EXISTS = 5

MAX_BRANCHES = 16
MAX_JOINED = 96  # Ordering a join takes quadratic time. Later atoms are only tested.


@cython.final
@cython.cclass
class Formula:
    kind: cython.int
    parts: list[Formula]  # A quantifier has one.
    positive: cython.bint  # Of a literal or comparison.
    pattern: Pattern  # Of a literal.
    comparison: formulas.Comparison  # Of a comparison,
    scope: dict[str, int]  # with the terms of the variables in it.
    variables: list[int]  # Of a quantifier,
    query: Query  # with their bindings, once `with_queries` has been over it.

    def __init__(self, kind: cython.int, parts: list[Formula]) -> None:
        self.kind, self.parts = kind, parts
        self.positive = True
        self.variables = []


@cython.final
@cython.cclass
class Branch:
    """A disjunct: there are `variables` such that all the `conjuncts` hold."""

    variables: list[int]
    conjuncts: list[Formula]

    def __init__(self, variables: list[int], conjuncts: list[Formula]) -> None:
        self.variables, self.conjuncts = variables, conjuncts


@cython.ccall
def declare(
    database: Database, parameters: tuple[formulas.Parameter, ...], scope: dict[str, int]
) -> list[int]:
    """Makes a variable for each parameter, and adds them to the scope."""
    for parameter in parameters:
        scope[parameter.name] = database.new_variable(parameter.types)
    return [scope[parameter.name] for parameter in parameters]


@cython.ccall
def pattern_of(database: Database, atom: formulas.Atom, scope: dict[str, int]) -> Pattern:
    terms = [scope[name] if name in scope else database.objects[name] for name in atom.arguments]
    database.meter.spend(500)
    return Pattern(database.relations[atom.predicate], terms)


@cython.ccall
def normalised(
    database: Database, condition: formulas.Condition, scope: dict[str, int], positive: cython.bint
) -> Formula:
    formula: Formula
    if isinstance(condition, formulas.Atom):
        formula = Formula(LITERAL, [])
        formula.pattern, formula.positive = pattern_of(database, condition, scope), positive
        return formula
    if isinstance(condition, formulas.Not):
        return normalised(database, condition.part, scope, not positive)
    if isinstance(condition, formulas.Comparison):
        formula = Formula(COMPARISON, [])
        formula.comparison, formula.scope, formula.positive = condition, scope, positive
        return formula
    if isinstance(condition, formulas.Imply):
        premise = normalised(database, condition.premise, scope, not positive)
        conclusion = normalised(database, condition.conclusion, scope, positive)
        return junction(OR if positive else AND, [premise, conclusion])
    if isinstance(condition, (formulas.And, formulas.Or)):
        parts = [normalised(database, part, scope, positive) for part in condition.parts]
        return junction(AND if isinstance(condition, formulas.And) == positive else OR, parts)
    inner = scope.copy()
    variables = declare(database, condition.variables, inner)
    kind = FORALL if isinstance(condition, formulas.ForAll) == positive else EXISTS
    return _quantified(kind, variables, normalised(database, condition.body, inner, positive))


@cython.ccall
def junction(kind: cython.int, parts: list[Formula]) -> Formula:
    """Flattened, and with static literals first, since they may settle it."""
    static, others = [], []
    part: Formula
    member: Formula
    for part in parts:
        for member in part.parts if part.kind == kind else [part]:
            if member.kind == LITERAL and member.pattern.relation.static:
                static.append(member)
            else:
                others.append(member)
    flat = static + others
    return flat[0] if len(flat) == 1 else Formula(kind, flat)


@cython.cfunc
def _quantified(kind: cython.int, variables: list[int], body: Formula) -> Formula:
    formula = Formula(kind, [body])
    formula.variables = variables
    return formula


@cython.cfunc
def _negated(formula: Formula) -> Formula:
    # AND and OR differ in their lowest bit, as do the quantifiers.
    kind = formula.kind ^ 1 if formula.kind >= AND else formula.kind
    result = Formula(kind, [_negated(part) for part in formula.parts])
    result.positive, result.variables = not formula.positive, formula.variables
    if kind == LITERAL:
        result.pattern = formula.pattern
    elif kind == COMPARISON:
        result.comparison, result.scope = formula.comparison, formula.scope
    return result


@cython.ccall
def conjuncts_of(formula: Formula) -> list[Formula]:
    return formula.parts if formula.kind == AND else [formula]


@cython.ccall
def branches(formula: Formula, exact: cython.bint) -> list[Branch]:
    """A few disjuncts whose union is the formula, or unless `exact`, contains it."""
    branch: Branch
    if formula.kind == OR and len(formula.parts) <= MAX_BRANCHES:
        return [branch for part in formula.parts for branch in branches(part, exact)]
    if formula.kind == EXISTS:
        inner = branches(formula.parts[0], exact)
        return [Branch(formula.variables + branch.variables, branch.conjuncts) for branch in inner]
    if formula.kind == AND:
        return _multiplied(formula.parts, exact)
    return [Branch([], [formula] if exact or formula.kind == LITERAL else [])]


@cython.cfunc
def _multiplied(parts: list[Formula], exact: cython.bint) -> list[Branch]:
    part: Formula
    left: Branch
    right: Branch
    compound = [part for part in parts if part.kind >= AND]
    if exact and len(compound) > 1:
        return [Branch([], parts)]  # Copies of copies would grow exponentially with depth.
    simple = [part for part in parts if part.kind == LITERAL or (exact and part.kind < AND)]
    product = [Branch([], simple)]
    for part in compound:
        factor = branches(part, exact)
        if len(product) * len(factor) <= MAX_BRANCHES:
            product = [
                Branch(left.variables + right.variables, left.conjuncts + right.conjuncts)
                for left in product
                for right in factor
            ]
        elif exact:
            return [Branch([], parts)]
    return product


@cython.ccall
def query_of(
    database: Database, variables: list[int], conjuncts: list[Formula], heads: list[Pattern]
) -> Query:
    """Finds the bindings under which the conjuncts may hold."""
    atoms, absent = [], []
    part: Formula
    for part in conjuncts[:MAX_JOINED]:
        if part.kind == LITERAL and part.positive:
            atoms.append(part.pattern)
        elif part.kind == LITERAL and part.pattern.relation.static:
            absent.append(part.pattern)
    return Query(database, variables, atoms, absent, heads)


@cython.ccall
def left_to_test(conjuncts: list[Formula]) -> Formula:
    """The conjunction, less the static literals that a query of it has settled."""
    part: Formula
    joined = conjuncts[:MAX_JOINED]
    fluent = [part for part in joined if part.kind != LITERAL or not part.pattern.relation.static]
    return junction(AND, fluent + conjuncts[MAX_JOINED:])


@cython.ccall
def needed_variables(database: Database, branch: Branch) -> list[int]:
    """The branch's variables, less those that would only repeat each match."""
    if not branch.variables:
        return []
    used: set[int] = set()
    _collect_terms(Formula(AND, branch.conjuncts), used)
    return [
        variable
        for variable in branch.variables
        if variable in used or not database.types[variable - database.object_count].rows.count
    ]


@cython.cfunc
def _collect_terms(formula: Formula, terms: set[int]) -> None:
    if formula.kind == LITERAL:
        terms.update(formula.pattern.terms.tolist())
    elif formula.kind == COMPARISON:
        terms.update(formula.scope.values())
    for part in formula.parts:
        _collect_terms(part, terms)


@cython.ccall
def with_queries(database: Database, formula: Formula) -> Formula:
    """An equivalent formula that is ready to be instantiated."""
    if formula.kind < AND:
        return formula
    if formula.kind < FORALL:
        return junction(formula.kind, [with_queries(database, part) for part in formula.parts])
    # A universal condition constrains only the bindings that may be its counterexamples.
    universal = formula.kind == FORALL
    parts = []
    branch: Branch
    for branch in branches(_negated(formula) if universal else formula, True):
        variables = needed_variables(database, branch)
        body = left_to_test(branch.conjuncts)
        part = _quantified(
            formula.kind, variables, with_queries(database, _negated(body) if universal else body)
        )
        part.query = query_of(database, variables, branch.conjuncts, [])
        parts.append(part)
    return junction(AND if universal else OR, parts)
