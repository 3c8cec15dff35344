"""Characters that belong to prose or to other languages.

Each is named, and then replaced by what was meant in text of the same length, so that reading can
go on and every offset stays true.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable

from planner.model.errors import Diagnostic, mistake, more_like_it
from planner.model.places import Place, Source
from planner.reading.grammar import ACTION_FIELDS, SECTIONS
from planner.reading.scope import Scope
from planner.reading.tree import Tree


def blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


_START = r"(?<![^\s()])"  # It matches at the start of a word.
_KEYWORD = "|".join(
    word[1:] for word in (*SECTIONS["domain"], *SECTIONS["problem"], *ACTION_FIELDS)
)
# A pattern, the message for a match, and the text to read in its place.
_RULES: list[tuple[str, str, Callable[[str], str]]] = [
    (
        rf"{_START}(?:/\*(?s:.*?)(?:\*/|\Z)|(?://|%|#(?!t\b)|--\s).*)",
        "a comment in PDDL starts with ';'",
        blank,
    ),
    (r"[\u2010-\u2015\u2212]", "'{}' is a typographic dash: write a plain '-'", lambda _: "-"),
    (
        r"[\u2018-\u201f\u00ab\u00bb]",
        "{} is a typographic quote: names in PDDL take no quotes",
        blank,
    ),
    (
        rf"""{_START}["'`][^\s()]*""",
        "names in PDDL take no quotes, but found {}",
        lambda text: re.sub("[\"'`]", " ", text),
    ),
    (
        r"[\uff08\uff09\uff1a\uff1f]",
        "'{}' is a full-width character: write the plain one",
        lambda text: chr(ord(text) - 0xFEE0),
    ),
    (r"\uff1b.*", "this is a full-width semicolon: a comment starts with a plain ';'", blank),
    (
        r"(?<= )\d++,\d++(?=\))",
        "a decimal has a point, unlike '{}'",
        lambda text: text.replace(",", "."),
    ),
    (r"\u037e", "this is a Greek question mark: a comment starts with a plain ';'", blank),
    (r",", "PDDL separates with spaces, not commas", blank),
    (
        rf"{_START}[\[{{][^\[\]{{}}\n]*+[\]}}]",
        "PDDL groups with '(' and ')' only",
        lambda text: f"({text[1:-1]})",
    ),
    (
        rf"{_START}(?:\.\.\.|\u2026)(?![^\s()])",
        "'{}' stands for text that is missing: write it out",
        blank,
    ),
    (
        rf"{_START}:?(?:{_KEYWORD}):(?![^\s(])",
        "a keyword has one colon, in front, unlike '{}'",
        lambda text: f":{text.strip(':')}".ljust(len(text)),
    ),
    (
        rf"{_START}:[ \t]+(?:{_KEYWORD})\b",
        "a keyword has no space after its colon",
        lambda text: f":{text[1:].strip()}".rjust(len(text)),
    ),
    (
        r"(?<=\w):(?=[ \t]+\w)|(?<= ):(?=[ \t]+\w)",
        "a type follows ' - ', not a colon",
        lambda _: "-",
    ),
    (
        r"\ufffd+",
        "a letter was lost here, when the text was read in the wrong encoding",
        lambda text: "_" * len(text),
    ),
    (
        r"[\x00-\x08\x0e-\x19\x1b-\x1f\x7f\u00ad\u202a-\u202e\u2060-\u2069]+",
        "there is an invisible control character here",
        blank,
    ),
]
_ANY_RULE = re.compile("|".join([";.*", *(f"({rule[0]})" for rule in _RULES)]), re.IGNORECASE)
_OTHER_FORMATS = {
    "%PDF": "a PDF file",
    "\x1b[": "terminal output with colour codes",
    "PK\x03\x04": "a Word document or an archive",
    "{\\rtf": "rich text",
    "<!doctype": "a web page",
    "<html": "a web page",
    "version https://git-lfs": "a Git LFS pointer",
}


def mend_characters(scope: Scope, text: str) -> str:
    """Reports the first match of each rule, and how many more there are."""
    source = scope.tree.source
    _check_is_text(source)
    found: dict[int, list[re.Match[str]]] = {}
    tokens = Tree(Source(source.file, text)) if scope.objects or scope.actions else None

    def mend(match: re.Match[str]) -> str:
        if match.lastindex is None or (tokens and _is_in_a_name(scope, tokens, match.start())):
            return match[0]
        found.setdefault(match.lastindex - 1, []).append(match)
        return _RULES[match.lastindex - 1][2](match[0])

    text = _ANY_RULE.sub(mend, text)
    for rule, (first, *others) in found.items():
        written = first[0].partition("\n")[0]
        message = _RULES[rule][1].format(written[:60])
        scope.repaired(first.start(), len(written), message + more_like_it(len(others)))
    if escape := re.search(r"\\x[89a-f][0-9a-f]", text):
        message = f"this file is not UTF-8, so a letter is read as '{escape[0]}': save it as UTF-8"
        scope.warnings.append(Diagnostic("warning", message, Place(source, escape.start(), 4)))
    return text


def mend_tokens(scope: Scope, text: str) -> None:
    """Gives the scope's tree the tokens of this text, once it is mended."""
    mended = Tree(Source(scope.tree.source.file, mend_characters(scope, text)))
    scope.tree.replace_tokens(mended.words, mended.offsets.tolist())


def _is_in_a_name(scope: Scope, tree: Tree, offset: int) -> bool:
    """A name that the task declares is no mistake, whatever the words beside it make it seem."""
    node = bisect_right(range(len(tree.words)), offset, key=tree.offsets.__getitem__) - 1
    if node < 0 or not (tree.words[node] in scope.objects or tree.words[node] in scope.actions):
        return False
    place = tree.place(node)
    return offset < place.offset + place.length


def _check_is_text(source: Source) -> None:
    start = source.text[:200].lstrip()
    kinds = [
        kind for mark, kind in _OTHER_FORMATS.items() if start.lower().startswith(mark.lower())
    ]
    if kinds or start.count("\0") > 2:
        kind = kinds[0] if kinds else "binary, or in an encoding that has no byte order mark"
        message = f"this file is {kind}: save the PDDL as plain UTF-8 text"
        raise mistake(message, Place(source, 0))
