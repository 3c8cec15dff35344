"""Refuses options that are out of range, contradict each other or would be ignored."""

from __future__ import annotations

from planner.model.errors import UsageError
from planner.solving.bounds import INFINITY
from planner.solving.options import Options, flag
from planner.solving.tables import HEURISTICS, NO, STRATEGIES, Strategy, strategy_for

MOST_STEPS = 10**9
MOST_WEIGHT = 10**6
SWITCHES = (
    *("optimal", "anytime", "first", "admissible", "loop_free", "all", "count"),
    *("states", "trace", "open_list", "best_effort"),
)
LEAST = {"length": 0, "max_length": 0, "top": 1, "jobs": 1}
# What only some strategies take.
SPECIAL = (
    *("weight", "stages", "length", "max_length", "max_cost"),
    *("all", "count", "top", "open_list"),
)
CONTRADICTIONS = (
    ("all", "top", "one asks for every plan, and the other for a few"),
    ("count", "top", "one counts every plan, and the other lists a few"),
    *[
        ("anytime", other, "it gives ever cheaper plans, of any length, by searches of its own")
        for other in ("search", "heuristic", "length", "max_length", "all", "count", "top")
    ],
    *[
        ("first", other, "it stops at one plan, however dear")
        for other in ("optimal", "anytime", "all", "count", "top")
    ],
    *[
        ("best_effort", other, "it gives one plan, by searches of its own")
        for other in (
            "search",
            "heuristic",
            "length",
            "max_length",
            "max_cost",
            "all",
            "count",
            "top",
            "trace",
            "observer",
            "stages",
        )
    ],
    *[
        ("max_cost", other, "it asks for one plan, of any length")
        for other in ("length", "max_length", "all", "count", "top")
    ],
)


def check_options(options: Options) -> None:
    check_limits(options)
    _check_values(options)
    _check_names(options)
    values = options._asdict()
    given = {name for name, v in values.items() if v is not None and v is not False and v != ()}
    _check_contradictions(options, given)
    strategy = strategy_for(options)
    _check_strategy(options, strategy, given)
    if options.cheapest:
        _check_proof(options, strategy)


def check_limits(options: Options) -> None:
    for name in ("time_limit", "memory_limit"):
        value = getattr(options, name)
        if value is not None and not (_is_number(value) and value > 0):
            raise UsageError(f"{flag(name)} must be a number above 0, and not {value!r}")


def _is_number(value: object) -> bool:
    return (isinstance(value, float) or hasattr(value, "numerator")) and not isinstance(value, bool)


def _check_values(options: Options) -> None:
    for name in SWITCHES:
        if not isinstance(value := getattr(options, name), bool):
            raise UsageError(f"{name} must be True or False, and not {value!r}")
    for name, least in LEAST.items():
        value = getattr(options, name)
        if value is None:
            continue
        if not isinstance(value, int) or isinstance(value, bool) or value < least:
            raise UsageError(
                f"{flag(name)} must be a whole number, {least} or more, and not {value!r}"
            )
        if name.endswith("length") and value > MOST_STEPS:
            raise UsageError(f"{flag(name)} may be at most {MOST_STEPS:,}")
    weight = options.weight
    if weight is not None and not (_is_number(weight) and 0 <= weight <= MOST_WEIGHT):
        raise UsageError(f"--weight must be a number from 0 to {MOST_WEIGHT:,}, and not {weight!r}")
    most = options.max_cost
    if most is not None and not (_is_number(most) and -INFINITY < most < INFINITY):
        raise UsageError(f"--max-cost must be a number, and not {most!r}")
    for name in ("observer", "on_plan", "on_progress"):
        if (value := getattr(options, name)) is not None and not callable(value):
            raise UsageError(f"{name} must be a function, and not {value!r}")


def _check_names(options: Options) -> None:
    search, heuristic = options.search, options.heuristic
    if search is not None and not (isinstance(search, str) and search in STRATEGIES):
        raise UsageError(f"there is no search {search!r}: choose from {', '.join(STRATEGIES)}")
    if isinstance(heuristic, str):
        file, _, function = heuristic.rpartition(":")
        known = heuristic in HEURISTICS or bool(file and function.isidentifier())
    else:
        known = heuristic is None or callable(heuristic)
    if not known:
        raise UsageError(
            f"there is no heuristic {heuristic!r}: "
            f"choose from {', '.join(HEURISTICS)}, or give FILE.py:FUNCTION"
        )


def _check_contradictions(options: Options, given: set[str]) -> None:
    for one, other, reason in CONTRADICTIONS:
        if one in given and other in given:
            raise UsageError(f"{flag(one)} contradicts {flag(other)}: {reason}")
    length, most = options.length, options.max_length
    if length is not None and most is not None and length > most:
        raise UsageError(f"--length {length} contradicts --max-length {most}")
    if options.admissible and not options.has_custom_heuristic:
        raise UsageError("--admissible is for a heuristic of your own, given as FILE.py:FUNCTION")
    if options.open_list and not options.observed:
        raise UsageError("open_list needs trace or an observer to show it")
    if options.states and options.count and not options.all:
        raise UsageError("--states contradicts --count, which shows no plan: use --all")


def _check_strategy(options: Options, strategy: Strategy, given: set[str]) -> None:
    who = f"--search {options.search}" if options.search else "the search for these options"
    if options.observed and not strategy.observable:
        who = "--anytime" if options.anytime else who
        raise UsageError(f"{who} does not test states one by one, so it has no --trace")
    for name in SPECIAL:
        if name in given and name not in strategy.takes:
            takers = ", ".join([key for key, other in STRATEGIES.items() if name in other.takes])
            raise UsageError(f"{who} takes no {flag(name)}, which is for --search {takers}")
    if options.heuristic is not None and not strategy.heuristic:
        raise UsageError(f"{who} takes no --heuristic")
    if options.search == "subgoals" and options.has_custom_heuristic:
        raise UsageError(f"{who} needs an estimate for each stage, and yours is for the whole goal")
    enumerates = "all" in strategy.takes
    if options.loop_free and not enumerates and (options.top or options.length is not None):
        asked = "--top" if options.top else "--length"
        raise UsageError(
            f"{who} keeps one path to each state, so it cannot take {asked} with --loop-free: "
            "use --search idastar"
        )
    if options.top and options.search == "idastar" and not (options.loop_free or options.bounded):
        raise UsageError(f"{who} lists only loop-free plans: add --loop-free, or use astar")


def _check_proof(options: Options, strategy: Strategy) -> None:
    asked, heuristic = "--optimal" if options.optimal else "--top", options.heuristic
    if options.search is not None and strategy.optimal == NO:
        raise UsageError(
            f"{asked} contradicts --search {options.search}, which proves nothing of costs"
        )
    if options.has_custom_heuristic:
        if not options.admissible:
            raise UsageError(f"{asked} needs --admissible: your heuristic may overestimate")
    elif isinstance(heuristic, str) and not HEURISTICS[heuristic].admissible:
        raise UsageError(f"{asked} contradicts --heuristic {heuristic}, which may overestimate")
