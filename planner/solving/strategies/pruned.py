"""Searches on the task as h² prunes it, or of fewer states, that still find a cheapest plan."""

from __future__ import annotations

from planner.analysis.symmetries import find_symmetries
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.search.eager import EagerSearch
from planner.search.pruning.stubborn_sets import stubborn_sets
from planner.search.search import UNBOUNDED, OperatorPruning
from planner.solving.openings import try_to_settle
from planner.solving.run import Run, Steps
from planner.solving.tables import HEURISTICS, PARTS
from planner.spaces.workspace import Workspace
from planner.transforms.h2_pruning import h2_work, prune_by_h2

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


# The most work that each analysis may take. More would prune more tasks, and delay the search.
H2_WORK = 2_000_000_000
H2_WORK_FOR_FIRST_PLAN = 200_000_000
SYMMETRY_WORK = 200_000_000
H2_ALLOWANCE = 4  # Times the work that it is expected to take.

WORTH_A_RESTART = 0.95  # The part of the operators that pruning may leave.
GREEDY_WEIGHT = 10


def pruned(run: Run, budget: float) -> Run:
    """The run on its task as h² prunes it, or the run itself if that is beyond the budget.

    The first pruned task that is made serves all later calls.
    """
    made: list[Workspace] = run.workspace.shared(prune_by_h2, list)
    if not made and (smaller := prune_by_h2(run.task, run.meter, budget)):
        made.append(run.workspace.after(smaller.task, smaller.restore, run.meter))
        if not smaller.task.goal_reachable:
            run.bounds.prove(UNBOUNDED)
    return run.replace(workspace=made[0]) if made else run


def pruned_if_affordable(run: Run, most: float = H2_WORK) -> Run:
    work = h2_work(run.task)
    return pruned(run, min(H2_ALLOWANCE * work, most) if work < most else 0)


def pruned_astar(
    run: Run,
    heuristic: str,
    *,
    symmetry_work: float = SYMMETRY_WORK,
    weight: int = 1,
    pruning: Callable[[GroundTask, Meter], OperatorPruning | None] = stubborn_sets,
) -> EagerSearch:
    """A* with stubborn sets, in which symmetric states are one.

    The two agree: from each state that it expands, a stubborn set keeps the first step of a
    cheapest plan, and a symmetric successor has a plan of the same cost and length. The heuristic
    must not depend on the path to a state, since paths jump between symmetric states.
    """
    workspace, meter = run.workspace, run.meter
    estimate = HEURISTICS[heuristic].build(workspace, meter)
    generators = workspace.shared(
        (find_symmetries, symmetry_work), lambda: find_symmetries(run.task, meter, symmetry_work)
    )
    return EagerSearch(
        run.problem,
        meter,
        estimate,
        estimate_weight=weight,
        pruning=pruning(run.task, meter),
        nodes=PARTS["orbits"](workspace.space, meter, generators) if generators.count else None,
    )


def pruned_proof(run: Run, heuristic: str = "scp") -> Steps:
    run = pruned_if_affordable(run)
    return run.follow(pruned_astar(run, heuristic))


def numeric_patterns(run: Run) -> Steps:
    """Pattern databases do not see slots, so those that have few values become variables first."""
    if finite := PARTS["finite slots"](run.task, run.meter):
        run = run.replace(workspace=run.workspace.after(finite.task, finite.restore, run.meter))
    yield from pruned_proof(run)


def exact_patterns(run: Run) -> Steps:
    """Patterns see only what steps cost at least, which says little where steps can gain."""
    if not run.scale.gains and not run.workspace.has_tracked_tallies:
        run = pruned_if_affordable(run)
        heuristic = HEURISTICS["scp"].build(run.workspace, run.meter)
        yield from PARTS["exact A* with"](run, heuristic)


def try_patterns(run: Run, budget: int) -> None:
    try_to_settle(run, pruned_astar(run, "scp", symmetry_work=budget), budget)


def greedy_on_patterns(run: Run) -> Steps:
    """For a first plan. Pattern databases see deletes, which the others' estimates ignore."""
    if not run.task.has_numeric_fluents:
        run = pruned_if_affordable(run, H2_WORK_FOR_FIRST_PLAN)
        yield from run.follow(pruned_astar(run, "scp", weight=GREEDY_WEIGHT))


def restart_if_pruned(run: Run, steps: Steps, start: Callable[[Run], Steps]) -> Steps:
    """Goes on until the search has done as much work as h² may. If h² prunes much, restarts."""
    budget = H2_ALLOWANCE * h2_work(run.task)
    for step in steps:
        yield step
        if run.meter.work >= budget:
            smaller = pruned(run, budget)
            is_worth_it = smaller.task.operators.count < WORTH_A_RESTART * run.task.operators.count
            if is_worth_it:
                steps.close()
            yield from start(smaller) if is_worth_it else steps
