"""The strategies on lazy search, and the restarts that look for cheaper plans with it."""

from planner.containers.meter import Meter
from planner.heuristics.additive import ff
from planner.heuristics.heuristic import COSTS_PLUS_ONE, UNIT_COSTS
from planner.heuristics.landmarks import landmark_count
from planner.search.lazy import LazySearch
from planner.search.lookahead import RelaxedPlanLookahead
from planner.solving.run import Run, Steps
from planner.solving.strategies.shortening import shortened
from planner.solving.tables import chosen_heuristic
from planner.spaces.workspace import Workspace

RESTART_WEIGHTS = (5, 3, 2, 1)


def lama_search(
    workspace: Workspace, meter: Meter, *, looks_ahead: bool = False, seed: int = 0
) -> LazySearch:
    """On FF and landmarks in steps (Richter and Westphal 2010), with type-based exploration."""
    heuristic = ff(workspace, meter, UNIT_COSTS)
    return LazySearch(
        workspace.problem,
        meter,
        heuristic,
        second=landmark_count(workspace, meter, UNIT_COSTS),
        lookahead=RelaxedPlanLookahead(heuristic) if looks_ahead else None,
        type_based=True,
        seed=seed,
    )


def lama_steps(run: Run, seed: int = 0) -> Steps:
    return run.follow(lama_search(run.workspace, run.meter, seed=seed))


def yahsp_steps(run: Run, seed: int = 0) -> Steps:
    return run.follow(lama_search(run.workspace, run.meter, looks_ahead=True, seed=seed))


def lama(run: Run) -> Steps:
    return shortened(run, lama_steps(run))


def yahsp(run: Run) -> Steps:
    return shortened(run, yahsp_steps(run))


def lazy_greedy(run: Run) -> Steps:
    return shortened(run, run.follow(LazySearch(run.problem, run.meter, chosen_heuristic(run))))


def restarts(run: Run) -> Steps:
    """Greedy, then ever less so (Richter, Thayer and Ruml 2010). The last search is complete."""
    workspace, meter, uniform = run.workspace, run.meter, run.scale.uniform
    # With equal costs the estimates count steps, which the weights turn back into costs.
    step = max(run.task.operators.costs.tolist(), default=1) if uniform else 1

    def restart(*, cost_weight: int, estimate_weight: int) -> Steps:
        search = LazySearch(
            run.problem,
            meter,
            ff(workspace, meter, UNIT_COSTS if uniform else COSTS_PLUS_ONE),
            second=landmark_count(workspace, meter, UNIT_COSTS) if uniform else None,
            cost_weight=cost_weight,
            estimate_weight=estimate_weight,
        )
        return run.follow(search)

    yield from restart(cost_weight=0, estimate_weight=1)
    for weight in RESTART_WEIGHTS:
        yield from restart(cost_weight=1, estimate_weight=weight * step)
    while not run.bounds.settled:
        yield from restart(cost_weight=1, estimate_weight=step)
