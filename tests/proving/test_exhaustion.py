"""The searches that prove that there is no plan, and the sums that prune for them."""

import pytest

from planner.analysis.simulation import find_simulation
from planner.containers.meter import Meter
from planner.grounding.ground import ground
from planner.proving.supplies import find_supply
from planner.search.eager import EagerSearch
from planner.solving.tables import PARTS
from tests.tasks import prepared
from tools import differential, provers
from tools.reference import optimal_cost, task_from

VAN = """(define (domain van) (:types place parcel level)
  (:predicates (van ?p - place) (lies ?x - parcel ?p - place) (in ?x - parcel) (fuel ?l - level)
    (road ?a ?b - place ?from ?to - level))
  (:action drive :parameters (?a ?b - place ?from ?to - level)
    :precondition (and (van ?a) (fuel ?from) (road ?a ?b ?from ?to))
    :effect (and (not (van ?a)) (van ?b) (not (fuel ?from)) (fuel ?to)))
  (:action load :parameters (?x - parcel ?p - place) :precondition (and (van ?p) (lies ?x ?p))
    :effect (and (not (lies ?x ?p)) (in ?x)))
  (:action unload :parameters (?x - parcel ?p - place) :precondition (and (van ?p) (in ?x))
    :effect (and (lies ?x ?p) (not (in ?x)))))"""


def delivery(fuel):
    """There and back along roads of 3 and 5 takes 16."""
    roads = [
        f"(road {a} {b} l{level} l{level - use})"
        for a, b, use in ["ab3", "ba3", "bc5", "cb5"]
        for use in [int(use)]
        for level in range(use, fuel + 1)
    ]
    levels = " ".join(f"l{level}" for level in range(fuel + 1))
    return task_from(
        VAN,
        f"""(define (problem p) (:domain van) (:objects a b c - place x - parcel {levels} - level)
          (:init (van a) (lies x c) (fuel l{fuel}) {" ".join(roads)}) (:goal (lies x a)))""",
    )


def test_levels_of_fuel_become_costs():
    supply = find_supply(ground(delivery(30)), Meter())
    assert set(supply.task.operators.costs.tolist()) == {0, 3, 5}
    assert supply.names == ((("fuel", "l30"), None),)


@pytest.mark.parametrize("fuel", [15, 16])
def test_a_supply_settles_the_task_either_way(fuel):
    run = prepared(delivery(fuel))
    plans = list(filter(None, PARTS["supply"](run)))
    assert run.bounds.unsolvable == (not plans) == (fuel < 16)
    assert all(run.operators_for(map(run.task.names.action, plan)) == plan for plan in plans)


def test_a_parcel_is_best_at_its_goal_and_next_best_in_the_van():
    task = ground(delivery(16))
    simulation = find_simulation(task, Meter(), 10**9)
    fact = {task.names.atom(fact): fact for fact in range(task.fact_count)}
    order = [fact["lies", "x", "c"], fact["in", "x"], fact["lies", "x", "a"]]
    for rank, one in enumerate(order):
        assert [simulation.is_no_better(one, other) for other in order] == [
            rank <= other for other in range(3)
        ]


def test_a_sum_that_is_learnt_from_one_dead_end_prunes_others():
    task = task_from(
        """(define (domain d) (:types match candle) (:predicates (fresh ?m) (lit ?c))
          (:action light :parameters (?m - match ?c - candle)
            :precondition (fresh ?m) :effect (and (not (fresh ?m)) (lit ?c)))
          (:action blow :parameters (?c - candle ?m - match)
            :precondition (and (lit ?c) (not (fresh ?m))) :effect (not (lit ?c))))""",
        """(define (problem p) (:domain d) (:objects m n o p - match a b c d - candle)
          (:init (fresh m) (fresh n) (fresh o) (fresh p))
          (:goal (and (lit a) (lit b) (lit c) (lit d))))""",
    )
    run = prepared(task, keep_all_plans=True)

    def expansions():
        search = EagerSearch(run.problem, run.meter)
        search.advance(10**9)
        assert len(search.plan) == optimal_cost(task)
        return search.successors.generated

    before, cursor = expansions(), run.workspace.start_cursor(run.meter)
    for operator in run.task.names.operators([("light", "m", "a"), ("light", "n", "a")]):
        cursor.step(operator)
    run.problem.latest.assign(cursor.words)
    list(PARTS["dead ends"](run))
    assert run.problem.dead_ends.include(cursor)
    assert expansions() < before


@pytest.mark.parametrize("first", [pytest.param(0, marks=pytest.mark.uncompiled), 16, 32, 48])
def test_no_prover_is_wrong_alone(first):
    for seed in range(first, first + 16, 1 if first else 5):
        assert not differential.faults(
            differential.compare_provers(provers.prover_case(seed), seed)
        )
