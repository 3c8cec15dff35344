"""One node for all states that symmetries map to each other.

A state is known by the least one that applying the generators greedily leads to (Pochter, Zohar
and Rosenschein 2011; Domshlak, Katz and Shleyfman 2012). A path then jumps between symmetric
states, and is turned into a real plan of the same cost at the end.

A symmetry that moves the initial state may lead to states that cannot be reached, of which
mutexes and heuristics promise nothing. Then a node keeps the state that first came to it.

Where merging does not pay, it stops, and later states are known by themselves.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, Longs, ints
from planner.containers.bits import BITS, Bits, bit_of
from planner.containers.meter import Meter
from planner.containers.tables import Rows
from planner.ground_task.task import GroundTask
from planner.search.pruning.payoff import Trial
from planner.search.search import Nodes
from planner.spaces.ground import GroundCursor, GroundSpace
from planner.spaces.layout import Layout

WORTH = 2000  # To merge one successor in a hundred may halve the search.


@cython.cfunc
@cython.nogil
def _is_row(rows: Rows, number: cython.int, words: Ints) -> cython.bint:
    for word in range(rows.width):
        if rows.cells[number * rows.width + word] != words[word]:
            return False
    return True


@cython.final
@cython.cclass
class Orbits(Nodes):
    task: GroundTask
    layout: Layout
    meter: Meter
    trial: Trial
    generators: Lists  # The image of each fact.
    moves: Lists  # Per generator, pairs: a variable that it alters, and where its value is from.
    moved: Ints  # The variables that any generator alters.
    movers: Longs  # Per fact, a bit for each generator that moves it, modulo BITS.
    untried: Bits  # Likewise, the generators that may lower `values`.
    work: cython.longlong
    keeps_initial: cython.bint
    keys: Rows  # Per node, the state that it is known by; unless `keeps_initial`.
    values: Ints  # Per variable that is moved, its fact.
    new_values: Ints
    least: Ints  # Packed.
    applied: Ints  # The generators that led to `least`.
    stored: GroundCursor
    real: GroundCursor

    def __init__(self, space: GroundSpace, meter: Meter, generators: Lists) -> None:
        Nodes.__init__(self, space.initial, meter)
        self.task, self.layout, self.meter = space.task, space.layout, meter
        self.generators, self.moves, self.trial = generators, Lists(), Trial(meter, WORTH)
        count = self.task.basic_count
        self.values, self.new_values = Ints(), Ints(count)
        self.values.assign(self.task.initial)
        self.movers, self.untried = Longs(self.task.fact_count), Bits(BITS)
        self.least, self.applied = Ints(self.layout.width), Ints()
        self.stored, self.real = GroundCursor(space, meter), GroundCursor(space, meter)
        self.keeps_initial = True
        for generator in range(generators.count):
            self._list_moves(generator)
        self.moved = ints(sorted(set(self.moves.items.tolist())))
        self.keys = Rows(self.layout.width, meter)
        self._descend(self.real.words.data)
        self.keys.insert(self.least)

    @cython.cfunc
    def _list_moves(self, generator: cython.int) -> None:
        task, images = self.task, self.generators.items.data
        offset, sources = generator * task.fact_count, Ints(task.basic_count, NONE)
        for fact in range(task.first_fact[task.basic_count]):
            image = images[offset + fact]
            if image != fact:
                self.movers[fact] |= bit_of(generator)
                sources[task.variable_of[image]] = task.variable_of[fact]
                if self.real.holds[image] != self.real.holds[fact]:
                    self.keeps_initial = False
        for variable in range(task.basic_count):
            if sources[variable] != NONE:
                self.moves.items.push(variable)
                self.moves.items.push(sources[variable])
        self.moves.close()
        self.untried.add(generator % BITS)
        self.meter.spend(2 * task.fact_count)

    @cython.cfunc
    @cython.nogil
    def add(self, words: Ints) -> cython.int:
        return self.with_room(self._insert(words))

    @cython.cfunc
    @cython.nogil
    def _insert(self, words: Ints) -> cython.int:
        if not self.trial.pays:
            return self._node(words, words)
        self._descend(words.data)
        node = self._node(self.least, words)
        merged: cython.bint = node < self.parents.size and not _is_row(self.states, node, words)
        self.trial.record(self.work, merged, not merged)
        return node

    @cython.cfunc
    @cython.nogil
    def _node(self, key: Ints, words: Ints) -> cython.int:
        if self.keeps_initial:
            return self.states.insert(key)
        node = self.keys.insert(key)
        if node == self.states.count:
            self.states.append(words)
        return node

    @cython.cfunc
    @cython.nogil
    def _descend(self, words: cython.p_int) -> None:
        """Applies the first generator that lowers the state, while there is one.

        None lowers the state that the last call left, so only those that move a fact which has
        come or gone since need be tried.
        """
        least, first = self.least.data, self.task.first_fact.data
        word_of, kept = self.layout.word_of.data, self.layout.kept.data
        for i in range(self.moved.size):
            variable = self.moved[i]
            bits = words[word_of[first[variable]]] & ~kept[first[variable]]
            self._set(variable, first[variable] + (bits >> self.layout.shifts[variable]))
        for word in range(self.layout.width):
            least[word] = words[word]
        self.applied.size, self.work = 0, 10 + 2 * self.moved.size
        while self.untried.words[0]:
            generator = self.untried.first(0, BITS)
            self.untried.remove(generator)
            while generator < self.generators.count and not self._lowers(generator):
                generator += BITS
            if generator < self.generators.count:
                self._apply(generator)

    @cython.cfunc
    @cython.nogil
    def _set(self, variable: cython.int, fact: cython.int) -> None:
        if self.values[variable] != fact:
            old, self.values[variable] = self.values[variable], fact
            self.untried.words[0] |= self.movers[old] | self.movers[fact]

    @cython.cfunc
    @cython.nogil
    def _lowers(self, generator: cython.int) -> cython.bint:
        """Whether it gives a lower fact to the first variable that it changes."""
        moves, values, images = self.moves.items.data, self.values.data, self.generators.items.data
        start, stop = self.moves.starts[generator], self.moves.starts[generator + 1]
        offset, i = generator * self.task.fact_count, start
        while i < stop and images[offset + values[moves[i + 1]]] == values[moves[i]]:
            i += 2
        self.work += 10 + ((i - start) >> 1)
        return i < stop and images[offset + values[moves[i + 1]]] < values[moves[i]]

    @cython.cfunc
    @cython.nogil
    def _apply(self, generator: cython.int) -> None:
        moves, values, images = self.moves.items.data, self.values.data, self.generators.items.data
        start, stop = self.moves.starts[generator], self.moves.starts[generator + 1]
        offset, least = generator * self.task.fact_count, self.least.data
        for i in range(start, stop, 2):
            self.new_values[moves[i]] = images[offset + values[moves[i + 1]]]
        for i in range(start, stop, 2):
            fact = self.new_values[moves[i]]
            word = self.layout.word_of[fact]
            least[word] = least[word] & self.layout.kept[fact] | self.layout.bits[fact]
            self._set(moves[i], fact)
        self.applied.push(generator)
        self.work += 10 + 2 * (stop - start)

    @cython.ccall
    @cython.nogil
    def find_path(self, node: cython.int, operators: Ints) -> None:
        with cython.gil:
            self._trace(node, operators)

    @cython.cfunc
    def _trace(self, node: cython.int, plan: Ints) -> None:
        """Follows the path, with a symmetry `to_real` from its states to those of the plan."""
        path, to_real = Ints(), Ints()
        while node != NONE:
            path.push(node)
            node = self.parents[node]
        for fact in range(self.task.fact_count):
            to_real.push(fact)
        plan.clear()
        self.real.load_row(self.states, 0)
        self.stored.load_row(self.states, 0)
        for step in range(path.size - 2, -1, -1):
            self.stored.step(self.operators[path[step]])
            plan.push(self._operator_towards(to_real))
            self.real.step(plan[plan.size - 1])
            self._find_way_to_key(path[step])
            for i in range(self.applied.size):
                self._compose(to_real, self.applied[i], True)
            self.load(path[step], self.stored)
            self._find_way_to_key(path[step])
            while self.applied.size:
                self._compose(to_real, self.applied.pop(), False)

    @cython.cfunc
    def _find_way_to_key(self, node: cython.int) -> None:
        """Fills `applied` with the generators from `stored` to the state the node is known by."""
        self.applied.clear()
        if not _is_row(self.states if self.keeps_initial else self.keys, node, self.stored.words):
            self._descend(self.stored.words.data)

    @cython.cfunc
    def _operator_towards(self, to_real: Ints) -> cython.int:
        """The cheapest operator that takes `real` to the image of `stored`."""
        real, applicable, gained = self.real, Ints(), Ints()
        wanted = Ints()
        for variable in range(self.task.basic_count):
            if not real.holds[to_real[self.stored.values[variable]]]:
                wanted.push(to_real[self.stored.values[variable]])
        wanted.sort()
        real.find_applicable(applicable)
        choices = []
        for i in range(applicable.size):
            real.apply(applicable[i])
            real.find_gained(gained)
            if gained.size == wanted.size and sorted(gained.tolist()) == wanted.tolist():
                choices.append((real.cost(applicable[i]), applicable[i]))
        return min(choices)[1]

    @cython.cfunc
    def _compose(self, to_real: Ints, generator: cython.int, inverse: cython.bint) -> None:
        """Makes the symmetry start with the generator, or with its inverse."""
        old, offset = Ints(), generator * to_real.size
        old.assign(to_real)
        for fact in range(to_real.size):
            image = self.generators.items[offset + fact]
            if inverse:
                to_real[image] = old[fact]
            else:
                to_real[fact] = old[image]
        self.meter.spend(100 + 2 * to_real.size)
