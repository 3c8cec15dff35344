"""Symbolic search, alone or in a portfolio, within the memory that the run can spare."""

from __future__ import annotations

from planner.model.errors import unsupported
from planner.solving.limits import address_space_left
from planner.solving.pruning import PrunedRun, pruned
from planner.solving.sliced import Sliced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.containers.meter import Meter
    from planner.grounding.task import GroundTask
    from planner.solving.run import Run, Steps

# Operations recurse once per bit, on a stack whose size is the system's choice.
MOST_VARIABLES = 5_000
MOST_NODES = 1 << 28
FEWEST_NODES = 1 << 12
NODE_BYTES = 16  # Claimed at the start, and touched when used.
INDEX_BYTES = 24  # Per node, at worst, for the hash tables, which grow.
FIXED_BYTES = 8 << 20
THREAD_BYTES = 256 << 20  # Address space for the stacks and heaps of three threads.
PORTFOLIO_SHARE = 0.5
PRUNING_WORK = 300_000_000


def obstacle(task: GroundTask) -> str:
    """What the task has that symbolic search cannot take, if anything."""
    if task.has_numeric_fluents or task.numerics.expressions.count:
        return "numeric fluents"
    if task.has_conditional_costs:
        return "costs in conditional effects"
    if task.basic_count > MOST_VARIABLES:
        return f"more than {MOST_VARIABLES:,} state variables"
    return ""


def symbolic(run: Run, meter: Meter) -> Steps:
    """A member of a portfolio. It leaves to the others what it cannot take or has no room for."""
    if not obstacle(run.ground):
        try:
            yield from _search(run, meter, PORTFOLIO_SHARE)
        except MemoryError:
            return


def symbolic_alone(run: Run) -> Steps:
    if feature := obstacle(run.ground):
        raise unsupported(f"symbolic search does not take {feature}: try --search astar")
    for plan in _search(run, run.meter, 1):
        if plan is not None:
            run.offer(plan)
    if run.best is not None:
        yield run.best


def _search(run: Run, meter: Meter, share: float) -> Steps:
    addresses = address_space_left()
    limited = addresses < float("inf")
    spare = min(run.limits.spare_memory() - FIXED_BYTES, addresses - THREAD_BYTES)
    capacity = int(min(MOST_NODES, share * spare / (NODE_BYTES + INDEX_BYTES)))
    if capacity < FEWEST_NODES:
        raise MemoryError
    view = pruned(run, meter, PRUNING_WORK)
    if run.settled:
        return
    found: list[list[int]] = []

    def work(meter: Meter) -> None:
        from planner.search.symbolic.bidirectional import Bidirectional

        search = Bidirectional(view.space, capacity, meter)
        for plan in search.plans():
            if plan is not None:
                found.append(plan)
            search.bound = min(search.bound, run.upper)
            bounds[0] = search.lower_bound

    bounds = [0]
    slices = Sliced(work).slices(meter, run.tick)
    try:
        for _ in slices:
            lower = bounds[0]
            while found:
                plan = found.pop(0)
                yield (
                    [view.ground.origins[o] for o in plan] if isinstance(view, PrunedRun) else plan
                )
            run.prove(lower, meter)
            # OxiDD aborts the process if it cannot allocate, and other members may have grown.
            if limited and address_space_left() < INDEX_BYTES * capacity:
                raise MemoryError
            yield None
    finally:
        slices.close()
