"""Domains and problems of the `pddl` package, as text for our reader.

The text is written from the objects' fields, because what the package prints can mean something
else. Going through the reader gives objects the same checks as files, and gives an external
planner something to read.
"""

from collections.abc import Iterable
from fractions import Fraction

from pddl.action import Action
from pddl.core import Domain, Problem
from pddl.logic import base, effects, functions, predicates
from pddl.logic.terms import Term, Variable

from planner.model.errors import UsageError, mistake, unsupported
from planner.model.formulas import number_text, parenthesised
from planner.model.places import Source
from planner.reading.files import text_source


class _Misfit(Exception):
    """A Python object stands where PDDL has no place for it."""

    def __init__(self, found: object, expected: str) -> None:
        super().__init__(f"expected {expected}, but found {found!r:.80}")


def source_of(definition: Domain | Problem) -> Source:
    if not isinstance(definition, Domain | Problem):
        kind = type(definition).__name__
        raise UsageError(f"expected a path, or a Domain or Problem of `pddl`, but got a {kind}")
    kind, write = ("domain", _domain) if isinstance(definition, Domain) else ("problem", _problem)
    name = f"<{kind} {definition.name}>"
    try:
        sections = "".join(f"\n  {section}" for section in write(definition) if section)
    except _Misfit as misfit:
        raise mistake(f"{name}: {misfit}") from None
    except RecursionError:
        raise unsupported(f"{name}: a formula is nested too deeply") from None
    return text_source(f"(define ({kind} {definition.name}){sections})", name)


def _domain(domain: Domain) -> list[str]:
    # Some planners overlook a type that is named only as a parent, so each is declared.
    parents = dict.fromkeys(filter(None, domain.types.values())) | domain.types
    types = [f"{name} - {above or 'object'}" for name, above in parents.items() if name != "object"]
    numbers = [f"{_signature(f)} - {kind or 'number'}" for f, kind in domain.functions.items()]
    return [
        _section(":requirements", map(str, domain.requirements)),
        _section(":types", types),
        _section(":constants", _typed(domain.constants)),
        _section(":predicates", map(_signature, domain.predicates)),
        _section(":functions", numbers),
        *sorted(map(_rule, domain.derived_predicates)),
        *sorted(map(_action, domain.actions)),
    ]


def _problem(problem: Problem) -> list[str]:
    sections = [
        parenthesised(":domain", problem.domain_name),
        _section(":objects", _typed(problem.objects)),
        _section(":init", map(_formula, problem.init)) or "(:init)",
        parenthesised(":goal", _formula(problem.goal)),
    ]
    if (metric := problem.metric) is not None:
        if not isinstance(metric, functions.Metric):
            raise _Misfit(metric, "a Metric")
        sections.append(parenthesised(":metric", metric.optimization, _formula(metric.expression)))
    return sections


def _section(keyword: str, entries: Iterable[str]) -> str:
    """The package keeps sets, which are sorted here so that every run finds the same plan."""
    lines = "".join(f"\n    {entry}" for entry in sorted(entries))
    return f"({keyword}{lines})" if lines else ""


def _action(action: Action) -> str:
    if not isinstance(action, Action):
        raise _Misfit(action, "an Action")
    # The package's parser turns `()` into an empty disjunction, which would be false.
    precondition, effect = (
        "(and)" if part is None or part == base.Or() else _formula(part)
        for part in (action.precondition, action.effect)
    )
    return (
        f"(:action {action.name}\n    :parameters {parenthesised(*_typed(action.parameters))}"
        f"\n    :precondition {precondition}\n    :effect {effect})"
    )


def _rule(rule: predicates.DerivedPredicate) -> str:
    if not isinstance(rule, predicates.DerivedPredicate):
        raise _Misfit(rule, "a DerivedPredicate")
    return parenthesised(":derived", _signature(rule.predicate), _formula(rule.condition))


def _signature(symbol: predicates.Predicate | functions.NumericFunction) -> str:
    if not isinstance(symbol, predicates.Predicate | functions.NumericFunction):
        raise _Misfit(symbol, "a Predicate or a NumericFunction")
    # Only the types of a declaration's terms matter, so the package lets constants stand there.
    terms = [Variable(t.name, t.type_tags) if isinstance(t, Term) else t for t in symbol.terms]
    return parenthesised(symbol.name, *_typed(terms))


def _typed(terms: Iterable[Term]) -> list[str]:
    """If any term has a type, each gets one: in `?x ?y - t`, the type would be that of both."""
    tagged = [(_term(term), sorted(term.type_tags)) for term in terms]
    if not any(types for _, types in tagged):
        return [name for name, _ in tagged]
    return [f"{name} - {_type(types or ['object'])}" for name, types in tagged]


def _type(names: list[str]) -> str:
    return names[0] if len(names) == 1 else parenthesised("either", *names)


def _term(term: Term) -> str:
    if not isinstance(term, Term):
        raise _Misfit(term, "a Variable or a Constant")
    return f"?{term.name}" if isinstance(term, Variable) else str(term.name)


def _variables(variables: Iterable[Variable]) -> str:
    return parenthesised(*sorted(_typed(variables)))


def _formula(node: object) -> str:
    """A condition, an effect or a numeric expression. The reader checks which may stand where."""
    match node:
        case predicates.Predicate() | functions.NumericFunction():
            return parenthesised(node.name, *map(_term, node.terms))
        case predicates.EqualTo():
            return parenthesised("=", _term(node.left), _term(node.right))
        case base.UnaryOp():
            return parenthesised(node.SYMBOL, _formula(node.argument))
        case base.BinaryOp():
            return parenthesised(node.SYMBOL, *map(_formula, node.operands))
        case base.QuantifiedCondition():
            return parenthesised(node.SYMBOL, _variables(node.variables), _formula(node.condition))
        case effects.Forall():
            return parenthesised("forall", _variables(node.variables), _formula(node.effect))
        case effects.When():
            return parenthesised("when", _formula(node.condition), _formula(node.effect))
        case functions.BinaryFunction():
            return parenthesised(node.SYMBOL.value, *map(_formula, node.operands))
        case functions.UnaryMinus():
            return parenthesised("-", _formula(node.operand))
        case functions.NumericValue():
            return _formula(node.value)
        case Term():
            return _term(node)  # The `EqualTo` of numbers is easily taken for that of objects.
    try:
        # A float prints as the shortest decimal that gives it, which is what its author wrote.
        return number_text(Fraction(str(node)))
    except (ValueError, ZeroDivisionError):
        raise _Misfit(node, "a formula or a finite number") from None
