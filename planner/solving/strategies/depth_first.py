"""The depth-first strategies. They go on from one plan to the next, so they can list and count.

These searches see every action and every state.
"""

from planner.heuristics.cached import Cached
from planner.heuristics.heuristic import REAL_COSTS, UNIT_COSTS, Heuristic
from planner.search.depth_first import DepthFirstSearch
from planner.search.depth_first_memory import Failures, Memory, Visited
from planner.search.graphs.reachable import PlanCounter
from planner.solving.bounds import INFINITY
from planner.solving.options import Options
from planner.solving.run import Run, Steps
from planner.solving.strategies.bounded import lengths, with_scout
from planner.solving.strategies.ordering import THRESHOLD_GROWTH, in_exact_order
from planner.solving.tables import HEURISTICS, PARTS, chosen_heuristic

# The words in which estimates are remembered. IDA* is chosen to save memory, so it gets few.
SMALL_CACHE = 1 << 19
LARGE_CACHE = 1 << 23


def plain(run: Run) -> Steps:
    return _wanted_plans(run)


def on_graph(run: Run) -> Steps:
    visited = Visited(run.problem.space.width, run.meter, limited=run.options.bounded)
    search = DepthFirstSearch(
        run.problem, run.meter, lengths=lengths(run.options), checks_path=False, memory=visited
    )
    return run.follow(search)


def deepening(run: Run) -> Steps:
    return _wanted_plans(run, unit_costs=not run.scale.uniform, deepens=True)


def idastar(run: Run) -> Steps:
    heuristic = chosen_heuristic(run)
    if run.options.heuristic in (None, "lmcut"):  # Dear, and asked of the same states in each pass.
        heuristic = Cached(heuristic, run.problem.space.width, run.meter, room=SMALL_CACHE)
    return _wanted_plans(run, heuristic, deepens=True)


def enumerate_plans(run: Run) -> Steps:
    """With no bound on their length, plans are listed shortest first, so each has its turn."""
    options, width = run.options, run.problem.space.width
    all_cost_the_same = run.scale.uniform and options.length is not None
    by_cost = options.cheapest and not all_cost_the_same
    deepens = by_cost or (options.lists and not options.bounded)
    if options.count and not (options.lists or options.observed or by_cost or _loop_free(options)):
        return _counting(run, PlanCounter(run.problem, run.meter, lengths=lengths(options)))
    lmcut = HEURISTICS["lmcut"].build(
        run.workspace, run.meter, REAL_COSTS if by_cost else UNIT_COSTS
    )
    cached = Cached(lmcut, width, run.meter, room=LARGE_CACHE)
    memory = None if deepens or _loop_free(options) else Failures(width, run.meter)
    steps = _wanted_plans(run, cached, unit_costs=not by_cost, deepens=deepens, memory=memory)
    return with_scout(run, steps)


def _loop_free(options: Options) -> bool:
    """Where one plan of any length will do, one with no loop will."""
    several = options.lists or options.count
    return options.loop_free or not options.bounded or (options.length is None and not several)


def _wanted_plans(
    run: Run,
    heuristic: Heuristic | None = None,
    *,
    unit_costs: bool = False,
    deepens: bool = False,
    memory: Memory | None = None,
) -> Steps:
    """One plan, several, or only their number. With `optimal`, only the cheapest."""
    options, scale = run.options, run.scale
    several, only_counts = options.lists or options.count, options.count and not options.lists
    by_cost = deepens and not unit_costs and (heuristic is None or heuristic.admissible)
    # The search's own order is then only about that of the exact costs.
    reorders = by_cost and not scale.exact and (options.optimal or not only_counts)
    if reorders and scale.gains and not several:  # The best plan may have a loop.
        yield from PARTS["graph plans"](run, heuristic)
        return
    least_step = 1 if unit_costs else min(run.task.operators.costs.tolist(), default=0)
    search = DepthFirstSearch(
        run.problem,
        run.meter,
        heuristic,
        lengths=lengths(options),
        unit_costs=unit_costs,
        deepens=deepens and (scale.bounded or not reorders),
        least_cost=(options.length or 0) * least_step if deepens else 0,
        growth=THRESHOLD_GROWTH if reorders else 0,
        checks_path=_loop_free(options),
        memory=memory,
        stops_deepening=options.optimal and options.top is None and not reorders,
        only_counts=only_counts and not reorders,
    )
    most = (options.top or INFINITY) if several else 1
    if not reorders:
        yield from _counting(run, search) if only_counts else run.follow(search, plans=most)
    elif not only_counts:
        yield from in_exact_order(run, search, most)
    else:
        run.bounds.count = 0
        for plan in in_exact_order(run, search, most):
            run.bounds.count += plan is not None
            yield None


def _counting(run: Run, search: DepthFirstSearch | PlanCounter) -> Steps:
    try:
        yield from run.follow(search)
    finally:
        run.bounds.count = search.count
