"""Solving tasks."""

from __future__ import annotations

import time

from planner.api.sources import Start, Steps, task_of
from planner.explaining.answer_warnings import warnings_for_answer
from planner.model.errors import UsageError, mistake, warning
from planner.model.results import Plan, Result
from planner.model.task import Ground, Task
from planner.situations.validation import validate
from planner.solving import solve as solver
from planner.solving.checks import check_options
from planner.solving.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Unpack

    from planner.api.keywords import Keywords
    from planner.proving.refuter import Refutation

REPAIR_OPTIONS = (
    *("always", "first", "states", "on_plan", "on_progress"),
    *("time_limit", "memory_limit", "jobs"),
)


def options_from(task: Task, keywords: Keywords) -> Options:
    named: dict[str, Any] = {**keywords}
    for keyword, name in (("stages", "stage"), ("always", "always")):
        if named.get(keyword):
            from planner.api.formulas import conditions  # A plain solve has no need of it.

            named[keyword] = conditions(task, named[keyword], name)
        else:
            named[keyword] = ()
    return Options(**named)


def constrained(start: Start, keywords: Keywords) -> tuple[Task, Options]:
    """The task with the constraints that the keywords add, and the other options."""
    task = task_of(start)
    options = options_from(task, keywords)
    if options.always:
        from planner.api.formulas import with_always

        return with_always(task, options.always), options.replace(always=())
    return task, options


def solve(task: Start, *, engine: str | None = None, **options: Unpack[Keywords]) -> Result:
    """The options are those of the command line. Verdicts and limits come back as the status.

    Raises `UsageError` for options that are wrong or contradict each other, and
    `UnsupportedError` for a task that the strategy cannot take.
    """
    task = task_of(task)
    if engine is not None:
        from planner.external.solving import solve_with  # It loads psutil and subprocess.

        started, given = time.monotonic(), options_from(task, options)
        result = _explained(task, solve_with(engine, task, given), given, started, None)
    elif options.get("best_effort"):
        from planner.api.best_effort import BestEffort  # A plain solve has no need of it.

        whole, given = constrained(task, options)
        check_options(given)
        result = BestEffort(whole, given, _solved).result()
    else:
        result = _solved(*constrained(task, options))
    return _with_warnings(task, result)


def repair(task: Start, plan: Steps, **options: Unpack[Keywords]) -> Result:
    """A plan that keeps what it can of an old one. Steps that this task lacks are left out."""
    from planner.api.given_plans import actions_of  # A plain solve has no need of these.
    from planner.solving.strategies.mending import kept_count

    for name in options.keys() - REPAIR_OPTIONS:
        raise UsageError(f"repair takes {', '.join(REPAIR_OPTIONS)}, and not {name}")
    whole, given = constrained(task, options)
    steps = actions_of(whole, plan, checks_objects=False)
    result = _with_warnings(whole, _solved(whole, given, steps))
    return result.replace(kept=kept_count(steps, result.plan.actions) if result.plan else 0)


def _with_warnings(task: Task, result: Result) -> Result:
    warnings = (*task.warnings, *warnings_for_answer(task))
    return result.replace(diagnostics=(*result.diagnostics, *warnings))


def _solved(task: Task, options: Options, old_steps: tuple[Ground, ...] | None = None) -> Result:
    started = time.monotonic()
    result, refutation = solver.solve_with_proof(task, options, old_steps)
    return _explained(task, result, options, started, refutation)


def _explained(
    task: Task, result: Result, options: Options, started: float, refutation: Refutation | None
) -> Result:
    """With the reasons why there is no plan, or else with the plan that looking for them met."""
    if result.status != "unsolvable":
        return result
    from planner.explaining.reasons import GoalReached, explain  # Only this verdict needs it.

    try:
        seconds = time.monotonic() - started
        found = explain(task, seconds, options.time_limit, options.memory_limit, refutation)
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


def plans(task: Start, **options: Unpack[Keywords]) -> Iterator[Plan]:
    """Plan after plan, each found only when it is asked for. With no length, the loop-free ones."""
    return solver.plans(*constrained(task, options))
