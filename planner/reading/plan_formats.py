"""Plans as other planners print them and as people type them.

    0.000: (go a b) [1.000]      step 0: GO A B      1. go(a, b)      go a b (1)

Time stamps give the order of the steps. A duration or a cost after a step is skipped. Names may
have brackets, colons and digits, so nothing is skipped that touches the end of a word.
"""

from __future__ import annotations

import re

from planner.model.places import Source
from planner.reading.limits import MAX_MESSAGES
from planner.reading.mistakes.characters import blank, mend_characters
from planner.reading.scope import Scope
from planner.reading.tree import CLOSE, OPEN, Tree

_GAP = r"[^\S\n]"
_NUMBER = r"\d{1,30}(?:\.\d{0,30})?"
# All that is not part of a step.
_DECORATION = re.compile(
    rf"""
      ;.*
    | ^{_GAP}*+(?:```\w*|(?:sequential|found\ )?plan:){_GAP}*$
    | ^{_GAP}*+(?:step{_GAP}*+)?(?:(?P<time>{_NUMBER}){_GAP}*+:
        | \d++[.)](?!\d) | \d++(?={_GAP}++\((?!{_NUMBER}\))))
    | ^{_GAP}*+[-*•](?=\s)
    | (?<![^\s)])(?:\[(?:d:)?{_NUMBER}(?:;\ ?c:{_NUMBER})?\] | \((?P<cost>{_NUMBER})\)(?={_GAP}*+$))
    | ,
    """,
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_STEP = re.compile(r"\([^()]*+\)|[^\s()]++\([^()\n]*+\)|[^\s()][^()\n]*+(?=\n)|(?P<fault>\S.*)")


def standardise(scope: Scope, text: str) -> None:
    """Leaves in the scope's tree one group for each step of the text, in order."""
    source = scope.tree.source
    times = [(0, 0.0)]

    def strip(match: re.Match[str]) -> str:
        if match["cost"] in scope.actions:
            return match[0]
        if match["time"]:
            times.append((match.start(), float(match["time"])))
        return blank(match[0])

    text = mend_characters(scope, _DECORATION.sub(strip, text))
    tokens = Tree(Source(source.file, text.translate(str.maketrans("()", "  "))))
    steps: list[tuple[float, list[tuple[str, int]]]] = []
    token = stamp = 0
    for match in _STEP.finditer(text):
        start, end = match.start(), match.start() + len(match[0].rstrip())
        while stamp + 1 < len(times) and times[stamp + 1][0] <= start:
            stamp += 1
        step = []
        while token < len(tokens.words) and tokens.offsets[token] < end:
            step.append((tokens.words[token], tokens.offsets[token]))
            token += 1
        if not match["fault"]:
            steps.append((times[stamp][1], [(OPEN, start), *step, (CLOSE, end - 1)]))
        elif len(scope.repairs) <= MAX_MESSAGES:
            scope.repaired(start, end - start, _fault(match[0]))
    steps.sort(key=lambda step: step[0])
    ordered = [token for _, step in steps for token in step]
    scope.tree.replace_tokens([word for word, _ in ordered], [offset for _, offset in ordered])


def _fault(text: str) -> str:
    if text.count("(") > text.count(")"):
        return "this step lacks its ')'"
    if text.count("(") < text.count(")"):
        return "this ')' has no '('"
    return "expected a step, as (action object ...), or a comment after ';'"
