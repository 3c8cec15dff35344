"""Symbolic search, alone or in a portfolio, within the memory that the run can spare."""

from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.model.errors import unsupported
from planner.runtime.limits import address_space_left
from planner.runtime.sliced import Sliced
from planner.search.symbolic.bidirectional import Bidirectional
from planner.search.symbolic.reachability import Reachability
from planner.solving.run import Run, Steps
from planner.solving.strategies.pruned import pruned_if_affordable
from planner.solving.tables import PARTS

SearchKind = type[Bidirectional] | type[Reachability]

# Operations recurse once per bit, on a stack whose size is the system's choice.
MOST_VARIABLES = 5_000

FEWEST_NODES = 1 << 12
FIRST_NODES = 1 << 23
MOST_NODES = 1 << 30
NODE_BYTES = 21  # With its part of the cache. Claimed at the start, and touched when used.
INDEX_BYTES = 24  # Per node, at worst, for the hash tables, which grow.
FIXED_BYTES = 8 << 20
THREAD_BYTES = 256 << 20  # Address space for the stacks and heaps of three threads.
PORTFOLIO_SHARE = 0.5


def obstacle(task: GroundTask) -> str:
    """What the task has that symbolic search cannot take, if anything."""
    if task.numerics.initial:
        return "numeric fluents"
    if task.numerics.expressions:  # With no fluents, only a cost can have one.
        return "costs that are negative or depend on the state"
    if task.basic_count > MOST_VARIABLES:
        return f"more than {MOST_VARIABLES:,} state variables"
    return ""


def symbolic_steps(run: Run, kind: SearchKind = Bidirectional) -> Steps:
    """A member of a portfolio. It leaves to the others what it cannot take or has no room for."""
    if not obstacle(run.task):
        try:
            yield from _search(run, kind, share=PORTFOLIO_SHARE)
        except MemoryError:
            return


def reachability_steps(run: Run) -> Steps:
    return symbolic_steps(run, Reachability)


def symbolic(run: Run) -> Steps:
    if feature := obstacle(run.task):
        raise unsupported(f"symbolic search does not take {feature}: try --search astar")
    yield from run.offer_all(_search(run, Bidirectional, persists=True))
    if not run.bounds.finished:  # Its costs were rounded.
        yield from run.offer_all(PARTS["exact A*"](run))


def _search(run: Run, kind: SearchKind, *, share: float = 1, persists: bool = False) -> Steps:
    """Starts again with a larger table of nodes whenever the search fills one.

    A table cannot grow, and nothing but a full table stops an operation that explodes. So a table
    in proportion to the work done keeps such an operation short, and its cache fit for the size.
    Unless it `persists`, it gives up if the diagrams of the task itself fill the first table.
    """
    run = pruned_if_affordable(run)
    wanted = FIRST_NODES
    while not run.bounds.settled:
        spare = min(run.workspace.spare_memory() - FIXED_BYTES, address_space_left() - THREAD_BYTES)
        affordable = int(min(MOST_NODES, share * spare / (NODE_BYTES + INDEX_BYTES)))
        if affordable < max(FEWEST_NODES, wanted // 4 if wanted > FIRST_NODES else 0):
            raise MemoryError
        attempt = TableAttempt(run, kind, min(wanted, affordable))
        try:
            yield from attempt.steps()
            return
        except MemoryError:
            if wanted > affordable:
                raise
        if not (attempt.started or persists):
            return
        wanted *= 8


class TableAttempt:
    """A search with room for `capacity` nodes. It raises `MemoryError` if it needs more."""

    def __init__(self, run: Run, kind: SearchKind, capacity: int) -> None:
        self.run, self.kind, self.capacity = run, kind, capacity
        self.started = False
        self.lower = 0
        self.found: list[list[int]] = []

    def steps(self) -> Steps:
        run, limited = self.run, address_space_left() < float("inf")
        slices = Sliced(self._work).slices(run.meter, run.monitor.tick)
        try:
            for _ in slices:
                lower = self.lower  # Read first, so that it is not proved ahead of its plan.
                while self.found:
                    yield self.found.pop(0)
                run.bounds.prove(lower, run.meter)
                yield None
                # OxiDD aborts the process if it cannot allocate, and other members may have grown.
                if limited and address_space_left() < INDEX_BYTES * self.capacity:
                    raise MemoryError
        finally:
            slices.close()
            run.bounds.unoffered += self.found

    def _work(self, meter: Meter) -> None:
        run = self.run
        search = self.kind(run.workspace.space, self.capacity, meter)
        self.started = True
        for plan in search.plans():
            if plan is not None:
                self.found.append(run.workspace.restore(plan))
            search.bound, self.lower = min(search.bound, run.bounds.upper), search.lower_bound
