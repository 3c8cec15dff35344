"""Random PDDL domains with their initial states, for `random_tasks`."""

from __future__ import annotations

from collections.abc import Collection
from random import Random

from planner.model.formulas import parenthesised as form
from tools.random_formulas import TOP_LEVEL, Scope, Symbol, Vocabulary, parameters, signature, typed

REQUIREMENTS = {
    "derived": ":derived-predicates",
    "costs": ":action-costs",
    "numeric": ":numeric-fluents",
}
MOST_STATES = 5000
CHARGES = ("0", "1", "1", "2", "3", "7", "0.5", "1.25")
ODD_CHARGES = {
    "rewards": ("0", "1", "2", "3", "5", "-1", "-4"),
    "long": (
        *("1.4142135623730951", "2.8284271247461903", "0.7071067811865476", "1e-17", "1"),
        *("0.30000000000000004", "0.1", "0.2", "0.3", "(/ 10 7)", "(/ 3 1.7320508075688772)"),
    ),
    "huge": ("0", "1", "4194305", "536870912", "2147483648", "4294967297", "9000000000001"),
    "free": ("0", "0", "0", "1"),
    "whole": ("0", "1", "1", "2", "3", "7"),
}


class RandomDomain(Vocabulary):
    """A domain's `text`, and the `init` facts of a problem for it."""

    def __init__(
        self, random: Random, features: Collection[str], most_states: int = MOST_STATES
    ) -> None:
        super().__init__(random, features, most_states)
        axioms = [self._axioms() for _ in range(random.randint(1, 3)) if "derived" in features]
        moves = self.positions + random.choices([*self.positions, *[None] * 4], k=5)
        actions = [self._action(f"act{n}", moves[n]) for n in range(len(moves))]
        predicates = self.flags + self.positions + self.statics + self.derived
        functions = self.numbers + self.tables + [Symbol("total-cost", ())] * ("costs" in features)
        types = [f"{kind} - {above}" for kind in self.parents for above in self.parents[kind]]
        requirements = [":adl", *(REQUIREMENTS[name] for name in REQUIREMENTS if name in features)]
        sections = [
            form(":requirements", *requirements),
            form(":types", *types) if types else "",
            form(":constants", typed(self.constants)[1:-1]) if self.constants else "",
            form(":predicates", *map(signature, predicates)),
            form(":functions", *map(signature, functions)) if functions else "",
        ]
        self.text = "\n  ".join(filter(None, ["(define (domain random)", *sections, *axioms]))
        self.text += "\n  " + "\n  ".join(actions) + ")\n"
        self.init = self._init()

    def _axioms(self) -> str:
        """The rules of one stratum, whose predicates may use each other."""
        random, first = self.random, len(self.derived)
        heads = [
            Symbol(f"d{first + n}", tuple(self.types() for _ in range(random.randint(0, 2))))
            for n in range(random.choice([1, 1, 2]))
        ]
        rules = []
        for head in heads:
            scope = self.constants | parameters(head)
            using = "?x0" if head.slots else ""
            bodies = [self.condition(scope, 1, using=using)]
            if random.random() < 0.6:
                bodies.append(self.condition(scope, 2, heads, using))
            if head.slots and random.random() < 0.6:  # Follow a relation, as reachability does.
                inner = {"?next": head.slots[0]}
                link = self.atom(self.statics + self.positions + self.flags, scope | inner, "?next")
                again = form(head.name, "?next", *list(parameters(head))[1:])
                bodies.append(form("exists", typed(inner), form("and", link, again)))
            if "circles" in self.features:
                bodies = [form("and", bodies[0], self.literal(scope, using))]
                bodies[:0] = [self._circle(heads, scope) for _ in range(2)]
            rules += [form(":derived", signature(head), body) for body in bodies]
        self.derived += heads
        return "\n  ".join(rules)

    def _circle(self, heads: list[Symbol], scope: Scope) -> str:
        """A recursive body. It comes first, so that it holds only in a later round."""
        inner = {"?any": self.types()} if self.random.random() < 0.6 else {}
        again = self.atom(heads, scope | inner, "?any")
        body = form(self.random.choice(["and", "and", "or"]), again, self.literal(scope | inner))
        quantifier = self.random.choice(["exists", "exists", "forall"])
        return form(quantifier, typed(inner), body) if inner else body

    def _action(self, name: str, position: Symbol | None) -> str:
        random = self.random
        needs: list[str] = []
        effects: list[str] = []
        variables = {f"?x{n}": self.types() for n in range(random.choice([0, 1, 1, 2]))}
        if position:
            variables = parameters(position) | {"?to": position.slots[-1]}
            *thing, origin, _ = variables
            here, there = form(position.name, *thing, origin), form(position.name, *thing, "?to")
            needs.append(here)
            moved = [form("not", here), there]
            effects += moved[:1] if random.random() < 0.08 else moved
            if random.random() < 0.85:
                needs.append(form(self.roads.name, origin, "?to"))
        scope = self.constants | variables
        using = next(reversed(variables), "")
        extra = random.choice([0, 0, 1] if position else [0, 1, 1])
        needs += [self.condition(scope, 2, using=using) for _ in range(extra)]
        if not position and (where := self.atom(self.positions, scope, using)):
            needs.append(where)  # Having to go somewhere first makes plans longer.
        if not position and random.random() < 0.3:  # Use something up.
            needs.append(self.atom(self.flags, scope, using))
            effects.append(form("not", needs[-1]))
        for _ in range(random.choice([0, 0, 1] if position else [1, 2, 2])):
            effects.append(self._effect(scope, using))
        if position and self.maybe("conditional", 0.2):  # Move only if a condition holds.
            effects[0:1] = [form("when", self.condition(scope, 1), form("and", *moved))]
            effects = [effect for effect in effects if effect != there]
        if self.positions and self.maybe("tangles", 0.35):
            effects.append(self._tangle(scope))
        for _ in range(random.choice([0, 1, 1, 2]) if self.numbers else 0):
            guard, change = self._assignment(scope)
            if change and self.maybe("conditional", 0.3):
                effects.append(form("when", guard, change))
            elif change:
                needs.append(guard)
                effects.append(change)
        if "costs" in self.features:
            effects += self._costs(scope)
            needs += ["(< (total-cost) 4)"] * ("budget" in self.features)
        return (
            f"(:action {name}\n    :parameters {typed(variables)}\n"
            f"    :precondition {form('and', *needs)}\n    :effect {form('and', *effects)})"
        )

    def _effect(self, scope: Scope, using: str, depth: int = 2) -> str:
        if depth and self.maybe("universal", 0.25):
            name = self.variable(scope)
            inner = {name: self.types()}
            return form("forall", typed(inner), self._effect(scope | inner, name, depth - 1))
        atoms = [self.atom(self.flags, scope, using) for _ in range(2)]
        literals = [form("not", atom) if self.random.random() < 0.35 else atom for atom in atoms]
        if self.maybe("conditional", 0.45):
            changes = form("and", *literals[: self.random.randint(1, 2)])
            return form("when", self.condition(scope, 1, using=using), changes)
        return literals[0]

    def _tangle(self, scope: Scope) -> str:
        """An effect on positions that may or may not keep each thing in one place."""
        random, position = self.random, self.random.choice(self.positions)
        inner = {"?any": random.choice(position.slots)} if self.maybe("universal", 0.4) else {}
        here, there = (self.atom([position], scope | inner, using) for using in ("?any", ""))
        if not here:
            return "(and)"
        left = form("not", here)
        effect = form("and", *random.choice([[left, there]] * 3 + [[left], [here], [left, here]]))
        if self.maybe("conditional", 0.8):
            condition = random.choice([here, here, there, form("and", here, self.literal(scope))])
            effect = form("when", condition, effect)
        return form("forall", typed(inner), effect) if inner else effect

    def _assignment(self, scope: Scope) -> tuple[str, str]:
        """A numeric effect, after the condition that keeps its fluent within bounds."""
        term, step = self.atom(self.numbers, scope), self.amount(1, 2)
        if not term:
            return "", ""
        top = self.unit * TOP_LEVEL
        raised = form("<=", form("+", term, step), top), form("increase", term, step)
        lowered = form(">=", term, step), form("decrease", term, step)
        rare = [
            ("(and)", form("assign", term, self.amount(0, TOP_LEVEL))),
            ("(and)", form("assign", term, self.atom(self.numbers, scope))),
            (form("=", term, self.unit), form("scale-up", term, 2)),
            (form("=", term, self.unit * 2), form("scale-down", term, 2)),
        ]
        return self.random.choice([raised, lowered] * 3 + rare[:1] + rare)

    def _costs(self, scope: Scope) -> list[str]:
        amounts = next(
            (ODD_CHARGES[name] for name in ODD_CHARGES if name in self.features), CHARGES
        )

        def charge() -> str:
            looked_up = self.atom(self.tables, scope) if self.random.random() < 0.3 else ""
            amount = looked_up or self.random.choice(amounts)
            if self.maybe("tolls", 0.4) and (level := self.atom(self.numbers, scope)):
                amount = form(self.random.choice("***++-/"), amount, level)
            return form("increase", "(total-cost)", amount)

        charges = [charge()] if self.random.random() < 0.85 else []
        if self.maybe("conditional", 0.15):
            charges.append(form("when", self.condition(scope, 1), charge()))
        return charges

    def _init(self) -> list[str]:
        random, facts = self.random, []
        for symbols, chance in ((self.flags, 0.2), (self.statics, 0.45)):
            for one in symbols:
                every, share = self.groundings(one.slots), chance
                if self.maybe("twins", 0.9):  # All or none, so that objects are interchangeable.
                    share = one is self.roads or random.random() < chance
                facts += [form(one.name, *names) for names in every if random.random() < share]
        for one in self.positions:
            places = self.terms(one.slots[-1], self.objects)
            for thing in self.groundings(one.slots[:-1]) if places else ():
                count = random.choices([0, 1, 2], [1, 30, 1])[0]  # Not every group is a mutex.
                chosen = random.sample(places, min(count, len(places)))
                facts += [form(one.name, *thing, place) for place in chosen]
        for one in self.numbers + self.tables:
            for names in self.groundings(one.slots):
                if self.maybe("twins", 0.8):
                    facts.append(form("=", form(one.name, *names), self.unit))
                elif random.random() < 0.88:
                    facts.append(form("=", form(one.name, *names), self.amount(0, TOP_LEVEL)))
        spent = random.choice(["2", "0.25", "-3"]) if self.maybe("metrics", 0.4) else "0"
        return facts + [form("=", "(total-cost)", spent)] * ("costs" in self.features)
