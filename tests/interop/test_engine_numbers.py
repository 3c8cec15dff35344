"""Floats and undefined numbers in problems of unified-planning."""

from fractions import Fraction
from random import Random

import pytest
from unified_planning import shortcuts as up
from unified_planning.engines import SequentialPlanValidator
from unified_planning.exceptions import UPUsageError
from unified_planning.plans import ActionInstance, SequentialPlan

import planner
from planner.interop.up_problems import Translation

Tank = up.UserType("Tank")
TANKS = [up.Object(name, Tank) for name in ("c", "a", "b")]

planner.register()


def solve(problem):
    engine = up.OneshotPlanner(name="planner-opt")
    return engine.solve(problem, timeout=60)


def accepted(problem, plan):
    """By the validator of unified-planning, which raises on an undefined goal or a division."""
    validator = SequentialPlanValidator()
    validator.skip_checks = True
    try:
        return validator.validate(problem, plan).status.name == "VALID"
    except (UPUsageError, ZeroDivisionError):
        return False


def names(result):
    return [step.action.name for step in result.plan.actions]


@pytest.mark.parametrize(("price", "cheapest"), [(0.29, ["leap"]), (0.31, ["step"] * 3)])
def test_costs_that_are_floats(price, cheapest):
    count = up.Fluent("count", up.IntType(0, 3))
    step, leap = up.InstantaneousAction("step"), up.InstantaneousAction("leap")
    step.add_increase_effect(count, 1)
    leap.add_increase_effect(count, 3)
    problem = up.Problem()
    problem.add_fluent(count, default_initial_value=0)
    problem.add_actions([leap, step])
    problem.add_goal(up.Equals(count, 3))
    problem.add_quality_metric(up.MinimizeActionCosts({step: 0.1, leap: price}))
    result = solve(problem)
    assert (result.status.name, names(result)) == ("SOLVED_OPTIMALLY", cheapest)


def battery(full, use, goal):
    charge = up.Fluent("charge", up.RealType(0, Fraction(full)))
    run = up.InstantaneousAction("run")
    run.add_decrease_effect(charge, use)
    problem = up.Problem()
    problem.add_fluent(charge, default_initial_value=full)
    problem.add_action(run)
    problem.add_goal(goal(charge))
    return problem


@pytest.mark.parametrize(
    ("full", "use", "goal", "steps", "valid_in_binary"),
    [
        (200, 0.1, lambda charge: charge < 199.65, 4, True),
        (0.3, 0.1, lambda charge: charge.Equals(0), 3, False),
        (1, 0.1, lambda charge: charge <= 0, 10, False),
        (1, Fraction("0.1"), lambda charge: charge <= 0, 10, True),
        (1, Fraction(1, 3), lambda charge: charge.Equals(0), 3, True),
        (Fraction(3, 2**40), Fraction(1, 2**40), lambda charge: charge.Equals(0), 3, True),
    ],
)
def test_floats_are_decimals_and_fractions_stay(full, use, goal, steps, valid_in_binary):
    problem = battery(full, use, goal)
    result = solve(problem)
    assert len(result.plan.actions) == steps
    assert accepted(problem, result.plan) == valid_in_binary
    warnings = [log.message for log in result.log_messages if log.level.name == "WARNING"]
    assert ["Fraction('0.1')" in text for text in warnings] == [True] * (not valid_in_binary)


@pytest.mark.parametrize("place", ["or", "when", "value", "goal"])
def test_a_number_is_measured_before_it_is_read(place):
    level, done = up.Fluent("level", up.RealType()), up.Fluent("done")
    spilt = up.Fluent("spilt")
    measure, finish = up.InstantaneousAction("measure"), up.InstantaneousAction("finish")
    measure.add_effect(level, 0)
    finish.add_effect(done, True)
    problem = up.Problem()
    problem.add_goal(up.Or(done, level > 1) if place == "goal" else done)
    if place == "or":
        finish.add_precondition(up.Or(up.Not(done), level > 1))
    elif place == "when":
        finish.add_effect(spilt, True, level > 1)
    elif place == "value":
        finish.add_effect(spilt, level > 1)
    problem.add_fluent(level)
    for fluent in (done, spilt):
        problem.add_fluent(fluent, default_initial_value=False)
    problem.add_actions([finish, measure])
    result = solve(problem)
    assert sorted(names(result)) == ["finish", "measure"]
    assert accepted(problem, result.plan)


def random_problem(random):
    """One step, with a random condition in one of the places where a condition can stand."""
    size, level = (up.Fluent(name, up.RealType(), tank=Tank) for name in ("size", "level"))
    fixed, full = (up.Fluent(name, tank=Tank) for name in ("fixed", "full"))
    done = up.Fluent("done")
    problem = up.Problem()
    problem.add_objects(TANKS)
    problem.add_fluents([size, level])
    for fluent in (fixed, full, done):
        problem.add_fluent(fluent, default_initial_value=False)
    for tank in TANKS:
        for fluent in (fixed, full):
            problem.set_initial_value(fluent(tank), random.random() < 0.5)
        for fluent in (size, level):
            if random.random() < 0.6:
                problem.set_initial_value(fluent(tank), random.randrange(3))

    # The validator also drops tautologies, so no test appears twice.
    tests = [
        fixed,
        full,
        lambda tank: size(tank) > 1,
        lambda tank: level(tank) < 1,
        lambda tank: level(tank) >= size(tank),
        lambda tank: up.Div(2, level(tank)) > 1,
        lambda tank: up.Equals(tank, TANKS[1]),
        lambda tank: size(tank) <= 0,
    ]
    random.shuffle(tests)

    def condition(terms, depth):
        if depth == 0 or random.random() < 0.15:
            return tests.pop()(random.choice(terms[-2:]))
        kind = random.choice([up.And, up.Or, up.Implies, up.Iff, up.Not, up.Exists, up.Forall])
        if kind in (up.Exists, up.Forall):
            count = random.choice([1, 1, 2]) if kind is up.Forall else 1
            variables = [up.Variable(f"v{depth}{n}", Tank) for n in range(count)]
            return kind(condition([*terms, *variables], depth - 1), *variables)
        return kind(*[condition(terms, depth - 1) for _ in range(1 if kind is up.Not else 2)])

    act = up.InstantaneousAction("act", **({"tank": Tank} if random.random() < 0.7 else {}))
    terms, each = [*TANKS, *act.parameters], up.Variable("each", Tank)
    place = random.choice(["precondition", "when", "forall", "value", "goal", "invariant"])
    if place == "precondition":
        act.add_precondition(condition(terms, 3))
    elif place == "when":
        act.add_effect(full(TANKS[0]), True, condition(terms, 3))
    elif place == "forall":
        act.add_effect(full(each), True, condition([*terms, each], 3), forall=[each])
    elif place == "value":
        act.add_effect(full(TANKS[0]), condition(terms, 3), fixed(TANKS[0]))
    elif place == "goal":
        problem.add_goal(condition(TANKS, 3))
    else:
        problem.add_state_invariant(up.Or(up.Not(done), condition(TANKS, 3)))
    act.add_effect(done, True)
    # This never applies, but keeps its fluents from being static.
    change = up.InstantaneousAction("change", tank=Tank)
    change.add_precondition(False)
    change.add_effect(full(change.tank), False)
    change.add_effect(level(change.tank), 0)
    problem.add_actions([act, change])
    problem.add_goal(done)
    return problem, act


def disagreements(seed):
    problem, act = random_problem(Random(seed))
    steps = [ActionInstance(act, [tank]) for tank in TANKS] if act.parameters else [act()]
    theirs = {str(step) for step in steps if accepted(problem, SequentialPlan([step]))}
    translation = Translation(problem)
    ours = {
        str(translation.plan_of(p).actions[0]) for p in planner.plans(translation.task, length=1)
    }
    return theirs ^ ours


@pytest.mark.parametrize("seeds", [range(first, first + 50) for first in (0, 50, 100)], ids=str)
def test_our_plans_are_those_that_the_validator_accepts(seeds):
    assert [seed for seed in seeds if disagreements(seed)] == []
