"""Reaches the goals in stages, each by greedy search from where the last one ended (Korf 1987).

A stage must end with the earlier ones still holding, though it may undo them on the way. If that
fails, the stage is tried alone, and then passed over. Last comes the whole goal. If it is out of
reach from there, the search backs up, at worst to the start, so it is complete on a finite task.
"""

from __future__ import annotations

from planner.heuristics.landmarks import landmark_count
from planner.model.errors import warning
from planner.model.formulas import Atom
from planner.model.syntax import as_tuple, leaves
from planner.search.eager import EagerSearch
from planner.search.search import UNBOUNDED
from planner.situations.interpreter import Interpreter
from planner.solving.bounds import INFINITY
from planner.solving.run import Run, Steps
from planner.solving.strategies.routes import Route
from planner.solving.tables import chosen_heuristic
from planner.transforms.stages import stage_name, with_stages

# The work that a stage may take: about a second, and more on a large task. More would pass over
# fewer stages, and lose more time on those that cannot be reached.
STAGE_WORK = 500_000_000
WORK_PER_SIZE = 2000


def in_stages(run: Run) -> Steps:
    route = Route(run, _greedy)
    kept: list[int] = []
    budget = STAGE_WORK + WORK_PER_SIZE * run.task.size
    stages = given_stages(run) if run.options.stages else goal_order(run)
    for number, stage in enumerate(stages):
        if stage is None:
            continue
        if not (yield from route.reach([*kept, stage], budget)) and run.options.stages:
            if not (kept and (yield from route.reach([stage], budget))):
                why = "cannot be reached" if route.is_hopeless else "was not reached in time"
                _pass_over(run, number, why + " after the stages before it" * bool(route.plan))
        kept = [fact for fact in dict.fromkeys([*kept, stage]) if route.end.holds[fact]]
    retreat = 1
    while not (yield from route.reach(run.task.goal.tolist(), INFINITY)):
        if not route.leg_starts:
            run.bounds.prove(UNBOUNDED)
            return
        route.back_up(retreat)
        retreat *= 2
    yield route.plan


def _greedy(leg: Run) -> EagerSearch:
    heuristic = chosen_heuristic(leg)
    return EagerSearch(leg.problem, leg.meter, heuristic, cost_weight=0, in_domain_order=True)


def _pass_over(run: Run, number: int, why: str) -> None:
    stage = run.options.stages[number]
    run.monitor.warnings.append(warning(f"the stage {stage} {why}, and is left out", stage.place))


def given_stages(run: Run) -> list[int | None]:
    """A stage that has no fact holds always or never."""
    facts = {run.task.names.atom(fact): fact for fact in range(run.task.fact_count)}
    stages = [(stage_name(number),) for number in range(len(run.options.stages))]
    interpreter = Interpreter(with_stages(run.source, run.options.stages))
    world = interpreter.world()
    for number, stage in enumerate(stages):
        if stage not in facts and stage not in world[stage[0]]:
            _pass_over(run, number, "cannot be reached")
    return [facts.get(stage) for stage in stages]


def goal_order(run: Run) -> list[int]:
    """The goal's facts as they are written, but each after those that would have to undo it."""
    goals = run.task.goal.tolist()
    written = [leaf for leaf, _ in leaves(run.source.goal) if isinstance(leaf, Atom)]
    ranks = {as_tuple(atom): rank for rank, atom in enumerate(written)}
    before = landmark_count(run.workspace, run.meter).graph.reasonably_before
    waiting = {
        goal: {other for other in before[goal] if other < len(goals)}
        for goal in sorted(
            range(len(goals)), key=lambda g: ranks.get(run.task.names.atom(goals[g]) or (), -1)
        )
    }
    order = []
    while waiting:
        first = min(waiting, key=lambda goal: len(waiting[goal]))
        order.append(goals[first])
        del waiting[first]
        for earlier in waiting.values():
            earlier.discard(first)
        run.monitor.tick()
    return order
