"""Reads a formula whose variables may be free."""

from __future__ import annotations

from planner.model.errors import Diagnostic, InputError
from planner.model.formulas import Parameter
from planner.model.places import Place
from planner.reading.formulas import condition
from planner.reading.scope import ANY
from planner.reading.tasks import raise_mistakes, scope_within
from planner.reading.tree import OPEN, Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.model.formulas import Condition
    from planner.model.places import Source
    from planner.model.task import Task
    from planner.reading.scope import Scope, Types


def read_formula(source: Source, task: Task) -> tuple[Condition, tuple[Parameter, ...]]:
    """The condition and its free variables, each typed by the positions in which it stands."""
    scope = scope_within(Tree(source), task)
    tree = scope.tree
    if tree.suspect:
        from planner.reading.mistakes.characters import mend_tokens

        mend_tokens(scope, source.text)
    if not tree.balanced or len(tree.roots()) != 1 or tree.words[0] is not OPEN:
        place = Place(source, 0, len(source.text) - 1)
        raise InputError(*scope.repairs or [Diagnostic("error", _not_one_formula(tree), place)])
    formula = condition(scope, 0)
    free: dict[str, Parameter] = {}
    misuses, scope.misuses = scope.misuses, []
    for misuse in misuses:
        node, name = misuse[0], tree.words[misuse[0]]
        if misuse[1] != "term" or name[0] != "?":
            scope.misuses.append(misuse)
            continue
        types = _wanted_types(scope, node)
        first = free.setdefault(name, Parameter(name, types, tree.place(node)))
        if all(scope.fits((narrower,), first.types, False) for narrower in types):
            free[name] = first.replace(types=types)
    raise_mistakes(scope)
    return formula, tuple(free.values())


def _wanted_types(scope: Scope, node: int) -> Types:
    words = scope.tree.words
    start = node
    while words[start] is not OPEN:
        start -= 1
    declared = scope.predicates.get(words[start + 1]) or scope.functions.get(words[start + 1])
    return declared.parameters[node - start - 2].types if declared else ANY


def _not_one_formula(tree: Tree) -> str:
    missing = tree.words.count("(") - tree.words.count(")")
    if missing:
        return (
            f"the formula has {missing} more '(' than ')'"
            if missing > 0
            else f"the formula has {-missing} more ')' than '('"
        )
    if tree.balanced and tree.words and tree.words[0] is OPEN:
        return "expected one formula: put them all inside one (and ...)"
    return "expected a formula in parentheses, such as (predicate object ?variable)"
