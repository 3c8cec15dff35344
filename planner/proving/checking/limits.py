"""Checks limits on slots by induction, and finds what can be reached within them."""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.ground_task.task import INCREASE
from planner.proving.checking.box import Box, reduced
from planner.proving.checking.counts import CountCheck
from planner.proving.checking.invariants import Ceiling, Count, Invariant, SlotLimits
from planner.proving.checking.outcomes import Outcomes, TooManyOutcomes

RULE_WORK = 2000
ASSIGNMENT_WORK = 3000


class Reachable:
    """If deletes are ignored, and a comparison holds wherever the box allows it to."""

    def __init__(self, box: Box, meter: Meter) -> None:
        task = box.task
        meter.spend(2 * RULE_WORK * len(box.comparisons))
        self.barred = {fact for fact, test in box.comparisons.items() if not box.allows(*test)}
        self.facts, self.operators = set(range(task.fact_count)), set(range(task.operators.count))
        if self.barred:
            self._explore(box, meter)

    def _explore(self, box: Box, meter: Meter) -> None:
        task, operators = box.task, box.task.operators
        rules = [(task.axiom_bodies[n], [head]) for n, head in enumerate(task.axiom_heads.tolist())]
        for operator in range(operators.count):
            needs = operators.preconditions[operator]
            rules.append((needs, operators.effects[operator]))
            for effect in operators.conditionals[operator]:
                given = operators.conditional_effects[effect]
                rules.append((needs + operators.conditions[effect], given))
            meter.spend(RULE_WORK * (1 + len(operators.conditionals[operator])))
        derived = range(task.first_fact[task.basic_count], task.fact_count)
        self.facts = {*task.initial.tolist(), *box.comparisons} - self.barred
        self.facts.update(fact for fact in derived if task.negative[fact])
        waiting: dict[int, list[tuple[list[int], list[int]]]] = {}
        while rules:
            needs, given = rule = rules.pop()
            meter.spend(RULE_WORK // 2)
            missing = next((fact for fact in needs if fact not in self.facts), None)
            if missing is not None:
                waiting.setdefault(missing, []).append(rule)
                continue
            self.facts.update(given)
            for fact in given:
                rules += waiting.pop(fact, ())
        self.operators = {
            one for one in self.operators if self.facts.issuperset(operators.preconditions[one])
        }


def checked_box(box: Box, outcomes: Outcomes) -> tuple[Box, Reachable]:
    """Of the limits, those that hold at the start, and that each operator keeps if all hold."""
    while True:
        reachable, limits = Reachable(box, outcomes.meter), box.limits
        check = LimitCheck(box, outcomes, reachable.operators)
        kept = SlotLimits(
            {side: one for side, one in limits.ceilings.items() if check.ceiling(*side, one)},
            {slot: one for slot, one in limits.strides.items() if check.stride(slot)},
        )
        if kept == limits:
            return box, reachable
        box = Box(box.task, kept)


class LimitCheck:
    def __init__(self, box: Box, outcomes: Outcomes, live: set[int]) -> None:
        self.box, self.outcomes, self.task = box, outcomes, box.task
        operators = self.task.operators
        self.writers: dict[int, set[int]] = {}  # Per variable, the operators that may change it.
        self.assignments: dict[int, dict[tuple[int, int], set[int]]] = {}
        for operator in live:
            facts = operators.effects[operator]
            for effect in operators.conditionals[operator]:
                facts += operators.conditional_effects[effect]
                for kind, slot, expression in operators.triples(effect):
                    alike = self.assignments.setdefault(slot, {})
                    alike.setdefault((kind, expression), set()).add(operator)
            for variable in outcomes.by_variable(facts):
                self.writers.setdefault(variable, set()).add(operator)
            outcomes.meter.spend(ASSIGNMENT_WORK)

    def stride(self, slot: int) -> bool:
        (base, stride), numerics = self.box.limits.strides[slot], self.task.numerics
        start = numerics.initial[slot]
        if stride < 0 or (start is not None and reduced(start - base, stride)):
            return False
        for kind, expression in self.assignments.get(slot, ()):
            self.outcomes.meter.spend(ASSIGNMENT_WORK)
            wanted = 0 if kind == INCREASE else reduced(base, stride)
            if self.box.remainder(numerics.expressions[expression], stride) != wanted:
                return False
        return True

    def ceiling(self, slot: int, sign: int, ceiling: Ceiling) -> bool:
        count = Count(ceiling.facts, {slot: sign})
        check = CountCheck(Invariant(count), self.box, self.outcomes)
        start = check.at_start()
        if start is None and (ceiling.facts or self.task.numerics.initial[slot] is not None):
            return False
        if start is not None and start > ceiling.most:
            return False
        changers = set[int]().union(*self.assignments.get(slot, {}).values())
        changers.update(*[self.writers.get(variable, ()) for variable in check.variables])
        # Of a slot that may have no value yet, it says nothing that a new one is no higher.
        may_compare = start is not None or all(
            kind == INCREASE for kind, _ in self.assignments.get(slot, ())
        )
        return all(
            (may_compare and check.is_kept_by(operator))
            or (not ceiling.facts and self._stays_below(operator, slot, sign, ceiling))
            for operator in changers
        )

    def _stays_below(self, operator: int, slot: int, sign: int, ceiling: Ceiling) -> bool:
        try:
            outcomes = [
                o for one in self.outcomes.of(operator, (), [slot], joint=True) for o in one
            ]
        except TooManyOutcomes:
            return False
        for outcome in outcomes:
            if slot in outcome.values:
                guards = self.box.guards(outcome.before.values())
                most = self.box.highest(outcome.values[slot], sign, guards)
                if most is None or most > ceiling.most:
                    return False
        return True
