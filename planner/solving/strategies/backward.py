"""Backward search: uniform-cost search in the space of regressed subgoals."""

from planner.containers.arrays import ints
from planner.search.eager import EagerSearch
from planner.solving.run import Run, Steps
from planner.solving.tables import PARTS
from planner.spaces.regression import RegressionSpace
from planner.spaces.space import Problem


def backward(run: Run) -> Steps:
    space = RegressionSpace(run.task, run.meter)
    initial_facts = ints(run.problem.cursor(run.meter).facts())
    search = EagerSearch(Problem(space, space.initial, initial_facts), run.meter)
    yield from run.offer_all(run.follow(search))
    if not run.bounds.finished:  # Its costs were rounded.
        yield from run.offer_all(PARTS["exact A*"](run))
