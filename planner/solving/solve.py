"""From a task and options to validated plans and a verdict."""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.grounding.ground import Grounder
from planner.grounding.size import SizeEstimate
from planner.model.errors import Diagnostic, LimitError, UnsupportedError, UsageError, warning
from planner.model.formulas import Number, parenthesised, simplest
from planner.model.results import Plan, Result
from planner.model.task import Ground, Task
from planner.search.search import UNBOUNDED
from planner.solving.bounds import Bounds
from planner.solving.checks import check_options
from planner.solving.monitor import Monitor
from planner.solving.openings import try_if_tiny
from planner.solving.options import Options
from planner.solving.precedents import Precedent, Solution
from planner.solving.referee import Referee
from planner.solving.run import Run
from planner.solving.tables import DEFAULT, IF_UNIFORM, NO, PARTS, strategy_for
from planner.spaces.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterator
    from typing import Any

    from planner.proving.refuter import Refutation


OPTIMAL_MUTEX_EFFORT = 4  # A proof gains more from small states than a first plan does.
CUSTOM_RESOLUTION = 1000  # A user's estimates count to three decimals.
# With fewer operators than this, by the estimate, nothing races the grounder. A race needs threads.
QUICK_GROUNDING = 40_000
MANY_GOALS = 1000  # Each step of a ground search looks at them all, so its time is their square.
MOST_STEPS_NAMED = 8


def solve(task: Task, options: Options) -> Result:
    """It neither uses nor leaves a precedent."""
    check_options(options)
    return Solver(task, options).result()


def solve_with_proof(
    task: Task, options: Options, old_steps: tuple[Ground, ...] | None = None
) -> tuple[Result, Refutation | None]:
    """With the invariants that show that there is no plan, if the verdict rests on some.

    With `old_steps`, it keeps as many of them as it can.
    """
    check_options(options)
    solver = Solver(task, options, Precedent.of(task), old_steps)
    result, run = solver.result(), solver.run
    return result, run.bounds.refutation if run and solver.task is task else None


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
    return Solver(task, options).plans()


class Solver:
    """One solve: it grounds the task, runs the strategy, and has each plan validated."""

    def __init__(
        self,
        task: Task,
        options: Options,
        precedent: Precedent | None = None,
        old_steps: tuple[Ground, ...] | None = None,
    ) -> None:
        self.precedent, self.old_steps, self.is_mended = precedent, old_steps, False
        if options.best_effort or options.always:
            raise UsageError("best_effort is only for planner.solve, and always only for PDDL")
        if options.max_cost is not None:
            options = options.replace(max_cost=_exact_limit(task, options.max_cost))
        self.strategy, self.monitor = strategy_for(options), Monitor(options)
        self.written, self.closing_steps = task, 0
        if task.constraints or task.has_preferences:
            task, self.closing_steps = self._compiled(task, options)
        self.referee = Referee(task, options, self.monitor, self.written, self.closing_steps)
        self.task, self.options = task, options.with_more_steps(self.closing_steps)
        self.run: Run | None = None  # Once the task is ground.
        self.shown: Plan | None = None
        self._lasting: dict[str, Any] = {}

    def _compiled(self, task: Task, options: Options) -> tuple[Task, int]:
        lists_loop_free = (options.all or options.count) and not options.bounded
        compiled = PARTS["constraints"](
            task,
            exact_states=options.loop_free or lists_loop_free or options.observed,
            step_by_step=self.strategy.optimal != NO,
        )
        return compiled.task, compiled.closing_steps

    def plans(self) -> Iterator[Plan]:
        """Whatever stops the search, the best plan that it had found comes before the exception."""
        stop = None
        try:
            try:
                for plan in self._validated_plans():
                    yield from self._show(plan)
                yield from self._show_best(None)
                return
            except (LimitError, MemoryError, UnsupportedError, KeyboardInterrupt) as error:
                # Without its traceback, it no longer keeps the searches' memory in use.
                stop = error.with_traceback(None)
            yield from self._show_best(stop)
            raise stop
        finally:
            # Each of these is part of a cycle, which only the garbage collector would free.
            stop = self.monitor.bounds = self.referee.validator = None
            self._lasting.clear()

    def _show_best(self, stop: BaseException | None) -> Iterator[Plan]:
        if not (self.options.count or (self.options.lists and self.shown)):
            self.referee.finish(stop)
            if self.referee.best:
                yield from self._show(self.referee.best)

    def _show(self, plan: Plan) -> Iterator[Plan]:
        if self.options.lists or self.shown is None or plan.cost != self.shown.cost:
            self.shown = plan
            if self.options.on_plan:
                self.options.on_plan(plan)
            yield plan

    def _validated_plans(self) -> Iterator[Plan]:
        """Each plan of a list, or else the best so far whenever the strategy has one to show."""
        options, referee = self.options, self.referee
        if self._replan():
            return
        ground = yield from self._ground()
        if ground is None:
            return
        self.run = run = self.run_on(ground)
        if self.precedent and self.strategy.is_portfolio and self.closing_steps <= 1:
            self.precedent.keep_grounding(self.task, run.workspace.space)
        if not (ground.goal_reachable or options.observed or options.has_custom_heuristic):
            run.bounds.prove(UNBOUNDED)
            return
        if referee.best and (known := run.operators_for(referee.closed(referee.best))) is not None:
            run.bounds.offer(known)
        if self.strategy.is_portfolio:
            try_if_tiny(run)
            if run.bounds.finished and run.scale.uniform:  # So no step of its plan is needless.
                return
        for operators in self.strategy.start(run):
            if operators is not None and options.lists:
                if referee.best is None:
                    run.bounds.keep(operators)
                yield referee.validate_operators(operators)
                self.monitor.tick()
            elif operators is not None:
                run.bounds.offer(operators)
                if best := referee.catch_up():
                    yield best

    def _replan(self) -> bool:
        """Whether the old steps, or else the plan for a task like this, have given a plan."""
        options, known = self.options, self.precedent
        if known and self.old_steps is not None:
            PARTS["repair"](self.referee, known, self.old_steps)
        elif known and known.inherited and (options.first or known.inherited.is_improved):
            if self.strategy is DEFAULT and options.max_cost is None and not options.loop_free:
                PARTS["replan"](self.referee, known, known.inherited)
        self.is_mended = self.referee.best is not None
        return self.is_mended

    def _leave_precedent(self, known: Precedent, plan: Plan) -> None:
        if self.is_mended and known.inherited:
            known.keep_solution(known.inherited.replace(steps=plan.actions))
            return
        seeks_cheap = self.strategy.is_portfolio or self.strategy.optimal != NO
        is_improved = seeks_cheap and not (self.options.first or self.is_mended)
        work = self.run.meter.work if self.run else 0
        known.keep_solution(
            Solution(plan.actions, plan.cost, work, is_improved, self._is_optimal())
        )

    def _ground(self) -> Generator[Plan, None, GroundTask | None]:
        """A search on the lifted task may have a plan first. If that is the answer, gives None."""
        options, task = self.options, self.task
        grounder = Grounder(
            PARTS["with stages"](task, options.stages) if options.stages else task,
            keep_all_plans=(
                self.strategy.keeps_all_plans or options.observed or options.has_custom_heuristic
            ),
            mutex_effort=OPTIMAL_MUTEX_EFFORT if options.optimal else 1,
            resolution=CUSTOM_RESOLUTION if options.has_custom_heuristic else 1,
        )
        try:
            if not self.strategy.is_portfolio or options.loop_free:
                return grounder.ground(Meter(self.monitor.tick))
            estimate = SizeEstimate(task)
            size, has_many_goals = estimate.total(), estimate.goal_count() > MANY_GOALS
            if size <= QUICK_GROUNDING and not has_many_goals:
                return grounder.ground(Meter(self.monitor.tick))
            race = PARTS["race"](grounder, self.referee, size, has_many_goals=has_many_goals)
            self._lasting["lifted"] = race.lifted
            ground: GroundTask | None = yield from race.results()
            return ground
        except (LimitError, MemoryError) as error:
            raise grounder.blamed(error) from None

    def run_on(self, ground: GroundTask) -> Run:
        options, monitor, meter = self.options, self.monitor, Meter(self.monitor.tick)
        if options.optimal and self.strategy.optimal == IF_UNIFORM and not ground.scale.uniform:
            raise UsageError(
                f"--optimal contradicts --search {options.search}, which finds a shortest plan: "
                "here that need not be a cheapest, so use ucs or idastar"
            )
        workspace = Workspace(ground, meter, spare_memory=monitor.limits.spare_memory)
        if options.loop_free and not options.lists:
            bounds = Bounds(workspace.exact_space(meter), PARTS["loop cutter"](workspace.space))
        else:
            bounds = Bounds(workspace.exact_space(meter))
        if options.max_cost is not None:
            bounds.most = (options.max_cost - ground.scale.offset) * ground.scale.factor
            bounds.wants_a_start = self.strategy.is_portfolio
        self.referee.follow(bounds, ground.names)
        monitor.bounds, monitor.phase = bounds, "searching"
        monitor.seconds["ground"] = monitor.limits.elapsed()
        tracer = PARTS["tracer"](workspace, options, monitor) if options.observed else None
        lasting, secure = self._lasting, self.referee.secure
        run = Run(self.task, options, workspace, meter, bounds, monitor, lasting, tracer, secure)
        return run.replace(written=self.written)

    def result(self) -> Result:
        listed: list[Plan] = []
        try:
            listed.extend(self.plans())
            result = self._verdict()
        except LimitError as error:
            result = Result(error.status, reasons=(error.detail,) if error.detail else ())
        except MemoryError:
            result = Result("out-of-memory")
        except UnsupportedError as error:
            if self.referee.best is None:
                raise
            result = Result(error.status, diagnostics=error.diagnostics)
        if self.referee.best and not self.options.lists:
            listed = [self.referee.best]
            if self.precedent:
                self._leave_precedent(self.precedent, self.referee.best)
            needs_proof = self.options.optimal or self.strategy.optimal != NO
            if not needs_proof or (self.run and self.run.bounds.finished):
                result = Result("solved")  # The stop came when nothing more was asked for.
        return self._completed(result.replace(plans=tuple(listed), count=len(listed)))

    def _verdict(self) -> Result:
        """Of a run that has come to its end. Only complete searches take a length."""
        run = self.run
        if run is None or self.referee.best or run.bounds.count:
            return Result("solved")
        if not run.bounds.unsolvable:
            is_proved = self.options.bounded or run.bounds.all_too_dear
            return Result("no-plan-within-bound" if is_proved else "gave-up")
        if self.options.admissible and run.task.goal_reachable:
            reason = "this rests on your word that the heuristic's dead ends are real"
            return Result("unsolvable", reasons=(reason,))
        return Result("unsolvable")

    def _completed(self, result: Result) -> Result:
        """With what has been proved, the warnings, and the figures."""
        monitor, run = self.monitor, self.run
        monitor.seconds["search"] = monitor.limits.elapsed() - sum(monitor.seconds.values())
        result = result.replace(
            optimal=bool(result.plans) and result.status == "solved" and self._is_optimal(),
            diagnostics=(*result.diagnostics, *monitor.warnings, *self._metric_warnings()),
            statistics={**monitor.counts, "seconds": monitor.seconds},
        )
        if run is None:
            proved = result.plan.cost if result.plan and result.optimal else None
            return result.replace(lower_bound=proved or None)
        counts_closing_steps = self.closing_steps and not self.referee.has_value
        return result.replace(
            count=result.count if run.bounds.count is None else run.bounds.count,
            lower_bound=None if counts_closing_steps else run.bounds.proved_value(),
            trace=tuple(run.tracer.visits) if run.tracer else (),
            unbounded=bool(run.bounds.endless_gain),
            maximizes=run.scale.sign < 0,
        )

    def _is_optimal(self) -> bool:
        """Whether no plan is better than the first, among those that fit the options."""
        options, run = self.options, self.run
        if run is None:
            return options.optimal  # The lifted search was then A*.
        if run.bounds.endless_gain or not (self.referee.has_value or run.scale.exact):
            return False
        return run.bounds.finished or (options.cheapest and (options.lists or options.bounded))

    def _metric_warnings(self) -> Iterator[Diagnostic]:
        place = self.task.metric.place if self.task.metric else None
        if not self.referee.has_value:
            message = "the metric has no value after this plan, so its cost is its number of steps"
            yield warning(message, place)
        if self.run and (loop := self.run.bounds.endless_gain):
            named = map(self.run.task.names.action, loop[:MOST_STEPS_NAMED])
            steps = " ".join([parenthesised(*action) for action in named])
            rest = " ..." if len(loop) > MOST_STEPS_NAMED else ""
            message = (
                "the metric can be improved without end, so no plan is optimal: a plan can repeat "
                f"{steps}{rest}, and gains each time"
            )
            yield warning(message, place)


def _exact_limit(task: Task, max_cost: Number | float) -> Number:
    """A float is the decimal that was written."""
    from fractions import Fraction  # A plain solve has no need of it.

    if task.metric and not task.metric.minimize:
        raise UsageError("--max-cost contradicts the problem, whose metric is to be maximized")
    return simplest(Fraction(str(max_cost)) if isinstance(max_cost, float) else max_cost)
