"""Times each command and option beside a peer or a baseline, in CPU seconds, as Markdown.

    python -m tools.timings features            the command line and Python, on generated tasks
    python -m tools.timings unified-planning    the engines, on generated tasks
    python -m tools.timings grounding TASKS     reading and grounding, where the translator is slow
    python -m tools.timings evaluations TASKS   FF evaluations a second, in the same search
    python -m tools.timings memory TASKS        bytes for each state that a blind search stores

A ratio is the peer's figure over ours, or for a rate, ours over the peer's: above 1, we lead.
`>` marks a run that was stopped at the cap. A figure for Python includes reading the task, but
no start-up; its peer is still a whole process. K* needs `pip install kstar-planner`.
"""

from __future__ import annotations

import argparse
import compileall
import gc
import multiprocessing
import random
import re
import resource
import shlex
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import psutil
from pddl.core import Problem
from pddl.logic import Predicate
from pddl.logic.base import And

import planner
from planner.comparing.task_lists import TaskFiles, find_tasks
from planner.external.attempts import attempt
from planner.external.processes import ProcessLimits, ProcessOutcome
from planner.external.programs import program_for
from planner.grounding.ground import ground
from planner.reading.files import read_source
from planner.search.eager import EagerSearch
from planner.solving.options import Options, flag
from planner.solving.solve import Solver
from planner.solving.tables import strategy_for
from tools.generators import blocks, puzzles, queens

DOMAINS = Path(__file__).parents[1] / "domains"
PYTHON, FILES = shlex.quote(sys.executable), "{domain} {problem}"
HEURISTIC = f"{DOMAINS}/puzzles/manhattan.py:manhattan"
FORMULA = "(at ?tile ?cell)"
TOP = 1000
FD = "fast-downward --search "
LAZY = "let(h,ff(),lazy_greedy([h],preferred=[h]{}))"
# What `program_for` takes, by the name in the table. STEPS is the file of a plan.
BASELINES = {
    "FD lama-first": "lama-first",
    "FD lama": "lama",
    "FD A* LM-cut": "lmcut",
    "FD A* blind": FD + "astar(blind())",
    "FD eager goal count": FD + "eager_greedy([goalcount()])",
    "FD eager FF": FD + "eager_greedy([ff()])",
    "FD eager FF preferred": FD + "let(h,ff(),eager_greedy([h],preferred=[h]))",
    "FD lazy FF preferred": FD + LAZY.format(""),
    "FD weighted A* FF": FD + "eager_wastar([ff()],w=2)",
    "FD ehc FF": FD + "ehc(ff())",
    "FD translator": f"{PYTHON} -m fast_downward.translate {FILES}",
    "SymK": "symk",
    "SymK backward": "symk --search sym_bw()",
    "BFWS": "bfws",
    "K*": f"{PYTHON} -m kstar_planner {FILES} -k {TOP}",
    "pyperplan ids": "pyperplan -s ids",
    "UP validator": f"up plan-validation --pddl {FILES} --plan STEPS -e sequential_plan_validator",
    "our plain solve": "plan",
}
ANSWERS = (0, 11)  # The exit codes of a plan, and of a proof that there is none.


class Feature(NamedTuple):
    """`command` follows `plan`. `call` gets the task's files."""

    name: str
    baseline: str
    small: Problem
    large: Problem
    command: str
    call: Callable[[TaskFiles], object]


def with_goal(problem: Problem, kind: str, goals: list[Predicate]) -> Problem:
    parts = {"domain_name": problem.domain_name, "objects": problem.objects, "init": problem.init}
    return Problem(f"{problem.name}-{kind}", goal=And(*goals), **parts)


def flattened(problem: Problem) -> Problem:
    """Every block to the table, for which each step can lower the estimate."""
    return with_goal(problem, "flat", [Predicate("on-table", b) for b in sorted(problem.objects)])


def swapped(problem: Problem) -> Problem:
    """A puzzle with no solution: two tiles change homes."""
    a, b, *rest = problem.goal.operands
    pair = [Predicate("at", x.terms[0], y.terms[1]) for x, y in ((a, b), (b, a))]
    return with_goal(problem, "swapped", pair + rest)


def load(task: TaskFiles) -> planner.Task:
    return planner.load(task.domain, task.problem)


@cache
def steps_of(task: TaskFiles) -> Path:
    """A plan that wanders, and so is long."""
    file = task.problem.with_suffix(".plan")
    file.write_text("\n".join(planner.solve(load(task), search="dfs-graph").plans[0]))
    return file


def solving(baseline: str, small: Problem, large: Problem, **options: Any) -> Feature:
    flags = " ".join(
        flag(key) + f" {value}" * (value is not True) for key, value in options.items()
    )

    def call(task: TaskFiles) -> object:
        return planner.solve(load(task), jobs=1, **options)

    name = flags.replace(f"{DOMAINS}/", "") or "solve"
    return Feature(name, baseline, small, large, f"{FILES} --jobs 1 {flags}", call)


def page(task: TaskFiles) -> str:
    return planner.page(loaded := load(task), planner.solve(loaded, jobs=1))


def features(seed: int) -> Iterator[Feature]:
    tower, tiles = partial(blocks, seed=seed), partial(puzzles, seed=seed)
    few, board, stuck = tower(5), tiles(2, 3), (swapped(tiles(2, 3)), swapped(tiles(3, 3)))
    yield solving("FD lama-first", few, tower(60))
    yield solving("FD lama-first", few, tower(60), first=True)
    yield solving("FD lama", few, tower(30), first=True, max_cost=110)
    yield solving("FD A* LM-cut", few, tower(13), optimal=True)
    yield solving("FD lama", few, tower(12), anytime=True)
    for search, baseline, small, large in (
        ("bfs", "FD A* blind", *stuck),
        ("dfs", "FD eager goal count", queens(4), queens(28)),
        ("dfs-graph", "FD A* blind", *stuck),
        ("iddfs", "pyperplan ids", tiles(3, 3, 6), tiles(4, 4, 20)),
        ("ucs", "FD A* blind", few, tower(9)),
        ("greedy", "FD eager FF", few, tiles(5, 5)),
        ("greedy-preferred", "FD eager FF preferred", few, tower(30)),
        ("astar", "FD A* LM-cut", few, tiles(3, 3)),
        ("wastar", "FD weighted A* FF", few, tower(20)),
        ("idastar", "FD A* LM-cut", tiles(3, 3, 6), tiles(3, 3)),
        ("hill-climbing", "FD ehc FF", flattened(few), flattened(tower(55))),
        ("ehc", "FD ehc FF", few, tiles(4, 4)),
        ("backward", "SymK backward", few, tower(7)),
        ("subgoals", "FD lama-first", few, tower(50)),
        ("lazy-greedy", "FD lazy FF preferred", few, tower(60)),
        ("lama", "FD lama-first", few, tower(60)),
        ("yahsp", "FD lama-first", few, tower(60)),
        ("bfws", "BFWS", few, tower(50)),
        ("beam", "FD lama-first", flattened(few), flattened(tower(55))),
        ("symbolic", "SymK", few, tower(10)),
    ):
        yield solving(baseline, small, large, search=search)
    own = {"search": "astar", "heuristic": HEURISTIC, "admissible": True}
    yield solving("FD A* LM-cut", board, tiles(4, 4, 50), **own)
    yield solving("FD A* blind", queens(4), queens(10), count=True)
    yield solving("K*", few, tower(11), top=TOP)
    walks = tiles(2, 2), tiles(3, 3)
    yield Feature(
        *("validate", "UP validator", *walks, f"validate {FILES} STEPS"),
        lambda task: planner.validate(load(task), steps_of(task)),
    )
    yield Feature(
        *("query", "UP validator", *walks, f"query {FILES} '{FORMULA}' --after STEPS"),
        lambda task: planner.query(load(task), FORMULA, steps_of(task).read_text()),
    )
    yield Feature(
        *("check", "FD translator", few, tower(200), f"check {FILES}"),
        lambda task: planner.check(task.domain, task.problem),
    )
    yield Feature(
        "graph", "FD A* blind", *stuck, f"graph {FILES}", lambda t: planner.graph(load(t))
    )
    yield Feature("--html", "our plain solve", few, tower(60), f"{FILES} --html page.html", page)
    yield Feature(
        *("compare", "our plain solve", few, tower(60), f"compare {FILES} --planners plan"),
        lambda task: planner.compare([task.domain, task.problem], "plan"),
    )


def written(problem: Problem, folder: Path) -> TaskFiles:
    file = folder / f"{problem.name}-{abs(hash(str(problem)))}.pddl"
    file.write_text(str(problem))
    return TaskFiles(problem.name, DOMAINS / problem.domain_name / "domain.pddl", file)


@cache
def launch(command: str, task: TaskFiles, cap: float, repeats: int = 1) -> ProcessOutcome:
    """The best of so many runs. Long runs are steadier, and are not repeated."""
    if "STEPS" in command:
        command = command.replace("STEPS", shlex.quote(str(steps_of(task))))
    files = read_source(task.domain), read_source(task.problem)
    runs: list[ProcessOutcome] = []
    while len(runs) < repeats and sum(run.cpu_seconds for run in runs) < 0.2:
        runs.append(attempt(program_for(command), *files, ProcessLimits(cap)).outcome)
    return min(runs, key=lambda run: run.cpu_seconds)


def cpu_seconds(call: Callable[[], object]) -> float:
    """With those of the processes that it starts."""

    def clock() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    gc.collect()
    gc.freeze()  # What this script holds is not the call's to collect.
    start = clock()
    call()
    return clock() - start


def figure(run: ProcessOutcome, over: float | None = None) -> str:
    if not run.limit and run.exit_code not in ANSWERS:
        return f"exit {run.exit_code}"
    value = f"{run.cpu_seconds:.3f}" if over is None else f"{run.cpu_seconds / over:.1f}"
    return "> " * bool(run.limit) + value


def row(*cells: object, heading: bool = False) -> None:
    print("|", " | ".join(map(str, cells)), "|" + f"\n{'|---' * len(cells)}|" * heading, flush=True)


def time_features(arguments: argparse.Namespace, folder: Path) -> None:
    columns = "Feature", "Task", "`plan`", "Python", "Beside", "Its time", "Ratio", "For Python"
    row(*columns, heading=True)
    for feature in features(arguments.seed):
        if not re.search(arguments.only, feature.name):
            continue
        for problem in (feature.small, feature.large):
            task = written(problem, folder)
            ours = launch(f"plan {feature.command}", task, 2 * arguments.cap, 3)
            theirs = launch(BASELINES[feature.baseline], task, arguments.cap, 2)
            inside, ratios = "", ["", ""]
            if not ours.limit and ours.exit_code in ANSWERS:
                repeats = 2 if problem is feature.small else 1  # The first call imports.
                seconds = min(cpu_seconds(partial(feature.call, task)) for _ in range(repeats))
                inside = f"{seconds:.3f}"
                ratios = [figure(theirs, ours.cpu_seconds), figure(theirs, seconds)]
            figures = figure(ours), inside, feature.baseline, figure(theirs), *ratios
            row(f"`{feature.name}`", task.name, *figures)


def time_engines(arguments: argparse.Namespace, folder: Path) -> None:
    """Without unified-planning's reader, which both would need. Every run goes to its end."""
    from unified_planning.environment import get_environment
    from unified_planning.io import PDDLReader

    get_environment().credits_stream = None
    planner.register()
    factory, reader = get_environment().factory, PDDLReader()

    def solve(name: str, mode: str, problem: Any) -> None:
        if mode == "anytime":
            results = list(factory.AnytimePlanner(name=name).get_solutions(problem))
        else:
            suffix = "-opt" * (mode == "optimal")
            results = [factory.OneshotPlanner(name=name + suffix).solve(problem)]
        assert any(result.plan for result in results), results

    row("Mode", "Task", "`planner`", "`fast-downward`", "Ratio", heading=True)
    for mode, large in (("solve", 40), ("optimal", 10), ("anytime", 8)):
        for size, repeats in ((5, 2), (large, 1)):
            task = written(blocks(size, arguments.seed), folder)
            problem = reader.parse_problem(str(task.domain), str(task.problem))
            ours, theirs = (
                min(
                    cpu_seconds(partial(solve, name, mode, problem.clone())) for _ in range(repeats)
                )
                for name in ("planner", "fast-downward")
            )
            row(mode, task.name, f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.1f}")


def grounding(task: TaskFiles, cap: float) -> tuple[float, float] | None:
    """Whole processes. One that alone is stopped at the cap counts as done there."""
    theirs = launch(BASELINES["FD translator"], task, cap)
    if theirs.cpu_seconds < 1 or (theirs.exit_code and not theirs.limit):
        return None
    code = (
        "import gc, os, sys, planner; from planner.grounding.ground import ground; gc.disable();"
        "task = ground(planner.load(*sys.argv[1:]), lambda: None); os._exit(0)"
    )
    ours = launch(f"{PYTHON} -c '{code}' {FILES}", task, cap)
    assert ours.limit or not ours.exit_code, ours.output
    return None if ours.limit and theirs.limit else (ours.cpu_seconds, theirs.cpu_seconds)


def search_for(task: TaskFiles, seconds: float, search: str, cap: float) -> tuple[float, float]:
    """Evaluations a second, or for `ucs` bytes a state, and how long the search lasted."""
    loaded = load(task)
    run = Solver(loaded, Options(search=search, time_limit=cap)).run_on(ground(loaded))
    before, blind = psutil.Process().memory_info().rss, EagerSearch(run.problem, run.meter)
    steps = run.follow(blind) if search == "ucs" else strategy_for(run.options).start(run)
    start = time.process_time()
    for plan in steps:
        if plan is not None or time.process_time() - start > seconds:
            break
    spent = time.process_time() - start
    growth = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    stored = blind.nodes.parents.size
    return growth / stored if search == "ucs" else run.monitor.counts["evaluated"] / spent, spent


def ours_for(task: TaskFiles, seconds: float, search: str, cap: float) -> float | None:
    """In a new process, which has no freed memory to use again. None if too short or long."""
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        try:
            value, spent = pool.apply(search_for, (task, seconds, search, cap))
        except planner.LimitError:
            return None
    return value if spent > seconds / 10 else None


def reported(run: ProcessOutcome, label: str) -> float:
    found = re.search(rf"\] {label}:? ([\d.]+)", run.output)
    return float(found[1]) if found else 0


def evaluations(task: TaskFiles, cap: float) -> tuple[float, float] | None:
    if ours := ours_for(task, 1, "lazy-greedy", cap):
        theirs = launch(FD + LAZY.format(",max_time=1"), task, cap)
        if (seconds := reported(theirs, "Search time")) > 0.1:
            return ours, reported(theirs, "Evaluated") / seconds
    return None


def memory(task: TaskFiles, cap: float) -> tuple[float, float] | None:
    """Fast Downward's peaks come from its log: from outside, its translator's would hide the first.

    They are of address space, which it fills as it takes it.
    """
    if ours := ours_for(task, 2, "ucs", cap):
        theirs = launch(f"{FD}astar(blind(),max_time=2)", task, cap)
        if reported(theirs, "Search time") > 0.2:
            search = theirs.output.partition("Conducting best first search")[2]
            first, *_, last = map(int, re.findall(r"(\d+) KB\]", search))
            return ours, 1024 * (last - first) / reported(theirs, "Number of registered states")
    return None


def time_target(arguments: argparse.Namespace, folder: Path) -> None:
    tasks, ratios = find_tasks(arguments.tasks, arguments.root), list[float]()
    random.Random(arguments.seed).shuffle(tasks)
    row("Task", "Ours", "Fast Downward", "Ratio", heading=True)
    for task in tasks:
        if len(ratios) < arguments.sample and (pair := arguments.measure(task, arguments.cap)):
            ours, theirs = pair
            ratios.append(ours / theirs if arguments.measure is evaluations else theirs / ours)
            row(task.name, *(f"{x:.{2 * (x < 100)}f}" for x in pair), f"{ratios[-1]:.1f}")
    if ratios:
        row(f"Geometric mean of {len(ratios)}", "", "", f"{geometric_mean(ratios):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=0)
    sections = parser.add_subparsers(required=True)
    cap: dict[str, Any] = {"type": float, "help": "wall-clock seconds for a run of a peer"}
    section = sections.add_parser("features")
    section.add_argument("--only", default="", help="a pattern for the names of features")
    section.add_argument("--cap", default=2.5, **cap)
    section.set_defaults(run=time_features)
    sections.add_parser("unified-planning").set_defaults(run=time_engines)
    for measure, sample in ((grounding, 10), (evaluations, 10), (memory, 4)):
        section = sections.add_parser(measure.__name__)
        section.add_argument("tasks", nargs="+", help="folders, problem files or lists of tasks")
        section.add_argument("--root", help="the folder that the paths in a list start from")
        section.add_argument("--sample", type=int, default=sample, help="tasks to measure")
        section.add_argument("--cap", default=5, **cap)
        section.set_defaults(run=time_target, measure=measure)
    arguments = parser.parse_args()
    compileall.compile_dir(Path(planner.__file__).parent, quiet=1)  # As pip does on installing.
    with tempfile.TemporaryDirectory() as folder:
        arguments.run(arguments, Path(folder))


if __name__ == "__main__":
    try:
        main()
    except (planner.PlannerError, OSError) as error:
        sys.exit(str(error))
