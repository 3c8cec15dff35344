"""What holds after a list of actions, and which of them made it so."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from planner.model.formulas import (
    Atom,
    Comparison,
    Condition,
    Exists,
    Expression,
    ForAll,
    Formula,
    FunctionTerm,
    Not,
    Number,
    number_text,
    parenthesised,
)
from planner.model.syntax import as_tuple, children, substituted, variables_in
from planner.model.task import Ground
from planner.model.value import Value
from planner.situations.arithmetic import evaluate
from planner.situations.interpreter import Interpreter
from planner.situations.regression import History
from planner.situations.world import World


class Cause(Value):
    """Why a fluent has its value, which is a truth value, a number, or None if undefined.

    `index`, from 0, and `action` give the last step whose effects set it; they are None if no
    action touched it. A `derived` atom has neither, since rules give it its value.
    """

    fluent: Ground
    value: bool | Number | None
    index: int | None = None
    action: Ground | None = None
    derived: bool = False

    def __str__(self) -> str:
        if isinstance(self.value, bool):
            value = str(self.value).lower()
        else:
            value = "undefined" if self.value is None else number_text(self.value)
        if self.index is not None and self.action:
            why = f"step {self.index + 1}, {parenthesised(*self.action)}, made it so"
        else:
            why = "by its rules" if self.derived else "as at the start, since no action touched it"
        return f"{parenthesised(*self.fluent)} is {value}: {why}"


class Answer(Value):
    """Whether a formula holds; with free `variables`, whether it does for some of the `answers`.

    A numeric expression holds where it is defined, and has one of the `values` for each answer.
    """

    holds: bool
    variables: tuple[str, ...]
    answers: tuple[dict[str, str], ...]
    causes: tuple[Cause, ...]
    values: tuple[Number, ...] | None = None

    @property
    def value(self) -> Number | None:
        return self.values[0] if self.values else None


def answer_after(
    interpreter: Interpreter, actions: Sequence[Ground], formula: Condition | Expression
) -> Answer:
    """Answers by regression, with the causes of the fluents on which the answer rests."""
    history = History(interpreter, actions)
    now = history.world(len(actions))
    values = None
    if isinstance(formula, Condition):
        answers = interpreter.answers_in(now, formula)
    else:
        answers = interpreter.answers_in(now, Comparison("=", formula, formula))
        values = tuple([evaluate(formula, now.value, answer) or 0 for answer in answers])
    free = tuple(variables_in(formula))
    instances = [substituted(formula, answer) for answer in answers] if free else [formula]

    causes = []
    rules = interpreter.background.rules
    for leaf in dict.fromkeys(_evidence(interpreter, now, instances)):
        name, numeric = as_tuple(leaf), not isinstance(leaf, Atom)
        if rules and name[0] in rules.predicates and not numeric:
            causes.append(Cause(name, name in now[name[0]], derived=True))
        elif name[0] != "=":
            value, index = history.fate((numeric, name), len(actions))
            causes.append(Cause(name, value, index, None if index is None else actions[index]))
    return Answer(bool(answers), free, tuple(answers) if free else (), tuple(causes), values)


def _evidence(
    interpreter: Interpreter, world: World, formulas: Iterable[Formula]
) -> Iterator[Atom | FunctionTerm]:
    """The ground fluents of closed formulas: under a quantifier, those of the first witness."""
    for formula in formulas:
        parts = children(formula)
        if isinstance(formula, (Atom, FunctionTerm)):
            yield formula
        elif isinstance(formula, (Exists, ForAll)):
            sought = formula.body if isinstance(formula, Exists) else Not(formula.body)
            witnesses = interpreter.answers_in(world, sought, formula.variables)
            parts = [substituted(formula.body, witness) for witness in witnesses[:1]]
        yield from _evidence(interpreter, world, parts)
