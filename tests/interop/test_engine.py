import itertools
import subprocess
import sys
from fractions import Fraction

import pytest
from unified_planning import shortcuts as up
from unified_planning.engines import SequentialPlanValidator
from unified_planning.io import PDDLReader
from unified_planning.test.examples import get_example_problems

import planner
from planner.comparing.task_lists import find_tasks
from tests.tasks import DOMAINS

Room = up.UserType("Room")

planner.register()


def solve(problem, name="planner", **arguments):
    with up.OneshotPlanner(name=name) as engine:
        return engine.solve(problem, **arguments)


def cost_of(problem, plan):
    """By the validator of unified-planning, which must accept the plan."""
    verdict = SequentialPlanValidator(error_on_failed_checks=False)
    verdict.skip_checks = True
    result = verdict.validate(problem, plan)
    assert result.status.name == "VALID", result.log_messages
    return next(iter((result.metric_evaluations or {}).values()), len(plan.actions))


def problem_of(fluents, actions, goal, objects=()):
    problem = up.Problem("test")
    problem.add_objects(objects)
    for fluent, value in fluents.items():
        problem.add_fluent(fluent, default_initial_value=value)
    problem.add_actions(actions)
    problem.add_goal(goal)
    problem.add_quality_metric(up.MinimizeSequentialPlanLength())
    return problem


def shortest(problem):
    result = solve(problem, "planner-opt")
    if result.plan is None:
        return result.status.name
    assert result.status.name == "SOLVED_OPTIMALLY"
    return cost_of(problem, result.plan)


@pytest.mark.parametrize(("name", "least"), [("planner", 40), ("planner-opt", 38)])
def test_the_example_problems(name, least):
    engine = up.OneshotPlanner(name=name)
    cases = [case for case in get_example_problems().values() if engine.supports(case.problem.kind)]
    assert len(cases) >= least
    for case in cases:
        result = engine.solve(case.problem, timeout=20)
        cost = cost_of(case.problem, result.plan)
        optimal = result.status.name == "SOLVED_OPTIMALLY"
        assert optimal or result.status.name == "SOLVED_SATISFICING"
        assert optimal <= bool(case.problem.quality_metrics)
        if case.optimum is not None and (optimal or name == "planner-opt"):
            assert (optimal, cost) == (True, case.optimum), case.problem.name


def test_its_own_conformance_report():
    code = (
        "import sys, planner, up_test_cases; sys.path += up_test_cases.__path__\n"
        "import report; planner.register(); report.main()"
    )
    packages = ["builtin.classical.basic_problems", "builtin.classical.metric_problems"]
    words = ["planner", "planner-opt", "-m", "oneshot", "anytime", "-p", *packages]
    done = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "SOLVED_OPTIMALLY" in done.stdout


def test_its_validator_accepts_our_plans_for_pddl_files():
    reader = PDDLReader()
    for files in find_tasks(DOMAINS / name for name in ("blocks", "coins", "jugs", "monkey")):
        result = planner.solve(planner.load(files.domain, files.problem))
        if result.plan:
            problem = reader.parse_problem(str(files.domain), str(files.problem))
            plan = reader.parse_plan_string(problem, str(result.plan))
            assert cost_of(problem, plan) == result.plan.cost, files.name


def test_names_that_pddl_could_not_tell_apart():
    kind = up.UserType("object")
    objects = [up.Object(name, kind) for name in ("A", "a", "?a", "1st", "a b", "a_b", "=")]
    seen = up.Fluent("total-cost", thing=kind)
    see = up.InstantaneousAction("See!", thing=kind)
    see.add_effect(seen(see.thing), True)
    problem = problem_of({seen: False}, [see], up.And(*map(seen, objects)), objects)
    steps = solve(problem).plan.actions
    assert all(step.action is see for step in steps)
    assert sorted(str(s.actual_parameters[0]) for s in steps) == sorted(o.name for o in objects)


@pytest.mark.parametrize("pours", [[3], [1, 2]])
@pytest.mark.parametrize(("top", "answer"), [(5, 4), (3, "UNSOLVABLE_PROVEN")])
def test_bounds_hold_in_every_state(pours, top, answer):
    """Two pours of 3 and two drains of 2 leave 2, through 3, 1 and 4."""
    level = up.Fluent("level", up.IntType(0, top))
    pour, drain = up.InstantaneousAction("pour"), up.InstantaneousAction("drain")
    for litres in pours:
        pour.add_increase_effect(level, litres)
    drain.add_decrease_effect(level, 2)
    assert shortest(problem_of({level: 0}, [pour, drain], up.Equals(level, 2))) == answer


def corridor():
    """A robot that steps to `after(place)`, and cleans where it is."""
    rooms = [up.Object(f"r{number}", Room) for number in range(4)]
    place, after = up.Fluent("place", Room), up.Fluent("after", Room, room=Room)
    clean = up.Fluent("clean", room=Room)
    step, sweep = up.InstantaneousAction("step"), up.InstantaneousAction("sweep")
    step.add_effect(place, after(place))
    sweep.add_effect(clean(rooms[2]), up.Equals(place, rooms[2]))
    fluents = {place: rooms[0], after: rooms[3], clean: False}
    goal = up.And(clean(rooms[2]), up.Not(clean(place)))
    problem = problem_of(fluents, [step, sweep], goal, rooms)
    for room, following in itertools.pairwise(rooms):
        problem.set_initial_value(after(room), following)
    return problem, place, rooms


def test_object_fluents_nest():
    assert shortest(corridor()[0]) == 4


def test_an_action_that_gives_a_fluent_two_objects_does_not_apply():
    problem, place, rooms = corridor()
    leap = up.InstantaneousAction("leap")
    leap.add_effect(place, rooms[2], up.Equals(place, rooms[0]))
    leap.add_effect(place, rooms[3], up.Not(up.Equals(place, rooms[1])))
    problem.add_action(leap)
    assert shortest(problem) == 4


def test_state_invariants():
    problem, place, rooms = corridor()
    problem.add_state_invariant(up.Not(up.Equals(place, rooms[1])))
    assert shortest(problem) == "UNSOLVABLE_PROVEN"


def test_integers_and_truth_values_as_arguments():
    lit = up.Fluent("lit", cell=up.IntType(0, 3))
    copy = up.InstantaneousAction("copy", cell=up.IntType(0, 2), value=up.BoolType())
    copy.add_precondition(up.Iff(lit(copy.cell), copy.value))
    copy.add_effect(lit(copy.cell + 1), copy.value)
    problem = problem_of({lit: False}, [copy], lit(3))
    problem.set_initial_value(lit(0), True)
    assert shortest(problem) == 3


def counter(goal):
    count = up.Fluent("count", up.IntType())
    small, big = up.InstantaneousAction("small"), up.InstantaneousAction("big")
    small.add_increase_effect(count, 2)
    big.add_increase_effect(count, 6)
    big.add_precondition(up.Equals(count, 0))
    problem = problem_of({count: 0}, [small, big], up.Equals(count, goal))
    problem.clear_quality_metrics()
    problem.add_quality_metric(up.MinimizeActionCosts({small: Fraction(1, 3), big: 5}))
    return problem


def test_anytime_plans_improve_to_a_proof():
    problem = counter(12)
    *earlier, last = up.AnytimePlanner(name="planner").get_solutions(problem, timeout=20)
    costs = [cost_of(problem, result.plan) for result in earlier]
    assert {result.status.name for result in earlier} == {"INTERMEDIATE"}
    assert costs == sorted(set(costs), reverse=True)
    assert (last.status.name, cost_of(problem, last.plan)) == ("SOLVED_OPTIMALLY", 2)


def test_a_timeout():
    problem = counter(10**12)
    assert solve(problem, timeout=0.1).status.name == "TIMEOUT"
    results = up.AnytimePlanner(name="planner").get_solutions(problem, timeout=0.1)
    assert [(result.status.name, result.plan) for result in results] == [("TIMEOUT", None)]


def test_a_parallel_engine_passes_its_timeout_on():
    problem = counter(10**12)
    # Without its timeout, the search would end at this limit, as MEMOUT.
    params = [{"memory_limit": 2**31}] * 2
    with up.OneshotPlanner(names=["planner", "planner-opt"], params=params) as engine:
        assert engine.solve(problem, timeout=0.1).status.name == "TIMEOUT"
        problem = counter(12)
        assert cost_of(problem, engine.solve(problem, timeout=60).plan) == 2


def test_what_is_beyond_the_engine_is_refused_and_not_ignored():
    problem, place, rooms = corridor()
    problem.add_timed_goal(up.GlobalStartTiming(5), up.Equals(place, rooms[1]))
    with pytest.warns(UserWarning, match="cannot establish"):
        result = solve(problem)
    assert result.status.name == "UNSUPPORTED_PROBLEM"
    assert "TIMED_GOALS" in result.log_messages[0].message


def lamps():
    lamp = up.UserType("lamp")
    problem, lit, objects = (
        up.Problem(),
        up.Fluent("lit", lamp=lamp),
        [up.Object(n, lamp) for n in "abc"],
    )
    problem.add_fluent(lit, default_initial_value=False)
    problem.add_objects(objects)
    for name, value in (("on", True), ("off", False)):
        action = up.InstantaneousAction(name, lamp=lamp)
        action.add_effect(lit(action.parameter("lamp")), value)
        problem.add_action(action)
    return problem, [lit(one) for one in objects], (each := up.Variable("each", lamp)), lit(each)


def test_trajectory_constraints_shape_the_plan():
    problem, (a, b, c), each, lit = lamps()
    problem.add_goal(up.And(a, up.Not(b)))
    problem.add_trajectory_constraint(up.Forall(up.Sometime(lit), each))
    problem.add_trajectory_constraint(up.And(up.SometimeBefore(b, c), up.AtMostOnce(c)))
    problem.add_trajectory_constraint(up.SometimeAfter(c, up.Not(c)))
    problem.add_state_invariant(up.And(up.Not(up.And(a, b)), up.Not(up.And(b, c))))
    problem.add_trajectory_constraint(up.SometimeBefore(a, b))
    with up.OneshotPlanner(name="planner-opt") as engine:
        steps = [str(step) for step in engine.solve(problem).plan.actions]
    assert steps == ["on(c)", "off(c)", "on(b)", "off(b)", "on(a)"]


def test_oversubscription_takes_the_goals_that_are_worth_most():
    problem, (a, b, c), _, _ = lamps()
    problem.add_state_invariant(up.And(up.Not(up.And(a, b)), up.Not(up.And(b, c))))
    problem.add_quality_metric(
        up.Oversubscription({a: 2, b: Fraction(9, 2), c: 3, up.Not(a): 0.25})
    )
    for name in ("planner", "planner-opt"):
        with up.OneshotPlanner(name=name) as engine:
            assert sorted(map(str, engine.solve(problem).plan.actions)) == ["on(a)", "on(c)"]


def test_ignored_arguments_get_a_warning():
    with pytest.warns(UserWarning, match="heuristic"):
        solve(counter(2), heuristic=lambda state: 0)
