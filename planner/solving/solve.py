"""From a task and options to validated plans and a verdict."""

from __future__ import annotations

from planner.model.errors import LimitError, UnsupportedError, UsageError, warning
from planner.model.formulas import parenthesised
from planner.model.results import Result
from planner.search.search import UNBOUNDED
from planner.solving.checks import check_options
from planner.solving.referee import Referee
from planner.solving.run import Run
from planner.solving.shortcut import Race, Shortcut
from planner.solving.strategies import (
    ANYTIME,
    DEFAULT,
    IF_UNIFORM,
    NO,
    OPTIMAL,
    Strategy,
    strategy_for,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from planner.model.errors import Diagnostic
    from planner.model.results import Plan
    from planner.model.task import Task
    from planner.solving.options import Options

OPTIMAL_MUTEX_EFFORT = 4
CUSTOM_RESOLUTION = 1000  # A user's estimates count to three decimals.
MOST_STEPS_NAMED = 8


def solve(task: Task, options: Options) -> Result:
    check_options(options)
    run = Run(task, options)
    referee = Referee(run)
    found: list[Plan] = []
    reasons: tuple[str, ...] = ()
    errors: tuple[Diagnostic, ...] = ()
    try:
        for plan in _shown_plans(run, referee):
            if options.lists:
                found.append(plan)
        status = "solved" if referee.best or run.count else _verdict(run)
        if status == "unsolvable" and options.admissible and run.ground.goal_reachable:
            reasons = ("this rests on your word that the heuristic's dead ends are real",)
    except LimitError as error:
        status, reasons = error.status, (error.detail,) * bool(error.detail)
    except MemoryError:
        status = "out-of-memory"
    except UnsupportedError as error:
        if referee.best is None:
            raise
        status, errors = error.status, error.diagnostics
    finally:
        warnings = _metric_warnings(run, referee)
        run.release()
    if referee.best and not options.lists:
        found = [referee.best]
        if run.finished or (strategy_for(options).optimal == NO and not options.optimal):
            status, reasons, errors = "solved", (), ()  # Nothing more was asked for.
    run.seconds["search"] = run.limits.elapsed() - sum(run.seconds.values())
    return Result(
        status,
        tuple(found),
        bool(found) and status == "solved" and _is_optimal(run, referee),
        len(found) if run.count is None else run.count,
        run.lower_bound(),
        reasons,
        (*errors, *warnings),
        tuple(run.trace),
        {**run.counts, "seconds": run.seconds},
        unbounded=bool(run.endless_gain),
        maximizes=run.scale.sign < 0,
    )


def plans(task: Task, options: Options) -> Iterator[Plan]:
    """Each plan is found only when it is asked for. A limit raises `LimitError`.

    They are those of `all`, unless the options ask for others or name a search that gives one.
    """
    check_options(options)
    if options.count:
        raise UsageError("count gives a number and no plans: use solve")
    every = options.replace(all=True)
    if options.top is None and "all" in strategy_for(every).takes:
        options = every
    run = Run(task, options)
    return _shown_plans(run, Referee(run))


def _verdict(run: Run) -> str:
    """Of a run that has ended with no plan. Only complete searches take a length."""
    if run.lower >= UNBOUNDED:
        return "unsolvable"
    return "no-plan-within-bound" if run.options.bounded else "gave-up"


def _is_optimal(run: Run, referee: Referee) -> bool:
    """Whether no plan is better than the first, of those whose length and loops fit the options."""
    options = run.options
    if run.endless_gain or not (referee.has_value or run.scale.exact):
        return False
    return run.finished or (options.cheapest and (options.lists or options.bounded))


def _metric_warnings(run: Run, referee: Referee) -> list[Diagnostic]:
    place = run.task.metric.place if run.task.metric else None
    found = []
    if not referee.has_value:
        message = "the metric has no value after this plan, so its cost is its number of steps"
        found.append(warning(message, place))
    if loop := run.endless_gain:
        steps = [parenthesised(*run.ground.names.action(op)) for op in loop[:MOST_STEPS_NAMED]]
        message = (
            "the metric can be improved without end, so no plan is optimal: a plan can repeat "
            f"{' '.join(steps)}{' ...' * (len(loop) > len(steps))}, and gains each time"
        )
        found.append(warning(message, place))
    return found


def _shown_plans(run: Run, referee: Referee) -> Iterator[Plan]:
    """Whatever stops the search, the best plan that it had found comes before the exception."""
    options, shown = run.options, None

    def show(plan: Plan) -> Iterator[Plan]:
        nonlocal shown
        if options.lists or shown is None or plan.cost != shown.cost:
            shown = plan
            if options.on_plan:
                options.on_plan(plan)
            yield plan

    run.secure = referee.secure
    stop: BaseException | None = None
    try:
        for plan in _validated_plans(run, referee):
            yield from show(plan)
    except (LimitError, MemoryError, UnsupportedError, KeyboardInterrupt) as error:
        # Without its traceback, it no longer keeps the searches' memory in use.
        stop = error.with_traceback(None)
    if not (options.count or (options.lists and shown)):
        if stop:
            referee.finish(isinstance(stop, LimitError) and stop.status == "timeout")
        else:
            referee.catch_up()
        if referee.best:
            yield from show(referee.best)
    if stop:
        try:
            raise stop
        finally:
            stop = None  # Its new traceback holds this frame, which must not hold it in turn.


def _validated_plans(run: Run, referee: Referee) -> Iterator[Plan]:
    """Each plan of a list, or else the best so far whenever the strategy has a plan to show."""
    options, strategy = run.options, strategy_for(run.options)
    races = strategy in (DEFAULT, OPTIMAL, ANYTIME) and not options.loop_free
    actions = None
    try:
        _prepare(run, strategy, Race(run) if races else None)
    except Shortcut as shortcut:
        actions = shortcut.actions
    if actions is not None:
        yield referee.validate(actions)
        if options.optimal:  # The shortcut was then a shortest plan, and there is no metric.
            run.lower = run.upper = run.exact_upper = len(actions)
        if options.optimal or not options.anytime:
            return
        _prepare(run, strategy, None)
    if not (run.ground.goal_reachable or options.observed or options.has_custom_heuristic):
        run.prove(UNBOUNDED)
        return
    for operators in strategy.start(run):
        if operators is None:
            continue
        if options.lists:
            if referee.best is None:
                run.keep(operators)
            yield referee.validate_operators(operators)
            run.tick()
        else:
            run.offer(operators)
            referee.catch_up()
            assert referee.best is not None
            yield referee.best


def _prepare(run: Run, strategy: Strategy, race: Race | None) -> None:
    options = run.options
    if options.stages:
        from planner.solving.subgoals import with_stages

        run.task = with_stages(run.task, options.stages)
    run.prepare(
        strategy.keeps_all_plans or options.observed or options.has_custom_heuristic,
        OPTIMAL_MUTEX_EFFORT if options.optimal else 1,
        CUSTOM_RESOLUTION if options.has_custom_heuristic else 1,
        race,
    )
    if options.optimal and strategy.optimal == IF_UNIFORM and not run.scale.uniform:
        raise UsageError(
            f"--optimal contradicts --search {options.search}, which finds a shortest plan: "
            "here that need not be a cheapest, so use ucs or idastar"
        )
