"""Near names, and phrases that several messages share."""

from __future__ import annotations

import os
from difflib import SequenceMatcher
from heapq import nsmallest
from string import digits

from planner.model.formulas import parenthesised
from planner.reading.tree import OPEN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from planner.model.task import Action, Signature
    from planner.reading.tree import Tree

MAX_COMPARED = 200  # Names that get the full, slow comparison with an unknown one.


def closest(name: str, known: Iterable[str]) -> str | None:
    """The known name that this one is most likely a slip for."""
    if len(name) > 100:
        return None
    letters = set(name)
    likely = nsmallest(MAX_COMPARED, known, key=lambda other: len(letters ^ set(other[:100])))
    scored = [(_likeness(name, other), other) for other in likely]
    score, best = max(scored, key=lambda pair: pair[0], default=(0, None))
    return best if score >= 0.7 else None


def _likeness(name: str, other: str) -> float:
    name, other = (text.lstrip("?:").replace("_", "-")[:100] for text in (name, other))
    ratio = SequenceMatcher(None, name, other).ratio()
    # One slip is a large share of a short name.
    if one_slip_apart(name, other) and max(len(name), len(other)) > 1:
        return 0.7 + 0.3 * ratio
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


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def declaration(signature: Signature | Action) -> str:
    parameters = (p.name if p.types == ("object",) else p for p in signature.parameters)
    return parenthesised(signature.name, *parameters)


def unreadable(name: str, error: OSError | ValueError) -> str:
    message = f"cannot read '{name}': {getattr(error, 'strerror', None) or error}"
    if isinstance(error, FileNotFoundError):
        folder, file = os.path.split(name)
        try:
            meant = closest(file, sorted(os.listdir(folder or ".")))
        except OSError:
            meant = None
        if meant and meant != file:
            message += f"; did you mean '{os.path.join(folder, meant)}'?"
    return message


def wrong_form(tree: Tree, node: int, count: int, form: str) -> tuple[int, str]:
    """The node to blame and the message, for a keyword with the wrong number of operands."""
    head, operands = tree.head(node), tree.operands(node)
    words = [operand for operand in operands if tree.words[operand] is not OPEN]
    message = f"'{head}' takes {counted(count, 'part')}, but has {len(operands)}: write {form}"
    if words and len(operands) > count:
        return words[0], f"{message}, with each part in its own parentheses"
    if len(operands) > count and head in ("not", "when", "forall", "exists", "imply"):
        advice = "one 'not' for each" if head == "not" else "(and ...) around several"
        return operands[count], f"{message}, with {advice}"
    return node + 1, message
