from fractions import Fraction

import pytest
from lark import LarkError
from pddl.action import Action
from pddl.core import Domain, Problem
from pddl.exceptions import PDDLError
from pddl.logic import Constant, Predicate, Variable
from pddl.logic.base import ExistsCondition, Or
from pddl.logic.functions import EqualTo, NumericFunction, NumericValue
from pddl.parser.domain import DomainParser
from pddl.parser.problem import ProblemParser
from pddl.requirements import Requirements

import planner
from planner.interop.task_lists import find_tasks
from planner.model.errors import UsageError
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
