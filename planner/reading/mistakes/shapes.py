"""Scores how unlike PDDL a run of tokens is, by its grammar and by its indentation.

This is a lenient pushdown automaton. A state is the innermost open group, and is immutable, so
that the same one can be tried on many continuations.
"""

from __future__ import annotations

from typing import NamedTuple

from planner.reading.grammar import (
    ACTION_FIELDS,
    ASSIGNMENTS,
    COMPARISONS,
    FORMS,
    OPERATORS,
    SECTIONS,
)
from planner.reading.mistakes.keywords import UNSUPPORTED_SECTIONS

SECTION_KEYWORDS = {*SECTIONS["domain"], *SECTIONS["problem"], *UNSUPPORTED_SECTIONS}
FAULT = 10  # The penalty for a fault of grammar. A fault of indentation costs 1 to 3.

_NUMERIC = COMPARISONS | OPERATORS | ASSIGNMENTS
_FORMULA_SECTIONS = {":init", ":goal", ":derived", ":predicates"}
_HOLD_GROUPS = {"and", "or", "define", *_FORMULA_SECTIONS, *FORMS} - _NUMERIC
_HOLD_BOTH = {":action", ":functions", ":metric", *_NUMERIC}
_COUNTS = {head: form[0] for head, form in FORMS.items()} | {
    ":goal": 1,
    ":derived": 2,
    ":metric": 2,
    "/": 2,
    "domain": 1,
    "problem": 1,
    ":domain": 1,
}


class Token(NamedTuple):
    word: str
    offset: int
    column: int = 0
    indent: int = -1  # Of its line. A token starts its line if this is its column.


class Group(NamedTuple):
    opener: Token
    parent: Group | None = None
    head: str = ""  # The empty string until it is read, and "?" in a list of variables.
    size: int = 0  # The number of operands.
    last: str = ""  # The last operand, or the parenthesis that opened it.
    column: int = -1  # Where its operands line up.


OUTSIDE = Group(Token("", 0), None, "outside")


def advance(group: Group, token: Token) -> tuple[Group, int]:
    """The state after the token, and its penalty."""
    word = token.word
    if word == ")":
        return group.parent or group, _closing_penalty(group, token)
    if not group.head and word != "(":
        return group._replace(head=word), 0 if _may_head(group, word) else FAULT
    penalty = (0 if _may_hold(group, word) else FAULT) + _indentation_penalty(group, token)
    lists_variables = group.last == ":parameters" or (
        group.head in ("forall", "exists") and not group.size
    )
    column = token.column if group.column < 0 or token.column == token.indent else group.column
    group = Group(group.opener, group.parent, group.head or "(", group.size + 1, word, column)
    return Group(token, group, "?" if lists_variables else "") if word == "(" else group, penalty


def _may_head(group: Group, word: str) -> bool:
    parent = group.parent or OUTSIDE
    if word in ACTION_FIELDS:
        return False
    if parent.head == "outside":
        return word == "define"
    if parent.head not in _HOLD_GROUPS and parent.head not in _HOLD_BOTH:
        return word == "either"
    if parent.head == "define":
        return word in ("domain", "problem") if parent.size == 1 else word[0] == ":"
    return word[0] not in "?:" and (
        word != "-" or parent.head in _NUMERIC or parent.head == ":metric"
    )


def _may_hold(group: Group, word: str) -> bool:
    head = group.head
    if head == "outside":
        return word == "(" and not group.size
    if not head or group.size >= _COUNTS.get(head, group.size + 1) or word in SECTION_KEYWORDS:
        return False
    if head == ":action":
        if word == "(":
            return group.last.startswith(":")
        return not group.size or (word[0] == ":" and not group.last.startswith(":"))
    if word in ACTION_FIELDS:
        return False
    if word == "(":
        return head in _HOLD_GROUPS or head in _HOLD_BOTH or group.last == "-"
    if head == "?" or (group.parent or group).head in (":predicates", ":functions"):
        return word[0] in "?-" or group.last == "-"
    if head == ":functions":
        return word[0] == "-" or group.last == "-"
    if head in ASSIGNMENTS or head in OPERATORS:
        return word[0] != "?"
    return head not in _HOLD_GROUPS


def _closing_penalty(group: Group, token: Token) -> int:
    incomplete = group.size < _COUNTS.get(group.head, 0) or (
        group.last == "-" or group.last in ACTION_FIELDS
    )
    empty = not group.head and (group.parent or group).head != ":action"
    penalty = FAULT if group.parent is None or incomplete or empty else 0
    if token.column == token.indent:
        # A parenthesis on a line of its own that lines up with its partner is surely meant.
        penalty += -1 if token.column in (group.opener.column, group.opener.indent) else 1
    return penalty


def _indentation_penalty(group: Group, token: Token) -> int:
    if token.column != token.indent or token.column == group.column or group.head == "define":
        return 0
    if token.word[0].isalpha() and not group.head.startswith(":"):
        return 3  # A name that starts a line more likely lacks its `(` than continues an atom.
    return 2 if token.column <= group.opener.indent else int(group.column >= 0)
