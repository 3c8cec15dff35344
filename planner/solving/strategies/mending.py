"""Makes a plan of steps that were one before the task changed.

The old steps are taken in their order. One that no longer applies is left out, or a short search
*bridges* the gap to it. A last search adds what the goal then lacks. Of the plans that come of
this, the best is the one with the fewest steps added and lost (Fox et al. 2006).
"""

from __future__ import annotations

from collections import Counter

from planner.containers.arrays import ints
from planner.heuristics.additive import ff
from planner.heuristics.heuristic import UNIT_COSTS
from planner.improving.action_elimination import ActionElimination
from planner.improving.rerouting import Rerouting
from planner.runtime.finishing import finish
from planner.search.lazy import LazySearch
from planner.search.lookahead import RelaxedPlanLookahead
from planner.search.milestones.beam import BeamSearch
from planner.search.milestones.roles import Roles, roles_of
from planner.solving.run import Run
from planner.solving.strategies.routes import Route

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

# The work of one search, and that of all the searches of one try, in multiples of it.
LEG_WORK = 400_000
LEG_WORK_PER_SIZE = 60
LEGS_PER_TRY = 5
EFFORTS = (1, 8)  # Each round multiplies that work by so much.
FEW = 0.1  # Of the old steps. If no more than these fail, doing without them is tried first.
SLIGHT = 2  # Steps.
LOSS = 2  # An old step that is lost counts as so many that are added.
NEAR = 0.1  # A plan that differs by no more than this part of the old one is good enough.
SHORTENING_WORK = 1_000_000
STRAIGHTENING_WORK = 30_000


def kept_count(old: Iterable[object], new: Iterable[object]) -> int:
    return (Counter(old) & Counter(new)).total()


def _leg_search(leg: Run) -> LazySearch:
    heuristic = ff(leg.workspace, leg.meter, UNIT_COSTS)
    return LazySearch(leg.problem, leg.meter, heuristic, lookahead=RelaxedPlanLookahead(heuristic))


class Mending:
    def __init__(self, run: Run, steps: list[int]) -> None:
        self.run, self.task, self.steps = run, run.task, steps
        self.leg_work = 0

    def plan(self) -> list[int] | None:
        nearest = self._nearest_starts()
        for start in reversed(nearest):
            if self._is_plan_from(start):
                return self.steps[start:]
        for effort in EFFORTS:
            self.leg_work = effort * (LEG_WORK + LEG_WORK_PER_SIZE * self.task.size)
            plans = []
            for plan in filter(None, self._tries(nearest[0])):
                plans.append(self._shortened(plan))
                is_near = self._distance(plans[-1]) <= SLIGHT + NEAR * len(self.steps)
                if is_near or self.task.has_numeric_fluents:
                    break
            if plans:
                return min(plans, key=self._distance)
        return None

    def _tries(self, nearest: int) -> Iterator[list[int] | None]:
        if self.task.has_numeric_fluents and not self.run.workspace.has_tracked_tallies:
            if roles := roles_of(self.run.workspace, self.run.meter):
                yield self._rerouted(roles, nearest)
        for start in dict.fromkeys([nearest, 0]):
            route = self._route()
            failures = sum([not route.take(step) for step in self.steps[start:]])
            if failures <= SLIGHT + FEW * len(self.steps):
                yield self._finished(route)
            if failures:
                yield self._finished(self._bridged(start))

    def _distance(self, plan: list[int]) -> int:
        kept = kept_count(self.steps, plan)
        return len(plan) - kept + LOSS * (len(self.steps) - kept)

    def _shortened(self, plan: list[int]) -> list[int]:
        steps, meter = ints(plan), self.run.meter
        space = self.run.workspace.exact_space(meter)
        ActionElimination(space, meter, steps).shorten(SHORTENING_WORK)
        return steps.tolist()

    def _needs(self, until: int) -> Iterator[tuple[int, list[int], list[int], dict[int, int]]]:
        """From the last step back to this one: what each variable must be for the rest to work.

        Each step comes with the needs that it ends and those that it brings, and then all of them.
        """
        task, operators = self.task, self.task.operators
        variable_of, basic = task.variable_of, task.first_fact[task.basic_count]
        needs = {variable_of[fact]: fact for fact in task.goal.tolist() if fact < basic}
        yield len(self.steps), [], list(needs.values()), needs
        for index in range(len(self.steps) - 1, until - 1, -1):
            step = self.steps[index]
            brought = [fact for fact in operators.preconditions[step] if fact < basic]
            touched = brought + operators.effects[step]
            for effect in operators.conditionals[step]:
                touched += operators.conditional_effects[effect]
            variables = [variable_of[fact] for fact in touched]
            ended = [needs.pop(variable) for variable in variables if variable in needs]
            needs.update(zip(variables, brought, strict=False))
            yield index, ended, brought, needs

    def _nearest_starts(self) -> list[int]:
        """The steps from which the rest lacks the least. Earlier ones may have been done."""
        holds = self.run.workspace.start_cursor(self.run.meter).holds.tolist()
        lacking, counts = 0, []
        for _, ended, brought, _ in self._needs(0):
            for fact in ended:
                lacking -= not holds[fact]
            for fact in brought:
                lacking += not holds[fact]
            counts.append(lacking)
        least = min(counts)
        return [index for index, count in enumerate(reversed(counts)) if count == least]

    def _is_plan_from(self, start: int) -> bool:
        route = self._route()
        rest = map(self.steps.__getitem__, range(start, len(self.steps)))
        return all(map(route.take, rest)) and route.end.satisfies(self.task.goal)

    def _route(self) -> Route:
        return Route(self.run, _leg_search)

    def _reach(self, route: Route, facts: list[int]) -> bool:
        return finish(route.reach(facts, self.leg_work))

    def _bridged(self, start: int) -> Route:
        """A bridge leaves alone, or restores, what holds and later steps need."""
        deadline = self.run.meter.work + LEGS_PER_TRY * self.leg_work
        route = self._route()
        for index, step in enumerate(self.steps[start:], start):
            if not route.take(step) and self.run.meter.work < deadline:
                *_, (_, _, _, needs) = self._needs(index)
                self.run.meter.spend(self.task.size + 1000 * (len(self.steps) - index))
                held = [fact for fact in needs.values() if route.end.holds[fact]]
                wanted = held + self.task.operators.preconditions[step]
                legs = len(route.leg_starts)
                if self._reach(route, wanted) and route.take(step):
                    # A bridge may lead back to where the old step starts, only to leave again.
                    route.straighten(len(route.leg_starts) - legs, STRAIGHTENING_WORK)
        return route

    def _rerouted(self, roles: Roles, start: int) -> list[int] | None:
        """A bridge does not see what it uses up, but the searches over jobs do."""
        meter = self.run.meter
        dead_ends = ff(self.run.workspace, meter, UNIT_COSTS)
        route = Route(self.run, lambda leg: BeamSearch(leg.problem, meter, roles, dead_ends))
        for step in Rerouting(roles, meter, self.steps[start:]).walk(LEGS_PER_TRY * self.leg_work):
            route.take(step)
        return self._finished(route)

    def _finished(self, route: Route) -> list[int] | None:
        """Where the goal is out of reach, it goes back by 1, 2, 4 steps and so on."""
        deadline, retreat = self.run.meter.work + LEGS_PER_TRY * self.leg_work, 1
        while not self._reach(route, self.task.goal.tolist()):
            if not route.leg_starts or self.run.meter.work > deadline:
                return None
            route.back_up(retreat)
            retreat *= 2
        return route.plan
