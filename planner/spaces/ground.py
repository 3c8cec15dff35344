"""What operators do: a state that can be loaded from packed words, tested and stepped from."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask, Operators
from planner.model.formulas import MOST_BITS
from planner.spaces.axioms import AxiomEvaluator
from planner.spaces.layout import Layout
from planner.spaces.numbers import Numbers, NumericTables
from planner.spaces.successor_generator import SuccessorGenerator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.model.formulas import Number

# The final cost where the metric is undefined, which puts a plan after all that have a value.
NO_VALUE = 1 << (4 * MOST_BITS)


@cython.final
@cython.cclass
class Space:
    """What all searches of a task share. Threads need no lock for it.

    If it `tracks`, states also hold the tallies that the final cost reads.
    """

    task: GroundTask
    layout: Layout
    tree: SuccessorGenerator
    tables: NumericTables

    def __init__(self, task: GroundTask, meter: Meter, tracks: bool = False) -> None:
        self.task, self.layout, self.tree = (
            task,
            Layout(task, tracks),
            SuccessorGenerator(task, meter),
        )
        self.tables = NumericTables(task, meter)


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
    tree: SuccessorGenerator
    meter: Meter
    initial: Ints  # Packed, as are the next two.
    words: Ints
    child: Ints
    values: Ints  # Per variable, its fact.
    holds: Ints  # A flag per fact.
    numbers: Numbers
    # Set by the search, for heuristics that depend on the path: its numbers for this state and
    # for the one from which it came, or NONE.
    node: cython.int
    parent: cython.int

    has_axioms: cython.bint
    has_numbers: cython.bint
    has_conditionals: cython.bint
    axioms: AxiomEvaluator
    charges: Ints  # The expressions of the last cost that was worked out.
    firing: Ints
    stack: Ints

    def __init__(self, space: Space, meter: Meter) -> None:
        self.task = task = space.task
        self.operators, self.layout, self.tree = task.operators, space.layout, space.tree
        self.meter = meter
        self.node, self.parent = 0, NONE
        self.has_axioms = max(task.layers.tolist(), default=NONE) != NONE
        self.has_numbers = bool(task.numerics.expressions or task.numerics.initial)
        self.has_conditionals = task.operators.conditions.count > 0
        if self.has_axioms:
            self.axioms = AxiomEvaluator(task)
        self.numbers = Numbers(task, space.layout, space.tables, meter)
        self.charges, self.firing, self.stack = Ints(), Ints(), Ints(1)

        width = self.layout.width
        self.initial, self.words, self.child = Ints(width), Ints(width), Ints(width)
        self.values, self.holds = Ints(task.variable_count), Ints(task.fact_count)
        for variable in range(task.variable_count):
            self.values[variable] = task.first_fact[variable]
            self.holds[task.first_fact[variable]] = True
        for variable in range(task.basic_count):
            self._set(task.initial[variable])
        self.numbers.start(self.child, self.words)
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
        """Its search cost. Follows the plan from the initial state, and stays at its end."""
        self.reset()
        total: cython.longlong = 0
        for i in range(plan.size):
            total += self.cost(plan[i])
            self.step(plan[i])
        return total

    @cython.ccall
    def exact_cost_of_steps(self, plan: Ints) -> Number:
        """Follows the plan from the initial state, and stays at its end."""
        self.reset()
        total: Number = 0
        for i in range(plan.size):
            total += self.exact_cost(plan[i])
            self.step(plan[i])
        return total

    @cython.ccall
    def exact_cost_of_plan(self, plan: Ints) -> Number:
        """The space must track the tallies, as it must for the final cost."""
        if self.task.scale.exact:
            return self.cost_of_plan(plan)
        return self.exact_cost_of_steps(plan) + self.exact_final_cost() + self.task.scale.credit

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
                variable = self.task.variable_of[fact]
                holds[values[variable]] = False
                holds[fact] = True
                values[variable] = fact
                differing &= self.layout.kept[fact]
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
        variable = self.layout.variable_at[37 * word + (differing & -differing) % 37]
        first = self.task.first_fact[variable]
        return first + ((new & ~self.layout.kept[first]) >> self.layout.shifts[variable])

    @cython.cfunc
    @cython.nogil
    def find_gained(self, gained: Ints) -> None:
        """Fills `gained` with the basic facts that hold in `child` and not here."""
        gained.clear()
        for word in range(self.layout.fact_words):
            differing = self.words[word] ^ self.child[word]
            while differing:
                fact = self._lowest_changed(word, self.child[word], differing)
                gained.push(fact)
                differing &= self.layout.kept[fact]

    @cython.cfunc
    @cython.nogil
    def all_hold(self, facts: Lists, index: cython.int) -> cython.bint:
        for i in range(facts.starts[index], facts.starts[index + 1]):
            if not self.holds[facts.items[i]]:
                return False
        return True

    @cython.ccall
    @cython.nogil
    def is_goal(self) -> cython.bint:
        for i in range(self.task.goal.size):
            if not self.holds[self.task.goal[i]]:
                return False
        return True

    @cython.ccall
    @cython.nogil
    def is_applicable(self, operator: cython.int) -> cython.bint:
        if not self.all_hold(self.operators.preconditions, operator):
            return False
        return self._is_defined(operator)

    @cython.cfunc
    @cython.nogil
    def _is_defined(self, operator: cython.int) -> cython.bint:
        return not self.numbers.tables.may_fail[operator] or self.apply(operator)

    @cython.ccall
    @cython.nogil
    def find_applicable(self, found: Ints) -> None:
        """Fills `found`, in no particular order. Sorted, it is in the domain's order."""
        found.clear()
        self.meter.spend(self.tree.collect(self.values.data, self.holds.data, self.stack, found))
        if self.has_numbers:
            kept: cython.int = 0
            for i in range(found.size):
                found[kept] = found[i]
                kept += self._is_defined(found[i])
            found.size = kept

    @cython.ccall
    @cython.nogil
    def cost(self, operator: cython.int) -> cython.longlong:
        """The search cost of an applicable operator."""
        if self.has_numbers and self.numbers.tables.charged[operator]:
            return max(self.signed_cost(operator), 0)
        return self.operators.costs[operator]

    @cython.cfunc
    @cython.nogil
    def signed_cost(self, operator: cython.int) -> cython.longlong:
        """The exact cost rounded down, even if that is negative."""
        if not self.numbers.tables.charged[operator]:
            return self.operators.costs[operator]
        self._find_charges(operator)
        return self.numbers.rounded_sum(self.charges)

    @cython.ccall
    def exact_cost(self, operator: cython.int) -> Number:
        self.meter.spend(50)
        if self.numbers.tables.charged[operator]:
            self._find_charges(operator)
            return self.numbers.scaled_sum(self.charges) or 0
        if self.task.exact_costs:
            return self.task.exact_costs[operator]
        return self.operators.costs[operator]

    @cython.cfunc
    @cython.nogil
    def _find_charges(self, operator: cython.int) -> None:
        first = self.operators.first_conditional.data
        self.charges.clear()
        for effect in range(first[operator], first[operator + 1]):
            if self.all_hold(self.operators.conditions, effect):
                self.numbers.add_charges(effect, self.charges)

    @cython.cfunc
    @cython.nogil
    def final_cost(self) -> cython.longlong:
        """What a plan that ended here would have added to its exact cost, rounded down."""
        self._find_final_charge()
        return self.numbers.rounded_sum(self.charges) if self.charges.size else 0

    @cython.ccall
    def exact_final_cost(self) -> Number:
        self._find_final_charge()
        cost = self.numbers.scaled_sum(self.charges) if self.charges.size else 0
        return NO_VALUE if cost is None else cost

    @cython.cfunc
    @cython.nogil
    def _find_final_charge(self) -> None:
        self.charges.clear()
        if self.task.numerics.final != NONE:
            self.charges.push(self.task.numerics.final)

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
        child, word = self.child.data, self.layout.word_of[fact]
        child[word] = child[word] & self.layout.kept[fact] | self.layout.bits[fact]

    @cython.cfunc
    @cython.nogil
    def _apply_conditionals(self, operator: cython.int) -> cython.bint:
        first = self.operators.first_conditional.data
        starts = self.operators.conditional_effects.starts.data
        effects = self.operators.conditional_effects.items.data
        self.firing.clear()
        for effect in range(first[operator], first[operator + 1]):
            if self.all_hold(self.operators.conditions, effect):
                self.firing.push(effect)
                for i in range(starts[effect], starts[effect + 1]):
                    self._set(effects[i])
        for j in range(self.firing.size):  # Adds go in again, since they win over deletes.
            for i in range(starts[self.firing[j]], starts[self.firing[j] + 1]):
                if not self.task.negative[effects[i]]:
                    self._set(effects[i])
        self.meter.spend(2 * (first[operator + 1] - first[operator]) + 10 * self.firing.size)
        return not self.has_numbers or self.numbers.apply(operator, self.firing, self.child.data)

    @cython.cfunc
    @cython.nogil
    def _load_numbers(self, source: cython.p_int, start: cython.int) -> None:
        self.numbers.load(source, start, self.words.data)
        while self.numbers.stale.size:
            comparison = self.numbers.stale[self.numbers.stale.size - 1]
            fact = self.task.numerics.comparison_facts[comparison]
            true = self.numbers.test(comparison)
            self.holds[fact], self.holds[fact + 1] = true, not true
            self.values[self.task.variable_of[fact]] = fact + (not true)
            self.numbers.stale.pop()
