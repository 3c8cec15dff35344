"""h-max and h-add (Bonet and Geffner 2001), and FF (Hoffmann and Nebel 2001).

All three run Dijkstra's algorithm on the delete relaxation. A rule costs its own cost plus the
greatest, or the sum, of its conditions' costs. FF then traces the cheapest supporters back from
the goal and counts each operator once. Only h-max is admissible.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs
from planner.containers.queues import UNREACHED, MonotoneQueue
from planner.heuristics.heuristic import DEAD_END, LARGE, REAL_COSTS, UNIT_COSTS, GroundHeuristic
from planner.heuristics.triggers import Triggers, triggers_of
from planner.spaces.ground import GroundCursor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.containers.meter import Meter
    from planner.spaces.workspace import Workspace

MAXIMUM = 0
SUM = 1
RELAXED_PLAN = 2

COUNT_BITS = 26
COUNT_MASK = (1 << 26) - 1
MAX_REPEATS = 1 << 16


@cython.final
@cython.cclass
class Additive(GroundHeuristic):
    kind: cython.int
    triggers: Triggers
    pairs: Ints  # The triggers' outcomes; a copy if their costs depend on the state.
    costs: Ints  # Per fact.
    supporters: Ints  # Per fact, the outcome that reached it most cheaply.
    counters: Longs  # Per trigger: the sum of the costs so far, then COUNT_BITS of what is missing.
    # The counters with the facts of the last state counted. Only changed facts are counted anew.
    at_start: Longs
    counted: Ints  # Per variable in `variables`, its fact in that state.
    variables: Ints  # Those that some rule or goal needs.
    enabled: Ints  # Includes every trigger whose counter is 0 at the start.
    is_enabled: Ints
    ready: Ints  # Triggers that are about to fire.
    is_goal: Ints
    queue: MonotoneQueue
    plan: Ints  # The outcomes of the last relaxed plan, one per operator, goals' first.
    traced: Ints  # The facts that it reaches.
    charged: Ints  # Per operator, 1 + the cost counted for it in the plan at hand, or 0.
    work: cython.longlong

    def __init__(self, triggers: Triggers, kind: cython.int) -> None:
        task = triggers.relaxation.task
        GroundHeuristic.__init__(self, task, admissible=kind == MAXIMUM)
        self.kind, self.triggers = kind, triggers
        self.pairs = triggers.outcomes.items
        if triggers.numeric.size:
            self.pairs = Ints()
            self.pairs.assign(triggers.outcomes.items)
        self.costs, self.supporters = Ints(task.fact_count), Ints(task.fact_count)
        self.counters, self.is_goal = Longs(triggers.counts.size), Ints(task.fact_count)
        for i in range(task.goal.size):
            self.is_goal[task.goal[i]] = True
        self.queue, self.plan, self.traced = MonotoneQueue(), Ints(), Ints()
        self.charged = Ints(task.operators.count)
        self.at_start, self.variables = Longs(), Ints()
        for trigger in range(triggers.counts.size):
            self.at_start.push(triggers.counts[trigger])
        for variable in range(task.variable_count):
            start, stop = task.first_fact[variable], task.first_fact[variable + 1]
            if triggers.relaxation.needed.has_between(True, start, stop):
                self.variables.push(variable)
        self.counted, self.enabled = Ints(self.variables.size, NONE), Ints()
        self.is_enabled, self.ready = Ints(self.counters.size), Ints(triggers.conditions.count + 1)

    @cython.cfunc
    @cython.nogil
    def estimate(self, state: GroundCursor) -> cython.longlong:
        self.preferred.size = self.plan.size = self.traced.size = 0
        if self.triggers.numeric.size and self.kind != MAXIMUM:
            self._count_repeats(state)
        reached = self._explore(state)
        state.meter.spend(self.work)
        if not reached:
            return DEAD_END
        total: cython.longlong = 0
        for i in range(self.task.goal.size):
            cost = self.costs[self.task.goal[i]]
            total = max(total, cost) if self.kind == MAXIMUM else total + cost
        if self.kind != MAXIMUM:
            plan_cost = self._trace(state)
            total = plan_cost if self.kind == RELAXED_PLAN else total
        return min(total, LARGE) * self.triggers.unit

    @cython.cfunc
    @cython.nogil
    def _explore(self, state: GroundCursor) -> cython.bint:
        costs, counters, is_goal = self.costs.data, self.counters.data, self.is_goal.data
        starts, watchers = self.triggers.watchers.starts.data, self.triggers.watchers.items.data
        sole, ready = self.triggers.sole.data, self.ready.data
        missing = self._start(state)
        while missing and self.queue.size:
            fact = self.queue.pop()
            cost = costs[fact]
            if self.queue.key != cost:
                continue
            missing -= is_goal[fact]
            change: cython.longlong = 0 if self.kind == MAXIMUM else cost
            change = (change << COUNT_BITS) - 1
            ready[0] = sole[fact]
            count: cython.int = sole[fact] != NONE
            for i in range(starts[fact], starts[fact + 1]):  # No branch here to mispredict.
                trigger = watchers[i]
                counter = counters[trigger] + change
                counters[trigger] = counter
                ready[count] = trigger
                count += counter & COUNT_MASK == 0
            self._fire(count, cost)
            self.work += 6 + starts[fact + 1] - starts[fact]
        self.work += self.queue.cells.size
        return not missing

    @cython.cfunc
    @cython.nogil
    def _start(self, state: GroundCursor) -> cython.int:
        """Fires what holds in the state. Gives the number of goals that do not."""
        sole, ready, values = self.triggers.sole.data, self.ready.data, state.values.data
        self.work = 20 + ((self.costs.size + self.counters.size) >> 3) + 2 * self.variables.size
        self.costs.fill(UNREACHED)
        self.queue.clear()
        missing = self.task.goal.size
        ready[0] = sole[self.costs.size]
        count: cython.int = ready[0] != NONE
        for i in range(self.variables.size):
            fact = values[self.variables[i]]
            if fact != self.counted[i]:
                self._recount(self.counted[i], fact)
                self.counted[i] = fact
            self.costs[fact], self.supporters[fact] = 0, NONE
            missing -= self.is_goal[fact]
            ready[count] = sole[fact]
            count += sole[fact] != NONE
        counters, at_start, enabled = self.counters.data, self.at_start.data, self.enabled.data
        for trigger in range(self.counters.size):
            counters[trigger] = at_start[trigger]
        kept: cython.int = 0
        for i in range(self.enabled.size):
            enabled[kept] = ready[count + kept] = trigger = enabled[i]
            self.is_enabled[trigger] = at_start[trigger] == 0
            kept += at_start[trigger] == 0
        self.enabled.size = kept
        self._fire(count + kept, 0)
        return missing

    @cython.cfunc
    @cython.nogil
    def _recount(self, lost: cython.int, gained: cython.int) -> None:
        starts, watchers = self.triggers.watchers.starts.data, self.triggers.watchers.items.data
        at_start = self.at_start.data
        if lost != NONE:
            for i in range(starts[lost], starts[lost + 1]):
                at_start[watchers[i]] += 1
        for i in range(starts[gained], starts[gained + 1]):
            at_start[watchers[i]] -= 1
            if at_start[watchers[i]] == 0 and not self.is_enabled[watchers[i]]:
                self.is_enabled[watchers[i]] = True
                self.enabled.push(watchers[i])
        self.work += 5 + 2 * (starts[gained + 1] - starts[gained])

    @cython.cfunc
    @cython.nogil
    def _fire(self, count: cython.int, cost: cython.int) -> None:
        """Fires so many ready triggers, whose last condition had this cost."""
        pairs, costs, counters = self.pairs.data, self.costs.data, self.counters.data
        starts, ready = self.triggers.outcomes.starts.data, self.ready.data
        counted, ceiling = self.counters.size, self.triggers.ceiling
        work: cython.longlong = 0
        for i in range(count):
            trigger = ready[i]
            base: cython.int = cost
            if trigger < counted:
                base = max(cost, min(counters[trigger] >> COUNT_BITS, ceiling))
            outcome, stop = starts[trigger], starts[trigger + 1]
            work += 3 + ((stop - outcome) >> 1)
            while outcome < stop:
                if base + pairs[outcome + 1] < costs[pairs[outcome]]:
                    self._reach(pairs[outcome], base + pairs[outcome + 1], outcome)
                outcome += 2
        self.work += work

    @cython.cfunc
    @cython.nogil
    def _reach(self, fact: cython.int, cost: cython.int, outcome: cython.int) -> None:
        cost = min(cost, self.triggers.ceiling)
        if cost < self.costs[fact]:
            self.costs[fact], self.supporters[fact] = cost, outcome
            self.queue.push(cost, fact)

    @cython.cfunc
    @cython.nogil
    def _trace(self, state: GroundCursor) -> cython.longlong:
        """Fills `plan` and `preferred`. A traced fact's supporter is complemented."""
        supporters, charged = self.supporters.data, self.charged.data
        starts, conditions = (
            self.triggers.conditions.starts.data,
            self.triggers.conditions.items.data,
        )
        for i in range(self.task.goal.size):
            self._need(self.task.goal[i])
        total: cython.longlong = 0
        done: cython.int = 0
        last_trigger: cython.int = NONE
        ready: cython.bint = True
        while done < self.traced.size:
            outcome = ~supporters[self.traced[done]] - 1
            done += 1
            trigger = self.triggers.trigger_of[outcome >> 1]
            operator = self.triggers.operator_of[outcome >> 1]
            if trigger != last_trigger:  # Else a wide operator would take quadratic time.
                last_trigger, ready = trigger, True
                for i in range(starts[trigger], starts[trigger + 1]):
                    if not state.holds[conditions[i]]:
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
            extra = max(0, self.pairs[outcome + 1] + 1 - charged[operator])
            charged[operator] += extra
            total += extra
        for i in range(self.plan.size):
            charged[self.triggers.operator_of[self.plan[i] >> 1]] = 0
        state.meter.spend(12 * done)
        return total

    @cython.cfunc
    @cython.nogil
    def _need(self, fact: cython.int) -> None:
        if self.supporters[fact] >= 0:
            self.supporters[fact] = ~(self.supporters[fact] + 1)
            self.traced.push(fact)

    @cython.cfunc
    @cython.nogil
    def _count_repeats(self, state: GroundCursor) -> None:
        """Charges each numeric outcome for as many applications as would close the gap."""
        triples = self.triggers.numeric.data
        for index in range(self.triggers.changes.size):
            comparison = triples[3 * index + 1]
            if state.holds[self.task.numerics.comparison_facts[comparison]]:
                continue
            gap, change = -state.numbers.gaps[comparison], self.triggers.changes[index]
            repeats: cython.double = gap / change if change else 1 + abs(gap)
            if repeats < -1e-6:
                repeats = 2 - 2 * repeats  # It moves away from an equality.
            whole = cython.cast(cython.longlong, max(1, min(repeats + 0.999, MAX_REPEATS)))
            self.pairs[triples[3 * index] + 1] = min(whole * triples[3 * index + 2], LARGE)
        state.meter.spend(6 * self.triggers.changes.size)


def hmax(workspace: Workspace, meter: Meter) -> Additive:
    return Additive(triggers_of(workspace, meter, REAL_COSTS), MAXIMUM)


def hadd(workspace: Workspace, meter: Meter, costs: int = REAL_COSTS) -> Additive:
    return Additive(triggers_of(workspace, meter, _telling_costs(workspace, costs)), SUM)


def ff(workspace: Workspace, meter: Meter, costs: int = REAL_COSTS) -> Additive:
    return Additive(triggers_of(workspace, meter, _telling_costs(workspace, costs)), RELAXED_PLAN)


def _telling_costs(workspace: Workspace, costs: int) -> int:
    """Steps, for an estimate that need not be admissible, if no operator has a cost of its own."""
    task = workspace.task
    is_free = not task.scale.exact and not any(task.operators.costs.tolist())
    return UNIT_COSTS if costs == REAL_COSTS and is_free else costs
