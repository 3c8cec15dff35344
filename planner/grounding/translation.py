"""Turns what stays of a draft over atoms into the ground task over finite-domain variables.

The mutex groups cover the atoms greedily, largest first, so that a state packs into few bits
(Helmert 2009). Each atom that is left over, and each derived one, gets a variable of its own.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.queues import BucketQueue
from planner.ground_task.names import Names
from planner.ground_task.task import (
    CHARGE,
    CostScale,
    GroundTask,
    Numerics,
    Operators,
    OperatorsBuilder,
)
from planner.ground_task.terms import Linear, Operation, is_integral, renumbered
from planner.grounding.draft import BASIC, Draft, asserted, atom_of, is_negated, negated, opposite
from planner.grounding.numeric import NumericGrounder
from planner.model.task import Ground

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.ground_task.terms import Term


@cython.cclass
class VariableEncoding:
    """The fields that have no comment are those of `GroundTask`."""

    draft: Draft
    fact_of: Ints  # Per literal; NONE if its atom is gone.
    atom_of: Ints  # Per fact; NONE for negative ones.
    facts_of: Lists
    variable_of: Ints
    negative: Ints
    predicates: Ints
    layers: Ints
    initial: Ints

    def __init__(self, draft: Draft, mutex_groups: Lists) -> None:
        self.draft, self.fact_of, self.atom_of = draft, Ints(draft.literal_count, NONE), Ints()
        self.facts_of, self.variable_of, self.negative = Lists(), Ints(), Ints()
        self.predicates, self.layers, self.initial = Ints(), Ints(), Ints()
        chosen = _greedy_cover(mutex_groups, _atoms_that_stand_alone(draft))
        can_be_empty = _can_be_empty(chosen, draft)
        basic: cython.bint
        for basic in (True, False):
            for atom in range(draft.kept_atoms.size):
                if draft.kept_atoms[atom] and (draft.layers[atom] == BASIC) == basic:
                    chosen.items.push(atom)
                    chosen.close()
        can_be_empty.resize(chosen.count, True)
        for group in draft.meter.each(chosen.count):
            if self.fact_of[asserted(chosen.item(group, 0))] == NONE:
                self._add_variable(chosen, group, can_be_empty[group] != 0)

    @cython.cfunc
    def _add_variable(self, groups: Lists, group: cython.int, can_be_empty: cython.bint) -> None:
        draft, layer = self.draft, self.draft.layers[groups.item(group, 0)]
        empty = self.atom_of.size + groups.length(group) if can_be_empty else NONE
        initial = empty
        for atom in groups[group]:
            self.fact_of[asserted(atom)], self.fact_of[negated(atom)] = self.atom_of.size, empty
            if draft.initial[atom]:
                initial = self.atom_of.size
            self._add_fact(atom)
        if can_be_empty:
            self._add_fact(NONE)
        self.facts_of.close()
        self.layers.push(max(layer, NONE))
        if layer == BASIC:
            self.initial.push(initial)

    @cython.cfunc
    def _add_fact(self, atom: cython.int) -> None:
        predicates = self.draft.predicates
        self.facts_of.items.push(self.atom_of.size)
        self.atom_of.push(atom)
        self.variable_of.push(self.facts_of.count)
        self.negative.push(atom == NONE)
        self.predicates.push(predicates[atom] if 0 <= atom < predicates.size else NONE)


@cython.cfunc
def _greedy_cover(groups: Lists, taken: Ints) -> Lists:
    """Disjoint parts of the groups, of two atoms or more, and with none that is already taken."""
    queue, chosen, free = BucketQueue(), Lists(), Ints()
    for group in range(groups.count):
        queue.push(-groups.length(group), group, group)
    while queue.size:
        expected, group = -queue.least_key(), queue.pop()
        free.clear()
        for atom in groups[group]:
            if not taken[atom]:
                free.push(atom)
        if free.size == expected:
            chosen.append(free)
            for atom in free:
                taken[atom] = True
        elif free.size > 1:
            queue.push(-free.size, group, group)
    return chosen


@cython.cfunc
def _atoms_that_stand_alone(draft: Draft) -> Ints:
    """An atom that is negated, or deleted while it may be false, needs a variable of its own."""
    operators, alone = draft.operators, Ints(draft.kept_atoms.size)
    preconditions, conditions = operators.preconditions, operators.conditions
    tested: Ints
    for tested in (draft.goal, draft.axiom_bodies.items, preconditions.items, conditions.items):
        for literal in tested:
            alone[atom_of(literal)] |= is_negated(literal)
    for operator in draft.meter.each(operators.count):
        for literal in operators.effects[operator]:
            if draft.kept_operators[operator] and is_negated(literal):
                if not preconditions.has(operator, opposite(literal)):
                    alone[atom_of(literal)] = True
    owners = operators.owners()
    for effect in draft.meter.each(owners.size):
        for literal in operators.conditional_effects[effect]:
            if is_negated(literal) and not conditions.has(effect, opposite(literal)):
                if not preconditions.has(owners[effect], opposite(literal)):
                    alone[atom_of(literal)] = True
    return alone


@cython.cfunc
def _can_be_empty(groups: Lists, draft: Draft) -> Ints:
    """Per group, whether it starts with no true atom, or an effect deletes one and adds none."""
    operators, group_of = draft.operators, Ints(draft.kept_atoms.size, NONE)
    can_be_empty = Ints(groups.count, True)
    for group in range(groups.count):
        for atom in groups[group]:
            group_of[atom] = group
            if draft.initial[atom]:
                can_be_empty[group] = False
    effects: Lists
    stays: Ints
    for effects, stays in (
        (operators.effects, draft.kept_operators),
        (operators.conditional_effects, draft.kept_conditionals),
    ):
        filled_by = Ints(groups.count, NONE)
        for index in draft.meter.each(effects.count):
            for literal in effects[index]:
                if group_of[atom_of(literal)] != NONE and not is_negated(literal):
                    filled_by[group_of[atom_of(literal)]] = index
            for literal in effects[index]:
                group = group_of[atom_of(literal)]
                if stays[index] and group != NONE and filled_by[group] != index:
                    can_be_empty[group] = True
    return can_be_empty


@cython.cclass
class Translator:
    draft: Draft
    source: Operators
    builder: OperatorsBuilder
    variables: VariableEncoding
    origins: Ints  # Per operator, its number in the draft.
    groups: Lists  # The mutex groups, over atoms.
    groups_of: Lists  # Per atom, the mutex groups that have it.
    needed_by: Ints  # Per mutex group, the last operator that was seen to require one of its atoms.
    required: Ints  # Per variable, the open operator's precondition on it, or NONE.
    overwritten: Ints  # Per variable, whether that operator is sure to give it a positive fact.
    certain: Ints  # Its unconditional effects, even those that change nothing.
    facts: Ints  # Room to sort a list of effects.
    numeric: NumericGrounder
    slot_of: dict[int, int]  # The new number of each slot that stays.
    terms: list[Term]  # The draft's expressions.
    expression_of: dict[int, int]  # The new number of each that is used.

    def __init__(self, draft: Draft, groups: Lists, numeric: NumericGrounder) -> None:
        self.draft, self.source, self.builder = draft, draft.operators, OperatorsBuilder()
        self.variables, self.origins = VariableEncoding(draft, groups), Ints()
        self.groups, self.groups_of = groups, groups.inverted(draft.kept_atoms.size, draft.meter)
        self.needed_by, self.certain, self.facts = Ints(groups.count, NONE), Ints(), Ints()
        self.required = Ints(self.variables.facts_of.count, NONE)
        self.overwritten = Ints(self.variables.facts_of.count)
        self.numeric, self.terms, self.expression_of = numeric, list(numeric.expressions), {}
        stored = [
            s
            for s in range(draft.kept_slots.size)
            if draft.kept_slots[s] and s not in numeric.tracked
        ]
        self.slot_of = {old: new for new, old in enumerate(stored + sorted(numeric.tracked))}

    def slot_names(self) -> list[Ground]:
        names = list(self.numeric.slots)
        return [names[slot] for slot in self.slot_of]

    def translate(self, names: Names, *, keep_idle: bool) -> GroundTask:
        """The operators' costs are still the draft's. An idle operator is one with no effect."""
        draft, variables = self.draft, self.variables
        for operator in draft.meter.each(self.source.count):
            if draft.kept_operators[operator] and not self._needs_mutex_atoms(operator):
                self._add_operator(operator, keep_idle)
        operators, bodies, heads, body = self.builder.build(), Lists(), Ints(), Ints()
        for axiom in draft.meter.each(draft.kept_axioms.size):
            head = variables.fact_of[draft.axiom_heads[axiom]]
            if draft.kept_axioms[axiom] and head != NONE:
                if self._translate_conditions(draft.axiom_bodies, axiom, body):
                    bodies.append(body)
                    heads.push(head)
        goal, mutex_groups = Ints(), Lists()
        for literal in draft.goal:
            if variables.fact_of[literal] != NONE:
                goal.push(variables.fact_of[literal])
        goal.sort_unique(0)
        for group in range(self.groups.count):
            for atom in self.groups[group]:
                mutex_groups.items.push(variables.fact_of[asserted(atom)])
            mutex_groups.close()
        return GroundTask(
            facts_of=variables.facts_of,
            variable_of=variables.variable_of,
            negative=variables.negative,
            predicates=variables.predicates,
            layers=variables.layers,
            initial=variables.initial,
            goal=goal,
            goal_reachable=not draft.kept_atoms[draft.never],
            operators=operators,
            axiom_bodies=bodies,
            axiom_heads=heads,
            numerics=self._numerics(operators, names.slots),
            mutex_groups=mutex_groups,
            scale=CostScale(),
            exact_costs=[],
            names=names,
        )

    @cython.cfunc
    def _needs_mutex_atoms(self, operator: cython.int) -> cython.bint:
        for literal in self.source.preconditions[operator]:
            if not is_negated(literal):
                atom = atom_of(literal)
                for group in self.groups_of[atom]:
                    if self.needed_by[group] == operator:
                        return True
                    self.needed_by[group] = operator
        return False

    @cython.cfunc
    def _add_operator(self, operator: cython.int, keep_idle: cython.bint) -> None:
        builder, variable_of = self.builder, self.variables.variable_of
        self._translate_conditions(self.source.preconditions, operator, builder.preconditions)
        self._translate_effects(self.source.effects, operator, self.certain)
        for fact in builder.preconditions:
            self.required[variable_of[fact]] = fact
        for fact in self.certain:
            self.overwritten[variable_of[fact]] = not self.variables.negative[fact]
            if self.required[variable_of[fact]] != fact:
                builder.effects.push(fact)
        for effect in self.source.conditionals[operator]:
            self.draft.meter.spend_on_item()
            if self.draft.kept_conditionals[effect]:
                self._add_conditional(effect)
        for fact in builder.preconditions:
            self.required[variable_of[fact]] = NONE
        for fact in self.certain:
            self.overwritten[variable_of[fact]] = False
        if builder.is_idle() and not keep_idle:
            builder.discard()
        else:
            builder.close(self.source.costs[operator])
            self.origins.push(operator)

    @cython.cfunc
    def _add_conditional(self, effect: cython.int) -> None:
        source, builder = self.source, self.builder
        self._translate_effects(source.conditional_effects, effect, builder.conditional_effects)
        for assignment in self.draft.meter.each(source.assignment_count(effect)):
            kind, value = (
                source.kind_of(effect, assignment),
                source.expression_of(effect, assignment),
            )
            slot: cython.int = self.slot_of.get(source.slot_of(effect, assignment), NONE)
            # An assignment to a slot that is gone stays only if its value may be undefined.
            if slot != NONE or kind == CHARGE or isinstance(self.terms[value], (Linear, Operation)):
                builder.assign(kind, slot, self._expression(value))
        has_changes: cython.bint = builder.conditional_effects.size + builder.assignments.size > 0
        if has_changes and self._translate_conditions(
            source.conditions, effect, builder.conditions
        ):
            builder.close_conditional()
        else:
            builder.discard_conditional()

    @cython.cfunc
    def _translate_conditions(self, lists: Lists, index: cython.int, target: Ints) -> cython.bint:
        """Leaves out what the open operator requires. False if they cannot all hold."""
        variable_of = self.variables.variable_of
        target.clear()
        for literal in lists[index]:
            fact = self.variables.fact_of[literal]
            if fact != NONE and self.required[variable_of[fact]] != fact:
                if self.required[variable_of[fact]] != NONE:
                    return False
                target.push(fact)
        target.sort()
        for i in range(1, target.size):
            if variable_of[target[i]] == variable_of[target[i - 1]]:
                return False
        return True

    @cython.cfunc
    def _translate_effects(self, lists: Lists, index: cython.int, target: Ints) -> None:
        """Leaves out the facts that always lose. A negative fact is the last of its variable."""
        variable_of = self.variables.variable_of
        self.facts.clear()
        for literal in lists[index]:
            fact = self.variables.fact_of[literal]
            if fact != NONE and not self.overwritten[variable_of[fact]]:
                self.facts.push(fact)
        self.facts.sort()
        target.clear()
        for fact in self.facts:
            if not target.size or variable_of[fact] != variable_of[target.last()]:
                target.push(fact)

    @cython.cfunc
    def _expression(self, old: cython.int) -> cython.int:
        return self.expression_of.setdefault(old, len(self.expression_of))

    @cython.cfunc
    def _numerics(self, operators: Operators, slots: list[Ground]) -> Numerics:
        numeric, facts, compared, signs = self.numeric, Ints(), Ints(), Ints()
        for (expression, allowed), atom in numeric.comparisons.items():
            if self.draft.kept_atoms[atom]:
                facts.push(self.variables.fact_of[asserted(atom)])
                compared.push(self._expression(expression))
                signs.push(allowed)
        assigned = Ints(len(self.expression_of))
        for effect in range(operators.assignments.count):
            for assignment in range(operators.assignment_count(effect)):
                if operators.slot_of(effect, assignment) != NONE:
                    assigned[operators.expression_of(effect, assignment)] = True
        initial = [numeric.initial_value(slot) for slot in slots]
        integral = not [value for value in initial if value and value.denominator > 1]
        used, expressions = list(self.expression_of), []
        for number in self.draft.meter.each(len(used)):
            expressions.append(renumbered(self.terms[used[number]], self.slot_of))
            if integral and assigned[number]:
                integral = is_integral(expressions[number])
        if numeric.final:
            expressions.append(renumbered(numeric.final, self.slot_of))
        return Numerics(
            slot_count=len(slots) - len(numeric.tracked),
            initial=initial,
            integral=integral,
            expressions=expressions,
            comparison_facts=facts,
            comparison_expressions=compared,
            comparison_signs=signs,
            final=len(used) if numeric.final else NONE,
            big_numbers=[],
            handles={},
        )
