"""The state equation (Bonet 2013), with numbers (Piacentini, Castro, Cire and Beck 2018).

Over a whole plan, a fact is made true at least as often as it is used up, and the steps' changes to
a sum of slots take it to where it must end. These are linear in how often each operator runs, and
see the budgets, stocks and scarce parts that the delete relaxation does not. The counts of every
plan, from every reachable state, meet them: what cannot be said exactly is given the benefit.
"""

from __future__ import annotations

from planner.analysis.cycles import INFINITY
from planner.analysis.ranges import Ranges
from planner.containers.meter import Meter
from planner.ground_task.task import NEGATIVE, POSITIVE, ZERO, GroundTask
from planner.ground_task.terms import Linear, combine, is_integral, slot_term, value_of
from planner.model.formulas import Number
from planner.spaces.ground import GroundCursor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.ground_task.terms import Term

ENTRY_WORK = 300


class StateEquation:
    """It has a row for each basic fact, and then for each of `sums`.

    Each of those must end at 0 or more. `columns` has, for each operator, the most that it
    adds to each row.
    """

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.meter = task, meter
        self.fact_rows = task.first_fact[task.basic_count]
        self.columns: list[dict[int, Number]] = []
        self.sums: list[Linear] = []
        self.strict: set[int] = set()  # The rows that must end above 0.
        self._goal = set(task.goal.tolist())
        self.goal_rows = [fact for fact in self._goal if fact < self.fact_rows]
        variable_of = task.variable_of.tolist()
        for operator in range(task.operators.count):
            self.columns.append(self._flow(operator, variable_of))
        if task.has_numeric_fluents:
            self._add_sums()

    @property
    def row_count(self) -> int:
        return self.fact_rows + len(self.sums)

    def demands(self, state: GroundCursor) -> list[Number | None]:
        """What the steps from this state must add to each row. None where a slot is undefined."""
        holds = state.holds.tolist()
        demands: list[Number | None]
        demands = [(fact in self._goal) - holds[fact] for fact in range(self.fact_rows)]
        for term in self.sums:
            value = value_of(term, state.value)
            demands.append(None if value is None else -value)
        self.meter.spend(50 * self.fact_rows + 1000 * len(self.sums))
        return demands

    def _flow(self, operator: int, variable_of: list[int]) -> dict[int, Number]:
        operators = self.task.operators
        needed = {variable_of[fact]: fact for fact in operators.preconditions[operator]}
        flow: dict[int, Number] = {}
        for fact in operators.effects[operator]:
            before = needed.get(variable_of[fact])
            if before != fact:
                flow[fact] = 1
                if before is not None:
                    flow[before] = -1
        for effect in operators.conditionals[operator]:
            for fact in operators.conditional_effects[effect]:
                flow[fact] = int(needed.get(variable_of[fact]) != fact)
        self.meter.spend(ENTRY_WORK * (3 + len(flow)))
        return flow

    def _add_sums(self) -> None:
        task, numerics = self.task, self.task.numerics
        slots = [slot_term(slot) for slot in range(numerics.slot_count)]
        ranges = Ranges(task, [*slots], self.meter)
        for (slot, sign), floor in ranges.floors.items():
            if not isinstance(floor, float):
                self._add_sum(Linear(-floor, {slot: sign}), ranges, is_strict=False)
        for comparison, fact in enumerate(numerics.comparison_facts.tolist()):
            term = numerics.expressions[numerics.comparison_expressions[comparison]]
            signs = numerics.comparison_signs[comparison]
            if fact not in self._goal or not isinstance(term, Linear):
                continue
            margin = not signs & ZERO and numerics.integral and is_integral(term)
            for sign, excluded in ((1, NEGATIVE), (-1, POSITIVE)):
                side = combine("-", combine("*", term, sign), int(margin))
                if isinstance(side, Linear) and not signs & excluded:
                    self._add_sum(side, ranges, is_strict=not (signs & ZERO or margin))

    def _add_sum(self, term: Linear, ranges: Ranges, *, is_strict: bool) -> None:
        """Unless some step may add any amount to it."""
        entries: dict[int, Number] = {}
        for (operator, effect), change in self._changes(term, ranges).items():
            loss = combine("*", change, -1)
            least = -INFINITY if loss is None else ranges.least_where(loss, operator, effect)
            if isinstance(least, float):
                return
            most = max(-least, 0) if self.task.operators.conditions[effect] else -least
            entries[operator] = entries.get(operator, 0) + most
        for operator, most in entries.items():
            if most:
                self.columns[operator][self.row_count] = most
        if is_strict:
            self.strict.add(self.row_count)
        self.sums.append(term)

    def _changes(self, term: Linear, ranges: Ranges) -> dict[tuple[int, int], Term | None]:
        """By operator and conditional effect. None where assignments that agree would add up."""
        changes: dict[tuple[int, int], Term | None] = {}
        for slot, weight in term.weights.items():
            for update in ranges.updates.get(slot, ()):
                self.meter.spend(4 * ENTRY_WORK)
                change: Term | None = update.value
                if not update.adds:
                    change = combine("-", change, slot_term(slot)) if update.alone else None
                key = update.operator, update.effect
                changes[key] = combine("+", changes.get(key, 0), combine("*", change, weight))
        return changes
