"""Tries the kinds of invariant in turn, and believes only what the checker confirms."""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.model.value import Value
from planner.proving.checking.box import Box
from planner.proving.checking.cases import Case, ways_to_refute
from planner.proving.checking.counts import CountCheck
from planner.proving.checking.invariants import Contradiction, Invariant, SlotLimits
from planner.proving.checking.limits import Reachable, checked_box
from planner.proving.checking.outcomes import Outcomes
from planner.proving.operator_cases import OperatorCases
from planner.proving.remainders import Equations, find_parity, find_remainder
from planner.proving.slot_limits import find_slot_limits
from planner.proving.sums import SumProgram

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

# The plainest arguments come first.
SINGLE_KINDS = ("sums", "parities", "swaps", "remainders")
PAIR_KINDS = ("parities of pairs", "remainders of pairs")
LEAST_WORK_PER_OPERATOR = 7000  # To write down the equations of a remainder.
LIMIT_ROUNDS = 4  # Operators that the limits bar no longer widen them, which may bar others.


class Refutation(Value):
    """A checked proof that the task has no plan: a contradiction for each case of its goal. With
    none, the goal cannot be reached within the limits of the slots.
    """

    task: GroundTask
    contradictions: tuple[Contradiction, ...] = ()


class OutOfWork(Exception):
    pass


class Refuter:
    """It keeps what it has proved of the goal's cases from one call to the next."""

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.meter, self.outcomes = task, meter, Outcomes(task, meter)
        self.ways = ways_to_refute(task)
        self.proved: dict[Case, Contradiction] = {}
        self.tried: set[tuple[str, Case]] = set()
        self.box = Box(task, SlotLimits())
        self.reachable = Reachable(self.box, meter)
        for _ in range(LIMIT_ROUNDS if task.has_numeric_fluents else 0):
            live = self.reachable.operators
            self.box = Box(task, find_slot_limits(task, live, meter))
            self.reachable = Reachable(self.box, meter)
            if len(self.reachable.operators) >= len(live):
                break
        self._is_checked = not task.has_numeric_fluents

    def check_limits(self) -> None:
        """Until then, `box` and `reachable` are guesses. Most tasks never need them checked."""
        if not self._is_checked:
            self.box, self.reachable = checked_box(self.box, self.outcomes)
            self._is_checked = True

    def by_limits(self) -> Refutation | None:
        goal = self.task.goal.tolist()
        if not self.reachable.facts.issuperset(goal):
            self.check_limits()
        return None if self.reachable.facts.issuperset(goal) else Refutation(self.task)

    def by_counts(self, kinds: Iterable[str], allowance: float) -> Refutation | None:
        """Each try to find an invariant may take so much work. A later call repeats one that ran
        out, and no other.
        """
        least = LEAST_WORK_PER_OPERATOR * len(self.reachable.operators)
        affordable = [kind for kind in kinds if kind == "sums" or least < allowance]
        for cases in self.ways:
            if all(self._refutes(case, affordable, allowance) for case in cases):
                return Refutation(self.task, tuple([self.proved[case] for case in cases]))
        return None

    def _refutes(self, case: Case, kinds: list[str], allowance: float) -> bool:
        for kind in kinds:
            if case not in self.proved and (kind, case) not in self.tried:
                self._try(kind, case, allowance)
        return case in self.proved

    def _try(self, kind: str, case: Case, allowance: float) -> None:
        charged = 0

        def charge() -> None:
            nonlocal charged
            work, charged = own.work - charged, own.work
            self.meter.spend(work)
            if own.work > allowance:
                raise OutOfWork

        own = Meter(charge)
        try:
            for invariant in self._guesses(kind, case, own):
                self.check_limits()
                check = CountCheck(invariant, self.box, self.outcomes)
                if contradiction := check.contradiction(case, self.reachable.operators):
                    self.proved[case] = contradiction
                    break
            self.tried.add((kind, case))
        except OutOfWork:
            pass
        own.tick = None  # Through it, the meter would refer to itself.
        self.meter.spend(own.work - charged)

    def _guesses(self, kind: str, case: Case, meter: Meter) -> Iterator[Invariant]:
        task, live = self.task, sorted(self.reachable.operators)
        cases = OperatorCases(task, meter)
        if kind == "sums":
            program = SumProgram(cases, self.box.most, case, live)
            yield from program.invariants(task.initial.tolist(), task.numerics.initial)
            return
        equations = Equations(
            cases, self.box.limits, case, has_pairs=kind in PAIR_KINDS, has_swaps=kind == "swaps"
        )
        if kind != "swaps" or equations.arrangement:
            find = find_remainder if kind.startswith("remainders") else find_parity
            if invariant := find(equations, live):
                yield invariant
