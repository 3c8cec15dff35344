"""Solving tasks."""

from __future__ import annotations

import time

from planner.explaining.answer_warnings import warnings_for_answer
from planner.model.errors import mistake, warning
from planner.model.formulas import Condition
from planner.model.results import Plan, Result
from planner.model.task import Task
from planner.reading.files import text_source
from planner.situations.validation import validate
from planner.solving import solve as solver
from planner.solving.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Unpack

    from planner.api.keywords import Keywords
    from planner.proving.refuter import Refutation


def _stage(task: Task, given: str | Condition) -> Condition:
    from planner.reading.queries import read_formula  # A plain solve has no stages.

    return read_formula(text_source(given, "<stage>"), task) if isinstance(given, str) else given


def options_from(task: Task, keywords: Keywords) -> Options:
    named: dict[str, Any] = {**keywords}
    named["stages"] = tuple([_stage(task, given) for given in keywords.get("stages", ())])
    return Options(**named)


def solve(task: Task, *, engine: str | None = None, **options: Unpack[Keywords]) -> Result:
    """The options are those of the command line. Verdicts and limits come back as the status.

    Raises `UsageError` for options that are wrong or contradict each other, and
    `UnsupportedError` for a task that the strategy cannot take.
    """
    started, refutation = time.monotonic(), None
    if engine is None:
        result, refutation = solver.solve_with_proof(task, options_from(task, options))
    else:
        from planner.external.solving import solve_with  # It loads psutil and subprocess.

        result = solve_with(engine, task, options_from(task, options))
    if result.status == "unsolvable":
        seconds = time.monotonic() - started
        result = _explained(task, result, options_from(task, options), seconds, refutation)
    warnings = (*task.warnings, *warnings_for_answer(task))
    return result.replace(diagnostics=(*result.diagnostics, *warnings))


def _explained(
    task: Task,
    result: Result,
    options: Options,
    seconds_spent: float,
    refutation: Refutation | None,
) -> Result:
    """With the reasons why there is no plan, or else with the plan that looking for them met."""
    from planner.explaining.reasons import GoalReached, explain  # Only this verdict needs it.

    try:
        found = explain(task, seconds_spent, options.time_limit, options.memory_limit, refutation)
    except GoalReached as reached:
        plan = validate(task, reached.actions, options.states)
    else:
        return result.replace(reasons=(*result.reasons, *found))
    fault = "the search claimed that there is no plan, but there is one"
    if options.admissible:
        fault += ": the heuristic takes a state on its way for a dead end"
    if options.bounded or options.lists or options.count:  # One plan is not what was asked for.
        if options.admissible:
            raise mistake(fault)
        raise AssertionError(fault)
    if options.on_plan:
        options.on_plan(plan)
    diagnostics = (*result.diagnostics, warning(fault, None))
    return Result("solved", (plan,), count=1, diagnostics=diagnostics, statistics=result.statistics)


def plans(task: Task, **options: Unpack[Keywords]) -> Iterator[Plan]:
    """Plan after plan, each found only when it is asked for. With no length, the loop-free ones."""
    return solver.plans(task, options_from(task, options))
