"""One node for all states that symmetries map to each other.

A state is known by the least one that applying the generators greedily leads to (Pochter, Zohar
and Rosenschein 2011; Domshlak, Katz and Shleyfman 2012). A path then jumps between symmetric
states, and is turned into a real plan of the same cost at the end.

A symmetry that moves the initial state may lead to states that cannot be reached, of which
mutexes and heuristics promise nothing. Then a node keeps the state that first came to it.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.grounding.task import GroundTask
from planner.search.best_first import Merger
from planner.search.search import Nodes
from planner.states.layout import Layout
from planner.states.state import Space, State


@cython.final
@cython.cclass
class Orbits(Merger):
    task: GroundTask
    layout: Layout
    meter: Meter
    generators: Lists  # The image of each fact.
    moves: Lists  # Per generator, pairs: a variable that it alters, and where its value is from.
    moved: Ints  # The variables that any generator alters.
    keeps_initial: cython.bint
    least_states: Rows  # Per node, unless `keeps_initial`.
    values: Ints  # Per variable that is moved, its fact.
    new_values: Ints
    least: Ints  # Packed.
    applied: Ints  # The generators that led to `least`.
    stored: State
    real: State

    def __init__(self, space: Space, meter: Meter, generators: Lists) -> None:
        self.task, self.layout, self.meter = space.task, space.layout, meter
        self.generators, self.moves, self.moved = generators, Lists(), Ints()
        self.values, self.new_values = Ints(self.task.basic_count), Ints(self.task.basic_count)
        self.least, self.applied = Ints(self.layout.width), Ints()
        self.stored, self.real = State(space, meter), State(space, meter)
        self.keeps_initial = True
        for generator in range(generators.count):
            self._list_moves(generator)
        self.least_states = Rows(self.layout.width, meter)
        self._descend(self.real.words.data)
        self.least_states.insert(self.least.data, 0)

    @cython.cfunc
    def _list_moves(self, generator: cython.int) -> None:
        task, images = self.task, self.generators.items.data
        offset, sources = generator * task.fact_count, Ints(task.basic_count, NONE)
        for fact in range(task.first_fact.data[task.basic_count]):
            image = images[offset + fact]
            if image != fact:
                sources.data[task.variable_of.data[image]] = task.variable_of.data[fact]
                if self.real.holds.data[image] != self.real.holds.data[fact]:
                    self.keeps_initial = False
        for variable in range(task.basic_count):
            if sources.data[variable] != NONE:
                self.moves.items.push(variable)
                self.moves.items.push(sources.data[variable])
                self.moved.push(variable)
        self.moves.close()
        self.moved.sort_unique(0)
        self.meter.spend(2 * task.fact_count + 10 * self.moved.size)

    @cython.cfunc
    @cython.nogil
    def insert(self, nodes: Nodes, words: Ints) -> cython.int:
        self._descend(words.data)
        if self.keeps_initial:
            return nodes.states.insert(self.least.data, 0)
        node = self.least_states.insert(self.least.data, 0)
        if node == nodes.states.count:
            nodes.states.append(words.data, 0)
        return node

    @cython.cfunc
    @cython.nogil
    def _descend(self, words: cython.p_int) -> None:
        """Fills `least` and `applied`."""
        least, values, first = self.least.data, self.values.data, self.task.first_fact.data
        word_of, kept = self.layout.word_of.data, self.layout.kept.data
        for word in range(self.layout.width):
            least[word] = words[word]
        for i in range(self.moved.size):
            variable = self.moved.data[i]
            bits = words[word_of[first[variable]]] & ~kept[first[variable]]
            values[variable] = first[variable] + (bits >> self.layout.shifts.data[variable])
        self.applied.size = 0
        count, work = self.generators.count, 10 + 2 * self.moved.size
        generator: cython.int = 0
        untried = count
        while untried:
            lower = self._lowers(generator)
            work += 6
            untried -= 1
            if lower:
                work += self._apply(generator)
                untried = count
            generator = generator + 1 if generator + 1 < count else 0
        self.meter.spend(work)

    @cython.cfunc
    @cython.nogil
    def _lowers(self, generator: cython.int) -> cython.bint:
        """Whether it gives a lower fact to the first variable that it changes."""
        moves, values, images = self.moves.items.data, self.values.data, self.generators.items.data
        offset = generator * self.task.fact_count
        for i in range(self.moves.starts.data[generator], self.moves.starts.data[generator + 1], 2):
            fact = images[offset + values[moves[i + 1]]]
            if fact != values[moves[i]]:
                return fact < values[moves[i]]
        return False

    @cython.cfunc
    @cython.nogil
    def _apply(self, generator: cython.int) -> cython.int:
        """Gives the work that it took."""
        moves, values, images = self.moves.items.data, self.values.data, self.generators.items.data
        start, stop = self.moves.starts.data[generator], self.moves.starts.data[generator + 1]
        offset, least = generator * self.task.fact_count, self.least.data
        for i in range(start, stop, 2):
            self.new_values.data[moves[i]] = images[offset + values[moves[i + 1]]]
        for i in range(start, stop, 2):
            values[moves[i]] = fact = self.new_values.data[moves[i]]
            word = self.layout.word_of.data[fact]
            least[word] = least[word] & self.layout.kept.data[fact] | self.layout.bits.data[fact]
        self.applied.push(generator)
        return 10 + 2 * (stop - start)

    @cython.cfunc
    def trace(self, nodes: Nodes, node: cython.int, plan: Ints) -> None:
        """Follows the path, with a symmetry `to_real` from its states to those of the plan."""
        path, to_real = Ints(), Ints()
        while node != NONE:
            path.push(node)
            node = nodes.parents.data[node]
        for fact in range(self.task.fact_count):
            to_real.push(fact)
        plan.size = 0
        self.real.reset()
        self.stored.reset()
        for step in range(path.size - 2, -1, -1):
            self.stored.step(nodes.operators.data[path.data[step]])
            plan.push(self._operator_towards(to_real))
            self.real.step(plan.data[plan.size - 1])
            self._descend(self.stored.words.data)
            for i in range(self.applied.size):
                self._compose(to_real, self.applied.data[i], True)
            nodes.load(path.data[step], self.stored)
            self._descend(self.stored.words.data)
            while self.applied.size:
                self._compose(to_real, self.applied.pop(), False)

    @cython.cfunc
    def _operator_towards(self, to_real: Ints) -> cython.int:
        """The cheapest operator that takes `real` to the image of `stored`."""
        real, applicable, gained = self.real, Ints(), Ints()
        wanted = Ints()
        for variable in range(self.task.basic_count):
            if not real.holds.data[to_real.data[self.stored.values.data[variable]]]:
                wanted.push(to_real.data[self.stored.values.data[variable]])
        wanted.sort(0, wanted.size)
        real.find_applicable(applicable)
        choices = []
        for i in range(applicable.size):
            real.apply(applicable.data[i])
            real.find_gained(gained)
            if gained.size == wanted.size and sorted(gained.tolist()) == wanted.tolist():
                choices.append((real.cost(applicable.data[i]), applicable.data[i]))
        return min(choices)[1]

    @cython.cfunc
    def _compose(self, to_real: Ints, generator: cython.int, inverse: cython.bint) -> None:
        """Makes the symmetry start with the generator, or with its inverse."""
        old, offset = Ints(), generator * to_real.size
        old.assign(to_real)
        for fact in range(to_real.size):
            image = self.generators.items.data[offset + fact]
            if inverse:
                to_real.data[image] = old.data[fact]
            else:
                to_real.data[fact] = old.data[image]
        self.meter.spend(100 + 2 * to_real.size)
