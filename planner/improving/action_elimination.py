"""Action elimination: removes needless actions from a plan (Nakhost and Müller 2010).

Each action in turn is left out, along with whatever then no longer applies. If the goal is still
reached, at no greater cost, the shorter plan is kept. That is quadratic, so it has a budget, past
which only loops are cut.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, Longs, ints
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.search.search import MAX_PATH_COST
from planner.spaces.ground import GroundCursor, GroundSpace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

WORK_PER_STEP = 1000  # It is added to any budget.
TEST_WORK = 8  # Of finding that a step no longer applies.


@cython.cclass
class ActionElimination:
    """It changes the plan in place, and leaves it valid wherever a limit may interrupt."""

    space: GroundSpace
    state: GroundCursor
    costs_vary: cython.bint  # Leaving steps out may make the metric worse.
    plan: Ints
    rest: Ints  # What would remain of the plan from the step that is left out.
    seen: Rows
    states: Ints  # Per step, the number in `seen` of the state before it; then of the last.
    costs: Longs  # If they vary, the sum of the signed costs up to each of those states.
    last_chance: Ints  # Per step, a goal that no later step can achieve, or NONE.

    def __init__(self, space: GroundSpace, meter: Meter, plan: Ints) -> None:
        self.space, self.state = space, GroundCursor(space, meter)
        self.plan, self.rest = plan, Ints()
        self.costs_vary = space.task.has_charges or space.task.numerics.final != NONE
        self.seen, self.states, self.last_chance = Rows(space.width, meter), Ints(), Ints()
        self.states.push(self.seen.insert(space.initial))
        self.costs = Longs(1)
        self._replay(0)

    def shorten(self, budget: cython.longlong) -> None:
        """For this, the space must track the tallies."""
        if not self.space.task.scale.gains:
            self.cut_loops()
        meter = self.state.meter
        deadline: cython.longlong = meter.work + budget + WORK_PER_STEP * len(self.plan)
        step: cython.int = 0
        while step < self.plan.size and meter.work < deadline:
            if self._works_without(step):
                self.plan.truncate(step)
                self.plan.extend(self.rest)
                self._replay(step)
            else:
                step += 1

    def cut_loops(self) -> None:
        last_visit = Ints(self.seen.count)
        for step in range(self.states.size):
            last_visit[self.states[step]] = step
        kept: cython.int = 0
        step = last_visit[self.states[0]]
        while step < self.plan.size:
            self.plan[kept] = self.plan[step]
            kept += 1
            step = last_visit[self.states[step + 1]]
        if kept < self.plan.size:
            self.plan.truncate(kept)
            self._replay(0)

    @cython.cfunc
    def _replay(self, start: cython.int) -> None:
        """Brings `states` and `last_chance` up to date with a plan that changed from `start`."""
        task, operators = self.space.task, self.space.task.operators
        self.state.load_row(self.seen, self.states[start])
        self.states.truncate(start + 1)
        self.costs.truncate(start + 1)
        for operator in self.plan.between(start, self.plan.size):
            self.costs.push(self._plus_cost(self.costs[self.costs.size - 1], operator))
            self.state.step(operator)
            self.states.push(self.seen.insert(self.state.words))
        is_open = Ints(task.fact_count)
        self.state.meter.spend((is_open.size >> 2) + TEST_WORK * len(self.plan))
        for fact in task.goal:
            is_open[fact] = True
        self.last_chance = Ints(self.plan.size, NONE)
        for step in range(self.plan.size - 1, -1, -1):
            operator = self.plan[step]
            self._claim_goals(step, operators.effects, operator, is_open)
            for effect in operators.conditionals[operator]:
                self._claim_goals(step, operators.conditional_effects, effect, is_open)

    @cython.cfunc
    def _claim_goals(
        self, step: cython.int, effects: Lists, index: cython.int, is_open: Ints
    ) -> None:
        for fact in effects[index]:
            if is_open[fact]:
                is_open[fact], self.last_chance[step] = False, fact

    @cython.cfunc
    def _works_without(self, dropped: cython.int) -> cython.bint:
        state = self.state
        state.load_row(self.seen, self.states[dropped])
        self.rest.clear()
        cost = self.costs[dropped]
        for step in range(dropped, self.plan.size):
            operator, goal = self.plan[step], self.last_chance[step]
            state.meter.spend(TEST_WORK)
            if step > dropped and state.is_applicable(operator):
                self.rest.push(operator)
                cost = self._plus_cost(cost, operator)
                state.step(operator)
            elif goal != NONE and not state.holds[goal]:
                return False
        if not state.satisfies(self.space.task.goal):
            return False
        if not self.costs_vary:
            return True
        # Rounding takes less than 1 off each step, so most of the exact sums can be saved.
        excess = cost + state.final_cost() - self.costs[self.plan.size]
        state.load_row(self.seen, self.states[self.plan.size])
        return excess - state.final_cost() <= self.plan.size + 1 and self._costs_no_more(dropped)

    @cython.cfunc
    def _plus_cost(self, cost: cython.longlong, operator: cython.int) -> cython.longlong:
        if not self.costs_vary:
            return 0
        return max(-MAX_PATH_COST, min(cost + self.state.signed_cost(operator), MAX_PATH_COST))

    @cython.cfunc
    def _costs_no_more(self, dropped: cython.int) -> cython.bint:
        shorter, start = Ints(), self.space.initial
        shorter.extend_range(self.plan, 0, dropped)
        shorter.extend(self.rest)
        cost = self.state.exact_cost_of_plan(start, shorter)
        return cost <= self.state.exact_cost_of_plan(start, self.plan)


def loop_cutter(space: GroundSpace) -> Callable[[list[int]], list[int]]:
    def without_loops(plan: list[int]) -> list[int]:
        operators = ints(plan)
        ActionElimination(space, Meter(), operators).cut_loops()  # No limit may lose the plan.
        return operators.tolist()

    return without_loops
