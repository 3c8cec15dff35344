"""Which assignments may make a false comparison true.

Where the comparison is linear and the assignments are increases, only those that can move it the
right way do (Scala, Haslum and Thiébaux 2016, "Heuristics for numeric planning via subgoaling").
Otherwise any assignment to a slot that it reads is taken to.
"""

from __future__ import annotations

from planner.containers.arrays import NONE
from planner.containers.meter import Meter
from planner.ground_task.task import INCREASE, NEGATIVE, POSITIVE, GroundTask
from planner.ground_task.terms import Linear, Operation, approximately, combine, slots_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.analysis.ranges import Bound, Ranges
    from planner.ground_task.terms import Term

# In the place of the most that a step changes a comparison's term by.
ANY_AMOUNT = float("inf")  # One step may well be enough, as when it assigns.
SOME_AMOUNT = 0.0
READER_WORK = 500
MOST_EXPRESSIONS = 1000  # With more, finding their ranges would hold up the first plan.


class NumericAchievers:
    """`amounts` numbers the changes that depend on the state."""

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.meter, numerics = task, meter, task.numerics
        self.compared = [numerics.expressions[n] for n in numerics.comparison_expressions.tolist()]
        self.readers: dict[int, list[int]] = {}
        for comparison, term in enumerate(self.compared):
            for slot in slots_in(term):
                self.readers.setdefault(slot, []).append(comparison)
        self.amounts: dict[Term, int] = {}
        self._ranges: Ranges | None = None

    def reached_by(self, effect: int) -> list[tuple[int, float, int]]:
        """What a conditional effect may reach: a comparison, the most that it moves the
        comparison's term the right way, and the number of that change in `amounts` or NONE.
        """
        numerics = self.task.numerics
        changes: dict[int, Term | None] = {}
        vague: dict[int, float] = {}
        for kind, slot, value in self.task.operators.triples(effect):
            for comparison in self.readers.get(slot, ()):
                self.meter.spend(READER_WORK)
                term = self.compared[comparison]
                if kind != INCREASE:
                    vague[comparison] = ANY_AMOUNT
                elif not isinstance(term, Linear):
                    vague.setdefault(comparison, SOME_AMOUNT)
                else:
                    part = combine("*", numerics.expressions[value], term.weights[slot])
                    changes[comparison] = combine("+", changes.get(comparison, 0), part)
        reached = [(comparison, guess, NONE) for comparison, guess in vague.items()]
        for comparison, change in changes.items():
            if comparison in vague or change is None:
                continue
            if useful := self._useful_extremes(numerics.comparison_signs[comparison], change):
                is_bounded = len(useful) == 1 and not isinstance(useful[0], float)
                amount = NONE
                if isinstance(change, (Linear, Operation)):
                    amount = self.amounts.setdefault(change, len(self.amounts))
                most = approximately(useful[0]) if is_bounded else SOME_AMOUNT  # type: ignore[arg-type]
                reached.append((comparison, most, amount))
        return reached

    def _useful_extremes(self, signs: int, change: Term) -> list[Bound]:
        """Moving up helps unless the comparison is already true of all that is below."""
        low, high = self._range(change)
        ups = [high] if high > 0 and (signs & POSITIVE or not signs & NEGATIVE) else []
        downs = [low] if low < 0 and (signs & NEGATIVE or not signs & POSITIVE) else []
        return ups + downs

    def _range(self, change: Term) -> tuple[Bound, Bound]:
        if not isinstance(change, (Linear, Operation)):
            return change, change
        operators, expressions = self.task.operators, self.task.numerics.expressions
        if len(expressions) > MOST_EXPRESSIONS:
            return -ANY_AMOUNT, ANY_AMOUNT
        if self._ranges is None:
            from planner.analysis.ranges import Ranges  # Most tasks change slots by constants.

            assigned = sorted(set(operators.assignments.items.tolist()[2::3]))
            self._ranges = Ranges(self.task, [expressions[n] for n in assigned], self.meter)
        return self._ranges.range_of(change)
