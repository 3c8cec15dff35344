"""h-max and h-add (Bonet and Geffner 2001), and FF (Hoffmann and Nebel 2001).

All three run Dijkstra's algorithm on the delete relaxation. A rule costs its own cost plus the
greatest, or the sum, of its conditions' costs. FF then traces the cheapest supporters back from
the goal and counts each operator once. Only h-max is admissible.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, Longs, grouped
from planner.containers.meter import Meter
from planner.containers.queues import UNREACHED, MonotoneQueue
from planner.containers.tables import Sequences
from planner.heuristics.heuristic import DEAD_END, LARGE, Heuristic, cost_unit, small_costs
from planner.heuristics.relaxation import Relaxation
from planner.states.state import State

MAXIMUM = 0
SUM = 1
RELAXED_PLAN = 2

COUNT_BITS = 26
COUNT_MASK = (1 << 26) - 1
MAX_REPEATS = 1 << 16


@cython.final
@cython.cclass
class Triggers:
    """The rules, merged where they have the same conditions, so that these are counted once.

    An outcome is a position in `outcomes.items`, which holds pairs of a fact and its cost.
    """

    relaxation: Relaxation
    unit: cython.longlong
    size: cython.longlong  # The work of one exploration, roughly.
    conditions: Lists  # Per trigger.
    outcomes: Lists  # Per trigger.
    trigger_of: Ints  # Per outcome, halved.
    operator_of: Ints  # Likewise.
    watchers: Lists  # Per fact, the triggers that need it and more.
    sole: Ints  # Per fact, the trigger that needs just it, or NONE. Last, the one that needs none.
    counts: Longs  # Per watching trigger, its number of conditions.
    ceiling: cython.int  # A cost at which no counter can overflow.
    numeric: Ints  # Triples: an outcome, its comparison, and its cost for one application.
    changes: Longs  # Per such triple, in 1/1024ths.

    def __init__(self, relaxation: Relaxation, mode: cython.int, meter: Meter) -> None:
        self.relaxation, task = relaxation, relaxation.task
        self.unit = cost_unit(task, mode)
        distinct, trigger_of_rule = Sequences(), Ints()
        starts = relaxation.conditions.starts.data
        for several in range(1, -1, -1):  # Only triggers with several conditions need counters.
            trigger_of_rule.resize(relaxation.operators.size, NONE)
            for rule in range(relaxation.operators.size):
                if (starts[rule + 1] - starts[rule] > 1) == several:
                    trigger_of_rule.data[rule] = distinct.insert(
                        relaxation.conditions.items.data, starts[rule], starts[rule + 1]
                    )
                    meter.spend(30)
        self.conditions = distinct.lists
        self._add_watchers(meter)
        rules = grouped(trigger_of_rule, self.conditions.count)
        self._add_outcomes(rules, small_costs(task, mode), meter)
        self.size = self.conditions.items.size + self.trigger_of.size + task.fact_count

    @cython.cfunc
    def _add_watchers(self, meter: Meter) -> None:
        facts, conditions = self.relaxation.task.fact_count, self.conditions
        self.sole, self.counts = Ints(facts + 1, NONE), Longs()
        longest: cython.longlong = 1
        for trigger in range(conditions.count):
            length = conditions.length(trigger)
            longest = max(longest, length)
            if length > 1:
                self.counts.push(length)
            else:
                start = conditions.starts.data[trigger]
                self.sole.data[conditions.items.data[start] if length else facts] = trigger
        self.ceiling = min(LARGE, 64 * cython.cast(cython.longlong, LARGE) // longest)
        counted = Lists()
        counted.items.extend(conditions.items.data, 0, conditions.starts.data[self.counts.size])
        counted.starts, counted.count = conditions.starts, self.counts.size
        self.watchers = counted.inverted(facts, meter)

    @cython.cfunc
    def _add_outcomes(self, rules: Lists, costs: Ints, meter: Meter) -> None:
        relaxation, effects = self.relaxation, self.relaxation.effects
        self.outcomes, self.trigger_of, self.operator_of = Lists(), Ints(), Ints()
        self.numeric, self.changes = Ints(), Longs()
        pairs, latest = self.outcomes.items, Ints(relaxation.task.fact_count, NONE)
        for trigger in range(rules.count):
            first = pairs.size
            for i in range(rules.starts.data[trigger], rules.starts.data[trigger + 1]):
                rule = rules.items.data[i]
                operator = relaxation.operators.data[rule]
                cost = 0 if operator == NONE else costs.data[operator]
                for j in range(effects.starts.data[rule], effects.starts.data[rule + 1]):
                    fact = effects.items.data[j]
                    if rule >= relaxation.first_numeric:
                        self._note_numeric(pairs.size, rule - relaxation.first_numeric, cost)
                    elif latest.data[fact] >= first:
                        if cost < pairs.data[latest.data[fact] + 1]:
                            pairs.data[latest.data[fact] + 1] = cost
                            self.operator_of.data[latest.data[fact] >> 1] = operator
                        continue
                    latest.data[fact] = pairs.size
                    pairs.push(fact)
                    pairs.push(cost)
                    self.trigger_of.push(trigger)
                    self.operator_of.push(operator)
                meter.spend(30)
            self.outcomes.close()

    @cython.cfunc
    def _note_numeric(self, outcome: cython.int, index: cython.int, cost: cython.int) -> None:
        self.numeric.push(outcome)
        self.numeric.push(self.relaxation.comparisons.data[index])
        self.numeric.push(cost)
        change: cython.double = self.relaxation.changes[index]
        self.changes.push(int(max(-1e18, min(1e18, 1024 * change))))


@cython.final
@cython.cclass
class Additive(Heuristic):
    kind: cython.int
    triggers: Triggers
    pairs: Ints  # The triggers' outcomes; a copy if their costs depend on the state.
    costs: Ints  # Per fact.
    supporters: Ints  # Per fact, the outcome that reached it most cheaply.
    counters: Longs  # Per trigger: the sum of the costs so far, then COUNT_BITS of what is missing.
    is_goal: Ints
    queue: MonotoneQueue
    plan: Ints  # The outcomes of the last relaxed plan, one per operator, goals' first.
    traced: Ints  # The facts that it reaches.
    charged: Ints  # Per operator, 1 + the cost counted for it in the plan at hand, or 0.
    work: cython.longlong

    def __init__(self, triggers: Triggers, kind: cython.int) -> None:
        Heuristic.__init__(self)
        task = triggers.relaxation.task
        self.kind, self.triggers, self.admissible = kind, triggers, kind == MAXIMUM
        self.pairs = triggers.outcomes.items
        if triggers.numeric.size:
            self.pairs = Ints()
            self.pairs.assign(triggers.outcomes.items)
        self.costs, self.supporters = Ints(task.fact_count), Ints(task.fact_count)
        self.counters, self.is_goal = Longs(triggers.counts.size), Ints(task.fact_count)
        for i in range(task.goal.size):
            self.is_goal.data[task.goal.data[i]] = True
        self.queue, self.plan, self.traced = MonotoneQueue(), Ints(), Ints()
        self.charged = Ints(task.operators.count)

    @cython.cfunc
    @cython.nogil
    def evaluate(self, state: State) -> cython.longlong:
        self.preferred.size = self.plan.size = self.traced.size = 0
        if self.triggers.numeric.size and self.kind != MAXIMUM:
            self._count_repeats(state)
        reached = self._explore(state)
        state.meter.spend(self.work)
        if not reached:
            return DEAD_END
        total: cython.longlong = 0
        for i in range(state.task.goal.size):
            cost = self.costs.data[state.task.goal.data[i]]
            total = max(total, cost) if self.kind == MAXIMUM else total + cost
        if self.kind != MAXIMUM:
            plan_cost = self._trace(state)
            total = plan_cost if self.kind == RELAXED_PLAN else total
        return min(total, LARGE) * self.triggers.unit

    @cython.cfunc
    @cython.nogil
    def _explore(self, state: State) -> cython.bint:
        costs, counters, counts = self.costs.data, self.counters.data, self.triggers.counts.data
        values, is_goal = state.values.data, self.is_goal.data
        self.work = 20 + ((self.costs.size + self.counters.size) >> 2) + 3 * state.values.size
        self.costs.fill(UNREACHED)
        for trigger in range(self.counters.size):
            counters[trigger] = counts[trigger]
        self.queue.clear()
        missing = state.task.goal.size
        for variable in range(state.values.size):
            costs[values[variable]] = 0
            self.supporters.data[values[variable]] = NONE
            missing -= is_goal[values[variable]]
        if self.triggers.sole.data[self.costs.size] != NONE:
            self._fire(self.triggers.sole.data[self.costs.size], 0)
        for variable in range(state.values.size):
            self._settle(values[variable], 0)
        while missing and self.queue.size:
            fact = self.queue.pop()
            if self.queue.key == costs[fact]:
                missing -= is_goal[fact]
                self._settle(fact, costs[fact])
        self.work += 2 * self.queue.cells.size
        return not missing

    @cython.cfunc
    @cython.nogil
    def _settle(self, fact: cython.int, cost: cython.int) -> None:
        if self.triggers.sole.data[fact] != NONE:
            self._fire(self.triggers.sole.data[fact], cost)
        counters, watchers = self.counters.data, self.triggers.watchers.items.data
        start = self.triggers.watchers.starts.data[fact]
        stop = self.triggers.watchers.starts.data[fact + 1]
        change: cython.longlong = 0 if self.kind == MAXIMUM else cost
        change = (change << COUNT_BITS) - 1
        for i in range(start, stop):
            counter = counters[watchers[i]] + change
            counters[watchers[i]] = counter
            if not counter & COUNT_MASK:
                self._fire(
                    watchers[i], max(cost, min(counter >> COUNT_BITS, self.triggers.ceiling))
                )
        self.work += stop - start

    @cython.cfunc
    @cython.nogil
    def _fire(self, trigger: cython.int, base: cython.int) -> None:
        pairs, costs = self.pairs.data, self.costs.data
        start = self.triggers.outcomes.starts.data[trigger]
        stop = self.triggers.outcomes.starts.data[trigger + 1]
        for outcome in range(start, stop, 2):
            fact, cost = pairs[outcome], base + pairs[outcome + 1]
            if cost < costs[fact]:
                cost = min(cost, self.triggers.ceiling)
                if cost < costs[fact]:
                    costs[fact], self.supporters.data[fact] = cost, outcome
                    self.queue.push(cost, fact)
        self.work += 3 + ((stop - start) >> 1)

    @cython.cfunc
    @cython.nogil
    def _trace(self, state: State) -> cython.longlong:
        """Fills `plan` and `preferred`. A traced fact's supporter is complemented."""
        supporters, charged = self.supporters.data, self.charged.data
        starts, conditions = (
            self.triggers.conditions.starts.data,
            self.triggers.conditions.items.data,
        )
        for i in range(state.task.goal.size):
            self._need(state.task.goal.data[i])
        total: cython.longlong = 0
        done: cython.int = 0
        while done < self.traced.size:
            outcome = ~supporters[self.traced.data[done]] - 1
            done += 1
            trigger = self.triggers.trigger_of.data[outcome >> 1]
            operator = self.triggers.operator_of.data[outcome >> 1]
            ready: cython.bint = True
            for i in range(starts[trigger], starts[trigger + 1]):
                if not state.holds.data[conditions[i]]:
                    ready = False
                    self._need(conditions[i])
            if operator == NONE:
                # A derived fact that must become false costs something, we know not what.
                total += starts[trigger] == starts[trigger + 1]
                continue
            if ready:
                self.preferred.push(operator)
            if not charged[operator]:
                self.plan.push(outcome)
                charged[operator] = 1
            extra = max(0, self.pairs.data[outcome + 1] + 1 - charged[operator])
            charged[operator] += extra
            total += extra
        for i in range(self.plan.size):
            charged[self.triggers.operator_of.data[self.plan.data[i] >> 1]] = 0
        state.meter.spend(12 * done)
        return total

    @cython.cfunc
    @cython.nogil
    def _need(self, fact: cython.int) -> None:
        if self.supporters.data[fact] >= 0:
            self.supporters.data[fact] = ~(self.supporters.data[fact] + 1)
            self.traced.push(fact)

    @cython.cfunc
    @cython.nogil
    def _count_repeats(self, state: State) -> None:
        """Charges each numeric outcome for as many applications as would close the gap."""
        triples = self.triggers.numeric.data
        for index in range(self.triggers.changes.size):
            comparison = triples[3 * index + 1]
            if state.holds.data[state.task.numerics.comparison_facts.data[comparison]]:
                continue
            repeats: cython.double = 1
            if state.calculator.evaluate(
                state.task.numerics.comparison_expressions.data[comparison], state.numbers.data
            ):
                gap = -1024.0 * state.calculator.numerator / state.calculator.denominator
                change = self.triggers.changes.data[index]
                repeats = gap / change if change else 1 + abs(gap) / 1024
                if repeats < -1e-6:
                    repeats = 2 - 2 * repeats  # It moves away from an equality.
            whole = cython.cast(cython.longlong, max(1, min(repeats + 0.999, MAX_REPEATS)))
            self.pairs.data[triples[3 * index] + 1] = min(whole * triples[3 * index + 2], LARGE)
        state.meter.spend(20 * self.triggers.changes.size)
