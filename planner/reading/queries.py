"""Reads a formula whose variables may be free."""

from planner.model.errors import Diagnostic, InputError
from planner.model.formulas import Condition
from planner.model.places import Place, Source
from planner.model.task import Task
from planner.reading import mistakes
from planner.reading.formulas import condition
from planner.reading.tasks import raise_mistakes, scope_within
from planner.reading.tree import OPEN, Tree


def read_formula(source: Source, task: Task) -> Condition:
    scope = scope_within(Tree(source), task)
    tree = scope.tree
    if tree.suspect:
        mistakes.characters.mend_tokens(scope, source.text)
    if not tree.balanced or len(tree.roots()) != 1 or tree.words[0] is not OPEN:
        place = Place(source, 0, len(source.text) - 1)
        raise InputError(*scope.repairs or [Diagnostic("error", _not_one_formula(tree), place)])
    formula = condition(scope, 0)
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
