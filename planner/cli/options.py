"""The one table of options, and a quick match of well-formed solve commands against it.

Importing argparse and building a parser take as long as solving a small task. So `parser.py` is
built from this table only for what `match_solve` declines: help, mistakes and other commands.
"""

from __future__ import annotations

from planner.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

Arguments = dict[str, "Any"]

TIME_UNITS = {"s": 1, "m": 60, "h": 3600}
SIZE_UNITS = {"k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}
MOST_EXPONENT_DIGITS = 4


def quantity(text: str, units: dict[str, int], plain: str) -> float:
    """A positive number, which is in the unit `plain` if it names none."""
    number, unit = (text[:-1], text[-1]) if text[-1:] in units else (text, plain)
    value = float(number) * units[unit]
    if not 0 < value < float("inf"):
        raise ValueError(text)
    return value


def seconds(text: str) -> float:
    return quantity(text.lower(), TIME_UNITS, "s")


def size(text: str) -> int:
    """Bytes. A bare number counts megabytes, as it does for Fast Downward."""
    return int(quantity(text.lower().removesuffix("b").removesuffix("i"), SIZE_UNITS, "m"))


def amount(text: str) -> object:
    """Exactly the number that is written, such as 0.3 or 1/3."""
    from fractions import Fraction  # A plain solve has no need of it.

    if len(text.lower().partition("e")[2]) > MOST_EXPONENT_DIGITS:
        raise ValueError(text)
    try:
        return Fraction(text)
    except ZeroDivisionError:
        raise ValueError(text) from None


class Option(Value):
    """A switch, or with a `metavar`, an option whose value `convert` reads."""

    flag: str
    help: str
    metavar: str | None = None
    convert: Callable[[str], Any] | None = None
    repeats: bool = False

    @property
    def name(self) -> str:
        return self.flag[2:].replace("-", "_")


GROUPS = {
    "what to find": (
        Option("--optimal", "a cheapest plan, proved"),
        Option("--anytime", "better and better plans, until a limit, Ctrl-C or a proof"),
        Option("--first", "the first plan that is found, however dear"),
        Option("--best-effort", "if the whole goal cannot be had, as much of it as can"),
        Option("--always", "it must hold in every state; repeat it", "FORMULA", str, True),
        Option("--after", "start after these actions, or a file of them", "ACTIONS", str),
        Option("--max-cost", "only plans that cost at most C", "C", amount),
        Option("--length", "plans of exactly N steps", "N", int),
        Option("--max-length", "plans of at most N steps", "N", int),
        Option("--loop-free", "only plans that visit no state twice"),
        Option("--all", "every plan; with no length, every loop-free plan"),
        Option("--count", "the number of plans that --all would list"),
        Option("--top", "the K cheapest plans", "K", int),
    ),
    "how to search": (
        Option("--search", "a strategy from the list below", "NAME", str),
        Option("--heuristic", "one from the list below, or FILE.py:FUNCTION", "NAME", str),
        Option("--admissible", "your word that your heuristic never overestimates"),
        Option("--weight", "the weight of the estimate in wastar", "W", float),
        Option("--stage", "for subgoals: a goal to reach next; repeat it", "FORMULA", str, True),
        Option("--engine", "an external planner, by name or as a command template", "NAME", str),
    ),
    "limits": (
        Option("--time-limit", "wall-clock time, as in 30, 0.5 or 5m", "SECONDS", seconds),
        Option("--memory-limit", "as in 500M or 2G; by default, what is free", "SIZE", size),
        Option("--jobs", "cores to use; with 1, a run repeats exactly", "N", int),
    ),
    "output": (
        Option("--states", "show the state after each step"),
        Option("--trace", "show each state as the search tests it"),
        Option("--open-list", "trace, and show the states that wait"),
        Option("--statistics", "show counts and times, as Downward Lab reads them"),
        Option("--plan-file", "also write the plan to FILE", "FILE", str),
        Option("--html", "write a page that steps through the plan", "FILE", str),
        Option("--json", "print one JSON object instead of text"),
    ),
}
OPTIONS = {option.flag: option for group in GROUPS.values() for option in group}
COMMANDS = (
    "validate",
    "explain",
    "repair",
    "diff",
    "check",
    "query",
    "axioms",
    "graph",
    "compare",
    "examples",
)


def defaults() -> Arguments:
    return {option.name: None if option.metavar else False for option in OPTIONS.values()}


def match_solve(words: list[str]) -> Arguments | None:
    """What argparse would make of a plain solve command, or None if it takes argparse to say."""
    arguments, files = defaults(), []
    rest = iter(words)
    for word in rest:
        option = OPTIONS.get(word)
        if not word.startswith("-"):
            files.append(word)
        elif option is None or option.repeats:
            return None
        elif option.convert is None:
            arguments[option.name] = True
        elif (value := next(rest, "-")).startswith("-"):
            return None
        else:
            try:
                arguments[option.name] = option.convert(value)
            except ValueError:
                return None
    if len(files) != 2 or words[0] in COMMANDS:
        return None
    return {**arguments, "command": "solve", "domain": files[0], "problem": files[1]}
