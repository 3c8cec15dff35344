"""The fluents on which a condition's truth rests in one state.

While those keep their values, so does the condition, whatever happens to the others.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from planner.explaining.conditions import bindings
from planner.model.formulas import (
    And,
    Atom,
    Comparison,
    Condition,
    Constant,
    ForAll,
    Number,
    Or,
    Parameter,
)
from planner.model.negation import opened
from planner.model.syntax import as_tuple, function_terms, symbols_in
from planner.model.task import Ground, Metric
from planner.situations.arithmetic import evaluate, ground_term
from planner.situations.interpreter import Interpreter
from planner.situations.queries import Query
from planner.situations.world import Binding, World, ground

# How a change to a number bears on the one who reads it.
MORE, LESS, EITHER = 1, -1, 0


class Reads:
    """Atoms, each with whether it is worth telling, and numbers, each with the way that helps."""

    def __init__(self) -> None:
        self.atoms: dict[Ground, bool] = {}
        self.numbers: dict[Ground, int] = {}
        self.gains: dict[Ground, int] = {}  # The same, for those that only the metric reads.

    def add_number(self, term: Ground, way: int = EITHER) -> None:
        self.numbers[term] = way if self.numbers.get(term, way) == way else EITHER


class Part:
    """A condition in negation normal form. Among its `parts`, those that never change are first."""

    def __init__(self, supports: Supports, condition: Condition) -> None:
        whole, self.positive = opened(condition)
        self._interpreter, self._condition = supports.interpreter, condition
        self.is_fixed = supports.changing.isdisjoint(symbols_in(whole))
        self.pattern = as_tuple(whole) if isinstance(whole, Atom) else None
        self.comparison = whole if isinstance(whole, Comparison) else None
        self.terms = list(function_terms(whole)) if self.comparison else []
        self.needs_all = isinstance(whole, And | ForAll)
        self.variables: tuple[Parameter, ...] = getattr(whole, "variables", ())
        if isinstance(whole, Atom | Comparison):
            inner: tuple[Condition, ...] = ()
        else:
            inner = whole.parts if isinstance(whole, And | Or) else (whole.body,)
        self.parts = sorted([Part(supports, one) for one in inner], key=lambda p: not p.is_fixed)

    @cached_property
    def query(self) -> Query:
        return self._interpreter.query(self._condition)


class Supports:
    def __init__(self, interpreter: Interpreter, world: World) -> None:
        self.interpreter, self.world, axioms = interpreter, world, interpreter.task.domain.axioms
        derived = {axiom.predicate for axiom in axioms}
        self.changing = interpreter.predicates | interpreter.functions | derived
        self._parts: dict[int, tuple[Condition, Part]] = {}
        self._rules: dict[str, list[tuple[tuple[Parameter, ...], Part]]] = {}
        for axiom in axioms:
            rule = axiom.parameters, Part(self, axiom.body)
            self._rules.setdefault(axiom.predicate, []).append(rule)
        # One way to derive such an atom may lead back to it, so all that hold are kept.
        self._nested = {a.predicate for a in axioms if not derived.isdisjoint(symbols_in(a.body))}
        self._derived: dict[Ground, bool] = {}
        self._waiting: list[Ground] = []

    def read(self, reads: Reads, condition: Condition, binding: Binding, holds: bool) -> None:
        """Adds the support of its holding, or of its not holding."""
        self._read(reads, self._part(condition), binding, holds, holds, False)
        while self._waiting:
            self._read_rules(reads, self._waiting.pop())
        self._derived.clear()

    def read_metric(self, reads: Reads, metric: Metric) -> None:
        better = Comparison("<" if metric.minimize else ">", metric.expression, Constant(0))
        for leaf in function_terms(metric.expression):
            if leaf.function in self.changing and (term := as_tuple(leaf)) not in reads.numbers:
                reads.gains[term] = self._slope(better, {}, term)

    def holds(self, condition: Condition, binding: Binding) -> bool:
        return self._part(condition).query.holds(self.world, binding)

    def _part(self, condition: Condition) -> Part:
        if id(condition) not in self._parts:
            self._parts[id(condition)] = condition, Part(self, condition)
        return self._parts[id(condition)][1]

    def _read(
        self, reads: Reads, part: Part, binding: Binding, holds: bool, told: bool, thorough: bool
    ) -> None:
        if part.pattern:
            atom = ground(part.pattern, binding)
            if atom[0] in self._rules:
                if atom not in self._derived:
                    self._derived[atom] = told
                    self._waiting.append(atom)
            elif atom[0] != "=" and (told or not part.is_fixed):
                told = told and (part.positive or not part.is_fixed)
                reads.atoms[atom] = told or reads.atoms.get(atom, False)
        elif part.comparison:
            self._read_numbers(reads, part, part.comparison, binding, holds)
        elif part.needs_all == holds:
            for inner, objects in () if part.is_fixed and not told else self._cases(part, binding):
                is_told = told and not (part.variables and inner.is_fixed)
                self._read(reads, inner, objects, holds, is_told, thorough)
        else:
            for inner, objects in self._cases(part, binding):
                if inner.query.holds(self.world, objects) == holds:
                    is_told = told and not inner.is_fixed
                    self._read(reads, inner, objects, holds, is_told, thorough)
                    if inner.is_fixed or not (thorough and holds):
                        return

    def _cases(self, part: Part, binding: Binding) -> Iterator[tuple[Part, Binding]]:
        if not part.variables:
            yield from [(inner, binding) for inner in part.parts]
            return
        for objects in bindings(self.interpreter.task, part.variables, binding):
            self.interpreter.background.work()
            yield part.parts[0], objects

    def _read_rules(self, reads: Reads, atom: Ground) -> None:
        holds, members = atom in self.world[atom[0]], self.interpreter.background.members
        thorough = atom[0] in self._nested
        for parameters, body in self._rules[atom[0]]:
            pairs = list(zip(parameters, atom[1:], strict=True))
            binding = {parameter.name: name for parameter, name in pairs}
            fits = all(name in members(parameter.types) for parameter, name in pairs)
            if fits and (not holds or body.query.holds(self.world, binding)):
                self._read(reads, body, binding, holds, holds and self._derived[atom], thorough)
                if holds and not thorough:
                    return

    def _read_numbers(
        self, reads: Reads, part: Part, comparison: Comparison, binding: Binding, holds: bool
    ) -> None:
        for leaf in part.terms:
            if leaf.function in self.changing:
                term = ground_term(leaf, binding)
                way = self._slope(comparison, binding, term)
                reads.add_number(term, way if part.positive == holds else -way)

    def _slope(self, comparison: Comparison, binding: Binding, term: Ground) -> int:
        """Whether it is more, or less, of this number that brings the comparison nearer to true."""
        if comparison.operator == "=":
            return EITHER

        def value(name: Ground) -> Number | None:
            is_declared = name[0] in self.interpreter.task.domain.functions
            return self.world.value(name) if is_declared else 0  # As `total-time` is not.

        now, gaps = value(term), []
        more = None if now is None else now + 1
        for values in (value, lambda name: more if name == term else value(name)):
            left = evaluate(comparison.left, values, binding)
            right = evaluate(comparison.right, values, binding)
            if left is None or right is None:
                return EITHER
            gaps.append(left - right if ">" in comparison.operator else right - left)
        return (gaps[1] > gaps[0]) - (gaps[1] < gaps[0])
