"""Permutations of the facts that keep the operators, their costs, the axioms and the goal.

States that such a permutation maps to each other are equally far from the goal (Shleyfman, Katz,
Helmert, Sievers and Wehrle 2015). They are found by colour refinement and individualisation
(McKay 1981), moving as few facts as possible (Darga, Sakallah and Markov 2008). The search never
backtracks and compares colours by hashes, so it may miss a symmetry, but each that it gives has
been checked on the task.
"""

from __future__ import annotations

import cython

from planner.analysis.symmetry_graph import GIVEN, REQUIRED, SymmetryGraph
from planner.containers.arrays import LOW_BITS, NONE, Ints, Lists
from planner.containers.disjoint_sets import DisjointSets
from planner.containers.meter import Meter
from planner.containers.tables import Rows, hash_of_pair
from planner.ground_task.task import GroundTask

LEAST_WORK = 40  # Per unit of a task's size: what it takes to see that it has no symmetry.
EDGE_WORK = 3  # To follow one edge.


def find_symmetries(task: GroundTask, meter: Meter, budget: float) -> Lists:
    """Generators, each as the images of all facts: as many as the budget allows."""
    if task.numerics.expressions or LEAST_WORK * task.size > budget:
        return Lists()
    deadline = meter.work + int(min(budget, 1e18))
    return SymmetrySearch(SymmetryGraph(task, meter), deadline).generators()


@cython.cclass
class Colouring:
    """Vertices of one colour have equally many neighbours of each colour, in each role.

    A colour is numbered in `palette` by its history, so it means the same in two colourings.
    """

    graph: SymmetryGraph
    palette: Rows  # Each row is the colour that was split, and what set the new one apart.
    colours: Ints  # Per vertex.
    sizes: Ints  # Per colour.
    trail: Ints  # The vertices that have changed colour, in that order.
    former: Ints  # The colour that each of those had.
    sums: Ints  # Per vertex, a hash of its neighbours that changed colour; or NONE.
    touched: Ints  # The vertices that have such a sum.
    proposed: Ints  # The new colour for each of those.
    key: Ints  # The row of the palette that was asked for last, and its number.
    newest: cython.int
    deadline: cython.longlong  # Past it, refinement is left unfinished: a chain takes many rounds.

    def __init__(self, graph: SymmetryGraph, palette: Rows, deadline: cython.longlong) -> None:
        self.graph, self.palette, self.deadline, self.key = graph, palette, deadline, Ints(2, NONE)
        self.colours, self.sizes = Ints(graph.count), Ints(1, graph.count)
        self.newest = palette.insert(self.key)  # Colour 0, which all have at first.
        self.trail, self.former = Ints(), Ints()
        self.sums, self.touched, self.proposed = Ints(graph.count, NONE), Ints(), Ints()

    @cython.cfunc
    def colour_by_labels(self) -> None:
        for vertex in self.graph.meter.each(self.graph.count):
            self._paint(vertex, self._split(0, self.graph.labels[vertex]))
        self._refine(0)

    @cython.cfunc
    def copy(self) -> Colouring:
        other = Colouring(self.graph, self.palette, self.deadline)
        other.colours.assign(self.colours)
        other.sizes.assign(self.sizes)
        other.trail.assign(self.trail)
        other.former.assign(self.former)
        return other

    @cython.cfunc
    def size_of(self, colour: cython.int) -> cython.int:
        return self.sizes[colour] if colour < self.sizes.size else 0

    @cython.cfunc
    def individualise(self, vertex: cython.int) -> None:
        """Gives the vertex a colour of its own, and refines the rest."""
        mark, colour = self.trail.size, self.colours[vertex]
        self._paint(vertex, self._split(colour, -self.sizes[colour]))
        self._refine(mark)

    @cython.cfunc
    def undo(self, mark: cython.int) -> None:
        """Goes back to when the trail had this size."""
        while self.trail.size > mark:
            self._recolour(self.trail.pop(), self.former.pop())

    @cython.cfunc
    def _split(self, colour: cython.int, difference: cython.int) -> cython.int:
        """The new colour. Most calls repeat the last one, and then it needs no look-up."""
        if colour != self.key[0] or difference != self.key[1]:
            self.key[0], self.key[1] = colour, difference
            self.newest = self.palette.insert(self.key)
            if self.newest >= self.sizes.size:
                self.sizes.resize(self.newest + 1, 0)
        return self.newest

    @cython.cfunc
    def _paint(self, vertex: cython.int, colour: cython.int) -> None:
        self.trail.push(vertex)
        self.former.push(self.colours[vertex])
        self._recolour(vertex, colour)

    @cython.cfunc
    def _recolour(self, vertex: cython.int, colour: cython.int) -> None:
        self.sizes[self.colours[vertex]] -= 1
        self.sizes[colour] += 1
        self.colours[vertex] = colour

    @cython.cfunc
    def _refine(self, mark: cython.int) -> None:
        """Splits colours by the changes on the trail since the mark, and then by those splits."""
        while mark < self.trail.size and self.graph.meter.work < self.deadline:
            self.touched.clear()
            for vertex in self.trail.between(mark, self.trail.size):
                self._tell(self.graph.required, vertex, REQUIRED)
                self._tell(self.graph.given, vertex, GIVEN)
            mark = self.trail.size
            self._propose_colours()
            for i in self.graph.meter.each(self.touched.size):
                if self.proposed[i] != NONE:
                    self._paint(self.touched[i], self.proposed[i])

    @cython.cfunc
    def _tell(self, neighbours: Lists, vertex: cython.int, role: cython.int) -> None:
        """Adds a hash of the vertex's colour and this role to the sums of its neighbours in it."""
        code: cython.longlong = hash_of_pair(self.colours[vertex], role)
        # A quarter of the time goes here, and it is measurably less with the pointers in locals.
        sums, colours, sizes = self.sums.data, self.colours.data, self.sizes.data
        self.graph.meter.spend(EDGE_WORK * (1 + neighbours.length(vertex)))
        for neighbour in neighbours[vertex]:
            if sizes[colours[neighbour]] > 1:
                if sums[neighbour] == NONE:
                    self.touched.push(neighbour)
                sums[neighbour] = (sums[neighbour] + code) & LOW_BITS

    @cython.cfunc
    def _propose_colours(self) -> None:
        """Turns the sums into new colours, or into NONE where a colour would move as a whole."""
        self.proposed.clear()
        for vertex in self.touched:
            self.sums[vertex] = colour = self._split(self.colours[vertex], self.sums[vertex])
            self.sizes[colour] += 1  # Only to count those that would get it.
        for vertex in self.touched:
            colour = self.sums[vertex]
            whole: cython.bint = self.sizes[colour] == self.sizes[self.colours[vertex]]
            self.proposed.push(NONE if whole else colour)
        for vertex in self.touched:
            self.sizes[self.sums[vertex]] -= 1
            self.sums[vertex] = NONE


@cython.cclass
class SymmetrySearch:
    """Individualises facts until all have colours of their own. Then, from the last to the first,
    it tries to map each to the others of its colour, leaving the earlier ones where they are.

    Among objects that are all alike, that gives the swaps of each with the next.
    """

    graph: SymmetryGraph
    deadline: cython.longlong
    left: Colouring
    right: Colouring
    differing: Ints  # The facts whose colours on the left and on the right differ.
    images: Ints

    def __init__(self, graph: SymmetryGraph, deadline: cython.longlong) -> None:
        self.graph, self.deadline = graph, deadline
        self.left = Colouring(graph, Rows(2, graph.meter), deadline)
        self.differing, self.images = Ints(), Ints(graph.fact_count)

    def generators(self) -> Lists:
        left, facts, meter = self.left, self.graph.fact_count, self.graph.meter
        found, orbits, base, marks = Lists(), DisjointSets(facts), Ints(), Ints()
        left.colour_by_labels()
        for fact in range(facts):
            shared: cython.bint = left.size_of(left.colours[fact]) > 1
            if shared and self.graph.given.length(fact) and meter.work < self.deadline:
                base.push(fact)
                marks.push(left.trail.size)
                left.individualise(fact)
        self.right = left.copy()
        while base.size and meter.work < self.deadline:
            fact, mark = base.pop(), marks.pop()
            self._undo(mark)
            meter.spend(facts)
            for other in range(fact + 1, facts):
                if left.colours[other] == left.colours[fact] and orbits.find(other) == other:
                    if self._maps(fact, other):
                        found.append(self.images)
                        for moved in self.differing:
                            orbits.unite(moved, self.images[moved])
                    self._undo(mark)
        return found

    @cython.cfunc
    def _undo(self, mark: cython.int) -> None:
        self.left.undo(mark)
        self.right.undo(mark)

    @cython.cfunc
    def _maps(self, fact: cython.int, image: cython.int) -> cython.bint:
        """Looks for a symmetry that takes the one to the other, and leaves it in `images`."""
        left, right = self.left, self.right
        while fact != NONE:
            left.individualise(fact)
            right.individualise(image)
            if self.graph.meter.work >= self.deadline:
                return False
            self.differing.clear()
            self.graph.meter.spend(2 * self.graph.fact_count)
            for other in range(self.graph.fact_count):
                self.images[other] = other
                if left.colours[other] != right.colours[other]:
                    self.differing.push(other)
            fact = NONE
            for other in self.differing:
                size = left.size_of(left.colours[other])
                if size != right.size_of(left.colours[other]):
                    return False
                if size > 1 and fact == NONE:
                    fact, image = other, self._partner(other)
        for other in self.differing:
            self.images[other] = self._partner(other)
        return self.graph.is_symmetry(self.images)

    @cython.cfunc
    def _partner(self, fact: cython.int) -> cython.int:
        """A fact that has on the right this one's colour on the left; at best, a swap."""
        left, right, partner = self.left.colours, self.right.colours, fact
        self.graph.meter.spend(self.differing.size)
        for other in self.differing:
            if right[other] == left[fact]:
                if left[other] == right[fact]:
                    return other
                if partner == fact:
                    partner = other
        return partner
