"""The state space of a ground task: what its operators do to packed states."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask, Operators
from planner.model.formulas import MOST_BITS, Number
from planner.spaces.axioms import AxiomEvaluator
from planner.spaces.layout import Layout
from planner.spaces.numbers import Numbers, NumericTables
from planner.spaces.space import Cursor, Space
from planner.spaces.successor_generator import SuccessorGenerator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Final


# The final cost where the metric is undefined, which puts a plan after all that have a value.
NO_VALUE = 1 << (4 * MOST_BITS)


@cython.cclass
class GroundSpace(Space):
    """Threads may share it. If it `tracks`, states also hold the tallies that the metric reads."""

    task: Final[GroundTask]
    layout: Final[Layout]
    generator: Final[SuccessorGenerator]
    tables: Final[NumericTables]

    def __init__(
        self,
        task: GroundTask,
        meter: Meter,
        *,
        tracks: bool = False,
        like: GroundSpace | None = None,
    ) -> None:
        """It shares the tables of a space that it is `like`, whose task only starts elsewhere."""
        self.task, self.layout = task, Layout(task, tracks)
        self.generator = SuccessorGenerator(task, meter) if like is None else like.generator
        self.tables = NumericTables(task, meter) if like is None else like.tables
        initial = Ints(self.layout.width)
        for fact in task.initial:
            self.layout.set_fact(initial, fact)
        Numbers(task, self.layout, self.tables, meter).pack_initial(initial)
        Space.__init__(self, initial)

    def cursor(self, meter: Meter) -> GroundCursor:
        return GroundCursor(self, meter)

    def instance(self, operator: int) -> tuple[int, list[int]]:
        return self.task.names.instance(operator)


@cython.cclass
class GroundCursor(Cursor):
    """It starts on the initial state. Loading unpacks only what differs from the state before."""

    task: GroundTask
    values: Ints  # Per variable, its fact.
    holds: Ints  # A flag per fact.
    numbers: Numbers

    operators: Operators
    layout: Layout
    generator: SuccessorGenerator
    has_axioms: cython.bint
    has_numbers: cython.bint
    has_conditionals: cython.bint
    axioms: AxiomEvaluator
    firing: Ints  # The conditional effects of the operator at hand whose conditions hold.
    charges: Ints  # The expressions of the cost at hand.
    stack: Ints  # For the successor generator, which is shared.

    def __init__(self, space: GroundSpace, meter: Meter) -> None:
        Cursor.__init__(self, space.width, meter)
        task = self.task = space.task
        self.operators, self.layout, self.generator = task.operators, space.layout, space.generator
        self.has_axioms = max(task.layers.tolist(), default=NONE) != NONE
        self.has_numbers = bool(task.numerics.expressions or task.numerics.initial)
        self.has_conditionals = task.operators.conditions.count > 0
        if self.has_axioms:
            self.axioms = AxiomEvaluator(task)
        self.numbers = Numbers(task, space.layout, space.tables, meter)
        self.numbers.forget(self.words)
        self.firing, self.charges, self.stack = Ints(), Ints(), Ints()
        # Words of zeros stand for the first fact of each variable.
        self.values, self.holds = Ints(task.variable_count), Ints(task.fact_count)
        for variable in range(task.variable_count):
            self.values[variable] = task.first_fact[variable]
            self.holds[task.first_fact[variable]] = True
        meter.spend(4 * cython.cast(cython.longlong, task.fact_count))
        self.load(space.initial)

    @cython.nogil
    def load_from(self, source: Ints, start: cython.int) -> None:
        changes: cython.int = 0
        for position in range(self.layout.fact_words):
            word = source[start + position]
            differing = self.words[position] ^ word
            self.words[position] = word
            while differing:
                variable = self.layout.first_changed(position, differing)
                fact = self.layout.fact_in(word, variable)
                self.holds[self.values[variable]] = False
                self.holds[fact], self.values[variable] = True, fact
                differing &= self.layout.kept[fact]
                changes += 1
        self.meter.spend(4 + (self.layout.width >> 1) + 3 * changes)
        if self.has_numbers:
            self.numbers.load(source, start, self.words)
            self.numbers.update_comparisons(self.values, self.holds)
        if self.has_axioms:
            self.axioms.derive(self.values, self.holds, self.meter)

    @cython.ccall
    @cython.nogil
    def satisfies(self, goal: Ints) -> cython.bint:
        for fact in goal:
            if not self.holds[fact]:
                return False
        return True

    @cython.nogil
    def all_hold(self, facts: Lists, index: cython.int) -> cython.bint:
        return all_flagged(facts, index, self.holds)

    @cython.ccall
    @cython.nogil
    def is_applicable(self, operator: cython.int) -> cython.bint:
        return self.all_hold(self.operators.preconditions, operator) and self._is_defined(operator)

    @cython.ccall
    @cython.nogil
    def find_applicable(self, found: Ints) -> None:
        self.meter.spend(self.generator.collect(self.values, self.holds, self.stack, found))
        if self.has_numbers:
            kept: cython.int = 0
            for operator in found:
                if self._is_defined(operator):
                    found[kept] = operator
                    kept += 1
            found.truncate(kept)

    @cython.nogil
    def _is_defined(self, operator: cython.int) -> cython.bint:
        """Whether all its assignments have values, and none clash."""
        if not self.numbers.tables.may_fail[operator]:
            return True
        self._find_firing(operator)
        return self.numbers.apply(operator, self.firing, self.child)

    @cython.ccall
    @cython.nogil
    def apply(self, operator: cython.int) -> None:
        for word in range(self.layout.width):
            self.child[word] = self.words[word]
        for fact in self.operators.effects[operator]:
            self.layout.set_fact(self.child, fact)
        if self.has_conditionals:
            self._apply_conditionals(operator)

    @cython.nogil
    def _apply_conditionals(self, operator: cython.int) -> None:
        self._find_firing(operator)
        for effect in self.firing:
            for fact in self.operators.conditional_effects[effect]:
                self.layout.set_fact(self.child, fact)
        for effect in self.firing:  # Adds go in again, since they win over deletes.
            for fact in self.operators.conditional_effects[effect]:
                if not self.task.negative[fact]:
                    self.layout.set_fact(self.child, fact)
        if self.has_numbers:
            self.numbers.apply(operator, self.firing, self.child)

    @cython.nogil
    def _find_firing(self, operator: cython.int) -> None:
        self.firing.clear()
        for effect in self.operators.conditionals[operator]:
            if all_flagged(self.operators.conditions, effect, self.holds):
                self.firing.push(effect)
        self.meter.spend(2 * self.operators.conditionals.length(operator) + 10 * self.firing.size)

    @cython.ccall
    @cython.nogil
    def find_gained(self, gained: Ints) -> None:
        """Fills `gained` with the basic facts that hold in `child` and not here."""
        gained.clear()
        for position in range(self.layout.fact_words):
            differing = self.words[position] ^ self.child[position]
            while differing:
                variable = self.layout.first_changed(position, differing)
                gained.push(self.layout.fact_in(self.child[position], variable))
                differing &= self.layout.kept[gained.last()]

    @cython.ccall
    @cython.nogil
    def cost(self, operator: cython.int) -> cython.longlong:
        if self.has_numbers and self.numbers.tables.charged[operator]:
            return max(self.signed_cost(operator), 0)
        return self.operators.costs[operator]

    @cython.nogil
    def signed_cost(self, operator: cython.int) -> cython.longlong:
        """The exact cost rounded down, even if that is negative."""
        if not self.numbers.tables.charged[operator]:
            return self.operators.costs[operator]
        self._find_charges(operator)
        return self.numbers.rounded_sum(self.charges)

    @cython.ccall
    def exact_cost(self, operator: cython.int) -> Number:
        self.meter.spend_on_item()
        if self.numbers.tables.charged[operator]:
            self._find_charges(operator)
            return self.numbers.scaled_sum(self.charges) or 0
        if self.task.exact_costs:
            return self.task.exact_costs[operator]
        return self.operators.costs[operator]

    @cython.nogil
    def _find_charges(self, operator: cython.int) -> None:
        self._find_firing(operator)
        self.numbers.find_charges(self.firing, self.charges)

    @cython.nogil
    def final_cost(self) -> cython.longlong:
        """What a plan that ended here would have added to its exact cost, rounded down."""
        return self.numbers.rounded_sum(self.numbers.final) if self.numbers.final.size else 0

    @cython.ccall
    def exact_final_cost(self) -> Number:
        """The space must track the tallies."""
        cost = self.numbers.scaled_sum(self.numbers.final) if self.numbers.final.size else 0
        return NO_VALUE if cost is None else cost

    @cython.ccall
    @cython.nogil
    def follow(self, path: Ints) -> cython.longlong:
        """Moves along the path, and gives its search cost."""
        total: cython.longlong = 0
        for operator in path:
            total += self.cost(operator)
            self.step(operator)
        return total

    @cython.ccall
    def follow_exactly(self, path: Ints) -> Number:
        """Moves along the path, and gives the sum of its steps' exact costs."""
        if self.task.scale.exact:
            return self.follow(path)
        total: Number = 0
        for operator in path:
            total += self.exact_cost(operator)
            self.step(operator)
        return total

    @cython.ccall
    def exact_cost_of_plan(self, start: Ints, plan: Ints) -> Number:
        self.load(start)
        return self.follow_exactly(plan) + self.exact_final_cost() + self.task.scale.credit

    def facts(self) -> list[int]:
        return self.values.tolist()

    def value(self, slot: int) -> Number | None:
        return self.numbers.value(slot)


@cython.inline
@cython.nogil
def all_flagged(lists: Lists, index: cython.int, flags: Ints) -> cython.bint:
    for item in lists[index]:
        if not flags[item]:
            return False
    return True
