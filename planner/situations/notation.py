"""A theory written as the textbooks write it, in ASCII: `s` is a situation and `a` an action.

Where the domain has those names itself, with a question mark or without, ours are `sit` and `act`.
"""

from collections.abc import Iterable, Sequence

from planner.model.formulas import (
    ADDITIVE,
    NAMED_OPERATORS,
    And,
    Arithmetic,
    Atom,
    Comparison,
    Condition,
    Constant,
    Exists,
    Expression,
    ForAll,
    FunctionTerm,
    Imply,
    Not,
    Or,
    Parameter,
)
from planner.model.syntax import symbol, unused_name
from planner.model.task import Action, Axiom
from planner.situations.arithmetic import ASSIGNMENT_OPERATORS
from planner.situations.axioms import Case, SuccessorState, Theory

INDENT = "\n    "


def written(theory: Theory) -> dict[str, list[str]]:
    """The text of each axiom, under `preconditions`, `successor_states` and `definitions`."""
    notation = Notation(theory)
    return {
        "preconditions": [notation.precondition(action) for action in theory.actions],
        "successor_states": [
            *map(notation.predicate, theory.predicates),
            *map(notation.function, theory.functions),
        ],
        "definitions": [notation.definition(rule) for rule in theory.definitions],
    }


def theory_text(theory: Theory) -> str:
    titles = ("Precondition axioms", "Successor-state axioms", "Derived predicates")
    sections = zip(titles, written(theory).values(), strict=True)
    return "\n\n".join("\n\n".join([f"; {title}", *axioms]) for title, axioms in sections if axioms)


class Notation:
    def __init__(self, theory: Theory) -> None:
        self._fluents = {axiom.name for axiom in theory.predicates + theory.functions}
        self._fluents |= {rule.predicate for rule in theory.definitions}
        taken = {name.removeprefix("?") for name in theory.names}
        self._a, self._s = (
            unused_name(longer, taken) if short in taken else short
            for short, longer in (("a", "act"), ("s", "sit"))
        )

    def precondition(self, action: Action) -> str:
        head = _applied(action.name, _names(action.parameters))
        return f"Poss({head}, {self._s}) <=>{INDENT}{self.formula(action.precondition)}"

    def definition(self, rule: Axiom) -> str:
        head = _applied(rule.predicate, [*_names(rule.parameters), self._s])
        return f"{head} <={INDENT}{self.formula(rule.body)}"

    def predicate(self, axiom: SuccessorState) -> str:
        after, before = self._heads(axiom)
        ways = [self._case(case) for case in axiom.cases if case.change == "add"]
        losses = [f"not {self._case(case)}" for case in axiom.cases if case.change == "delete"]
        persists = f"{INDENT}    and ".join([before, *losses])
        ways.append(f"({persists})" if losses and ways else persists)
        return f"{after} <=>{INDENT}" + f"{INDENT}or ".join(ways)

    def function(self, axiom: SuccessorState) -> str:
        after, before = self._heads(axiom)
        lines = []
        for case in axiom.cases:
            assert case.value is not None
            value = self.formula(case.value)
            if case.change != "assign":
                value = f"{before} {ASSIGNMENT_OPERATORS[case.change]} {self._operand(case.value)}"
            lines.append(f"{value}  if {self._occurs(case)}")
        lines.append(f"{before}  otherwise")
        if _may_add_up(axiom):
            lines.append("; increases and decreases that happen together add up")
        return INDENT.join([f"{after} =", *lines])

    def formula(self, formula: Condition | Expression) -> str:
        match formula:
            case Constant():
                return str(formula)
            case Atom("=", terms):
                return " = ".join(terms)
            case Not(Atom("=", terms)):
                return " != ".join(terms)
            case Atom() | FunctionTerm():
                name = symbol(formula)
                situation = [self._s] if name in self._fluents else []
                return _applied(name, [*formula.arguments, *situation])
            case Comparison(operator, left, right):
                return f"{self.formula(left)} {operator} {self.formula(right)}"
            case Arithmetic(operator) if operator in NAMED_OPERATORS:
                return _applied(operator, [self.formula(one) for one in formula.operands])
            case Arithmetic(operator, left, right):
                return f"{self._operand(left)} {operator} {self._operand(right)}"
            case Not(part):
                text = self.formula(part)
                return f"not {text}" if isinstance(part, Atom) else f"not ({text})"
            case And(parts):
                return " and ".join(map(self._operand, parts)) or "true"
            case Or(parts):
                return " or ".join(map(self._operand, parts)) or "false"
            case Imply(premise, conclusion):
                return f"{self._operand(premise)} => {self._operand(conclusion)}"
            case Exists(variables, body) | ForAll(variables, body):
                word = "exists" if isinstance(formula, Exists) else "forall"
                return _quantified(word, variables, self.formula(body))

    def _heads(self, axiom: SuccessorState) -> tuple[str, str]:
        names, later = _names(axiom.parameters), f"do({self._a}, {self._s})"
        return _applied(axiom.name, [*names, later]), _applied(axiom.name, [*names, self._s])

    def _operand(self, formula: Condition | Expression) -> str:
        infix = isinstance(formula, Arithmetic) and formula.operator not in NAMED_OPERATORS
        compound = infix or isinstance(formula, (And, Or, Imply, Exists, ForAll))
        return f"({self.formula(formula)})" if compound else self.formula(formula)

    def _occurs(self, case: Case) -> str:
        done = f"{self._a} = {_applied(case.action.predicate, case.action.arguments)}"
        return " and ".join([done, *map(self._operand, case.condition.parts)])

    def _case(self, case: Case) -> str:
        return f"({_quantified('exists', case.variables, self._occurs(case))})"


def _may_add_up(axiom: SuccessorState) -> bool:
    """Whether one action has two additive cases, or one that it may meet in several ways."""
    cases = [case for case in axiom.cases if case.change in ADDITIVE]
    repeated = len({case.action.predicate for case in cases}) < len(cases)
    return repeated or any(set(_names(c.variables)) - set(c.action.arguments) for c in cases)


def _names(parameters: Iterable[Parameter]) -> list[str]:
    return [parameter.name for parameter in parameters]


def _applied(name: str, arguments: Sequence[str]) -> str:
    return f"{name}({', '.join(arguments)})" if arguments else name


def _quantified(word: str, variables: Sequence[Parameter], body: str) -> str:
    typed = (one.name if one.types == ("object",) else str(one) for one in variables)
    return f"{word} {', '.join(typed)}: {body}" if variables else body
