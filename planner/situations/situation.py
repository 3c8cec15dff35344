"""Situations: lists of actions done since the start, and the questions that can be put to them."""

from __future__ import annotations

from planner.model.formulas import (
    And,
    Atom,
    Comparison,
    Exists,
    ForAll,
    Imply,
    Not,
    Or,
    number_text,
    parenthesised,
)
from planner.model.results import State
from planner.model.syntax import as_tuple, leaves, substituted, variables_in
from planner.model.value import Value
from planner.situations.interpreter import Interpreter
from planner.situations.regression import History

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import TypeAlias

    from planner.model.formulas import Condition, FunctionTerm, Number, Parameter
    from planner.model.task import Ground, Task
    from planner.situations.world import StoredWorld, Tick, World

    # The actions before the last, and the last: situations share their common past.
    Past: TypeAlias = "tuple[Past, Ground] | None"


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
    """Whether a formula holds; with free `variables`, whether it does for some of the `answers`."""

    holds: bool
    variables: tuple[str, ...]
    answers: tuple[dict[str, str], ...]
    causes: tuple[Cause, ...]


class Situation:
    """The initial situation of a task, or one that `do` leads to. It never changes."""

    def __init__(self, task: Task, tick: Tick | None = None) -> None:
        self.task = task
        self._interpreter = Interpreter(task, tick)
        self._past: Past = None
        self._fluents: State | None = None  # Kept so that `do` need not go back to the start.

    def do(self, *actions: Ground) -> Situation:
        """The situation after these actions. Raises `InvalidPlan` at one that is not possible.

        The error's `index` counts among the actions of this call.
        """
        world, past = self._world(), self._past
        for index, action in enumerate(actions):
            world.change(*self._interpreter.changes(world, action, index))
            past = (past, action)
        after = object.__new__(Situation)
        after.task, after._interpreter, after._past = self.task, self._interpreter, past
        after._fluents = State(frozenset().union(*world.fluents.values()), world.numbers)
        return after

    def poss(self, action: Ground) -> bool:
        return self._interpreter.poss_in(self._world(), action)

    def holds(self, formula: Condition) -> bool:
        """Free variables are read as "for some"."""
        closed = Exists(tuple(self._interpreter.free_variables(formula)), formula)
        return self._interpreter.holds_in(self._world(), closed, {})

    def actions(self) -> list[Ground]:
        """The actions that are possible now."""
        return self._interpreter.applicable_in(self._world())

    @property
    def history(self) -> tuple[Ground, ...]:
        """The actions done, first to last."""
        actions, past = [], self._past
        while past:
            past, action = past
            actions.append(action)
        return tuple(reversed(actions))

    @property
    def state(self) -> State:
        return self._interpreter.state(self._world())

    def query(self, formula: Condition, variables: Sequence[Parameter] | None = None) -> Answer:
        """Answer by regression, with the causes of the fluents on which the answer rests.

        Unless `variables` gives their types, free variables have those of the arguments they fill.
        """
        interpreter, actions = self._interpreter, self.history
        history = History(interpreter, actions)
        now = history.world(len(actions))
        answers = interpreter.answers_in(now, formula, variables)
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
        return Answer(bool(answers), free, tuple(answers) if free else (), tuple(causes))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Situation):
            return NotImplemented
        return (self.history, self.task) == (other.history, other.task)

    def __hash__(self) -> int:
        return hash(self.history)

    def __repr__(self) -> str:
        return f"Situation([{' '.join(parenthesised(*action) for action in self.history)}])"

    def _world(self) -> StoredWorld:
        return self._interpreter.world(self._fluents)


def _evidence(
    interpreter: Interpreter, world: World, formulas: Iterable[Condition]
) -> Iterator[Atom | FunctionTerm]:
    """The ground fluents of closed formulas: under a quantifier, those of the first witness."""
    for formula in formulas:
        parts: Iterable[Condition] = ()
        match formula:
            case Atom() | Comparison():
                yield from (leaf for leaf, _ in leaves(formula))
            case And() | Or():
                parts = formula.parts
            case Not(part):
                parts = [part]
            case Imply(premise, conclusion):
                parts = [premise, conclusion]
            case Exists(variables, body) | ForAll(variables, body):
                sought = body if isinstance(formula, Exists) else Not(body)
                witnesses = interpreter.answers_in(world, sought, variables)
                parts = [substituted(body, witness) for witness in witnesses[:1]]
        yield from _evidence(interpreter, world, parts)
