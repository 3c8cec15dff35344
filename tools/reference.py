"""The reachable states and the optimal cost of a small task, by the plain interpreter alone.

This is the oracle of the property tests. It is slow, and meant for a few thousand states.
"""

from __future__ import annotations

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from planner.model.formulas import ADDITIVE
from planner.model.places import Source
from planner.model.results import State
from planner.model.syntax import as_tuple, assignments_in, formulas_read, function_terms, symbols_in
from planner.model.task import Task
from planner.reading.tasks import read_task
from planner.situations.interpreter import Interpreter

if TYPE_CHECKING:
    from planner.model.formulas import Number
    from planner.model.task import Ground


class Edge(NamedTuple):
    action: Ground
    target: int
    cost: Number


@dataclass(frozen=True)
class Graph:
    """States in breadth-first order from the initial one, 0, and the edges that leave each.

    Edges are in the order of `Interpreter.applicable`, and include those that change nothing.
    States leave out the functions that only count up costs, such as `total-cost`. An edge's cost
    is what it adds to the metric through those and the number of steps, so the metric must be
    linear in them. `finals` has the metric in each state without that, or None if it is undefined.
    """

    states: list[State]
    edges: list[list[Edge]]
    goals: frozenset[int]
    finals: Sequence[Number | None] = ()

    @cached_property
    def distances(self) -> list[Number | None]:
        """The cost of a cheapest way from each state to a goal, or None if there is none."""
        arrivals: list[list[tuple[Number, int]]] = [[] for _ in self.states]
        for source, edges in enumerate(self.edges):
            for edge in edges:
                arrivals[edge.target].append((edge.cost, source))
        distances: list[Number | None] = [None] * len(self.states)
        queue: list[tuple[Number, int]] = [(0, goal) for goal in sorted(self.goals)]
        while queue:
            distance, state = heapq.heappop(queue)
            if distances[state] is None:
                distances[state] = distance
                for cost, source in arrivals[state]:
                    heapq.heappush(queue, (distance + cost, source))
        return distances

    @cached_property
    def depths(self) -> list[int]:
        """The fewest steps to each state."""
        depths = {0: 0}
        for source, edges in enumerate(self.edges):
            for edge in edges:
                depths.setdefault(edge.target, depths[source] + 1)
        return list(depths.values())

    @property
    def optimal_cost(self) -> Number | None:
        """None if the task has no plan. The metric must read nothing but costs."""
        distance = self.distances[0]
        return None if distance is None else (self.finals[0] or 0) + distance

    @property
    def transition_count(self) -> int:
        return sum(map(len, self.edges))

    def count_plans(self, length: int) -> int:
        """The number of plans of exactly this many steps."""
        counts = [int(state in self.goals) for state in range(len(self.states))]
        for _ in range(length):
            counts = [sum(counts[edge.target] for edge in edges) for edges in self.edges]
        return counts[0]

    def loop_free_plans(self, path: tuple[int, ...] = (0,)) -> list[tuple[Ground, ...]]:
        """Every plan that visits no state twice, in depth-first order."""
        plans: list[tuple[Ground, ...]] = [()] if path[-1] in self.goals else []
        for action, target, _ in self.edges[path[-1]]:
            if target not in path:
                plans += [(action, *rest) for rest in self.loop_free_plans((*path, target))]
        return plans


def task_from(domain: str, problem: str) -> Task:
    """The task in these two texts."""
    return read_task(Source("domain.pddl", domain), Source("problem.pddl", problem))


def explore(task: Task, limit: int = 200_000) -> Graph:
    """Raises `OverflowError` if more than `limit` states are reachable."""
    graph = explore_near(task, limit)
    if len(graph.states) > limit:
        raise OverflowError(f"more than {limit} states")
    return graph


def explore_near(task: Task, limit: int) -> Graph:
    """Stops past `limit` states. Those not yet expanded have no entry in `edges` or `goals`."""
    interpreter = Interpreter(task)
    goal = interpreter.query(task.goal)
    initial = interpreter.initial
    tallies = _tallies(task)
    at_start = {term: value for term, value in initial.values.items() if term[0] in tallies}

    def without_tallies(state: State) -> State:
        return State(state.atoms, {t: v for t, v in state.values.items() if t not in at_start})

    def metric(values: Mapping[Ground, Number], length: int) -> Number | None:
        world = interpreter.world(State(frozenset(), values))
        return interpreter.metric(world, length) if task.metric else length

    @cache
    def cost_of(counted: tuple[tuple[Ground, Number], ...]) -> Number:
        """Reads the metric where all else is 1, since it may be undefined in the real states."""
        others = dict.fromkeys(terms_read - at_start.keys(), 1)
        before, after = metric(others | at_start, 0), metric(others | at_start | dict(counted), 1)
        return 1 if before is None or after is None else after - before

    terms_read = set(map(as_tuple, function_terms(task.metric.expression) if task.metric else ()))
    terms_read = {term for term in terms_read if term[0] in interpreter.functions}
    states = [without_tallies(initial)]
    numbers = {states[0]: 0}
    edges: list[list[Edge]] = []
    goals, finals = set(), []
    for state in states:
        world = interpreter.world(State(state.atoms, {**state.values, **at_start}))
        if goal.holds(world, {}):
            goals.add(len(edges))
        edges.append([])
        finals.append(metric({**state.values, **at_start}, 0))
        for action in interpreter.applicable_in(world):
            flipped, values = interpreter.changes(world, action, 0)
            undone = world.change(flipped, values)
            target = without_tallies(interpreter.state(world))
            world.change(flipped, undone)
            if numbers.setdefault(target, len(states)) == len(states):
                states.append(target)
            counted = tuple([item for item in values.items() if item[0] in at_start])
            edges[-1].append(Edge(action, numbers[target], cost_of(counted)))
        if len(states) > limit:
            break
    return Graph(states, edges, frozenset(goals), finals)


def optimal_cost(task: Task) -> Number | None:
    """The cost of a cheapest plan, or None if there is none. No step may cost less than 0."""
    return explore(task).optimal_cost


def _tallies(task: Task) -> set[str]:
    """The functions for costs that nothing else reads, and that are only added to."""
    counted = {"total-cost", *(symbols_in(task.metric.expression) if task.metric else ())}
    read = {name for formula in formulas_read(task) for name in symbols_in(formula)}
    overwritten = {
        a.target.function for a in assignments_in(task.domain) if a.operator not in ADDITIVE
    }
    return counted - read - overwritten
