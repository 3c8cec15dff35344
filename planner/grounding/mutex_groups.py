"""Proves mutex groups on the ground operators: sets of atoms of which at most one is ever true.

A group holds by induction if at most one of its atoms is true at first, and whenever an operator
adds one, it requires one and removes it, and adds no second (Helmert 2009, but on ground atoms).
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.containers.disjoint_sets import DisjointSets
from planner.containers.tables import Sequences
from planner.ground_task.task import Operators
from planner.grounding.draft import Draft, asserted, atom_of, is_negated, opposite
from planner.grounding.invariants import InvariantSynthesis, groups_of
from planner.grounding.schemas import NormalSchema

SEVERAL = -2
SCANNED_PER_UNIT = 8  # How many literals a plain scan of a list passes for a unit of work.


def find_mutex_groups(actions: list[NormalSchema], draft: Draft, budget: int) -> Lists:
    """As many groups of atoms as about `budget` units of work to guess, and to prove, yield."""
    synthesis, prover = InvariantSynthesis(actions, draft.meter), MutexProver(draft)
    candidates = synthesis.balanced_candidates(budget)
    deadline = draft.meter.work + budget
    for candidate in candidates:
        if draft.meter.work < deadline:
            prover.prove(groups_of(candidate, False, draft.meter), synthesis.adders_of(candidate))
    if draft.meter.work < deadline:
        prover.prove(_traded_atoms(draft, prover.proved.lists), list(range(len(actions))))
    return prover.proved.lists


@cython.cclass
class MutexProver:
    draft: Draft
    operators: Operators
    proved: Sequences  # Lists of atoms.
    group_of: Ints  # Per literal, its group among those on trial; NONE for negated ones.
    broken: Ints  # A flag per group on trial.
    replaced_in: Ints  # Per literal, the last operator that was seen to add another in its place.
    replaced_by: Ints  # Per literal, what that operator adds.

    def __init__(self, draft: Draft) -> None:
        self.draft, self.operators, self.proved = draft, draft.operators, Sequences()
        self.group_of, self.replaced_by = Ints(draft.literal_count, NONE), Ints(draft.literal_count)
        self.replaced_in = Ints(draft.literal_count)

    @cython.cfunc
    def prove(self, groups: Lists, schemas: list[int]) -> None:
        """Tries disjoint groups, which only the operators of these schemas add to."""
        self.broken = Ints(groups.count)
        for group in range(groups.count):
            true_at_first: cython.int = 0
            for atom in groups[group]:
                self.group_of[asserted(atom)], self.replaced_in[asserted(atom)] = group, NONE
                true_at_first += self.draft.initial[atom]
            self.broken[group] = true_at_first > 1
        schema: cython.int
        for schema in schemas:
            for operator in self.draft.operators_of[schema]:
                if self.draft.kept_operators[operator]:
                    self._check_adds(operator, NONE, self.operators.effects)
                    for effect in self.operators.conditionals[operator]:
                        if self.draft.kept_conditionals[effect]:
                            self._check_adds(operator, effect, self.operators.conditional_effects)
        members = Ints()
        for group in range(groups.count):
            members.clear()
            for atom in groups[group]:
                self.group_of[asserted(atom)] = NONE
                if self.draft.kept_atoms[atom]:
                    members.push(atom)
            if members.size > 1 and not self.broken[group]:
                members.sort()
                self.proved.insert(members)

    @cython.cfunc
    def _check_adds(self, operator: cython.int, conditional: cython.int, effects: Lists) -> None:
        """Breaks the groups for which a conditional effect, or with NONE, the operator, fails."""
        index = operator if conditional == NONE else conditional
        length = self.operators.preconditions.length(operator) + effects.length(index)
        self.draft.meter.spend_on_item()
        for added in effects[index]:
            group = self.group_of[added]
            if group == NONE or self.broken[group]:
                continue
            self.draft.meter.spend(length // SCANNED_PER_UNIT)
            held = self._required(group, self.operators.preconditions, operator, NONE)
            if conditional != NONE:
                held = self._required(group, self.operators.conditions, conditional, held)
            if held == SEVERAL:
                continue  # By the induction hypothesis, the effect never fires.
            if held == NONE or (
                self.replaced_in[held] == operator and self.replaced_by[held] != added
            ):
                self.broken[group] = True
                continue
            self.replaced_in[held], self.replaced_by[held] = operator, added
            if held != added and not effects.has(index, opposite(held)):
                self.broken[group] = not self.operators.effects.has(operator, opposite(held))

    @cython.cfunc
    def _required(
        self, group: cython.int, conditions: Lists, index: cython.int, held: cython.int
    ) -> cython.int:
        """The literal of the group that is `held` or among the conditions, or NONE, or SEVERAL."""
        for literal in conditions[index]:
            if self.group_of[literal] == group and literal != held:
                held = literal if held == NONE else SEVERAL
        return held


@cython.cfunc
def _traded_atoms(draft: Draft, known: Lists) -> Lists:
    """Guesses groups among the atoms that are in none yet.

    An effect that trades just one of them for another joins the two. This finds what no pattern
    of arguments describes, such as a piece whose colours change places as it moves.
    """
    loose, sets = Ints(), DisjointSets(draft.kept_atoms.size)
    loose.assign(draft.kept_atoms)
    for atom in known.items:
        loose[atom] = False
    effects: Lists
    for effects in (draft.operators.effects, draft.operators.conditional_effects):
        for index in draft.meter.each(effects.count):
            added: cython.int = NONE
            deleted: cython.int = NONE
            for literal in effects[index]:
                if loose[atom_of(literal)] and is_negated(literal):
                    deleted = atom_of(literal) if deleted == NONE else SEVERAL
                elif loose[atom_of(literal)]:
                    added = atom_of(literal) if added == NONE else SEVERAL
            if added >= 0 and deleted >= 0:
                sets.unite(added, deleted)
    leaders = Ints(loose.size)
    for atom in range(loose.size):
        leaders[atom] = sets.find(atom) if loose[atom] else NONE
    return grouped(leaders, leaders.size)
