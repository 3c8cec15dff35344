"""The integer costs that searches add up, and how they relate to the metric."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.meter import Meter
from planner.ground_task.task import MAX_COST, CostScale, GroundTask
from planner.model.formulas import quotient, simplest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.grounding.metric import SplitMetric
    from planner.model.formulas import Number

# About what the largest cost becomes where costs must be rounded. More would keep more digits, and
# leave less room for costs that grow with the state.
ROUNDED_COST = 1 << 30


def set_costs(
    task: GroundTask, metric: SplitMetric, amounts: list[Number], resolution: int, meter: Meter
) -> None:
    """Each operator comes with the position of its constant cost in `amounts`."""
    costs = task.operators.costs
    is_used = Ints(len(amounts))
    for operator in range(costs.size):
        is_used[costs[operator]] = True
    used = [amounts[position] for position in range(is_used.size) if is_used[position]]
    if task.has_charges or task.numerics.final != NONE:
        _set_varying_costs(task, metric, amounts, used, resolution, meter)
        return
    factor = _factor(used, max(used, default=0), resolution)
    exact = _round_down(task, amounts, is_used, factor)
    uniform = exact and len(used) <= 1 and 0 not in used
    task.scale = CostScale(factor, metric.offset, metric.sign, exact=exact, uniform=uniform)


def _set_varying_costs(
    task: GroundTask,
    metric: SplitMetric,
    amounts: list[Number],
    used: list[Number],
    resolution: int,
    meter: Meter,
) -> None:
    from planner.grounding.cost_bounds import CostBounds

    bounds = CostBounds(task, meter)
    largest = max(max(used, default=0), bounds.typical_cost)
    if bounds.coefficients is None:
        factor = _rounding_factor(largest or 1)
    else:
        factor = _factor(used + bounds.coefficients, largest, resolution)
    _round_down(task, amounts, Ints(len(amounts), True), factor)
    operator: cython.int
    for operator, least in bounds.least_costs.items():
        whole = 0 if isinstance(least, float) else max(least, 0) * factor // 1
        task.operators.costs[operator] = min(whole, MAX_COST)
    task.scale = CostScale(
        factor,
        metric.offset + metric.sign * (bounds.least_final - bounds.most_gained),
        metric.sign,
        credit=simplest(bounds.most_gained * factor),
        exact=False,
        uniform=False,
        bounded=bounds.bounded,
        gains=bounds.gains,
    )


def _factor(amounts: list[Number], largest: Number, resolution: int) -> Number:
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


def _round_down(task: GroundTask, amounts: list[Number], is_used: Ints, factor: Number) -> bool:
    """Sets the operators' search costs, and tells whether nothing was lost."""
    costs = task.operators.costs
    scaled = [simplest(amount * factor) for amount in amounts]
    rounded = Longs(len(amounts))
    exact = True
    for position in range(rounded.size):
        if is_used[position]:
            whole = min(scaled[position] // 1, MAX_COST)
            rounded[position] = whole
            exact = exact and whole == scaled[position]
    if not exact:
        task.exact_costs = [scaled[position] for position in costs.tolist()]
    for operator in range(costs.size):
        costs[operator] = rounded[costs[operator]]
    return exact
