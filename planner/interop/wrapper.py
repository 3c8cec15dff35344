"""Any engine of unified-planning as a program, so that it can be limited and killed.

python -m planner.interop.wrapper ENGINE DOMAIN PROBLEM PLAN
"""

from __future__ import annotations

import sys
import time
from pathlib import Path

from unified_planning.engines import OptimalityGuarantee
from unified_planning.environment import get_environment
from unified_planning.io import PDDLReader

from planner.interop.engine import STATUSES
from planner.interop.programs import SECONDS_MARK
from planner.model.formulas import parenthesised
from planner.model.results import EXIT_CODES

_STATUSES = {theirs: ours for ours, theirs in STATUSES.items()}


def oneshot_engines() -> dict[str, tuple[str, bool]]:
    """Each installed engine's top module, and whether it promises optimal plans."""
    factory = get_environment().factory
    engines = {name: factory.engine(name) for name in factory.engines}
    return {
        name: (
            engine.__module__.partition(".")[0],
            engine.satisfies(OptimalityGuarantee.SOLVED_OPTIMALLY),
        )
        for name, engine in engines.items()
        if engine.is_oneshot_planner()
    }


def main(name: str, domain: str, problem: str, plan_file: str) -> str:
    """Gives the status."""
    environment = get_environment()
    environment.credits_stream = None
    environment.error_used_name = False  # PDDL lets a type and a predicate share a name.
    reader = PDDLReader()
    engine = environment.factory.OneshotPlanner(name=name)
    try:
        task = reader.parse_problem(domain, problem)
    except Exception as error:  # Its parser raises errors of many kinds.
        print(f"unified-planning cannot read the task: {error}")
        return "input-error"
    if not engine.supports(task.kind):
        lacking = task.kind.features - engine.supported_kind().features
        print(f"{name} does not support {', '.join(sorted(lacking))}")
        return "unsupported"
    start = time.monotonic()
    result = engine.solve(task)
    print(f"{SECONDS_MARK}{time.monotonic() - start}")
    if result.plan is None:
        return _STATUSES.get(result.status.name, "internal-error")
    steps = [parenthesised(s.action.name, *s.actual_parameters) for s in result.plan.actions]
    Path(plan_file).write_text("\n".join(steps), encoding="utf-8")
    return "solved"


if __name__ == "__main__":
    sys.exit(EXIT_CODES[main(*sys.argv[1:])])
