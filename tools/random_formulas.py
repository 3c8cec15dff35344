"""Random types, objects and symbols, and random PDDL formulas over them.

The number of states is bounded by construction: each fluent is charged the number of values that
it can take, and is declared only while the product stays within a budget.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from math import prod
from random import Random

from planner.model.formulas import parenthesised as form

Types = tuple[str, ...]
Scope = dict[str, Types]  # The terms that may be written here, with their types.

TOP_LEVEL = 3  # A numeric fluent is raised only while it would stay within this many units.


@dataclass(frozen=True)
class Symbol:
    """A predicate or a function."""

    name: str
    slots: tuple[Types, ...]


class Vocabulary:
    """Random types, objects and symbols, and random formulas over them."""

    def __init__(self, random: Random, features: Collection[str], most_states: int) -> None:
        self.random = random
        self.features = features
        self.most_states = most_states
        self.parents: dict[str, Types] = {}
        if "types" in features or "either" in features:
            self.parents = {"left": ("object",), "right": ("object",), "inner": ("left",)}
            if "either" in features:
                self.parents["both"] = ("left", "right")
        kinds = list(self.parents) or ["object"]
        count = random.randint(4, 5)
        own = ["left", "right"] if self.parents else []
        own += random.choices(kinds, k=count - len(own))
        self.objects: Scope = {f"o{number}": (kind,) for number, kind in enumerate(own)}
        shared = random.sample(list(self.objects), random.randint(1, 2))
        self.constants = {name: self.objects[name] for name in shared if "constants" in features}
        if "empty" in features and self.parents:
            self.parents["void"] = ("right",)
        self.unit = Decimal(random.choice(["1", "1", "1", "0.5", "0.1"]))
        if "whole" in features:
            self.unit = Decimal(1)
        if self.maybe("long", 0.7):  # The second is past what a machine word holds.
            self.unit = Decimal(random.choice(["0.3333333333333333", "0.012345678901234567890123"]))

        self._bound = 1
        self._variables = 0
        self.numbers = self._declare("numeric", "level", random.randint(1, 2), [0, 0, 1])
        # The last argument of a position is a place, and each thing is in one place at most.
        self.positions = self._declare("position", "at", random.choice([0, 1, 2, 2]), [1, 2, 2])
        self.flags = [Symbol("on", ()), *self._declare("flag", "p", 5, [0, 1, 1, 1, 2])]
        self.statics = self._declare("static", "fixed", random.randint(1, 2), [1, 2, 3])
        self.roads = Symbol("road", (("object",), ("object",)))
        self.statics.append(self.roads)
        self.tables = self._declare("table", "price", 1, [0, 1, 1, 2])
        self.derived: list[Symbol] = []

    def maybe(self, feature: str, chance: float) -> bool:
        return feature in self.features and self.random.random() < chance

    def types(self) -> Types:
        if self.maybe("either", 0.2):
            return tuple(self.random.sample(list(self.parents), 2))
        common = ["object", "left", "right"] * 3 if self.parents else ["object"]
        return (self.random.choice([*common, *self.parents]),)

    def fits(self, own: Types, slot: Types) -> bool:
        return all(
            kind in slot or any(self.fits((above,), slot) for above in self.parents.get(kind, ()))
            for kind in own
        )

    def terms(self, slot: Types, scope: Scope) -> list[str]:
        return [term for term, own in scope.items() if self.fits(own, slot)]

    def groundings(self, slots: Sequence[Types]) -> list[tuple[str, ...]]:
        return list(product(*(self.terms(slot, self.objects) for slot in slots)))

    def variable(self, scope: Scope) -> str:
        """A name for a quantified variable, which may hide one of the scope."""
        outer = [term for term in scope if term.startswith("?")]
        if outer and self.maybe("shadowing", 0.4):
            return self.random.choice(outer)
        self._variables += 1
        return f"?v{self._variables}"

    def atom(self, symbols: Sequence[Symbol], scope: Scope, using: str = "") -> str:
        """One of the symbols on terms of the scope, with `using` if it fits. Empty if none can."""
        usable = [one for one in symbols if all(self.terms(slot, scope) for slot in one.slots)]
        fitting = [one for one in usable if any(using in self.terms(s, scope) for s in one.slots)]
        if not usable:
            return ""
        symbol = self.random.choice(fitting or usable)
        choices = [self.terms(slot, scope) for slot in symbol.slots]
        terms = [self.random.choice(choice) for choice in choices]
        if fitting:
            terms[self.random.choice([n for n, c in enumerate(choices) if using in c])] = using
        return form(symbol.name, *terms)

    def condition(
        self, scope: Scope, depth: int, recursive: Sequence[Symbol] = (), using: str = ""
    ) -> str:
        """A condition in which the `recursive` predicates are never negated."""

        def part(allowed: Sequence[Symbol] = recursive) -> str:
            return self.condition(scope, depth - 1, allowed, using)

        if depth and self.maybe("quantifiers", 0.3):
            inner = {self.variable(scope): self.types() for _ in range(self.random.randint(1, 2))}
            body = self.condition(scope | inner, depth - 1, recursive, next(iter(inner)))
            return form(self.random.choice(["exists", "exists", "forall"]), typed(inner), body)
        if depth and self.maybe("disjunction", 0.35):
            if self.maybe("negation", 0.3):
                return form("imply", part(()), part())
            return form("or", *(part() for _ in range(self.random.randint(2, 3))))
        if depth and "disjunction" in self.features and self.maybe("negation", 0.15):
            return form("not", part(()))
        if depth and self.random.random() < 0.2:
            return form("and", part(), part())
        if self.random.random() < 0.5 and (atom := self.atom(recursive, scope, using)):
            return atom
        return self.literal(scope, using)

    def literal(self, scope: Scope, using: str = "") -> str:
        if len(scope) > 1 and self.maybe("equality", 0.15):
            atom = form("=", *self.random.sample(list(scope), 2))
            return form("not", atom) if self.random.random() < 0.7 else atom
        if self.maybe("numeric", 0.25) and (term := self.atom(self.numbers, scope, using)):
            operator = self.random.choice(["<", "<=", "=", ">=", ">"])
            atom = form(operator, term, self.expression(scope))
        else:
            symbols = self.flags + self.positions + self.statics + self.derived * 2
            atom = self.atom(symbols, scope, using)
        return form("not", atom) if self.maybe("negation", 0.3) else atom

    def expression(self, scope: Scope) -> str:
        term = self.atom(self.numbers + self.tables, scope)
        if not term or self.random.random() < 0.6:
            return self.amount(0, TOP_LEVEL)
        operands = self.random.sample([term, self.amount(0, 2)], 2)
        if self.maybe("extremes", 0.6):
            distance = form("abs", form("-", *operands))
            return self.random.choice([form("min", *operands), form("max", *operands), distance])
        return self.random.choice([term, form(self.random.choice("+-*/"), *operands)])

    def amount(self, least: int, most: int) -> str:
        return str(self.unit * self.random.randint(least, most))

    def _declare(self, role: str, stem: str, count: int, arities: list[int]) -> list[Symbol]:
        if role == "numeric" and "numeric" not in self.features:
            return []
        if role == "table" and not {"numeric", "costs"} & set(self.features):
            return []
        symbols: list[Symbol] = []
        for _ in range(count * 3):
            slots = tuple(self.types() for _ in range(self.random.choice(arities)))
            sizes = [len(self.terms(slot, self.objects)) for slot in slots]
            values = {"numeric": TOP_LEVEL + 1, "flag": 2}.get(role, 1) ** prod(sizes)
            if role == "position":
                values = sizes[-1] ** prod(sizes[:-1])
            if len(symbols) < count and 2 * self._bound * values <= self.most_states:
                self._bound *= max(values, 1)
                symbols.append(Symbol(f"{stem}{len(symbols)}", slots))
        return symbols


def parameters(symbol: Symbol) -> Scope:
    return {f"?x{number}": slot for number, slot in enumerate(symbol.slots)}


def typed(scope: Scope) -> str:
    """A typed list in parentheses."""
    if all(types == ("object",) for types in scope.values()):
        return form(*scope)
    return form(
        *(
            f"{term} - {types[0] if len(types) == 1 else form('either', *types)}"
            for term, types in scope.items()
        )
    )


def signature(symbol: Symbol) -> str:
    return form(symbol.name, typed(parameters(symbol))[1:-1]).replace(" )", ")")
