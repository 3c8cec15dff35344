"""The best plan, or the K best, where the searches' own costs are not the metric.

That is so where costs are rounded, negative or depend on the state, and where the metric reads the
last state. The other searches still find plans and bounds. These ones have the last word.
"""

from __future__ import annotations

from planner.search.bounded import ANY_LENGTH
from planner.search.graphs.graph_plans import GraphPlans
from planner.search.graphs.graph_search import GraphSearch
from planner.search.search import EXHAUSTED, FOUND, UNBOUNDED
from planner.solving import estimates
from planner.solving.run import SLICE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator

    from planner.containers.meter import Meter
    from planner.heuristics.heuristic import Heuristic
    from planner.model.formulas import Number
    from planner.solving.run import Run, Steps

ANY_LENGTHS = (0, ANY_LENGTH)


def prove_best(run: Run, meter: Meter) -> Steps:
    """A member of a portfolio. An estimate pays only if steps have costs that bound the metric."""
    pays = run.scale.bounded and any(run.ground.operators.costs.tolist())
    heuristic = estimates.lmcut(run, meter) if pays else None
    return better_plans(run, meter, heuristic)


def better_plans(
    run: Run, meter: Meter, heuristic: Heuristic | None, lengths: tuple[int, int] = ANY_LENGTHS
) -> Steps:
    """Each must be offered to the run before the next is asked for. It ends with a proof."""
    if run.options.loop_free and run.scale.gains:
        yield from _loop_free_plans(run, meter, lengths)
        return
    search = GraphSearch(run.exact_space, meter, lengths, heuristic)
    while not run.finished:
        if run.scale.bounded and run.exact_upper < UNBOUNDED:
            search.bound = int(-(-run.exact_upper // 1))
        outcome = _advance(run, search)
        if outcome in (FOUND, EXHAUSTED) and search.goals:
            before = meter.work
            yield run.original(search.some_plan())
            yield from _best_in_graph(run, search, _known_limit(run))
            _schedule_pause(search, meter.work - before)
        if outcome == EXHAUSTED:
            if lengths == ANY_LENGTHS and run.best is not None and not run.endless_gain:
                run.prove_exact(run.exact_upper)
            return
        yield None


def cheapest_plans(run: Run, heuristic: Heuristic | None, lengths: tuple[int, int]) -> Steps:
    """Every plan, cheapest first. Each pause lists them anew, and skips those it has given."""
    search = GraphSearch(run.exact_space, run.meter, lengths, heuristic)
    given: set[tuple[int, ...]] = set()
    outcome = None
    while outcome != EXHAUSTED and not run.endless_gain:
        outcome = _advance(run, search)
        if outcome not in (FOUND, EXHAUSTED) or not search.goals:
            yield None
            continue
        before = run.meter.work
        if not given:
            run.keep(search.some_plan())  # It is the answer if nothing can be proved.
        if not run.scale.bounded:
            for plan in _best_in_graph(run, search, None):
                run.keep(plan)
        if outcome == EXHAUSTED or run.scale.bounded:
            limit = None if outcome == EXHAUSTED else search.ceiling
            for plan in GraphPlans(search, limit).cheapest_first():
                if tuple(plan) not in given and not run.endless_gain:
                    given.add(tuple(plan))
                    yield plan
        _schedule_pause(search, run.meter.work - before)


def _advance(run: Run, search: GraphSearch) -> int:
    outcome = run.advance(search, SLICE)
    if outcome == EXHAUSTED and search.complete and search.bound == UNBOUNDED:
        run.prove(UNBOUNDED, search.meter)
    elif run.scale.bounded:
        run.prove_exact(search.lower_bound, search.meter)
    return outcome


def _known_limit(run: Run) -> Number | None:
    return None if isinstance(run.exact_upper, float) else run.exact_upper


def _best_in_graph(
    run: Run, search: GraphSearch, limit: Number | None
) -> Generator[list[int], None, None]:
    """Gives the best plan that the graph has, unless it shows that no plan is best."""
    plans = GraphPlans(search, limit)
    if plans.cycle:
        run.endless_gain = run.original(plans.cycle)
    for plan in plans.cheapest_first():
        yield run.original(plan)
        break
    if not (run.scale.bounded or run.endless_gain) and search.longest == ANY_LENGTH and run.best:
        from planner.search.graphs.endless import gainful_loop

        run.endless_gain = gainful_loop(run.exact_space, search.meter, run.best)


def _schedule_pause(search: GraphSearch, last_pause: int) -> None:
    """The search gets at least twice the work that a pause takes, so pauses cost little in all."""
    work = search.meter.work
    search.pause_at = work + max(work // 16, 2 * last_pause) + 1


def _loop_free_plans(run: Run, meter: Meter, lengths: tuple[int, int]) -> Steps:
    """Where a loop may gain, the best plan without one is found only by trying them all."""
    from planner.search.depth_first import DepthFirst

    search = DepthFirst(run.space, meter, lengths, estimates.hmax(run, meter))
    while (outcome := run.advance(search, SLICE)) != EXHAUSTED:
        yield search.plan.tolist() if outcome == FOUND else None
    if search.complete:
        run.prove(UNBOUNDED, meter)
    run.tried_all = True
