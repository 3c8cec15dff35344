"""From a task and options to validated plans and a verdict."""

from __future__ import annotations

from planner.model.errors import LimitError, unsupported
from planner.model.results import Result
from planner.search.search import UNBOUNDED
from planner.situations.validation import InvalidPlan, Validator
from planner.solving.checks import check_options
from planner.solving.run import Run
from planner.solving.strategies import strategy_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from planner.model.results import Plan
    from planner.model.task import Task
    from planner.solving.options import Options

VALIDATION_GRACE = 0.1  # Seconds past the limit in which a plan that was found may still count.
OPTIMAL_MUTEX_EFFORT = 4


def solve(task: Task, options: Options) -> Result:
    check_options(options)
    run = Run(task, options)
    lists_plans = options.all or options.top is not None
    found: list[Plan] = []
    reasons: tuple[str, ...] = ()
    try:
        for plan in _validated_plans(run):
            if not lists_plans:
                found.clear()
            found.append(plan)
        status = "solved" if found or run.count else run.verdict
        if not found and run.lower >= UNBOUNDED:
            status = "unsolvable"
    except LimitError as error:
        status, reasons = error.status, (error.detail,) * bool(error.detail)
    except MemoryError:
        status = "out-of-memory"
    if found and options.anytime and not options.optimal:
        status = "solved"
    optimal = bool(found) and status == "solved" and run.settled and not run.ground.scale.obstacle
    run.seconds["search"] = run.limits.elapsed() - sum(run.seconds.values())
    return Result(
        status,
        tuple(found),
        optimal,
        len(found) if run.count is None else run.count,
        run.lower_bound(),
        reasons,
        trace=tuple(run.trace),
        statistics={**run.counts, "seconds": run.seconds},
    )


def plans(task: Task, options: Options) -> Iterator[Plan]:
    """Each plan is found only when it is asked for. A limit raises `LimitError`."""
    check_options(options)
    return _validated_plans(Run(task, options))


def _validated_plans(run: Run) -> Iterator[Plan]:
    options, strategy = run.options, strategy_for(run.options)
    run.prepare(
        strategy.keeps_all_plans or bool(options.trace or options.observer),
        OPTIMAL_MUTEX_EFFORT if options.optimal else 1,
    )
    obstacle = run.ground.scale.obstacle
    if obstacle and options.optimal and run.task.metric is not None:
        raise unsupported(f"cannot optimise this metric: {obstacle}", run.task.metric.place)
    if not run.ground.goal_reachable and not (options.trace or options.observer):
        run.prove(UNBOUNDED)
        return
    validator = Validator(run.task, lambda: _check_while_validating(run))
    for operators in strategy.start(run):
        if operators is None:
            continue
        started = run.limits.elapsed()
        run.offer(operators)
        try:
            plan = validator.validate(map(run.ground.names.action, operators), options.states)
        except InvalidPlan as error:
            raise AssertionError(f"the search gave an invalid plan: {error}") from error
        run.seconds["validate"] = run.seconds.get("validate", 0) + run.limits.elapsed() - started
        if options.on_plan:
            options.on_plan(plan)
        yield plan


def _check_while_validating(run: Run) -> None:
    limit = run.limits.time_limit
    if limit is not None and run.limits.elapsed() > limit + VALIDATION_GRACE:
        raise LimitError("timeout")
