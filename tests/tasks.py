"""The tasks that tests of several packages share."""

from pathlib import Path

import planner
from planner.containers.arrays import ints
from planner.grounding.ground import ground
from planner.solving.options import Options
from planner.solving.solve import Solver

CASES = Path(__file__).parent / "cases"
FAULTS = Path(__file__).parent / "faults"
DOMAINS = Path(__file__).parents[1] / "domains"
BUNDLED = sorted(
    f"{path.parent.name}/{path.stem}" for path in DOMAINS.glob("*/*.pddl") if path.stem != "domain"
)


def bundled(name):
    """As in `monkey/bananas`."""
    problem = DOMAINS / f"{name}.pddl"
    return planner.load(problem.with_name("domain.pddl"), problem)


def case(name):
    return planner.load(CASES / name / "domain.pddl", CASES / name / "problem.pddl")


def fault(name):
    return planner.load(FAULTS / name / "domain.pddl", FAULTS / name / "problem.pddl")


def prepared(task, keep_all_plans=False, **options):
    """A run that has grounded the task."""
    return Solver(task, Options(**options)).run_on(ground(task, keep_all_plans=keep_all_plans))


def walk(cursor, space, path):
    """Moves the cursor to where the path leads from the initial state, and gives its cost."""
    cursor.load(space.initial)
    return cursor.follow(ints(path))
