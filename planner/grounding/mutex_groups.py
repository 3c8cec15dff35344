"""Proves mutex groups on the ground operators, and chooses some of them as variables.

A group holds by induction if at most one of its atoms is true at first, and whenever an operator
adds one, it requires one and removes it, and adds no second.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.containers.meter import Meter
from planner.containers.queues import BucketQueue
from planner.containers.tables import Sequences
from planner.grounding.draft import Draft
from planner.grounding.invariants import Guesser, number_groups
from planner.grounding.pruning import Pruning
from planner.grounding.schemas import Schema

SEVERAL = -2


@cython.final
@cython.cclass
class Prover:
    draft: Draft
    pruning: Pruning
    meter: Meter
    proved: Sequences  # Lists of atoms.
    group_of: Ints  # Per literal, for the groups on trial; NONE for negative ones.
    broken: Ints  # Per group on trial.
    replaced_by: Ints  # Per literal: what the operator in `replaced_in` adds in its place.
    replaced_in: Ints

    def __init__(self, pruning: Pruning) -> None:
        self.draft, self.pruning, self.meter = pruning.draft, pruning, pruning.meter
        self.proved = Sequences()
        count = pruning.reached.size
        self.group_of, self.replaced_by = Ints(count, NONE), Ints(count)
        self.replaced_in = Ints(count, NONE)

    @cython.ccall
    def try_groups(self, atoms: Ints, groups: Ints, schemas: list[int]) -> None:
        """Tries disjoint groups, which only the operators of these schemas add to."""
        draft, operators = self.draft, self.draft.operators
        members = grouped(groups, atoms.size)
        self.broken = Ints(atoms.size)
        occupied = Ints(atoms.size)
        for i in range(atoms.size):
            self.group_of[2 * atoms[i]] = group = groups[i]
            self.replaced_in[2 * atoms[i]] = NONE
            occupied[group] += draft.initial[atoms[i]]
            self.broken[group] = occupied[group] > 1
        first = operators.first_conditional.data
        schema: cython.int
        for schema in schemas:
            starts = draft.first_operator.data
            for operator in range(starts[schema], starts[schema + 1]):
                if self.pruning.operators[operator]:
                    self._check_adds(operator, NONE, operators.effects, operator)
                    for effect in range(first[operator], first[operator + 1]):
                        if self.pruning.conditionals[effect]:
                            effects = operators.conditional_effects
                            self._check_adds(operator, effect, effects, effect)
        kept = Ints()
        for group in range(members.count):
            kept.clear()
            for i in range(members.starts[group], members.starts[group + 1]):
                atom = atoms[members.items[i]]
                self.group_of[2 * atom] = NONE
                if self.pruning.atoms[atom]:
                    kept.push(atom)
            if kept.size > 1 and not self.broken[group]:
                kept.sort()
                self.proved.insert(kept)
        self.meter.spend(30 * atoms.size)

    @cython.cfunc
    def _check_adds(
        self, operator: cython.int, conditional: cython.int, effects: Lists, index: cython.int
    ) -> None:
        operators = self.draft.operators
        self.meter.spend(20 + (effects.length(index) >> 2))
        for i in range(effects.starts[index], effects.starts[index + 1]):
            added = effects.items[i]
            group = self.group_of[added]
            if group == NONE or self.broken[group]:
                continue
            self.meter.spend(
                (operators.preconditions.length(operator) + effects.length(index)) >> 3
            )
            held = self._required(group, operators.preconditions, operator, NONE)
            if conditional != NONE:
                held = self._required(group, operators.conditions, conditional, held)
            if held == SEVERAL:
                continue  # By the induction hypothesis, the effect never fires.
            if held == NONE or (
                self.replaced_in[held] == operator and self.replaced_by[held] != added
            ):
                self.broken[group] = True
                continue
            self.replaced_in[held], self.replaced_by[held] = operator, added
            if held != added and not effects.has(index, held + 1):
                self.broken[group] = not operators.effects.has(operator, held + 1)

    @cython.cfunc
    def _required(
        self, group: cython.int, conditions: Lists, index: cython.int, held: cython.int
    ) -> cython.int:
        for i in range(conditions.starts[index], conditions.starts[index + 1]):
            literal = conditions.items[i]
            if self.group_of[literal] == group and literal != held:
                held = literal if held == NONE else SEVERAL
        return held


def find_mutex_groups(schemas: list[Schema], pruning: Pruning, budget: int) -> Lists:
    """As many groups of atoms as about `budget` units of work to guess, and to prove, yield."""
    meter: Meter = pruning.meter
    guesser, prover = Guesser(schemas, meter), Prover(pruning)
    candidates = guesser.guesses(budget)
    deadline = meter.work + budget
    for candidate in candidates:
        if meter.work > deadline:
            break
        atoms = Ints()
        groups = number_groups(candidate, False, atoms)
        adding = {n for relation in candidate for n in guesser.adding_schemas.get(relation, ())}
        prover.try_groups(atoms, groups, sorted(adding))
    if meter.work < deadline:
        atoms = Ints()
        groups = _chains(pruning, prover.proved.lists, atoms)
        prover.try_groups(atoms, groups, list(range(len(schemas))))
    return prover.proved.lists


@cython.cfunc
def _chains(pruning: Pruning, known: Lists, atoms: Ints) -> Ints:
    """Guesses groups, as `number_groups` does, among the atoms that are in none yet.

    An effect that trades just one of them for another joins the two. This finds what no pattern
    of arguments describes, such as a piece whose colours change places as it moves.
    """
    operators, roots = pruning.draft.operators, Ints(pruning.atoms.size, NONE)
    for atom in range(roots.size):
        if pruning.atoms[atom]:
            roots[atom] = atom
    for i in range(known.items.size):
        roots[known.items[i]] = NONE
    traded, counts = Ints(2), Ints(2)
    for conditional in range(2):
        effects: Lists = operators.conditional_effects if conditional else operators.effects
        for index in range(effects.count):
            counts[0] = counts[1] = 0
            for i in range(effects.starts[index], effects.starts[index + 1]):
                literal = effects.items[i]
                if roots[literal >> 1] != NONE:
                    traded[literal & 1] = literal >> 1
                    counts[literal & 1] += 1
            if counts[0] == counts[1] == 1:
                root = _root(roots, traded[0])
                roots[_root(roots, traded[1])] = root
            pruning.meter.spend(10)
    groups, numbers = Ints(), Ints(roots.size, NONE)
    for atom in range(roots.size):
        if roots[atom] != NONE:
            root = _root(roots, atom)
            if numbers[root] == NONE:
                numbers[root] = atoms.size
            atoms.push(atom)
            groups.push(numbers[root])
    return groups


@cython.cfunc
def _root(roots: Ints, atom: cython.int) -> cython.int:
    while roots[atom] != atom:
        roots[atom] = roots[roots[atom]]
        atom = roots[atom]
    return atom


@cython.ccall
def choose_variables(groups: Lists, pruning: Pruning) -> Lists:
    """Disjoint parts of the groups, largest first, each of two atoms or more."""
    taken = _atoms_that_stand_alone(pruning)
    queue, variables = BucketQueue(), Lists()
    for group in range(groups.count):
        queue.push(groups.starts[group] - groups.starts[group + 1], group, group)
    while queue.size:
        expected = -queue.least_key()
        group = queue.pop()
        start = variables.items.size
        for i in range(groups.starts[group], groups.starts[group + 1]):
            if not taken[groups.items[i]]:
                variables.items.push(groups.items[i])
        size = variables.items.size - start
        if size == expected:
            for i in range(start, start + size):
                taken[variables.items[i]] = True
            variables.close()
        else:
            variables.items.size = start
            if size > 1:
                queue.push(-size, group, group)
    return variables


@cython.cfunc
def _atoms_that_stand_alone(pruning: Pruning) -> Ints:
    """An atom that is negated, or deleted while it may be false, needs a variable of its own."""
    draft, operators = pruning.draft, pruning.draft.operators
    alone = Ints(draft.layers.size)
    literals: Ints
    for literals in (
        draft.goal,
        draft.axiom_bodies.items,
        operators.preconditions.items,
        operators.conditions.items,
    ):
        for i in range(literals.size):
            alone[literals[i] >> 1] |= literals[i] & 1
    effects = operators.effects
    for operator in range(operators.count):
        pruning.meter.spend(20)
        if pruning.operators[operator]:
            for i in range(effects.starts[operator], effects.starts[operator + 1]):
                literal = effects.items[i]
                if literal & 1 and not operators.preconditions.has(operator, literal - 1):
                    alone[literal >> 1] = True
    effects = operators.conditional_effects
    for effect in range(effects.count):
        for i in range(effects.starts[effect], effects.starts[effect + 1]):
            literal = effects.items[i]
            if literal & 1 and not operators.conditions.has(effect, literal - 1):
                if not operators.preconditions.has(pruning.owners[effect], literal - 1):
                    alone[literal >> 1] = True
    return alone
