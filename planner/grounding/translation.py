"""Turns a pruned draft over atoms into the ground task over variables."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.ground_task.task import CHARGE, GroundTask
from planner.ground_task.terms import Linear, Operation, is_integral, renumbered
from planner.grounding.draft import BASIC, Draft
from planner.grounding.mutex_groups import choose_variables
from planner.grounding.numeric import NumericGrounder
from planner.grounding.pruning import Pruning

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.ground_task.terms import Term
    from planner.model.task import Ground


@cython.final
@cython.cclass
class Translator:
    draft: Draft
    pruning: Pruning
    task: GroundTask
    fact_of: Ints  # Per literal; NONE if its atom is gone.
    atom_of: Ints  # Per fact; NONE for negative ones.
    origins: Ints  # Per operator, its number in the draft.
    groups_of: Lists  # Per atom, its mutex groups.
    # Per mutex group and variable: valid if the stamp is that of the operator at hand.
    group_stamps: Ints
    stamps: Ints
    required: Ints  # The precondition on the variable, or NONE.
    added: Ints  # Whether an unconditional effect gives it a positive fact.
    numeric: NumericGrounder
    slot_names: list[Ground]
    slot_of: dict[int, int]  # By its number in the draft, for each slot that stays.
    draft_terms: list[Term]
    expression_of: Ints  # Per expression of the draft; NONE until something uses it.

    def __init__(self, pruning: Pruning, groups: Lists, numeric: NumericGrounder) -> None:
        self.draft, self.pruning, self.task = pruning.draft, pruning, GroundTask()
        self.fact_of, self.atom_of = Ints(pruning.reached.size, NONE), Ints()
        self.origins, self.numeric = Ints(), numeric
        self.draft_terms = list(numeric.expressions)
        self.expression_of = Ints(len(self.draft_terms), NONE)
        self._add_slots()
        self.groups_of = groups.inverted(pruning.atoms.size, pruning.meter)
        self.group_stamps = Ints(groups.count, NONE)
        self._add_variables(choose_variables(groups, pruning))
        count = self.task.variable_count
        self.stamps, self.required, self.added = Ints(count, NONE), Ints(count), Ints(count)
        self.task.predicates = Ints(self.atom_of.size, NONE)
        for fact in range(self.atom_of.size):
            if 0 <= self.atom_of[fact] < self.draft.predicates.size:
                self.task.predicates[fact] = self.draft.predicates[self.atom_of[fact]]
        for group in range(groups.count):
            for i in range(groups.starts[group], groups.starts[group + 1]):
                self.task.mutex_groups.items.push(self.fact_of[2 * groups.items[i]])
            self.task.mutex_groups.close()

    @cython.cfunc
    def _add_slots(self) -> None:
        numeric, numerics, names = self.numeric, self.task.numerics, list(self.numeric.slots)
        relevant = [slot for slot in range(len(names)) if self.pruning.slots[slot]]
        kept = [slot for slot in relevant if slot not in numeric.tracked]
        numerics.slot_count = len(kept)
        kept += sorted(numeric.tracked)
        self.slot_of = {slot: number for number, slot in enumerate(kept)}
        self.slot_names = [names[slot] for slot in kept]
        numerics.initial = [numeric.initial_value(name) for name in self.slot_names]
        numerics.integral = not [n for n in numerics.initial if n and n.denominator > 1]

    @cython.cfunc
    def _expression(self, old: cython.int) -> cython.int:
        if self.expression_of[old] == NONE:
            self.expression_of[old] = len(self.task.numerics.expressions)
            self.task.numerics.expressions.append(renumbered(self.draft_terms[old], self.slot_of))
            self.pruning.meter.spend(200)
        return self.expression_of[old]

    @cython.cfunc
    def _add_variables(self, variables: Lists) -> None:
        draft, kept = self.draft, self.pruning.atoms
        can_empty = self._can_be_emptied(variables)
        for variable in range(variables.count):
            start, stop = variables.starts[variable], variables.starts[variable + 1]
            self._add_variable(variables.items.data, start, stop, can_empty[variable] > 0)
        single = Ints(1)
        for derived in range(2):
            self.task.basic_count = self.task.variable_count
            for atom in range(kept.size):
                if kept[atom] and self.fact_of[2 * atom] == NONE:
                    if (draft.layers[atom] != BASIC) == derived:
                        single[0] = atom
                        self._add_variable(single.data, 0, 1, True)

    @cython.cfunc
    def _can_be_emptied(self, variables: Lists) -> Ints:
        """Per variable, whether a state may have none of its atoms."""
        operators = self.draft.operators
        variable_of = Ints(self.draft.layers.size, NONE)
        can_empty, filled = Ints(variables.count, 1), Ints(variables.count, NONE)
        for variable in range(variables.count):
            for i in range(variables.starts[variable], variables.starts[variable + 1]):
                variable_of[variables.items[i]] = variable
                if self.draft.initial[variables.items[i]]:
                    can_empty[variable] = False
        for conditional in range(2):
            effects: Lists = operators.conditional_effects if conditional else operators.effects
            live: Ints = self.pruning.conditionals if conditional else self.pruning.operators
            filled.fill(NONE)
            for index in range(effects.count):
                for deletes in range(2 * live[index]):
                    for i in range(effects.starts[index], effects.starts[index + 1]):
                        variable = variable_of[effects.items[i] >> 1]
                        if variable != NONE and effects.items[i] & 1 == deletes:
                            if not deletes:
                                filled[variable] = index
                            elif filled[variable] != index:
                                can_empty[variable] = True
                self.pruning.meter.spend(20)
        return can_empty

    @cython.cfunc
    def _add_variable(
        self, atoms: cython.p_int, start: cython.int, stop: cython.int, negative: cython.bint
    ) -> None:
        task, layer = self.task, self.draft.layers[atoms[start]]
        initial = empty = task.fact_count + stop - start
        for i in range(start, stop):
            self.fact_of[2 * atoms[i]] = self.atom_of.size
            self.fact_of[2 * atoms[i] + 1] = empty if negative else NONE
            if self.draft.initial[atoms[i]]:
                initial = self.atom_of.size
            self.atom_of.push(atoms[i])
        task.add_variable(stop - start, negative, max(layer, NONE))
        self.atom_of.resize(task.fact_count, NONE)
        if layer == BASIC:
            task.initial.push(initial)

    def translate(self, keep_all_plans: bool) -> GroundTask:
        """The operators' costs are still the numeric grounder's numbers for them."""
        draft, task, numeric = self.draft, self.task, self.numeric
        for operator in range(draft.operators.count):
            if self.pruning.operators[operator] and not self._needs_mutex_atoms(operator):
                self._add_operator(operator, keep_all_plans)
            self.pruning.meter.spend(80)
        for axiom in range(draft.axiom_heads.size):
            head = self.fact_of[draft.axiom_heads[axiom]]
            if self.pruning.axioms[axiom] and head != NONE:
                if self._add_conditions(draft.axiom_bodies, axiom, task.axiom_bodies.items, NONE):
                    task.axiom_bodies.close()
                    task.axiom_heads.push(head)
            self.pruning.meter.spend(30)
        for i in range(draft.goal.size):
            if self.fact_of[draft.goal[i]] != NONE:
                task.goal.push(self.fact_of[draft.goal[i]])
        task.goal.sort_unique(0)
        task.goal_reachable = not self.pruning.atoms[draft.never]
        for (expression, signs), atom in numeric.comparisons.items():
            if self.fact_of[2 * atom] != NONE:
                task.numerics.comparison_facts.push(self.fact_of[2 * atom])
                task.numerics.comparison_expressions.push(self._expression(expression))
                task.numerics.comparison_signs.push(signs)
        if numeric.final:
            task.numerics.final = len(task.numerics.expressions)
            task.numerics.expressions.append(renumbered(numeric.final, self.slot_of))
        self._check_integral()
        return task

    @cython.cfunc
    def _needs_mutex_atoms(self, operator: cython.int) -> cython.bint:
        preconditions, groups = self.draft.operators.preconditions, self.groups_of
        for i in range(preconditions.starts[operator], preconditions.starts[operator + 1]):
            atom = preconditions.items[i] >> 1
            if not preconditions.items[i] & 1:
                for j in range(groups.starts[atom], groups.starts[atom + 1]):
                    if self.group_stamps[groups.items[j]] == operator:
                        return True
                    self.group_stamps[groups.items[j]] = operator
        return False

    @cython.cfunc
    def _touch(self, fact: cython.int, operator: cython.int) -> cython.int:
        variable = self.task.variable_of[fact]
        if self.stamps[variable] != operator:
            self.stamps[variable] = operator
            self.required[variable], self.added[variable] = NONE, False
        return variable

    @cython.cfunc
    def _add_operator(self, operator: cython.int, keep_idle: cython.bint) -> None:
        source, target = self.draft.operators, self.task.operators
        preconditions, effects = target.preconditions.items, target.effects.items
        first_precondition, first_effect = preconditions.size, effects.size
        self._add_conditions(source.preconditions, operator, preconditions, NONE)
        for i in range(first_precondition, preconditions.size):
            self.required[self._touch(preconditions[i], operator)] = preconditions[i]
        self._add_effects(source.effects, operator, effects, operator)
        kept = first_effect
        for i in range(first_effect, effects.size):
            fact = effects[i]
            variable = self._touch(fact, operator)
            self.added[variable] = not self.task.negative[fact]
            if self.required[variable] != fact:
                effects[kept] = fact
                kept += 1
        effects.size = kept
        first, first_conditional = source.first_conditional.data, target.conditions.count
        for conditional in range(first[operator], first[operator + 1]):
            if self.pruning.conditionals[conditional]:
                self._add_conditional(conditional, operator)
        if keep_idle or kept > first_effect or target.conditions.count > first_conditional:
            target.close(source.costs[operator])
            self.origins.push(operator)
        else:
            target.discard()

    @cython.cfunc
    def _add_conditional(self, conditional: cython.int, operator: cython.int) -> None:
        source, target = self.draft.operators, self.task.operators
        effects, triples = target.conditional_effects.items, target.assignments.items
        first_effect, first_triple = effects.size, triples.size
        self._add_effects(source.conditional_effects, conditional, effects, operator)
        self._add_assignments(source.assignments, conditional, triples)
        if effects.size > first_effect or triples.size > first_triple:
            if self._add_conditions(
                source.conditions, conditional, target.conditions.items, operator
            ):
                target.close_conditional()
            else:
                effects.size, triples.size = first_effect, first_triple
        self.pruning.meter.spend(40)

    @cython.cfunc
    def _add_assignments(self, lists: Lists, index: cython.int, target: Ints) -> None:
        """One to a slot that is gone stays only if its value may be undefined."""
        cells = lists.items.data
        for i in range(lists.starts[index], lists.starts[index + 1], 3):
            slot: cython.int = self.slot_of.get(cells[i + 1], NONE)
            varies = isinstance(self.draft_terms[cells[i + 2]], (Linear, Operation))
            if slot != NONE or cells[i] == CHARGE or varies:
                target.push(cells[i])
                target.push(slot)
                target.push(self._expression(cells[i + 2]))

    @cython.cfunc
    def _add_conditions(
        self, lists: Lists, index: cython.int, target: Ints, operator: cython.int
    ) -> cython.bint:
        """Leaves out what the operator, if any, requires. Adds nothing if they cannot all hold."""
        start, variable_of = target.size, self.task.variable_of.data
        possible: cython.bint = True
        for i in range(lists.starts[index], lists.starts[index + 1]):
            fact = self.fact_of[lists.items[i]]
            if fact != NONE:
                known = NONE if operator == NONE else self.required[self._touch(fact, operator)]
                if known == NONE:
                    target.push(fact)
                elif known != fact:
                    possible = False
        target.sort_range(start, target.size)
        for i in range(start + 1, target.size):
            if variable_of[target[i]] == variable_of[target[i - 1]]:
                possible = False
        if not possible:
            target.size = start
        return possible

    @cython.cfunc
    def _add_effects(
        self, lists: Lists, index: cython.int, target: Ints, operator: cython.int
    ) -> None:
        """Leaves out the facts that always lose."""
        start, variable_of = target.size, self.task.variable_of.data
        for i in range(lists.starts[index], lists.starts[index + 1]):
            fact = self.fact_of[lists.items[i]]
            if fact != NONE and not self.added[self._touch(fact, operator)]:
                target.push(fact)
        target.sort_range(start, target.size)
        kept = start
        for i in range(start, target.size):
            if kept == start or variable_of[target[i]] != variable_of[target[kept - 1]]:
                target[kept] = target[i]
                kept += 1
        target.size = kept

    @cython.cfunc
    def _check_integral(self) -> None:
        numerics, triples = self.task.numerics, self.task.operators.assignments.items
        checked = Ints(len(numerics.expressions))
        for i in range(0, triples.size, 3):
            expression = triples[i + 2]
            if numerics.integral and triples[i + 1] != NONE and not checked[expression]:
                checked[expression] = True
                numerics.integral = is_integral(numerics.expressions[expression])
