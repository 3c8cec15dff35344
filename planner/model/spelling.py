"""Which known name an unknown one was meant to be."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from heapq import nsmallest
from string import digits

MAX_LETTERS = 100  # Comparing two names takes quadratic time.
LEAST_LIKENESS = 0.7  # Less would suggest a name for more slips, and more often a wrong one.
MAX_COMPARED = 200  # So many names get the slow comparison. Fewer might miss the one meant.


def closest(name: str, known: Iterable[str]) -> str | None:
    """The known name that this one is most likely a slip for."""
    if len(name) > MAX_LETTERS:
        return None
    letters = set(name)
    likely = nsmallest(
        MAX_COMPARED, known, key=lambda other: len(letters ^ set(other[:MAX_LETTERS]))
    )
    scored = [(_likeness(name, other), other) for other in likely]
    score, best = max(scored, key=lambda pair: pair[0], default=(0, None))
    return best if score >= LEAST_LIKENESS else None


def _likeness(name: str, other: str) -> float:
    name, other = (text.lstrip("?:").replace("_", "-")[:MAX_LETTERS] for text in (name, other))
    ratio = SequenceMatcher(None, name, other).ratio()
    # One slip is a large share of a short name.
    if one_slip_apart(name, other) and max(len(name), len(other)) > 1:
        return LEAST_LIKENESS + 0.3 * ratio
    return ratio


def one_slip_apart(first: str, second: str) -> bool:
    """A letter added, dropped or changed, or two neighbours swapped."""
    shared = next(
        (i for i, (x, y) in enumerate(zip(first, second, strict=False)) if x != y),
        min(len(first), len(second)),
    )
    a, b = first[shared:], second[shared:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def misspelt_as(used: str, unused: Iterable[str]) -> str | None:
    """The name, declared but never used, that was probably meant to be this one.

    Names that differ only in the value of a digit are siblings, not spellings of one name.
    """
    stem = used.rstrip(digits)
    others = [name for name in unused if len(name) != len(used) or name.rstrip(digits) != stem]
    return closest(used, others) or next((n for n in others if one_slip_apart(used, n)), None)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    meant = closest(name, known)
    return f"; did you mean '{meant}'?" if meant else ""
