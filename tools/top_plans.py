"""`plan --top K` beside K* (`pip install kstar-planner`): the plans' costs, and each whole process.

python tools/top_plans.py tasks.txt --top 1000

K* drops actions that change nothing or cannot matter to the goal, and so the plans that have them.
Where there are such plans among the K cheapest, its costs are higher.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from statistics import geometric_mean
from typing import NamedTuple

from planner.comparing.task_lists import TaskFiles, find_tasks
from planner.model.errors import PlannerError


class Listing(NamedTuple):
    costs: list[float]
    seconds: float  # Of CPU time, with that of the processes that it starts.


def listing(module: str, task: TaskFiles, *options: object) -> Listing:
    files = os.path.abspath(task.domain), os.path.abspath(task.problem)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        command = [sys.executable, "-m", module, *files, *map(str, options)]
        with subprocess.Popen(command, cwd=folder, stdout=output) as process:
            usage = os.wait4(process.pid, 0)[2]
        output.seek(0)
        costs = re.findall(r"^(?:; )?Plan \d+,.* cost:? (\S+)$", output.read(), re.MULTILINE)
    return Listing(sorted(map(float, costs)), usage.ru_utime + usage.ru_stime)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tasks", nargs="+", help="folders, problem files or lists of tasks")
    parser.add_argument("--root", help="the folder that the paths in a list start from")
    parser.add_argument("--top", type=int, default=1000)
    parser.add_argument("--time-limit", type=int, default=30)
    arguments = parser.parse_args()
    top, limit, ratios = arguments.top, arguments.time_limit, []
    print(f"{'task':50} {'plan':>7} {'K*':>7} {'ratio':>6}  costs")
    for task in find_tasks(arguments.tasks, arguments.root):
        ours = listing("planner", task, "--top", top, "--time-limit", limit)
        theirs = listing("kstar_planner", task, "-k", top, "-t", limit)
        ratio = theirs.seconds / ours.seconds
        if min(len(ours.costs), len(theirs.costs)) < top:
            verdict = f"only {len(ours.costs)} and {len(theirs.costs)} plans"
        elif ours.costs == theirs.costs[:top]:
            verdict = f"the same, {ours.costs[0]:g} to {ours.costs[-1]:g}"
            ratios.append(ratio)
        elif all(our <= their for our, their in zip(ours.costs, theirs.costs, strict=False)):
            verdict = "K* has dearer ones"
        else:
            verdict = "K* HAS CHEAPER ONES"
        figures = f"{ours.seconds:7.2f} {theirs.seconds:7.2f} {ratio:6.1f}"
        print(f"{task.name:50} {figures}  {verdict}", flush=True)
    if ratios:
        print(f"The same costs on {len(ratios)} tasks, {geometric_mean(ratios):.1f} times faster")


if __name__ == "__main__":
    try:
        main()
    except (PlannerError, OSError) as error:
        sys.exit(str(error))
