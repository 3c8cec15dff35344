"""Links and orders, against replaying on the interpreter."""

from random import Random

import pytest

import planner
from planner.situations.validation import Validator
from tests.tasks import bundled, case
from tools.random_constraints import constrained_task
from tools.random_tasks import odd_task, random_task

CHORES = """(define (domain chores) (:predicates (done ?x) (wet) (ok))
  (:functions (fuel) (fun))
  (:action do :parameters (?x) :effect (and (done ?x) (when (wet) (not (ok)))))
  (:action dry :effect (not (wet)))
  (:action fill :effect (increase (fuel) 2))
  (:action leak :effect (decrease (fuel) 1))
  (:action play :effect (increase (fun) 1)))"""


def chores(goal, metric=""):
    start = "(:objects a b c) (:init (wet) (ok) (= (fuel) 0) (= (fun) 0))"
    return planner.loads(
        CHORES, f"(define (problem p) (:domain chores) {start} (:goal {goal}) {metric})"
    )


def triples(explanation):
    return {(link.source, link.target, link.fact) for link in explanation.links}


def random_order(explanation, random):
    waiting = {step: set() for step in range(1, len(explanation.plan) + 1)}
    for first, second in explanation.order:
        waiting[second].add(first)
    done = []
    while waiting:
        ready = [step for step, earlier in waiting.items() if earlier.issubset(done)]
        done.append(ready[-1] if random.random() < 0.3 else random.choice(ready))
        del waiting[done[-1]]
    return [explanation.plan.actions[step - 1] for step in done]


def wandering_plan(task, random):
    """With steps that serve nothing, and as many goals as hold at its end, it tests more."""
    now = task.initial
    for _ in range(random.randrange(12)):
        if actions := now.actions():
            try:
                _ = (later := now.do(random.choice(actions))).task
            except planner.InvalidPlan:
                continue
            now = later
    rest = planner.solve(now, first=True, time_limit=2, jobs=1).plan
    return rest and now.history + rest.steps


def check_orders(task, seed):
    """Gives how many orders it tried that were not the plan's own."""
    random, validator, others = Random(seed), Validator(task), 0
    for _ in range(3):
        if (steps := wandering_plan(task, random)) is None:
            continue
        explanation = planner.explain(task, steps)
        plan = explanation.plan
        for _ in range(8):
            reordered = validator.validate(random_order(explanation, random))
            assert (reordered.cost, reordered.violated) == (plan.cost, plan.violated)
            others += reordered.actions != plan.actions
        kept = [step for n, step in enumerate(plan.actions, 1) if n not in explanation.needless]
        sign = -1 if task.metric and not task.metric.minimize else 1
        assert sign * validator.validate(kept).cost <= sign * plan.cost
        assert all(link.source < link.target for link in explanation.links)
    return others


KINDS = {
    "plain": lambda seed: planner.loads(*random_task(seed)),
    "odd": lambda seed: planner.loads((odd := odd_task(seed)).domain, odd.problem),
    "constrained": lambda seed: planner.loads(*constrained_task(seed)),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_order_that_keeps_the_pairs_is_a_plan_of_the_same_cost(kind):
    assert sum(check_orders(KINDS[kind](seed), seed) for seed in range(30)) > 30


def test_links_name_what_each_step_provides():
    task = bundled("blocks/sussman")
    explanation = planner.explain(task, planner.solve(task, optimal=True).plan)
    assert {(0, 1, "(on c a)"), (1, 5, "(clear a)"), (6, 7, "(on a b)")} <= triples(explanation)
    assert explanation.order == ((1, 2), (2, 3), (3, 4), (4, 5), (5, 6))
    assert explanation.needless == ()


def test_a_step_that_keeps_an_effect_from_firing_serves_and_the_others_run_side_by_side():
    task = chores("(and (done a) (done b) (ok))")
    explanation = planner.explain(task, "(dry) (do a) (do c) (do b)")
    assert {(1, 2, "(not (wet))"), (4, 5, "(done b)")} <= triples(explanation)
    assert explanation.stages == ((1,), (2, 3, 4))
    assert explanation.needless == (3,)


def test_only_a_change_that_helps_provides_a_number():
    explanation = planner.explain(chores("(>= (fuel) 3)"), "(fill) (leak) (fill)")
    assert triples(explanation) == {(1, 4, "(fuel)"), (3, 4, "(fuel)")}
    assert (explanation.order, explanation.needless) == ((), (2,))


def test_a_reward_serves_the_metric():
    explanation = planner.explain(chores("(ok)", "(:metric maximize (fun))"), "(play) (dry)")
    assert (1, 3, "(fun)") in triples(explanation)
    assert explanation.needless == (2,)


def test_a_detour_serves_nothing_though_it_has_links():
    task = bundled("blocks/sussman")
    steps = planner.solve(task, optimal=True).plan.steps
    explanation = planner.explain(task, [*steps[:3], "(put-down b)", *steps[2:]])
    assert len(explanation.needless) == 2


def test_a_step_that_meets_a_constraint_is_linked_to_the_goal():
    task = case("sometime-forces-a-revisit")
    explanation = planner.explain(task, planner.solve(task).plan)
    assert any(link.fact.startswith("(sometime") for link in explanation.links)
    assert explanation.needless == ()


def test_why_not_gives_the_extra_cost():
    found = planner.why_not(chores("(and (done a) (ok))"), "(do b)")
    assert (found.extra_cost, found.result.optimal) == (1, True)
    assert "(do b)" in found.plan.steps


@pytest.mark.parametrize(
    ("goal", "action", "words"),
    [("(wet)", "(dry)", "after it no plan"), ("(and (wet) (not (wet)))", "(dry)", "has no plan")],
)
def test_why_not_says_why_no_plan_can(goal, action, words):
    result = planner.why_not(chores(goal), action).result
    assert result.status == "unsolvable"
    assert words in result.reasons[0]


def test_why_not_tells_an_action_that_can_never_be_done():
    result = planner.why_not(bundled("hanoi/three"), "(move d3 left d1)").result
    assert "can never be done" in result.reasons[0]
