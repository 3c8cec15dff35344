"""Grounds numeric conditions, assignments and costs, in exact arithmetic.

What is static is worked out here. The rest becomes postfix programs over slots.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.grounding.draft import COMPARED, Draft
from planner.grounding.metric import STEPS, CostScale, changing_functions, linear_form
from planner.grounding.relations import Database
from planner.grounding.task import (
    ASSIGN,
    CONSTANT,
    DIVIDED,
    INCREASE,
    MAX_NUMBER_BITS,
    MINUS,
    NEGATIVE,
    PLUS,
    POSITIVE,
    SCALE,
    SLOT,
    TIMES,
    ZERO,
    Numerics,
)
from planner.model.errors import unsupported
from planner.model.formulas import (
    Assignment,
    Comparison,
    Constant,
    Expression,
    FunctionTerm,
    quotient,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from planner.model.formulas import Number
    from planner.model.task import Ground

    # A number, a program, or None for what is undefined.
    Term = Number | tuple[int, ...] | None

HOLDS = -2
FAILS = -3
MAX_COST = 17_592_186_044_416  # 2**44, which leaves room for long plans in 62 bits.
SIGNS = {"<": NEGATIVE, "<=": NEGATIVE | ZERO, "=": ZERO, ">=": ZERO | POSITIVE, ">": POSITIVE}
OPERATIONS = {"+": PLUS, "-": MINUS, "*": TIMES, "/": DIVIDED}


@cython.final
@cython.cclass
class NumericGrounder:
    database: Database
    draft: Draft
    numerics: Numerics
    object_names: list[str]
    values: Mapping[Ground, Number]
    changing: set[str]
    stored: set[str]  # The functions whose terms get slots.
    ignored: str  # A function whose effects count for nothing.
    slots: dict[Ground, int]
    constants: dict[Number, int]
    programs: dict[tuple[int, ...], int]
    comparisons: dict[tuple[int, int], int]
    weights: dict[Ground, Number]  # What one more of a term costs.
    step_cost: Number
    costs: dict[Number, int]  # Numbers the costs that occur.
    scale: CostScale

    def __init__(self, database: Database, draft: Draft) -> None:
        task = database.task
        self.database, self.draft, self.numerics = database, draft, Numerics()
        self.object_names, self.values = list(task.objects), task.values
        self.changing, self.stored = changing_functions(task)
        self.slots, self.constants, self.programs, self.comparisons = {}, {}, {}, {}
        self.weights, self.step_cost, self.costs, self.scale = {}, 1, {0: 0}, CostScale()
        self.ignored = "" if task.metric or "total-cost" in self.stored else "total-cost"
        if task.metric is None:
            return
        form = linear_form(task, task.metric.expression, self.changing)
        if form is None:
            self._give_up("it is not linear, or has no value in the initial state")
            return
        sign = 1 if task.metric.minimize else -1
        self.step_cost = 0 if STEPS in self.values else sign * form.pop(STEPS, 0)
        offset = form.pop((), 0) + sum([form[term] * self.values[term] for term in form])
        self.weights = {term: sign * form[term] for term in form if form[term]}
        self.scale = CostScale(offset=offset, sign=sign)

    def _give_up(self, obstacle: str) -> None:
        self.scale, self.weights = CostScale(obstacle=obstacle), {}

    @cython.cfunc
    def _ground(self, term: FunctionTerm, scope: dict[str, int]) -> tuple[str, ...]:
        binding = self.database.binding.data
        ground = [term.function]
        for name in term.arguments:
            if name in scope:
                variable: cython.int = scope[name]
                ground.append(self.object_names[binding[variable]])
            else:
                ground.append(name)
        return tuple(ground)

    @cython.cfunc
    def _term(self, expression: Expression, scope: dict[str, int]) -> Term:
        self.database.meter.spend(100)
        if isinstance(expression, Constant):
            return expression.value
        if isinstance(expression, FunctionTerm):
            term = self._ground(expression, scope)
            return (SLOT, self._slot(term)) if term[0] in self.stored else self.values.get(term)
        left, right = self._term(expression.left, scope), self._term(expression.right, scope)
        return self._combine(OPERATIONS[expression.operator], left, right)

    @cython.cfunc
    def _combine(self, operation: cython.int, left: Term, right: Term) -> Term:
        if left is None or right is None or (operation == DIVIDED and right == 0):
            return None
        if isinstance(left, tuple) or isinstance(right, tuple):
            if operation == DIVIDED:
                self.numerics.integral = False
            return (*self._program(left), *self._program(right), operation)
        if operation == PLUS:
            return left + right
        if operation == MINUS:
            return left - right
        return left * right if operation == TIMES else quotient(left, right)

    @cython.cfunc
    def _program(self, term: Number | tuple[int, ...]) -> tuple[int, ...]:
        if isinstance(term, tuple):
            return term
        if term not in self.constants:
            self.constants[term] = len(self.constants)
            self._store(self.numerics.constants, term)
        return CONSTANT, self.constants[term]

    @cython.cfunc
    def _expression(self, term: Number | tuple[int, ...]) -> cython.int:
        program = self._program(term)
        if program not in self.programs:
            self.programs[program] = len(self.programs)
            for code in program:
                self.numerics.expressions.items.push(code)
            self.numerics.expressions.close()
        return self.programs[program]

    @cython.cfunc
    def _slot(self, term: tuple[str, ...]) -> cython.int:
        if term not in self.slots:
            self.slots[term] = self.numerics.slot_count
            self.numerics.slot_count += 1
            self._store(self.numerics.initial, self.values.get(term))
        return self.slots[term]

    @cython.cfunc
    def _store(self, numbers: Longs, number: Number | None) -> None:
        parts = (0, 0) if number is None else (number.numerator, number.denominator)
        if max(abs(parts[0]), parts[1]).bit_length() > MAX_NUMBER_BITS:
            raise unsupported(f"numeric overflow: {number} needs more than {MAX_NUMBER_BITS} bits")
        if parts[1] > 1:
            self.numerics.integral = False
        numbers.push(parts[0])
        numbers.push(parts[1])

    @cython.ccall
    def compare(
        self, comparison: Comparison, scope: dict[str, int], positive: cython.bint
    ) -> cython.int:
        """HOLDS, FAILS, or the atom that stands for the comparison."""
        left, right = self._term(comparison.left, scope), self._term(comparison.right, scope)
        difference = self._combine(MINUS, left, right)
        signs: cython.int = SIGNS[comparison.operator]
        if not positive:
            signs ^= NEGATIVE | ZERO | POSITIVE
        if difference is None:
            return FAILS
        if not isinstance(difference, tuple):
            sign = NEGATIVE if difference < 0 else POSITIVE if difference else ZERO
            return HOLDS if signs & sign else FAILS
        key = self._expression(difference), signs
        if key not in self.comparisons:
            self.comparisons[key] = self.draft.new_atom(COMPARED, False)
        return self.comparisons[key]

    @cython.ccall
    def assign(
        self, assignments: tuple[Assignment, ...], scope: dict[str, int], triples: Ints
    ) -> Number | None:
        """Pushes what must be done at run time. Gives the cost, or None if it is undefined."""
        cost: Number = 0
        for assignment in assignments:
            target = self._ground(assignment.target, scope)
            if target[0] == self.ignored:
                continue
            value = self._term(assignment.value, scope)
            slot = self._slot(target) if target[0] in self.stored else NONE
            kind = ASSIGN if assignment.operator == "assign" else INCREASE
            if assignment.operator == "decrease":
                value = self._combine(MINUS, 0, value)
            elif assignment.operator.startswith("scale"):
                operation = TIMES if assignment.operator == "scale-up" else DIVIDED
                kind, value = SCALE, self._combine(operation, (SLOT, slot), value)
            if value is None or (slot == NONE and target not in self.values):
                return None
            if slot != NONE or isinstance(value, tuple):
                triples.push(kind)
                triples.push(slot)
                triples.push(self._expression(value))
            if target in self.weights:
                if kind == INCREASE and not isinstance(value, tuple):
                    cost += self.weights[target] * value
                else:
                    self._give_up(f"the effect of {assignment} on it depends on the state")
        return cost

    @cython.ccall
    def undefined(self, triples: Ints) -> None:
        """Pushes an assignment that keeps its operator from applying whenever it fires."""
        triples.push(ASSIGN)
        triples.push(NONE)
        triples.push(self._expression((*self._program(0), *self._program(0), DIVIDED)))

    @cython.ccall
    def cost_number(self, cost: Number) -> cython.int:
        return self.costs.setdefault(cost, len(self.costs))

    def integer_costs(self, used: list[int], resolution: int) -> Longs:
        """Settles the scale on the costs with these numbers. Gives each number's integer."""
        amounts = list(self.costs)
        factor = resolution
        for number in used:
            factor *= (amounts[number] * factor).denominator
        if min(amounts) < 0:  # Used or not: a best plan may take an action just for its reward.
            self._give_up("some actions improve it, so their costs are negative")
        if max([amounts[number] for number in used], default=0) * factor >= MAX_COST:
            self._give_up("its costs are too large, or have too many digits")
        self.scale = self.scale.replace(factor=resolution if self.scale.obstacle else factor)
        integers = Longs(len(amounts))
        if not self.scale.obstacle:
            for position in used:
                index: cython.int = position
                integers.data[index] = int(amounts[index] * factor)
        return integers
