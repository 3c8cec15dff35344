"""A plan for a changed task from an old plan, on the old grounding where that still fits."""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.grounding.ground import Grounder
from planner.grounding.size import SizeEstimate
from planner.model.errors import UnsupportedError
from planner.model.results import Plan
from planner.model.task import CLOSING, Ground, Task
from planner.solving.precedents import Precedent, Solution
from planner.solving.referee import Referee
from planner.solving.run import Run
from planner.solving.strategies.mending import Mending, kept_count
from planner.solving.subtasks import run_on
from planner.solving.tables import PARTS
from planner.spaces.ground import GroundSpace
from planner.transforms.restarting import restarted
from planner.transforms.subtasks import around_plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MOST_OPERATORS = 1_000_000  # By the estimate. Past it, only what is near the plan is ground.
NEAR_OPERATORS = 150_000
IMPROVING_PART = 30  # A mended plan gets one part in so many of the work of a solve from nothing.
# It is trusted only while this much of it is old, and it is at most so many percent worse than the
# last plan that was made from nothing. Mending upon mending would otherwise drift without end.
LEAST_KEPT = 0.5
MOST_DRIFT = 20
QUICK_PROOF = 1_000_000  # Work. Where a best plan took less, the next is made from nothing too.


def repair(referee: Referee, precedent: Precedent, old: tuple[Ground, ...]) -> None:
    """Leaves with the referee a plan that is as near to the old one as it finds, if any."""
    if not referee.accept(old):
        for run, _ in _mended(referee, precedent, old):
            if _hand_over(run, referee):
                return


def replan(referee: Referee, precedent: Precedent, old: Solution) -> None:
    """Leaves with the referee a plan that is about as good as one from nothing, if it finds one."""
    if old.is_optimal and old.work < QUICK_PROOF:
        return
    for run, steps in _mended(referee, precedent, old.steps):
        plan = run.bounds.best or []
        if kept_count(steps, plan) < LEAST_KEPT * len(plan):
            return
        try:
            if not referee.options.first:
                referee.monitor.phase = "improving"
                PARTS["brief improvement"](run, old.work // IMPROVING_PART)
        except BaseException:  # A limit must not lose the plan.
            _hand_over(run, referee)
            raise
        loss = run.scale.sign * ((run.bounds.best_value() or 0) - old.cost)
        if 100 * loss > MOST_DRIFT * max(old.cost, -old.cost) or _hand_over(run, referee):
            return


def _hand_over(run: Run, referee: Referee) -> Plan | None:
    return referee.accept(map(run.task.names.action, run.bounds.best or ()))


def _mended(
    referee: Referee, precedent: Precedent, old: tuple[Ground, ...]
) -> Iterator[tuple[Run, list[int]]]:
    """Runs whose best plan is a mended one, each with the old steps as its operators."""
    meter, steps = Meter(referee.monitor.tick), (*old, CLOSING) if referee.closing_steps else old
    try:
        for space in _spaces(referee.task, old, precedent, meter):
            run = run_on(referee.task, space.task, referee, meter, space)
            referee.monitor.phase, operators = "searching", run.task.names.operators(steps)
            if (plan := Mending(run, operators).plan()) is not None:
                run.bounds.offer(plan)
                yield run, operators
    except UnsupportedError:
        pass  # A number has grown too large, in a state that other searches may never meet.


def _spaces(
    task: Task, old: tuple[Ground, ...], precedent: Precedent, meter: Meter
) -> Iterator[GroundSpace]:
    if precedent.family.grounding:
        source, space, facts = precedent.family.grounding
        if ground := restarted(source, space.task, facts, task):
            yield GroundSpace(ground, meter, like=space)
    if SizeEstimate(task).total() > MOST_OPERATORS:
        task = around_plan(task, old, NEAR_OPERATORS)
    if (ground := Grounder(task).ground(meter)).goal_reachable:
        precedent.keep_grounding(task, space := GroundSpace(ground, meter))
        yield space
