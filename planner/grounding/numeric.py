"""Grounds numeric conditions, assignments and costs, in exact arithmetic.

What is static is worked out here. The rest becomes terms over slots.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE
from planner.datalog.relations import Database
from planner.ground_task.task import (
    ASSIGN,
    INCREASE,
    NEGATIVE,
    POSITIVE,
    SCALE,
    ZERO,
    OperatorsBuilder,
)
from planner.ground_task.terms import (
    Linear,
    Operation,
    combine,
    combine_within_limit,
    renumbered,
    slot_term,
    slots_in,
)
from planner.grounding.costs import STEPS, SplitMetric, stored_functions
from planner.grounding.draft import COMPARED, Draft
from planner.model.formulas import (
    Assignment,
    Comparison,
    Constant,
    Expression,
    FunctionTerm,
    Number,
)
from planner.model.task import Ground

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.ground_task.terms import Term

TERM_WORK = 100  # To ground one node of an expression.
HOLDS = -2
FAILS = -3
SIGNS = {"<": NEGATIVE, "<=": NEGATIVE | ZERO, "=": ZERO, ">=": ZERO | POSITIVE, ">": POSITIVE}


@cython.cclass
class NumericGrounder:
    database: Database
    draft: Draft
    builder: OperatorsBuilder  # It takes the assignments.
    object_names: list[str]
    values: dict[Ground, Number]
    stored: set[str]  # The functions whose terms get slots.
    ignored: str  # A function whose effects count for nothing.
    metric: SplitMetric
    weights: dict[Ground, Number]  # The metric's, as is the next.
    step_cost: Number
    slots: dict[Ground, int]
    tracked: set[int]  # The slots of tallies that the metric reads in the last state.
    step_counter: cython.int  # The one among them for `total-time`, or NONE.
    final: Term  # The metric's, over slots.
    expressions: dict[Term, int]
    comparisons: dict[tuple[int, int], int]
    costs: dict[Number, int]  # Numbers the constant costs that occur.

    def __init__(self, database: Database, draft: Draft, builder: OperatorsBuilder) -> None:
        task = database.task
        self.database, self.draft, self.builder = database, draft, builder
        self.object_names, self.values = list(task.objects), dict(task.values)
        self.stored = stored_functions(task)
        self.ignored = "" if task.metric or "total-cost" in self.stored else "total-cost"
        self.slots, self.expressions, self.comparisons, self.costs = {}, {}, {}, {0: 0}
        self.metric = metric = SplitMetric(task, self.stored)
        self.weights, self.step_cost = metric.weights, metric.step_cost
        slot_of = {index: self._slot(metric.terms[index]) for index in slots_in(metric.final)}
        self.final = renumbered(metric.final, slot_of)
        self.tracked = {slot for term, slot in self.slots.items() if term[0] not in self.stored}
        self.step_counter = self.slots.get(STEPS, NONE) if metric.counts_steps else NONE
        for slot in self.slots.values():
            draft.final_slots.push(slot)

    def initial_value(self, term: Ground) -> Number | None:
        return 0 if term == STEPS and self.metric.counts_steps else self.values.get(term)

    @cython.cfunc
    def _ground(self, term: FunctionTerm, scope: dict[str, int]) -> tuple[str, ...]:
        ground = [term.function]
        arguments: tuple[str, ...] = term.arguments
        for name in arguments:
            if name in scope:
                variable: cython.int = scope[name]
                ground.append(self.object_names[self.database.binding[variable]])
            else:
                ground.append(name)
        return tuple(ground)

    @cython.cfunc
    def _term(self, expression: Expression, scope: dict[str, int]) -> Term | None:
        self.database.meter.spend(TERM_WORK)
        if isinstance(expression, Constant):
            return expression.value
        if isinstance(expression, FunctionTerm):
            term = self._ground(expression, scope)
            return slot_term(self._slot(term)) if term[0] in self.stored else self.values.get(term)
        left, right = self._term(expression.left, scope), self._term(expression.right, scope)
        return combine_within_limit(expression, left, right)

    @cython.cfunc
    def _expression(self, term: Term) -> cython.int:
        number = self.expressions.setdefault(term, len(self.expressions))
        if number == self.draft.slots_read.count:
            for slot in slots_in(term):
                self.draft.slots_read.items.push(slot)
            self.draft.slots_read.close()
        return number

    @cython.cfunc
    def _slot(self, term: tuple[str, ...]) -> cython.int:
        if term not in self.slots:
            self.slots[term] = len(self.slots)
            self.draft.defined.push(self.initial_value(term) is not None)
        return self.slots[term]

    @cython.cfunc
    def compare(
        self, comparison: Comparison, scope: dict[str, int], positive: cython.bint
    ) -> cython.int:
        """HOLDS, FAILS, or the atom that stands for the comparison."""
        left, right = self._term(comparison.left, scope), self._term(comparison.right, scope)
        difference = combine("-", left, right)
        signs: cython.int = SIGNS[comparison.operator]
        if not positive:
            signs ^= NEGATIVE | ZERO | POSITIVE
        if difference is None:
            return FAILS
        if not isinstance(difference, (Linear, Operation)):
            sign = NEGATIVE if difference < 0 else POSITIVE if difference else ZERO
            return HOLDS if signs & sign else FAILS
        expression = self._expression(difference)
        key = expression, signs
        if key not in self.comparisons:
            self.comparisons[key] = atom = self.draft.new_atom(COMPARED, False)
            self.draft.compared[atom] = expression
        return self.comparisons[key]

    @cython.cfunc
    def assign(self, assignments: tuple[Assignment, ...], scope: dict[str, int]) -> Term | None:
        """Pushes what must be done at run time. Gives the cost, or None if it is undefined."""
        cost: Term | None = 0
        for assignment in assignments:
            target = self._ground(assignment.target, scope)
            if target[0] == self.ignored:
                continue
            is_tally = target[0] not in self.stored
            slot = self.slots.get(target, NONE) if is_tally else self._slot(target)
            value = self._term(assignment.value, scope)
            written: str = assignment.operator
            kind = ASSIGN if written == "assign" else INCREASE
            if written == "decrease":
                value = combine("-", 0, value)
            elif written in ("scale-up", "scale-down"):
                operator = "*" if written == "scale-up" else "/"
                kind, value = SCALE, combine(operator, slot_term(slot), value)
            if value is None or (is_tally and target not in self.values):
                return None
            weight = self.weights.get(target)
            if weight:
                charge = value if weight == 1 else combine("*", value, weight)
                cost = combine("+", cost, charge) if cost else charge
            if slot != NONE or (isinstance(value, (Linear, Operation)) and not weight):
                self.push(kind, slot, value)
        return cost

    @cython.cfunc
    def push(self, kind: cython.int, slot: cython.int, value: Term) -> None:
        self.builder.assign(kind, slot, self._expression(value))
