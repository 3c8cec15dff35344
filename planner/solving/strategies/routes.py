"""A plan that is made leg by leg, each by a search from where the last one ended."""

from __future__ import annotations

from planner.containers.arrays import Ints, ints
from planner.search.eager import EagerSearch
from planner.search.search import EXHAUSTED, FOUND, RUNNING, Search
from planner.solving.monitor import SLICE
from planner.solving.run import Run
from planner.spaces.space import Problem
from planner.spaces.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator


class Route:
    """The plan so far, in legs, and a cursor at its end."""

    def __init__(self, run: Run, search_for: Callable[[Run], Search]) -> None:
        self.run, self.space, self.search_for = run, run.workspace.space, search_for
        self.is_hopeless = False  # Whether the last search ran out of states, and not of work.
        self.end = self.space.cursor(run.meter)
        self.plan: list[int] = []
        self.leg_starts: list[int] = []

    def take(self, operator: int) -> bool:
        """As a leg of its own, if it applies."""
        if not self.end.is_applicable(operator):
            return False
        self.leg_starts.append(len(self.plan))
        self.plan.append(operator)
        self.end.step(operator)
        return True

    def back_up(self, legs: int) -> None:
        length = self.leg_starts[-legs:][0]
        del self.leg_starts[-legs:]
        self._set_plan(self.plan[:length])

    def straighten(self, legs: int, budget: int) -> None:
        """Makes the last legs one, by a cheaper way to the same facts if it soon finds one."""
        facts, start = ints(self.end.facts()), self.leg_starts[-legs]
        old = self.plan[start:]
        self.back_up(legs)
        problem = Problem(self.space, ints(self.end.words), facts)
        search = EagerSearch(problem, self.run.meter)
        search.bound = self.end.follow(ints(old))
        is_found = self.run.advance(search, budget) == FOUND
        self.leg_starts.append(start)
        self._set_plan(self.plan + (search.plan.tolist() if is_found else old))

    def _set_plan(self, plan: list[int]) -> None:
        self.plan = plan
        self.end.load(self.space.initial)
        self.end.follow(ints(plan))

    def reach(self, facts: list[int], budget: float) -> Generator[None, None, bool]:
        """Adds a leg that ends where these facts hold, and tells whether it could.

        What its search proves holds only for the leg, so none of that goes into the bounds.
        """
        goal = ints(sorted(set(facts)))
        if self.end.satisfies(goal):
            return True
        leg = self.run.replace(workspace=self._workspace_for(goal))
        search = self.search_for(leg)
        deadline, outcome = leg.meter.work + budget, RUNNING
        while outcome not in (FOUND, EXHAUSTED) and leg.meter.work < deadline:
            outcome = leg.advance(search, int(min(SLICE, deadline - leg.meter.work)))
            yield None
        self.is_hopeless = outcome == EXHAUSTED
        if outcome == FOUND:
            self.leg_starts.append(len(self.plan))
            self.plan = leg.plan_of(search, search.plan.tolist())
            self.end.follow(search.plan)
        return outcome == FOUND

    def _workspace_for(self, goal: Ints) -> Workspace:
        """Of the task that starts at the end of the route. Its way back puts the route first."""
        whole, route = self.run.workspace, self.plan
        initial = ints(self.end.facts()[: whole.task.basic_count])
        return Workspace(
            whole.task.replace(initial=initial, goal=goal),
            self.run.meter,
            spare_memory=whole.spare_memory,
            restore=lambda plan: route + plan,
            space=self.space,
            start=self.end,
        )
