"""What can be reached within the checked limits of the numbers."""

from __future__ import annotations

from planner.explaining.budget import Budget
from planner.explaining.claims import Claim, Multiples, OffStride, Within
from planner.explaining.reach import Reach
from planner.ground_task.task import NEGATIVE, POSITIVE, ZERO
from planner.ground_task.terms import Linear, Operation, combine, slot_term, slots_in
from planner.model.formulas import Comparison, Constant, Expression, FunctionTerm
from planner.model.task import Task
from planner.proving.refuter import Refuter
from planner.situations.arithmetic import ground_term
from planner.situations.world import Binding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.ground_task.terms import Term

SIGNS = {"<": NEGATIVE, "=": ZERO, ">": POSITIVE}


class Bounded(Reach):
    """The relaxation, less all that needs a comparison which the limits rule out.

    The refuter's task must keep all plans.
    """

    def __init__(self, task: Task, budget: Budget, refuter: Refuter) -> None:
        refuter.check_limits()
        grounded, facts = refuter.task, refuter.reachable.facts
        self.box, self.names = refuter.box, grounded.names
        budget.step(4 * grounded.fact_count)
        unreached = {self.names.atom(f) for f in range(grounded.fact_count) if f not in facts}
        alone = [
            self.names.atom(fact)
            for variable, fact in enumerate(grounded.initial.tolist())
            if len(facts.intersection(grounded.facts_of[variable])) == 1
        ]
        constant = [*self.names.constant_atoms(), *filter(None, alone)]
        super().__init__(task, budget, set(self.names.reachable_atoms()) - unreached, constant)
        slots = self.names.slots[: grounded.numerics.slot_count]
        self._slots = {name: slot for slot, name in enumerate(slots)}

    def _comparison(self, comparison: Comparison, binding: Binding, positive: bool) -> int:
        difference = self._difference(comparison, binding)
        if difference is None:
            return super()._comparison(comparison, binding, positive)
        self.budget.step(20)
        signs = sum([SIGNS[sign] for sign in comparison.operator])
        return self.box.allows(difference, signs if positive else signs ^ sum(SIGNS.values()))

    def _difference(self, comparison: Comparison, binding: Binding) -> Term | None:
        return combine(
            "-", self._term(comparison.left, binding), self._term(comparison.right, binding)
        )

    def _term(self, expression: Expression, binding: Binding) -> Term | None:
        """None if it is undefined, or reads a term of which nothing is known."""
        if isinstance(expression, Constant):
            return expression.value
        if not isinstance(expression, FunctionTerm):
            left, right = (
                self._term(expression.left, binding),
                self._term(expression.right, binding),
            )
            return combine(expression.operator, left, right)
        name = ground_term(expression, binding)
        if name in self._slots:
            return slot_term(self._slots[name])
        return None if expression.function in self.changed else self.task.values.get(name)

    def within(self, term: FunctionTerm) -> Claim | None:
        if (slot := self._slots.get(ground_term(term, {}))) is None:
            return None
        below, high = self.box.most.get((slot, -1)), self.box.most.get((slot, 1))
        is_known = below is not None or high is not None
        return Within(term, None if below is None else -below, high) if is_known else None

    def off_stride(self, equality: Comparison) -> list[Claim]:
        """The argument by divisors, if that rules the equality out."""
        difference, box = self._difference(equality, {}), self.box
        if difference is None or not (modulus := box.modulus_against_zero(difference)):
            return []
        found: dict[Claim, None] = {}
        for slot in slots_in(difference):
            base, stride = box.limits.strides[slot]
            alike = [
                name
                for name, other in self._slots.items()
                if name[0] == self.names.slots[slot][0]
                and stride
                and box.remainder(slot_term(other), stride) == base % stride
            ]
            if alike:
                found[Multiples(tuple(alike), base % stride, stride)] = None
        remainder = box.remainder(difference, modulus)
        assert remainder is not None
        sides = [self._term(side, {}) for side in (equality.left, equality.right)]
        fixed = next((side for side in sides if not isinstance(side, (Linear, Operation))), None)
        return [*found, OffStride(equality, remainder, modulus, fixed)]
