"""The expressions of unified-planning as our terms, conditions and numeric expressions.

PDDL has no terms but objects and variables, so two things are spelt out. A fluent whose value is
an object becomes a predicate with that value as its last argument. A truth value or an integer
that is used as an argument becomes an object.
"""

from __future__ import annotations

import functools
import itertools
import re
import sys
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from unified_planning.model import FNode, Type

from planner.model import formulas as pddl
from planner.model.errors import unsupported
from planner.model.formulas import Number

INTEGER_VALUE = "integer-value"  # The function from an integer's object to its number.
OBJECT_RANK = "object-rank"  # The function from an object to its position in the problem.
_RESERVED = ("object", "number", "total-cost", "total-time", INTEGER_VALUE, OBJECT_RANK)
_MAX_INTEGERS = 100_000  # Each value of a parameter becomes an object, which takes memory.
# A decimal fills nearly all 53 bits of a float. A shorter fraction, such as 1/2**30, is deliberate.
_FEWEST_FLOAT_BITS = 32
_OPERATORS = {"PLUS": "+", "MINUS": "-", "TIMES": "*", "DIV": "/"}
COMPARISONS = {"LE": "<=", "LT": "<", "EQUALS": "="}


class Vocabulary:
    """Our names for the caller's things, whose own may be any text and differ only in case.

    It also gives our numbers for the caller's. With `decimals`, floats are taken as written.
    """

    def __init__(self, decimals: bool) -> None:
        self._decimals = decimals
        self.met_floats = False
        self.things: dict[str, Any] = {}
        self.value_types: dict[str, list[str]] = {}  # The objects of each type that we made up.
        self._names: dict[tuple[type, Any], str] = {}
        self._numbers = itertools.count(1)

    def name(self, thing: Any) -> str:
        """For a user type, an object, a fluent, an action, a truth value or an integer."""
        text = getattr(thing, "name", thing)
        key = (type(thing), text)
        if key not in self._names:
            name = stem = re.sub(r"[^\w-]", "_", str(text).lower())
            while name in self.things or name in _RESERVED or not name[:1].isalpha():
                name = f"{stem if stem[:1].isalpha() else 'n' + stem}-{next(self._numbers)}"
            self._names[key] = name
            self.things[name] = thing
        return self._names[key]

    def number(self, stored: Number) -> Number:
        number = _as_written(stored) if self._decimals else stored
        self.met_floats |= number != stored
        return pddl.simplest(number)

    def type_name(self, kind: Type) -> str:
        if kind.is_user_type():
            return self.name(kind)
        name = self.name(str(kind))
        if name not in self.value_types:
            self.value_types[name] = list(map(self.name, _values_of(kind)))
        return name

    def variable(self, name: str, kind: Type) -> pddl.Parameter:
        """A variable unlike any other, so that none can hide another."""
        stem = re.sub(r"\W", "_", name.lower())
        return pddl.Parameter(f"?{stem}-{next(self._numbers)}", (self.type_name(kind),))


def _as_written(number: Number) -> Number:
    """unified-planning keeps a float as its binary fraction. This is the decimal that gives it."""
    digits = abs(number.numerator).bit_length()
    if number.denominator == 1 or not _FEWEST_FLOAT_BITS <= digits <= sys.float_info.mant_dig:
        return number
    return Fraction(repr(float(number))) if float(number) == number else number


def _values_of(kind: Type) -> Iterable[int]:
    if kind.is_bool_type():
        return (False, True)
    bounded = kind.is_int_type() and None not in (kind.lower_bound, kind.upper_bound)
    if not bounded or kind.upper_bound - kind.lower_bound >= _MAX_INTEGERS:
        raise unsupported(f"a parameter of type {kind} has more than {_MAX_INTEGERS} values")
    return range(kind.lower_bound, kind.upper_bound + 1)


def is_numeric(kind: Type) -> bool:
    return bool(kind.is_int_type() or kind.is_real_type())


def conjunction(parts: Iterable[pddl.Condition]) -> pddl.Condition:
    flat = [p for part in parts for p in (part.parts if isinstance(part, pddl.And) else (part,))]
    return flat[0] if len(flat) == 1 else pddl.And(tuple(flat))


def for_all(variables: Iterable[pddl.Parameter], body: pddl.Condition) -> pddl.Condition:
    bound = tuple(variables)
    return pddl.ForAll(bound, body) if bound else body


def _equivalence(left: pddl.Condition, right: pddl.Condition) -> pddl.Condition:
    return pddl.And((pddl.Imply(left, right), pddl.Imply(right, left)))


class TranslationScope:
    """Translates within some bound variables.

    A nested term, such as `place(robot)` in `clean(place(robot))`, is replaced by a new variable.
    That goes into `variables`, and the condition that fixes its value into `guards`.
    """

    def __init__(self, vocabulary: Vocabulary, bound: dict[Any, str] | None = None) -> None:
        self.vocabulary = vocabulary
        self.bound = bound or {}
        self.variables: list[pddl.Parameter] = []
        self.guards: list[pddl.Condition] = []

    def within(self, variables: Iterable[Any] = ()) -> TranslationScope:
        inner = TranslationScope(self.vocabulary, dict(self.bound))
        for variable in variables:
            inner.variables.append(self.vocabulary.variable(variable.name, variable.type))
            inner.bound[variable] = inner.variables[-1].name
        return inner

    def condition(self, node: FNode) -> pddl.Condition:
        match node.node_type.name:
            case "BOOL_CONSTANT":
                return pddl.TRUE if node.is_true() else pddl.Or()
            case "AND":
                return conjunction(map(self.condition, node.args))
            case "OR":
                return pddl.Or(tuple(map(self.condition, node.args)))
            case "NOT":
                return pddl.Not(self.condition(node.arg(0)))
            case "IMPLIES":
                return pddl.Imply(self.condition(node.arg(0)), self.condition(node.arg(1)))
            case "IFF":
                return _equivalence(*map(self.condition, node.args))
            case "EXISTS" | "FORALL":
                inner = self.within(node.variables())
                quantifier = pddl.Exists if node.is_exists() else pddl.ForAll
                return quantifier(tuple(inner.variables), inner.condition(node.arg(0)))
        inner = TranslationScope(self.vocabulary, self.bound)
        test = inner._test(node)
        if not inner.variables:
            return test
        return pddl.Exists(tuple(inner.variables), conjunction([*inner.guards, test]))

    def _test(self, node: FNode) -> pddl.Condition:
        if node.is_fluent_exp():
            return pddl.Atom(*self.application(node))
        if node.is_parameter_exp() or node.is_variable_exp():
            return pddl.Atom("=", (self.term(node, node.type), self.vocabulary.name(True)))
        if node.node_type.name not in COMPARISONS:
            raise unsupported(f"the condition {node} is not supported")
        left, right = node.args
        if is_numeric(left.type):
            operator = COMPARISONS[node.node_type.name]
            return pddl.Comparison(operator, self.expression(left), self.expression(right))
        if right.is_fluent_exp():
            left, right = right, left
        return self._has_value(left, self.term(right, right.type))

    def _has_value(self, node: FNode, term: str) -> pddl.Condition:
        if is_numeric(node.type):
            value = pddl.FunctionTerm(INTEGER_VALUE, (term,))
            return pddl.Comparison("=", value, self.expression(node))
        if node.type.is_bool_type():
            is_true = pddl.Atom("=", (term, self.vocabulary.name(True)))
            return _equivalence(is_true, self.condition(node))
        if node.is_fluent_exp():
            name, arguments = self.application(node)
            return pddl.Atom(name, (*arguments, term))
        return pddl.Atom("=", (self.term(node, node.type), term))

    def application(self, node: FNode) -> tuple[str, tuple[str, ...]]:
        """A fluent's name and arguments."""
        fluent = node.fluent()
        kinds = [parameter.type for parameter in fluent.signature]
        return self.vocabulary.name(fluent), tuple(map(self.term, node.args, kinds))

    def term(self, node: FNode, kind: Type) -> str:
        if node.is_parameter_exp():
            return self.bound[node.parameter()]
        if node.is_variable_exp():
            return self.bound[node.variable()]
        if node.is_constant():
            return self.vocabulary.name(node.constant_value())
        variable = self.vocabulary.variable("value", kind)
        self.guards.append(self._has_value(node, variable.name))
        self.variables.append(variable)
        return variable.name

    def expression(self, node: FNode) -> pddl.Expression:
        if node.is_constant():
            return pddl.Constant(self.vocabulary.number(node.constant_value()))
        if node.is_fluent_exp():
            return pddl.FunctionTerm(*self.application(node))
        if node.is_parameter_exp() or node.is_variable_exp():
            return pddl.FunctionTerm(INTEGER_VALUE, (self.term(node, node.type),))
        if node.node_type.name not in _OPERATORS:
            raise unsupported(f"the expression {node} is not supported")
        operation = functools.partial(pddl.Arithmetic, _OPERATORS[node.node_type.name])
        return functools.reduce(operation, map(self.expression, node.args))
