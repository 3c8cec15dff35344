"""Situations, with actions and formulas as PDDL text, and the axioms behind them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Unpack

from planner.api.changes import Changes, changed
from planner.api.sources import DomainInput, Steps, source, steps_source, task_of
from planner.model.errors import UsageError
from planner.model.formulas import Condition, Exists, Number, parenthesised
from planner.model.results import State
from planner.model.syntax import variables_in
from planner.model.task import Ground, Task
from planner.reading.files import text_source
from planner.reading.plans import read_plan
from planner.reading.queries import read_formula, read_query
from planner.reading.tasks import read_domain
from planner.situations.answers import Answer, answer_after
from planner.situations.arithmetic import evaluate
from planner.situations.axioms import Theory, theory
from planner.situations.interpreter import Interpreter
from planner.situations.notation import theory_text
from planner.situations.pasts import Past, actions_in
from planner.situations.progression import progressed
from planner.situations.world import StoredWorld
from planner.solving.precedents import Precedent


class Situation:
    """The actions done since the start. It never changes: `do` gives a new one.

    An unknown name in an action or a formula raises `InputError`.
    """

    def __init__(
        self, interpreter: Interpreter, past: Past = None, fluents: State | None = None
    ) -> None:
        self._interpreter, self._task, self._past = interpreter, interpreter.task, past
        self._fluents = fluents  # Kept so that `do` need not go back to the start.

    def do(self, *actions: str | Iterable[str]) -> Situation:
        """After these actions or plans. Raises `InvalidPlan` at a step that is not possible."""
        steps: list[Ground] = []
        for part in actions:
            text = part if isinstance(part, str) else "\n".join(part)
            steps += self._actions(text, first=len(steps) + 1)
        return self._after(steps)

    def poss(self, action: str) -> bool:
        """Whether the action can be done now."""
        actions = self._actions(action)
        if len(actions) != 1:
            raise UsageError(f"poss takes one action, and was given {len(actions)}")
        return self._interpreter.poss_in(self._world(), actions[0])

    def holds(self, formula: str) -> bool:
        """Whether the formula holds now, for some objects if it has free variables."""
        condition = self._formula(formula)
        closed = Exists(tuple(self._interpreter.free_variables(condition)), condition)
        return self._interpreter.holds_in(self._world(), closed, {})

    def query(self, formula: str) -> Answer:
        """As `holds` or `value`, with the answers for free variables and each fluent's cause."""
        asked = read_query(text_source(formula, "<formula>"), self._task)
        return answer_after(self._interpreter, self._done(), asked)

    def actions(self) -> list[str]:
        """The actions that are possible now."""
        return [parenthesised(*action) for action in self._interpreter.applicable_in(self._world())]

    def value(self, expression: str) -> Number | None:
        """Of a numeric expression. None if it is undefined."""
        formula = read_query(text_source(expression, "<formula>"), self._task)
        if isinstance(formula, Condition) or variables_in(formula):
            raise UsageError(f"value takes a numeric expression with no variables: not {formula}")
        return evaluate(formula, self._world().value, {})

    @cached_property
    def task(self) -> Task:
        """The task that is left. Raises `InvalidPlan` if a constraint has been broken."""
        task = progressed(self._task, self._world(), self._done())
        Precedent.of(self._task).pass_to(task)
        return task

    def changed(self, **changes: Unpack[Changes]) -> Task:
        """The task that is left, if the world turns out to be otherwise."""
        return changed(self.task, **changes)

    @property
    def history(self) -> list[str]:
        """The actions done, first to last."""
        return [parenthesised(*action) for action in self._done()]

    @property
    def state(self) -> State:
        return self._interpreter.state(self._world())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Situation):
            return False
        return (self._done(), self._task) == (other._done(), other._task)

    def __hash__(self) -> int:
        return hash(self._done())

    def __repr__(self) -> str:
        return f"Situation([{' '.join(self.history)}])"

    def _after(self, actions: Iterable[Ground]) -> Situation:
        world, past = self._world(), self._past
        for index, action in enumerate(actions):
            world.change(*self._interpreter.changes(world, action, index))
            past = (past, action)
        fluents = State(frozenset().union(*world.fluents.values()), world.numbers)
        return Situation(self._interpreter, past, fluents)

    def _done(self) -> tuple[Ground, ...]:
        return actions_in(self._past)

    def _world(self) -> StoredWorld:
        return self._interpreter.world(self._fluents)

    def _actions(self, text: str, first: int = 1) -> list[Ground]:
        return read_plan(text_source(text, "<action>"), self._task, first)

    def _formula(self, text: str) -> Condition:
        return read_formula(text_source(text, "<formula>"), self._task)


def situation_after(start: Task | Situation, after: Steps) -> Situation:
    """The actions are a `Plan`, a list of steps, their text, or a file of them."""
    now = start if isinstance(start, Situation) else Situation(Interpreter(task_of(start)))
    return now._after(read_plan(steps_source(after), now._task))


def query(task: Task | Situation, formula: str, after: Steps = ()) -> Answer:
    """What holds after some actions, or what an expression is worth there."""
    return situation_after(task, after).query(formula)


class Axioms(Theory):
    """A domain's precondition and successor-state axioms. `str` gives them as text."""

    def __str__(self) -> str:
        return theory_text(self)


def axioms(domain: DomainInput) -> Axioms:
    return Axioms(**theory(read_domain(source(domain)))._asdict())
