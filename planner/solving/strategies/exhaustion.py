"""Searches that are meant to run out of states. They put other costs on the task, or none."""

from __future__ import annotations

from planner.analysis.simulation import find_simulation
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.proving.supplies import find_supply
from planner.search.pruning.simulated_steps import SimulatedSteps
from planner.search.pruning.stubborn_sets import stubborn_sets
from planner.search.search import UNBOUNDED, OperatorPruning
from planner.solving.bounds import Bounds
from planner.solving.run import Run, Steps
from planner.solving.strategies.pruned import pruned_astar, pruned_if_affordable
from planner.spaces.workspace import Workspace
from planner.transforms.costs import with_search_costs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

SIMULATION_WORK = 30_000_000
H2_WORK = 200_000_000
MOST_SIZE = 2_000_000  # Of the task. To set up a larger one would hold the others up for seconds.


def _prunings(task: GroundTask, meter: Meter) -> OperatorPruning | None:
    stubborn = stubborn_sets(task, meter)
    simulation = find_simulation(task, meter, SIMULATION_WORK)
    return SimulatedSteps(simulation, stubborn) if simulation else stubborn


def _on_other_costs(
    run: Run,
    task: GroundTask,
    most: float = float("inf"),
    restore: Callable[[list[int]], list[int] | None] = lambda plan: plan,
) -> Steps:
    """The run has no plan if this task has none that costs at most so much.

    It ends at the first plan, which it gives if `restore` makes it one of the run's task.
    """
    workspace = Workspace(task, run.meter, spare_memory=run.workspace.spare_memory)
    bounds = Bounds(workspace.space)
    bounds.most = most
    own = pruned_if_affordable(run.replace(workspace=workspace, bounds=bounds), H2_WORK)
    for plan in own.follow(pruned_astar(own, "scp", pruning=_prunings)):
        restored = None if plan is None else restore(plan)
        yield None if restored is None else run.workspace.restore(restored)
        if plan is not None:
            return
    if bounds.settled:
        run.bounds.prove(UNBOUNDED)


def within_supply(run: Run) -> Steps:
    if run.task.size <= MOST_SIZE and (supply := find_supply(run.task, run.meter)):
        yield from _on_other_costs(run, supply.task, supply.amount, supply.restore)


def exhaustion(run: Run) -> Steps:
    """With no costs, pattern databases tell dead ends and nothing else."""
    if run.task.size <= MOST_SIZE and not run.task.has_charges:
        free = with_search_costs(run.task, [0] * run.task.operators.count)
        yield from _on_other_costs(run, free)
