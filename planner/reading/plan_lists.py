"""Files that may hold several plans: as `--top` and `--all` write them, and as `--json` does."""

import json
import re

from planner.model.errors import mistake
from planner.model.places import Place, Source

# The comment with which this planner, like Fast Downward, ends each plan.
_ENDING = r"(?m)^[ \t]*; *cost = .* \((?:unit|general) cost\)"
_STRING = r'"(?:[^"\\]|\\.)*+"'
_STEPS = rf'[{{,]\s*+"steps"\s*+:\s*+\[((?:\s*+{_STRING}\s*+,?)*+)\s*+\]'


def separated(source: Source) -> tuple[str, list[int]]:
    """The text that holds the steps, at their offsets in the source, and where each plan starts."""
    return _from_json(source) or (source.text, _starts(source.text))


def _starts(text: str) -> list[int]:
    """With one ending there is one plan, even if someone has added steps after it."""
    endings = [match.end() for match in re.finditer(_ENDING, text)]
    if len(endings) < 2:
        return [0]
    is_cut_short = re.search(r"(?m)^[ \t]*+[^;\s]", text[endings[-1] :])
    return [0, *(endings if is_cut_short else endings[:-1])]


def _from_json(source: Source) -> tuple[str, list[int]] | None:
    """A result with all but its steps blanked, or None if the source is not JSON."""
    if not re.match(r'\s*+\{\s*+"', source.text):
        return None
    try:
        json.loads(source.text, parse_int=str)
    except (json.JSONDecodeError, RecursionError) as error:
        place = Place(source, min(getattr(error, "pos", 0), len(source.text) - 1))
        raise mistake("this JSON is malformed or cut short", place) from None
    letters, starts = [" "] * len(source.text), []
    for plan in re.finditer(_STEPS, source.text):
        starts.append(plan.start())
        for string in re.compile(_STRING).finditer(source.text, *plan.span(1)):
            step, start = json.loads(string[0]), string.start() + 1
            letters[start : start + len(step) + 1] = f"{step}\n"
    if not starts:
        raise mistake("this JSON holds no plan", Place(source, 0))
    return "".join(letters), starts
