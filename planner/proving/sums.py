"""Finds a weighted sum that no operator raises, and that a condition needs higher than it is.

The weights are the dual of a linear program whose columns say that some linear form in them is at
most 0 (as for dead-end potentials: Seipp, Pommerening, Sievers, Wehrle, Fawcett and Alkhazraji
2016). Of the weights that leave a gap of 1, it takes the least, which are the plainest to read. An
operator gets its column only once it is seen to raise the sum.
"""

from __future__ import annotations

from fractions import Fraction
from math import gcd, lcm

from planner.containers.arrays import Doubles
from planner.counting.linear_program import LinearProgram
from planner.ground_task.terms import Linear, approximately
from planner.model.formulas import Number, quotient
from planner.proving.checking.invariants import Count, Invariant
from planner.proving.operator_cases import Case, OperatorCases
from planner.proving.rises import PlainOperators

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

# A linear form in the unknowns, each of which is 0 or more. The first are the facts' weights.
Form = dict[int, Number]

HEAVIEST = 1e7  # The most that all weights may add up to, for a gap of 1.
DENOMINATORS = (100, 10_000)  # Floats are taken for the nearest fractions with these.
MARGIN = 1e-4
MARGIN_PRICE = 1e4  # Of each unit that a form lacks of its margin, in units of weight.
MOST_WITH_MARGINS = 50_000  # Operators.
GRID = 10**6  # Weights that have margins are rounded to one part in so many.
COLUMNS_AT_A_TIME = 200
FORM_WORK = 3000


class SumProgram:
    """`most` has the highest value of each slot times each sign, where that is known."""

    def __init__(
        self,
        cases: OperatorCases,
        most: Mapping[tuple[int, int], Number],
        condition: tuple[int, ...],
        operators: list[int],
    ) -> None:
        self.cases, self.task, self.meter, self.most = cases, cases.task, cases.meter, most
        self.fact_count = self.task.first_fact[self.task.basic_count]
        self.prices = [1.0] * self.fact_count  # Per unknown.
        self.slots = [self._signed(price=1) for _ in range(self.task.numerics.slot_count)]
        self.guards = [(guard, self._unknown()) for guard in cases.guards_under(condition)]
        self.forms: list[Form] = []  # Those that wait for their columns.
        self.seen: set[frozenset[tuple[int, Number]]] = set()
        self.maxima: dict[frozenset[frozenset[tuple[int, Number]]], Form] = {}
        self.has_margins = False
        self.plain = PlainOperators(self.task, operators, self.meter)
        self._add_operators(self.plain.others.tolist())
        self._leave_out_unruly()
        self.needed = self._least_where(condition)
        self.program = LinearProgram([], len(self.prices), self.meter)
        self.program.demand([-price for price in self.prices])
        self.program.expect_columns()

    def invariants(
        self, facts: Iterable[int], values: Sequence[Number | None]
    ) -> Iterator[Invariant]:
        """Ever finer roundings of one that is too low in the state with these facts and values."""
        at_state = [(slot, value or 0) for slot, value in zip(self.slots, values, strict=False)]
        column = self._add_column(
            _sum([(self.needed, -1), (dict.fromkeys(facts, 1), 1), *at_state]), -1
        )
        self.program.limit(column, 0, HEAVIEST)
        try:
            if not (weights := self._weights(column)):
                return
            for denominator in DENOMINATORS:
                self.meter.spend(2 * FORM_WORK * len(weights))
                yield self._whole([Fraction(x).limit_denominator(denominator) for x in weights])
            self._ask_for_margins()
            if weights := self._weights(column):
                yield self._whole([round(weight * GRID) for weight in weights])
        finally:
            self.program.limit(column, 0, 0)

    def _ask_for_margins(self) -> None:
        """Weights may fall off too steeply for floats, as by halves across a board. They can be
        rounded only if each form that can be is kept a little below 0.
        """
        if not self.has_margins and len(self.plain.operators) <= MOST_WITH_MARGINS:
            self.has_margins = True
            self._add_operators(self.plain.operators.tolist())
            for form in sorted(map(sorted, self.seen)):
                column = self._add_column(dict(form), cost=-MARGIN)
                self.program.limit(column, 0, MARGIN_PRICE)

    def _weights(self, gap: int) -> list[float]:
        while True:
            for form in self.forms:
                self._add_column(form)
            self.forms.clear()
            if not self.program.solve_now() or self.program.values().get(gap, 0) > HEAVIEST / 2:
                return []
            weights = self.program.duals()
            most = max(COLUMNS_AT_A_TIME, len(self.seen) // 4)
            self._add_operators(self.plain.rising(Doubles(weights), most))
            if not self.forms:
                return weights

    def _add_column(self, form: Form, cost: float = 0) -> int:
        """The dual then has the form at most the cost."""
        entries = {unknown: approximately(entry) for unknown, entry in form.items()}
        return self.program.add_column(entries, cost)

    def _whole(self, weights: Sequence[Number]) -> Invariant:
        """With the weights in lowest terms, and none on a negative fact."""
        near = {unknown: weight for unknown, weight in enumerate(weights) if weight}
        task, facts = self.task, dict[int, Number]()
        for variable in range(task.basic_count):
            values = task.facts_of[variable]
            none = near.get(values[-1], 0) if task.negative[values[-1]] else 0
            facts |= {
                fact: near.get(fact, 0) - none for fact in values if near.get(fact, 0) != none
            }
        slots = {
            slot: weight
            for slot, form in enumerate(self.slots)
            if (weight := sum([sign * near.get(unknown, 0) for unknown, sign in form.items()]))
        }
        numbers = [*facts.values(), *slots.values()] or [1]
        unit = quotient(
            gcd(*[n.numerator for n in numbers]), lcm(*[n.denominator for n in numbers])
        )
        return Invariant(
            Count(
                {fact: quotient(weight, unit) for fact, weight in facts.items()},
                {slot: quotient(weight, unit) for slot, weight in slots.items()},
            ),
            guards=tuple([(g, quotient(near[n], unit)) for g, n in self.guards if near.get(n)]),
        )

    def _unknown(self, price: float = 0) -> int:
        self.prices.append(price)
        return len(self.prices) - 1

    def _signed(self, price: float = 0) -> Form:
        """An unknown that may be negative."""
        return {self._unknown(price): 1, self._unknown(price): -1}

    def _require(self, form: Form) -> None:
        """That it is at most 0."""
        self.meter.spend(FORM_WORK)
        if form and (key := frozenset(form.items())) not in self.seen:
            self.seen.add(key)
            self.forms.append(form)

    def _at_least_each(self, forms: list[Form]) -> Form:
        key = frozenset([frozenset(form.items()) for form in forms])
        if len(key) <= 1:
            return forms[0] if forms else {}
        if key not in self.maxima:
            self.maxima[key] = highest = self._signed()
            for form in forms:
                self._require(_sum([(form, 1), (highest, -1)]))
        return self.maxima[key]

    def _add_operators(self, operators: list[int]) -> None:
        for operator in operators:
            parts = self.cases.parts(operator)
            rises = [self._at_least_each(list(map(self._rise, cases))) for cases in parts]
            self._require(_sum([(rise, 1) for rise in rises]))

    def _rise(self, case: Case) -> Form:
        rise: Form = {}
        for lost, gained in case.moves:
            rise[lost], rise[gained] = -1, 1
        shifts = [(self.slots[s], shift) for s, shift in case.shifts.items() if s < len(self.slots)]
        return _sum([(rise, 1), (self._highest(shifts), 1)]) if shifts else rise

    def _highest(self, products: list[tuple[Form, Linear]]) -> Form:
        """No less than a sum of forms times terms, whatever the slots in those terms are."""
        factors: dict[int, list[tuple[Form, Number]]] = {}
        for form, term in products:
            for slot, weight in term.weights.items():
                factors.setdefault(slot, []).append((form, weight))
        total = [(form, term.constant) for form, term in products]
        for slot, parts in factors.items():
            factor, at_ends = _sum(parts), []
            for sign in (1, -1):
                if (slot, sign) in self.most:
                    at_ends.append(_sum([(factor, sign * self.most[slot, sign])]))
                else:
                    self._require(_sum([(factor, sign)]))
            total.append((self._at_least_each(at_ends), 1))
        return _sum(total)

    def _leave_out_unruly(self) -> None:
        for variable in self.cases.unruly_variables:
            for fact in self.task.facts_of[variable]:
                self._require({fact: 1})
        for slot, form in enumerate(self.slots):
            for unknown in form if slot in self.cases.unruly_slots else ():
                self._require({unknown: 1})

    def _least_where(self, condition: tuple[int, ...]) -> Form:
        """No more than the sum is in any state with the condition."""
        products = [(form, Linear(0, {slot: -1})) for slot, form in enumerate(self.slots)]
        products += [({unknown: 1}, guard) for guard, unknown in self.guards]
        losses = [self._highest(products)]
        for variable, facts in enumerate(self.cases.values_under(condition)):
            if len(facts) < len(self.task.facts_of[variable]):
                losses.append(self._at_least_each([{fact: -1} for fact in facts]))
        return _sum([(loss, -1) for loss in losses])


def _sum(multiples: Iterable[tuple[Mapping[int, Number], Number]]) -> Form:
    total: Form = {}
    for form, times in multiples:
        for unknown, entry in form.items():
            total[unknown] = total.get(unknown, 0) + times * entry
    return {unknown: entry for unknown, entry in total.items() if entry}
