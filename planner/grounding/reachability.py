"""Relaxed reachability: what can happen if deletes are ignored. Dropping the rest keeps all plans.

It is worked out twice. On the schemas, a Datalog program finds the bindings that are worth
instantiating (Helmert 2009, "Concise finite-domain representations for PDDL planning tasks", but
with whole joins for binary ones). On the draft, negations and disjunctions are heeded too.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, Lists
from planner.containers.meter import Meter
from planner.datalog.fixpoint import saturate
from planner.grounding.draft import COMPARED, Draft, asserted, negated
from planner.grounding.schemas import NormalSchema


def explore(schemas: list[NormalSchema]) -> None:
    """Fills the relations of the predicates, and the bindings of the schemas."""
    saturate([rule for schema in schemas for rule in schema.rules])


@cython.cclass
class Agenda:
    """A set that only grows, with a stack of the members that are still to be followed up."""

    flags: Ints
    waiting: Ints

    def __init__(self, count: cython.int) -> None:
        self.flags, self.waiting = Ints(count), Ints()

    @cython.inline
    def add(self, member: cython.int) -> None:
        if not self.flags[member]:
            self.flags[member] = True
            self.waiting.push(member)

    @cython.cfunc
    def add_all(self, lists: Lists, index: cython.int) -> None:
        for member in lists[index]:
            self.add(member)


@cython.cclass
class Conjunctions:
    """Each is met once it has been told of each of its literals, and once more to start it."""

    meter: Meter
    missing: Ints
    met: Ints
    watchers: Lists  # Per literal, the conjunctions that have it.

    def __init__(self, conjunctions: Lists, draft: Draft) -> None:
        self.missing, self.met = Ints(conjunctions.count), Ints(conjunctions.count)
        for number in range(conjunctions.count):
            self.missing[number] = conjunctions.length(number) + 1
        self.meter = draft.meter
        self.watchers = conjunctions.inverted(draft.literal_count, draft.meter)

    @cython.cfunc
    def count_down(self, number: cython.int) -> cython.bint:
        self.missing[number] -= 1
        if self.missing[number] == 0:
            self.met[number] = True
            self.meter.spend_on_item()
        return self.missing[number] == 0


@cython.cclass
class RelaxedReachability:
    """A comparison is taken to be reachable, and so is the negation of every derived atom."""

    draft: Draft
    reached: Agenda  # Of literals.
    operators: Conjunctions
    conditionals: Conjunctions  # Each is started by its operator.
    axioms: Conjunctions

    def __init__(self, draft: Draft) -> None:
        self.draft, self.reached = draft, Agenda(draft.literal_count)
        self.operators = Conjunctions(draft.operators.preconditions, draft)
        self.conditionals = Conjunctions(draft.operators.conditions, draft)
        self.axioms = Conjunctions(draft.axiom_bodies, draft)

    def prune(self) -> None:
        """Keeps what is reached. An atom stays only if it can be both true and false."""
        draft = self.draft
        self._explore()
        draft.reached, draft.kept_operators = self.reached.flags, self.operators.met
        draft.kept_conditionals, draft.kept_axioms = self.conditionals.met, self.axioms.met
        draft.kept_atoms, draft.kept_slots = Ints(draft.layers.size), Ints(draft.defined.size, True)
        for atom in range(draft.layers.size):
            draft.kept_atoms[atom] = draft.reached[asserted(atom)] and draft.reached[negated(atom)]
        for literal in draft.goal:
            draft.kept_atoms[draft.never] |= not draft.reached[literal]
        if draft.kept_atoms[draft.never]:
            draft.goal = Ints(1, asserted(draft.never))

    @cython.cfunc
    def _explore(self) -> None:
        draft = self.draft
        for atom in range(draft.layers.size):
            self.reached.add(asserted(atom) if draft.initial[atom] else negated(atom))
            if draft.layers[atom] == COMPARED:
                self.reached.add(asserted(atom))
        for operator in range(draft.operators.count):
            self._advance_operator(operator)
        for axiom in range(draft.axiom_heads.size):
            self._advance_axiom(axiom)
        while self.reached.waiting.size:
            literal = self.reached.waiting.pop()
            for operator in self.operators.watchers[literal]:
                self._advance_operator(operator)
            for effect in self.conditionals.watchers[literal]:
                self._advance_conditional(effect)
            for axiom in self.axioms.watchers[literal]:
                self._advance_axiom(axiom)

    @cython.cfunc
    def _advance_operator(self, operator: cython.int) -> None:
        if self.operators.count_down(operator):
            self.reached.add_all(self.draft.operators.effects, operator)
            for effect in self.draft.operators.conditionals[operator]:
                self._advance_conditional(effect)

    @cython.cfunc
    def _advance_conditional(self, effect: cython.int) -> None:
        if self.conditionals.count_down(effect):
            self.reached.add_all(self.draft.operators.conditional_effects, effect)

    @cython.cfunc
    def _advance_axiom(self, axiom: cython.int) -> None:
        if self.axioms.count_down(axiom):
            self.reached.add(self.draft.axiom_heads[axiom])
