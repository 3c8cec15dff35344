"""What follows for numeric terms from limits on their slots. None stands for "not known"."""

from __future__ import annotations

from planner.ground_task.task import NEGATIVE, POSITIVE, ZERO, GroundTask
from planner.ground_task.terms import Linear, Operation, as_linear, combine, is_integral, magnitude
from planner.model.formulas import Number, quotient
from planner.proving.checking.invariants import SlotLimits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from planner.ground_task.terms import Term


def lightest_total(task: GroundTask, weights: Mapping[int, Number]) -> Number:
    """The least that the facts of any state weigh."""
    variables = {task.variable_of[fact] for fact in weights}
    return sum(min(weights.get(fact, 0) for fact in task.facts_of[one]) for one in variables)


def reduced(number: Number, modulus: Number) -> Number:
    return number % modulus if modulus else number


class Box:
    def __init__(self, task: GroundTask, limits: SlotLimits) -> None:
        self.task, self.limits, numerics = task, limits, task.numerics
        self.most = {
            side: ceiling.most - lightest_total(task, ceiling.facts)
            for side, ceiling in limits.ceilings.items()
        }
        terms = map(numerics.expressions.__getitem__, numerics.comparison_expressions.tolist())
        tests = zip(terms, numerics.comparison_signs.tolist(), strict=True)
        self.comparisons = dict(zip(numerics.comparison_facts.tolist(), tests, strict=True))

    def guards(self, facts: Iterable[int]) -> list[Linear]:
        """Terms that are 0 or more where these facts hold."""
        found = []
        for term, signs in [self.comparisons[f] for f in facts if f in self.comparisons]:
            gap = int(not signs & ZERO and self.task.numerics.integral and is_integral(term))
            if not signs & NEGATIVE:
                found.append(combine("-", term, gap))
            if not signs & POSITIVE:
                found.append(combine("-", -gap, term))
        return [guard for guard in found if isinstance(guard, Linear)]

    def allows(self, term: Term, signs: int) -> bool:
        """False only if the term never has one of these signs."""
        above, below = self.highest(term, 1), self.highest(term, -1)
        if signs & POSITIVE and (above is None or above > 0):
            return True
        if signs & NEGATIVE and (below is None or below > 0):
            return True
        if not signs & ZERO or any(most is not None and most < 0 for most in (above, below)):
            return False
        return not self.modulus_against_zero(term)

    def modulus_against_zero(self, term: Term) -> Number | None:
        """A modulus by which the term always leaves the same remainder, and not 0."""
        if not isinstance(term, Linear):
            return None
        modulus: Number = 0
        for slot, weight in term.weights.items():
            if slot not in self.limits.strides:
                return None
            other = magnitude(weight * self.limits.strides[slot][1])
            while other:
                modulus, other = other, modulus % other
        return modulus if modulus and self.remainder(term, modulus) else None

    def remainder(self, term: Term, modulus: Number) -> Number | None:
        """The one that the term always leaves."""
        if isinstance(term, Operation):
            return self._remainder_of_operation(term, modulus)
        linear = as_linear(term)
        total = linear.constant
        for slot, weight in linear.weights.items():
            if weight:
                if slot not in self.limits.strides:
                    return None
                base, stride = self.limits.strides[slot]
                if reduced(weight * stride, modulus):
                    return None
                total += weight * base
        return reduced(total, modulus)

    def _remainder_of_operation(self, term: Operation, modulus: Number) -> Number | None:
        factor = term.right
        if term.operator == "*" and factor and not isinstance(factor, (Linear, Operation)):
            part = self.remainder(term.left, quotient(modulus, magnitude(factor)))
            return None if part is None else reduced(part * factor, modulus)
        left, right = self.remainder(term.left, modulus), self.remainder(term.right, modulus)
        if left is None or right is None or term.operator in "*/":
            return None
        candidates = {"+": [left + right], "-": [left - right], "abs": [left - right, right - left]}
        results = {reduced(one, modulus) for one in candidates.get(term.operator, [left, right])}
        return results.pop() if len(results) == 1 else None

    def highest(self, term: Term, sign: int, guards: Sequence[Linear] = ()) -> Number | None:
        """Of the term times the sign, where the guards are 0 or more."""
        if isinstance(term, Operation):
            return self._highest_of_operation(term, sign, guards)
        linear = as_linear(term)
        bounds = [self._highest_of_sum(linear, sign)]
        for guard in guards:  # Adding a multiple of one can only raise it, and may cancel a slot.
            for slot, weight in guard.weights.items():
                if sign * linear.weights.get(slot, 0) * weight < 0:
                    multiple = combine("*", guard, -quotient(linear.weights[slot], weight))
                    raised = combine("+", linear, multiple)
                    assert isinstance(raised, Linear)
                    bounds.append(self._highest_of_sum(raised, sign))
        return min((bound for bound in bounds if bound is not None), default=None)

    def _highest_of_sum(self, term: Linear, sign: int) -> Number | None:
        total = sign * term.constant
        for slot, weight in term.weights.items():
            if weight:
                most = self.most.get((slot, 1 if sign * weight > 0 else -1))
                if most is None:
                    return None
                total += magnitude(weight) * most
        return total

    def _highest_of_operation(
        self, term: Operation, sign: int, guards: Sequence[Linear]
    ) -> Number | None:
        operator, left, right = term.operator, term.left, term.right
        if operator == "abs":
            apart = Operation("max", Operation("-", left, right), Operation("-", right, left))
            return self.highest(apart, 1, guards) if sign > 0 else 0
        if operator == "*" and not isinstance(right, (Linear, Operation)):
            most = self.highest(left, sign if right > 0 else -sign, guards)
            return None if most is None else magnitude(right) * most
        if operator in "*/":
            return self._highest_of_product(term, sign, guards)
        first = self.highest(left, sign, guards)
        second = self.highest(right, -sign if operator == "-" else sign, guards)
        known = [most for most in (first, second) if most is not None]
        if operator == ("min" if sign > 0 else "max"):
            return min(known, default=None)
        return None if len(known) < 2 else sum(known) if operator in "+-" else max(known)

    def _highest_of_product(
        self, term: Operation, sign: int, guards: Sequence[Linear]
    ) -> Number | None:
        ends: list[list[Number]] = [[], []]
        for side in (-1, 1):
            for operand, found in zip((term.left, term.right), ends, strict=True):
                if (most := self.highest(operand, side, guards)) is not None:
                    found.append(side * most)
            if sign == side == -1 and all(found and found[0] >= 0 for found in ends):
                return 0
        if len(ends[0]) + len(ends[1]) < 4:
            return None
        if term.operator == "/":
            if ends[1][0] <= 0 <= ends[1][1]:
                return None
            ends[1] = [quotient(1, end) for end in ends[1]]
        return max(sign * one * other for one in ends[0] for other in ends[1])
