import pytest

import planner
from planner.containers.arrays import ints
from planner.improving.suffixes import Suffixes
from tests.tasks import prepared, walk
from tools.random_tasks import random_task
from tools.reference import task_from


@pytest.mark.parametrize("seed", [*range(40), pytest.param(41, marks=pytest.mark.uncompiled)])
def test_a_suffix_that_fits_a_state_reaches_the_goal_from_it(seed):
    task = task_from(*random_task(seed))
    run, plan = prepared(task, keep_all_plans=True), planner.solve(task, search="bfs").plan
    numbers = {run.task.names.action(o): o for o in range(run.task.operators.count)}
    steps, space = [numbers[action] for action in plan.actions] if plan else [], run.workspace.space
    suffixes, cursor = (
        Suffixes(space, space.initial, ints(steps), run.meter),
        space.cursor(run.meter),
    )
    for length in range(len(steps) + 1 if plan else 0):
        for stray in [[], *[[operator] for operator in numbers.values()]]:
            walk(cursor, space, steps[:length])
            if all(map(cursor.is_applicable, stray)):
                cursor.follow(ints(stray))
                suffix = suffixes.last_that_fits(cursor.words, 0, len(steps))
                assert suffix >= length or stray
                for operator in steps[suffix:] if suffix >= 0 else ():
                    assert cursor.is_applicable(operator)
                    cursor.step(operator)
                assert suffix < 0 or cursor.satisfies(run.task.goal)
