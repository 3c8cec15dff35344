"""Times the planner inside a caller's process, beside Fast Downward.

python tools/in_process.py unified-planning tasks.txt    `solve()` of both engines on each task
python tools/in_process.py many                          1,000 small tasks, with memory
"""

from __future__ import annotations

import argparse
import gc
import random
import statistics
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import psutil

import planner
from planner.comparing.task_lists import find_tasks
from planner.external.attempts import attempt
from planner.external.processes import ProcessLimits
from planner.external.programs import program_for
from planner.model.comparisons import mean_ratio
from planner.model.places import Source

BLOCKS = """(define (domain blocks) (:requirements :strips)
  (:predicates (on ?x ?y) (on-table ?x) (clear ?x) (holding ?x) (hand-empty))
  (:action pick-up :parameters (?x) :precondition (and (clear ?x) (on-table ?x) (hand-empty))
    :effect (and (holding ?x) (not (clear ?x)) (not (on-table ?x)) (not (hand-empty))))
  (:action put-down :parameters (?x) :precondition (holding ?x)
    :effect (and (clear ?x) (on-table ?x) (hand-empty) (not (holding ?x))))
  (:action stack :parameters (?x ?y) :precondition (and (holding ?x) (clear ?y))
    :effect (and (on ?x ?y) (clear ?x) (hand-empty) (not (holding ?x)) (not (clear ?y))))
  (:action unstack :parameters (?x ?y) :precondition (and (on ?x ?y) (clear ?x) (hand-empty))
    :effect (and (holding ?x) (clear ?y) (not (on ?x ?y)) (not (clear ?x)) (not (hand-empty)))))
"""


def through_unified_planning(arguments: argparse.Namespace) -> None:
    """Reading is left out: it is the same for both, and takes longer than either solve."""
    from unified_planning.environment import get_environment
    from unified_planning.io import PDDLReader

    environment = get_environment()
    environment.credits_stream, environment.error_used_name = None, False
    warnings.filterwarnings("ignore", "Name .* already defined")
    planner.register()
    engines = [environment.factory.OneshotPlanner(name=n) for n in ("fast-downward", "planner")]
    tasks = find_tasks(arguments.tasks, arguments.root)
    random.Random(arguments.seed).shuffle(tasks)
    pairs: list[tuple[float, float]] = []
    print(f"{'task':60}{'fast-downward':>15}{'planner':>15}")
    for task in tasks:
        if task.problem.stat().st_size + task.domain.stat().st_size > arguments.max_bytes:
            continue
        try:
            problem = PDDLReader().parse_problem(str(task.domain), str(task.problem))
        except Exception as error:  # Its parser raises errors of many kinds.
            print(f"{task.name:60}{type(error).__name__:>30}")
            continue
        if not all(engine.supports(problem.kind) for engine in engines):
            continue
        seconds = []
        for engine in engines:
            fresh = problem.clone()  # Writing a problem as PDDL adds every false atom to it.
            gc.collect()
            start = time.perf_counter()
            result = engine.solve(fresh, timeout=arguments.time_limit)
            seconds.append(time.perf_counter() - start if result.plan is not None else None)
        print(f"{task.name:60}", *(f"{s:14.3f}" if s else f"{'no plan':>14}" for s in seconds))
        if seconds[0] and seconds[1]:
            pairs.append((seconds[0], seconds[1]))
        if len(pairs) == arguments.count:
            break
    print(f"{mean_ratio(pairs) or 0:.1f}x faster: geometric mean of {len(pairs)} solved by both")


def towers(blocks: list[str], chance: random.Random) -> str:
    atoms, below = [], None
    for block in chance.sample(blocks, len(blocks)):
        if below and chance.random() < 0.7:
            atoms[-1] = f"(on {block} {below})"
        else:
            atoms.append(f"(on-table {block})")
        atoms.append(f"(clear {block})")
        below = block
    return " ".join(atoms)


def small_problem(size: int, chance: random.Random) -> str:
    blocks = [f"b{number}" for number in range(size)]
    return (
        f"(define (problem small) (:domain blocks) (:objects {' '.join(blocks)})"
        f" (:init (hand-empty) {towers(blocks, chance)}) (:goal (and {towers(blocks, chance)})))\n"
    )


def solved(problem: str) -> list[str]:
    plan = planner.solve(planner.loads(BLOCKS, problem), jobs=1).plan
    assert plan is not None, problem
    return plan.steps


def many(arguments: argparse.Namespace) -> None:
    """Our time includes reading each task. Fast Downward is started on a sample of them."""
    chance = random.Random(arguments.seed)
    problems = [small_problem(arguments.blocks, chance) for _ in range(arguments.count)]
    answers, memory = [], []
    start = time.perf_counter()
    for problem in problems:
        answers.append(hash(tuple(solved(problem))))
        if len(answers) % max(1, len(problems) // 10) == 0:
            memory.append(psutil.Process().memory_info().rss / 2**20)
    ours = (time.perf_counter() - start) / len(problems)
    print(f"planner.solve: {1000 * ours:.2f} ms a task, over {len(problems)} tasks")
    print("MiB after each tenth:", *(f"{size:.1f}" for size in memory))
    with ThreadPoolExecutor(4) as pool:
        again = [hash(tuple(steps)) for steps in pool.map(solved, problems)]
    print(f"Plans that differ when four threads solve: {sum(map(int.__ne__, answers, again))}")

    program, domain = program_for("fast-downward"), Source("domain", BLOCKS)
    runs = [
        attempt(program, domain, Source("problem", text), ProcessLimits()) for text in problems[:31]
    ]
    assert all(run.plans for run in runs)
    theirs = statistics.mean(run.seconds for run in runs[1:] or runs)  # The first warms up.
    print(f"Fast Downward: {1000 * theirs:.0f} ms a task, so {theirs / ours:.0f}x faster")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=0)
    commands = parser.add_subparsers(required=True)
    engine = commands.add_parser("unified-planning", help="on a random sample of the tasks")
    engine.add_argument("tasks", nargs="+")
    engine.add_argument("--root")
    engine.add_argument("--count", type=int, default=20, help="stop when both have solved so many")
    engine.add_argument("--time-limit", type=float, default=10)
    engine.add_argument("--max-bytes", type=int, default=100_000, help="its reader is slow")
    engine.set_defaults(run=through_unified_planning)
    small = commands.add_parser("many", help="on random blocks problems")
    small.add_argument("--count", type=int, default=1000)
    small.add_argument("--blocks", type=int, default=5)
    small.set_defaults(run=many)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
