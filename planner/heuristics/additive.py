"""h-max and h-add (Bonet and Geffner 2001), and FF (Hoffmann and Nebel 2001).

All three run Dijkstra's algorithm on the delete relaxation. A unary operator costs its own cost
plus the greatest, or the sum, of its preconditions' costs. FF then traces the best supporters back
from the goal and counts each operator once. Only h-max is admissible.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs, ints
from planner.containers.meter import Meter
from planner.containers.queues import UNREACHED, MonotoneQueue
from planner.heuristics.factoring import FactoredRules
from planner.heuristics.heuristic import DEAD_END, LARGE, REAL_COSTS, UNIT_COSTS, GroundHeuristic
from planner.heuristics.relaxation import Relaxation
from planner.heuristics.unary_operators import GroupedRules, UnaryOperators, unary_operators_of
from planner.spaces.arithmetic import Calculator
from planner.spaces.ground import GroundCursor
from planner.spaces.workspace import Workspace

HMAX = 0
HADD = 1
FF = 2

# A group's counter has the number of its missing preconditions in so many low bits, and above them
# the sum of the others' costs. So one addition updates both.
COUNT_BITS = 26
COUNT_MASK = (1 << COUNT_BITS) - 1
MOST_REPEATS = 1 << 16  # Of a numeric effect. More would tell long ways apart, and overflow sooner.
# The rules are factored once so many times their size has been spent, about twice what that takes.
FACTORING_DELAY = 400
LEAST_FACTORING_DELAY = 5_000_000
WORTH_FACTORING = 0.85  # The part of their size that it may leave.
NEVER = 1 << 62


@cython.cclass
class RelaxationHeuristic(GroundHeuristic):
    kind: cython.int
    relaxation: Relaxation
    calculator: Calculator
    unary: UnaryOperators
    unary_costs: Ints  # A copy of their costs, if those depend on the state.
    rules: GroupedRules  # What it explores: those, or else `factored`.
    rule_costs: Ints
    factored: FactoredRules | None
    until_factoring: cython.longlong  # Work.
    ceiling: cython.int  # A cost at which no counter can overflow.
    is_goal: Ints  # Per fact, as are the next two.
    costs: Ints
    supporters: Ints  # The unary operator that reached it most cheaply. NONE once it is traced.
    counters: Longs
    ready: Ints  # Groups that are about to fire. It has room for all.
    queue: MonotoneQueue
    work: cython.longlong

    # States that are evaluated in a row differ little, so the counters for the facts of the state
    # itself are kept from one to the next.
    variables: Ints  # Those that some precondition or goal is about.
    last_facts: Ints  # Per such variable.
    first_counters: Longs
    applicable: Ints  # Includes every group whose first counter is 0.
    is_listed: Ints  # Per counted group, whether it is in `applicable`.

    plan: Ints  # The last relaxed plan: a unary operator for each of its operators, goals' first.
    traced: Ints  # The facts that it reaches,
    tracing: Ints  # and the supporter of each.
    charged: Ints  # Per operator, the cost that has been counted for it, or NONE.

    def __init__(self, unary: UnaryOperators, kind: cython.int) -> None:
        task = unary.relaxation.task
        GroundHeuristic.__init__(self, task, admissible=kind == HMAX)
        self.kind, self.unary, self.queue = kind, unary, MonotoneQueue()
        self.relaxation, self.calculator = unary.relaxation, Calculator(unary.relaxation.programs)
        self.unary_costs = ints(unary.costs) if unary.numeric.size else unary.costs
        self.variables, self.factored = Ints(), None
        for variable in range(task.variable_count):
            start, stop = task.first_fact[variable], task.end_of_facts(variable)
            if unary.relaxation.is_needed.has_between(True, start, stop):
                self.variables.push(variable)
        self.plan, self.traced, self.tracing = Ints(), Ints(), Ints()
        self.charged, self.is_goal = Ints(task.operators.count, NONE), Ints(task.fact_count)
        for fact in task.goal:
            self.is_goal[fact] = True
        delay = LEAST_FACTORING_DELAY + FACTORING_DELAY * unary.size
        self.until_factoring = NEVER if unary.numeric.size else 0 if unary.factored else delay
        self._use(unary, self.unary_costs)

    def aim_at(self, goal: Ints) -> None:
        """From now on it estimates the cost of these facts, which are some of its first goal's."""
        for fact in self.task.goal:
            self.is_goal[fact] = False
        self.task = self.task.replace(goal=goal)
        for fact in goal:
            self.is_goal[fact] = True

    @cython.cfunc
    def _use(self, rules: GroupedRules, costs: Ints) -> None:
        self.rules, self.rule_costs = rules, costs
        self.is_goal.resize(rules.fact_count, False)
        self.costs, self.supporters = Ints(rules.fact_count), Ints(rules.fact_count)
        self.counters, self.first_counters = Longs(), Longs()
        longest: cython.longlong = 64
        for group in range(rules.counted):
            self.first_counters.push(rules.preconditions.length(group))
            longest = max(longest, self.first_counters[group])
        self.ceiling = 64 * cython.cast(cython.longlong, LARGE) // longest
        self.last_facts, self.applicable = Ints(self.variables.size, NONE), Ints()
        self.is_listed, self.ready = Ints(rules.counted), Ints(rules.preconditions.count + 1)

    @cython.ccall
    def factor(self, meter: Meter) -> None:
        """Heuristics on the same unary operators share the result."""
        self.until_factoring = NEVER
        if self.unary.factored is None:
            rules = FactoredRules(self.unary, meter)
            is_smaller = rules.size < WORTH_FACTORING * self.unary.size
            self.unary.factored = rules if is_smaller else GroupedRules()
        if isinstance(self.unary.factored, FactoredRules):
            self.factored = self.unary.factored
            self._use(self.factored, self.factored.costs)

    @cython.nogil
    def estimate(self, state: GroundCursor) -> cython.longlong:
        if self.until_factoring <= 0:
            with cython.gil:
                self.factor(state.meter)
        self.preferred.clear()
        self.plan.clear()
        self.traced.clear()
        self.work = 20 + ((self.costs.size + self.rules.counted) >> 3) + 2 * self.variables.size
        if self.kind != HMAX:
            self._count_repeats(state)
        total: cython.longlong = DEAD_END
        if self._explore(state):
            total = 0 if self.kind == HMAX else self._trace(state)
            if self.kind != FF:
                total = self._goal_cost()
            total = min(total, LARGE) * self.unary.unit
        self.until_factoring -= self.work
        state.meter.spend(self.work)
        return total

    @cython.nogil
    def _goal_cost(self) -> cython.longlong:
        total: cython.longlong = 0
        for fact in self.task.goal:
            total = max(total, self.costs[fact]) if self.kind == HMAX else total + self.costs[fact]
        return total

    @cython.nogil
    def _explore(self, state: GroundCursor) -> cython.bint:
        """Tells whether it has reached every goal."""
        missing = self._start(state)
        counters, ready = self.counters.data, self.ready.data  # The planner's hottest loop.
        while missing and self.queue.size:
            fact = self.queue.pop()
            cost = self.costs[fact]
            if self.queue.key != cost:
                continue
            missing -= self.is_goal[fact]
            added: cython.longlong = 0 if self.kind == HMAX else cost
            change: cython.longlong = (added << COUNT_BITS) - 1
            count: cython.int = self._list_if_any(self.rules.only_precondition_of[fact], 0)
            for group in self.rules.precondition_of[fact]:  # It has no branch to mispredict.
                counter = counters[group] + change
                counters[group], ready[count] = counter, group
                count += counter & COUNT_MASK == 0
            self._fire(count, cost)
            self.work += 6 + self.rules.precondition_of.length(fact)
        self.work += self.queue.cells.size
        return not missing

    @cython.nogil
    def _list_if_any(self, group: cython.int, count: cython.int) -> cython.int:
        """Puts the group after the first `count` of `ready`, and gives the new count."""
        self.ready[count] = group
        return count + (group != NONE)

    @cython.nogil
    def _start(self, state: GroundCursor) -> cython.int:
        """Fires the groups that apply in the state. Gives the number of goals that do not hold."""
        self.costs.fill(UNREACHED)
        self.queue.clear()
        missing, count = self.task.goal.size, self._list_if_any(self.rules.unconditional, 0)
        for i in range(self.variables.size):
            fact = state.values[self.variables[i]]
            if fact != self.last_facts[i]:
                self._recount(self.last_facts[i], fact)
                self.last_facts[i] = fact
            self.costs[fact], self.supporters[fact] = 0, NONE
            missing -= self.is_goal[fact]
            count = self._list_if_any(self.rules.only_precondition_of[fact], count)
        self.counters.assign(self.first_counters)
        kept: cython.int = 0
        for group in self.applicable:
            self.applicable[kept] = self.ready[count + kept] = group
            self.is_listed[group] = self.first_counters[group] == 0
            kept += self.is_listed[group]
        self.applicable.truncate(kept)
        self._fire(count + kept, 0)
        return missing

    @cython.nogil
    def _recount(self, lost: cython.int, gained: cython.int) -> None:
        if lost != NONE:
            for group in self.rules.precondition_of[lost]:
                self.first_counters[group] += 1
        for group in self.rules.precondition_of[gained]:
            self.first_counters[group] -= 1
            if self.first_counters[group] == 0 and not self.is_listed[group]:
                self.is_listed[group] = True
                self.applicable.push(group)
        self.work += 5 + 2 * self.rules.precondition_of.length(gained)

    @cython.nogil
    def _fire(self, count: cython.int, cost: cython.int) -> None:
        """Applies the first `count` groups of `ready`, whose last precondition had this cost."""
        # The next hottest loop.
        costs, own_costs = self.costs.data, self.rule_costs.data
        effects, starts = self.rules.effects.items.data, self.rules.effects.starts.data
        for group in self.ready.between(0, count):
            base: cython.int = cost
            if group < self.rules.counted:
                base = max(cost, min(self.counters[group] >> COUNT_BITS, self.ceiling))
            for unary in range(starts[group], starts[group + 1]):
                if base + own_costs[unary] < costs[effects[unary]]:
                    self._reach(effects[unary], base + own_costs[unary], unary)
            self.work += 3 + starts[group + 1] - starts[group]

    @cython.nogil
    def _reach(self, fact: cython.int, cost: cython.int, supporter: cython.int) -> None:
        cost = min(cost, self.ceiling)
        if cost < self.costs[fact]:
            self.costs[fact], self.supporters[fact] = cost, supporter
            self.queue.push(cost, fact)

    @cython.nogil
    def _trace(self, state: GroundCursor) -> cython.longlong:
        """Fills `plan` and `preferred`, and gives the relaxed plan's cost."""
        self.tracing.clear()
        for fact in self.task.goal:
            self._need(fact)
        total: cython.longlong = 0
        done: cython.int = 0
        last_group: cython.int = NONE
        applies: cython.bint = True
        while done < self.tracing.size:
            unary = self.tracing[done]
            group, operator = self.unary.group_of[unary], self.unary.operator_of[unary]
            done += 1
            if group != last_group:  # Else a wide operator would take quadratic time.
                last_group, applies = group, True
                for fact in self.unary.preconditions[group]:
                    if not state.holds[fact]:
                        applies = False
                        self._need(fact)
            if operator == NONE:
                # A derived fact that must become false costs something, we know not what.
                total += group == self.unary.unconditional
                continue
            if applies:
                self.preferred.push(operator)
            if self.charged[operator] == NONE:
                self.plan.push(unary)
                self.charged[operator] = 0
            extra = max(0, self.unary_costs[unary] - self.charged[operator])
            self.charged[operator] += extra
            total += extra
        for unary in self.plan:
            self.charged[self.unary.operator_of[unary]] = NONE
        self.work += 12 * done
        return total

    @cython.nogil
    def _need(self, fact: cython.int) -> None:
        if self.supporters[fact] != NONE:
            self.traced.push(fact)
            unary = self.supporters[fact]
            if self.factored is not None:
                unary = self.factored.original(unary, self.supporters)
            self.tracing.push(unary)
            self.supporters[fact] = NONE

    @cython.nogil
    def _count_repeats(self, state: GroundCursor) -> None:
        """Charges each numeric effect for as many applications as would close its gap."""
        for i in range(self.unary.numeric.size):
            unary = self.unary.numeric[i]
            if state.holds[self.unary.effect_of(unary)]:
                continue
            gap = -state.numbers.gaps[self.relaxation.comparisons[i]]
            change, amount = self.relaxation.changes[i], self.relaxation.amounts[i]
            if amount != NONE:
                change = self.calculator.estimate(amount, state.numbers.floats)
                change = change if change * gap > 0 else 0
            repeats: cython.double = gap / change if change else 2 + abs(gap)
            if repeats < -1e-6:
                repeats = 2 - 2 * repeats  # It moves away from an equality.
            whole = cython.cast(cython.longlong, max(1, min(repeats + 0.999, MOST_REPEATS)))
            self.unary_costs[unary] = min(whole * self.unary.costs[unary], LARGE)
        self.work += 6 * self.unary.numeric.size


def hmax(workspace: Workspace, meter: Meter) -> RelaxationHeuristic:
    return RelaxationHeuristic(unary_operators_of(workspace, meter, REAL_COSTS), HMAX)


def hadd(workspace: Workspace, meter: Meter, costs: int = REAL_COSTS) -> RelaxationHeuristic:
    return RelaxationHeuristic(_with_telling_costs(workspace, meter, costs), HADD)


def ff(workspace: Workspace, meter: Meter, costs: int = REAL_COSTS) -> RelaxationHeuristic:
    return RelaxationHeuristic(_with_telling_costs(workspace, meter, costs), FF)


def _with_telling_costs(workspace: Workspace, meter: Meter, costs: int) -> UnaryOperators:
    """An estimate that need not be admissible counts steps, if no operator has a cost."""
    task = workspace.task
    if costs == REAL_COSTS and not task.scale.exact and not any(task.operators.costs.tolist()):
        costs = UNIT_COSTS
    return unary_operators_of(workspace, meter, costs)
