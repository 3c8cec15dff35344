"""Situations, with actions and formulas as PDDL text, and the axioms behind them."""

from __future__ import annotations

from planner.api.tasks import source
from planner.api.validating import steps_source
from planner.model.errors import UsageError
from planner.model.formulas import parenthesised
from planner.reading.files import text_source
from planner.reading.plans import read_plan
from planner.reading.queries import read_formula
from planner.reading.tasks import read_domain
from planner.situations import situation
from planner.situations.axioms import Theory, theory
from planner.situations.notation import theory_text
from planner.situations.situation import Answer as Answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from planner.api.tasks import DomainInput
    from planner.api.validating import Steps
    from planner.model.formulas import Condition
    from planner.model.results import State
    from planner.model.task import Ground, Task


class Situation:
    """The actions done since the start. It never changes: `do` gives a new one.

    An unknown name in an action or a formula raises `InputError`.
    """

    def __init__(self, ground: situation.Situation) -> None:
        self._ground = ground

    def do(self, *actions: str | Iterable[str]) -> Situation:
        """After these actions or plans. Raises `InvalidPlan` at a step that is not possible."""
        steps: list[Ground] = []
        for part in actions:
            steps += self._actions(
                part if isinstance(part, str) else "\n".join(part), len(steps) + 1
            )
        return Situation(self._ground.do(*steps))

    def poss(self, action: str) -> bool:
        """Whether the action can be done now."""
        actions = self._actions(action)
        if len(actions) != 1:
            raise UsageError(f"poss takes one action, and was given {len(actions)}")
        return self._ground.poss(actions[0])

    def holds(self, formula: str) -> bool:
        """Whether the formula holds now, for some objects if it has free variables."""
        return self._ground.holds(self._formula(formula))

    def query(self, formula: str) -> Answer:
        """As `holds`, with the answers for free variables and the cause of each fluent."""
        return self._ground.query(self._formula(formula))

    def actions(self) -> list[str]:
        """The actions that are possible now."""
        return [parenthesised(*action) for action in self._ground.actions()]

    @property
    def history(self) -> list[str]:
        """The actions done, first to last."""
        return [parenthesised(*action) for action in self._ground.history]

    @property
    def state(self) -> State:
        return self._ground.state

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Situation) and self._ground == other._ground

    def __hash__(self) -> int:
        return hash(self._ground)

    def __repr__(self) -> str:
        return repr(self._ground)

    def _actions(self, text: str, first: int = 1) -> list[Ground]:
        source = text_source(text, "<action>")
        return [step for step, _ in read_plan(source, self._ground.task, first)]

    def _formula(self, text: str) -> Condition:
        return read_formula(text_source(text, "<formula>"), self._ground.task)[0]


def initial(task: Task) -> Situation:
    return Situation(situation.Situation(task))


def query(task: Task, formula: str, after: Steps = ()) -> Answer:
    """What holds after some actions: a `Plan`, a list of steps, their text, or a file of them."""
    actions = [step for step, _ in read_plan(steps_source(after), task)]
    return Situation(situation.Situation(task).do(*actions)).query(formula)


class Axioms(Theory):
    """A domain's precondition and successor-state axioms. `str` gives them as text."""

    def __str__(self) -> str:
        return theory_text(self)


def axioms(domain: DomainInput) -> Axioms:
    return Axioms(**theory(read_domain(source(domain)))._asdict())
