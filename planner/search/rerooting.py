"""Levin search with rerooting (Orseau, Hutter and Lelis 2024), on clues that any task has.

A state's rank is the number of bits that it takes to name the choices that led to it. So forced
steps are free, and narrow ways are followed far. A *clue* is a step that does something for the
first time: it has an object, or a pair of them, in these places of its action. The count starts
again at a clue, from the bits that name it among those of its kind. So a robot that gets to a new
cell is followed up, however many other new things there are to try.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import LOW_BITS, NONE, Ints, Lists, ints
from planner.containers.meter import Meter
from planner.containers.random import Random
from planner.containers.tables import Rows
from planner.heuristics.heuristic import Heuristic
from planner.search.eager import EagerSearch
from planner.spaces.space import Problem, Space

BIT = 8  # Ranks are counted in such parts of a bit.
MOST_PAIRED = 12  # Arguments of an action. More would find more clues, in quadratic time.
NAMING_WORK = 2000


@cython.cclass
class Clues:
    """They are counted apart for each estimate, so all are new again when that improves."""

    space: Space
    meter: Meter
    kinds: Rows  # Each an action, and two places among its arguments.
    features: Rows  # Each a kind, and the objects in those places.
    list_of: Ints  # Per operator, its list in `features_of`, or NONE.
    features_of: Lists
    taken: Rows  # These three pair an estimate with an operator, a feature and a kind.
    seen: Rows
    counted: Rows
    counts: Ints  # Per row of `counted`, its clues.
    key: Ints

    def __init__(self, space: Space, meter: Meter) -> None:
        self.space, self.meter = space, meter
        self.kinds, self.features = Rows(3, meter), Rows(3, meter)
        self.list_of, self.features_of, self.counts, self.key = Ints(), Lists(), Ints(), Ints(3)
        self.taken, self.seen, self.counted = Rows(2, meter), Rows(2, meter), Rows(2, meter)

    @cython.nogil
    def rarest(self, operator: cython.int, estimate: cython.int) -> cython.int:
        """The fewest clues of any kind to which this step adds one, or 0 if it is no clue."""
        self.key[0], self.key[1] = estimate, operator
        known = self.taken.count
        if self.taken.insert(self.key) < known:
            return 0
        if operator >= self.list_of.size:
            self.list_of.resize(operator + 1, NONE)
        if self.list_of[operator] == NONE:
            with cython.gil:
                self._list_features(operator)
        fewest: cython.int = 0
        for feature in self.features_of[self.list_of[operator]]:
            self.key[0], self.key[1], known = estimate, feature, self.seen.count
            if self.seen.insert(self.key) == known:
                self.key[1] = self.features.cell(feature, 0)
                row = self.counted.insert(self.key)
                self.counts.resize(self.counted.count, 0)
                self.counts[row] += 1
                fewest = min(fewest, self.counts[row]) if fewest else self.counts[row]
        return fewest

    @cython.cfunc
    def _list_features(self, operator: cython.int) -> None:
        """Actions that have no arguments are all of one kind."""
        action: cython.int
        action, arguments = self.space.instance(operator)
        objects = ints(arguments[:MOST_PAIRED] or [action])
        self.meter.spend(NAMING_WORK)
        for one in range(objects.size):
            for other in range(one, objects.size):
                self.key[0], self.key[1], self.key[2] = action + 1 if arguments else 0, one, other
                self.key[0] = self.kinds.insert(self.key)
                self.key[1], self.key[2] = objects[one], objects[other]
                self.features_of.items.push(self.features.insert(self.key))
        self.list_of[operator] = self.features_of.count
        self.features_of.close()


@cython.cclass
class RerootingSearch(EagerSearch):
    """A unit of the estimate is worth `greed` bits. A clue gets `doubt` percent of its bits."""

    clues: Clues
    ranks: Ints  # Per node.
    greed: cython.int
    doubt: cython.int
    random: Random

    def __init__(
        self,
        problem: Problem,
        meter: Meter,
        heuristic: Heuristic,
        *,
        greed: int = 4,
        doubt: int = 75,
        seed: int = 1,
    ) -> None:
        self.clues, self.ranks = Clues(problem.space, meter), Ints(1)
        self.greed, self.doubt, self.random = greed, doubt, Random(seed)
        EagerSearch.__init__(self, problem, meter, heuristic, cost_weight=0, keyed_by_f=False)

    @cython.nogil
    def push(self, node: cython.int, cost: cython.longlong, estimate: cython.longlong) -> None:
        self.ranks.resize(node + 1, 0)
        if node:
            rank = self.ranks[self.nodes.parents[node]] + _bits(self.successors.operators.size)
            count = self.clues.rarest(self.nodes.operators[node], estimate & LOW_BITS)
            if count:
                rank = min(rank, _bits(count) * self.doubt // 100 + self.random.below(BIT >> 1))
            self.ranks[node] = rank
        key = self.ranks[node] + BIT * self.greed * min(estimate, LOW_BITS)
        self.open.all.push(key if estimate else 0, self.ranks[node], node)
        self.meter.spend_on_item()


@cython.nogil
def _bits(count: cython.longlong) -> cython.int:
    """The logarithm to the base 2, in parts of a bit, by straight lines between whole ones."""
    whole: cython.int = 0
    while count >> (whole + 1):
        whole += 1
    return BIT * (whole - 1) + (BIT * count >> whole)
