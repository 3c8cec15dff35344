"""Domain transition graphs (Bäckström and Jonsson 1998): the ways in which each variable changes.

A graph's nodes are the variable's facts. An operator that may start from any of them leaves from
one more node, the variable's *hub*, to which each fact has a free edge.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, Longs, grouped
from planner.containers.meter import Meter
from planner.containers.queues import Heap
from planner.ground_task.task import GroundTask

NO_WAY = 1 << 50  # The distance where there is no path. Thousands of them can still be added.


@cython.ccall
def possible_effects(task: GroundTask, meter: Meter) -> Lists:
    """Per operator, the facts that it may make true."""
    operators, effects = task.operators, Lists()
    if not task.has_conditional_effects:
        return operators.effects
    for operator in meter.each(operators.count):
        start = effects.items.size
        effects.items.extend_list(operators.effects, operator)
        for effect in operators.conditionals[operator]:
            effects.items.extend_list(operators.conditional_effects, effect)
        effects.items.sort_unique(start)
        effects.close()
    return effects


@cython.inline
@cython.nogil
def fact_of(task: GroundTask, variable: cython.int, facts: Lists, index: cython.int) -> cython.int:
    """The variable's fact in `facts[index]`, or NONE."""
    for fact in facts[index]:
        if task.variable_of[fact] == variable:
            return fact
    return NONE


@cython.cclass
class Transitions:
    """Of the operators between two nodes, an edge has the one of least weight."""

    task: GroundTask
    sources: Ints  # Per edge, as are the next three.
    targets: Ints
    operators: Ints  # NONE on the way to a hub.
    weights: Longs
    leaving: Lists  # Per node, as is the next.
    entering: Lists

    def __init__(self, task: GroundTask, achievers: Lists, weights: Longs, meter: Meter) -> None:
        """`achievers` is per fact, and `weights` per operator."""
        self.task, self.weights = task, Longs()
        self.sources, self.targets, self.operators = Ints(), Ints(), Ints()
        node_count = task.fact_count + task.basic_count
        latest = Ints(node_count, NONE)  # Per node, the last edge that leaves it.
        for fact in range(task.first_fact[task.basic_count]):
            variable, first = task.variable_of[fact], self.sources.size
            for operator in achievers[fact]:
                source = fact_of(task, variable, task.operators.preconditions, operator)
                source = task.fact_count + variable if source == NONE else source
                edge = latest[source]
                if edge < first:
                    latest[source] = self.sources.size
                    self._add(source, fact, operator, weights[operator])
                elif weights[operator] < self.weights[edge]:
                    self.operators[edge], self.weights[edge] = operator, weights[operator]
            meter.spend(10 + 10 * achievers.length(fact))
        for fact in range(task.first_fact[task.basic_count]):
            hub = task.fact_count + task.variable_of[fact]
            if latest[hub] != NONE:
                self._add(fact, hub, NONE, 0)
        self.leaving = grouped(self.sources, node_count)
        self.entering = grouped(self.targets, node_count)

    @cython.cfunc
    def _add(
        self, source: cython.int, target: cython.int, operator: cython.int, weight: cython.longlong
    ) -> None:
        self.sources.push(source)
        self.targets.push(target)
        self.operators.push(operator)
        self.weights.push(weight)


@cython.cclass
class Distances:
    """Shortest paths from a *root* to the other facts of its variable, or with `backward`, to it.

    A root's table is made when it is first asked for. One thread uses it.
    """

    graph: Transitions
    task: GroundTask
    meter: Meter
    edges: Lists  # Per node, those that lead away from the root,
    ends: Ints  # and per edge, where.
    offsets: Ints  # Per root, where its table starts, or NONE. A table's last entry is the hub's.
    distances: Longs
    operators: Ints  # The one on the path that is furthest from the root.
    queue: Heap

    def __init__(self, graph: Transitions, meter: Meter, *, backward: bool) -> None:
        self.graph, self.task, self.meter = graph, graph.task, meter
        self.edges = graph.entering if backward else graph.leaving
        self.ends = graph.sources if backward else graph.targets
        self.offsets, self.queue = Ints(graph.task.fact_count, NONE), Heap()
        self.distances, self.operators = Longs(), Ints()

    @cython.ccall
    @cython.inline
    @cython.nogil
    def between(self, root: cython.int, fact: cython.int) -> cython.longlong:
        if self.offsets[root] == NONE:
            self.explore(root)
        first = self.task.first_fact[self.task.variable_of[root]]
        return self.distances[self.offsets[root] + fact - first]

    @cython.nogil
    def operator_at(self, root: cython.int, fact: cython.int) -> cython.int:
        """Backward, the first step from the fact to the root. NONE if there is no path."""
        if self.offsets[root] == NONE:
            self.explore(root)
        return self.operators[self._entry(root, fact)]

    @cython.nogil
    def _entry(self, root: cython.int, node: cython.int) -> cython.int:
        variable = self.task.variable_of[root]
        position = min(node, self.task.end_of_facts(variable)) - self.task.first_fact[variable]
        return self.offsets[root] + position

    @cython.nogil
    def explore(self, root: cython.int) -> None:
        self.offsets[root] = self.distances.size
        size = self.distances.size + self.task.facts_of.length(self.task.variable_of[root]) + 1
        self.distances.resize(size, NO_WAY)
        self.operators.resize(size, NONE)
        self.distances[self._entry(root, root)] = 0
        self.queue.push(0, 0, root)
        while self.queue.size:
            distance = self.queue.least_key()
            node = self.queue.pop()
            here = self._entry(root, node)
            if distance > self.distances[here]:
                continue
            for edge in self.edges[node]:
                entry, operator = self._entry(root, self.ends[edge]), self.graph.operators[edge]
                if distance + self.graph.weights[edge] < self.distances[entry]:
                    self.distances[entry] = distance + self.graph.weights[edge]
                    self.operators[entry] = self.operators[here] if operator == NONE else operator
                    self.queue.push(self.distances[entry], 0, self.ends[edge])
            self.meter.spend(30 + 4 * self.edges.length(node))
