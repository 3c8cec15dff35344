"""Finds what of a draft can be reached, and what of that can matter to the goal.

Dropping the unreachable keeps all plans. Dropping the irrelevant keeps a cheapest plan.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.containers.meter import Meter
from planner.ground_task.task import CHARGE, INCREASE
from planner.grounding.draft import BASIC, COMPARED, Draft


@cython.final
@cython.cclass
class Marks:
    """Flags that are only ever set, with a stack of those that are still to be followed up."""

    flags: Ints
    waiting: Ints

    def __init__(self, count: cython.int) -> None:
        self.flags, self.waiting = Ints(count), Ints()

    @cython.cfunc
    def mark(self, item: cython.int) -> None:
        if not self.flags[item]:
            self.flags[item] = 1
            self.waiting.push(item)

    @cython.cfunc
    def mark_list(self, lists: Lists, index: cython.int, flip: cython.int) -> None:
        for i in range(lists.starts[index], lists.starts[index + 1]):
            self.mark(lists.items[i] ^ flip)


@cython.final
@cython.cclass
class Pruning:
    """Flags for what stays. An atom stays if it can be both true and false, and is relevant."""

    draft: Draft
    meter: Meter
    reached: Ints  # Per literal.
    atoms: Ints
    operators: Ints
    conditionals: Ints
    axioms: Ints
    slots: Ints
    owners: Ints

    def __init__(self, draft: Draft, meter: Meter, keep_all_plans: cython.bint) -> None:
        self.draft, self.meter, self.owners = draft, meter, draft.operators.owners()
        self._reach()
        for i in range(draft.goal.size):
            if not self.reached[draft.goal[i]]:
                draft.goal = Ints(1, 2 * draft.never)
                break
        self.atoms, self.slots = Ints(draft.layers.size), Ints(draft.defined.size, 1)
        relevant = Ints(self.reached.size, 1) if keep_all_plans else self._relevant_literals()
        for atom in range(self.atoms.size):
            if self.reached[2 * atom] and self.reached[2 * atom + 1]:
                self.atoms[atom] = relevant[2 * atom] | relevant[2 * atom + 1]
        self.atoms[draft.never] = draft.goal.has(2 * draft.never)

    @cython.cfunc
    def _reach(self) -> None:
        draft, operators = self.draft, self.draft.operators
        literals = Marks(2 * draft.layers.size)
        for atom in range(draft.layers.size):
            literals.mark(2 * atom + 1 - draft.initial[atom])
            if draft.layers[atom] == COMPARED:
                literals.mark(2 * atom)
        # Each counts what it still waits for. A conditional effect also waits for its operator.
        self.operators = _lengths(operators.preconditions, 0, self.meter)
        self.conditionals = _lengths(operators.conditions, 1, self.meter)
        self.axioms = _lengths(draft.axiom_bodies, 0, self.meter)
        for operator in range(operators.count):
            if self.operators[operator] == 0:
                self._apply(operator, literals)
        for axiom in range(self.axioms.size):
            if self.axioms[axiom] == 0:
                literals.mark(draft.axiom_heads[axiom])
        by_precondition = self._inverted(operators.preconditions)
        by_condition = self._inverted(operators.conditions)
        by_body = self._inverted(draft.axiom_bodies)
        while literals.waiting.size:
            literal = literals.waiting.pop()
            starts, items = by_precondition.starts.data, by_precondition.items.data
            for i in range(starts[literal], starts[literal + 1]):
                self.meter.spend(2)
                self.operators[items[i]] -= 1
                if self.operators[items[i]] == 0:
                    self._apply(items[i], literals)
            for i in range(by_condition.starts[literal], by_condition.starts[literal + 1]):
                self._advance(by_condition.items[i], literals)
            for i in range(by_body.starts[literal], by_body.starts[literal + 1]):
                axiom = by_body.items[i]
                self.meter.spend(2)
                self.axioms[axiom] -= 1
                if self.axioms[axiom] == 0:
                    literals.mark(draft.axiom_heads[axiom])
        self.reached = literals.flags
        counts: Ints
        for counts in (self.operators, self.conditionals, self.axioms):
            for i in range(counts.size):
                counts[i] = counts[i] == 0

    @cython.cfunc
    def _apply(self, operator: cython.int, literals: Marks) -> None:
        operators = self.draft.operators
        literals.mark_list(operators.effects, operator, 0)
        first = operators.first_conditional.data
        for conditional in range(first[operator], first[operator + 1]):
            self._advance(conditional, literals)
        self.meter.spend(30)

    @cython.cfunc
    def _advance(self, conditional: cython.int, literals: Marks) -> None:
        self.conditionals[conditional] -= 1
        if self.conditionals[conditional] == 0:
            literals.mark_list(self.draft.operators.conditional_effects, conditional, 0)
        self.meter.spend(5)

    @cython.cfunc
    def _inverted(self, lists: Lists) -> Lists:
        return lists.inverted(2 * self.draft.layers.size, self.meter)

    @cython.cfunc
    def _relevant_literals(self) -> Ints:
        """Also clears the flags of the operators and slots that matter to none of them."""
        draft, operators = self.draft, self.draft.operators
        literals, useful = Marks(self.reached.size), Marks(operators.count)
        slots = Marks(draft.defined.size)
        for i in range(draft.goal.size):
            literals.mark(draft.goal[i])
        for i in range(draft.final_slots.size):
            slots.mark(draft.final_slots[i])
        writers = self._writers(literals, useful)
        by_effect = self._inverted(operators.effects)
        by_conditional = self._inverted(operators.conditional_effects)
        by_head = grouped(draft.axiom_heads, self.reached.size)
        while literals.waiting.size or useful.waiting.size or slots.waiting.size:
            self.meter.spend(20)
            if useful.waiting.size:
                self._note_needs(useful.waiting.pop(), literals, useful, slots)
                continue
            if slots.waiting.size:
                slot = slots.waiting.pop()
                for i in range(writers.starts[slot], writers.starts[slot + 1]):
                    self._note_conditional(writers.items[i], True, literals, useful)
                continue
            literal = literals.waiting.pop()
            positive = literal & ~1
            if not self.reached[literal ^ 1]:
                continue  # It always holds.
            if draft.layers[literal >> 1] == COMPARED:
                slots.mark_list(draft.slots_read, draft.compared[literal >> 1], 0)
            elif draft.layers[literal >> 1] != BASIC:
                for i in range(by_head.starts[positive], by_head.starts[positive + 1]):
                    if self.axioms[by_head.items[i]]:
                        literals.mark_list(draft.axiom_bodies, by_head.items[i], literal & 1)
            for i in range(by_effect.starts[literal], by_effect.starts[literal + 1]):
                self.meter.spend(2)
                if self.operators[by_effect.items[i]]:
                    useful.mark(by_effect.items[i])
            starts = by_conditional.starts.data
            for i in range(starts[positive], starts[positive + 2]):
                achieves = starts[literal] <= i < starts[literal + 1]
                self._note_conditional(by_conditional.items[i], achieves, literals, useful)
        self.operators, self.slots = useful.flags, slots.flags
        return literals.flags

    @cython.cfunc
    def _writers(self, literals: Marks, useful: Marks) -> Lists:
        """Per slot, the effects that change it. Marks those with a charge, which may be a gain."""
        triples, written = self.draft.operators.assignments, Lists()
        for effect in range(triples.count):
            for i in range(triples.starts[effect], triples.starts[effect + 1], 3):
                if triples.items[i] == CHARGE:
                    self._note_conditional(effect, True, literals, useful)
                elif triples.items[i + 1] != NONE:
                    written.items.push(triples.items[i + 1])
            written.close()
        return written.inverted(self.draft.defined.size, self.meter)

    @cython.cfunc
    def _note_needs(
        self, operator: cython.int, literals: Marks, useful: Marks, slots: Marks
    ) -> None:
        """Marks all that decides whether a useful operator applies, and what it assigns."""
        draft, operators = self.draft, self.draft.operators
        literals.mark_list(operators.preconditions, operator, 0)
        first, triples = operators.first_conditional.data, operators.assignments
        for effect in range(first[operator], first[operator + 1]):
            if not (self.conditionals[effect] and triples.length(effect)):
                continue
            self._note_conditional(effect, False, literals, useful)
            for i in range(triples.starts[effect], triples.starts[effect + 1], 3):
                slots.mark_list(draft.slots_read, triples.items[i + 2], 0)
                slot = triples.items[i + 1]
                # Adding to a slot that has a value cannot fail, whatever that value is.
                if slot != NONE and (triples.items[i] != INCREASE or not draft.defined[slot]):
                    slots.mark(slot)

    @cython.cfunc
    def _note_conditional(
        self, conditional: cython.int, helps: cython.bint, literals: Marks, useful: Marks
    ) -> None:
        """A plan may need the effect to fire, or not to: its conditions matter both ways."""
        self.meter.spend(5)
        if self.conditionals[conditional]:
            literals.mark_list(self.draft.operators.conditions, conditional, 0)
            literals.mark_list(self.draft.operators.conditions, conditional, 1)
            if helps:
                useful.mark(self.owners[conditional])


@cython.cfunc
def _lengths(lists: Lists, extra: cython.int, meter: Meter) -> Ints:
    lengths = Ints(lists.count)
    for i in range(lists.count):
        lengths[i] = lists.starts[i + 1] - lists.starts[i] + extra
        meter.spend(2)
    return lengths
