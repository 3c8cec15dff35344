"""What operators do: a state that can be loaded from packed words, tested and stepped from."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, Longs
from planner.containers.meter import Meter
from planner.containers.tables import LOW_BITS
from planner.grounding.task import ASSIGN, INCREASE, PLUS, GroundTask, Operators
from planner.states.arithmetic import Calculator
from planner.states.axioms import AxiomEvaluator
from planner.states.layout import Layout
from planner.states.successors import SuccessorTree


@cython.final
@cython.cclass
class Space:
    """What all searches of a task share. It never changes, so threads need no lock."""

    task: GroundTask
    layout: Layout
    tree: SuccessorTree

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.layout, self.tree = task, Layout(task), SuccessorTree(task, meter)


@cython.final
@cython.cclass
class State:
    """A cursor on the state space, at first on the initial state.

    Loading unpacks only the variables that differ from the state before. `apply` leaves the
    cursor where it is, and packs the successor into `child`.
    """

    task: GroundTask
    operators: Operators
    layout: Layout
    tree: SuccessorTree
    meter: Meter
    initial: Ints  # Packed, as are the next two.
    words: Ints
    child: Ints
    values: Ints  # Per variable, its fact.
    holds: Ints  # A flag per fact.
    numbers: Longs  # Numerator and denominator of each slot.
    # Set by the search, for heuristics that depend on the path: its numbers for this state and
    # for the one from which it came, or NONE.
    node: cython.int
    parent: cython.int

    has_axioms: cython.bint
    has_numbers: cython.bint
    has_conditionals: cython.bint
    axioms: AxiomEvaluator
    calculator: Calculator
    new_numbers: Longs
    assigned: Ints  # Per slot, the kind of assignment made to `new_numbers`, or NONE.
    firing: Ints
    stack: Ints

    def __init__(self, space: Space, meter: Meter) -> None:
        self.task = task = space.task
        self.operators, self.layout, self.tree = task.operators, space.layout, space.tree
        self.meter = meter
        self.node, self.parent = 0, NONE
        self.has_axioms = max(task.layers.tolist(), default=NONE) != NONE
        self.has_numbers = task.numerics.expressions.count > 0
        self.has_conditionals = task.operators.conditions.count > 0
        if self.has_axioms:
            self.axioms = AxiomEvaluator(task)
        slots = task.numerics.slot_count
        self.calculator = Calculator(task.numerics)
        self.numbers, self.new_numbers = Longs(2 * slots), Longs(2 * slots)
        self.assigned, self.firing, self.stack = Ints(slots, NONE), Ints(), Ints(1)

        width = self.layout.width
        self.initial, self.words, self.child = Ints(width), Ints(width), Ints(width)
        self.values, self.holds = Ints(task.variable_count), Ints(task.fact_count)
        for variable in range(task.variable_count):
            self.values.data[variable] = task.first_fact.data[variable]
            self.holds.data[task.first_fact.data[variable]] = True
        for variable in range(task.basic_count):
            self._set(task.initial.data[variable])
        for slot in range(slots):
            self._pack_number(slot, task.numerics.initial.data)
        self.initial.assign(self.child)
        meter.spend(4 * cython.cast(cython.longlong, task.fact_count))
        self.reset()

    @cython.ccall
    @cython.nogil
    def reset(self) -> None:
        self.load(self.initial.data, 0)

    @cython.ccall
    @cython.nogil
    def step(self, operator: cython.int) -> None:
        """Moves on to the successor by an applicable operator."""
        self.apply(operator)
        self.load(self.child.data, 0)

    @cython.ccall
    @cython.nogil
    def cost_of_plan(self, plan: Ints) -> cython.longlong:
        """Follows the plan from the initial state, and stays at its end."""
        self.reset()
        total: cython.longlong = 0
        for i in range(plan.size):
            total += self.cost(plan.data[i])
            self.step(plan.data[i])
        return total

    @cython.cfunc
    @cython.nogil
    def load(self, source: cython.p_int, start: cython.int) -> None:
        words, values, holds = self.words.data, self.values.data, self.holds.data
        work = 4 + (self.layout.width >> 1)
        for word in range(self.layout.fact_words):
            new = source[start + word]
            differing = words[word] ^ new
            words[word] = new
            while differing:
                fact = self._lowest_changed(word, new, differing)
                variable = self.task.variable_of.data[fact]
                holds[values[variable]] = False
                holds[fact] = True
                values[variable] = fact
                differing &= self.layout.kept.data[fact]
                work += 3
        self.meter.spend(work)
        if self.has_numbers:
            self._load_numbers(source, start)
        if self.has_axioms:
            self.axioms.derive(values, holds, self.meter)

    @cython.cfunc
    @cython.nogil
    def _lowest_changed(
        self, word: cython.int, new: cython.int, differing: cython.int
    ) -> cython.int:
        """The fact that `new` gives to the variable at the lowest differing bit."""
        variable = self.layout.variable_at.data[37 * word + (differing & -differing) % 37]
        first = self.task.first_fact.data[variable]
        return first + ((new & ~self.layout.kept.data[first]) >> self.layout.shifts.data[variable])

    @cython.cfunc
    @cython.nogil
    def find_gained(self, gained: Ints) -> None:
        """Fills `gained` with the basic facts that hold in `child` and not here."""
        gained.size = 0
        for word in range(self.layout.fact_words):
            differing = self.words.data[word] ^ self.child.data[word]
            while differing:
                fact = self._lowest_changed(word, self.child.data[word], differing)
                gained.push(fact)
                differing &= self.layout.kept.data[fact]

    @cython.cfunc
    @cython.nogil
    def all_hold(self, facts: Lists, index: cython.int) -> cython.bint:
        for i in range(facts.starts.data[index], facts.starts.data[index + 1]):
            if not self.holds.data[facts.items.data[i]]:
                return False
        return True

    @cython.ccall
    @cython.nogil
    def is_goal(self) -> cython.bint:
        for i in range(self.task.goal.size):
            if not self.holds.data[self.task.goal.data[i]]:
                return False
        return True

    @cython.ccall
    @cython.nogil
    def is_applicable(self, operator: cython.int) -> cython.bint:
        if not self.all_hold(self.operators.preconditions, operator):
            return False
        return not self.has_numbers or self.apply(operator)

    @cython.ccall
    @cython.nogil
    def find_applicable(self, found: Ints) -> None:
        """Fills `found`, in no particular order. Sorted, it is in the domain's order."""
        found.size = 0
        self.meter.spend(self.tree.collect(self.values.data, self.holds.data, self.stack, found))
        if self.has_numbers:
            kept: cython.int = 0
            for i in range(found.size):
                found.data[kept] = found.data[i]
                kept += self.apply(found.data[i])
            found.size = kept

    @cython.ccall
    @cython.nogil
    def cost(self, operator: cython.int) -> cython.longlong:
        cost = self.operators.costs.data[operator]
        if self.has_conditionals:
            first, extra = (
                self.operators.first_conditional.data,
                self.operators.conditional_costs.data,
            )
            for effect in range(first[operator], first[operator + 1]):
                if extra[effect] and self.all_hold(self.operators.conditions, effect):
                    cost += 0 if cost >> 60 else extra[effect]  # Searches refuse a cost that high.
        return cost

    @cython.ccall
    @cython.nogil
    def apply(self, operator: cython.int) -> cython.bint:
        """Packs the successor into `child`. False if a numeric effect is undefined."""
        child, words = self.child.data, self.words.data
        for word in range(self.layout.width):
            child[word] = words[word]
        starts, effects = self.operators.effects.starts.data, self.operators.effects.items.data
        for i in range(starts[operator], starts[operator + 1]):
            self._set(effects[i])
        return not self.has_conditionals or self._apply_conditionals(operator)

    @cython.cfunc
    @cython.nogil
    def _set(self, fact: cython.int) -> None:
        child, word = self.child.data, self.layout.word_of.data[fact]
        child[word] = child[word] & self.layout.kept.data[fact] | self.layout.bits.data[fact]

    @cython.cfunc
    @cython.nogil
    def _apply_conditionals(self, operator: cython.int) -> cython.bint:
        first = self.operators.first_conditional.data
        starts = self.operators.conditional_effects.starts.data
        effects = self.operators.conditional_effects.items.data
        self.firing.size = 0
        for effect in range(first[operator], first[operator + 1]):
            if self.all_hold(self.operators.conditions, effect):
                self.firing.push(effect)
                for i in range(starts[effect], starts[effect + 1]):
                    self._set(effects[i])
        for j in range(self.firing.size):  # Adds go in again, since they win over deletes.
            for i in range(starts[self.firing.data[j]], starts[self.firing.data[j] + 1]):
                if not self.task.negative.data[effects[i]]:
                    self._set(effects[i])
        self.meter.spend(2 * (first[operator + 1] - first[operator]) + 10 * self.firing.size)
        return not self.has_numbers or self._apply_assignments()

    @cython.cfunc
    @cython.nogil
    def _apply_assignments(self) -> cython.bint:
        starts, triples = (
            self.operators.assignments.starts.data,
            self.operators.assignments.items.data,
        )
        defined: cython.bint = True
        for j in range(self.firing.size):
            for i in range(starts[self.firing.data[j]], starts[self.firing.data[j] + 1], 3):
                defined = defined and self._assign(triples[i], triples[i + 1], triples[i + 2])
        for j in range(self.firing.size):
            for i in range(starts[self.firing.data[j]], starts[self.firing.data[j] + 1], 3):
                slot = triples[i + 1]
                if slot != NONE and self.assigned.data[slot] != NONE:
                    self.assigned.data[slot] = NONE
                    self._pack_number(slot, self.new_numbers.data)
        return defined

    @cython.cfunc
    @cython.nogil
    def _assign(self, kind: cython.int, slot: cython.int, expression: cython.int) -> cython.bint:
        self.meter.spend(25)
        if not self.calculator.evaluate(expression, self.numbers.data):
            return False
        if slot == NONE:
            return True
        new, earlier = self.new_numbers.data, self.assigned.data[slot]
        if earlier != NONE and (earlier != kind or kind != INCREASE):
            return (
                earlier == kind == ASSIGN
                and new[2 * slot] == self.calculator.numerator
                and new[2 * slot + 1] == self.calculator.denominator
            )
        if kind == INCREASE:
            base = self.numbers.data if earlier == NONE else new
            if not base[2 * slot + 1]:
                return False
            self.calculator.combine(PLUS, base[2 * slot], base[2 * slot + 1])
        new[2 * slot], new[2 * slot + 1] = self.calculator.numerator, self.calculator.denominator
        self.assigned.data[slot] = kind
        return True

    @cython.cfunc
    @cython.nogil
    def _pack_number(self, slot: cython.int, numbers: cython.p_longlong) -> None:
        child, word = self.child.data, self.layout.fact_words + slot * self.layout.slot_words
        for part in range(self.layout.slot_words >> 1):
            child[word + 2 * part] = numbers[2 * slot + part] & LOW_BITS
            child[word + 2 * part + 1] = numbers[2 * slot + part] >> 31
        if not numbers[2 * slot + 1]:
            child[word] = -1

    @cython.cfunc
    @cython.nogil
    def _load_numbers(self, source: cython.p_int, start: cython.int) -> None:
        words, numbers = self.words.data, self.numbers.data
        for word in range(self.layout.fact_words, self.layout.width):
            words[word] = source[start + word]
        for slot in range(self.task.numerics.slot_count):
            word = self.layout.fact_words + slot * self.layout.slot_words
            numbers[2 * slot + 1] = 1
            for part in range(self.layout.slot_words >> 1):
                high: cython.longlong = words[word + 2 * part + 1]
                numbers[2 * slot + part] = high * LOW_BITS + high + words[word + 2 * part]
            if words[word] == -1:
                numbers[2 * slot] = numbers[2 * slot + 1] = 0
        for i in range(self.task.numerics.comparison_facts.size):
            fact = self.task.numerics.comparison_facts.data[i]
            expression = self.task.numerics.comparison_expressions.data[i]
            true: cython.bint = self.calculator.evaluate(expression, numbers) and (
                self.calculator.sign() & self.task.numerics.comparison_signs.data[i] != 0
            )
            self.holds.data[fact], self.holds.data[fact + 1] = true, not true
            self.values.data[self.task.variable_of.data[fact]] = fact + (not true)
        self.meter.spend(20 * self.task.numerics.comparison_facts.size)
