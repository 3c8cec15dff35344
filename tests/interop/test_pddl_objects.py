from decimal import Decimal
from fractions import Fraction

import pytest
from lark import LarkError
from pddl.action import Action
from pddl.core import Domain, Problem
from pddl.exceptions import PDDLError
from pddl.logic import Constant, Predicate, Variable
from pddl.logic.base import And, ExistsCondition, ForallCondition, OneOf, Or
from pddl.logic.effects import Forall, When
from pddl.logic.functions import EqualTo, Increase, Metric, NumericFunction, NumericValue
from pddl.logic.predicates import DerivedPredicate
from pddl.parser.domain import DomainParser
from pddl.parser.problem import ProblemParser
from pddl.requirements import Requirements

import planner
from planner.comparing.task_lists import find_tasks
from planner.model.errors import InputError, UnsupportedError, UsageError
from tests.tasks import DOMAINS


def test_objects_mean_what_they_say_and_not_what_they_print():
    pet, tom = Variable("p", ["cat", "dog"]), Constant("tom", "dog")
    weight = NumericFunction("weight", pet)
    feed = Action("feed", [pet], precondition=Or(), effect=Predicate("fed", pet))
    domain = Domain(
        "pets",
        requirements=list(Requirements),
        types={"cat": None, "dog": None},
        predicates=[Predicate("fed", pet)],
        functions={weight: None},
        actions=[feed],
    )
    problem = Problem(
        "dinner",
        domain_name="pets",
        objects=[tom],
        init=[EqualTo(NumericFunction("weight", tom), NumericValue(0.00001))],
        goal=ExistsCondition(Predicate("fed", pet), [pet]),
    )
    task = planner.load(domain, problem)
    assert set(task.goal.variables[0].types) == {"cat", "dog"}
    assert task.domain.functions["weight"].parameters[0].types == ("cat", "dog")
    assert task.values == {("weight", "tom"): Fraction(1, 100_000)}
    assert planner.validate(task, ["(feed tom)"]).plan.cost == 1


ANYTHING, CAT = Variable("a"), Variable("c", ["cat"])
BALL, TOM = Constant("ball"), Constant("tom", "cat")
DONE, LEVEL = Predicate("done"), NumericFunction("level")


def has(thing, cat):
    return Predicate("has", thing, cat)


def household(action, goal=DONE, rules=(), **problem):
    """The ball has no type, and comes before the cat in every list."""
    domain = Domain(
        "home",
        requirements=list(Requirements),
        types={"cat": "animal"},
        predicates=[has(ANYTHING, CAT), Predicate("likes", ANYTHING, CAT), DONE],
        derived_predicates=rules,
        functions={LEVEL: None, NumericFunction("joy", ANYTHING, CAT): None},
        actions=[action],
    )
    objects = [BALL, TOM]
    return planner.load(
        domain, Problem("day", domain_name="home", objects=objects, goal=goal, **problem)
    )


GIVE = Action("give", [ANYTHING, CAT], And(), has(ANYTHING, CAT))


def test_an_untyped_name_does_not_take_the_type_of_the_next():
    task = household(GIVE, has(BALL, TOM))
    assert task.objects == {"ball": ("object",), "tom": ("cat",)}
    assert [p.types for p in task.domain.functions["joy"].parameters] == [("object",), ("cat",)]
    assert planner.solve(task).plan.steps == ["(give ball tom)"]


def test_nor_does_it_under_a_quantifier_or_in_a_rule():
    both = [ANYTHING, CAT]
    assert len(planner.solve(household(GIVE, ForallCondition(has(*both), both))).plan) == 2
    spoil = Action("spoil", [], And(), Forall(When(~DONE, has(*both)), both))
    rule = DerivedPredicate(Predicate("likes", *both), has(*both))
    task = household(spoil, Predicate("likes", BALL, TOM), [rule])
    assert planner.solve(task).plan.steps == ["(spoil)"]


@pytest.mark.parametrize(
    ("step", "total"),
    [(0.1, 0.3), (1e-7, 3e-7), (1e23, 3e23), (Decimal("-1E+2"), -300), (Fraction(1, 3), 1)],
)
def test_numbers_are_those_that_were_written(step, total):
    task = household(
        Action("pour", [], And(), Increase(LEVEL, NumericValue(step))),
        EqualTo(LEVEL, NumericValue(total)),
        init=[EqualTo(LEVEL, NumericValue(0))],
        metric=Metric(LEVEL, Metric.MAXIMIZE),
    )
    assert not task.metric.minimize
    assert planner.validate(task, ["(pour)"] * 3).plan.cost == Fraction(str(total))


@pytest.mark.parametrize(
    ("effect", "problem", "message"),
    [
        (Predicate("dnoe"), {}, "unknown predicate 'dnoe'; did you mean 'done'"),
        (has(ANYTHING, CAT), {}, "a' is not a parameter of the action 'act'"),
        (DONE, {"goal": has(TOM, BALL)}, "'ball'"),
        (DONE, {"goal": "(done)"}, r"<problem day>: expected a formula .* found '\(done\)'"),
        (DONE, {"metric": LEVEL}, "expected a Metric, but found NumericFunction"),
        (DONE, {"init": [EqualTo(LEVEL, NumericValue(float("nan")))]}, "finite number.* nan"),
        (DONE, {"goal": EqualTo(NumericFunction("joy", 1, 2), 0)}, "a Constant, but found 1"),
        (Increase(LEVEL, NumericValue(None)), {}, "<domain home>: .* found None"),
    ],
)
def test_mistakes_are_named(effect, problem, message):
    with pytest.raises(InputError, match=message):
        household(Action("act", [], And(), effect), **problem)


def test_what_is_beyond_the_planner_is_refused_by_name():
    with pytest.raises(UnsupportedError, match="non-deterministic"):
        household(Action("toss", [], And(), OneOf(DONE, ~DONE)))


def test_an_external_planner_takes_objects(need):
    need("fast-downward")
    domain = Domain(
        "home",
        requirements=[Requirements.TYPING],
        types={"cat": "animal"},
        predicates=[has(ANYTHING, CAT)],
        actions=[GIVE],
    )
    task = planner.load(domain, Problem("day", domain, objects=[BALL, TOM], goal=has(TOM, TOM)))
    assert planner.solve(task, engine="fast-downward").plan.steps == ["(give tom tom)"]


def test_other_objects_are_refused():
    with pytest.raises(UsageError, match="but got a dict"):
        planner.load({}, {})


def meaning(task):
    """What a task says, whatever the order of its declarations."""
    actions = {a.name: (a.parameters, a.precondition, a.effects) for a in task.domain.actions}
    return actions, dict(task.objects), set(task.init), dict(task.values), task.goal, task.metric


def test_we_read_the_bundled_domains_as_pddl_does():
    parse_domain, parse_problem = DomainParser(), ProblemParser()
    tasks, compared = find_tasks([DOMAINS]), 0
    for files in tasks:
        try:
            theirs = (
                parse_domain(files.domain.read_text()),
                parse_problem(files.problem.read_text()),
            )
        except (PDDLError, LarkError):
            continue  # It takes only a part of PDDL.
        ours = planner.load(files.domain, files.problem)
        assert meaning(planner.load(*theirs)) == meaning(ours), files.name
        compared += 1
    assert compared > len(tasks) / 2
