"""Plans of a given length, the cheapest few, all of them, or their number.

These searches see every action and every state. The depth-first strategies are here too, since it
is they that can go on from one plan to the next.
"""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.heuristics.cached import Cached
from planner.heuristics.heuristic import REAL_COSTS, UNIT_COSTS
from planner.search.bounded import ANY_LENGTH, Layered
from planner.search.depth_first import DepthFirst
from planner.search.search import UNBOUNDED
from planner.search.trail import Failures, Visited
from planner.solving import estimates
from planner.solving.improvement import last_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.heuristics.heuristic import Heuristic
    from planner.solving.options import Options
    from planner.solving.run import Run, Steps

# In words. IDA* is chosen to save memory, so it gets the small one.
SMALL_CACHE = 1 << 19
LARGE_CACHE = 1 << 23


def lengths(options: Options) -> tuple[int, int]:
    """The fewest and the most steps that a plan may have."""
    if options.length is not None:
        return options.length, options.length
    return 0, ANY_LENGTH if options.max_length is None else options.max_length


def depth_first(run: Run) -> Steps:
    return _wanted_plans(run, _depth_first(run))


def graph_depth_first(run: Run) -> Steps:
    search = _depth_first(run)
    search.checks_path = False
    search.memory = Visited(run.space.layout.width, run.meter, run.options.bounded)
    return run.follow(search)


def iterative_deepening(run: Run) -> Steps:
    return _wanted_plans(run, _depth_first(run, None, not run.ground.scale.uniform, deepens=True))


def idastar(run: Run) -> Steps:
    heuristic = estimates.chosen_heuristic(run, run.meter, "lmcut")
    if run.options.heuristic in (None, "lmcut"):  # Dear, and asked of the same states in each pass.
        heuristic = Cached(heuristic, run.space.layout.width, run.meter, SMALL_CACHE)
    return _wanted_plans(run, _depth_first(run, heuristic, deepens=True))


def cheapest_plans(run: Run, heuristic: Heuristic | None) -> Steps:
    """The `top` few, or else the one."""
    from planner.solving import exact

    if run.options.top is None:
        yield from last_of(run, exact.better_plans(run, run.meter, heuristic, lengths(run.options)))
        return
    wanted = run.options.top
    for plan in exact.cheapest_plans(run, heuristic, lengths(run.options)):
        yield plan
        wanted -= plan is not None
        if not wanted:
            return


def enumerate_plans(run: Run) -> Steps:
    """With no bound on their length, plans are listed shortest first, so each has its turn."""
    options = run.options
    alike = run.ground.scale.uniform and options.length is not None
    by_cost = options.cheapest and not alike
    deepens = by_cost or (options.lists and not options.bounded)
    if options.count and not (options.lists or options.observed or by_cost or _loop_free(options)):
        return _count_by_length(run)
    heuristic = estimates.lmcut(run, run.meter, REAL_COSTS if by_cost else UNIT_COSTS)
    width = run.space.layout.width
    cached = Cached(heuristic, width, run.meter, LARGE_CACHE)
    search = _depth_first(run, cached, not by_cost, deepens)
    if not (deepens or search.checks_path):
        search.memory = Failures(width, run.meter)
    return _with_scout(run, _wanted_plans(run, search))


def bounded_plan(run: Run) -> Steps:
    """A* on steps, or if the cheapest plan is wanted, on costs."""
    options = run.options
    by_depth = not (options.optimal or run.ground.scale.uniform)
    heuristic = estimates.lmcut(run, run.meter, UNIT_COSTS if by_depth else REAL_COSTS)
    if options.optimal and not run.scale.exact:
        return cheapest_plans(run, heuristic)
    search = Layered(run.space, run.meter, lengths(options), heuristic, by_depth=by_depth)
    if options.optimal or options.length is not None:
        return run.follow(search)
    return _with_scout(run, run.follow(search), search.longest)


def _loop_free(options: Options) -> bool:
    """Where one plan of any length will do, one with no loop will."""
    several = options.lists or options.count
    return options.loop_free or not options.bounded or (options.length is None and not several)


def _depth_first(
    run: Run, heuristic: Heuristic | None = None, by_depth: bool = False, deepens: bool = False
) -> DepthFirst:
    options = run.options
    search = DepthFirst(run.space, run.meter, lengths(options), heuristic, by_depth, deepens)
    search.checks_path = _loop_free(options)
    if deepens and options.length:
        # The passes below the least that so many steps can cost would find nothing.
        step = 1 if by_depth else min(run.ground.operators.costs.tolist(), default=0)
        search.next_threshold, search.complete = min(options.length * step, UNBOUNDED - 1), False
    return search


def _wanted_plans(run: Run, search: DepthFirst) -> Steps:
    """One plan, several, or only their number. With `optimal`, those of the first pass with any."""
    options = run.options
    admissible = search.heuristic is None or search.heuristic.admissible
    by_cost = search.deepens and admissible and not search.by_depth
    only_counts = options.count and not (options.lists or options.optimal)
    if by_cost and not (run.scale.exact or only_counts):
        yield from _by_exact_cost(run, search)
        return
    if not (options.lists or options.count):
        yield from run.follow(search)
        return
    search.stops_deepening = options.optimal and options.top is None
    search.only_counts = not options.lists
    try:
        yield from run.follow(search, plans=run.options.top or float("inf"))
    finally:
        if search.only_counts:
            run.count = search.count


def _by_exact_cost(run: Run, search: DepthFirst) -> Steps:
    """What `_wanted_plans` gives, from a search whose own order is only about that of the costs."""
    from planner.solving.ordering import in_exact_order

    options = run.options
    several = options.lists or options.count
    if not several and run.scale.gains:  # The best plan may have a loop, which the search skips.
        yield from cheapest_plans(run, search.heuristic)
        return
    count = 0
    for plan in in_exact_order(run, search, options.top or (None if several else 1)):
        count += plan is not None
        if options.count and not options.lists:
            run.count, plan = count, None
        yield plan
    if options.count and not options.lists:
        run.count = count


def _count_by_length(run: Run) -> Steps:
    from planner.search.graphs.reachable import PlanCounter

    search = PlanCounter(run.space, run.meter, *lengths(run.options))
    try:
        yield from run.follow(search)
    finally:
        run.count = search.count


def _with_scout(run: Run, steps: Steps, longest: int = -1) -> Steps:
    """Gives half of the work to a search for any plan, until either has one.

    The scout visits no state twice, so it is much the sooner to prove that there is no plan. Its
    own plan is the answer if it has at most `longest` steps.
    """
    meter = Meter(run.tick)
    scout = _scout(run, meter)
    scouting = not run.options.observed
    for plan in steps:
        yield plan
        scouting = scouting and plan is None
        if scouting and meter.work < run.meter.work:
            for other in scout:
                if other is not None and len(other) <= longest:
                    yield other
                    return
                if meter.work >= run.meter.work:
                    break


def _scout(run: Run, meter: Meter) -> Steps:
    from planner.solving.agile import lama

    yield from lama(run, meter)
