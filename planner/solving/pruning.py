"""Searches on a pruned task, or of fewer states, that still find a cheapest plan."""

from __future__ import annotations

from planner.search.eager import BestFirst
from planner.search.search import UNBOUNDED
from planner.solving.run import Run
from planner.spaces.ground import Space

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from planner.containers.meter import Meter
    from planner.ground_task.task import GroundTask
    from planner.heuristics.heuristic import Heuristic

MOST_PRUNING = 2_000_000_000
SYMMETRY_WORK = 200_000_000


class PrunedRun(Run):
    """A view of a run with a `ground`, a `space` and shared structures of its own.

    All else is the run's. So the plans that `follow` gives and `offer` takes, like `best`, are in
    the operators of the whole task.
    """

    whole: Run

    def __init__(self, whole: Run, ground: GroundTask, meter: Meter) -> None:
        space = Space(ground, meter)
        vars(self).update(whole=whole, ground=ground, space=space, exact_space=space, _shared={})

    def __getattr__(self, name: str) -> Any:
        return getattr(self.whole, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self.whole, name, value)

    def original(self, plan: list[int]) -> list[int]:
        return [self.ground.origins[operator] for operator in plan]


def pruned(run: Run, meter: Meter, budget: float) -> Run:
    """The run on its task as pruned by pairs, or the run itself if that is beyond the budget.

    The first view that is made serves all later calls.
    """
    from planner.transforms.h2_pruning import prune_by_h2

    views: list[Run] = run.shared(PrunedRun, list)
    if not views and not isinstance(run, PrunedRun):
        transformed = prune_by_h2(run.ground, meter, budget)
        if transformed is not None:
            ground = transformed.task
            views.append(PrunedRun(run, ground, meter))
            if not ground.goal_reachable:
                run.prove(UNBOUNDED)
    return views[0] if views else run


def pruned_if_affordable(run: Run, meter: Meter, most: float = MOST_PRUNING) -> Run:
    from planner.transforms.h2_pruning import h2_work

    work = h2_work(run.ground)
    return pruned(run, meter, min(4 * work, most) if work < most else 0)


def pruned_astar(
    run: Run,
    meter: Meter,
    heuristic: Heuristic | None,
    symmetry_work: float = SYMMETRY_WORK,
    weight: int = 1,
) -> BestFirst:
    """A* with stubborn sets, in which symmetric states are one.

    The two agree: from each state that it expands, a stubborn set keeps the first step of a
    cheapest plan, and a symmetric successor has a plan of the same cost and length. The heuristic
    must not depend on the path to a state, since paths jump between symmetric states.
    """
    from planner.analysis.symmetries import find_symmetries
    from planner.search.pruning.stubborn_sets import stubborn_sets

    search = BestFirst(run.space, meter, heuristic, estimate_weight=weight)
    search.pruner = stubborn_sets(run.ground, meter)
    generators = run.shared(
        (find_symmetries, symmetry_work), lambda: find_symmetries(run.ground, meter, symmetry_work)
    )
    if generators.count:
        from planner.search.pruning.orbits import Orbits

        search.merger = Orbits(run.space, meter, generators)
    return search
