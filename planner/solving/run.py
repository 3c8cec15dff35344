"""What a strategy is given, and how it runs a search."""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.ground_task.task import CostScale, GroundTask
from planner.model.errors import UnsupportedError
from planner.model.task import CLOSING, Ground, Task
from planner.model.value import Value
from planner.search.search import EXHAUSTED, FOUND, Search
from planner.solving.bounds import INFINITY, Bounds
from planner.solving.monitor import SLICE, Monitor
from planner.solving.options import Options
from planner.spaces.space import Problem
from planner.spaces.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterable
    from typing import Any, TypeAlias

    from planner.solving.tracing import Tracer

# Gives each plan, in the operators of the whole task, and None between slices of work.
Steps: TypeAlias = "Generator[list[int] | None, None, None]"


class Run(Value):
    """A member of a portfolio gets a copy with a meter of its own, and a search on a transformed
    task one with that task's workspace. The other parts are shared.
    """

    source: Task  # Before grounding. Its constraints and preferences are compiled away.
    options: Options
    workspace: Workspace
    meter: Meter
    bounds: Bounds
    monitor: Monitor
    lasting: dict[str, Any]  # The members that go on from one portfolio to the next, by name.
    tracer: Tracer | None = None
    # Validates the best plan unless one has been, so that no limit can leave the user without any.
    secure: Callable[[], None] | None = None
    written: Task | None = None  # As the user wrote it, where that is not the source.

    @property
    def has_wishes(self) -> bool:
        """Whether one step ends every plan, and pays for the preferences that it has violated."""
        return [one.name for one in self.source.domain.actions if " " in one.name] == [CLOSING[0]]

    @property
    def task(self) -> GroundTask:
        return self.workspace.task

    @property
    def problem(self) -> Problem:
        return self.workspace.problem

    @property
    def scale(self) -> CostScale:
        return self.workspace.task.scale

    def follow(self, search: Search, *, budget: float = INFINITY, plans: float = 1) -> Steps:
        """Runs the search, under the best cost known, until it has so many plans or is done.

        What the search proves goes into the bounds. Its plans are for the caller to offer.
        """
        bounds, deadline = self.bounds, search.meter.work + budget
        while plans and search.meter.work < deadline and not bounds.settled:
            search.bound = bounds.search_bound
            outcome = self.advance(search, int(min(SLICE, deadline - search.meter.work)))
            is_proof = outcome == EXHAUSTED and search.complete
            lower = search.bound if is_proof else min(search.lower_bound, search.bound)
            bounds.prove(lower, search.meter)
            if outcome == EXHAUSTED:
                return
            if outcome == FOUND:
                plans -= 1
                yield self.plan_of(search, search.plan.tolist())
            else:
                yield None

    def advance(self, search: Search, work: int = SLICE) -> int:
        if self.tracer and search.observer is None:
            self.tracer.watch(search, self.workspace)
        return self.monitor.advance(search, work)

    def plan_of(self, search: Search, path: list[int]) -> list[int]:
        return self.workspace.restore(search.problem.space.plan_of(path))

    def operators_for(self, actions: Iterable[Ground]) -> list[int] | None:
        """A plan that was found elsewhere, less its irrelevant steps. None if it is none here."""
        operators = self.task.names.operators(actions)
        cursor = self.workspace.exact_space(self.meter).cursor(self.meter)
        kept = []
        for operator in operators:
            if cursor.is_applicable(operator):
                cursor.step(operator)
                kept.append(operator)
        return kept if cursor.satisfies(self.task.goal) else None

    def offer_all(self, steps: Steps) -> Steps:
        """Offers each plan, and passes on none. The best is shown when the strategy ends."""
        for plan in steps:
            if plan is not None:
                self.bounds.offer(plan)
            yield None

    def try_all(self, steps: Steps) -> None:
        """Offers each plan of a search that the answer does not depend on."""
        try:
            for _ in self.offer_all(steps):
                pass
        except UnsupportedError:
            pass  # A number has grown too large, in a state that other searches may never meet.
