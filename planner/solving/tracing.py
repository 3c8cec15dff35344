"""Shows the user each state that a search tests, in their own symbols and costs."""

from planner.containers.arrays import ints
from planner.containers.meter import Meter
from planner.heuristics.heuristic import HOPELESS
from planner.model.formulas import Number
from planner.model.results import State, Visit
from planner.search.search import Search
from planner.solving.monitor import Monitor
from planner.solving.options import Options
from planner.spaces.describing import Describer
from planner.spaces.ground import NO_VALUE
from planner.spaces.workspace import Workspace


class Tracer:
    """`workspace` is that of the whole task. A search's own may be transformed from it."""

    def __init__(self, workspace: Workspace, options: Options, monitor: Monitor) -> None:
        self.options, self.monitor, self.scale = options, monitor, workspace.task.scale
        self.visits: list[Visit] = []
        self.describe, self.names = Describer(workspace.task).describe, workspace.task.names
        self.space = workspace.exact_space(Meter(monitor.tick))
        self.cursor = self.space.cursor(Meter())
        self.first_final_cost = self.cursor.exact_final_cost()

    def watch(self, search: Search, workspace: Workspace) -> None:
        space, spare = search.problem.space, search.problem.cursor(Meter())
        state, tested_path, show_waiting = search.state, search.tested_path, search.show_waiting

        def observer(estimate: int | None) -> None:
            plan = workspace.restore(space.plan_of(tested_path()))
            if plan and " " in self.names.action(plan[-1])[0]:
                return  # A closing step has led here, which is none of the user's.
            visit = Visit(self.describe(state), len(plan), self._cost_so_far(plan))
            if estimate is not None and 0 <= estimate < HOPELESS:
                visit = visit.replace(estimate=self.scale.amount(estimate))
            if self.options.open_list:
                waiting: list[State] = []
                show_waiting(spare, lambda: waiting.append(self.describe(spare)))
                visit = visit.replace(open=tuple(waiting))
            self._report(visit)

        search.observer = observer

    def _cost_so_far(self, plan: list[int]) -> Number:
        """What these steps have added to the metric."""
        self.cursor.load(self.space.initial)
        cost = self.cursor.follow_exactly(ints(plan))
        first, last = self.first_final_cost, self.cursor.exact_final_cost()
        return self.scale.amount(cost if NO_VALUE in (first, last) else cost + last - first)

    def _report(self, visit: Visit) -> None:
        if self.options.trace:
            self.visits.append(visit)
        if self.options.observer is not None:
            self.options.observer(visit)
        self.monitor.tick()
