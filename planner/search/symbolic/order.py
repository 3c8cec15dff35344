"""Orders the variables so that those which act on each other are close, as diagrams need.

Local search swaps pairs of variables to lower the sum of squared distances between neighbours in
the causal graph (Kissmann and Edelkamp, "Improving cost-optimal domain-independent symbolic
planning", 2011).
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, Lists, Longs
from planner.containers.meter import Meter
from planner.containers.tables import LOW_BITS, Rows
from planner.grounding.task import GroundTask

HUB_SHARE = 0.75
RESTARTS = 20
SWAPS_PER_PAIR = 6
MOST_WORK = 30_000_000


@cython.final
@cython.cclass
class CausalGraph:
    """Links each variable that an operator or axiom changes to those that it reads or changes."""

    task: GroundTask
    meter: Meter
    edges: Rows
    pair: Ints

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.meter = task, meter
        self.edges, self.pair = Rows(2, meter), Ints(2)
        operators = task.operators
        effects, conditional = operators.effects, operators.conditional_effects
        first = operators.first_conditional.data
        for operator in range(operators.count):
            for i in range(effects.starts.data[operator], effects.starts.data[operator + 1]):
                self._link(effects.items.data[i], operators.preconditions, operator)
                self._link(effects.items.data[i], effects, operator)
            for effect in range(first[operator], first[operator + 1]):
                for i in range(
                    conditional.starts.data[effect], conditional.starts.data[effect + 1]
                ):
                    self._link(conditional.items.data[i], operators.preconditions, operator)
                    self._link(conditional.items.data[i], effects, operator)
                    self._link(conditional.items.data[i], operators.conditions, effect)
                    self._link(conditional.items.data[i], conditional, effect)
        for axiom in range(task.axiom_heads.size):
            self._link(task.axiom_heads.data[axiom], task.axiom_bodies, axiom)

    @cython.cfunc
    def _link(self, fact: cython.int, lists: Lists, index: cython.int) -> None:
        variable_of, pair = self.task.variable_of.data, self.pair.data
        for i in range(lists.starts.data[index], lists.starts.data[index + 1]):
            one, other = variable_of[fact], variable_of[lists.items.data[i]]
            if one != other:
                pair[0], pair[1] = min(one, other), max(one, other)
                self.edges.insert(pair, 0)
        self.meter.spend(5 + 8 * lists.length(index))

    @cython.cfunc
    def neighbours(self) -> Lists:
        ends, cells = Lists(), self.edges.cells.data
        for edge in range(self.edges.count):
            ends.append(cells, 2 * edge, 2 * edge + 2)
        result = ends.inverted(self.task.variable_count, self.meter)
        for variable in range(result.count):
            for i in range(result.starts.data[variable], result.starts.data[variable + 1]):
                edge = result.items.data[i]
                result.items.data[i] = cells[2 * edge] + cells[2 * edge + 1] - variable
        return result


@cython.final
@cython.cclass
class Arrangement:
    neighbours: Lists
    meter: Meter
    positions: Ints
    pulls: Longs  # Per variable, the sum of its neighbours' positions.
    seed: cython.longlong

    def __init__(self, neighbours: Lists, meter: Meter) -> None:
        self.neighbours, self.meter, self.seed = neighbours, meter, 1
        self.positions, self.pulls = Ints(neighbours.count), Longs(neighbours.count)
        for variable in range(neighbours.count):
            self._move(variable, variable)

    @cython.cfunc
    def _random_variable(self) -> cython.int:
        self.seed = (self.seed * 1103515245 + 12345) & LOW_BITS
        variable: cython.int = (self.seed * self.positions.size) >> 31
        return variable

    @cython.cfunc
    def _move(self, variable: cython.int, position: cython.int) -> None:
        starts, shift = self.neighbours.starts.data, position - self.positions.data[variable]
        self.positions.data[variable] = position
        for i in range(starts[variable], starts[variable + 1]):
            self.pulls.data[self.neighbours.items.data[i]] += shift
        self.meter.spend(starts[variable + 1] - starts[variable])

    @cython.cfunc
    def _swap(self, one: cython.int, other: cython.int) -> None:
        position = self.positions.data[one]
        self._move(one, self.positions.data[other])
        self._move(other, position)

    @cython.cfunc
    def _change(self, variable: cython.int, position: cython.longlong) -> cython.longlong:
        """By how much the spread would grow if this variable alone moved there."""
        old: cython.longlong = self.positions.data[variable]
        degree = self.neighbours.length(variable)
        return (position - old) * (degree * (position + old) - 2 * self.pulls.data[variable])

    @cython.cfunc
    def shuffle(self) -> None:
        for variable in range(self.positions.size):
            self._swap(variable, self._random_variable())

    @cython.cfunc
    def improve(self, swaps: cython.longlong) -> None:
        positions = self.positions.data
        for _ in range(swaps):
            one, other = self._random_variable(), self._random_variable()
            change = self._change(one, positions[other]) + self._change(other, positions[one])
            if change < 0:
                # A link between the two keeps its length, but was counted twice as closing.
                distance: cython.longlong = positions[one] - positions[other]
                if change + 2 * distance * distance < 0 or not self.neighbours.has(one, other):
                    self._swap(one, other)
            self.meter.spend(6)

    @cython.cfunc
    def spread(self) -> cython.longlong:
        total: cython.longlong = 0
        for variable in range(self.positions.size):
            position: cython.longlong = self.positions.data[variable]
            degree = self.neighbours.length(variable)
            total += position * (degree * position - self.pulls.data[variable])
        return total


def variable_order(task: GroundTask, meter: Meter) -> list[int]:
    """The basic variables, from the top of a diagram to its bottom."""
    neighbours = CausalGraph(task, meter).neighbours()
    arrangement = Arrangement(neighbours, meter)
    swaps = min(SWAPS_PER_PAIR * task.variable_count**2, MOST_WORK // 6)
    deadline = meter.work + MOST_WORK
    results: list[tuple[int, list[int]]] = []
    while len(results) < RESTARTS and meter.work < deadline:
        arrangement.improve(swaps)
        results.append((arrangement.spread(), arrangement.positions.tolist()))
        arrangement.shuffle()
    positions = min(results)[1]
    # A variable that is linked to nearly all would end up in the middle. It serves better at the
    # top, where it selects the operators that apply before the rest of a diagram is visited.
    for variable in range(task.basic_count):
        if neighbours.length(variable) >= HUB_SHARE * (task.variable_count - 1):
            positions[variable] -= task.variable_count
    return sorted(range(task.basic_count), key=positions.__getitem__)
