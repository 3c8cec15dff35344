"""The ground task as a graph, whose automorphisms are the task's symmetries."""

from __future__ import annotations

import cython

from planner.containers.arrays import LOW_BITS, NONE, Ints, Lists
from planner.containers.meter import Meter
from planner.containers.tables import Rows, Sequences
from planner.ground_task.task import GroundTask, Operators

FACT = 0
VARIABLE = 1
GOAL = 2
AXIOM = 3
EFFECT = 4
OPERATOR = 5

# The role of a part in a vertex.
REQUIRED = 0
GIVEN = 1


@cython.final
@cython.cclass
class Structure:
    """The facts are the first vertices. Each other vertex is a label and a bag of earlier ones.

    Vertices that are equal are one. A link is twice a vertex plus its role, and vertex `v` is
    `vertices.lists[v]`: a label and then its links, sorted. The initial state has no part in it.
    """

    meter: Meter
    fact_count: cython.int
    count: cython.int
    labels: Rows
    vertices: Sequences
    neighbours: Lists  # Per vertex, links to its parts and to what it is a part of.
    parts: Ints  # Of the vertex that is being made.
    label: Ints
    touched: Ints

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.meter, self.fact_count = meter, task.fact_count
        self.labels, self.vertices, self.neighbours = Rows(3), Sequences(), Lists()
        self.parts, self.label = Ints(1), Ints(3)
        for fact in range(task.fact_count):
            self.parts.push(2 * fact)  # Being its own part keeps it apart from other facts.
            self._close(FACT, task.negative[fact])
        for variable in range(task.variable_count):
            for fact in range(task.first_fact[variable], task.first_fact[variable + 1]):
                self.parts.push(2 * fact)
            self._close(VARIABLE, 2 * (task.layers[variable] + 1) + (variable < task.basic_count))
        for i in range(task.goal.size):
            self.parts.push(2 * task.goal[i])
        self._close(GOAL, 0)
        for axiom in range(task.axiom_heads.size):
            self._add_parts(task.axiom_bodies, axiom, REQUIRED)
            self.parts.push(2 * task.axiom_heads[axiom] + GIVEN)
            self._close(AXIOM, 0)
        self._add_operators(task.operators)
        self.count = self.vertices.lists.count
        self.touched = Ints(self.count)
        self._link()

    @cython.cfunc
    def _add_operators(self, operators: Operators) -> None:
        effects, first = Ints(), operators.first_conditional.data
        for operator in range(operators.count):
            effects.clear()
            for effect in range(first[operator], first[operator + 1]):
                self._add_parts(operators.conditions, effect, REQUIRED)
                self._add_parts(operators.conditional_effects, effect, GIVEN)
                effects.push(2 * self._close(EFFECT, 0))
            self.parts.extend(effects)
            self._add_parts(operators.preconditions, operator, REQUIRED)
            self._add_parts(operators.effects, operator, GIVEN)
            self._close(OPERATOR, operators.costs[operator])

    @cython.cfunc
    def _add_parts(self, facts: Lists, index: cython.int, role: cython.int) -> None:
        for i in range(facts.starts[index], facts.starts[index + 1]):
            self.parts.push(2 * facts.items[i] + role)

    @cython.cfunc
    def _close(self, kind: cython.int, detail: cython.longlong) -> cython.int:
        label = self.label.data
        label[0], label[1], label[2] = kind, detail & LOW_BITS, detail >> 31
        return self._vertex(self.labels.insert(self.label))

    @cython.cfunc
    def _vertex(self, label: cython.int) -> cython.int:
        """The number of the vertex with this label and `parts`, which it empties."""
        parts = self.parts
        self.meter.spend(60 + 12 * parts.size)
        parts[0] = label
        parts.sort_range(1, parts.size)
        vertex = self.vertices.insert(parts)
        parts.size = 1
        return vertex

    @cython.cfunc
    def _link(self) -> None:
        starts, items = self.vertices.lists.starts.data, self.vertices.lists.items.data
        links = Lists()
        for vertex in range(self.count):
            if vertex >= self.fact_count:
                links.items.extend_raw(items, starts[vertex] + 1, starts[vertex + 1])
            links.close()
        wholes = links.inverted(2 * self.count, self.meter)
        for vertex in range(self.count):
            self.neighbours.items.extend_raw(
                links.items.data, links.starts[vertex], links.starts[vertex + 1]
            )
            for role in range(2):
                link = 2 * vertex + role
                for i in range(wholes.starts[link], wholes.starts[link + 1]):
                    self.neighbours.items.push(2 * wholes.items[i] + role)
            self.neighbours.close()
            self.meter.spend(10 + 3 * self.neighbours.length(vertex))

    @cython.cfunc
    def label_of(self, vertex: cython.int) -> cython.int:
        return self.vertices.lists.items[self.vertices.lists.starts[vertex]]

    @cython.cfunc
    def is_given(self, fact: cython.int) -> cython.bint:
        """Whether anything makes the fact true. Links in that role come last."""
        last = self.neighbours.starts[fact + 1] - 1
        return self.neighbours.items[last] & 1 == GIVEN

    @cython.cfunc
    def is_symmetry(self, of_facts: Ints) -> cython.bint:
        """Whether this map of the facts is a permutation that takes the task to itself."""
        images, lists = Ints(self.count, NONE), self.vertices.lists
        self.touched.fill(False)
        self.meter.spend(3 * self.count)
        for fact in range(self.fact_count):
            image = of_facts[fact]
            if images[image] != NONE or self.label_of(image) != self.label_of(fact):
                return False
            images[image] = fact
        for vertex in range(self.count):
            image = of_facts[vertex] if vertex < self.fact_count else vertex
            if vertex >= self.fact_count and self.touched[vertex]:
                for i in range(lists.starts[vertex] + 1, lists.starts[vertex + 1]):
                    link = lists.items[i]
                    self.parts.push(2 * images[link >> 1] + (link & 1))
                image = self._vertex(self.label_of(vertex))
                if image >= self.count:
                    return False
            images[vertex] = image
            if image != vertex:
                starts = self.neighbours.starts.data
                for i in range(starts[vertex], starts[vertex + 1]):
                    self.touched[self.neighbours.items[i] >> 1] = True
        return True
