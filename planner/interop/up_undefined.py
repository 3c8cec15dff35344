"""Conditions under which unified-planning can evaluate an expression.

For us, a comparison on an undefined number just fails to hold, so an `or` can hold without it,
and a `when` does not fire. The validator of unified-planning rejects the step that reads one. It
evaluates every operand of an expression, with two exceptions. It first simplifies the conditions
of an action that has parameters, which drops what the static fluents decide. And it leaves a
quantifier at the first object that settles it.
"""

from __future__ import annotations

import collections
import functools
import math
from collections.abc import Iterable, Sequence

from unified_planning.model import Effect, Fluent, FNode, Problem
from unified_planning.model.types import domain_size

from planner.interop.up_formulas import (
    COMPARISONS,
    OBJECT_RANK,
    TranslationScope,
    conjunction,
    for_all,
)
from planner.model import formulas as pddl
from planner.model.value import Value

FALSE = pddl.Or()
_CONNECTIVES = ("AND", "OR", "NOT", "IMPLIES", "IFF")


def partial_fluents(problem: Problem) -> frozenset[Fluent]:
    """Those that lack an initial value for some arguments."""
    given = collections.Counter(node.fluent() for node in problem.explicit_initial_values)
    return frozenset(
        fluent
        for fluent in problem.fluents
        if fluent not in problem.fluents_defaults
        and given[fluent] < math.prod(domain_size(problem, p.type) for p in fluent.signature)
    )


class Evaluation(Value):
    """How the validator treats the expressions in one part of a problem.

    If it `simplifies` them, it knows the `static` fluents and the action's parameters. If it
    `expands` their quantifiers beforehand, it knows the variables too, and reads every instance.
    """

    partial: frozenset[Fluent]
    object_count: int
    simplifies: bool = False
    static: frozenset[Fluent] = frozenset()
    expands: bool = False

    def demands(self, node: FNode, scope: TranslationScope) -> pddl.Condition:
        """What must hold beside a required condition, without what that condition implies."""
        if node.is_and():
            return conjunction(self.demands(part, scope) for part in node.args)
        if node.is_forall():
            inner = scope.within(node.variables())
            return _everywhere(inner.variables, self.demands(node.arg(0), inner))
        tested = node.arg(0) if node.is_not() else node
        if tested.node_type.name in COMPARISONS:
            return self.arguments_defined(tested, scope)
        return self.defined(node, scope)

    def effect_demands(self, effect: Effect, outer: TranslationScope) -> pddl.Condition:
        """What must hold for an effect to be evaluated. Its value is read only if it fires."""
        scope, plain = outer.within(effect.forall), Evaluation(self.partial, self.object_count)
        # An assignment without a result already keeps its action from applying.
        check = plain.defined if effect.value.type.is_bool_type() else plain.arguments_defined
        parts = [self.defined(effect.condition, scope)]
        if (value := check(effect.value, scope)) != pddl.TRUE:
            parts.append(pddl.Imply(scope.condition(effect.condition), value))
        if (target := plain.arguments_defined(effect.fluent, scope)) != pddl.TRUE:
            parts.append(_any([self.decided(effect.condition, False, scope), target]))
        return _everywhere(scope.variables, conjunction(parts))

    def arguments_defined(self, node: FNode, scope: TranslationScope) -> pddl.Condition:
        """The arguments of every fluent in the expression have values."""
        check = self.defined if node.is_fluent_exp() else self.arguments_defined
        return conjunction(check(part, scope) for part in node.args)

    def defined(self, node: FNode, scope: TranslationScope) -> pddl.Condition:
        """The validator reads no undefined number in the expression, and divides by no zero."""
        if node.is_exists() or node.is_forall():
            read = self._instances_defined(node, scope)
        else:
            parts = [self.defined(part, scope) for part in node.args]
            make = node.environment.expression_manager
            if node.is_fluent_exp() and node.fluent() in self.partial:
                parts.append(scope.condition(make.Equals(node, node)))
            elif node.is_div() and not (node.arg(1).is_constant() and node.arg(1).constant_value()):
                parts.append(scope.condition(make.Not(make.Equals(node.arg(1), 0))))
            read = conjunction(parts)
        if read == pddl.TRUE or node.node_type.name not in _CONNECTIVES:
            return read
        return _any([self.decided(node, True, scope), self.decided(node, False, scope), read])

    def decided(self, node: FNode, value: bool, scope: TranslationScope) -> pddl.Condition:
        """Simplifying turns the condition into the constant `value`."""
        if not self.simplifies:
            return FALSE

        def becomes(index: int, constant: bool) -> pddl.Condition:
            return self.decided(node.arg(index), constant, scope)

        match node.node_type.name:
            case "NOT":
                return becomes(0, not value)
            case "AND" | "OR":
                combine = _all if node.is_and() == value else _any
                return combine(becomes(index, value) for index in range(len(node.args)))
            case "IMPLIES":
                return (_any if value else _all)([becomes(0, not value), becomes(1, value)])
            case "IFF":
                return _any(_all([becomes(0, b), becomes(1, b == value)]) for b in (True, False))
            case "EXISTS" | "FORALL":
                inner = scope.within(node.variables())
                body = self.decided(node.arg(0), value, inner)
                if body == FALSE or not self.expands:
                    return body  # It mentions no variable, since their values are unknown.
                quantifier = pddl.ForAll if node.is_forall() == value else pddl.Exists
                return quantifier(tuple(inner.variables), body)
        if not self._is_known(node):
            return FALSE
        return scope.condition(node) if value else pddl.Not(scope.condition(node))

    def _is_known(self, node: FNode) -> bool:
        if node.is_variable_exp():
            return self.expands
        if node.is_fluent_exp() and node.fluent() not in self.static:
            return False
        return all(map(self._is_known, node.args))

    def _instances_defined(self, node: FNode, scope: TranslationScope) -> pddl.Condition:
        """Each instance of a quantifier's body is defined, or comes after one that settles it."""
        this = scope.within(node.variables())
        defined = self.defined(node.arg(0), this)
        if defined == pddl.TRUE or self.expands:
            return _everywhere(this.variables, defined)
        other = scope.within(node.variables())
        body = other.condition(node.arg(0))
        # Simplifying shuffles the variables of an `exists`, so every order of them must do.
        pairs = list(zip(other.variables, this.variables, strict=True))
        orders = [[pair] for pair in pairs] if self.simplifies and node.is_exists() else [pairs]
        earlier = [self._not_later(order) for order in orders]
        settles = body if node.is_exists() else pddl.Not(body)
        # An instance that is undefined may still hold for us, and must not excuse itself.
        witness = conjunction([*earlier, settles, self.defined(node.arg(0), other)])
        excused = pddl.Exists(tuple(other.variables), witness)
        return for_all(this.variables, _any([defined, excused]))

    def _not_later(self, pairs: Sequence[tuple[pddl.Parameter, pddl.Parameter]]) -> pddl.Condition:
        """Compares two tuples of objects as a dictionary orders words."""

        def shifted(high: pddl.Expression, low: pddl.Expression) -> pddl.Expression:
            place = pddl.Arithmetic("*", high, pddl.Constant(self.object_count))
            return pddl.Arithmetic("+", place, low)

        def position(variables: Iterable[pddl.Parameter]) -> pddl.Expression:
            ranks: list[pddl.Expression]
            ranks = [pddl.FunctionTerm(OBJECT_RANK, (variable.name,)) for variable in variables]
            return functools.reduce(shifted, ranks)

        first, second = map(position, zip(*pairs, strict=True))
        return pddl.Comparison("<=", first, second)


def _everywhere(variables: Iterable[pddl.Parameter], body: pddl.Condition) -> pddl.Condition:
    return body if body == pddl.TRUE else for_all(variables, body)


def _all(parts: Iterable[pddl.Condition]) -> pddl.Condition:
    listed = list(parts)
    return FALSE if FALSE in listed else conjunction(listed)


def _any(parts: Iterable[pddl.Condition]) -> pddl.Condition:
    listed = [part for part in parts if part != FALSE]
    return listed[0] if len(listed) == 1 else pddl.Or(tuple(listed))
