"""Tasks on which a shortcut of the grounder or of a portfolio could give a wrong verdict."""

from threading import Event, get_ident

import pytest

import planner
from planner.solving.portfolios import portfolio
from planner.solving.portfolios.portfolio import Member, Portfolio
from planner.solving.tables import STRATEGIES
from tests.tasks import prepared

MODES = [{}, {"optimal": True}, {"anytime": True}, *[{"search": name} for name in STRATEGIES]]
FINISH = "(:action finish :effect (and (done) (increase (total-cost) 3)))"


def task(actions, goal="(done)", init="", metric="", objects=""):
    domain = f"""(define (domain d) (:types thing) (:functions (total-cost) (x) (y))
      (:predicates (done) (bonus) (has ?t - thing)) {actions})"""
    problem = f"""(define (problem p) (:domain d) (:objects {objects}) (:init {init})
      (:goal {goal}) {metric and f"(:metric {metric})"})"""
    return planner.loads(domain, problem)


def test_a_cost_that_nothing_reads_is_ignored_however_it_is_changed():
    clash = "(:action a :effect (and (done) (assign (total-cost) 1) (increase (total-cost) (x))))"
    assert planner.solve(task(clash)).plan.steps == ["(a)"]


def test_a_declared_total_time_is_a_function_like_any_other():
    domain = """(define (domain d) (:predicates (done)) (:functions (total-time))
      (:action finish :effect (done)))"""
    problem = (
        "(define (problem p) (:domain d) (:init) (:goal (done)) (:metric minimize (total-time)))"
    )
    result = planner.solve(planner.loads(domain, problem), optimal=True)
    assert result.plan.cost == 1 and "no value" in result.diagnostics[0].message


@pytest.mark.parametrize(
    ("actions", "goal", "length"),
    [
        ("", "(and)", 0),
        ("", "(done)", None),
        ("", "(forall (?t - thing) (has ?t))", 0),
        (FINISH, "(exists (?t - thing) (done))", None),
        (FINISH, "(not (done))", 0),
        (FINISH, "(and (done) (not (done)))", None),
        (FINISH, "(or)", None),
        ("(:action a :parameters (?t - thing) :effect (done))", "(done)", None),
        ("(:action a :effect (forall (?t - thing) (done)))", "(done)", None),
        ("(:action a :precondition (forall (?t - thing) (bonus)) :effect (done))", "(done)", 1),
    ],
)
def test_tasks_with_no_objects(actions, goal, length):
    for mode in MODES:
        result = planner.solve(task(actions, goal), **mode)
        if length is None:
            assert result.status == "unsolvable", mode
        else:
            assert (result.status, len(result.plan)) == ("solved", length), mode


def squaring(goal):
    """Sixteen squarings pass the limit, which a blind search meets before it can count to 19."""
    actions = """(:action count :precondition (> (x) 0) :effect (increase (y) 1))
      (:action square :effect (scale-up (x) (x)))"""
    return task(actions, goal, "(= (x) 2) (= (y) 0)")


@pytest.mark.parametrize("mode", [{}, {"anytime": True}])
def test_an_overflow_off_the_way_does_not_cost_the_plan(mode):
    result = planner.solve(squaring("(>= (y) 19)"), **mode)
    assert (result.status, result.plan.cost) == ("solved", 19)


@pytest.mark.parametrize("mode", [{}, {"optimal": True}, {"anytime": True}])
def test_an_overflow_that_stops_every_search_proves_nothing(mode):
    beyond = task("(:action square :effect (scale-up (x) (x)))", "(= (x) 3)", "(= (x) 2)")
    with pytest.raises(
        planner.UnsupportedError, match=r":2:\d+: error: \(square\) makes \(x\) a number"
    ):
        planner.solve(beyond, **mode)


def test_no_thread_goes_on_past_a_plan_that_has_not_been_offered(monkeypatch):
    """A search that did would run out of states, and so prove that there is no plan at all."""
    monkeypatch.setattr(portfolio, "HARD", 0)
    run = prepared(task(FINISH))
    owner, went_on, bounds = get_ident(), Event(), []

    def search(meter):
        while get_ident() == owner:
            yield None
        yield [0]
        bounds.append(run.bounds.upper)
        went_on.set()
        run.bounds.prove(run.bounds.upper)

    def slow(meter):
        while True:
            meter.spend(1000)
            if get_ident() == owner and pool.jobs == 1:
                went_on.wait(0.05)
            yield None

    pool = Portfolio([Member(slow), Member(search)], run.monitor, jobs=2)
    for plan in pool.results(lambda: run.bounds.finished):
        run.bounds.offer(plan)
    assert bounds == [1]


@pytest.mark.parametrize(
    "last", ["(linked b b)", "(exists (?y) (linked ?y ?y))", "(forall (?y) (linked ?y ?y))"]
)
def test_a_recursive_atom_that_is_ground_or_repeats_a_variable(last):
    domain = f"""(define (domain d) (:constants a b) (:predicates (on) (linked ?x ?y))
      (:derived (linked ?x ?y) (and (= ?x a) (= ?y b) {last}))
      (:derived (linked ?x ?y) (and (on) (= ?x ?y)))
      (:action switch :effect (on)))"""
    problem = "(define (problem p) (:domain d) (:init) (:goal (linked a b)))"
    linking = planner.loads(domain, problem)
    assert linking.initial.do("(switch)").holds("(linked a b)")
    assert planner.solve(linking).plan.steps == ["(switch)"]
