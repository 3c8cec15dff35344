"""Which assignments may make a false comparison true.

Where the comparison is linear and the assignments are constant increases, only those that move it
the right way can (Scala, Haslum and Thiébaux 2016, "Heuristics for numeric planning via
subgoaling"). Otherwise any assignment to a slot that it reads is taken to.
"""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.ground_task.task import INCREASE, NEGATIVE, POSITIVE, GroundTask
from planner.ground_task.terms import Linear, Operation, approximately, slots_in
from planner.model.formulas import Number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


ANY_AMOUNT = float("inf")
SOME_AMOUNT = 0.0


def numeric_achievers(task: GroundTask, meter: Meter) -> Iterator[tuple[int, int, float]]:
    """Each is a conditional effect, a comparison, and the change to its expression."""
    numerics, operators = task.numerics, task.operators
    compared = [numerics.expressions[n] for n in numerics.comparison_expressions.tolist()]
    readers: dict[int, list[int]] = {}
    for comparison, term in enumerate(compared):
        for slot in slots_in(term):
            readers.setdefault(slot, []).append(comparison)
    for effect in range(operators.assignments.count):
        exact: dict[int, Number] = {}
        vague: dict[int, float] = {}
        for kind, slot, value in operators.triples(effect):
            amount = numerics.expressions[value]
            for comparison in readers.get(slot, ()):
                meter.spend(500)
                term = compared[comparison]
                if kind != INCREASE:
                    vague[comparison] = ANY_AMOUNT
                elif not isinstance(term, Linear) or isinstance(amount, (Linear, Operation)):
                    vague.setdefault(comparison, SOME_AMOUNT)
                else:
                    exact[comparison] = exact.get(comparison, 0) + term.weights[slot] * amount
        for comparison, change in exact.items():
            # Moving up helps unless the comparison is already true of all that is below.
            signs = numerics.comparison_signs[comparison]
            side, other = (POSITIVE, NEGATIVE) if change > 0 else (NEGATIVE, POSITIVE)
            if change and comparison not in vague and (signs & side or not signs & other):
                yield effect, comparison, approximately(change)
        for comparison, guess in vague.items():
            yield effect, comparison, guess
