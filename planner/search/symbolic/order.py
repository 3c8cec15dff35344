"""Orders the variables so that those which act on each other are close, as diagrams need.

Local search swaps pairs of variables to lower the sum of squared distances between neighbours in
the causal graph (Kissmann and Edelkamp, "Improving cost-optimal domain-independent symbolic
planning", 2011). Here a link weighs more, the more operators make it.
"""

from __future__ import annotations

import cython

from planner.analysis.causal_graph import CausalGraph
from planner.containers.arrays import NONE, Ints, Lists, Longs
from planner.containers.meter import Meter
from planner.containers.random import Random
from planner.containers.tables import Rows
from planner.ground_task.task import GroundTask

# A link's weight is its number of uses to the power DAMPING, scaled up to HEAVIEST. More of either
# would let a few busy links decide the order.
HEAVIEST = 15
DAMPING = 0.4
GOAL_USES = 4  # What an operator counts as, if it achieves a goal.
# A hub is linked to this share of the variables. If more than MOST_HUBS of them are, none counts.
HUB_LINKS = 0.75
MOST_HUBS = 0.3
# More of these would find a slightly better order, later.
RESTARTS = 20
SWAPS_PER_PAIR = 6
MOST_WORK = 30_000_000
SWAP_WORK = 6


@cython.cclass
class VariableLinks:
    """The causal graph without directions, plus links between variables that change together."""

    task: GroundTask
    meter: Meter
    links: Rows  # Pairs of variables, the lower first.
    weights: Ints  # Per link.
    links_of: Lists  # Per variable.
    hubs: list[int]
    pair: Ints

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.meter = task, meter
        self.links, self.weights, self.pair = Rows(2, meter), Ints(), Ints(2)
        graph, uses = CausalGraph(task, task.operators.preconditions, meter), self._uses()
        for variable in range(task.variable_count):
            graph.find_arcs_into(variable)
            for operator in graph.changers[variable]:
                graph.add_arcs(task.operators.effects, operator, operator, variable)
            for effect in graph.conditional_changers[variable]:
                owner = graph.owners[effect]
                graph.add_arcs(task.operators.conditional_effects, effect, owner, variable)
            for arc in range(graph.sources.size):
                link = self.links.insert(self._pair(graph.sources[arc], variable))
                self.weights.resize(self.links.count, 0)
                self.weights[link] += 1 if graph.makers[arc] == NONE else uses[graph.makers[arc]]
        ends = Lists()
        for link in range(self.links.count):
            ends.items.extend_range(self.links.cells, 2 * link, 2 * link + 2)
            ends.close()
        self.links_of = ends.inverted(task.variable_count, meter)
        self._set_hubs_apart()
        self._scale_weights()

    @cython.cfunc
    def _uses(self) -> Ints:
        """What each operator counts as."""
        uses = Ints(self.task.operators.count, 1)
        achievers = self.task.operators.effects.inverted(self.task.fact_count, self.meter)
        for fact in self.task.goal:
            for operator in achievers[fact]:
                uses[operator] = GOAL_USES
        return uses

    @cython.cfunc
    def _scale_weights(self) -> None:
        most: float = max(self.weights.tolist(), default=0)
        for link in self.meter.each(self.links.count):
            if self.weights[link]:
                share = self.weights[link] / most
                self.weights[link] = 1 + int(HEAVIEST * share**DAMPING)

    def _set_hubs_apart(self) -> None:
        """A few variables that are linked to nearly all would drown the links among the rest."""
        count = self.task.variable_count
        many = HUB_LINKS * (count - 1)
        self.hubs = [v for v in range(self.task.basic_count) if self.links_of.length(v) >= many]
        if len(self.hubs) > MOST_HUBS * count:
            self.hubs = []
        for hub in self.hubs:
            for link in self.links_of[hub]:
                self.weights[link] = 0

    @cython.cfunc
    def _pair(self, one: cython.int, other: cython.int) -> Ints:
        self.pair[0], self.pair[1] = min(one, other), max(one, other)
        return self.pair

    @cython.cfunc
    def weight(self, one: cython.int, other: cython.int) -> cython.int:
        link = self.links.find(self._pair(one, other))
        return 0 if link == NONE else self.weights[link]


@cython.cclass
class Arrangement:
    """A position for each variable. Its spread is the weighted sum of squared lengths of links."""

    graph: VariableLinks
    positions: Ints
    degrees: Longs  # Per variable, the weight of its links,
    pulls: Longs  # and the weighted sum of its neighbours' positions.
    random: Random

    def __init__(self, graph: VariableLinks) -> None:
        self.graph, self.random = graph, Random(1)
        count = graph.links_of.count
        self.positions, self.degrees, self.pulls = Ints(count), Longs(count), Longs(count)
        for i in range(2 * graph.links.count):
            self.degrees[graph.links.cells[i]] += graph.weights[i >> 1]
        for variable in range(count):
            self._move(variable, variable)

    @cython.cfunc
    def _move(self, variable: cython.int, position: cython.int) -> None:
        graph = self.graph
        shift = position - self.positions[variable]
        self.positions[variable] = position
        for link in graph.links_of[variable]:
            neighbour = graph.links.cell(link, 0) + graph.links.cell(link, 1) - variable
            self.pulls[neighbour] += graph.weights[link] * shift
        graph.meter.spend(2 * graph.links_of.length(variable))

    @cython.cfunc
    def _swap(self, one: cython.int, other: cython.int) -> None:
        position = self.positions[one]
        self._move(one, self.positions[other])
        self._move(other, position)

    @cython.cfunc
    def _change(self, variable: cython.int, position: cython.longlong) -> cython.longlong:
        """By how much the spread would grow if this variable alone moved there."""
        old: cython.longlong = self.positions[variable]
        degree, pull = self.degrees[variable], self.pulls[variable]
        return (position - old) * (degree * (position + old) - 2 * pull)

    @cython.cfunc
    def shuffle(self) -> None:
        for variable in range(self.positions.size):
            self._swap(variable, self.random.below(self.positions.size))

    @cython.cfunc
    def improve(self, swaps: cython.longlong) -> None:
        positions, count = self.positions, self.positions.size
        for _ in range(swaps):
            one, other = self.random.below(count), self.random.below(count)
            change = self._change(one, positions[other]) + self._change(other, positions[one])
            if change < 0:
                # A link between the two keeps its length, but was counted twice as closing.
                distance: cython.longlong = positions[one] - positions[other]
                if change + 2 * distance * distance * self.graph.weight(one, other) < 0:
                    self._swap(one, other)
            self.graph.meter.spend(SWAP_WORK)

    @cython.cfunc
    def spread(self) -> cython.longlong:
        total: cython.longlong = 0
        for variable in range(self.positions.size):
            position: cython.longlong = self.positions[variable]
            total += position * (self.degrees[variable] * position - self.pulls[variable])
        return total


def variable_order(task: GroundTask, meter: Meter) -> list[int]:
    """The basic variables, from the top of a diagram to its bottom."""
    graph, count = VariableLinks(task, meter), task.variable_count
    arrangement = Arrangement(graph)
    swaps = min(
        SWAPS_PER_PAIR * count * cython.cast(cython.longlong, count), MOST_WORK // SWAP_WORK
    )
    deadline = meter.work + MOST_WORK
    results: list[tuple[int, list[int]]] = []
    while len(results) < RESTARTS and meter.work < deadline:
        arrangement.improve(swaps)
        results.append((arrangement.spread(), arrangement.positions.tolist()))
        arrangement.shuffle()
    positions = min(results)[1]
    # At the top, a hub selects the operators that apply before the rest of a diagram is visited.
    for hub in graph.hubs:
        positions[hub] = hub - count
    return sorted(range(task.basic_count), key=positions.__getitem__)
