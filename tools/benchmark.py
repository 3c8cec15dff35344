"""`plan compare`, with checks from outside: a referee for every plan, and known optimal costs.

python tools/benchmark.py tasks.txt --planners plan,lama-first --results runs.jsonl
"""

from __future__ import annotations

import argparse
import compileall
import csv
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import planner
from planner.cli import compare
from planner.cli.parser import add_compare_arguments
from planner.comparing.task_lists import TaskFiles, find_tasks
from planner.model.comparisons import PlannerComparison, PlannerRun
from planner.model.errors import PlannerError
from planner.runtime.limits import usable_cores

REFEREE_SECONDS = 300


def referee_fault(command: list[str], task: TaskFiles, run: PlannerRun) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "plan")
        plan.write_text("".join(f"{step}\n" for step in run.steps), encoding="utf-8")
        try:
            done = subprocess.run(
                [*command, task.domain, task.problem, plan],
                capture_output=True,
                text=True,
                timeout=REFEREE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return f"the referee gave no verdict in {REFEREE_SECONDS} s"
    last_line = (done.stderr + done.stdout).strip().rpartition("\n")[2]
    if done.returncode:
        return f"the referee rejects the plan: {last_line}"
    if last_line.isdigit() and int(last_line) != run.cost:
        return f"the referee makes the cost {last_line}, not {run.cost}"
    return None


def check_plans(
    comparison: PlannerComparison, arguments: argparse.Namespace
) -> list[tuple[PlannerRun, str]]:
    tasks = {task.name: task for task in find_tasks(arguments.tasks, arguments.root)}
    runs = [run for run in comparison.runs if run.cost is not None]
    if arguments.referee_ours:
        runs = [run for run in runs if run.planner.split()[0] == "plan"]
    command = shlex.split(arguments.referee)
    with ThreadPoolExecutor(arguments.jobs or len(usable_cores())) as pool:
        faults = pool.map(lambda run: referee_fault(command, tasks[run.task], run), runs)
    print(f"Plans refereed: {len(runs)}", file=sys.stderr)
    return [(run, fault) for run, fault in zip(runs, faults, strict=True) if fault]


def optimal_costs(reference: str) -> dict[str, Fraction]:
    with open(reference, newline="", encoding="utf-8") as file:
        return {
            row["problem"]: Fraction(row["cost"])
            for row in csv.DictReader(file)
            if row["cost"] and row.get("suite", "optimal") == "optimal"
        }


def check_costs(
    comparison: PlannerComparison, costs: dict[str, Fraction]
) -> list[tuple[PlannerRun, str]]:
    runs = [run for run in comparison.runs if run.task in costs]
    print(f"Optimal costs checked: {sum(run.optimal for run in runs)}", file=sys.stderr)
    return [
        (run, f"{run.status} with cost {run.cost}, but the optimal cost is {costs[run.task]}")
        for run in runs
        if run.status == "unsolvable"
        or (run.optimal and run.cost != costs[run.task])
        or (run.cost is not None and run.cost < costs[run.task])
    ]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_compare_arguments(parser)
    add = parser.add_argument
    add("--referee", metavar="COMMAND", help="gets DOMAIN PROBLEM PLAN; exits 0 if it is valid")
    add("--referee-ours", action="store_true", help="spare the referee the plans of peers")
    add("--reference", metavar="CSV", help="optimal costs, in the columns `problem` and `cost`")
    arguments = parser.parse_args()
    costs = optimal_costs(arguments.reference) if arguments.reference else None
    # As pip does on installing: the warm-up loads only the modules that a tiny task needs.
    compileall.compile_dir(Path(planner.__file__).parent, quiet=1)
    comparison = compare.measure(arguments)
    failure = compare.report(comparison, arguments)
    faults = check_costs(comparison, costs) if costs is not None else []
    if arguments.referee and not comparison.interrupted:
        faults += check_plans(comparison, arguments)
    for run, fault in faults:
        print(f"! {run.task}: {run.planner}: {fault}", file=sys.stderr)
    return failure or compare.exit_code(comparison) or int(bool(faults))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (PlannerError, OSError) as error:
        sys.exit(str(error))
