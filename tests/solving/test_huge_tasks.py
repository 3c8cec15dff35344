"""Tasks that are too large to ground, through the portfolios."""

import pytest

import planner
from planner.containers.meter import Meter
from planner.grounding.ground import ground
from planner.grounding.size import SizeEstimate
from planner.solving.options import Options
from planner.solving.portfolios import racing
from planner.solving.solve import Solver
from planner.solving.subtasks import subset_plans
from planner.transforms.subtasks import around_plan, growing_subsets
from tests.lifted import huge


@pytest.mark.parametrize("options", [{}, {"first": True}, {"max_cost": 700}])
def test_a_task_of_many_millions_of_operators_is_never_ground(options, monkeypatch):
    monkeypatch.setattr(racing, "LAST_CHANCE_FOR_WASTE", racing.LAST_CHANCE)
    solver = Solver(huge.pantry(300), Options(**options))
    result = solver.result()
    assert (result.status, result.plan.cost, result.optimal) == ("solved", 600, False)
    assert solver.run is None


def test_errands_at_one_place_are_done_in_one_visit():
    plan = planner.solve(huge.lift(600, 12), first=True).plan
    assert len(plan) < 2 * 600 + 100


def wide(costs):
    return huge.task(
        f"""(:predicates (token ?x) (marked ?a ?b ?c ?d ?e ?f) (near ?x ?y))
        (:functions (total-cost) (fare ?x))
        (:action fly :parameters (?x ?y) :precondition (token ?x)
          :effect (and (not (token ?x)) (token ?y) (increase (total-cost) {costs})))
        (:action walk :parameters (?x ?y) :precondition (and (token ?x) (near ?x ?y))
          :effect (and (not (token ?x)) (token ?y) (increase (total-cost) 0.5)))
        (:action mark :parameters (?a ?b ?c ?d ?e ?f)
          :precondition (and (token ?a) (token ?b) (token ?c) (token ?d) (token ?e) (token ?f))
          :effect (marked ?a ?b ?c ?d ?e ?f))""",
        huge.named("o", 50),
        ["(token o0) (near o0 o1) (near o1 o2) (near o2 o7) (= (fare o7) 1.75) (= (fare o2) 0.25)"],
        ["(marked o7 o7 o7 o7 o7 o7)"],
        "(:metric minimize (total-cost))",
    )


@pytest.mark.parametrize(("costs", "least"), [("2", 1.5), ("(fare ?y)", 0.75)])
def test_a_cheapest_plan_without_grounding(costs, least):
    result = planner.solve(wide(costs), optimal=True)
    assert (result.plan.cost, result.optimal, result.lower_bound) == (least, True, least)


def test_where_a_step_may_gain_it_claims_no_optimum_without_grounding():
    result = planner.solve(wide("-1"), optimal=True, time_limit=0.3)
    assert (result.status, result.optimal) == ("timeout", False)


@pytest.mark.parametrize("task", [huge.lift(40, 30), huge.varnish(6), huge.pantry(10)])
def test_the_estimated_size_is_near_the_true_one(task):
    count = ground(task, keep_all_plans=True).operators.count
    assert count / 2 <= SizeEstimate(task).total() <= 2 * count


def test_subsets_grow_from_the_objects_of_the_goal_and_what_they_are_tied_to():
    subsets = [set(task.objects) for task in growing_subsets(huge.depots(300))]
    assert {"c1", "c2", "d70", "d80", "d10", "d11", "d5"} <= subsets[0]
    assert len(subsets[0]) < 20 and all(map(set.__lt__, subsets, subsets[1:]))


def test_a_subset_gives_a_plan_of_the_whole_task():
    solver = Solver(huge.depots(1000), Options())
    steps = next(filter(None, subset_plans(solver.referee, Meter())))
    assert solver.referee.validate(steps).cost == len(steps) < 200


def test_a_plan_that_holds_only_on_a_subset_is_not_given():
    task = huge.task(
        """(:predicates (dirty ?x) (done)) (:action wipe :parameters (?x) :effect (not (dirty ?x)))
        (:action close :precondition (forall (?x) (not (dirty ?x))) :effect (done))""",
        huge.named("o", 40),
        [f"(dirty o{number})" for number in range(40)],
        ["(done)"],
    )
    assert len(list(growing_subsets(task))) > 1
    assert not any(subset_plans(Solver(task, Options()).referee, Meter()))


def test_the_task_around_a_plan_keeps_the_actions_that_there_is_room_for():
    task = huge.pantry(40)
    steps = planner.solve(task, first=True).plan.actions
    assert ground(around_plan(task, steps, 0)).operators.count == len(steps)
    assert len(steps) + 1000 < ground(around_plan(task, steps, 5000)).operators.count < 5000
