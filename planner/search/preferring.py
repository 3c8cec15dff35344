"""Eager greedy search that favours the heuristic's preferred operators (Helmert 2006)."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints
from planner.containers.meter import Meter
from planner.heuristics.heuristic import Heuristic
from planner.search.eager import EagerSearch
from planner.search.open_lists import BOOST
from planner.spaces.space import Problem


@cython.cclass
class PreferringSearch(EagerSearch):
    preferred_at: Ints  # Per operator, the node at which it was last preferred.

    def __init__(self, problem: Problem, meter: Meter, heuristic: Heuristic) -> None:
        self.preferred_at = Ints()
        EagerSearch.__init__(self, problem, meter, heuristic, cost_weight=0, in_domain_order=True)

    @cython.nogil
    def start_expansion(self, node: cython.int) -> None:
        assert self.heuristic is not None
        self.successors.start()
        self.heuristic.evaluate(self.state)
        for operator in self.heuristic.preferred:
            self.preferred_at.resize(max(self.preferred_at.size, operator + 1), NONE)
            self.preferred_at[operator] = node

    @cython.nogil
    def evaluate(self, node: cython.int) -> None:
        best = self.best_estimate
        EagerSearch.evaluate(self, node)
        if node and self.best_estimate != best:
            self.open.credit += BOOST

    @cython.nogil
    def push(self, node: cython.int, cost: cython.longlong, estimate: cython.longlong) -> None:
        self.open.all.push(estimate, estimate, node)
        operator = self.nodes.operators[node]
        if 0 <= operator < self.preferred_at.size and self.preferred_at[operator] == self.node:
            self.open.preferred.push(estimate, estimate, node)
