"""Phrases that several messages share."""

import os

from planner.model.formulas import counted, parenthesised
from planner.model.spelling import closest
from planner.model.task import Action, Signature
from planner.reading.tree import OPEN, Tree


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
