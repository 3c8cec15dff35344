"""The command line of Fast Downward's driver, which SymK shares.

The driver takes its own options before the files, and hands whatever follows them to the search.
"""

import itertools
import math
import os
from collections.abc import Mapping

from planner.model.errors import UsageError

_COMPONENTS = ("translate", "preprocess", "search", "validate", "overall")
# Options of the driver, each with the number of values that it takes. These choose no search.
_SETTINGS = {
    **{f"--{part}-{resource}-limit": 1 for part in _COMPONENTS for resource in ("time", "memory")},
    **{"--build": 1, "--log-level": 1, "--sas-file": 1, "--portfolio-bound": 1},
    **{"--debug": 0, "--validate": 0, "--keep-sas-file": 0, "--portfolio-single-plan": 0},
}
_SEARCHES = {"--alias": 1, "--portfolio": 1}
_PORTFOLIO_ALIASES = ("fdss", "merge-and-shrink")
# The portfolios were tuned for the half hour of the competitions.
_USUAL_SECONDS = 1800
# The driver rounds each share of the time down to whole seconds, and runs nothing without one.
_FEWEST_SECONDS = 2
_MOST_SECONDS = 10**9  # It becomes a limit of the operating system, which cannot be infinite.


def split_settings(words: list[str]) -> tuple[list[str], list[str]]:
    """The driver's limits and the like, which go with any search, and the other words."""
    return _split(words, _SETTINGS)


def arranged(words: list[str], seconds: float | None) -> tuple[list[str], list[str]]:
    """What goes before the files, and what after. A portfolio gets the time limit that it needs."""
    before, after = _split(words, _SETTINGS | _SEARCHES)
    given = dict(itertools.pairwise(before))
    alias = given.get("--alias", "")
    portfolio = "--portfolio" in given or any(name in alias for name in _PORTFOLIO_ALIASES)
    if portfolio and given.keys().isdisjoint(["--search-time-limit", "--overall-time-limit"]):
        limit = min(seconds or _USUAL_SECONDS, _MOST_SECONDS)
        before += ["--search-time-limit", str(max(_FEWEST_SECONDS, math.ceil(limit)))]
    return before, after


def changes_translation(words: list[str]) -> bool:
    """Options such as `--relaxed` make the search solve another task, and so may another build."""
    names = {word.partition("=")[0] for word in words}
    return not names.isdisjoint(["--translate-options", "--preprocess-options", "--build"])


def _split(words: list[str], wanted: Mapping[str, int]) -> tuple[list[str], list[str]]:
    """The `wanted` options, each followed by its value, and the other words."""
    taken: list[str] = []
    others: list[str] = []
    rest = iter(words)
    for word in rest:
        name, joined, value = word.partition("=")
        if name not in wanted:
            others.append(word)
        elif not wanted[name]:
            taken.append(word)
        elif value := value if joined else next(rest, ""):
            # A run has a folder of its own, so a file needs its full path.
            taken += [name, os.path.abspath(value) if name == "--portfolio" else value]
        else:
            raise UsageError(f"Fast Downward's option {name} needs a value")
    return taken, others
