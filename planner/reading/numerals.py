"""Exact numbers from their numerals."""

from __future__ import annotations

from planner.model.errors import unsupported
from planner.model.formulas import Number, quotient, simplest
from planner.reading.limits import MAX_DIGITS
from planner.reading.tree import Tree


def number(tree: Tree, node: int) -> Number | None:
    """The value of a word such as `3`, `-0.25` or `1e-3`. Any other node gives None."""
    word = tree.words[node]
    mantissa, marked, exponent = word.partition("e")
    whole, _, decimals = _unsigned(mantissa).partition(".")
    if not (word.isascii() and (whole + decimals).isdigit()):
        return None
    if marked and not _unsigned(exponent).isdigit():
        return None
    if len(word) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
        message = f"this number has more digits than the limit of {MAX_DIGITS}"
        raise unsupported(message, tree.place(node))
    if not marked and not decimals.strip("0"):
        return -int(whole or 0) if word[0] == "-" else int(whole or 0)
    from fractions import Fraction

    return simplest(Fraction(word))


def fraction(tree: Tree, node: int) -> Number | None:
    """The value of `(/ 1 3)`, as a number that has no decimal is written. Else None."""
    if tree.words[node + 1] != "/":
        return None
    match [number(tree, operand) for operand in tree.operands(node)]:
        case [numerator, denominator] if numerator is not None and denominator:
            return quotient(numerator, denominator)
    return None


def _unsigned(text: str) -> str:
    return text[1:] if text[:1] in ("+", "-") else text
