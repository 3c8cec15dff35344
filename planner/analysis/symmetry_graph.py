"""The ground task as a graph, whose automorphisms are the task's symmetries.

It is the problem description graph (Pochter, Zohar and Rosenschein 2011), without the initial
state, and with vertices for axioms and conditional effects.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, Lists
from planner.containers.meter import Meter
from planner.containers.tables import Sequences
from planner.ground_task.task import GroundTask

# The kinds of vertex.
FACT = 0
BASIC_VARIABLE = 1
DERIVED_VARIABLE = 2
GOAL = 3
AXIOM = 4
EFFECT = 5
OPERATOR = 6

# The roles of a part in a vertex.
REQUIRED = 0
GIVEN = 1
ROLES = 2

CHECK_WORK = 4  # To see whether a symmetry moves a vertex.


@cython.cclass
class SymmetryGraph:
    """The facts are the first vertices. Each other vertex is a label and a bag of earlier ones.

    Vertices that are equal are one. A link is a vertex and its role in one number, from `_link`.
    """

    meter: Meter
    fact_count: cython.int
    count: cython.int
    label_numbers: dict[tuple[int, int], int]  # By the kind, and a detail such as the cost.
    labels: Ints  # Per vertex, as are the next three.
    parts: Lists  # The links to its parts.
    required: Lists  # Its neighbours in that role: its parts, and what it is a part of.
    given: Lists
    known: Sequences  # Each vertex after the facts, as its sorted links and then its label.
    links: Ints  # Those of the vertex that is being made.

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.meter, self.fact_count, self.label_numbers = meter, task.fact_count, {}
        self.labels, self.parts, self.known, self.links = Ints(), Lists(), Sequences(meter), Ints()
        for negative in task.negative:
            self.labels.push(self._label(FACT, negative))
            self.parts.close()
        for variable in range(task.variable_count):
            self._add_links(task.facts_of, variable, REQUIRED)
            kind = BASIC_VARIABLE if variable < task.basic_count else DERIVED_VARIABLE
            self._close(self._label(kind, task.layers[variable]))
        for fact in task.goal:
            self.links.push(_link(fact, REQUIRED))
        self._close(self._label(GOAL, 0))
        for axiom in meter.each(task.axiom_heads.size):
            self._add_links(task.axiom_bodies, axiom, REQUIRED)
            self.links.push(_link(task.axiom_heads[axiom], GIVEN))
            self._close(self._label(AXIOM, 0))
        operators, effects = task.operators, Ints()
        for effect in meter.each(operators.conditions.count):
            self._add_links(operators.conditions, effect, REQUIRED)
            self._add_links(operators.conditional_effects, effect, GIVEN)
            effects.push(self._close(self._label(EFFECT, 0)))
        for operator in meter.each(operators.count):
            for effect in operators.conditionals[operator]:
                self.links.push(_link(effects[effect], REQUIRED))
            self._add_links(operators.preconditions, operator, REQUIRED)
            self._add_links(operators.effects, operator, GIVEN)
            self._close(self._label(OPERATOR, operators.costs[operator]))
        self.count = self.labels.size
        wholes = self.parts.inverted(ROLES * self.count, meter)
        self.required = self._neighbours(wholes, REQUIRED)
        self.given = self._neighbours(wholes, GIVEN)

    @cython.cfunc
    def _label(self, kind: cython.int, detail: cython.longlong) -> cython.int:
        return self.label_numbers.setdefault((kind, detail), len(self.label_numbers))

    @cython.cfunc
    def _add_links(self, facts: Lists, index: cython.int, role: cython.int) -> None:
        for fact in facts[index]:
            self.links.push(_link(fact, role))

    @cython.cfunc
    def _close(self, label: cython.int) -> cython.int:
        """The number of the vertex with this label and `links`, which it empties."""
        self.links.sort()
        self.links.push(label)
        vertex = self.fact_count + self.known.insert(self.links)
        if vertex == self.labels.size:
            self.labels.push(self.links.pop())
            self.parts.append(self.links)
        self.links.clear()
        return vertex

    @cython.cfunc
    def _neighbours(self, wholes: Lists, role: cython.int) -> Lists:
        """`wholes` has, for each link, the vertices that have it."""
        neighbours = Lists()
        for vertex in self.meter.each(self.count):
            for link in self.parts[vertex]:
                if link % ROLES == role:
                    neighbours.items.push(link // ROLES)
            neighbours.append_list(wholes, _link(vertex, role))
        return neighbours

    @cython.cfunc
    def is_symmetry(self, of_facts: Ints) -> cython.bint:
        """Whether this map of the facts is a permutation that takes the task to itself."""
        images, is_image, touched = Ints(self.count), Ints(self.fact_count), Ints(self.count)
        self.meter.spend(CHECK_WORK * self.count)
        for vertex in range(self.count):
            image = vertex
            if vertex < self.fact_count:
                image = of_facts[vertex]
                if is_image[image] or self.labels[image] != self.labels[vertex]:
                    return False
                is_image[image] = True
            elif touched[vertex]:
                for link in self.parts[vertex]:
                    self.links.push(_link(images[link // ROLES], link % ROLES))
                image = self._close(self.labels[vertex])
                if image >= self.count:
                    return False
            images[vertex] = image
            if image != vertex:
                for neighbour in self.required[vertex]:
                    touched[neighbour] = True
                for neighbour in self.given[vertex]:
                    touched[neighbour] = True
        return True


@cython.cfunc
def _link(vertex: cython.int, role: cython.int) -> cython.int:
    return ROLES * vertex + role
