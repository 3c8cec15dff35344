"""Finds a count whose remainder no operator changes, and that a condition needs changed.

Each fact, pair of facts and slot has an unknown weight. That an operator keeps the count is a few
linear equations in those, as is that the count is the same wherever the condition holds (Christen,
Eriksson, Pommerening and Helmert 2022, for parities).
"""

from __future__ import annotations

from collections import Counter
from itertools import combinations
from math import lcm

from planner.counting.bit_rows import BitRows
from planner.ground_task.terms import Linear, combine
from planner.model.formulas import Number, quotient
from planner.proving.arrangements import find_arrangement
from planner.proving.checking.invariants import Count, Invariant, SlotLimits
from planner.proving.lattice import Lattice, Row
from planner.proving.operator_cases import Case, OperatorCases

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterable, Iterator

MOST_UNKNOWNS = 40_000  # The rows of bits then take up to 100 MB.
ROW_WORK = 1500


class Equations:
    """The `rows` must sum to 0, and `gap` must not. Unknowns that make plain arguments come last.

    A slot is counted in strides from its base, so that it is whole. A negative fact needs no
    weight, as it holds when the others of its variable do not.
    """

    def __init__(
        self,
        cases: OperatorCases,
        limits: SlotLimits,
        condition: tuple[int, ...],
        *,
        has_pairs: bool = False,
        has_swaps: bool = False,
    ) -> None:
        self.cases, self.meter, self.strides = cases, cases.meter, limits.strides
        task = self.task = cases.task
        self.values, self.has_pairs = cases.values_under(condition), has_pairs
        self.sure = {facts[0] for facts in self.values if len(facts) == 1}
        self.arrangement = find_arrangement(task, self.sure, self.meter) if has_swaps else {}
        basic = [f for f in range(task.first_fact[task.basic_count]) if not task.negative[f]]
        sizes = Counter(task.predicates[fact] for fact in basic)
        basic.sort(key=lambda fact: (-sizes[task.predicates[fact]], task.predicates[fact]))
        self.pairs_count = len(basic) * (len(basic) - 1) // 2 if has_pairs else 0
        self.basic, self.position = basic, {fact: n for n, fact in enumerate(basic)}
        self.first_slot = self.pairs_count + len(basic)
        self.swaps = self.first_slot + task.numerics.slot_count
        guards = cases.guards_under(condition)
        self.equalities = [
            guard
            for n, guard in enumerate(guards)
            if combine("*", guard, -1) in guards[n:] and guard.weights.keys() <= self.strides.keys()
        ]
        self.size = self.swaps + 1 + len(self.equalities)
        self.gap: Row = {}

    def rows(self, operators: Iterable[int]) -> Iterator[Row]:
        """`gap` is known after the last."""
        is_whole = self.has_pairs or bool(self.arrangement)
        for operator in operators:
            total: Row = {}
            for cases in self.cases.parts(operator, is_whole=is_whole):
                changes = []
                for case in cases:
                    changes.append((yield from self._change(case)))
                yield from self._all_equal(changes, total)
            yield total
        for variable in self.cases.unruly_variables:
            for fact in self.task.facts_of[variable]:
                yield from ({unknown: 1} for unknown in self._unknowns_with(fact, self.basic))
        for slot in range(self.task.numerics.slot_count):
            if slot in self.cases.unruly_slots or not self.strides.get(slot, (0, 0))[1]:
                yield {self.first_slot + slot: 1}
        needed = yield from self._where_condition_holds()
        self.gap = _sum(self._at_start(), needed, -1)

    def _all_equal(self, rows: list[Row], total: Row) -> Iterator[Row]:
        """Adds one of them to the total."""
        self.meter.spend(ROW_WORK * len(rows))
        for row in rows[1:]:
            yield _sum(row.copy(), rows[0], -1)
        if rows:
            _sum(total, rows[0], 1)

    def _unknowns_with(self, fact: int, others: Iterable[int]) -> list[int]:
        """That of the fact, and those of its pairs with the others."""
        if fact not in self.position:
            return []
        return [self.pairs_count + self.position[fact], *self._pairs(fact, others)]

    def _pairs(self, fact: int, others: Iterable[int]) -> list[int]:
        if not self.has_pairs or fact not in self.position:
            return []
        one = self.position[fact]
        positions = [self.position[f] for f in others if f != fact and f in self.position]
        return [n * (n - 1) // 2 + one if n > one else one * (one - 1) // 2 + n for n in positions]

    def _weight_of(self, facts: list[int]) -> Row:
        earlier = facts if self.has_pairs else []
        return {u: 1 for n, f in enumerate(facts) for u in self._unknowns_with(f, earlier[:n])}

    def _swaps(self, facts: Iterable[int]) -> int:
        """The things that are out of order with each other are odd just if the swaps are."""
        placed = sorted([self.arrangement[fact] for fact in facts if fact in self.arrangement])
        self.meter.spend(40 * len(placed) ** 2)
        return sum([one[1] > other[1] for one, other in combinations(placed, 2)])

    def _change(self, case: Case) -> Generator[Row, None, Row]:
        lost, gained = [move[0] for move in case.moves], [move[1] for move in case.moves]
        change = _sum(self._weight_of(gained), self._weight_of(lost), -1)
        if self.arrangement:
            _sum(change, {self.swaps: self._swaps(gained) - self._swaps(lost)}, 1)
        if self.has_pairs and lost:
            changed = {self.cases.variable_of[fact] for fact in lost}
            for variable in range(self.task.basic_count):
                if variable not in changed:
                    rows = [
                        dict.fromkeys(self._pairs(fact, gained), 1)
                        | dict.fromkeys(self._pairs(fact, lost), -1)
                        for fact in self.cases.possible(variable, case.known)
                    ]
                    yield from self._all_equal(rows, change)
        by_slot_read: dict[int, Row] = {}
        for slot, shift in case.shifts.items():
            stride = self.strides.get(slot, (0, 0))[1]
            if stride and shift.weights.keys() <= self.strides.keys():
                constant, weights = self._in_strides(shift)
                _sum(change, {self.first_slot + slot: constant // stride}, 1)
                for read, weight in weights.items():
                    row = by_slot_read.setdefault(read, {})
                    _sum(row, {self.first_slot + slot: weight // stride}, 1)
            else:
                self.cases.unruly_slots.add(slot)
        yield from by_slot_read.values()
        return change

    def _in_strides(self, term: Linear) -> tuple[Number, dict[int, Number]]:
        """The term's value where each slot is at its base, and what a stride of each adds."""
        weights, strides = term.weights.items(), self.strides
        at_bases = term.constant + sum([weight * strides[slot][0] for slot, weight in weights])
        return at_bases, {slot: weight * strides[slot][1] for slot, weight in weights}

    def _scale_of(self, equality: Linear) -> int:
        constant, weights = self._in_strides(equality)
        return lcm(constant.denominator, *[weight.denominator for weight in weights.values()])

    def _at_start(self) -> Row:
        """A slot starts at its base."""
        facts = self.task.initial.tolist()
        return _sum(self._weight_of(facts), {self.swaps: self._swaps(facts)}, 1)

    def _where_condition_holds(self) -> Generator[Row, None, Row]:
        sure = sorted(self.sure)
        total, maybe = self._weight_of(sure), list[int]()
        for facts in self.values:
            if len(facts) > 1:
                rows = [dict.fromkeys(self._unknowns_with(fact, sure), 1) for fact in facts]
                yield from self._all_equal(rows, total)
                yield from ({pair: 1} for fact in facts for pair in self._pairs(fact, maybe))
                maybe += facts
        # The slots' weights must be a sum of multiples of the equalities.
        rows = [{self.first_slot + slot: 1} for slot in range(self.task.numerics.slot_count)]
        for times, equality in enumerate(self.equalities, self.swaps + 1):
            (constant, weights), scale = self._in_strides(equality), self._scale_of(equality)
            _sum(total, {times: int(constant * scale)}, -1)
            for slot, weight in weights.items():
                _sum(rows[slot], {times: int(weight * scale)}, -1)
        yield from rows
        return total

    def invariant(self, weights: Row, modulus: int) -> Invariant:
        pairs = (
            [(one, other) for n, one in enumerate(self.basic) for other in self.basic[:n]]
            if self.has_pairs
            else []
        )
        slots = {
            slot: quotient(weights[unknown], self.strides[slot][1])
            for slot, unknown in enumerate(range(self.first_slot, self.swaps))
            if unknown in weights
        }
        facts = enumerate(self.basic, self.pairs_count)
        count = Count(
            {fact: weights[unknown] for unknown, fact in facts if unknown in weights},
            slots,
            {pair: weights[unknown] for unknown, pair in enumerate(pairs) if unknown in weights},
            self.arrangement if self.swaps in weights else {},
        )
        guards = [
            (equality, weights[times] * self._scale_of(equality))
            for times, equality in enumerate(self.equalities, self.swaps + 1)
            if times in weights
        ]
        return Invariant(count, modulus, tuple(guards))


def _sum(total: Row, row: Row, sign: int) -> Row:
    """Changes the total, and gives it."""
    for unknown, entry in row.items():
        total[unknown] = total.get(unknown, 0) + sign * entry
        if not total[unknown]:
            del total[unknown]
    return total


def find_parity(equations: Equations, operators: Iterable[int]) -> Invariant | None:
    if equations.size > MOST_UNKNOWNS:
        return None
    echelon, seen = BitRows(equations.meter), set()
    for row in equations.rows(operators):
        odd = frozenset([unknown for unknown, entry in row.items() if entry & 1])
        if odd not in seen:
            seen.add(odd)
            echelon.add(sum([1 << unknown for unknown in odd]))
    gap = sum([1 << unknown for unknown, entry in equations.gap.items() if entry & 1])
    digits = f"{echelon.weights_against(gap):b}"[::-1]
    weights = {unknown: 1 for unknown, digit in enumerate(digits) if digit == "1"}
    return equations.invariant(weights, 2) if weights else None


def find_remainder(equations: Equations, operators: Iterable[int]) -> Invariant | None:
    """By any modulus."""
    if equations.size > MOST_UNKNOWNS:
        return None
    lattice = Lattice(equations.meter)
    for row in equations.rows(operators):
        lattice.add(row)
    found = lattice.weights_against(equations.gap)
    return equations.invariant(*found) if found else None
