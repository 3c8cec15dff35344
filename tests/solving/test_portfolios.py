"""The default, `--anytime` and `--optimal`, on tasks that outlast their opening moves."""

import os
import random

import pytest

import planner
from planner.containers.arrays import ints
from planner.improving.action_elimination import ActionElimination
from planner.solving.portfolios import portfolio
from tests.tasks import bundled, prepared

POST = """(define (domain post) (:predicates (van ?p) (at ?x ?p) (in ?x) (road ?p ?q))
  (:action drive :parameters (?p ?q) :precondition (and (van ?p) (road ?p ?q))
    :effect (and (not (van ?p)) (van ?q)))
  (:action load :parameters (?x ?p) :precondition (and (van ?p) (at ?x ?p))
    :effect (and (not (at ?x ?p)) (in ?x)))
  (:action unload :parameters (?x ?p) :precondition (and (van ?p) (in ?x))
    :effect (and (not (in ?x)) (at ?x ?p))))"""


def post(places, parcels):
    draw = random.Random(places)
    towns, goods = [f"t{i}" for i in range(places)], [f"x{i}" for i in range(parcels)]
    pairs = [(town, draw.choice(towns[:i])) for i, town in enumerate(towns) if i for _ in "12"]
    roads = " ".join(f"(road {p} {q}) (road {q} {p})" for p, q in pairs)
    start, goal = (" ".join(f"(at {x} {draw.choice(towns)})" for x in goods) for _ in "12")
    return f"""(define (problem p) (:domain post) (:objects {" ".join(towns + goods)})
      (:init (van t0) {roads} {start}) (:goal (and {goal})))"""


def test_a_small_task_gets_an_optimal_plan_by_default():
    result = planner.solve(bundled("puzzles/eight"))
    assert (result.plan.cost, result.optimal) == (5, True)


def test_a_larger_task_is_not_called_optimal():
    result = planner.solve(planner.loads(POST, post(40, 40)))
    assert (result.status, result.optimal) == ("solved", False)


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_fifteen_puzzle_with_no_hint(jobs):
    result = planner.solve(bundled("puzzles/fifteen"), optimal=True, jobs=jobs)
    assert (result.plan.cost, result.optimal, result.lower_bound) == (35, True, 35)


@pytest.mark.parametrize("options", [{}, {"optimal": True}, {"anytime": True}])
def test_threads_reach_the_same_verdicts(options, monkeypatch):
    monkeypatch.setattr(portfolio, "HARD", 0)
    result = planner.solve(bundled("puzzles/eight-swapped"), jobs=3, **options)
    assert result.status == "unsolvable"


def test_anytime_gives_ever_cheaper_plans_up_to_a_proof():
    task, costs = planner.loads(POST, post(12, 9)), []
    result = planner.solve(task, anytime=True, jobs=1, on_plan=lambda p: costs.append(p.cost))
    assert costs == sorted(set(costs), reverse=True)
    assert result.optimal
    assert result.plan.cost == costs[-1] == planner.solve(task, optimal=True).plan.cost


def test_at_a_limit_optimal_reports_bounds_and_claims_nothing():
    def stop(progress):
        if progress.lower_bound and progress.best_cost:
            raise planner.LimitError("timeout")

    result = planner.solve(planner.loads(POST, post(40, 40)), optimal=True, on_progress=stop)
    assert (result.status, result.optimal) == ("timeout", False)
    assert 0 < result.lower_bound < result.plan.cost


def test_one_core_repeats_exactly_across_hash_seeds(plan, tmp_path):
    (tmp_path / "d").write_text(POST)
    (tmp_path / "p").write_text(post(30, 30))
    runs = [
        plan.json(
            tmp_path / "d", tmp_path / "p", "--jobs", 1, env=os.environ | {"PYTHONHASHSEED": s}
        )
        for s in "12"
    ]
    first, second = ((r["plans"], r["statistics"]["expanded"]) for _, r in runs)
    assert first == second


def test_needless_actions_are_removed():
    problem = """(define (problem p) (:domain post) (:objects a b x y)
      (:init (van a) (road a b) (road b a) (at x a) (at y a)) (:goal (at x b)))"""
    run = prepared(planner.loads(POST, problem), keep_all_plans=True)
    names = [" ".join(run.task.names.action(o)) for o in range(run.task.operators.count)]
    steps = [
        "drive a b",
        "drive b a",
        "load y a",
        "load x a",
        "drive a b",
        "unload y b",
        "unload x b",
    ]
    operators = ints(map(names.index, steps))
    ActionElimination(run.workspace.space, run.meter, operators).shorten(10**7)
    assert [names[o] for o in operators] == ["load x a", "drive a b", "unload x b"]


@pytest.mark.parametrize("optimal", [False, True])
def test_a_task_too_large_to_ground_is_searched_as_it_is(optimal):
    domain = """(define (domain d) (:predicates (token ?x) (marked ?a ?b ?c ?d ?e ?f))
      (:action pass :parameters (?x ?y) :precondition (token ?x)
        :effect (and (not (token ?x)) (token ?y)))
      (:action mark :parameters (?a ?b ?c ?d ?e ?f)
        :precondition (and (token ?a) (token ?b) (token ?c) (token ?d) (token ?e) (token ?f))
        :effect (marked ?a ?b ?c ?d ?e ?f)))"""
    problem = f"""(define (problem p) (:domain d) (:objects {" ".join(f"o{i}" for i in range(50))})
      (:init (token o0)) (:goal (marked o7 o7 o7 o7 o7 o7)))"""
    result = planner.solve(planner.loads(domain, problem), optimal=optimal)
    assert (result.plan.cost, result.optimal) == (2, optimal)
