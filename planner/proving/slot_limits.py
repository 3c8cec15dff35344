"""Finds bounds on the slots, and the strides in which they move (Granger 1989)."""

from __future__ import annotations

from math import gcd

from planner.analysis.ranges import Ranges
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.ground_task.terms import Linear, Operation, as_linear, magnitude, slot_term
from planner.model.formulas import Number, quotient
from planner.proving.checking.invariants import Ceiling, SlotLimits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from typing import TypeAlias

    from planner.ground_task.terms import Term

    Stride: TypeAlias = tuple[Number, Number]  # A base, and what all values differ from it by.

FINEST = 1 << 40  # A slot whose stride has a larger denominator is taken to have none.
TERM_WORK = 4000


def find_slot_limits(task: GroundTask, live: Container[int], meter: Meter) -> SlotLimits:
    """If only the `live` operators ever apply."""
    slots: list[Term] = [slot_term(slot) for slot in range(task.numerics.slot_count)]
    if not slots:
        return SlotLimits()
    ranges, ceilings = Ranges(task, slots, meter, live), {}
    for (slot, sign), floor in ranges.floors.items():
        if not isinstance(floor, float):
            ceilings[slot, -sign] = Ceiling(-floor)
            known, distances = ranges.cycle_floors[slot, sign]
            if distances and floor == known:
                ceilings[slot, -sign] = Ceiling(
                    -sign * (task.numerics.initial[slot] or 0), distances
                )
    return SlotLimits(ceilings, _strides(ranges))


def _strides(ranges: Ranges) -> dict[int, Stride]:
    """Each slot starts as a constant, and takes in what is assigned to it until nothing is new."""
    initial = ranges.task.numerics.initial
    strides: dict[int, Stride] = {slot: (initial[slot] or 0, 0) for slot in ranges.distinct}
    has_changed = True
    while has_changed:
        before = strides.copy()
        for slot, (base, stride) in before.items():
            for update in ranges.distinct[slot]:
                ranges.meter.spend(TERM_WORK)
                if value := _stride_of(update.value, strides):
                    stride = _divisor(stride, value[1], value[0] - (0 if update.adds else base))
                if not value or stride.denominator > FINEST:
                    del strides[slot]
                    break
                strides[slot] = base, stride
        has_changed = strides != before
    return strides


def _stride_of(term: Term, strides: dict[int, Stride]) -> Stride | None:
    if not isinstance(term, Operation):
        weights = as_linear(term).weights
        if not weights.keys() <= strides.keys():
            return None
        base = as_linear(term).constant + sum([w * strides[s][0] for s, w in weights.items()])
        return base, _divisor(*[weight * strides[slot][1] for slot, weight in weights.items()])
    left, right = _stride_of(term.left, strides), _stride_of(term.right, strides)
    if not (left and right) or term.operator == "/":
        return None
    if term.operator == "*":
        is_scaled = not isinstance(term.right, (Linear, Operation))
        return (left[0] * right[0], magnitude(left[1] * right[0])) if is_scaled else None
    stride, difference = _divisor(left[1], right[1]), left[0] - right[0]
    if term.operator in "+-":
        return left[0] + right[0] if term.operator == "+" else difference, stride
    if term.operator == "abs":
        return difference, _divisor(stride, 2 * difference)
    return left[0], _divisor(stride, difference)


def _divisor(*numbers: Number) -> Number:
    """The greatest of which they are all whole multiples."""
    common: Number = 0
    for number in numbers:
        crossed = common.numerator * number.denominator, number.numerator * common.denominator
        common = quotient(gcd(*crossed), common.denominator * number.denominator)
    return common
