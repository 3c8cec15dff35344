"""For each kind of literal, the effects that can make it true, and queries for their instances."""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, Lists, ints
from planner.datalog.joins import ConjunctiveQuery
from planner.datalog.relations import AtomPattern, Database, IndexedRelation
from planner.grounding.schemas import LITERAL, NormalEffect, NormalFormula
from planner.lifted.actions import LiftedAction, literal_query
from planner.lifted.space import LiftedSpace

ACHIEVER_WORK = 3000  # To make one, or one of its queries.


@cython.cclass
class Achiever:
    """One effect of an action, or an axiom, that gives the literals of its `head`.

    A *filter* is a condition that it is no use making true: nothing can, or only what needs the
    head already. The other literals are `subgoals`. Conditions that are not literals are ignored.
    """

    number: cython.int
    space: LiftedSpace
    action: LiftedAction
    head: AtomPattern
    positive: cython.bint
    variables: Ints  # The action's and the effect's.
    head_variables: Ints
    free: list[int]  # The others.
    literals: list[NormalFormula]
    filters: list[NormalFormula]
    subgoals: list[NormalFormula]
    is_wide: cython.bint  # It has had too many instances for one literal to list them all.
    unfiltered: ConjunctiveQuery | None
    by_level: dict[int, list[ConjunctiveQuery]]

    def __init__(
        self,
        space: LiftedSpace,
        action: LiftedAction,
        effect: NormalEffect | None,
        head: AtomPattern,
        positive: bool,
    ) -> None:
        self.space, self.action, self.head, self.positive = space, action, head, positive
        variables, self.literals = action.variables.tolist(), list(action.literals)
        part: NormalFormula
        if effect is not None:
            variables += effect.variables
            self.literals += [part for part in effect.conjuncts if part.kind == LITERAL]
        self.variables, terms = ints(variables), head.terms.tolist()
        self.head_variables = ints([variable for variable in variables if variable in terms])
        self.free = [variable for variable in variables if variable not in terms]
        self.number, self.is_wide, self.unfiltered, self.by_level = 0, False, None, {}
        space.database.meter.spend(ACHIEVER_WORK)

    @cython.cfunc
    def bind_head(self, atom: cython.int) -> cython.bint:
        """False if it cannot be about this atom."""
        database, row = self.space.database, self.space.state.row_of[atom]
        terms, rows = self.head.terms, self.head.relation.rows
        for column in range(terms.size):
            if terms[column] >= database.object_count:
                database.binding[terms[column]] = rows.cell(row, column)
        for column in range(terms.size):
            if database.binding[terms[column]] != rows.cell(row, column):
                return False
        for variable in self.head_variables:
            if not database.has_type(variable):
                return False
        return True

    @cython.cfunc
    def append_binding(self, bindings: Lists) -> None:
        """The instance that is bound: its achiever's number, and then its objects."""
        bindings.items.push(self.number)
        bindings.items.extend(self.space.database.bound(self.variables))
        bindings.close()

    @cython.cfunc
    def find(self, query: ConjunctiveQuery, most: cython.int) -> cython.int:
        """Runs one of its queries, once the head is bound."""
        twins = self.space.state.twins
        twins.flip_bound(self.head_variables, self.space.database.binding)
        count = query.find(most)
        twins.flip_bound(self.head_variables, self.space.database.binding)
        return count

    @cython.cfunc
    def query(
        self, true: list[NormalFormula], false: list[NormalFormula], wanted: set[int] | None
    ) -> ConjunctiveQuery:
        database = self.space.database
        database.meter.spend(ACHIEVER_WORK)
        return literal_query(database, self.free, true, false, wanted, self.space.state.twins)

    @cython.cfunc
    def all_instances(self) -> ConjunctiveQuery:
        """Those that pass the filters."""
        if self.unfiltered is None:
            self.unfiltered = self.query(self.filters, [], terms_of(self.subgoals))
        return self.unfiltered

    @cython.cfunc
    def level(self, count: cython.int) -> list[ConjunctiveQuery]:
        """The queries for the instances with just so many false subgoals."""
        if count not in self.by_level:
            from itertools import combinations  # It is built in, but not loaded at the start.

            queries = []
            for false in combinations(self.subgoals, count):
                true = self.filters + [part for part in self.subgoals if part not in false]
                wanted = terms_of(list(false)) if count else None
                queries.append(self.query(true, list(false), wanted))
            self.by_level[count] = queries
        return self.by_level[count]

    @cython.cfunc
    def needs_first(self, made: NormalFormula, user: Achiever) -> cython.bint:
        """Whether it can give the user's condition `made` only where the user's head holds."""
        renamed = dict(zip(self.head.terms.tolist(), made.pattern.terms.tolist(), strict=True))
        object_count = self.space.database.object_count
        part: NormalFormula
        for part in self.literals:
            if part.pattern.relation is user.head.relation and part.positive == user.positive:
                terms = part.pattern.terms.tolist()
                same = [term if term < object_count else renamed.get(term) for term in terms]
                if same == user.head.terms.tolist():
                    return True
        return False

    @cython.cfunc
    def has_condition(self, pattern: AtomPattern, positive: cython.bint) -> cython.bint:
        part: NormalFormula
        for part in self.literals:
            if part.positive == positive and _is_same(part.pattern, pattern):
                return True
        return False


@cython.cclass
class Achievers:
    """They are made as they are asked for, since a large domain has thousands."""

    space: LiftedSpace
    numbered: list[Achiever]
    made: dict[int, list[Achiever]]  # Per kind: twice a live relation, plus 1 for a negation.
    is_sorted: Ints  # Per kind, whether their filters have been told from their subgoals.
    members: dict[IndexedRelation, set[int]]  # The objects of each type.

    def __init__(self, space: LiftedSpace) -> None:
        self.space, self.numbered, self.members = space, [], {}
        self.made, self.is_sorted = {}, Ints(2 * len(space.state.relations))

    @cython.cfunc
    def of(self, literal: cython.int) -> list[Achiever]:
        kind = 2 * self.space.state.relation_of[literal >> 1] + (literal & 1)
        if not self.is_sorted[kind]:
            self.is_sorted[kind] = True
            for achiever in self._of_kind(self.space.state.relation(literal >> 1), not literal & 1):
                self._sort_literals(achiever)
        return self.made[kind]

    @cython.cfunc
    def _of_kind(self, relation: IndexedRelation, positive: cython.bint) -> list[Achiever]:
        kind = 2 * relation.number + (not positive)
        if kind in self.made:
            return self.made[kind]
        found: list[Achiever] = []
        action: LiftedAction
        effect: NormalEffect
        head: AtomPattern
        for action in self.space.actions:
            for effect in action.schema.effects:
                for head in effect.adds if positive else effect.deletes:
                    if head.relation is relation:
                        found.append(Achiever(self.space, action, effect, head, positive))
        for layer in self.space.layers if positive else []:
            for action in layer:
                head = action.heads[0]
                if head.relation is relation:
                    found.append(Achiever(self.space, action, None, head, True))
        achiever: Achiever
        self.made[kind] = useful = []
        for achiever in found:
            if not achiever.has_condition(achiever.head, positive):
                achiever.number = len(self.numbered)
                self.numbered.append(achiever)
                useful.append(achiever)
        return useful

    @cython.cfunc
    def _sort_literals(self, achiever: Achiever) -> None:
        achiever.filters, achiever.subgoals = [], []
        part: NormalFormula
        for part in achiever.literals:
            if _is_same(part.pattern, achiever.head):
                continue  # The opposite of the head holds wherever the head is wanted.
            if part.pattern.relation.is_live and self._is_worth_making(part, achiever):
                achiever.subgoals.append(part)
            else:
                achiever.filters.append(part)

    @cython.cfunc
    def _is_worth_making(self, part: NormalFormula, user: Achiever) -> cython.bint:
        maker: Achiever
        for maker in self._of_kind(part.pattern.relation, part.positive):
            self.space.database.meter.spend(ACHIEVER_WORK >> 3)
            if self._may_match(maker.head, part.pattern) and not maker.needs_first(part, user):
                return True
        return False

    @cython.cfunc
    def _may_match(self, one: AtomPattern, other: AtomPattern) -> cython.bint:
        for column in range(one.terms.size):
            if self._objects(one.terms[column]).isdisjoint(self._objects(other.terms[column])):
                return False
        return True

    @cython.cfunc
    def _objects(self, term: cython.int) -> set[int]:
        database: Database = self.space.database
        if term < database.object_count:
            return {term}
        kind: IndexedRelation = database.ranges[term]
        if kind not in self.members:
            self.members[kind] = set(kind.rows.cells.tolist())
        return self.members[kind]


@cython.cfunc
def terms_of(literals: list[NormalFormula]) -> set[int]:
    part: NormalFormula
    return {term for part in literals for term in part.pattern.terms.tolist()}


@cython.cfunc
def _is_same(one: AtomPattern, other: AtomPattern) -> cython.bint:
    return one.relation is other.relation and one.terms.tolist() == other.terms.tolist()
