"""FF without grounding."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints
from planner.lifted.backchaining import Backchainer
from planner.lifted.estimates import LiftedHeuristic
from planner.lifted.space import WHOLE_GOAL

UNREACHED_GOAL = 1000  # The steps that it counts for a goal that it finds no way to.


@cython.cclass
class LiftedFF(LiftedHeuristic):
    """The steps of a relaxed plan. It spends at most `allowance` a state, and sees no dead end."""

    chainer: Backchainer
    allowance: cython.longlong
    reached: Ints  # The literals that the last relaxed plan makes true.

    def __init__(self, chainer: Backchainer, goal: Ints, allowance: int) -> None:
        LiftedHeuristic.__init__(self, chainer.space, goal)
        self.chainer, self.allowance, self.reached = chainer, allowance, Ints()

    @cython.cfunc
    def estimate(self) -> cython.longlong:
        chainer, roots, nodes = self.chainer, Ints(), Ints()
        for literal in self.goal:
            if literal != WHOLE_GOAL and not chainer.state.is_true(literal):
                roots.push(literal)
        chainer.keeps, chainer.deadline = False, chainer.state.meter.work + self.allowance
        chainer.banned.clear()
        chainer.support(roots, roots.size)
        for root in range(roots.size):
            if chainer.supporters[root] != NONE:
                nodes.push(root)
        unreached = roots.size - nodes.size
        chainer.trace(nodes, chainer.literals.size)
        steps = Ints()
        self.preferred.clear()
        self.reached.clear()
        for node in nodes:
            self.reached.push(chainer.literals[node])
            action = chainer.enter(chainer.bindings, chainer.supporters[node]).action
            if not action.heads:
                steps.push(self.space.operator(action))
                if not chainer.subgoals.length(chainer.supporters[node]):
                    self.preferred.push(steps.last())
        steps.sort_unique(0)
        return steps.size + UNREACHED_GOAL * unreached
