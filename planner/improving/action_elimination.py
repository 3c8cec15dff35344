"""Removes needless actions from a plan (Nakhost and Müller 2010).

Each action in turn is left out, along with whatever then no longer applies. If the goal is still
reached, at no greater cost, the shorter plan is kept. That is quadratic, so it has a budget, past
which only loops are cut.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.spaces.ground import Space, State

LEAST_WORK = 50_000_000
WORK_PER_STEP = 1000


@cython.final
@cython.cclass
class Eliminator:
    state: State
    costs_vary: cython.bint  # Leaving steps out may make the metric worse.
    plan: Ints
    trial: Ints
    seen: Rows
    states: Ints  # Per step, the number in `seen` of the state before it; then of the last.
    last_chance: Ints  # Per step, a goal that no later step can achieve, or NONE.

    def __init__(self, space: Space, meter: Meter, plan: Ints) -> None:
        self.state, self.plan, self.trial = State(space, meter), plan, Ints()
        self.costs_vary = space.task.has_charges or space.task.numerics.final != NONE
        self.seen, self.states, self.last_chance = Rows(space.layout.width, meter), Ints(), Ints()

    def shorten(self) -> None:
        """Changes the plan in place. It is valid whenever a limit may interrupt."""
        if self.state.task.scale.gains:
            self._trace(0)
        else:
            self.cut_loops()
        meter = self.state.meter
        # As much again as the run has taken so far is in proportion.
        deadline: cython.longlong = 2 * meter.work + LEAST_WORK + WORK_PER_STEP * len(self.plan)
        step: cython.int = 0
        while step < self.plan.size and meter.work < deadline:
            if self._works_without(step):
                self.plan.size = step
                self.plan.extend(self.trial)
                self._trace(step)
            else:
                step += 1

    def cut_loops(self) -> None:
        self._trace(0)
        latest = Ints(self.seen.count)
        for step in range(self.states.size):
            latest[self.states[step]] = step
        kept: cython.int = 0
        step = latest[self.states[0]]
        while step < self.plan.size:
            self.plan[kept] = self.plan[step]
            kept += 1
            step = latest[self.states[step + 1]]
        self.plan.size = kept
        self._trace(0)

    @cython.cfunc
    def _trace(self, start: cython.int) -> None:
        """Brings `states` and `last_chance` up to date with a plan that changed from `start`."""
        state, plan, operators = self.state, self.plan, self.state.operators
        if start:
            self._go_to(start)
        else:
            state.reset()
        self.states.size = start
        self.states.push(self.seen.insert(state.words))
        for step in range(start, plan.size):
            state.step(plan[step])
            self.states.push(self.seen.insert(state.words))
        unclaimed = Ints(state.task.fact_count)
        state.meter.spend((unclaimed.size >> 2) + 10 * cython.cast(cython.longlong, plan.size))
        for i in range(state.task.goal.size):
            unclaimed[state.task.goal[i]] = True
        self.last_chance = Ints(plan.size, NONE)
        for step in range(plan.size - 1, -1, -1):
            operator = plan[step]
            self._claim(step, operators.effects, operator, operator + 1, unclaimed)
            first = operators.first_conditional.data
            self._claim(
                step, operators.conditional_effects, first[operator], first[operator + 1], unclaimed
            )

    @cython.cfunc
    def _claim(
        self, step: cython.int, effects: Lists, start: cython.int, stop: cython.int, unclaimed: Ints
    ) -> None:
        for i in range(effects.starts[start], effects.starts[stop]):
            if unclaimed[effects.items[i]]:
                unclaimed[effects.items[i]] = False
                self.last_chance[step] = effects.items[i]

    @cython.cfunc
    def _go_to(self, step: cython.int) -> None:
        self.state.load(self.seen.cells.data, self.states[step] * self.seen.width)

    @cython.cfunc
    def _works_without(self, dropped: cython.int) -> cython.bint:
        """Fills `trial` with what would remain from that step on."""
        state, plan = self.state, self.plan
        self._go_to(dropped)
        self.trial.clear()
        for step in range(dropped, plan.size):
            operator, goal = plan[step], self.last_chance[step]
            state.meter.spend(8)
            if step > dropped and state.is_applicable(operator):
                self.trial.push(operator)
                state.step(operator)
            elif goal != NONE and not state.holds[goal]:
                return False
        return state.is_goal() and (not self.costs_vary or self._costs_no_more(dropped))

    @cython.cfunc
    def _costs_no_more(self, dropped: cython.int) -> cython.bint:
        shorter = Ints()
        shorter.extend_range(self.plan, 0, dropped)
        shorter.extend(self.trial)
        return self.state.exact_cost_of_plan(shorter) <= self.state.exact_cost_of_plan(self.plan)
