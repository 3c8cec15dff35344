"""The searches that see a plan as jobs: a beam that takes them nearest first, and annealing."""

from planner.containers.arrays import ints
from planner.heuristics.additive import ff
from planner.heuristics.heuristic import UNIT_COSTS
from planner.improving.annealing import Annealing
from planner.search.milestones.beam import BeamSearch
from planner.search.milestones.roles import roles_of
from planner.search.search import EXHAUSTED, FOUND, RUNNING
from planner.solving.run import Run, Steps
from planner.solving.strategies.shortening import shortened

# Annealing shows a gain only after this much work for each step of the plan, since each that it
# shows is replayed and perhaps validated.
WORK_PER_SHOWN_STEP = 10_000


def beam_steps(run: Run) -> Steps:
    """Ever better plans. It goes by the metric itself, so no bound on search costs cuts it."""
    if (roles := roles_of(run.workspace, run.meter)) is None:
        return
    dead_ends = ff(run.workspace, run.meter, UNIT_COSTS)
    search = BeamSearch(run.workspace.exact_problem(run.meter), run.meter, roles, dead_ends)
    while (outcome := run.advance(search)) != EXHAUSTED:
        yield search.plan.tolist() if outcome == FOUND else None


def beam(run: Run) -> Steps:
    return shortened(run, beam_steps(run))


def annealing(run: Run) -> Steps:
    """On the best plan. It starts anew whenever another search has found a better one."""
    roles, bounds = roles_of(run.workspace, run.meter), run.bounds
    if roles is None:
        return
    search = Annealing(run.workspace.exact_problem(run.meter), run.meter, roles)
    known: object = None  # The exact cost of the plan that it last started from or gave.
    shown, next_showing, outcome = 0, 0, RUNNING
    while bounds.best is not None and outcome != EXHAUSTED:
        if bounds.exact_upper != known:
            known, shown = bounds.exact_upper, search.gains
            search.start_from(ints(bounds.best))
        outcome = run.advance(search)
        if search.gains > shown and (run.meter.work >= next_showing or outcome == EXHAUSTED):
            plan, shown = search.plan.tolist(), search.gains
            next_showing = run.meter.work + WORK_PER_SHOWN_STEP * len(plan)
            known = bounds.exact_cost(plan)
            yield plan
        else:
            yield None
