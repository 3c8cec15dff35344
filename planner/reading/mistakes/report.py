"""Gathers the mistakes of a run: each cause once, in the order of the text."""

from __future__ import annotations

from planner.model.errors import Diagnostic
from planner.reading.limits import MAX_MESSAGES
from planner.reading.mistakes.misuses import Judge, signatures
from planner.reading.mistakes.usage import Usage
from planner.reading.scope import ANY, Misuse, Scope
from planner.reading.tree import CLOSE, OPEN


def diagnostics(*scopes: Scope) -> list[Diagnostic]:
    """Raises `UnsupportedError` if a misuse turns out to be a feature that is not solved."""
    causes: dict[object, list[tuple[Scope, Misuse]]] = {}
    doubted = _words_beside_errors(scopes)
    for scope in scopes:
        for misuse in scope.misuses:
            if not _follows_from_another(scope, misuse, doubted):
                causes.setdefault(_cause(scope, misuse), []).append((scope, misuse))
    usage = Usage(scopes)
    found = [error for scope in scopes for error in scope.errors]
    for uses in list(causes.values())[: MAX_MESSAGES + 1]:
        found.append(Judge(*uses[0], len(uses) - 1, usage).diagnostic())
    # An error where parentheses were mended means that the guess was wrong, and so may all else be.
    if any(_in_guess(scope, error) for scope in scopes for error in found):
        found = []
    else:
        # A warning may be the cause, as when the problem is for another domain.
        found += [warning for scope in scopes for warning in scope.warnings]

    def order(error: Diagnostic) -> tuple[bool, int]:
        place = error.place
        return (place.source is not scopes[0].tree.source, place.offset) if place else (True, 0)

    repairs = [repair for scope in scopes for repair in scope.repairs]
    errors = sorted(dict.fromkeys((e, order(e)) for e in repairs + found), key=lambda pair: pair[1])
    listed = [error for error, _ in errors[:MAX_MESSAGES]]
    if len(errors) > MAX_MESSAGES:
        listed.append(
            Diagnostic("error", f"stopped after {MAX_MESSAGES} mistakes", listed[-1].place)
        )
    return listed


def _in_guess(scope: Scope, error: Diagnostic) -> bool:
    place = error.place
    if place is None or place.source is not scope.tree.source:
        return False
    return any(place.offset in stretch for stretch in scope.guessed)


def _words_beside_errors(scopes: tuple[Scope, ...]) -> set[str]:
    """A malformed line may have failed to declare any of its words, or declared it wrongly."""
    lines = [
        error.place.line_text[:2000] for scope in scopes for error in scope.errors if error.place
    ]
    return set(" ".join(lines).lower().replace("(", " ").replace(")", " ").split())


def _follows_from_another(scope: Scope, misuse: Misuse, doubted: set[str]) -> bool:
    node, kind, _, section = misuse
    tree = scope.tree
    name = tree.head(node) or tree.words[node]
    if name in doubted and (name[0] != "?" or _has_error(scope, section)):
        return True
    if kind == "function" and name in ("true", "false") and tree.words[node - 1] is CLOSE:
        return any(
            other[1] == kind and tree.ends[other[0]] == node
            for other in scope.misuses[:MAX_MESSAGES]
        )
    # In `on(a b)`, the group is no atom of its own.
    if kind == "predicate" and tree.words[node] is OPEN and node > 1:
        return tree.words[node - 1] in scope.predicates and tree.words[node - 2] is not OPEN
    return False


def _has_error(scope: Scope, section: int) -> bool:
    whole = scope.tree.place(section)
    return any(0 <= e.place.offset - whole.offset < whole.length for e in scope.errors if e.place)


def _cause(scope: Scope, misuse: Misuse) -> object:
    """Equal for misuses that one edit may cure, or that one message explains."""
    node, kind, variables, section = misuse
    tree = scope.tree
    word, name = tree.words[node], tree.head(node)
    if word is not OPEN:
        return kind, word, section if word[0] == "?" or f"?{word}" in variables else None
    if not name[0].isalnum():
        return id(scope), node
    declared = signatures(scope, kind).get(name)
    if declared is None:
        return kind, name
    arguments = [tree.words[operand] for operand in tree.operands(node)]
    if len(arguments) != len(declared.parameters):
        return kind, name, len(arguments)
    for argument, parameter in zip(arguments, declared.parameters, strict=True):
        if scope.objects.get(argument) == ANY != parameter.types:
            return "an object with no type"
    types = [variables[a].types if a in variables else scope.objects.get(a) for a in arguments]
    return kind, name, *types
