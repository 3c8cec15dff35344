"""Keywords that the reader does not take: misspelt, misplaced, or of PDDL that is not solved."""

from planner.model.spelling import closest, did_you_mean
from planner.reading.grammar import ACTION_FIELDS, REQUIREMENTS, SECTIONS, TIMED_CONSTRAINTS
from planner.reading.scope import Scope
from planner.reading.tree import OPEN


def _by_word(meanings: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in meanings.items() for word in words.split()}


UNSUPPORTED_SECTIONS = _by_word({
    "durative actions (temporal planning)": ":durative-action",
    "processes and events (PDDL+)": ":process :event",
    "hierarchical tasks (HTN)": ":task :method :htn :tasks",
    "safety constraints (use ':constraints')": ":safety",
    "rewards (probabilistic planning)": ":goal-reward :horizon :discount",
    "sensing actions (contingent planning)": ":sensor",
    "private declarations (multi-agent planning)": ":private",
    "PDDL 1.2 axioms (use ':derived')": ":axiom",
    "PDDL 1.2 extensions": ":extends :timeless :domain-variables :situation :length",
})  # fmt: skip
UNSUPPORTED_FIELDS = _by_word({
    "durative actions (temporal planning)": ":duration",
    "sensing actions (contingent planning)": ":observe",
    "agents (multi-agent planning)": ":agent",
    "hierarchical tasks (HTN)": ":expansion :subtasks :ordered-subtasks",
    "PDDL 1.2 local variables (use ':parameters')": ":vars",
})  # fmt: skip
UNSUPPORTED_HEADS = _by_word({
    "probabilistic effects": "probabilistic",
    "non-deterministic effects and uncertain initial states": "oneof unknown",
    "constraints that speak of time": " ".join(TIMED_CONSTRAINTS),
    "numeric operators other than + - * / min max abs": "sqrt exp log sin cos tan mod pow ^",
    "durative actions and continuous change": "#t ?duration",
    "assignments of no value": "undefined",
})  # fmt: skip
# What PDDL3 allows only in some places.
MISPLACED = _by_word({
    "stands only in a goal, a precondition or a constraint, under 'and' or 'forall'": "preference",
    "stands only in the ':metric'": "is-violated",
    "stands only in (:constraints ...), and not within another constraint": "always sometime "
    "at-most-once sometime-after sometime-before",
})  # fmt: skip
# Words of other languages, by what PDDL has in their place.
FOREIGN = _by_word({
    "(not (= A B))": "!= <> /= neq not= distinct different not-equal",
    "(= A B)": "== eq equal equals",
    "(imply A B)": "=> -> implies",
    "(<= A B)": "=<",
    "(when CONDITION EFFECT) or (imply A B)": "if",
    "(and (imply A B) (imply B A))": "iff <=> <->",
    "(or (and A (not B)) (and B (not A)))": "xor",
    "(and ...)": "& &&",
    "(or ...)": "| ||",
    "(not ...)": "! ~ del delete",
    "(assign (FUNCTION ...) VALUE)": "set :=",
    "(increase (FUNCTION ...) VALUE)": "+= inc increment",
    "(decrease (FUNCTION ...) VALUE)": "-= dec decrement",
    "(and)": "true",
    "(or)": "false",
})  # fmt: skip
EXAMPLE_SECTIONS = {"domain": ":functions", "problem": ":init"}
_SYNONYMS = {
    ":preferences": ":constraints",
    ":condition": ":precondition",
    ":pre": ":precondition",
    ":params": ":parameters",
    ":postcondition": ":effect",
    ":postconditions": ":effect",
    ":initial": ":init",
    ":initial-state": ":init",
    ":goal-state": ":goal",
    ":derived-predicate": ":derived",
    ":derived-predicates": ":derived",
    ":operator": ":action",
}


def refuse_keywords(scope: Scope) -> None:
    """Such sections follow other rules, so this comes before any judging of parentheses."""
    tree = scope.tree
    for node, word in enumerate(tree.words):
        if word in UNSUPPORTED_SECTIONS and node and tree.words[node - 1] is OPEN:
            raise scope.refusal(node, UNSUPPORTED_SECTIONS[word])


def _meant(word: str, known: tuple[str, ...]) -> str | None:
    meant = _SYNONYMS.get(word) or closest(word, known)
    return meant if meant in known else None


def meant_section(scope: Scope, node: int, kind: str) -> str | None:
    """Reports a node that is no section, and returns the keyword to read it under, if any."""
    tree = scope.tree
    word = tree.head(node)
    if word in UNSUPPORTED_SECTIONS:
        raise scope.refusal(node + 1, UNSUPPORTED_SECTIONS[word])
    other = "problem" if kind == "domain" else "domain"
    if word in SECTIONS[other]:
        here = {":objects": ":constants", ":constants": ":objects"}.get(word)
        advice = f"; a {kind} has '{here}'" if here else ""
        scope.error(node + 1, f"'{word}' belongs in the {other} file{advice}")
        return here
    meant = _meant(word, SECTIONS[kind])
    if meant:
        scope.error(node + 1, f"unknown section '{word}'; did you mean '{meant}'?")
    elif word.startswith(":"):
        scope.error(node + 1, f"unknown section '{word}': a {kind} has {', '.join(SECTIONS[kind])}")
    elif not scope.errors:
        scope.expected(node, f"a section such as ({EXAMPLE_SECTIONS[kind]} ...)")
    return meant


def meant_field(scope: Scope, node: int, starting: bool) -> str | None:
    """For a part of an action that is no keyword, the keyword that it stands for.

    Within a field, a word that resembles none is returned as it is. None starts a field to skip.
    """
    word = scope.tree.words[node]
    if word in UNSUPPORTED_FIELDS:
        raise scope.refusal(node, UNSUPPORTED_FIELDS[word])
    meant = _meant(word, ACTION_FIELDS)
    if meant:
        scope.error(node, f"unknown keyword '{word}'; did you mean '{meant}'?")
    elif word == ":cost":
        scope.error(node, "an action has no ':cost': put (increase (total-cost) N) in its effect")
    elif starting or word[0] == ":":
        scope.expected(node, "':parameters', ':precondition' or ':effect'")
    else:
        return word
    return meant


def unknown_requirement(scope: Scope, node: int) -> None:
    word = scope.tree.words[node]
    if word is OPEN:
        scope.expected(node, "a requirement such as ':strips'")
    else:
        scope.warn(node, f"unknown requirement '{word}'{did_you_mean(word, REQUIREMENTS)}")
