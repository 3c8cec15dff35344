from pathlib import Path

import pytest

import planner
from planner.situations.interpreter import Interpreter
from planner.views.timelines import Timelines


@pytest.mark.parametrize(
    "case", ["derived-recursion", "add-after-delete", "negative-goal", "nested-forall-when"]
)
def test_timelines_give_back_the_states_of_the_plan(case):
    task = planner.load(*(Path("tests/cases", case, f"{n}.pddl") for n in ("domain", "problem")))
    plan = planner.solve(task, states=True).plan
    timelines, interpreter = Timelines(task, plan.actions), Interpreter(task)
    for time, state in enumerate(plan.states):
        flips = timelines.flips | timelines.goals
        true = {key for key, times in flips.items() if sum(at <= time for at in times) % 2}
        assert true == state.atoms | {g for g in timelines.goals if interpreter.holds(state, g)}
