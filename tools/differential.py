"""Compares every strategy, and Fast Downward, with the interpreter on random tasks.

    python -m tools.differential COUNT [--first SEED] [--peer-every N] [--keep FOLDER]

The interpreter lists all states of a task, which settles whether it has a plan and what the best
one costs. No answer may claim more than is true, and none less than its strategy guarantees. The
members of the portfolios also run alone, since on small tasks the portfolios end before they start.
"""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from math import inf
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING
from unittest.mock import patch

from planner.containers.meter import Meter
from planner.model.errors import UnsupportedError
from planner.model.results import Result
from planner.solving import agile, improvement, optimal
from planner.solving.estimates import HEURISTICS
from planner.solving.options import Options
from planner.solving.portfolio import Member, Portfolio
from planner.solving.run import Run
from planner.solving.solve import solve
from planner.solving.strategies import (
    IF_ADMISSIBLE,
    IF_UNIFORM,
    NO,
    STRATEGIES,
    YES,
    Strategy,
    strategy_for,
)
from tools import downward_oracle
from tools.random_tasks import OddTask, odd_task

if TYPE_CHECKING:
    from planner.model.formulas import Number
    from planner.solving.run import Steps

AGREED, CAPPED, REFUSED = "agreed", "capped", "refused"
# These may take exponential time on a small graph, so running out of theirs is no fault.
EXPONENTIAL = ("dfs", "iddfs", "idastar", "backward")
CAP, PATIENCE = 0.005, 60  # Seconds.
PARTIAL = ("backward", "symbolic")  # They refuse some features.
AWKWARD = {"metrics", "rewards", "huge"}  # The metric may be one that cannot be optimised.


class Alone(Strategy):
    """Members of the portfolios, each run to its end before the next."""

    starts: tuple[Callable[[Run, Meter], Steps], ...] = ()

    def start(self, run: Run) -> Steps:
        for start in self.starts:
            for _ in improvement.cheaper_plans(Portfolio(run, [Member(start)])):
                pass
        yield run.best


def _alone(*starts: Callable[[Run, Meter], Steps], complete: str = YES, best: str = NO) -> Alone:
    return Alone("", complete=complete, optimal=best, keeps_all_plans=False, starts=starts)


# The others are rows of STRATEGIES already.
MEMBERS = {
    "blind": _alone(agile.blind, best=YES),
    "lama_then_pruned": _alone(agile.lama_then_pruned),
    "greedy_on_patterns": _alone(agile.greedy_on_patterns, complete=NO),
    "lmcut_astar": _alone(optimal.lmcut_astar, best=YES),
    "scp_astar": _alone(optimal.scp_astar, best=YES),
    "symbolic_search": _alone(optimal.symbolic_search, complete=NO),
    "upper_bounds": _alone(optimal.upper_bounds, best=YES),
    "neighbourhoods": _alone(agile.lookahead, improvement.neighbourhoods),
}


def best_cost(case: OddTask) -> Number | float | None:
    """By Bellman and Ford, as steps may gain. Infinite if every plan has a better one."""
    graph, sign = case.graph, _sign(case)
    costs: dict[int, Number] = dict.fromkeys(graph.goals, 0)
    for _ in range(len(graph.states) + 1):
        before = costs.copy()
        for source, edges in enumerate(graph.edges):
            for _action, target, cost in edges:
                if target in costs and sign * cost + costs[target] < costs.get(source, inf):
                    costs[source] = sign * cost + costs[target]
        if costs == before:
            return graph.initial_cost + sign * costs[0] if costs else None
    return -sign * inf


def _sign(case: OddTask) -> int:
    return 1 if case.task.metric is None or case.task.metric.minimize else -1


def contenders(seed: int) -> Iterator[tuple[str, Options]]:
    """The heuristics take turns from seed to seed."""
    yield "default", Options()
    yield "optimal", Options(optimal=True)
    yield "anytime", Options(anytime=True)
    for row, (name, strategy) in enumerate((STRATEGIES | MEMBERS).items()):
        proves = strategy.optimal == IF_ADMISSIBLE
        fitting = [key for key, estimate in HEURISTICS.items() if estimate.admissible or not proves]
        heuristic = fitting[(seed + row) % len(fitting)] if strategy.takes_heuristic else None
        yield name, Options(search=name, heuristic=heuristic)


def judge(case: OddTask, best: Number | float | None, options: Options) -> str:
    """AGREED, CAPPED, REFUSED, or what is wrong."""
    capped, awkward = options.search in EXPONENTIAL, not AWKWARD.isdisjoint(case.features)
    with patch.dict(STRATEGIES, MEMBERS):
        strategy = strategy_for(options)
        try:
            result = solve(case.task, options.replace(time_limit=CAP if capped else PATIENCE))
        except Exception as error:
            excused = options.search in PARTIAL or (options.optimal and awkward)
            return REFUSED if excused and isinstance(error, UnsupportedError) else repr(error)
    if fault := false_claim(result, best, _sign(case)):
        return fault
    if capped and result.status == "timeout":
        return CAPPED
    if result.status not in ("solved", "unsolvable", *["gave-up"] * (strategy.complete == NO)):
        return f"it ends with {result.status}"
    if result.plan:
        proves = options.anytime or strategy.optimal in (YES, IF_ADMISSIBLE)
        if (options.optimal or (proves and not awkward)) and not result.optimal:
            return "it does not prove its plan optimal"
        shortest = min(case.graph.depths[goal] for goal in case.graph.goals)
        if strategy.optimal == IF_UNIFORM and len(result.plan) != shortest:
            return f"its plan has {len(result.plan)} steps, and the shortest {shortest}"
    return AGREED


def false_claim(result: Result, best: Number | float | None, sign: int) -> str:
    if best is None:
        return "it has a plan where there is none" if result.plan else ""
    if result.status == "unsolvable":
        return f"it says unsolvable, but a plan costs {best}"
    if result.plan and result.optimal and result.plan.cost != best:
        return f"it says that {result.plan.cost} is optimal, but {best} is"
    if result.lower_bound is not None and sign * result.lower_bound > sign * best:
        return f"its bound of {result.lower_bound} is past the optimum of {best}"
    return ""


def judge_peer(case: OddTask, best: Number | float | None, worker: Executor) -> str:
    status, cost = worker.submit(downward_oracle.ask, case.domain, case.problem).result()
    if "not stratifiable" in status:  # It turns recursion under `forall` into a negative cycle.
        return REFUSED
    agrees = status == ("unsolvable" if best is None else "solved") and cost == best
    return AGREED if agrees else f"it says {status} at {cost}, but the optimum is {best}"


def compare(case: OddTask, seed: int, worker: Executor | None = None) -> dict[str, str]:
    """The outcome for each contender, and with a worker, for Fast Downward if it takes the task."""
    best = best_cost(case)
    outcomes = {name: judge(case, best, options) for name, options in contenders(seed)}
    if worker and downward_oracle.within_language(case):
        outcomes["fast-downward"] = judge_peer(case, best, worker)
    return outcomes


def faults(outcomes: dict[str, str]) -> dict[str, str]:
    fine = AGREED, CAPPED, REFUSED
    return {name: outcome for name, outcome in outcomes.items() if outcome not in fine}


def peer_worker() -> Executor:
    return ProcessPoolExecutor(1, get_context("spawn"))


def main() -> int:
    parser = argparse.ArgumentParser(description="Compares every strategy with the interpreter.")
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--peer-every", type=int, default=1, metavar="N", help="0 for never")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the tasks with faults")
    arguments = parser.parse_args()
    if arguments.peer_every and (remedy := downward_oracle.PEER.missing()):
        parser.error(f"Fast Downward is not installed: {remedy}")
    counts: dict[str, Counter[str]] = {"tasks": Counter()}
    with peer_worker() as worker:
        for seed in range(arguments.first, arguments.first + arguments.count):
            case, every = odd_task(seed), arguments.peer_every
            outcomes = compare(case, seed, worker if every and seed % every == 0 else None)
            wrong = faults(outcomes)
            counts["tasks"]["solvable" if case.graph.goals else "unsolvable"] += 1
            for name, outcome in outcomes.items():
                counts.setdefault(name, Counter())["WRONG" if name in wrong else outcome] += 1
            for name, fault in wrong.items():
                print(f"seed {seed}, {name}: {fault}", flush=True)
            if wrong and arguments.keep:
                arguments.keep.mkdir(parents=True, exist_ok=True)
                (arguments.keep / f"{seed}-domain.pddl").write_text(case.domain)
                (arguments.keep / f"{seed}-problem.pddl").write_text(case.problem)
    for name, tally in counts.items():
        print(f"{name:18}", ", ".join(f"{count} {what}" for what, count in sorted(tally.items())))
    return any(tally["WRONG"] for tally in counts.values())


if __name__ == "__main__":
    sys.exit(main())
