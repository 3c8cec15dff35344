"""The best plan, or the K best, from the graph that A* explores.

Where costs are rounded, negative or depend on the state, or the metric reads the last state, the
other searches still find plans and bounds, and these have the last word.
"""

from __future__ import annotations

from planner.heuristics.heuristic import Heuristic
from planner.model.formulas import Number
from planner.search.depth_first import DepthFirstSearch
from planner.search.graphs.graph_plans import GraphPlans
from planner.search.graphs.graph_search import GraphSearch
from planner.search.search import EXHAUSTED, FOUND, RUNNING, UNBOUNDED
from planner.solving.run import Run, Steps
from planner.solving.strategies.bounded import lengths, step_costs
from planner.solving.tables import HEURISTICS, PARTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


# Between two pauses, the search's work grows by at least one part in this many. More would give
# plans sooner, and spend more on reading the graph.
PAUSES_PER_DOUBLING = 16


def cheapest_plans(run: Run, heuristic: Heuristic | None) -> Steps:
    """The `top` few, or else the one."""
    wanted = run.options.top
    if wanted is None:
        yield from run.offer_all(better_plans(run, heuristic))
        return
    for plan in _all_in_order(run, heuristic):
        yield plan
        wanted -= plan is not None
        if not wanted:
            return


def prove_best(run: Run) -> Steps:
    """An estimate pays only if steps have costs that bound the metric."""
    pays = run.scale.bounded and any(run.task.operators.costs.tolist())
    return better_plans(run, HEURISTICS["lmcut"].build(run.workspace, run.meter) if pays else None)


def better_plans(run: Run, heuristic: Heuristic | None) -> Steps:
    """Each must be offered before the next is asked for. It ends with a proof."""
    bounds = run.bounds
    if run.options.loop_free and run.scale.gains:
        yield from _loop_free_plans(run)
        return
    search, outcome = _graph_search(run, heuristic), RUNNING
    while not bounds.finished and outcome != EXHAUSTED:
        if run.scale.bounded and bounds.exact_upper < UNBOUNDED:
            search.bound = int(-(-bounds.exact_upper // 1))
        outcome = _advance(run, search)
        if outcome != RUNNING and search.goals:
            before = run.meter.work
            yield run.plan_of(search, search.some_plan())
            limit = None if isinstance(bounds.exact_upper, float) else bounds.exact_upper
            yield from _best_in_graph(run, search, limit)
            _schedule_pause(search, run.meter.work - before)
        yield None
    if outcome == EXHAUSTED and bounds.best is not None:
        if not (run.options.bounded or bounds.endless_gain):
            bounds.prove_exact(bounds.exact_upper)


def _all_in_order(run: Run, heuristic: Heuristic | None) -> Steps:
    """Each pause lists the plans anew, and skips those that have been given."""
    search, bounds, outcome = _graph_search(run, heuristic), run.bounds, RUNNING
    given: set[tuple[int, ...]] = set()
    while outcome != EXHAUSTED and not bounds.endless_gain:
        outcome = _advance(run, search)
        if outcome == RUNNING or not search.goals:
            yield None
            continue
        before = run.meter.work
        if not given:
            bounds.keep(search.some_plan())  # It is the answer if nothing can be proved.
        if not run.scale.bounded:
            for plan in _best_in_graph(run, search, None):
                bounds.keep(plan)
        if (outcome == EXHAUSTED or run.scale.bounded) and not bounds.endless_gain:
            limit = None if outcome == EXHAUSTED else search.least_open
            for plan in GraphPlans(search, limit).cheapest_first():
                if tuple(plan) not in given:
                    given.add(tuple(plan))
                    yield plan
        _schedule_pause(search, run.meter.work - before)


def _graph_search(run: Run, heuristic: Heuristic | None) -> GraphSearch:
    return GraphSearch(
        run.workspace.exact_problem(run.meter),
        run.meter,
        heuristic,
        lengths=lengths(run.options),
        step_costs=step_costs(run, heuristic),
    )


def _advance(run: Run, search: GraphSearch) -> int:
    outcome = run.advance(search)
    if outcome == EXHAUSTED and search.complete and search.bound == UNBOUNDED:
        run.bounds.prove(UNBOUNDED, search.meter)
    elif run.scale.bounded:
        run.bounds.prove_exact(search.lower_bound, search.meter)
    return outcome


def _best_in_graph(run: Run, search: GraphSearch, limit: Number | None) -> Iterator[list[int]]:
    """Gives the best plan that the graph has, unless it shows that no plan is best."""
    plans, bounds = GraphPlans(search, limit), run.bounds
    if plans.cycle:
        bounds.endless_gain = plans.cycle
    elif (best := next(plans.cheapest_first(), None)) is not None:
        yield run.plan_of(search, best)
    if bounds.best and not (run.scale.bounded or run.options.bounded or bounds.endless_gain):
        bounds.endless_gain = PARTS["endless loop"](search.problem.space, run.meter, bounds.best)


def _schedule_pause(search: GraphSearch, last_pause: int) -> None:
    """The search gets at least twice the work that a pause takes, so pauses cost little in all."""
    work = search.meter.work
    search.pause_at = work + max(work // PAUSES_PER_DOUBLING, 2 * last_pause) + 1


def _loop_free_plans(run: Run) -> Steps:
    """Where a loop may gain, the best plan without one is found only by trying them all."""
    dead_ends = HEURISTICS["hmax"].build(run.workspace, run.meter)
    search = DepthFirstSearch(run.problem, run.meter, dead_ends, lengths=lengths(run.options))
    while (outcome := run.advance(search)) != EXHAUSTED:
        yield search.plan.tolist() if outcome == FOUND else None
    if search.complete:
        run.bounds.prove(UNBOUNDED, run.meter)
    run.bounds.tried_all = True
