"""The default: a good plan, soon, from unlike searches that are interleaved."""

from __future__ import annotations

from planner.heuristics.heuristic import UNIT_COSTS
from planner.runtime.limits import memory_in_use
from planner.search.eager import BestFirst
from planner.solving import estimates
from planner.solving.improvement import polished
from planner.solving.portfolio import Member, Portfolio
from planner.solving.quick_proofs import has_small_space, try_if_tiny

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from planner.containers.meter import Meter
    from planner.solving.run import Run, Steps

# Amounts of work. A million is about a millisecond.
HEAD_START = 500_000  # Of the lookahead, which often ends before the others need be set up.
LEAST_BEFORE_PRUNING = 3_000_000
PATTERN_DELAY = 40_000_000
PATTERN_PRUNING = 200_000_000  # The others wait while it prunes.

WORTH_A_RESTART = 0.95  # The part of the operators that pruning may leave.
PATTERN_WEIGHT = 10


def lama(run: Run, meter: Meter) -> Steps:
    from planner.search.lazy import Deferred

    heuristic = estimates.ff(run, meter, UNIT_COSTS)
    second = estimates.landmarks(run, meter, UNIT_COSTS)
    return run.follow(Deferred(run.space, meter, heuristic, second, explores=True))


def lazy_greedy(run: Run, meter: Meter) -> Steps:
    from planner.search.lazy import Deferred

    return run.follow(Deferred(run.space, meter, estimates.chosen_heuristic(run, meter, "ff")))


def lookahead(run: Run, meter: Meter) -> Steps:
    from planner.search.lazy import Deferred
    from planner.search.lookahead import Lookahead

    heuristic = estimates.ff(run, meter, UNIT_COSTS)
    second = estimates.landmarks(run, meter, UNIT_COSTS)
    return run.follow(Deferred(run.space, meter, heuristic, second, Lookahead(heuristic), True))


def width(run: Run, meter: Meter) -> Steps:
    from planner.search.width import Width

    for pairs in (False, True):
        yield from run.follow(Width(run.space, meter, estimates.ff(run, meter, UNIT_COSTS), pairs))


def greedy_on_patterns(run: Run, meter: Meter) -> Steps:
    """Pattern databases see deletes, which the other members' estimates ignore.

    This search stores every successor, so it withdraws before it takes the others' memory.
    """
    from planner.solving.pruning import pruned_astar, pruned_if_affordable

    if not run.ground.has_numeric_fluents:
        view = pruned_if_affordable(run, meter, PATTERN_PRUNING)
        search = pruned_astar(view, meter, estimates.scp(view, meter), weight=PATTERN_WEIGHT)
        for number, step in enumerate(view.follow(search)):
            yield step
            if number % 64 == 0 and run.limits.spare_memory() < memory_in_use():
                return


def lama_then_pruned(run: Run, meter: Meter) -> Steps:
    """Once LAMA has done as much work as h² may take, starts afresh if that prunes much."""
    steps = lama(run, meter)
    yield from until(steps, meter, LEAST_BEFORE_PRUNING)
    from planner.solving.pruning import pruned
    from planner.transforms.h2_pruning import h2_work

    work = h2_work(run.ground)
    yield from until(steps, meter, 4 * work)
    view = pruned(run, meter, 4 * work)
    if view.ground.operators.count < WORTH_A_RESTART * run.ground.operators.count:
        steps = lama(view, meter)
    yield from steps


def until(steps: Steps, meter: Meter, work: float) -> Steps:
    for step in steps:
        yield step
        if meter.work >= work:
            return


def first_plan(run: Run, members: list[Member]) -> Steps:
    """Leaves the first plan that any member finds in `run.best`."""
    plans = Portfolio(run, members).plans()
    try:
        for plan in plans:
            if plan is not None:
                run.offer(plan)
                return
            yield None
    finally:
        plans.close()


def blind(run: Run, meter: Meter) -> Steps:
    return run.follow(BestFirst(run.space, meter))


def members(run: Run) -> list[Member]:
    # Nothing shows sooner than a blind search that a small space holds no plan.
    exhaustive = [Member(blind, 2, HEAD_START)] if has_small_space(run) else []
    return [
        *exhaustive,
        Member(lookahead, 1),
        Member(lama_then_pruned, 1, HEAD_START),
        Member(width, 1, HEAD_START),
        Member(greedy_on_patterns, 0.6, PATTERN_DELAY + 500 * run.ground.size),
    ]


def good_plan(run: Run) -> Steps:
    try_if_tiny(run)
    if not run.settled:
        yield from first_plan(run, members(run))
    yield from polished(run)


def alone(start: Callable[[Run, Meter], Steps]) -> Callable[[Run], Steps]:
    def strategy(run: Run) -> Steps:
        yield from first_plan(run, [Member(start)])
        yield from polished(run, thorough=False)

    return strategy


lama_alone, lazy_greedy_alone = alone(lama), alone(lazy_greedy)
lookahead_alone, width_alone = alone(lookahead), alone(width)
