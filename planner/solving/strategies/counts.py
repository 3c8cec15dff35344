"""Plans and proofs from counts of operators, for tasks where stocks and budgets decide."""

from __future__ import annotations

from planner.containers.arrays import ints
from planner.counting.potential_cut import PotentialCut
from planner.counting.program import CountingProgram
from planner.heuristics.additive import ff
from planner.heuristics.heuristic import UNIT_COSTS
from planner.heuristics.lmcut import lmcut
from planner.search.eager import EagerSearch
from planner.search.lazy import LazySearch
from planner.search.lookahead import RelaxedPlanLookahead
from planner.search.milestones.roles import roles_of
from planner.search.search import FOUND, MAX_PATH_COST, RUNNING
from planner.solving.run import Run, Steps
from planner.solving.strategies.sequencing import Sequencer
from planner.spaces.space import Problem

MOST_SIZE = 1_000_000  # Of the task. The program of a larger one would take seconds to set up.
MOST_STEPS = 1_000_000
# More of each of these would find more plans, and waste more work where the counts have no order.
STAGES = (4, 8, 16, 32)  # How often it counts, in each try for the first plan of a numeric task.
FINISHING_WORK = 20_000_000
# After a program that gave no better potential, the search gets so many times its work.
SEARCH_SHARE = 8


def counted_plans(run: Run) -> Steps:
    if run.task.size > MOST_SIZE or (roles := roles_of(run.workspace, run.meter)) is None:
        return
    program = CountingProgram(run.task, run.meter)
    if run.scale.bounded and not run.scale.gains:
        start = run.workspace.start_cursor(run.meter)
        if potential := (yield from program.potential(start, above=0)):
            run.bounds.prove(min(potential.bound(start), MAX_PATH_COST))
    sequencer = Sequencer(run, roles)
    for stages in STAGES if run.task.has_numeric_fluents else STAGES[:1]:
        yield from _in_stages(program, sequencer, stages)
        if sequencer.route and not sequencer.has_plan:
            yield from _finish(run, sequencer)
        if not sequencer.route or run.bounds.best is not None:
            return
        sequencer.start_over()


def _in_stages(program: CountingProgram, sequencer: Sequencer, stages: int) -> Steps:
    """If the counts cannot be put in order, it counts again from where it got furthest."""
    costs = [sequencer.roles.costs[o] for o in range(sequencer.roles.task.operators.count)]

    def total(counts: dict[int, int]) -> float:
        return sum([count * costs[operator] for operator, count in counts.items()])

    for _ in range(stages):
        counts = yield from program.counts(sequencer.end, costs)
        if counts is None or sum(counts.values()) > MOST_STEPS:
            return
        length = len(sequencer.route)
        yield from sequencer.plans(counts)
        if sequencer.has_plan and not length:
            best = program.best_counts()
            if best and total(best) < total(counts) and sum(best.values()) <= MOST_STEPS:
                yield from sequencer.plans(best)
        if len(sequencer.route) == length:
            return


def _finish(run: Run, sequencer: Sequencer) -> Steps:
    """By a short search, for what the counts do not see, such as disjunctions."""
    heuristic = ff(run.workspace, run.meter, UNIT_COSTS)
    problem = Problem(sequencer.roles.space, ints(sequencer.end.words), run.task.goal)
    search = LazySearch(problem, run.meter, heuristic, lookahead=RelaxedPlanLookahead(heuristic))
    deadline, outcome = 2 * run.meter.work + FINISHING_WORK, RUNNING
    while outcome == RUNNING and run.meter.work < deadline:
        outcome = run.advance(search)
        yield sequencer.route + search.plan.tolist() if outcome == FOUND else None


def counting_proof(run: Run) -> Steps:
    """A* on potentials and LM-cut. The states that it expands suggest more potentials."""
    if run.task.size > MOST_SIZE:
        return
    meter, state = run.meter, run.workspace.start_cursor(run.meter)
    program, heuristic = CountingProgram(run.task, meter), PotentialCut(lmcut(run.workspace, meter))
    if potential := (yield from program.potential(state, above=0)):
        heuristic.add(potential)
    search, next_look = EagerSearch(run.problem, meter, heuristic), 0
    for step in run.follow(search):
        yield step
        if meter.work >= next_look and not heuristic.is_full:
            before = meter.work
            state.load(search.state.words)
            if potential := (yield from program.potential(state, above=heuristic.price(state))):
                heuristic.add(potential)
            next_look = meter.work + (meter.work - before) * (1 if potential else SEARCH_SHARE)
