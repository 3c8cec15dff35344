"""A checked invariant as the argument that a teacher would give: what to count, that no action
changes it, and that the goal needs it changed.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import isqrt

from planner.explaining.claims import Claim, listed, remainder_text
from planner.ground_task.task import NEGATIVE, POSITIVE, ZERO, GroundTask
from planner.ground_task.terms import Linear, magnitude
from planner.model.formulas import (
    Arithmetic,
    Atom,
    Comparison,
    Condition,
    Constant,
    Expression,
    FunctionTerm,
    Not,
    Number,
    number_text,
)
from planner.model.task import Ground
from planner.proving.checking.invariants import Contradiction
from planner.proving.refuter import Refutation

MOST_TERMS = 24  # A count with more is described, and not written out.
MOST_CASES = 3
SIGNS = {NEGATIVE: "<", ZERO: "=", POSITIVE: ">", NEGATIVE | ZERO: "<=", POSITIVE | ZERO: ">="}


class Argument(Claim):
    """The count is `start` at the start, and `needed` in the `case`, or with none, in the goal.

    No action changes its remainder, or with no `modulus`, raises it; a count with a `sign` of -1 is
    told the other way round. Unless it is `of_all_actions`, that was checked only of those that can
    help. The count also has the swaps that would give the `arranged` atoms their wanted places.
    """

    atoms: tuple[tuple[Ground, Number], ...]
    terms: tuple[tuple[Ground, Number], ...]
    pairs: tuple[tuple[Ground, Ground, int], ...]
    arranged: tuple[Ground, ...]
    modulus: int | None
    start: Number
    needed: Number
    case: tuple[Condition, ...] = ()
    of_all_actions: bool = True

    @property
    def sign(self) -> int:
        weights = [weight for _, weight in self.atoms + self.terms]
        return -1 if not self.modulus and 2 * sum(w < 0 for w in weights) > len(weights) else 1

    def __str__(self) -> str:
        return "\n".join([self._count(), self._kept(), self._needed()])

    def _count(self) -> str:
        if self.pairs or len(self.atoms) + len(self.terms) > MOST_TERMS:
            parts = [self._summary()]
        else:
            parts = [*self._atoms_by_weight(), *filter(None, [self._sum()])]
        if self.arranged:
            things = f"the {isqrt(len(self.arranged))} things in {_symbols(self.arranged)}"
            parts.insert(0, f"the swaps that would bring {things} to their wanted places")
        is_count = self.atoms or self.arranged or self.pairs
        text = "; add ".join(parts).replace("; add -", "; take away ")
        return f"{'count' if is_count else 'take'} {text}"

    def _summary(self) -> str:
        nouns = {"facts": self.atoms, "pairs of facts": self.pairs, "numbers": self.terms}
        what = " and ".join([f"{len(some):,} {noun}" for noun, some in nouns.items() if some])
        weighed = (*self.atoms, *self.terms, *self.pairs)
        names = [name for one in weighed for name in one[:-1] if isinstance(name, tuple)]
        is_plain = not self.terms and {one[-1] for one in weighed} == {self.sign}
        how = "how many hold of" if is_plain else "a weighted sum of"
        return f"{how} {what} that use {_symbols(names)}"

    def _atoms_by_weight(self) -> Iterator[str]:
        groups: dict[Number, list[Ground]] = {}
        for atom, weight in self.atoms:
            groups.setdefault(self.sign * weight, []).append(atom)
        for weight, atoms in sorted(groups.items(), reverse=True):
            those = listed(sorted(atoms), MOST_TERMS)
            yield f"{number_text(weight)} " + (
                f"for each of these that holds: {those}" if atoms[1:] else f"if {those} holds"
            )

    def _sum(self) -> str:
        text = ""
        for term, weight in sorted(self.terms, key=lambda one: -self.sign * one[1]):
            times = "" if magnitude(weight) == 1 else f"{number_text(magnitude(weight))} * "
            text += f" {'+' if self.sign * weight > 0 else '-'} {times}{listed([term])}"
        return text.removeprefix(" +").strip()

    def _kept(self) -> str:
        action = "action" if self.of_all_actions else "action that can help"
        start = self._value(self.start)
        if self.modulus is None:
            change = "raises" if self.sign > 0 else "lowers"
        elif self.modulus:
            kept = "parity" if self.modulus == 2 else f"remainder modulo {self.modulus}"
            return f"that is {start} at the start, and every {action} keeps its {kept}"
        else:
            change = "changes"
        return f"that is {start} at the start, and no {action} {change} it"

    def _needed(self) -> str:
        bound = "" if self.modulus is not None else "at least " if self.sign > 0 else "at most "
        where = f"with {listed(self.case)}" if self.case else "in the goal"
        return f"but {where} it is {bound}{self._value(self.needed)}"

    def _value(self, value: Number) -> str:
        return (
            remainder_text(value, self.modulus) if self.modulus else number_text(self.sign * value)
        )


class Cases(Claim):
    """Every plan passes a state with one of so many conditions. The arguments for some follow."""

    count: int

    def __str__(self) -> str:
        if self.count == 1:
            return "the goal needs a state that cannot be reached"
        shown = f", as the first {MOST_CASES} show" if self.count > MOST_CASES else ""
        return f"the goal needs one of {self.count} kinds of state, and none can be reached{shown}"


def arguments(refutation: Refutation, *, of_all_actions: bool) -> list[Claim]:
    task, contradictions = refutation.task, refutation.contradictions
    has_cases = [one.condition for one in contradictions] != [tuple(task.goal.tolist())]
    found: list[Claim] = [Cases(len(contradictions))] if has_cases and contradictions else []
    for contradiction in contradictions[:MOST_CASES]:
        argument = _argument(task, contradiction).replace(of_all_actions=of_all_actions)
        case = [_condition(task, fact) for fact in sorted(contradiction.condition)]
        found.append(argument.replace(case=tuple(filter(None, case))) if has_cases else argument)
    return found


def _argument(task: GroundTask, contradiction: Contradiction) -> Argument:
    count, slots = contradiction.invariant.count, task.names.slots

    def atom(fact: int) -> Ground:
        name = task.names.atom(fact)
        assert name is not None  # Only basic facts that are not negative have weights.
        return name

    return Argument(
        tuple([(atom(fact), weight) for fact, weight in count.facts.items()]),
        tuple([(slots[slot], weight) for slot, weight in count.slots.items()]),
        tuple([(atom(one), atom(other), weight) for (one, other), weight in count.pairs.items()]),
        tuple(map(atom, count.arrangement)),
        contradiction.invariant.modulus,
        contradiction.start,
        contradiction.needed,
    )


def _symbols(names: Iterable[Ground]) -> str:
    *others, last = sorted({f"'{name[0]}'" for name in names})
    return f"{', '.join(others)} and {last}" if others else last


def _condition(task: GroundTask, fact: int) -> Condition | None:
    """None for a fact that has no plain form."""
    if name := task.names.atom(fact):
        return Atom(name[0], name[1:])
    if task.negative[fact] and len(task.facts_of[task.variable_of[fact]]) == 2:
        positive = _condition(task, fact - 1)
        return Not(positive) if positive else None
    numerics, facts = task.numerics, task.numerics.comparison_facts.tolist()
    if fact not in facts:
        return None
    term = numerics.expressions[numerics.comparison_expressions[facts.index(fact)]]
    operator = SIGNS.get(numerics.comparison_signs[facts.index(fact)])
    if not (isinstance(term, Linear) and term.weights and operator):
        return None
    total: Expression | None = None
    for slot, weight in term.weights.items():
        part: Expression = FunctionTerm(task.names.slots[slot][0], task.names.slots[slot][1:])
        part = part if weight == 1 else Arithmetic("*", Constant(weight), part)
        total = part if total is None else Arithmetic("+", total, part)
    return Comparison(operator, total, Constant(-term.constant)) if total else None
