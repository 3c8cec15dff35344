"""Refuses options that are out of range or contradict each other, and says why."""

from __future__ import annotations

from planner.model.errors import UsageError
from planner.solving.estimates import HEURISTICS
from planner.solving.options import Options
from planner.solving.strategies import NO, STRATEGIES, strategy_for


def check_options(options: Options) -> None:
    search, heuristic = options.search, options.heuristic
    if search is not None and search not in STRATEGIES:
        raise UsageError(f"there is no search {search!r}: choose from {', '.join(STRATEGIES)}")
    if isinstance(heuristic, str) and heuristic not in HEURISTICS:
        raise UsageError(
            f"there is no heuristic {heuristic!r}: choose from {', '.join(HEURISTICS)}"
        )
    strategy = strategy_for(options)
    if heuristic is not None and not strategy.takes_heuristic:
        raise UsageError(f"{search or '--anytime'} takes no --heuristic")
    if options.optimal and search is not None and strategy.optimal == NO:
        raise UsageError(f"--optimal contradicts --search {search}, which proves nothing of costs")
    if options.optimal and isinstance(heuristic, str) and not HEURISTICS[heuristic].admissible:
        raise UsageError(f"--optimal contradicts --heuristic {heuristic}, which may overestimate")


def check_limits(options: Options) -> None:
    for name in ("time_limit", "memory_limit"):
        value = getattr(options, name)
        if value is not None and not (isinstance(value, (int, float)) and value > 0):
            raise UsageError(f"--{name.replace('_', '-')} must be above 0, and not {value!r}")
