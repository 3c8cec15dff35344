"""Orders the variables so that those which act on each other are close, as diagrams need.

Local search swaps pairs of variables to lower the sum of squared distances between neighbours in
the causal graph (Kissmann and Edelkamp, "Improving cost-optimal domain-independent symbolic
planning", 2011). Here a link weighs more, the more operators make it.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import LOW_BITS, NONE, Ints, Lists, Longs
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.ground_task.task import GroundTask

HEAVIEST = 15
DAMPING = 0.4  # A link's weight is its number of uses to this power, scaled.
GOAL_USES = 4  # What an operator counts as, if it achieves a goal.
HUB_LINKS = 0.75  # Shares of the variables, as is the next.
MOST_HUBS = 0.3
RESTARTS = 20
SWAPS_PER_PAIR = 6
SWAP_WORK = 6
MOST_WORK = 30_000_000


@cython.final
@cython.cclass
class CausalGraph:
    """Links each variable that an operator or axiom changes to those that it reads or changes."""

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
        effects, wanted = task.operators.effects, Ints(task.fact_count)
        for i in range(task.goal.size):
            wanted[task.goal[i]] = True
        for operator in range(task.operators.count):
            uses: cython.int = 1
            for i in range(effects.starts[operator], effects.starts[operator + 1]):
                if wanted[effects.items[i]]:
                    uses = GOAL_USES
            for _ in range(uses):
                self._link_operator(operator)
        for axiom in range(task.axiom_heads.size):
            self._link(task.axiom_heads[axiom], task.axiom_bodies, axiom)
        ends = Lists()
        for link in range(self.links.count):
            ends.append_raw(self.links.cells.data, 2 * link, 2 * link + 2)
        self.links_of = ends.inverted(task.variable_count, meter)
        self._set_hubs_apart()
        self._scale_weights()

    @cython.cfunc
    def _scale_weights(self) -> None:
        most: float = max(self.weights.tolist(), default=0)
        for link in range(self.links.count):
            if self.weights[link]:
                share = self.weights[link] / most
                self.weights[link] = 1 + int(HEAVIEST * share**DAMPING)
            self.meter.spend(50)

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
    def _link_operator(self, operator: cython.int) -> None:
        operators = self.task.operators
        effects, conditional = operators.effects, operators.conditional_effects
        for i in range(effects.starts[operator], effects.starts[operator + 1]):
            self._link(effects.items[i], operators.preconditions, operator)
            self._link(effects.items[i], effects, operator)
        first = operators.first_conditional.data
        for effect in range(first[operator], first[operator + 1]):
            for i in range(conditional.starts[effect], conditional.starts[effect + 1]):
                self._link(conditional.items[i], operators.preconditions, operator)
                self._link(conditional.items[i], effects, operator)
                self._link(conditional.items[i], operators.conditions, effect)
                self._link(conditional.items[i], conditional, effect)

    @cython.cfunc
    def _link(self, fact: cython.int, lists: Lists, index: cython.int) -> None:
        variable_of = self.task.variable_of.data
        for i in range(lists.starts[index], lists.starts[index + 1]):
            one, other = variable_of[fact], variable_of[lists.items[i]]
            if one != other:
                link = self.links.insert(self._pair(one, other))
                self.weights.resize(self.links.count, 0)
                self.weights[link] += 1
        self.meter.spend(5 + 8 * lists.length(index))

    @cython.cfunc
    def _pair(self, one: cython.int, other: cython.int) -> Ints:
        self.pair[0], self.pair[1] = min(one, other), max(one, other)
        return self.pair

    @cython.cfunc
    def weight(self, one: cython.int, other: cython.int) -> cython.int:
        link = self.links.find(self._pair(one, other))
        return 0 if link == NONE else self.weights[link]


@cython.final
@cython.cclass
class Arrangement:
    """A position for each variable. Its spread is the weighted sum of squared lengths of links."""

    graph: CausalGraph
    positions: Ints
    degrees: Longs  # Per variable, the weight of its links,
    pulls: Longs  # and the weighted sum of its neighbours' positions.
    seed: cython.longlong

    def __init__(self, graph: CausalGraph) -> None:
        self.graph, self.seed = graph, 1
        count = graph.links_of.count
        self.positions, self.degrees, self.pulls = Ints(count), Longs(count), Longs(count)
        for i in range(2 * graph.links.count):
            self.degrees[graph.links.cells[i]] += graph.weights[i >> 1]
        for variable in range(count):
            self._move(variable, variable)

    @cython.cfunc
    def _random_variable(self) -> cython.int:
        self.seed = (self.seed * 1103515245 + 12345) & LOW_BITS
        variable: cython.int = (self.seed * self.positions.size) >> 31
        return variable

    @cython.cfunc
    def _move(self, variable: cython.int, position: cython.int) -> None:
        starts, links = self.graph.links_of.starts.data, self.graph.links_of.items.data
        ends, weights = self.graph.links.cells.data, self.graph.weights.data
        shift = position - self.positions[variable]
        self.positions[variable] = position
        for i in range(starts[variable], starts[variable + 1]):
            neighbour = ends[2 * links[i]] + ends[2 * links[i] + 1] - variable
            self.pulls[neighbour] += weights[links[i]] * shift
        self.graph.meter.spend(2 * (starts[variable + 1] - starts[variable]))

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
            self._swap(variable, self._random_variable())

    @cython.cfunc
    def improve(self, swaps: cython.longlong) -> None:
        positions, work = self.positions.data, cython.cast(cython.int, SWAP_WORK)
        for _ in range(swaps):
            one, other = self._random_variable(), self._random_variable()
            change = self._change(one, positions[other]) + self._change(other, positions[one])
            if change < 0:
                # A link between the two keeps its length, but was counted twice as closing.
                distance: cython.longlong = positions[one] - positions[other]
                if change + 2 * distance * distance * self.graph.weight(one, other) < 0:
                    self._swap(one, other)
            self.graph.meter.spend(work)

    @cython.cfunc
    def spread(self) -> cython.longlong:
        total: cython.longlong = 0
        for variable in range(self.positions.size):
            position: cython.longlong = self.positions[variable]
            total += position * (self.degrees[variable] * position - self.pulls[variable])
        return total


def variable_order(task: GroundTask, meter: Meter) -> list[int]:
    """The basic variables, from the top of a diagram to its bottom."""
    graph, count = CausalGraph(task, meter), task.variable_count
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
