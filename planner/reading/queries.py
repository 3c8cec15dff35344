"""Reads a formula whose variables may be free."""

from typing import TypeVar

from planner.model.errors import Diagnostic, InputError
from planner.model.formulas import Condition, Expression
from planner.model.places import Place, Source
from planner.model.task import Task
from planner.reading import mistakes
from planner.reading.formulas import condition, expression
from planner.reading.grammar import OPERANDS
from planner.reading.scope import Scope
from planner.reading.tasks import raise_mistakes, scope_within
from planner.reading.tree import OPEN, Tree

F = TypeVar("F")


def read_formula(source: Source, task: Task) -> Condition:
    scope = _scope_of_one(source, task)
    return _checked(scope, condition(scope, 0))


def read_query(source: Source, task: Task) -> Condition | Expression:
    """A condition, or a numeric expression."""
    scope = _scope_of_one(source, task)
    head = scope.tree.head(0)
    if head not in scope.predicates and (head in scope.functions or head in OPERANDS):
        return _checked(scope, expression(scope, 0, 0))
    return _checked(scope, condition(scope, 0))


def _scope_of_one(source: Source, task: Task) -> Scope:
    scope = scope_within(Tree(source), task)
    tree = scope.tree
    if tree.suspect:
        mistakes.characters.mend_tokens(scope, source.text)
    if not tree.balanced or len(tree.roots()) != 1 or tree.words[0] is not OPEN:
        place = Place(source, 0, len(source.text) - 1)
        raise InputError(*scope.repairs or [Diagnostic("error", _not_one_formula(tree), place)])
    return scope


def _checked(scope: Scope, formula: F) -> F:
    tree = scope.tree
    # To the reader, a free variable is a term that nothing declares.
    scope.misuses = [
        use for use in scope.misuses if use[1] != "term" or tree.words[use[0]][0] != "?"
    ]
    raise_mistakes(scope)
    return formula


def _not_one_formula(tree: Tree) -> str:
    missing = tree.words.count("(") - tree.words.count(")")
    if missing > 0:
        return f"the formula has {missing} more '(' than ')'"
    if missing < 0:
        return f"the formula has {-missing} more ')' than '('"
    if tree.balanced and tree.words and tree.words[0] is OPEN:
        return "expected one formula: put them all inside one (and ...)"
    return "expected a formula in parentheses, such as (predicate object ?variable)"
