"""The metric as costs: what each step adds to it, and the whole numbers that searches add up."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.ground_task.task import MAX_COST, CostScale, GroundTask
from planner.ground_task.terms import Linear, Operation, as_linear, combine, combine_within_limit
from planner.model.formulas import (
    ADDITIVE,
    Constant,
    Expression,
    FunctionTerm,
    Number,
    quotient,
    simplest,
)
from planner.model.syntax import assignments_in, formulas_read, function_terms
from planner.model.task import Ground, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.ground_task.terms import Term

STEPS = ("total-time",)
# About what the largest cost becomes where costs must be rounded. More would keep more digits, and
# leave less room for costs that grow with the state.
ROUNDED_COST = 1 << 30


def stored_functions(task: Task) -> set[str]:
    """The functions that actions change, and that belong in a state.

    The others that change are tallies, such as `total-cost`: they are only added to, and nothing
    but the metric reads them.
    """
    assignments = assignments_in(task.domain)
    changing = {assignment.target.function for assignment in assignments}
    if not changing:
        return changing
    needed = {a.target.function for a in assignments if a.operator not in ADDITIVE}
    if task.metric is None:
        needed.discard("total-cost")  # Its effects are ignored, unless something reads it.
    needed.update(term.function for part in formulas_read(task) for term in function_terms(part))
    return changing & needed


class SplitMetric:
    """The metric is `offset + sign * (the steps' costs + final)`, so less is always better.

    A step costs `step_cost`, plus `weights[term]` for each unit that it adds to a term. `final` is
    read in the last state, and its slots are positions in `terms`. With no metric, or one that can
    never have a value, each step costs 1.
    """

    def __init__(self, task: Task, stored: set[str]) -> None:
        self.offset: Number = 0
        self.sign = 1
        self.step_cost: Number = 1
        self.weights: dict[Ground, Number] = {}
        self.final: Term = 0
        self.terms: list[Ground] = []
        self._task, self._stored = task, stored
        self._positions: dict[Ground, int] = {}
        self._operators: dict[str, set[str]] = {}
        self.counts_steps = STEPS[0] not in task.domain.functions
        if task.metric is None:
            return
        for assignment in assignments_in(task.domain):
            self._operators.setdefault(assignment.target.function, set()).add(assignment.operator)
        whole = self._term(task.metric.expression)
        self.terms = list(self._positions)
        if whole is not None:
            self.sign, self.step_cost = 1 if task.metric.minimize else -1, 0
            self._add(whole, self.sign)

    def _term(self, expression: Expression) -> Term | None:
        if isinstance(expression, Constant):
            return expression.value
        if not isinstance(expression, FunctionTerm):
            left, right = self._term(expression.left), self._term(expression.right)
            return combine_within_limit(expression, left, right)
        term = (expression.function, *expression.arguments)
        operators = self._operators.get(term[0], set())
        changes = bool(operators) if term in self._task.values else "assign" in operators
        if changes or (term == STEPS and self.counts_steps):
            return Linear(0, {self._positions.setdefault(term, len(self._positions)): 1})
        return self._task.values.get(term)

    def _add(self, part: Term, weight: Number) -> None:
        if not isinstance(part, Operation):
            self._add_linear(as_linear(part), weight)
        elif part.operator in "+-":
            self._add(part.left, weight)
            self._add(part.right, weight if part.operator == "+" else -weight)
        elif part.operator == "*" and not isinstance(part.right, (Linear, Operation)):
            self._add(part.left, weight * part.right)
        else:
            self._add_to_final(combine("*", part, weight))

    def _add_linear(self, part: Linear, weight: Number) -> None:
        self.offset += self.sign * weight * part.constant
        left_over = {}
        for position, own in part.weights.items():
            term, each = self.terms[position], weight * own
            if term == STEPS and self.counts_steps:
                self.step_cost += each
            elif not each and term in self._task.values:
                continue
            elif self._is_charged_by_step(term[0], each):
                self.weights[term] = self.weights.get(term, 0) + each
                self.offset += self.sign * each * self._task.values[term]
            else:
                left_over[position] = each
        if left_over:
            self._add_to_final(Linear(0, left_over))

    def _is_charged_by_step(self, function: str, weight: Number) -> bool:
        """A stored fluent that can improve is better read at the end, where it may have bounds."""
        worsening = "increase" if weight > 0 else "decrease"
        return function not in self._stored or self._operators[function] == {worsening}

    def _add_to_final(self, part: Term | None) -> None:
        total = combine("+", self.final, part) if self.final else part
        assert total is not None
        self.final = total


def with_costs(
    task: GroundTask, metric: SplitMetric, amounts: list[Number], resolution: int, meter: Meter
) -> GroundTask:
    """Each operator comes with the position of its constant cost in `amounts`."""
    is_used = Ints(len(amounts))
    for position in task.operators.costs:
        is_used[position] = True
    used = {number: amounts[number] for number in range(is_used.size) if is_used[number]}
    constants, largest = list(used.values()), max(used.values(), default=0)
    if not task.has_charges and task.numerics.final == NONE:
        factor = factor_for(constants, largest, resolution)
        costs, exact_costs = _rounded_down(task.operators.costs, used, factor)
        uniform = not exact_costs and len(used) <= 1 and 0 not in constants
        scale = CostScale(
            factor, metric.offset, metric.sign, exact=not exact_costs, uniform=uniform
        )
    else:
        from planner.grounding.cost_bounds import CostBounds  # Few tasks need to wait for it.

        bounds = CostBounds(task, meter)
        task, largest = task.replace(numerics=bounds.numerics), max(largest, bounds.typical_cost)
        if bounds.coefficients is None:
            factor = _rounding_factor(largest or 1)
        else:
            factor = factor_for(constants + bounds.coefficients, largest, resolution)
        costs, exact_costs = _rounded_down(task.operators.costs, dict(enumerate(amounts)), factor)
        for operator, least in bounds.least_costs.items():
            whole = 0 if isinstance(least, float) else max(least, 0) * factor // 1
            costs[operator] = min(whole, MAX_COST)
        scale = CostScale(
            factor,
            metric.offset + metric.sign * (bounds.least_final - bounds.most_gained),
            metric.sign,
            credit=simplest(bounds.most_gained * factor),
            exact=False,
            uniform=False,
            bounded=bounds.bounded,
            gains=bounds.gains,
        )
    operators = task.operators.replace(costs=costs)
    return task.replace(operators=operators, scale=scale, exact_costs=exact_costs)


def factor_for(amounts: list[Number], largest: Number, resolution: int) -> Number:
    """One that makes all these amounts whole if there is room for that, and else many digits."""
    factor = resolution
    for amount in amounts:
        factor *= (amount * factor).denominator
        if max(largest, 1) * factor >= MAX_COST:
            alike = set(amounts) - {0} == {largest}
            return quotient(resolution, largest) if alike else _rounding_factor(largest or 1)
    return factor


def _rounding_factor(largest: Number) -> Number:
    """A power of ten, so that rounded costs still read as decimals."""
    room = quotient(ROUNDED_COST, largest)
    digits = (room.numerator.bit_length() - room.denominator.bit_length()) * 3 // 10
    factor: Number = 10**digits if digits >= 0 else quotient(1, 10**-digits)
    return factor


@cython.cfunc
def _rounded_down(
    positions: Longs, amounts: dict[int, Number], factor: Number
) -> tuple[Longs, list[Number]]:
    """The operators' search costs, and if any amount is rounded, their exact costs too."""
    scaled = {number: simplest(amount * factor) for number, amount in amounts.items()}
    rounded = {number: min(amount // 1, MAX_COST) for number, amount in scaled.items()}
    table, costs = Longs(max(amounts, default=0) + 1), Longs(positions.size)
    for number, whole in rounded.items():
        table[number] = whole
    for operator in range(positions.size):
        costs[operator] = table[positions[operator]]
    return costs, [] if rounded == scaled else [scaled[number] for number in positions.tolist()]
