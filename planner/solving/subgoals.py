"""Reaches the goals in stages, each by greedy search from where the last one ended (Korf 1987).

A stage must end with the earlier ones still holding, though it may undo them on the way. If that
fails, the stage is tried alone, and then passed over. Last comes the whole goal. If it is out of
reach from there, the search backs up, at worst to the start, so it is complete on a finite task.
"""

from __future__ import annotations

from planner.containers.arrays import ints
from planner.model.formulas import Atom, Exists
from planner.model.syntax import as_tuple, leaves
from planner.model.task import Axiom, Signature
from planner.search.eager import BestFirst
from planner.search.search import UNBOUNDED
from planner.situations.interpreter import Interpreter
from planner.solving import estimates
from planner.solving.run import Run
from planner.spaces.describing import Describer
from planner.spaces.ground import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator

    from planner.model.formulas import Condition, Number
    from planner.model.results import Visit
    from planner.model.task import Task
    from planner.solving.run import Steps

# The work that a stage may take: about a second, and more on a large task.
STAGE_WORK = 500_000_000
WORK_PER_SIZE = 2000


def stage_name(number: int) -> str:
    return f"stage {number}"  # No name in a file has a space.


def with_stages(task: Task, stages: tuple[Condition, ...]) -> Task:
    """With a derived predicate for each stage. Any objects may stand for its free variables."""
    domain, free_variables = task.domain, Interpreter(task).free_variables
    stratum = max([axiom.stratum + 1 for axiom in domain.axioms], default=0)
    axioms = []
    for number, stage in enumerate(stages):
        free = tuple(free_variables(stage))
        axioms.append(
            Axiom(stage_name(number), (), Exists(free, stage) if free else stage, stratum)
        )
    predicates = {**domain.predicates, **{a.predicate: Signature(a.predicate) for a in axioms}}
    return task.replace(
        domain=domain.replace(predicates=predicates, axioms=(*domain.axioms, *axioms))
    )


def in_stages(run: Run) -> Steps:
    route = Route(run)
    kept: list[int] = []
    budget = STAGE_WORK + WORK_PER_SIZE * run.ground.size
    for stage in route.given_stages if run.options.stages else goal_order(run):
        if not (yield from route.reach([*kept, stage], budget)) and kept and run.options.stages:
            yield from route.reach([stage], budget)
        kept = [fact for fact in dict.fromkeys([*kept, stage]) if route.end.holds[fact]]
    retreat = 1
    while not (yield from route.reach(run.ground.goal.tolist(), float("inf"))):
        if not route.legs:
            run.prove(UNBOUNDED)
            return
        route.back_up(retreat)
        retreat *= 2
    yield route.plan


def goal_order(run: Run) -> list[int]:
    """The goal's facts as they are written, but each after those that would have to undo it."""
    goals = run.ground.goal.tolist()
    written = [leaf for leaf, _ in leaves(run.task.goal) if isinstance(leaf, Atom)]
    ranks = {as_tuple(atom): rank for rank, atom in enumerate(written)}
    spoilers = estimates.landmarks(run, run.meter).graph.spoilers
    waiting = {
        goal: {other for other in spoilers[goal] if other < len(goals)}
        for goal in sorted(
            range(len(goals)), key=lambda g: ranks.get(run.ground.names.atom(goals[g]) or (), -1)
        )
    }
    order = []
    while waiting:
        first = min(waiting, key=lambda goal: len(waiting[goal]))
        order.append(goals[first])
        del waiting[first]
        for earlier in waiting.values():
            earlier.discard(first)
        run.tick()
    return order


class Route:
    """The plan so far, in legs, and a cursor at its end."""

    def __init__(self, run: Run) -> None:
        self.run, self.end = run, State(run.space, run.meter)
        self.cost: Number = 0
        self.legs: list[list[int]] = []
        self.describer = describer = Describer(run.ground)
        stages = [(stage_name(number),) for number in range(len(run.options.stages))]
        # A stage with no fact holds always or never.
        self.given_stages = [describer.atoms.index(s) for s in stages if s in describer.atoms]
        describer.constant -= set(stages)
        for fact in self.given_stages:
            describer.atoms[fact] = None

    @property
    def plan(self) -> list[int]:
        return [operator for leg in self.legs for operator in leg]

    def back_up(self, legs: int) -> None:
        del self.legs[-legs:]
        self.cost = self.end.exact_cost_of_steps(ints(self.plan))

    def reach(self, facts: list[int], budget: float) -> Generator[None, None, bool]:
        """Adds a leg that ends where these facts hold, and tells whether it could."""
        if all(self.end.holds[fact] for fact in facts):
            return True
        ground = self.run.ground
        whole = ground.initial, ground.numerics.initial, ground.goal
        # Searches and heuristics read their start and goal from the task, so it is lent to the leg.
        ground.initial = ints(self.end.values.tolist()[: ground.basic_count])
        values = [self.end.numbers.value(slot) for slot in range(ground.numerics.slot_count)]
        ground.numerics.initial = values + whole[1][len(values) :]
        ground.goal = ints(sorted(set(facts)))
        leg = None
        try:
            for leg in self._search(budget):
                if leg is None:
                    yield None
        finally:
            ground.initial, ground.numerics.initial, ground.goal = whole
        if leg is not None:
            self.legs.append(leg)
            for operator in leg:
                self.cost += self.end.exact_cost(operator)
                self.end.step(operator)
        return leg is not None

    def _search(self, budget: float) -> Steps:
        """On a run of its own, since what it proves holds only for the leg."""
        run = self.run
        depth, cost = len(self.plan), run.scale.amount(self.cost)

        def observer(visit: Visit) -> None:
            run.report(visit.replace(depth=depth + visit.depth, cost=cost + visit.cost))

        watching = observer if run.options.observed else None
        part = Run(run.task, run.options.replace(trace=False, observer=watching, on_progress=None))
        part.ground, part.space, part.limits = run.ground, run.space, run.limits
        part.scale, part.counts = run.scale, run.counts
        part.cursor = State(run.exact_space, run.meter)
        part.shared(Describer, lambda: self.describer)
        heuristic = estimates.chosen_heuristic(part, run.meter, "ff")
        return part.follow(
            BestFirst(run.space, run.meter, heuristic, 0, in_domain_order=True), budget
        )
