"""The state graph: its size, and the part of it that lies around a plan."""

from planner.containers.arrays import Ints, ints
from planner.containers.meter import Meter
from planner.grounding.ground import ground
from planner.model.constraints import without_preferences
from planner.model.errors import LimitError, UsageError
from planner.model.formulas import parenthesised
from planner.model.results import Plan, State, StateGraph
from planner.model.task import Ground, Task
from planner.search.graphs.reachable import Reachable
from planner.search.search import EXHAUSTED
from planner.solving.checks import check_limits
from planner.solving.monitor import Monitor
from planner.solving.options import Options
from planner.spaces.describing import Describer
from planner.spaces.workspace import Workspace
from planner.transforms.constraints import compile_constraints

# Around a plan the picture matters most, and the space may be infinite: about a second's work.
COUNTING_WORK = 200_000_000
STATE_WORK = 100_000  # Of naming a state and its actions.


def state_graph(task: Task, options: Options, keep: int, plan: Plan | None) -> StateGraph:
    """Holds at most `keep` states: those of the plan, then the nearest to them.

    Without a plan it counts the whole graph, or raises `LimitError`. With one, a count that takes
    long or meets a limit is left unfinished, and the graph is not `complete`.
    """
    check_limits(options)
    if not isinstance(keep, int) or keep < 0:
        raise UsageError(f"keep must be a whole number, 0 or more, and not {keep!r}")
    monitor = Monitor(options)
    meter = Meter(monitor.tick)
    if task.constraints:
        task = compile_constraints(without_preferences(task), exact_states=True).task
    workspace = Workspace(ground(task, monitor.tick, keep_all_plans=True), meter)
    monitor.phase = "exploring"
    part = Excerpt(workspace, meter, keep).around(plan.actions if plan else ())
    search, deadline = Reachable(workspace.problem, meter), meter.work + COUNTING_WORK
    try:
        while monitor.advance(search) != EXHAUSTED and (plan is None or meter.work < deadline):
            pass
    except (LimitError, MemoryError) as error:
        if plan is None:
            raise error if isinstance(error, LimitError) else LimitError("out-of-memory") from None
    return part.replace(
        state_count=max(search.states.count, len(part.states)),
        transition_count=max(search.successors.generated, len(part.edges)),
        complete=search.has_seen_all(),
    )


class Excerpt:
    """Up to `keep` packed states, numbered as they are met."""

    def __init__(self, workspace: Workspace, meter: Meter, keep: int) -> None:
        self.task, self.keep, self.cursor = workspace.task, keep, workspace.problem.cursor(meter)
        self.numbers: dict[tuple[int, ...], int] = {}
        self.packed: list[tuple[int, ...]] = []

    def around(self, actions: tuple[Ground, ...]) -> StateGraph:
        self._number(self.cursor.words)
        steps = self._walk(actions) if self.packed else []
        describe = Describer(self.task).describe
        states: list[State] = []
        edges: dict[tuple[int, Ground, int], int] = {}
        goals = set()
        for source, _ in enumerate(self.packed):  # It grows meanwhile.
            for action, operator in self._leaving(source).items():
                if (target := self._target(operator)) is not None:
                    edges[source, action, target] = len(edges)
            states.append(describe(self.cursor))
            if self.cursor.satisfies(self.task.goal):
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
        self.cursor.meter.spend(STATE_WORK)
        self.cursor.load(ints(self.packed[number]))
        found = Ints()
        self.cursor.find_applicable(found)
        name = self.task.names.action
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
