"""The tasks that tests of several packages share."""

from pathlib import Path

import planner
from planner.solving.options import Options
from planner.solving.run import Run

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


def prepared(task, keep_all_plans=False):
    """A run that has grounded the task."""
    run = Run(task, Options())
    run.prepare(keep_all_plans)
    return run
