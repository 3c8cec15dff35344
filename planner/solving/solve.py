"""From a task and options to validated plans and a verdict."""

from __future__ import annotations

from planner.containers.arrays import ints
from planner.containers.meter import Meter
from planner.model.errors import LimitError, UsageError, unsupported
from planner.model.results import Result
from planner.search.search import UNBOUNDED
from planner.situations.validation import InvalidPlan, Validator
from planner.solving.checks import check_options
from planner.solving.run import Run
from planner.solving.shortcut import Race, Shortcut
from planner.solving.strategies import ANYTIME, DEFAULT, IF_UNIFORM, OPTIMAL, Strategy, strategy_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from planner.grounding.names import Names
    from planner.model.results import Plan
    from planner.model.task import Ground, Task
    from planner.solving.options import Options

VALIDATION_GRACE = 0.1  # Seconds past the limit in which a plan that was found may still count.
OPTIMAL_MUTEX_EFFORT = 4
CUSTOM_RESOLUTION = 1000  # A user's estimates count to three decimals.


def solve(task: Task, options: Options) -> Result:
    check_options(options)
    run = Run(task, options)
    found: list[Plan] = []
    reasons: tuple[str, ...] = ()
    try:
        for plan in _validated_plans(run):
            if not options.lists:
                found.clear()
            found.append(plan)
        status = "solved" if found or run.count else _verdict(run)
        if status == "unsolvable" and options.admissible and run.ground.goal_reachable:
            reasons = ("this rests on your word that the heuristic's dead ends are real",)
    except LimitError as error:
        status, reasons = error.status, (error.detail,) * bool(error.detail)
    except MemoryError:
        status = "out-of-memory"
    finally:
        run.release()
    if found and options.anytime and not options.optimal:
        status = "solved"
    run.seconds["search"] = run.limits.elapsed() - sum(run.seconds.values())
    return Result(
        status,
        tuple(found),
        bool(found) and status == "solved" and _is_optimal(run),
        len(found) if run.count is None else run.count,
        run.lower_bound(),
        reasons,
        trace=tuple(run.trace),
        statistics={**run.counts, "seconds": run.seconds},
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
    return _validated_plans(Run(task, options))


def _verdict(run: Run) -> str:
    """Of a run that has ended with no plan. Only complete searches take a length."""
    if run.lower >= UNBOUNDED:
        return "unsolvable"
    return "no-plan-within-bound" if run.options.bounded else "gave-up"


def _is_optimal(run: Run) -> bool:
    """Whether no plan is cheaper than the first, or if that was asked, none of a fitting length."""
    options = run.options
    proved = run.settled or (options.cheapest and (options.lists or options.bounded))
    return proved and not run.scale.obstacle


def _prepare(run: Run, strategy: Strategy) -> None:
    options, metric = run.options, run.task.metric
    if options.stages:
        from planner.solving.subgoals import with_stages

        run.task = with_stages(run.task, options.stages)
    run.prepare(
        strategy.keeps_all_plans or options.observed or options.has_custom_heuristic,
        OPTIMAL_MUTEX_EFFORT if options.optimal else 1,
        CUSTOM_RESOLUTION if options.has_custom_heuristic else 1,
        Race(run) if strategy in (DEFAULT, OPTIMAL, ANYTIME) and not options.loop_free else None,
    )
    scale = run.scale
    if scale.obstacle and options.cheapest and metric is not None:
        raise unsupported(f"cannot optimise this metric: {scale.obstacle}", metric.place)
    if options.optimal and strategy.optimal == IF_UNIFORM and not scale.uniform:
        raise UsageError(
            f"--optimal contradicts --search {options.search}, which finds a shortest plan: "
            "here that need not be a cheapest, so use ucs or idastar"
        )


def _validated_plans(run: Run) -> Iterator[Plan]:
    options, validator = run.options, Validator(run.task, lambda: _check_while_validating(run))
    for actions in _found_plans(run):
        started = run.limits.elapsed()
        try:
            plan = validator.validate(actions, options.states)
        except InvalidPlan as error:
            raise AssertionError(f"the search gave an invalid plan: {error}") from error
        run.seconds["validate"] = run.seconds.get("validate", 0) + run.limits.elapsed() - started
        if options.on_plan:
            options.on_plan(plan)
        yield plan
        if options.lists:
            run.tick()


def _found_plans(run: Run) -> Iterator[Iterable[Ground]]:
    options, strategy = run.options, strategy_for(run.options)
    try:
        _prepare(run, strategy)
    except Shortcut as shortcut:
        if options.optimal:
            run.lower = run.upper = len(shortcut.actions)
        yield shortcut.actions
        return
    if not (run.ground.goal_reachable or options.observed or options.has_custom_heuristic):
        run.prove(UNBOUNDED)
        return
    names = ActionNames(run.ground.names)
    for operators in strategy.start(run):
        if operators is None:
            continue
        if not options.lists:  # The best plan's cost is a bound on the next one's.
            if options.loop_free:
                operators = _without_loops(run, operators)
            run.offer(operators)
        yield map(names.__getitem__, operators)


def _without_loops(run: Run, operators: list[int]) -> list[int]:
    from planner.search.elimination import Eliminator

    plan = ints(operators)
    Eliminator(run.space, Meter(), plan).cut_loops()  # Unmetered: no limit may lose the plan.
    return plan.tolist()


class ActionNames(dict[int, "Ground"]):
    """By operator. Plans that are listed share their steps, which saves time and memory."""

    def __init__(self, names: Names) -> None:
        self.names = names

    def __missing__(self, operator: int) -> Ground:
        return self.setdefault(operator, self.names.action(operator))


def _check_while_validating(run: Run) -> None:
    limit = run.limits.time_limit
    if limit is not None and run.limits.elapsed() > limit + VALIDATION_GRACE:
        raise LimitError("timeout")
