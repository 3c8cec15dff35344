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
from planner.search.pruning.payoff import Payoff
from planner.search.search import Nodes
from planner.spaces.ground import GroundCursor, GroundSpace
from planner.spaces.layout import Layout

WORTH = 2000  # See `Payoff`. To merge one successor in a hundred may halve the search.


@cython.cclass
class Orbits(Nodes):
    task: GroundTask
    layout: Layout
    meter: Meter
    payoff: Payoff
    generators: Lists  # The image of each fact.
    altered: Lists  # Per generator, the variables that it alters,
    sources: Lists  # and the one from which each gets its value.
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
        self.altered, self.sources = Lists(), Lists()
        self.generators, self.payoff = generators, Payoff(meter, WORTH)
        self.values, self.new_values = ints(self.task.initial), Ints()
        self.movers, self.untried = Longs(self.task.fact_count), Bits(BITS)
        self.least, self.applied = Ints(self.layout.width), Ints()
        self.stored, self.real = GroundCursor(space, meter), GroundCursor(space, meter)
        self.keeps_initial = True
        for generator in range(generators.count):
            self._list_moves(generator)
        self.moved = ints(sorted(set(self.altered.items.tolist())))
        self.keys = Rows(self.layout.width, meter)
        self._descend(self.real.words)
        self.keys.insert(self.least)

    @cython.cfunc
    def _list_moves(self, generator: cython.int) -> None:
        task, sources = self.task, Ints(self.task.basic_count, NONE)
        for fact in range(task.first_fact[task.basic_count]):
            image = self.generators.item(generator, fact)
            if image != fact:
                self.movers[fact] |= bit_of(generator)
                sources[task.variable_of[image]] = task.variable_of[fact]
                if self.real.holds[image] != self.real.holds[fact]:
                    self.keeps_initial = False
        for variable in range(task.basic_count):
            if sources[variable] != NONE:
                self.altered.items.push(variable)
                self.sources.items.push(sources[variable])
        self.altered.close()
        self.sources.close()
        self.untried.add(generator % BITS)
        self.meter.spend(2 * task.fact_count)

    @cython.nogil
    def add(self, words: Ints) -> cython.int:
        return self.with_room(self._insert(words))

    @cython.nogil
    def _insert(self, words: Ints) -> cython.int:
        if not self.payoff.pays:
            return self._node(words, words)
        self._descend(words)
        node = self._node(self.least, words)
        merged: cython.bint = node < self.parents.size and not self.states.is_row(node, words)
        self.payoff.record(self.work, merged, not merged)
        return node

    @cython.nogil
    def _node(self, key: Ints, words: Ints) -> cython.int:
        if self.keeps_initial:
            return self.states.insert(key)
        node = self.keys.insert(key)
        if node == self.states.count:
            self.states.append(words)
        return node

    @cython.nogil
    def _descend(self, words: Ints) -> None:
        """Applies the first generator that lowers the state, while there is one.

        None lowers the state that the last call left, so only those that move a fact which has
        come or gone since need be tried.
        """
        for variable in self.moved:
            word = self.layout.word_of[self.task.first_fact[variable]]
            self._set(variable, self.layout.fact_in(words[word], variable))
        self.least.assign(words)
        self.applied.clear()
        self.work = 10 + 2 * self.moved.size
        while self.untried.words[0]:
            generator = self.untried.first(0, BITS)
            self.untried.remove(generator)
            while generator < self.generators.count and not self._lowers(generator):
                generator += BITS
            if generator < self.generators.count:
                self._apply(generator)

    @cython.nogil
    def _set(self, variable: cython.int, fact: cython.int) -> None:
        if self.values[variable] != fact:
            old, self.values[variable] = self.values[variable], fact
            self.untried.words[0] |= self.movers[old] | self.movers[fact]

    @cython.nogil
    def _lowers(self, generator: cython.int) -> cython.bint:
        """Whether it gives a lower fact to the first variable that it changes."""
        self.work += 10
        for i in range(self.altered.length(generator)):
            old, new = self.values[self.altered.item(generator, i)], self._new_value(generator, i)
            self.work += 1
            if new != old:
                return new < old
        return False

    @cython.nogil
    def _new_value(self, generator: cython.int, i: cython.int) -> cython.int:
        return self.generators.item(generator, self.values[self.sources.item(generator, i)])

    @cython.nogil
    def _apply(self, generator: cython.int) -> None:
        self.new_values.clear()
        for i in range(self.altered.length(generator)):
            self.new_values.push(self._new_value(generator, i))
        for fact in self.new_values:
            self.layout.set_fact(self.least, fact)
            self._set(self.task.variable_of[fact], fact)
        self.applied.push(generator)
        self.work += 10 + 4 * self.new_values.size

    @cython.ccall
    @cython.nogil
    def find_path(self, node: cython.int, operators: Ints) -> None:
        with cython.gil:
            self._trace(node, operators)

    @cython.cfunc
    def _trace(self, node: cython.int, plan: Ints) -> None:
        """Follows the path, with a symmetry `to_real` from its states to those of the plan."""
        path, to_real = Ints(), ints(range(self.task.fact_count))
        while node != NONE:
            path.push(node)
            node = self.parents[node]
        plan.clear()
        self.real.load_row(self.states, 0)
        self.stored.load_row(self.states, 0)
        for step in range(path.size - 2, -1, -1):
            self.stored.step(self.operators[path[step]])
            plan.push(self._operator_towards(to_real))
            self.real.step(plan.last())
            self._find_way_to_key(path[step])
            for generator in self.applied:
                self._compose(to_real, generator, True)
            self.load(path[step], self.stored)
            self._find_way_to_key(path[step])
            while self.applied.size:
                self._compose(to_real, self.applied.pop(), False)

    @cython.cfunc
    def _find_way_to_key(self, node: cython.int) -> None:
        """Fills `applied` with the generators from `stored` to the state the node is known by."""
        self.applied.clear()
        keys = self.states if self.keeps_initial else self.keys
        if not keys.is_row(node, self.stored.words):
            self._descend(self.stored.words)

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
        for operator in applicable:
            real.apply(operator)
            real.find_gained(gained)
            if gained.size == wanted.size and sorted(gained.tolist()) == wanted.tolist():
                choices.append((real.cost(operator), operator))
        return min(choices)[1]

    @cython.cfunc
    def _compose(self, to_real: Ints, generator: cython.int, inverse: cython.bint) -> None:
        """Makes the symmetry start with the generator, or with its inverse."""
        old = Ints()
        old.assign(to_real)
        for fact in range(to_real.size):
            image = self.generators.item(generator, fact)
            if inverse:
                to_real[image] = old[fact]
            else:
                to_real[fact] = old[image]
        self.meter.spend(100 + 2 * to_real.size)
