"""Compares every strategy, and Fast Downward, with the interpreter on random tasks.

    python -m tools.differential COUNT [--first SEED] [--peer-every N] [--workshop-every N]
    python -m tools.differential COUNT --provers | --constraints

The interpreter lists all states of a task, which settles whether it has a plan and what the best
one costs. No answer may claim more than is true, and none less than its strategy guarantees. The
members of the portfolios also run alone, since on small tasks the portfolios end before they start.
Some of the tasks are mid-sized ones, on which the prunings of those members have an effect.

With `--provers`, each way to prove that there is no plan runs alone. Half of the tasks have one.
With `--constraints`, tasks have constraints and preferences: see `random_constraints`.
"""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager, nullcontext
from fractions import Fraction
from math import inf
from multiprocessing import get_context
from operator import le
from pathlib import Path
from typing import TYPE_CHECKING
from unittest.mock import patch

from planner.grounding.ground import ground
from planner.model.errors import UnsupportedError
from planner.model.results import Result
from planner.search.pruning.orbits import Orbits
from planner.search.pruning.stubborn_sets import StubbornSets
from planner.solving import solve as solver
from planner.solving.options import Options
from planner.solving.portfolios import default, optimal, polishing, racing
from planner.solving.portfolios.portfolio import Member, interleaved, member
from planner.solving.run import Run
from planner.solving.solve import Solver, solve
from planner.solving.strategies.lazy import yahsp_steps
from planner.solving.strategies.pruned import pruned_astar, pruned_if_affordable
from planner.solving.strategies.shortening import cheaper_plans
from planner.solving.tables import (
    HEURISTICS,
    IF_ADMISSIBLE,
    IF_UNIFORM,
    NO,
    PARTS,
    STRATEGIES,
    YES,
    Strategy,
    strategy_for,
)
from tools import downward_oracle, provers, random_constraints
from tools.list_oracle import TOP, ShortPlans
from tools.random_stocks import stock_task
from tools.random_tasks import OddTask, odd_task
from tools.random_workshops import workshop_task
from tools.reference import explore_near, task_from

if TYPE_CHECKING:
    from planner.model.formulas import Number
    from planner.solving.run import Steps

AGREED, CAPPED, REFUSED = "agreed", "capped", "refused"
# These may take exponential time on a small graph, so running out of theirs is no fault.
EXPONENTIAL = ("dfs", "iddfs", "idastar", "backward")
CAP, PATIENCE = 0.005, 20  # Seconds.
PARTIAL = ("backward", "symbolic")  # They refuse some features.
STOCKS_EVERY = 7  # One task in so many has repeats and stocks for the numeric estimates.
ANNEALING_WORK = 1_000_000
LIFTED_WORK = 3_000_000
ENDLESS = 0.05  # Seconds for a task whose metric makes the space infinite.


def _alone(
    *makers: Callable[[Run], list[Member]], complete: str = YES, best: str = NO, budget: float = inf
) -> Strategy:
    """Members of the portfolios, each run to its end or the budget's before the next."""

    def start(run: Run) -> Steps:
        for make in makers:
            plans = interleaved(run, make(run), budget=budget)
            for _ in cheaper_plans(run, plans):
                pass
        yield run.bounds.best

    return Strategy(start, complete=complete, optimal=best, keeps_all_plans=False)


def _finder(start: Callable[[Run], Steps]) -> Callable[[Run], list[Member]]:
    return lambda run: [member(run, start)]


def _prover(name: str) -> Callable[[Run], list[Member]]:
    """The one that `--optimal` would take for the task, if any."""

    def make(run: Run) -> list[Member]:
        chosen = optimal.Provers(run)
        return [one for one in chosen.members if one is getattr(chosen, name)]

    return make


DEFAULT_MEMBERS: dict[str, Callable[[Run], Steps]] = {
    "blind": default.blind,
    "narrow": default.blind_if_narrow,
    "lookahead": yahsp_steps,
    "lama": default.lama_then_pruned,
    "patterns": PARTS["greedy on patterns"],
}
# The others are rows of STRATEGIES already.
MEMBERS = {
    "blind": _alone(_finder(DEFAULT_MEMBERS["blind"])),
    "blind_if_narrow": _alone(_finder(DEFAULT_MEMBERS["narrow"]), complete=NO),
    "lama_then_pruned": _alone(_finder(DEFAULT_MEMBERS["lama"])),
    "greedy_on_patterns": _alone(_finder(DEFAULT_MEMBERS["patterns"]), complete=NO),
    "lmcut_astar": _alone(_prover("lmcut"), best=YES),
    "scp_astar": _alone(_prover("scp"), _prover("lmcut"), best=YES),
    "symbolic_search": _alone(_prover("symbolic"), complete=NO),
    "counting_astar": _alone(_finder(PARTS["counting proof"]), _prover("lmcut"), best=YES),
    "counts": _alone(_finder(PARTS["counts"]), _finder(PARTS["flips"]), complete=NO),
    "undominated": _alone(_finder(PARTS["undominated"]), complete=NO),
    "annealing": _alone(
        _finder(DEFAULT_MEMBERS["lookahead"]),
        _finder(PARTS["annealing"]),
        complete=NO,
        budget=ANNEALING_WORK,
    ),
    "fresh": _alone(_finder(PARTS["fresh"])),
    "fresh_on_landmarks": _alone(_finder(PARTS["fresh on landmarks"])),
    "upper_bounds": _alone(_finder(optimal.upper_bounds)),
    "neighbourhoods": _alone(
        _finder(DEFAULT_MEMBERS["lookahead"]), _finder(polishing.neighbourhoods)
    ),
}


def best_cost(case: OddTask) -> Number | float | None:
    """By Bellman and Ford, as steps may gain. Infinite if every plan has a better one.

    None if no plan gives the metric a value.
    """
    graph, sign = case.graph, _sign(case)
    finals = {goal: graph.finals[goal] for goal in graph.goals}
    costs: dict[int, Number] = {g: sign * cost for g, cost in finals.items() if cost is not None}
    for _ in range(len(graph.states) + 1):
        before = costs.copy()
        for source, edges in reversed(list(enumerate(graph.edges))):
            for _action, target, cost in edges:
                if target in costs and sign * cost + costs[target] < costs.get(source, inf):
                    costs[source] = sign * cost + costs[target]
        if costs == before:
            return sign * costs[0] if costs else None
    return -sign * inf


def _sign(case: OddTask) -> int:
    return 1 if case.task.metric is None or case.task.metric.minimize else -1


def contenders(seed: int) -> Iterator[tuple[str, Options]]:
    """The heuristics take turns from seed to seed."""
    yield "default", Options()
    yield "first", Options(first=True)
    yield "optimal", Options(optimal=True)
    yield "anytime", Options(anytime=True)
    for row, (name, strategy) in enumerate((STRATEGIES | MEMBERS).items()):
        proves = strategy.optimal == IF_ADMISSIBLE
        fitting = [key for key, estimate in HEURISTICS.items() if estimate.admissible or not proves]
        heuristic = fitting[(seed + row) % len(fitting)] if strategy.heuristic else None
        yield name, Options(search=name, heuristic=heuristic)


def judge(case: OddTask, best: Number | float | None, options: Options) -> str:
    """AGREED, CAPPED, REFUSED, or what is wrong. For a curved metric, `best` is some plan's."""
    curved = "curved" in case.features
    limit = CAP if options.search in EXPONENTIAL else ENDLESS if curved else PATIENCE
    with patch.dict(STRATEGIES, MEMBERS):
        strategy = strategy_for(options)
        try:
            result = solve(case.task, options.replace(time_limit=limit))
        except Exception as error:
            excused = options.search in PARTIAL and isinstance(error, UnsupportedError)
            return REFUSED if excused else repr(error)
    if result.plan and not case.graph.goals:
        return "it has a plan where there is none"
    if result.status == "unsolvable" and case.graph.goals:
        return "it says unsolvable, but there is a plan"
    if fault := false_claim(result, best, _sign(case), is_optimum=not curved):
        return fault
    if limit < PATIENCE and (result.status == "timeout" or curved):
        return CAPPED
    if result.status not in ("solved", "unsolvable", *["gave-up"] * (strategy.complete == NO)):
        return f"it ends with {result.status}"
    if result.plan:
        proves = options.anytime or strategy.optimal in (YES, IF_ADMISSIBLE)
        if proves and best is not None and not (result.optimal or result.unbounded):
            return "it does not prove its plan optimal, or that none is"
        shortest = min(case.graph.depths[goal] for goal in case.graph.goals)
        if strategy.optimal == IF_UNIFORM and len(result.plan) != shortest:
            return f"its plan has {len(result.plan)} steps, and the shortest {shortest}"
    return AGREED


def false_claim(
    result: Result, best: Number | float | None, sign: int, is_optimum: bool = True
) -> str:
    if result.unbounded and is_optimum and best != -sign * inf:
        return f"it says that the metric has no best value, but {best} is"
    if best is None:
        return ""
    if result.plan and result.optimal and sign * result.plan.cost > sign * best:
        return f"it says that {result.plan.cost} is optimal, but {best} is better"
    if result.plan and result.optimal and is_optimum and result.plan.cost != best:
        return f"it says that {result.plan.cost} is optimal, but {best} is"
    if result.lower_bound is not None and sign * result.lower_bound > sign * best:
        return f"its bound of {result.lower_bound} is past the optimum of {best}"
    return ""


def judge_top(case: OddTask, best: Number | float | None, short: ShortPlans) -> str:
    """The best few plans of any length are in order, and leave out no better short plan."""
    if best is None or "curved" in case.features:
        return AGREED
    result, sign = solve(case.task, Options(top=TOP, time_limit=PATIENCE)), _sign(case)
    if best == -sign * inf:
        return AGREED if result.unbounded and result.plan else "it misses the endless gain"
    values = short.values()[:TOP]
    costs = [sign * plan.cost for plan in result.plans][: max(len(values), 1)]
    is_sound = costs == sorted(costs) and len(set(result.plans)) == len(result.plans)
    is_whole = len(costs) >= len(values) and all(map(le, costs, [sign * v for v in values]))
    if is_sound and is_whole and result.optimal and costs[0] == sign * best:
        return AGREED
    return f"it lists {[sign * cost for cost in costs]}, where the short plans have {values}"


def judge_max_cost(case: OddTask, best: Number | float | None, seed: int) -> str:
    """There is a plan within the least cost, and none within a little less."""
    if best is None or isinstance(best, float) or "curved" in case.features or _sign(case) < 0:
        return AGREED
    ways = [Options(), Options(first=True), Options(optimal=True), Options(search="astar")]
    options = ways[seed % len(ways)].replace(time_limit=PATIENCE)
    within = solve(case.task, options.replace(max_cost=best))
    if not within.plan or within.plan.cost != best:
        return f"it says {within.status} within the optimum of {best}"
    below = solve(case.task, options.replace(max_cost=best - Fraction(1, 10**30)))
    if below.plan or below.status != "no-plan-within-bound":
        return f"it says {below.status} below the optimum of {best}"
    return AGREED


def judge_peer(case: OddTask, best: Number | float | None, worker: Executor) -> str:
    status, cost = worker.submit(downward_oracle.ask, case.domain, case.problem).result()
    if "not stratifiable" in status:  # It turns recursion under `forall` into a negative cycle.
        return REFUSED
    agrees = status == ("unsolvable" if best is None else "solved") and cost == best
    return AGREED if agrees else f"it says {status} at {cost}, but the optimum is {best}"


@contextmanager
def without_grounding() -> Iterator[None]:
    """Any task counts as too large, and the grounder waits until the others have had a try."""
    with (
        patch.object(solver, "QUICK_GROUNDING", -1),
        patch.multiple(racing, HEAD_START=-LIFTED_WORK, SUBSETS_DELAY=-LIFTED_WORK, LAST_CHANCE=-1),
        patch.multiple(racing, LAST_CHANCE_FOR_WASTE=-1, LAST_CHANCE_FOR_COSTS=-1),
        patch.object(racing, "AFFORDABLE", 0.5),
    ):
        yield


def compare(case: OddTask, seed: int, worker: Executor | None = None) -> dict[str, str]:
    """The outcome for each contender, and with a worker, for Fast Downward if it takes the task."""
    short = ShortPlans(case)
    best = next(iter(short.values()), None) if "curved" in case.features else best_cost(case)
    outcomes = {name: judge(case, best, options) for name, options in contenders(seed)}
    with without_grounding():
        for name in ("first", "optimal", "anytime") if seed % 2 else ("optimal",):
            outcomes[f"lifted {name}"] = judge(case, best, Options().replace(**{name: True}))
        if not seed % 2:
            outcomes["lifted default"] = judge(case, best, Options())
            outcomes["lifted max-cost"] = judge_max_cost(case, best, seed // 2)
    outcomes["top"] = judge_top(case, best, short)
    outcomes["max-cost"] = judge_max_cost(case, best, seed)
    outcomes["lengths"] = next(short.faults(PATIENCE), AGREED)
    if worker and downward_oracle.within_language(case):
        outcomes["fast-downward"] = judge_peer(case, best, worker)
    return outcomes


def compare_provers(case: OddTask, seed: int) -> dict[str, str]:
    lie = "it says unsolvable, but there is a plan" if case.graph.goals else provers.PROVED
    return {
        name: lie if verdict == provers.PROVED else verdict
        for name, verdict in provers.verdicts(case, seed)
    }


def compare_constraints(seed: int) -> tuple[OddTask, dict[str, str]]:
    """The case's graph is of the task without them."""
    texts = random_constraints.constrained_task(seed)
    task = task_from(*texts)
    with without_grounding() if seed % 4 == 0 else nullcontext():
        found = list(random_constraints.disagreements(task))
    case = OddTask((), *texts, task, explore_near(task, random_constraints.MOST_SEQUENCES))
    return case, {name: fault or AGREED for name, fault in found}


def prunings(case: OddTask) -> list[str]:
    """Those that the provers of `--optimal` can use on the task, and that have an effect."""
    run = Solver(case.task, Options()).run_on(ground(case.task))
    if not (run.scale.exact and run.task.goal_reachable):
        return []
    smaller = pruned_if_affordable(run)
    search = pruned_astar(smaller, "blind")
    smaller.try_all(smaller.follow(search))
    pruning = search.successors.pruning
    effects = {
        "h2": smaller.task.operators.count < run.task.operators.count,
        "symmetries": isinstance(search.nodes, Orbits),
        "stubborn sets": isinstance(pruning, StubbornSets) and pruning.payoff.saved > 0,
    }
    return [name for name, has_effect in effects.items() if has_effect]


def faults(outcomes: dict[str, str]) -> dict[str, str]:
    fine = AGREED, CAPPED, REFUSED, provers.PROVED, provers.FOUND, provers.SILENT
    return {name: outcome for name, outcome in outcomes.items() if outcome not in fine}


def stock_case(seed: int) -> OddTask:
    return provers.texts_case(stock_task(seed), "numeric", "costs")


def peer_worker() -> Executor:
    return ProcessPoolExecutor(1, get_context("spawn"))


def main() -> int:
    parser = argparse.ArgumentParser(description="Compares every strategy with the interpreter.")
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--peer-every", type=int, default=1, metavar="N", help="0 for never")
    parser.add_argument("--workshop-every", type=int, default=5, metavar="N", help="0 for never")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the tasks with faults")
    parser.add_argument("--provers", action="store_true", help="only those of unsolvability")
    parser.add_argument("--constraints", action="store_true", help="and preferences")
    arguments = parser.parse_args()
    if arguments.provers or arguments.constraints:
        arguments.peer_every = 0
    if arguments.peer_every and (remedy := downward_oracle.PEER.missing()):
        parser.error(f"Fast Downward is not installed: {remedy}")
    counts: dict[str, Counter[str]] = {"tasks": Counter(), "prunings": Counter()}
    with peer_worker() as worker:
        for seed in range(arguments.first, arguments.first + arguments.count):
            is_workshop = arguments.workshop_every and seed % arguments.workshop_every == 0
            make = workshop_task if is_workshop else odd_task if seed % STOCKS_EVERY else stock_case
            if arguments.provers:
                case = provers.prover_case(seed)
                outcomes = compare_provers(case, seed)
            elif arguments.constraints:
                case, outcomes = compare_constraints(seed)
            else:
                case, every = make(seed), arguments.peer_every
                counts["prunings"].update(prunings(case))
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
        print(f"{name:22}", ", ".join(f"{count} {what}" for what, count in sorted(tally.items())))
    return any(tally["WRONG"] for tally in counts.values())


if __name__ == "__main__":
    sys.exit(main())
