"""Which assignments may make a false comparison true.

Where the comparison is linear and the assignments are constant increases, only those that move it
the right way can (Scala, Haslum and Thiébaux 2016, "Heuristics for numeric planning via
subgoaling"). Otherwise any assignment to a slot that it reads is taken to.
"""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.grounding.metric import combine_linear
from planner.grounding.task import (
    CONSTANT,
    DIVIDED,
    INCREASE,
    MINUS,
    NEGATIVE,
    PLUS,
    POSITIVE,
    SLOT,
    TIMES,
    GroundTask,
)
from planner.model.formulas import quotient

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from planner.grounding.metric import Linear
    from planner.model.formulas import Number

SYMBOLS = {PLUS: "+", MINUS: "-", TIMES: "*", DIVIDED: "/"}
ANY_AMOUNT = float("inf")
SOME_AMOUNT = 0.0


def numeric_achievers(task: GroundTask, meter: Meter) -> Iterator[tuple[int, int, float]]:
    """Each is a conditional effect, a comparison, and the change to its expression."""
    numerics, assignments = task.numerics, task.operators.assignments
    constants = numerics.constants.tolist()
    analyses = [
        _analyse(numerics.expressions[i], constants) for i in range(numerics.expressions.count)
    ]
    readers: dict[int, list[int]] = {}
    for comparison, expression in enumerate(numerics.comparison_expressions.tolist()):
        for slot in analyses[expression][1]:
            readers.setdefault(slot, []).append(comparison)
    for effect in range(assignments.count):
        triples = assignments[effect]
        exact: dict[int, Number] = {}
        vague: dict[int, float] = {}
        for kind, slot, value in zip(triples[::3], triples[1::3], triples[2::3], strict=True):
            amount, reads = analyses[value]
            for comparison in readers.get(slot, ()):
                meter.spend(500)
                form = analyses[numerics.comparison_expressions[comparison]][0]
                if kind != INCREASE:
                    vague[comparison] = ANY_AMOUNT
                elif form is None or amount is None or reads:
                    vague.setdefault(comparison, SOME_AMOUNT)
                else:
                    exact[comparison] = exact.get(comparison, 0) + form[slot] * amount[()]
        for comparison, change in exact.items():
            # Moving up helps unless the comparison is already true of all that is below.
            signs = numerics.comparison_signs[comparison]
            side, other = (POSITIVE, NEGATIVE) if change > 0 else (NEGATIVE, POSITIVE)
            if change and comparison not in vague and (signs & side or not signs & other):
                yield effect, comparison, float(change)
        for comparison, guess in vague.items():
            yield effect, comparison, guess


def _analyse(program: list[int], constants: list[int]) -> tuple[Linear | None, list[int]]:
    """The expression's linear form, if it has one, and the slots that it reads."""
    stack: list[Linear | None] = []
    slots = []
    codes = iter(program)
    for code in codes:
        if code == CONSTANT:
            position = 2 * next(codes)
            stack.append({(): quotient(constants[position], constants[position + 1])})
        elif code == SLOT:
            slots.append(next(codes))
            stack.append({slots[-1]: 1})
        else:
            right = stack.pop()
            stack.append(combine_linear(SYMBOLS[code], stack.pop(), right))
    return stack[0], list(dict.fromkeys(slots))
