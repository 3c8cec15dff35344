"""Ever new searches, for a task on which the usual ones have stalled.

The time that a rerooting search takes varies much with its settings and with chance. So several
short ones are likelier to find a plan than one long one (Gomes, Selman and Kautz 1998).
"""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.heuristics.heuristic import UNIT_COSTS, Heuristic
from planner.search.rerooting import RerootingSearch
from planner.solving.run import Run, Steps
from planner.solving.tables import HEURISTICS
from planner.spaces.space import Problem

# The work of the first search. Each later one also gets a part of what all before it had.
FIRST_BUDGET = 300_000_000
GROWTH = 0.3
SEEDS_PER_RESTART = 100
# The `greed` and `doubt` that take turns, for each estimate.
SETTINGS = {"goal-count": ((4, 100), (8, 50), (2, 75)), "landmarks": ((6, 100), (2, 75), (1, 100))}


def fresh_search(
    problem: Problem, meter: Meter, estimate: Heuristic, number: int, kind: str = "goal-count"
) -> RerootingSearch:
    greed, doubt = SETTINGS[kind][number % len(SETTINGS[kind])]
    return RerootingSearch(problem, meter, estimate, greed=greed, doubt=doubt, seed=number + 1)


def fresh_budget(spent: float) -> float:
    return FIRST_BUDGET + GROWTH * spent


def fresh_steps(run: Run, restarts: int = 0, kind: str = "goal-count") -> Steps:
    """One search after another, until there is a plan. With other `restarts`, they are others."""
    number, costs = restarts * SEEDS_PER_RESTART, [UNIT_COSTS] if kind == "landmarks" else []
    while run.bounds.best is None and not run.bounds.settled:
        estimate = HEURISTICS[kind].build(run.workspace, run.meter, *costs)
        search = fresh_search(run.problem, run.meter, estimate, number, kind)
        budget = fresh_budget(run.meter.work)
        deadline, nearest = run.meter.work + budget, search.best_estimate
        for step in run.follow(search):
            yield step
            if search.best_estimate < nearest:  # One that still gains is not given up.
                deadline, nearest = max(deadline, run.meter.work + budget / 2), search.best_estimate
            if run.bounds.best is not None or run.meter.work > deadline:
                break
        number += 1
        del search, estimate


def fresh_on_landmarks(run: Run, restarts: int = 0) -> Steps:
    return fresh_steps(run, restarts, "landmarks")
