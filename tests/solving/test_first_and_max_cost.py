"""The two ways to say when a plan is good enough."""

from fractions import Fraction

import pytest

import planner
from planner.model.errors import UsageError
from tests.tasks import DOMAINS, bundled, case

WAYS = [{}, {"first": True}, {"optimal": True}, {"anytime": True}]
WAYS += [{"search": "ucs"}, {"search": "astar"}, {"search": "wastar"}, {"heuristic": "ff"}]
TOUR = [DOMAINS / "tour/domain.pddl", DOMAINS / "tour/twenty-stops.pddl"]


def test_first_stops_before_the_plan_is_improved():
    task = bundled("tour/twenty-stops")
    assert planner.solve(task, first=True).plan.cost > 1.5 * planner.solve(task).plan.cost


@pytest.mark.parametrize("way", WAYS, ids=str)
def test_a_plan_may_cost_the_limit_and_no_more(way):
    task = bundled("travel/sevilla-almeria")
    assert planner.solve(task, max_cost=470, **way).plan.cost == 470
    result = planner.solve(task, max_cost=469.9, **way)
    assert (result.status, result.plans) == ("no-plan-within-bound", ())


@pytest.mark.parametrize("way", [{"first": True}, {"anytime": True}], ids=str)
def test_a_plan_that_is_too_dear_is_never_shown(way):
    shown = []
    planner.solve(bundled("tour/twenty-stops"), max_cost=250, on_plan=shown.append, **way)
    assert shown and all(plan.cost <= 250 for plan in shown)


def test_nor_is_it_at_a_limit():
    result = planner.solve(bundled("warehouse/twelve-totes"), max_cost=240, time_limit=0.3)
    assert (result.status, result.plans) == ("timeout", ())


def test_the_limit_ends_a_search_of_an_infinite_space():
    task = planner.loads(
        """(define (domain d) (:functions (x))
             (:action up :effect (increase (x) 2)) (:action down :effect (decrease (x) 4)))""",
        "(define (problem p) (:domain d) (:init (= (x) 0)) (:goal (= (x) 7)))",
    )
    assert planner.solve(task, max_cost=50).status == "no-plan-within-bound"


def test_a_float_is_the_decimal_that_was_written():
    task = planner.loads(
        """(define (domain d) (:predicates (done)) (:functions (total-cost))
             (:action do :effect (and (done) (increase (total-cost) 0.3))))""",
        "(define (problem p) (:domain d) (:init) (:goal (done)) (:metric minimize (total-cost)))",
    )
    assert planner.solve(task, max_cost=0.3).plan.cost == Fraction(3, 10)
    assert planner.solve(task, max_cost=-1).status == "no-plan-within-bound"


def test_a_task_with_no_plan_at_all_is_still_unsolvable():
    assert planner.solve(bundled("puzzles/eight-swapped"), max_cost=10**6).status == "unsolvable"


@pytest.mark.parametrize(
    "options",
    [
        {"first": True, "optimal": True},
        {"first": True, "anytime": True},
        {"first": True, "top": 2},
        {"max_cost": 5, "max_length": 5},
        {"max_cost": 5, "all": True},
        {"max_cost": 5, "search": "dfs"},
        {"max_cost": float("nan")},
        {"max_cost": "5"},
    ],
    ids=str,
)
def test_options_that_make_no_sense_are_refused(options):
    with pytest.raises(UsageError, match=r"--first|--max-cost"):
        planner.solve(bundled("coins/hht"), **options)


def test_a_reward_has_no_cost_to_limit():
    with pytest.raises(UsageError, match="maximized"):
        planner.solve(case("maximize-a-reward"), max_cost=5)


@pytest.mark.parametrize(
    ("amount", "code"), [("216", 0), ("431/2", 13), ("-3", 13), ("1/0", 2), ("1e999999999", 2)]
)
def test_the_command(plan, amount, code):
    assert plan(*TOUR, "--max-cost", amount).returncode == code
