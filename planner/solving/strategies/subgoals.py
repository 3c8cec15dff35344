"""Reaches the goals in stages, each by greedy search from where the last one ended (Korf 1987).

A stage must end with the earlier ones still holding, though it may undo them on the way. If that
fails, the stage is tried alone, and then passed over. Last comes the whole goal. If it is out of
reach from there, the search backs up, at worst to the start, so it is complete on a finite task.
"""

from __future__ import annotations

from planner.containers.arrays import Ints, ints
from planner.heuristics.landmarks import landmark_count
from planner.model.formulas import Atom
from planner.model.syntax import as_tuple, leaves
from planner.search.eager import EagerSearch
from planner.search.search import EXHAUSTED, FOUND, RUNNING, UNBOUNDED
from planner.solving.bounds import INFINITY
from planner.solving.run import Run, Steps
from planner.solving.tables import chosen_heuristic
from planner.spaces.workspace import Workspace
from planner.transforms.stages import stage_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator


# The work that a stage may take: about a second, and more on a large task. More would pass over
# fewer stages, and lose more time on those that cannot be reached.
STAGE_WORK = 500_000_000
WORK_PER_SIZE = 2000


def in_stages(run: Run) -> Steps:
    route = Route(run)
    kept: list[int] = []
    budget = STAGE_WORK + WORK_PER_SIZE * run.task.size
    for stage in given_stages(run) if run.options.stages else goal_order(run):
        if not (yield from route.reach([*kept, stage], budget)) and kept and run.options.stages:
            yield from route.reach([stage], budget)
        kept = [fact for fact in dict.fromkeys([*kept, stage]) if route.end.holds[fact]]
    retreat = 1
    while not (yield from route.reach(run.task.goal.tolist(), INFINITY)):
        if not route.leg_starts:
            run.bounds.prove(UNBOUNDED)
            return
        route.back_up(retreat)
        retreat *= 2
    yield route.plan


def given_stages(run: Run) -> list[int]:
    """A stage that has no fact holds always or never."""
    facts = {run.task.names.atom(fact): fact for fact in range(run.task.fact_count)}
    stages = [(stage_name(number),) for number in range(len(run.options.stages))]
    return [facts[stage] for stage in stages if stage in facts]


def goal_order(run: Run) -> list[int]:
    """The goal's facts as they are written, but each after those that would have to undo it."""
    goals = run.task.goal.tolist()
    written = [leaf for leaf, _ in leaves(run.source.goal) if isinstance(leaf, Atom)]
    ranks = {as_tuple(atom): rank for rank, atom in enumerate(written)}
    before = landmark_count(run.workspace, run.meter).graph.reasonably_before
    waiting = {
        goal: {other for other in before[goal] if other < len(goals)}
        for goal in sorted(
            range(len(goals)), key=lambda g: ranks.get(run.task.names.atom(goals[g]) or (), -1)
        )
    }
    order = []
    while waiting:
        first = min(waiting, key=lambda goal: len(waiting[goal]))
        order.append(goals[first])
        del waiting[first]
        for earlier in waiting.values():
            earlier.discard(first)
        run.monitor.tick()
    return order


class Route:
    """The plan so far, in legs, and a cursor at its end."""

    def __init__(self, run: Run) -> None:
        self.run, self.space = run, run.workspace.space
        self.end = self.space.cursor(run.meter)
        self.plan: list[int] = []
        self.leg_starts: list[int] = []

    def back_up(self, legs: int) -> None:
        length = self.leg_starts[-legs:][0]
        del self.leg_starts[-legs:]
        self.end.load(self.space.initial)
        self.plan = self.plan[:length]
        self.end.follow(ints(self.plan))

    def reach(self, facts: list[int], budget: float) -> Generator[None, None, bool]:
        """Adds a leg that ends where these facts hold, and tells whether it could.

        What its search proves holds only for the leg, so none of that goes into the bounds.
        """
        goal = ints(sorted(set(facts)))
        if self.end.satisfies(goal):
            return True
        leg = self.run.replace(workspace=self._workspace_for(goal))
        search = EagerSearch(
            leg.problem, leg.meter, chosen_heuristic(leg), cost_weight=0, in_domain_order=True
        )
        deadline, outcome = leg.meter.work + budget, RUNNING
        while outcome not in (FOUND, EXHAUSTED) and leg.meter.work < deadline:
            outcome = leg.advance(search)
            yield None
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
