"""The best whole values for a small linear program, by HiGHS's own branch and bound.

It finds what diving misses where few large lots are bought, but it cannot be paused. So it has a
budget, and the meter's limits hold in the calls that HiGHS makes back.
"""

from __future__ import annotations

from planner.counting.linear_program import LinearProgram, core, run, solver

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_ENTRIES = 3000  # With more, the calls back come too seldom.
BUDGET = 100_000_000
CALL_WORK = 600_000  # Between two calls back, and what each entry adds to that.
CALL_WORK_PER_ENTRY = 1000
OPTIONS = {
    "mip_rel_gap": 0.002,
    # These solve whole programs of their own, with no call back.
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
}


def best_whole_values(program: LinearProgram) -> dict[int, int] | None:
    """The columns that are not 0, in the best solution that is found."""
    if program.entries > MOST_ENTRIES:
        return None
    highs, meter, model = solver(), program.meter, program.highs.getLp()
    deadline = meter.work + BUDGET
    stops: list[BaseException] = []

    def check(kind: object, message: str, progress: object, reply: Any, data: object) -> None:
        try:
            meter.spend(CALL_WORK + CALL_WORK_PER_ENTRY * program.entries)
        except BaseException as stop:  # It must not pass through HiGHS.
            stops.append(stop)
        reply.user_interrupt = bool(stops) or meter.work > deadline

    model.integrality_ = [core.HighsVarType.kInteger] * len(program.costs)
    highs.passModel(model)
    for option, value in OPTIONS.items():
        highs.setOptionValue(option, value)
    highs.setCallback(check, None)
    highs.startCallback(core.cb.HighsCallbackType.kCallbackMipInterrupt)
    run(highs)
    if stops:
        raise stops.pop()
    solution = highs.getSolution()
    if not solution.value_valid:
        return None
    return {column: round(x) for column, x in enumerate(solution.col_value) if round(x)}
