"""Departures from the standard that published tasks rely on, and that have only one meaning."""

from collections.abc import Callable, Iterable

from planner.model.formulas import Or
from planner.model.spelling import closest
from planner.model.task import Action, Domain, Ground, Signature
from planner.reading.scope import Misuse, Scope


def excuse_habits(domain: Scope, problem: Scope, valued: Iterable[Ground]) -> None:
    """Turns these misuses into warnings. The problem has been read as far as its `:init`."""
    _excuse(domain, lambda misuse: _borrowed_object(domain, problem, misuse))
    unvalued = set(domain.functions) - {term[0] for term in valued}
    arities = {len(domain.functions[name].parameters) for name in unvalued}
    _excuse(problem, lambda misuse: _stray_value(problem, misuse, arities))


def declare_total_cost(scope: Scope, node: int) -> None:
    if not closest("total-cost", scope.functions):
        scope.warn(node, "(total-cost) is not declared in ':functions'")
        scope.functions["total-cost"] = Signature("total-cost", (), scope.tree.place(node))


def with_total_cost(problem: Scope, domain: Domain) -> Domain:
    """Problems keep their usual metric for a domain that has no costs. Every plan then costs 0.

    The warning is the one that every run gives for a `(total-cost)` that nothing increases.
    """
    if closest("total-cost", domain.functions):
        return domain
    problem.functions["total-cost"] = Signature("total-cost")
    return domain.replace(functions=dict(problem.functions))


def merged_action(scope: Scope, node: int, again: Action) -> Action:
    """Generators repeat an action for each disjunct of its precondition.

    With other parameters or effects, a step of a plan would not say which of the two it means.
    """
    first = scope.actions[again.name]
    if (first.parameters, first.effects) != (again.parameters, again.effects):
        scope.error(
            node,
            f"there is already an action named '{first.name}', with other parameters or effects: "
            "rename one, or a plan could not tell them apart",
        )
        return first
    scope.warn(
        node,
        f"the action '{first.name}' is defined again with the same effects, "
        "so it applies where either precondition holds",
    )
    if first.precondition == again.precondition:
        return first
    ways = first.precondition.parts if isinstance(first.precondition, Or) else (first.precondition,)
    return first.replace(precondition=Or((*ways, again.precondition), first.place))


def _excuse(scope: Scope, excuse: Callable[[Misuse], str | None]) -> None:
    kept, said = [], set()
    for misuse in scope.misuses:
        warning = excuse(misuse)
        if warning is None:
            kept.append(misuse)
        elif warning not in said:
            said.add(warning)
            scope.warn(misuse[0], warning)
    scope.misuses = kept


def _borrowed_object(domain: Scope, problem: Scope, misuse: Misuse) -> str | None:
    node, kind, variables, _ = misuse
    name = domain.tree.words[node]
    if kind != "term" or name not in problem.objects or f"?{name}" in variables:
        return None
    return f"'{name}' is an object of the problem: a domain should declare it in ':constants'"


def _stray_value(problem: Scope, misuse: Misuse, arities: set[int]) -> str | None:
    """`arities` are those of the functions with no values, for which this one may be meant."""
    name = problem.tree.head(misuse[0])
    if misuse[1] != "function" or not name[:1].isalpha() or not problem.tree.is_flat(misuse[0]):
        return None
    if name != "total-cost" and len(problem.tree.operands(misuse[0])) in arities:
        return None
    if name in problem.predicates or closest(name, problem.functions):
        return None
    return f"the domain declares no function '{name}', so its value is ignored"
