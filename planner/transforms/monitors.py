"""Follows a constraint along a plan with a few facts of its own, which the actions keep up.

An action that can change the constraint's conditions looks ahead at them, by regression
(Bonassi, Gerevini, Percassi and Scala 2021). Where that is dear, every action looks at the state
that it leaves instead, and the goal at the last. Such a monitor *lags*. It allows the same plans,
but not the same states: a breach shows only one step later.
"""

from __future__ import annotations

from planner.model import constraints as pddl3
from planner.model.formulas import TRUE, Atom, Condition, Effect, Not
from planner.model.syntax import conjuncts, variables_in
from planner.model.task import Action, Constraint
from planner.model.value import Value
from planner.transforms.regression import FALSE, Regression, Scope, all_of, any_of, for_some

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

BREACH = "breach"


class Rule(Value):
    """In a state where each condition is as it `wants`, and the `flags` were as given before it,
    a flag becomes true or false, or else the constraint is broken.
    """

    wants: tuple[bool | None, ...]
    flag: str
    value: bool = True
    flags: tuple[tuple[str, bool], ...] = ()


RULES = {
    pddl3.AT_END: (),
    pddl3.ALWAYS: (Rule((False,), BREACH),),
    pddl3.SOMETIME: (Rule((True,), "seen"),),
    pddl3.AT_MOST_ONCE: (
        Rule((True,), "seen"),
        Rule((False,), "over", flags=(("seen", True),)),
        Rule((True,), BREACH, flags=(("over", True),)),
    ),
    pddl3.BEFORE: (
        Rule((True, None), BREACH, flags=(("seen", False),)),
        Rule((None, True), "seen"),
    ),
    pddl3.AFTER: (Rule((True, False), "owed"), Rule((None, True), "owed", False)),
}


class Monitor:
    """Its variables, the `scope`, share no name with a parameter of an action."""

    def __init__(
        self, regression: Regression, constraint: Constraint, scope: Scope, name: str, *, lags: bool
    ) -> None:
        self.regression, self.constraint, self.scope = regression, constraint, scope
        self.name, self.lags, self.rules = name, lags, RULES[constraint.kind]

    def flag(self, name: str) -> Atom:
        return Atom(f"{self.name} {name}", tuple([variable.name for variable in self.scope]))

    def fires_in(self, rule: Rule, conditions: tuple[Condition, ...], scope: Scope) -> Condition:
        """If these stand for the constraint's conditions in the state at hand."""
        tests = [
            condition if wanted else self.regression.fails(condition, scope)
            for condition, wanted in zip(conditions, rule.wants, strict=True)
            if wanted is not None
        ]
        flags = [self.flag(name) if value else Not(self.flag(name)) for name, value in rule.flags]
        return all_of(*flags, *tests)

    def at_start(self) -> Iterator[tuple[Rule, Condition]]:
        """The rules that the initial state may fire, in which no flag is true yet."""
        for rule in () if self.lags else self.rules:
            if not any(value for _, value in rule.flags):
                plain = rule.replace(flags=())
                yield rule, self.fires_in(plain, self.constraint.conditions, self.scope)

    def on_step(self, action: Action) -> Iterator[tuple[Rule, Condition]]:
        """The rules that the action may fire, each with the condition in the state before it."""
        regression, conditions = self.regression, self.constraint.conditions
        scope = action.parameters + self.scope
        for rule in self.rules:
            triggers = self._triggers(action, rule)
            if triggers and not self.lags:
                pairs = zip(self.constraint.conditions, rule.wants, strict=True)
                conditions = tuple(
                    TRUE if wanted is None else regression.after(action, one, scope)
                    for one, wanted in pairs
                )
            for trigger in triggers:
                if (fires := all_of(trigger, self.fires_in(rule, conditions, scope))) != FALSE:
                    yield rule, fires

    def _triggers(self, action: Action, rule: Rule) -> list[Condition]:
        """Those that bind a variable stay apart, so that the grounder can join on them."""
        found: set[Condition] = {TRUE} if self.lags else set()
        for condition, wanted in zip(self.constraint.conditions, rule.wants, strict=True):
            if wanted is not None and not self.lags:
                found |= self.regression.triggers(action, condition, wanted)
        own = {variable.name for variable in self.scope}
        parts = {one: set(conjuncts(one)) for one in found}
        needed = sorted(
            (a for a in found if not any(b < parts[a] for b in parts.values())), key=str
        )
        binding = [one for one in needed if own.intersection(variables_in(one))]
        others = [one for one in needed if one not in binding]
        return [any_of(*others), *binding] if others else binding

    def effect(self, rule: Rule, fires: Condition, breach: Atom | None = None) -> Effect:
        atoms = (breach or self.flag(rule.flag),)
        return Effect(self.scope, fires, *((atoms, ()) if rule.value else ((), atoms)))

    def unmet_at_end(self) -> Condition:
        """Whether it is broken in the last state, other than by a breach that has been noted."""
        kind, conditions, scope = self.constraint.kind, self.constraint.conditions, self.scope
        last: dict[tuple[str, bool], Condition] = {}
        for rule in self.rules if self.lags else ():
            last[rule.flag, rule.value] = self.fires_in(rule, conditions, scope)

        def flag_at_end(name: str) -> Condition:
            stays = self.regression.fails(last.get((name, False), FALSE), scope)
            return any_of(last.get((name, True), FALSE), all_of(self.flag(name), stays))

        if kind == pddl3.AT_END:
            return self.regression.fails(conditions[0], scope)
        if kind == pddl3.SOMETIME:
            return self.regression.fails(flag_at_end("seen"), scope)
        return flag_at_end("owed") if kind == pddl3.AFTER else last.get((BREACH, True), FALSE)

    def never(self, condition: Condition, outer: Scope = ()) -> Condition:
        """That it holds for none of the monitor's bindings."""
        return self.regression.fails(for_some(self.scope, condition), outer)
