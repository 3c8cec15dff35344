"""Pruning by h² must keep every plan, and claim only mutexes that are true."""

import pytest

from planner.containers.arrays import Ints
from planner.containers.meter import Meter
from planner.grounding.ground import ground
from planner.spaces.ground import GroundSpace
from planner.transforms.h2_pruning import prune_by_h2
from tests.tasks import walk
from tools.random_tasks import random_task
from tools.reference import task_from

SEEDS = [*range(100), *[pytest.param(n, marks=pytest.mark.uncompiled) for n in range(100, 108)]]
UNLIMITED = float("inf")


def state_graph(task):
    """Per packed state, its facts and its successors by operator; and the states on plans."""
    space = GroundSpace(task, Meter())
    state = space.cursor(Meter())
    queue = [(tuple(state.words.tolist()), [])]
    facts, edges, on_plans = {}, {queue[0][0]: {}}, set()
    for words, path in queue:
        walk(state, space, path)
        facts[words] = set(state.values.tolist())
        if state.satisfies(task.goal):
            on_plans.add(words)
        found = Ints()
        state.find_applicable(found)
        for operator in found.tolist():
            state.apply(operator)
            child = tuple(state.child.tolist())
            edges[words][operator] = child, state.cost(operator)
            if child not in edges:
                edges[child] = {}
                queue.append((child, [*path, operator]))
    while more := {
        words
        for words in edges.keys() - on_plans
        if any(child in on_plans for child, _ in edges[words].values())
    }:
        on_plans |= more
    return facts, edges, on_plans


def check(task, transformed):
    result = transformed.task
    origins = transformed.restore(list(range(result.operators.count)))
    facts, edges, on_plans = state_graph(task)
    _, kept_edges, kept_on_plans = state_graph(result)
    assert kept_on_plans == on_plans
    assert result.goal_reachable or not on_plans
    for held in facts.values():
        assert all(len(held.intersection(group)) <= 1 for group in result.mutex_groups)
    for words, leaving in kept_edges.items():
        kept = {origins[operator]: edge for operator, edge in leaving.items()}
        assert kept.items() <= edges[words].items()
        for operator, (child, _) in edges[words].items():
            assert operator in kept or child == words or child not in on_plans
    for operator, origin in enumerate(origins):
        assert result.names.action(operator) == task.names.action(origin)


@pytest.mark.parametrize("seed", SEEDS)
def test_keeps_every_plan_whatever_the_budget(seed):
    task = ground(task_from(*random_task(seed)), keep_all_plans=seed % 2 == 0)
    meter = Meter()
    check(task, prune_by_h2(task, meter, UNLIMITED))
    if result := prune_by_h2(task, Meter(), meter.work // 2):
        check(task, result)


CORRIDOR = """
(define (domain corridor)
  (:predicates (at ?x) (next ?x ?y) (dry ?x) (painted ?x))
  (:action move :parameters (?x ?y)
    :precondition (and (at ?x) (next ?x ?y) (dry ?y)) :effect (and (not (at ?x)) (at ?y)))
  (:action paint :parameters (?x ?y)
    :precondition (and (at ?x) (next ?x ?y) (dry ?y)) :effect (and (not (dry ?y)) (painted ?y))))
"""


def corridor(length, goal):
    cells = [f"c{n}" for n in range(length)]
    links = [f"(next c{n} c{n + 1}) (next c{n + 1} c{n})" for n in range(length - 1)]
    problem = f"""(define (problem p) (:domain corridor) (:objects {" ".join(cells)})
      (:init (at c0) {" ".join(links)} {" ".join(f"(dry {cell})" for cell in cells)})
      (:goal (and {goal})))"""
    return ground(task_from(CORRIDOR, problem))


@pytest.mark.uncompiled
def test_drops_the_operators_that_lead_to_dead_ends():
    task = corridor(25, " ".join(f"(painted c{n})" for n in range(1, 25)))
    result = prune_by_h2(task, Meter(), UNLIMITED).task
    actions = {result.names.action(operator) for operator in range(result.operators.count)}
    assert {a for a in actions if a[0] == "paint"} == {
        ("paint", f"c{n}", f"c{n + 1}") for n in range(24)
    }


def test_proves_that_two_goals_exclude_each_other():
    task = corridor(4, "(painted c2) (at c2)")
    assert task.goal_reachable
    assert not prune_by_h2(task, Meter(), UNLIMITED).task.goal_reachable


def test_gives_up_within_a_small_budget():
    assert prune_by_h2(corridor(4, "(painted c2)"), Meter(), 300) is None
