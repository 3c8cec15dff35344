"""Relevance analysis: backchains from the goal to all that can matter to it.

A literal is relevant if the goal or a relevant operator needs it, and an operator if it achieves a
relevant literal (Nebel, Dimopoulos and Koehler 1997). Dropping the rest keeps a cheapest plan.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.ground_task.task import CHARGE, INCREASE, Operators
from planner.grounding.draft import COMPARED, Draft, asserted, atom_of, is_negated, opposite
from planner.grounding.reachability import Agenda


@cython.cclass
class RelevanceAnalysis:
    draft: Draft
    operators: Operators
    owners: Ints  # The operator of each conditional effect.
    literals: Agenda  # What is relevant, as are the next two.
    useful: Agenda
    slots: Agenda
    achievers: Lists  # Per literal, as are the next two.
    conditional_achievers: Lists
    axioms_for: Lists

    def __init__(self, draft: Draft) -> None:
        self.draft, self.operators, count = draft, draft.operators, draft.literal_count
        self.literals, self.slots = Agenda(count), Agenda(draft.kept_slots.size)
        self.useful, self.owners = Agenda(self.operators.count), self.operators.owners()
        self.achievers = self.operators.effects.inverted(count, draft.meter)
        self.conditional_achievers = self.operators.conditional_effects.inverted(count, draft.meter)
        self.axioms_for = grouped(draft.axiom_heads, count)

    def prune(self) -> None:
        """Drops the irrelevant atoms, operators and slots from among those that were reached."""
        draft, writers = self.draft, self._writers()
        for literal in draft.goal:
            self.literals.add(literal)
        for slot in draft.final_slots:
            self.slots.add(slot)
        while self.literals.waiting.size or self.useful.waiting.size or self.slots.waiting.size:
            draft.meter.spend_on_item()
            if self.useful.waiting.size:
                self._follow_operator(self.useful.waiting.pop())
            elif self.slots.waiting.size:
                slot = self.slots.waiting.pop()
                for effect in writers[slot]:
                    self._need_to_fire(effect)
            else:
                self._follow_literal(self.literals.waiting.pop())
        draft.kept_operators, draft.kept_slots = self.useful.flags, self.slots.flags
        relevant = self.literals.flags
        for atom in range(draft.kept_atoms.size):
            draft.kept_atoms[atom] &= relevant[asserted(atom)] | relevant[opposite(asserted(atom))]

    @cython.cfunc
    def _writers(self) -> Lists:
        """Per slot, the effects that change it. Each charge is needed: it may be a gain."""
        written = Lists()
        for effect in self.draft.meter.each(self.operators.assignments.count):
            for assignment in range(self.operators.assignment_count(effect)):
                if self.operators.kind_of(effect, assignment) == CHARGE:
                    self._need_to_fire(effect)
                elif self.operators.slot_of(effect, assignment) != NONE:
                    written.items.push(self.operators.slot_of(effect, assignment))
            written.close()
        return written.inverted(self.draft.kept_slots.size, self.draft.meter)

    @cython.cfunc
    def _follow_literal(self, literal: cython.int) -> None:
        draft, atom = self.draft, atom_of(literal)
        if not draft.reached[opposite(literal)]:
            return  # It always holds.
        if draft.layers[atom] == COMPARED:
            self.slots.add_all(draft.slots_read, draft.compared[atom])
        head = asserted(atom)
        for axiom in self.axioms_for[head]:
            if draft.kept_axioms[axiom]:
                for needed in draft.axiom_bodies[axiom]:
                    self.literals.add(opposite(needed) if is_negated(literal) else needed)
        for operator in self.achievers[literal]:
            if draft.kept_operators[operator]:
                self.useful.add(operator)
        for effect in self.conditional_achievers[literal]:
            self._need_to_fire(effect)
        undone = opposite(literal)
        for effect in self.conditional_achievers[undone]:
            self._need_to_control(effect)

    @cython.cfunc
    def _follow_operator(self, operator: cython.int) -> None:
        """Adds all that decides whether a useful operator applies, and what it assigns."""
        draft, operators = self.draft, self.operators
        self.literals.add_all(operators.preconditions, operator)
        for effect in operators.conditionals[operator]:
            if not (self.draft.kept_conditionals[effect] and operators.assignment_count(effect)):
                continue
            self._need_to_control(effect)
            for assignment in range(operators.assignment_count(effect)):
                self.slots.add_all(draft.slots_read, operators.expression_of(effect, assignment))
                kind = operators.kind_of(effect, assignment)
                slot = operators.slot_of(effect, assignment)
                # Adding to a slot that has a value cannot fail, whatever that value is.
                if slot != NONE and (kind != INCREASE or not draft.defined[slot]):
                    self.slots.add(slot)

    @cython.cfunc
    def _need_to_fire(self, effect: cython.int) -> None:
        if self.draft.kept_conditionals[effect]:
            self._need_to_control(effect)
            self.useful.add(self.owners[effect])

    @cython.cfunc
    def _need_to_control(self, effect: cython.int) -> None:
        """A plan may need the effect to fire, or not to, so its conditions matter both ways."""
        if self.draft.kept_conditionals[effect]:
            for literal in self.operators.conditions[effect]:
                self.literals.add(literal)
                self.literals.add(opposite(literal))
