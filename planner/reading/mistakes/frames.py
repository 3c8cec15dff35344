"""Files that are not one clean `(define (kind name) ...)`."""

import re

from planner.model.errors import InputError
from planner.model.spelling import closest
from planner.reading.grammar import SECTIONS
from planner.reading.mistakes.characters import blank, mend_tokens
from planner.reading.mistakes.keywords import refuse_keywords
from planner.reading.mistakes.parentheses import mend_parentheses
from planner.reading.scope import Scope
from planner.reading.tree import OPEN

# Comments, invisible spaces, and a line that old files open with.
_IGNORED = re.compile(r";.*|[\x1a\u200b-\u200f\ufeff]|\(in-package\b[^()]*\)", re.IGNORECASE)
_FENCE = re.compile(r"^[ \t]*+(?:```|~~~).*|```[ \t]*+$", re.MULTILINE)
_DEFINE = re.compile(r"(?:\([ \t]*+){0,3}\bdefine[\s()]++(domain|problem)\b", re.IGNORECASE)
_PROSE_AFTER = re.compile(r"\)\s*\n([^\s():][^()]*+)\Z")


def mend_file(scope: Scope, kind: str) -> tuple[Scope, int]:
    """Notes what is wrong and mends the tree, or raises `InputError` if there is no going on."""
    tree = scope.tree
    text = _IGNORED.sub(lambda match: blank(match[0]), tree.source.text)
    mend_tokens(scope, _cut_out(scope, text, kind))
    if not tree.words:
        scope.repaired(0, 1, f"this file holds no PDDL: expected (define ({kind} NAME) ...)")
        raise InputError(*scope.repairs)
    refuse_keywords(scope)
    if any(word in SECTIONS[kind] or word == "define" for word in tree.words):
        mend_parentheses(scope)
    if tree.balanced and _check_header(scope, kind):
        return scope, 0
    if not scope.repairs and not scope.errors:
        scope.expected(0, f"(define ({kind} NAME) ...)")
    raise InputError(*scope.repairs, *scope.errors)


def _cut_out(scope: Scope, text: str, kind: str) -> str:
    """Blanks all but the definition."""
    defines = list(_DEFINE.finditer(text))
    if not defines:
        return text
    define = next((match for match in defines if match[1].lower() == kind), None)
    if define is None:
        scope.repaired(defines[0].start(1), len(defines[0][1]), _swapped(kind))
        raise InputError(*scope.repairs)
    fences = list(_FENCE.finditer(text))
    start = define.start()
    while text[:start].rstrip().endswith("(") and define.start() - start < 20:
        start = len(text[:start].rstrip()) - 1
    stop = min(
        (m.start() for m in defines + fences if m.start() > define.start()), default=len(text)
    )
    prose = _PROSE_AFTER.search(text, max(start, text.rfind(")", start, stop)), stop)
    stop = prose.start(1) if prose else stop
    before = re.search(r"\S.*", text[:start])
    if fences:
        message = "this is a Markdown code fence: keep only the PDDL that is inside it"
        scope.repaired(fences[0].start(), len(fences[0][0]), message)
    elif len(defines) > 1:
        message = "this is a second 'define': a domain and a problem each need their own file"
        scope.repaired(defines[1].start(), len(defines[1][0]), message)
    elif before or prose:
        offset = before.start() if before else stop
        message = "this text is outside (define ...): remove it, or make it a comment with ';'"
        scope.repaired(offset, text.index("\n", offset) - offset, message)
    return blank(text[:start]) + text[start:stop] + blank(text[stop:])


def _swapped(kind: str) -> str:
    other = "problem" if kind == "domain" else "domain"
    return (
        f"this is a {other} file, given where the {kind} belongs: are the files swapped? "
        "The domain comes first, then the problem"
    )


def _check_header(scope: Scope, kind: str) -> bool:
    """Whether what follows the header can be read as sections."""
    tree = scope.tree
    roots, parts = tree.roots(), tree.operands(0)
    if tree.head(0) != "define":
        if closest(tree.head(0), ["define"]) is None:
            return False
        scope.expected(1, "'define'")
    if not parts or tree.words[parts[0]] is not OPEN or tree.head(parts[0])[0] in "():":
        scope.expected(parts[0] if parts else 0, f"({kind} NAME) after 'define'")
        return False
    if tree.head(parts[0]) != kind:
        scope.expected(parts[0] + 1, f"'{kind}'")
        return closest(tree.head(parts[0]), ["domain", "problem"]) == kind
    if len(roots) > 1 and not scope.guessed:
        scope.error(roots[1], f"{tree.shown(roots[1])} comes after the end of the {kind}")
    return True
