"""Fast Downward as a referee of many tiny tasks, on which its driver would be most of the work.

Its translator stays loaded in a worker process, which calls the search program directly.
"""

from __future__ import annotations

import contextlib
import io
import re
import subprocess
import tempfile
from functools import cache
from importlib import import_module
from itertools import product
from pathlib import Path

from planner.external.peers import FAST_DOWNWARD_EXITS, PEERS
from planner.model.formulas import TRUE
from planner.model.syntax import effects_in
from tools.random_tasks import OddTask

PEER = PEERS["fast-downward"]
SEARCH = "astar(blind())"  # It takes axioms and conditional effects.
# Version 26.6 finds false mutexes, and so calls some tasks unsolvable.
NO_INVARIANTS = ("--invariant-generation-max-candidates", "0")


def within_language(case: OddTask) -> bool:
    """It has no `either`, and no numbers but one whole, unconditional cost for each action.

    It also fails on a cost that is undefined, or drops its action even if costs are to be ignored.
    """
    task = case.task
    terms = [
        (name, *objects)
        for name, function in task.domain.functions.items()
        for objects in product(*(task.objects_of(one.types) for one in function.parameters))
    ]
    foreign = {"either", "numeric", "metrics", "budget", "homonyms", "rewards", "huge"}
    foreign |= {"curved", "long", "carrying", "prizes"}
    effects = effects_in(task.domain)
    return (
        foreign.isdisjoint(case.features)
        and all(term in task.values for term in terms)
        and "." not in case.domain + case.problem
        and all(effect.condition == TRUE for effect in effects if effect.assignments)
    )


def ask(domain: str, problem: str) -> tuple[str, int | None]:
    """Its status, or its error, and the cost of a cheapest plan. For the worker."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "domain").write_text(domain)
        (folder / "problem").write_text(problem)
        try:
            _translate(folder)
        except (Exception, SystemExit) as error:
            return repr(error), None
        command = [str(_search_program()), "--search", SEARCH]
        with open(folder / "sas") as task:
            done = subprocess.run(command, stdin=task, cwd=folder, capture_output=True, text=True)
    if cost := re.search(r"Plan cost: (\d+)", done.stdout):
        return "solved", int(cost[1])
    return dict(FAST_DOWNWARD_EXITS).get(done.returncode, f"exit {done.returncode}"), None


def _translate(folder: Path) -> None:
    files = [str(folder / "domain"), str(folder / "problem"), "--sas-file", str(folder / "sas")]
    import_module("fast_downward.translate.options").set_options([*files, *NO_INVARIANTS])
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        import_module("fast_downward.translate.main").main()


@cache
def _search_program() -> Path:
    driver = Path(PEER.words([])[1])
    return driver.parent / "builds" / "release" / "bin" / "downward"
