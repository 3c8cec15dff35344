"""A domain as a theory of the situation calculus (Reiter 1991).

Each action has a precondition axiom. Each fluent has one successor-state axiom, which gathers the
effects of all actions on it, and so also says that nothing else changes it.
"""

from collections.abc import Iterable, Mapping

from planner.model.formulas import (
    And,
    Atom,
    Condition,
    Effect,
    Exists,
    Expression,
    ForAll,
    FunctionTerm,
    Parameter,
)
from planner.model.syntax import (
    changes_of,
    effects_in,
    subformulas,
    substituted,
    symbol,
    unused_name,
)
from planner.model.task import Action, Axiom, Domain, Signature
from planner.model.value import Value


class Case(Value):
    """For some objects for `variables`, the action done is `action`, and `condition` held.

    `change` is `add`, `delete`, or the operator of an assignment, which has a `value`.
    """

    change: str
    variables: tuple[Parameter, ...]
    action: Atom
    condition: And
    value: Expression | None = None


class SuccessorState(Value):
    """A fluent after any action: as its `cases` make it, and else as it was."""

    name: str
    parameters: tuple[Parameter, ...]
    cases: tuple[Case, ...]


class Theory(Value):
    """`actions` gives the precondition axioms, and `definitions` the derived predicates."""

    actions: tuple[Action, ...]
    predicates: tuple[SuccessorState, ...]
    functions: tuple[SuccessorState, ...]
    definitions: tuple[Axiom, ...]
    names: frozenset[str] = frozenset()  # Of the variables, and of what has no arguments.


def theory(domain: Domain) -> Theory:
    predicates = _axioms(domain, domain.predicates, Atom)
    functions = _axioms(domain, domain.functions, FunctionTerm)
    return Theory(domain.actions, predicates, functions, domain.axioms, _names(domain))


def _names(domain: Domain) -> frozenset[str]:
    declared: list[Signature | Action] = [*domain.predicates.values(), *domain.functions.values()]
    declared += domain.actions
    effects, rules = effects_in(domain), domain.axioms
    variables = [variable for one in declared for variable in one.parameters]
    variables += [variable for rule in rules for variable in rule.parameters]
    variables += [variable for effect in effects for variable in effect.variables]
    conditions = [action.precondition for action in domain.actions]
    for condition in conditions + [one.condition for one in effects] + [one.body for one in rules]:
        for part in subformulas(condition):
            variables += part.variables if isinstance(part, Exists | ForAll) else ()
    plain = [one.name for one in declared if not one.parameters]
    return frozenset([*domain.constants, *plain, *[variable.name for variable in variables]])


def _axioms(
    domain: Domain, signatures: Mapping[str, Signature], kind: type
) -> tuple[SuccessorState, ...]:
    """One for each of these symbols that an action changes."""
    heads = {name: _parameters(signature) for name, signature in signatures.items()}
    cases: dict[str, list[Case]] = {name: [] for name in heads}
    for action in domain.actions:
        for effect in action.effects:
            for change, target, value in changes_of(effect):
                if isinstance(target, kind):
                    head = heads[symbol(target)]
                    case = _case(domain, action, effect, head, change, target, value)
                    cases[symbol(target)].append(case)
    return tuple(SuccessorState(n, heads[n], tuple(cases[n])) for n in heads if cases[n])


def _parameters(signature: Signature) -> tuple[Parameter, ...]:
    """With distinct names, which a declaration need not have."""
    parameters: dict[str, Parameter] = {}
    for parameter in signature.parameters:
        name = unused_name(parameter.name, parameters)
        parameters[name] = Parameter(name, parameter.types)
    return tuple(parameters.values())


def _case(
    domain: Domain,
    action: Action,
    effect: Effect,
    head: tuple[Parameter, ...],
    change: str,
    target: Atom | FunctionTerm,
    value: Expression | None,
) -> Case:
    """One effect, said of the fluent's own parameters."""
    own = {variable.name: variable for variable in action.parameters + effect.variables}
    names: dict[str, str] = {}
    equal = []
    for parameter, term in zip(head, target.arguments, strict=True):
        # An action's arguments are of their types anyway; a `forall` may be choosier.
        choosy = term in own and own[term] in effect.variables
        choosy = choosy and not _within(domain, parameter.types, own[term].types)
        if term in own and term not in names and not choosy:
            names[term] = parameter.name
        else:
            equal.append((parameter.name, term))

    variables = []
    for name, variable in own.items():
        if name not in names:
            names[name] = unused_name(name, {*(one.name for one in head), *names.values()})
            variables.append(Parameter(names[name], variable.types))

    condition = substituted(effect.condition, names)
    parts: list[Condition] = [Atom("=", (name, names.get(term, term))) for name, term in equal]
    parts += condition.parts if isinstance(condition, And) else [condition]
    done = Atom(action.name, tuple(names[parameter.name] for parameter in action.parameters))
    value = None if value is None else substituted(value, names)
    return Case(change, tuple(variables), done, And(tuple(parts)), value)


def _within(domain: Domain, types: Iterable[str], others: tuple[str, ...]) -> bool:
    return all(not domain.types[kind].isdisjoint(others) for kind in types)
