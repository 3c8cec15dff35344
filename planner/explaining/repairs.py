"""Tries out the likeliest causes: the right one leaves a task that has a plan."""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.explaining.claims import Claim, Repair
from planner.model.errors import LimitError
from planner.situations.validation import Validator
from planner.solving.agile import lookahead
from planner.solving.options import Options
from planner.solving.run import Run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.explaining.budget import Budget
    from planner.explaining.chains import Cause
    from planner.model.task import Ground, Task

MOST_TRIALS = 8
MARGIN = 2.5  # Causes that are more doubtful than the best by this much are not tried.


class Trial(Run):
    def __init__(self, task: Task, budget: Budget) -> None:
        self.budget = budget
        super().__init__(task, Options())

    def tick(self) -> None:
        self.budget.tick()

    def plan(self) -> tuple[Ground, ...] | None:
        """A validated plan, if a short search finds one."""
        self.tick()
        self.prepare(keep_all_plans=False)
        if not self.ground.goal_reachable:
            return None
        meter = Meter(self.tick)
        for operators in lookahead(self, meter):
            if operators is not None:
                actions = map(self.ground.names.action, operators)
                return Validator(self.task, self.limits.check).validate(actions, False).actions
            if meter.work > self.budget.search_work:
                break
        return None


def best_cause(task: Task, causes: list[Cause], budget: Budget) -> tuple[Claim, ...]:
    """The claims of the first cause whose repair works, or else of the least doubtful."""
    try:
        for cause in causes[:MOST_TRIALS]:
            if cause.fact is None or cause.doubt > causes[0].doubt + MARGIN:
                break
            plan = Trial(task.replace(init=(*task.init, cause.fact)), budget).plan()
            if plan is not None:
                return (*cause.claims, Repair(cause.fact, plan))
    except LimitError:
        pass
    return causes[0].claims if causes else ()
