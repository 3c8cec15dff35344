"""Permutations of the facts that keep the operators, their costs, the axioms and the goal.

States that such a permutation maps to each other are equally far from the goal (Shleyfman, Katz,
Helmert, Sievers and Wehrle 2015). They are found by colour refinement and individualisation
(McKay 1981), moving as few facts as possible (Darga, Sakallah and Markov 2008). The search never
backtracks and compares colours by hashes, so it may miss a symmetry, but each that it gives has
been checked on the task.
"""

from __future__ import annotations

import cython

from planner.analysis.symmetry_graph import Structure
from planner.containers.arrays import LOW_BITS, NONE, Ints, Lists
from planner.containers.meter import Meter
from planner.containers.tables import Rows, hash_of
from planner.ground_task.task import GroundTask

LEAST_WORK = 40  # Per unit of a task's size: what it takes to see that it has no symmetry.


def find_symmetries(task: GroundTask, meter: Meter, budget: float) -> Lists:
    """Generators, each as the images of all facts: as many as the budget allows."""
    if task.numerics.expressions or LEAST_WORK * task.size > budget:
        return Lists()
    deadline = meter.work + int(min(budget, 1e18))
    return SymmetrySearch(Structure(task, meter), deadline).generators()


@cython.final
@cython.cclass
class Colouring:
    """Vertices of one colour have equally many neighbours of each colour, in each role.

    A colour is numbered in `palette` by its history, so it means the same in two colourings.
    """

    structure: Structure
    palette: Rows  # Pairs: the colour that was split, and what set the new one apart.
    colours: Ints  # Per vertex.
    sizes: Ints  # Per colour.
    trail: Ints  # Pairs: a vertex, and the colour that it had.
    sums: Ints  # Per vertex, a hash of its neighbours that changed colour; or NONE.
    touched: Ints
    key: Ints
    deadline: cython.longlong  # Past it, refinement is left unfinished: a chain takes many rounds.

    def __init__(self, structure: Structure, palette: Rows, deadline: cython.longlong) -> None:
        self.structure, self.palette, self.deadline = structure, palette, deadline
        self.colours, self.sizes = Ints(structure.count), Ints(1, structure.count)
        self.sums, self.trail, self.touched = Ints(structure.count, NONE), Ints(), Ints()
        self.key = Ints(2)

    @cython.cfunc
    def colour_by_labels(self) -> None:
        self._split(NONE, NONE)  # Colour 0, which all have at first.
        for vertex in range(self.structure.count):
            self._paint(vertex, self._split(0, self.structure.label_of(vertex)))
        self._refine(0)

    @cython.cfunc
    def copy(self) -> Colouring:
        other = Colouring(self.structure, self.palette, self.deadline)
        other.colours.assign(self.colours)
        other.sizes.assign(self.sizes)
        other.trail.assign(self.trail)
        return other

    @cython.cfunc
    def size_of(self, colour: cython.int) -> cython.int:
        return self.sizes[colour] if colour < self.sizes.size else 0

    @cython.cfunc
    def single_out(self, vertex: cython.int) -> None:
        mark, colour = self.trail.size, self.colours[vertex]
        self._paint(vertex, self._split(colour, -self.sizes[colour]))
        self._refine(mark)

    @cython.cfunc
    def undo(self, mark: cython.int) -> None:
        """Goes back to when the trail had this size."""
        while self.trail.size > mark:
            colour = self.trail.pop()
            vertex = self.trail.pop()
            self.sizes[self.colours[vertex]] -= 1
            self.sizes[colour] += 1
            self.colours[vertex] = colour

    @cython.cfunc
    def _split(self, colour: cython.int, difference: cython.int) -> cython.int:
        self.key[0], self.key[1] = colour, difference
        new = self.palette.insert(self.key)
        if new >= self.sizes.size:
            self.sizes.resize(new + 1, 0)
        return new

    @cython.cfunc
    def _paint(self, vertex: cython.int, colour: cython.int) -> None:
        self.trail.push(vertex)
        self.trail.push(self.colours[vertex])
        self.sizes[self.colours[vertex]] -= 1
        self.sizes[colour] += 1
        self.colours[vertex] = colour

    @cython.cfunc
    def _refine(self, mark: cython.int) -> None:
        """Splits colours by the changes on the trail since the mark, and then by those splits."""
        sums, colours, touched = self.sums.data, self.colours.data, self.touched
        while mark < self.trail.size and self.structure.meter.work < self.deadline:
            touched.clear()
            for i in range(mark, self.trail.size, 2):
                self._tell_neighbours(self.trail[i])
            mark = self.trail.size
            for i in range(touched.size):
                vertex = touched[i]
                sums[vertex] = self._split(colours[vertex], sums[vertex])
                self.sizes[sums[vertex]] += 1
                self.structure.meter.spend(30)
            for i in range(touched.size):  # A colour that would move as a whole stays.
                vertex = touched[i]
                if self.sizes[sums[vertex]] == self.sizes[colours[vertex]]:
                    touched[i] = ~vertex
            for i in range(touched.size):
                vertex = max(touched[i], ~touched[i])
                self.sizes[sums[vertex]] -= 1
                if touched[i] >= 0:
                    self._paint(vertex, sums[vertex])
                sums[vertex] = NONE

    @cython.cfunc
    def _tell_neighbours(self, vertex: cython.int) -> None:
        starts, links = self.structure.neighbours.starts.data, self.structure.neighbours.items.data
        sums, colours, key = self.sums.data, self.colours.data, self.key.data
        key[0], key[1] = colours[vertex], 0
        required: cython.longlong = hash_of(self.key, 0, 1)
        given: cython.longlong = hash_of(self.key, 0, 2)
        for i in range(starts[vertex], starts[vertex + 1]):
            neighbour = links[i] >> 1
            if self.sizes[colours[neighbour]] > 1:
                if sums[neighbour] == NONE:
                    self.touched.push(neighbour)
                sums[neighbour] = (
                    sums[neighbour] + (given if links[i] & 1 else required)
                ) & LOW_BITS
        self.structure.meter.spend(15 + 3 * (starts[vertex + 1] - starts[vertex]))


@cython.final
@cython.cclass
class SymmetrySearch:
    """Singles out facts until all have colours of their own. Then, from the last to the first,
    it tries to map each to the others of its colour, leaving the earlier ones where they are.

    Among objects that are all alike, that gives the swaps of each with the next.
    """

    structure: Structure
    deadline: cython.longlong
    left: Colouring
    right: Colouring
    orbits: Ints  # Per fact, a lower one that it is known to map to, or itself.
    images: Ints

    def __init__(self, structure: Structure, deadline: cython.longlong) -> None:
        self.structure, self.deadline = structure, deadline
        self.left = Colouring(structure, Rows(2, structure.meter), deadline)
        self.orbits, self.images = Ints(), Ints(structure.fact_count)

    @cython.ccall
    def generators(self) -> Lists:
        found, base, marks = Lists(), Ints(), Ints()
        left, facts, meter = self.left, self.structure.fact_count, self.structure.meter
        left.colour_by_labels()
        for fact in range(facts):
            self.orbits.push(fact)
            shared: cython.bint = left.size_of(left.colours[fact]) > 1
            if shared and self.structure.is_given(fact) and meter.work < self.deadline:
                base.push(fact)
                marks.push(left.trail.size)
                left.single_out(fact)
        self.right = left.copy()
        while base.size and meter.work < self.deadline:
            fact, mark = base.pop(), marks.pop()
            self._undo(mark)
            meter.spend(facts)
            for other in range(fact + 1, facts):
                alike: cython.bint = left.colours[other] == left.colours[fact]
                if alike and self.orbits[other] == other:
                    if self._maps(fact, other):
                        found.append_raw(self.images.data, 0, facts)
                        self._join_orbits()
                    self._undo(mark)
        return found

    @cython.cfunc
    def _undo(self, mark: cython.int) -> None:
        self.left.undo(mark)
        self.right.undo(mark)

    @cython.cfunc
    def _maps(self, fact: cython.int, image: cython.int) -> cython.bint:
        """Looks for a symmetry that takes the one to the other, and leaves it in `images`."""
        left, right = self.left.colours.data, self.right.colours.data
        facts, meter = self.structure.fact_count, self.structure.meter
        differing = Ints()
        while fact != NONE:
            self.left.single_out(fact)
            self.right.single_out(image)
            if meter.work >= self.deadline:
                return False
            differing.clear()
            for other in range(facts):
                self.images[other] = other
                if left[other] != right[other]:
                    differing.push(other)
            meter.spend(2 * facts)
            fact = NONE
            for i in range(differing.size):
                size = self.left.size_of(left[differing[i]])
                if size != self.right.size_of(left[differing[i]]):
                    return False
                if size > 1 and fact == NONE:
                    fact = differing[i]
                    image = self._partner(fact, differing)
        for i in range(differing.size):
            self.images[differing[i]] = self._partner(differing[i], differing)
        return self.structure.is_symmetry(self.images)

    @cython.cfunc
    def _partner(self, fact: cython.int, differing: Ints) -> cython.int:
        """A fact that has on the right this one's colour on the left; at best, a swap."""
        left, right = self.left.colours.data, self.right.colours.data
        partner = fact
        self.structure.meter.spend(differing.size)
        for i in range(differing.size):
            other = differing[i]
            if right[other] == left[fact]:
                if left[other] == right[fact]:
                    return other
                if partner == fact:
                    partner = other
        return partner

    @cython.cfunc
    def _join_orbits(self) -> None:
        for fact in range(self.orbits.size):
            one, other = self._least(fact), self._least(self.images[fact])
            self.orbits[fact] = self.orbits[max(one, other)] = min(one, other)
        self.structure.meter.spend(6 * self.orbits.size)

    @cython.cfunc
    def _least(self, fact: cython.int) -> cython.int:
        while self.orbits[fact] != fact:
            fact = self.orbits[fact]
        return fact
