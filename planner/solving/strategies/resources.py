"""A first plan for a task whose states are few but for the levels of its resources."""

from planner.search.milestones.roles import resources_of
from planner.search.undominated import UndominatedSearch
from planner.solving.run import Run, Steps


def undominated_steps(run: Run) -> Steps:
    resources = resources_of(run.workspace, run.meter)
    if resources.slots:
        yield from run.follow(
            UndominatedSearch(run.problem, run.meter, run.workspace.space, resources)
        )
