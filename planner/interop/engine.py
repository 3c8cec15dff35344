"""This planner as an engine of unified-planning, in the caller's process."""

from __future__ import annotations

import functools
import threading
import time
import warnings
from collections.abc import Iterator
from numbers import Real
from queue import SimpleQueue
from typing import Any

from unified_planning.engines import (
    AnytimeGuarantee,
    Engine,
    LogLevel,
    LogMessage,
    OptimalityGuarantee,
    PlanGenerationResult,
    PlanGenerationResultStatus,
)
from unified_planning.engines.mixins import AnytimePlannerMixin, OneshotPlannerMixin
from unified_planning.environment import Environment, get_environment
from unified_planning.model import Problem, ProblemKind

from planner.interop.up_problems import Translation
from planner.model.errors import LimitError, TaskError, unsupported
from planner.model.results import Plan, Result
from planner.model.task import Task
from planner.situations.validation import InvalidPlan, validate
from planner.solving.options import Options
from planner.solving.solve import solve

_FEATURES = """
    ACTION_BASED SIMPLE_NUMERIC_PLANNING GENERAL_NUMERIC_PLANNING FLAT_TYPING HIERARCHICAL_TYPING
    NEGATIVE_CONDITIONS DISJUNCTIVE_CONDITIONS EQUALITIES EXISTENTIAL_CONDITIONS
    UNIVERSAL_CONDITIONS STATE_INVARIANTS TRAJECTORY_CONSTRAINTS
    OVERSUBSCRIPTION INT_NUMBERS_IN_OVERSUBSCRIPTION REAL_NUMBERS_IN_OVERSUBSCRIPTION
    CONDITIONAL_EFFECTS FORALL_EFFECTS INCREASE_EFFECTS DECREASE_EFFECTS
    STATIC_FLUENTS_IN_BOOLEAN_ASSIGNMENTS FLUENTS_IN_BOOLEAN_ASSIGNMENTS
    STATIC_FLUENTS_IN_NUMERIC_ASSIGNMENTS FLUENTS_IN_NUMERIC_ASSIGNMENTS
    STATIC_FLUENTS_IN_OBJECT_ASSIGNMENTS FLUENTS_IN_OBJECT_ASSIGNMENTS
    INT_FLUENTS REAL_FLUENTS OBJECT_FLUENTS BOUNDED_TYPES UNDEFINED_INITIAL_NUMERIC
    BOOL_FLUENT_PARAMETERS BOUNDED_INT_FLUENT_PARAMETERS
    BOOL_ACTION_PARAMETERS BOUNDED_INT_ACTION_PARAMETERS
    PLAN_LENGTH ACTIONS_COST STATIC_FLUENTS_IN_ACTIONS_COST
    INT_NUMBERS_IN_ACTIONS_COST REAL_NUMBERS_IN_ACTIONS_COST FLUENTS_IN_ACTIONS_COST FINAL_VALUE
"""
_KIND_VERSION = 3
STATUSES = {
    "solved": "SOLVED_SATISFICING",
    "unsolvable": "UNSOLVABLE_PROVEN",
    "no-plan-within-bound": "UNSOLVABLE_INCOMPLETELY",
    "gave-up": "UNSOLVABLE_INCOMPLETELY",
    "timeout": "TIMEOUT",
    "out-of-memory": "MEMOUT",
    "unsupported": "UNSUPPORTED_PROBLEM",
}
_ROUNDING = (
    "This plan is valid for the floats as they were written. The validator of unified-planning"
    " takes their binary values, and will reject it. Write Fraction('0.1') for 0.1 to make them"
    " agree."
)


def register(environment: Environment | None = None) -> None:
    """Add `planner` and `planner-opt` to an environment, by default the global one."""
    factory = get_environment(environment).factory
    for engine in (PlannerEngine, OptimalEngine):
        if engine.name not in factory.engines:
            factory.add_engine(engine.name, __name__, engine.__name__)


class PlannerEngine(Engine, OneshotPlannerMixin, AnytimePlannerMixin):  # type: ignore[misc]
    """Its `params` are the options of `planner.solve`."""

    name = "planner"
    _optimal = False

    def __init__(self, **params: Any) -> None:
        Engine.__init__(self)
        OneshotPlannerMixin.__init__(self)
        AnytimePlannerMixin.__init__(self)
        self._options = Options(**{"optimal": self._optimal, **params})

    @classmethod
    def supported_kind(cls) -> ProblemKind:
        return ProblemKind(_FEATURES.split(), _KIND_VERSION)

    @classmethod
    def supports(cls, problem_kind: ProblemKind) -> bool:
        return bool(problem_kind <= cls.supported_kind())

    @classmethod
    def satisfies(cls, optimality_guarantee: OptimalityGuarantee) -> bool:
        return cls._optimal or optimality_guarantee == OptimalityGuarantee.SATISFICING

    @classmethod
    def ensures(cls, anytime_guarantee: AnytimeGuarantee) -> bool:
        return cls._optimal or anytime_guarantee == AnytimeGuarantee.INCREASING_QUALITY

    def _solve_with_params(self, problem: Problem, **arguments: Any) -> PlanGenerationResult:
        return next(self._results(problem, anytime=False, **arguments))

    def _get_solutions_with_params(
        self, problem: Problem, **arguments: Any
    ) -> Iterator[PlanGenerationResult]:
        return self._results(problem, anytime=not self._options.optimal, **arguments)

    # Deprecated, and never called, but still abstract.
    _solve = _solve_with_params
    _get_solutions = _get_solutions_with_params

    def _results(
        self, problem: Problem, anytime: bool, timeout: float | None = None, **ignored: Any
    ) -> Iterator[PlanGenerationResult]:
        # `Parallel` passes its timeout by position, where `solve` expects the heuristic.
        if timeout is None and isinstance(ignored.get("heuristic"), Real):
            timeout = float(ignored.pop("heuristic"))
        for name in (name for name, value in ignored.items() if value is not None):
            warnings.warn(f"{self.name} ignores the argument `{name}`", stacklevel=4)
        started = time.monotonic()

        in_binary = functools.cache(lambda: Translation(problem, decimals=False).task)

        def answer(status: str, plan: Plan | None, *logs: str) -> PlanGenerationResult:
            messages = [LogMessage(LogLevel.INFO, log) for log in logs]
            if plan and translation.has_floats and not _is_plan(in_binary(), plan):
                messages.append(LogMessage(LogLevel.WARNING, _ROUNDING))
            return PlanGenerationResult(
                PlanGenerationResultStatus[status],
                None if plan is None else translation.plan_of(plan),
                self.name,
                {"engine_internal_time": str(time.monotonic() - started)},
                messages,
            )

        try:
            # An engine that is asked for by name gets only a warning for what it cannot do.
            if beyond := problem.kind.features - set(_FEATURES.split()):
                raise unsupported(f"{self.name} does not support {', '.join(sorted(beyond))}")
            translation = Translation(problem)
            task, options = translation.task, self._options
            if timeout is not None:
                left = timeout - (time.monotonic() - started)
                options = options.replace(time_limit=max(left, 1e-6))
            for found in _improving(task, options) if anytime else [solve(task, options)]:
                if isinstance(found, Plan):
                    yield answer("INTERMEDIATE", found)
                elif found.optimal and problem.quality_metrics:
                    yield answer("SOLVED_OPTIMALLY", found.plan)
                else:
                    notes = [diagnostic.message for diagnostic in found.diagnostics]
                    yield answer(STATUSES[found.status], found.plan, *found.reasons, *notes)
        except TaskError as error:
            yield answer("UNSUPPORTED_PROBLEM", None, *(d.message for d in error.diagnostics))


class OptimalEngine(PlannerEngine):
    """A class of its own, because unified-planning asks the class what it guarantees."""

    name = "planner-opt"
    _optimal = True


def _is_plan(task: Task, plan: Plan) -> bool:
    try:
        validate(task, plan.actions)
    except InvalidPlan:
        return False
    except TaskError:
        pass  # Binary fractions soon outgrow our limit on digits, and then we cannot tell.
    return True


def _improving(task: Task, options: Options) -> Iterator[Plan | Result]:
    """Each better plan, then the result. The search waits on a thread while the caller works."""
    found: SimpleQueue[Plan | Result | Exception] = SimpleQueue()
    resumed, closed = threading.Semaphore(0), threading.Event()

    def stop_if_closed(_: object = None) -> None:
        if closed.is_set():
            raise LimitError("interrupted")

    def hand_over(plan: Plan) -> None:
        found.put(plan)
        resumed.acquire()
        stop_if_closed()

    def search() -> None:
        try:
            watched = options.replace(anytime=True, on_plan=hand_over, on_progress=stop_if_closed)
            found.put(solve(task, watched))
        except Exception as error:
            found.put(error)

    threading.Thread(target=search, daemon=True).start()
    try:
        while isinstance(item := found.get(), Plan):
            yield item
            resumed.release()
    finally:
        closed.set()
        resumed.release()
    if isinstance(item, Exception):
        raise item
    yield item
