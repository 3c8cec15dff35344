"""The state graph: its size, and the part of it that lies around a plan."""

from __future__ import annotations

from planner.containers.arrays import Ints, ints
from planner.model.errors import LimitError, UsageError
from planner.model.formulas import parenthesised
from planner.model.results import StateGraph
from planner.search.graphs.reachable import Reachable
from planner.solving.checks import check_limits
from planner.solving.run import Run
from planner.spaces.describing import Describer
from planner.spaces.ground import State as Cursor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.model.results import Plan, State
    from planner.model.task import Ground, Task
    from planner.solving.options import Options

# Around a plan the picture matters most, and the space may be infinite: about a second's work.
COUNTING_WORK = 200_000_000


def state_graph(task: Task, options: Options, keep: int, plan: Plan | None) -> StateGraph:
    """Holds at most `keep` states: those of the plan, then the nearest to them.

    Without a plan it counts the whole graph, or raises `LimitError`. With one, a count that takes
    long or meets a limit is left unfinished, and the graph is not `complete`.
    """
    check_limits(options)
    if not isinstance(keep, int) or keep < 0:
        raise UsageError(f"keep must be a whole number, 0 or more, and not {keep!r}")
    run = Run(task, options)
    run.prepare(keep_all_plans=True)
    run.phase = "exploring"
    part = Excerpt(run, keep).around(plan.actions if plan else ())
    search = Reachable(run.space, run.meter)
    try:
        for _ in run.follow(search, COUNTING_WORK if plan else float("inf")):
            pass
    except (LimitError, MemoryError) as error:
        if plan is None:
            raise error if isinstance(error, LimitError) else LimitError("out-of-memory") from None
    return part.replace(
        state_count=max(search.states.count, len(part.states)),
        transition_count=max(search.generated, len(part.edges)),
        complete=search.expanded == search.states.count,
    )


class Excerpt:
    """Up to `keep` packed states, numbered as they are met."""

    def __init__(self, run: Run, keep: int) -> None:
        self.run, self.keep, self.cursor = run, keep, Cursor(run.space, run.meter)
        self.numbers: dict[tuple[int, ...], int] = {}
        self.packed: list[tuple[int, ...]] = []

    def around(self, actions: tuple[Ground, ...]) -> StateGraph:
        self._number(self.cursor.initial)
        steps = self._walk(actions) if self.packed else []
        describe = Describer(self.run.ground).describe
        states: list[State] = []
        edges: dict[tuple[int, Ground, int], int] = {}
        goals = set()
        for source, _ in enumerate(self.packed):  # It grows meanwhile.
            for action, operator in self._leaving(source).items():
                if (target := self._target(operator)) is not None:
                    edges[source, action, target] = len(edges)
            states.append(describe(self.cursor))
            if self.cursor.is_goal():
                goals.add(source)
        plan = tuple([edges[step] for step in steps])
        return StateGraph(0, 0, tuple(states), tuple(edges), frozenset(goals), plan)

    def _walk(self, actions: tuple[Ground, ...]) -> list[tuple[int, Ground, int]]:
        """The plan's edges, as far as there is room for their states."""
        steps, source = [], 0
        for action in actions:
            operator = self._leaving(source).get(action)
            if operator is None:
                raise UsageError(f"the plan's step {parenthesised(*action)} cannot be done")
            target = self._target(operator)
            if target is None:
                break
            steps.append((source, action, target))
            source = target
        return steps

    def _leaving(self, number: int) -> dict[Ground, int]:
        """Moves the cursor to a state, and gives the operators that apply there by name."""
        self.run.tick()
        self.cursor.initial = ints(self.packed[number])
        self.cursor.reset()
        found = Ints()
        self.cursor.find_applicable(found)
        name = self.run.ground.names.action
        return {name(operator): operator for operator in sorted(found.tolist())}

    def _target(self, operator: int) -> int | None:
        self.cursor.apply(operator)
        return self._number(self.cursor.child)

    def _number(self, words: Ints) -> int | None:
        packed = tuple(words.tolist())
        if packed not in self.numbers and len(self.packed) < self.keep:
            self.numbers[packed] = len(self.packed)
            self.packed.append(packed)
        return self.numbers.get(packed)
