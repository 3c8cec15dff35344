"""The best plan that a run has found, and what its searches have proved. All verdicts rest here."""

from __future__ import annotations

from _thread import allocate_lock

from planner.containers.arrays import ints
from planner.containers.meter import Meter
from planner.model.formulas import Number
from planner.search.search import UNBOUNDED
from planner.spaces.ground import NO_VALUE, GroundSpace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from planner.proving.refuter import Refutation


INFINITY = float("inf")


class Bounds:
    """No plan has a search cost below `lower`, and the lowest of any plan found is `upper`.

    UNBOUNDED stands for no plan, so a search that runs out of states proves that the task is
    unsolvable and one that runs into the bound proves that no plan is cheaper, by the same call.
    `exact_lower` and `exact_upper` are the same for exact costs, by which `best` is chosen. On most
    tasks the two kinds of cost are one: see `CostScale`.

    The space must track the tallies. `tidy` is applied to each plan before it is compared.
    """

    def __init__(
        self, space: GroundSpace, tidy: Callable[[list[int]], list[int]] = lambda plan: plan
    ) -> None:
        self.lower, self.upper = 0, UNBOUNDED
        self.exact_lower: Number | float = -INFINITY
        self.exact_upper: Number | float = INFINITY
        self.most: Number | float = INFINITY  # The exact cost that a plan may have.
        self.wants_a_start = False  # A plan that is too dear will do as the first, to be improved.
        self.best: list[int] | None = None
        self.unoffered: list[list[int]] = []  # Plans that were on their way when the run stopped.
        self.count: int | None = None  # Of plans that were counted and not listed.
        self.endless_gain: list[int] | None = None  # A loop that a plan can repeat, and gain by.
        self.refutation: Refutation | None = None  # The invariants, if they are the proof.
        self.tried_all = False  # Every plan that fits the options has been offered.
        self.proved_by: dict[Meter | None, Number | float] = {}  # Tells a portfolio who is ahead.
        self.scale, self._start, self._tidy = space.task.scale, space.initial, tidy
        self._cursor = space.cursor(Meter())  # It never ticks, so no limit can lose a plan.
        self._lock = allocate_lock()

    @property
    def search_bound(self) -> int:
        """Only plans of a lower search cost are still wanted."""
        if self.best is None and self.wants_a_start:
            return self.upper
        if self.most < self.upper and self.scale.bounded:
            return max(0, int(self.most // 1) + 1)
        return self.upper

    @property
    def settled(self) -> bool:
        """Whether it is proved that no plan has a lower search cost, or that there is none."""
        return self.lower >= self.search_bound

    @property
    def has_answer(self) -> bool:
        """Whether there is a plan that does not cost too much."""
        return self.best is not None and self.exact_upper <= self.most

    @property
    def all_too_dear(self) -> bool:
        return self._least_cost() > self.most

    @property
    def unsolvable(self) -> bool:
        return self.lower >= UNBOUNDED

    @property
    def finished(self) -> bool:
        """Whether the best plan is proved optimal, or that no plan is, or that there is none."""
        if self.endless_gain or self.tried_all or self.all_too_dear:
            return True
        return self._least_cost() >= self.exact_upper

    def prove(self, lower: int, meter: Meter | None = None) -> None:
        with self._lock:
            self.proved_by[meter] = lower
            self.lower = max(self.lower, lower)

    def prove_exact(self, lower: Number | float, meter: Meter | None = None) -> None:
        with self._lock:
            self.proved_by[meter] = lower
            self.exact_lower = max(self.exact_lower, lower)

    def offer(self, plan: list[int]) -> bool:
        """As `keep`. From now on, searches look only for plans of a lower search cost."""
        is_better = self.keep(plan)
        if self.scale.exact:
            cost = int(self.exact_upper)
        else:
            self._cursor.load(self._start)
            cost = self._cursor.follow(ints(plan))
        with self._lock:
            self.upper = min(self.upper, cost)
        return is_better

    def keep(self, plan: list[int]) -> bool:
        """Keeps a plan that is better, or as good and shorter. Tells whether it is better."""
        if plan is self.best and self.exact_upper < INFINITY:
            return False
        plan = self._tidy(plan)
        if self.best is None:
            self.best = plan  # Replaying a long plan takes a while, and Ctrl-C must not lose it.
        cost = self.exact_cost(plan)
        with self._lock:
            is_better = cost < self.exact_upper
            if is_better or (cost == self.exact_upper and len(plan) < len(self.best)):
                self.exact_upper, self.best = cost, plan
        return is_better

    def exact_cost(self, plan: list[int]) -> Number:
        return self._cursor.exact_cost_of_plan(self._start, ints(plan))

    def best_value(self) -> Number | None:
        """The metric of the best plan."""
        return self._metric(self.exact_upper)

    def proved_value(self) -> Number | None:
        """No plan's metric is better than this. None if nothing is proved but the obvious."""
        least = min(self._least_cost(), self.exact_upper)
        return self._metric(least) if least or not self.scale.exact else None

    def _least_cost(self) -> Number | float:
        if self.unsolvable:
            return INFINITY
        return max(self.exact_lower, self.lower) if self.scale.bounded else self.exact_lower

    def _metric(self, cost: Number | float) -> Number | None:
        return None if isinstance(cost, float) or cost > NO_VALUE >> 1 else self.scale.metric(cost)
