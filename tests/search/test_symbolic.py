"""Symbolic search must agree with the oracle, and keep within its means."""

import _thread
import json
import subprocess
import sys
import time
from itertools import pairwise
from random import Random

import pytest

from planner.containers.arrays import ints
from planner.containers.meter import Meter
from planner.grounding.ground import ground
from planner.model.errors import UnsupportedError
from planner.search.symbolic import relations
from planner.search.symbolic.bidirectional import Bidirectional
from planner.search.symbolic.direction import Direction
from planner.search.symbolic.invariants import invariants
from planner.search.symbolic.order import variable_order
from planner.solving.options import Options
from planner.solving.solve import solve
from planner.solving.strategies import symbolic as solving
from tests.tasks import case, prepared
from tools.random_tasks import CLASSICAL, random_task
from tools.reference import explore, optimal_cost, task_from

SYMBOLIC = Options(search="symbolic")
SEEDS = [*range(50), *[pytest.param(n, marks=pytest.mark.uncompiled) for n in range(50, 54)]]


def classical_task(seed):
    while True:
        task = task_from(*random_task(seed, CLASSICAL if seed % 2 else None, without=["numeric"]))
        if not solving.obstacle(ground(task, keep_all_plans=True)):
            return task
        seed += 1000


def hanoi(discs):
    names = [f"d{number}" for number in range(discs)]
    fits = [f"(fits {d} {e})" for i, d in enumerate(names) for e in [*names[i + 1 :], *"abc"]]

    def tower(peg):
        return " ".join(f"(on {d} {e})" for d, e in zip(names, [*names[1:], peg], strict=True))

    return (
        """(define (domain hanoi) (:predicates (on ?x ?y) (clear ?x) (fits ?x ?y))
          (:action move :parameters (?d ?from ?to)
            :precondition (and (fits ?d ?to) (on ?d ?from) (clear ?d) (clear ?to))
            :effect (and (on ?d ?to) (clear ?from) (not (on ?d ?from)) (not (clear ?to)))))""",
        f"""(define (problem tower) (:domain hanoi) (:objects a b c {" ".join(names)})
          (:init {" ".join(fits)} {tower("a")} (clear d0) (clear b) (clear c))
          (:goal (and {tower("c")})))""",
    )


def reversal(length):
    """A task with a small relation and large sets of states. Its best plan swaps each pair."""
    places = [f"p{number}" for number in range(length)]

    def placed(order):
        return " ".join(f"(at t{number} {place})" for number, place in enumerate(order))

    return task_from(
        """(define (domain swaps) (:predicates (at ?t ?p) (next ?p ?q))
          (:action swap :parameters (?s ?t ?p ?q)
            :precondition (and (next ?p ?q) (at ?s ?p) (at ?t ?q))
            :effect (and (at ?s ?q) (at ?t ?p) (not (at ?s ?p)) (not (at ?t ?q)))))""",
        f"""(define (problem reverse) (:domain swaps)
          (:objects {" ".join(f"t{number} {place}" for number, place in enumerate(places))})
          (:init {placed(places)} {" ".join(f"(next {p} {q})" for p, q in pairwise(places))})
          (:goal (and {placed(places[::-1])})))""",
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_finds_the_optimal_cost(seed):
    task = classical_task(seed)
    cost, result = optimal_cost(task), solve(task, SYMBOLIC)
    if cost is None:
        assert result.status == "unsolvable"
    else:
        assert (result.plan.cost, result.optimal) == (cost, True)


@pytest.mark.parametrize("seed", range(100, 140))
def test_bounds_hold_whichever_direction_goes_next(seed, monkeypatch):
    task = classical_task(seed)
    cost = optimal_cost(task)
    random = Random(seed)
    monkeypatch.setattr(relations, "MOST_NODES", 40)
    for lean in (-1, 0, 0, 0.3, 1):
        effort = property(lambda direction, lean=lean: random.random() + lean * direction.heading)
        monkeypatch.setattr(Direction, "effort", effort)
        run = prepared(task, keep_all_plans=True)
        search = Bidirectional(run.workspace.space, 1 << 16, Meter())
        for plan in search.plans():
            if plan is not None:
                assert run.bounds.offer(plan)
                cursor = run.problem.cursor(run.meter)
                cursor.follow(ints(plan))
                assert cursor.satisfies(run.task.goal)
                assert (
                    run.bounds.upper <= search.bound
                )  # A cheaper operator may join the same states.
                search.bound = run.bounds.upper
            assert cost is None or run.scale.metric(search.lower_bound) <= cost
        assert search.lower_bound == run.bounds.upper
        assert cost == (None if run.bounds.best is None else run.scale.metric(run.bounds.upper))


@pytest.mark.parametrize("seed", range(200, 215))
def test_reaches_just_the_reachable_states_and_all_keep_the_invariants(seed):
    task = classical_task(seed)
    search = Bidirectional(prepared(task, keep_all_plans=True).workspace.space, 1 << 16, Meter())
    list(search.forward.explore())
    encoding, states = search.encoding, search.forward.closed
    assert all(states.imp(invariant).valid() for invariant in invariants(encoding))
    count = 0
    while states.satisfiable():
        states &= ~encoding.holding(encoding.pick(states))
        count += 1
    assert count == len(explore(task).states)


def test_the_order_puts_a_chain_in_line():
    cells = [3, 7, 0, 5, 8, 1, 6, 2, 4]
    links = " ".join(f"(next c{a} c{b})" for a, b in pairwise(cells))
    task = ground(
        task_from(
            """(define (domain fuse) (:predicates (lit ?x) (next ?x ?y))
              (:action spread :parameters (?x ?y)
                :precondition (and (lit ?x) (next ?x ?y)) :effect (lit ?y)))""",
            f"""(define (problem line) (:domain fuse) (:objects c0 c1 c2 c3 c4 c5 c6 c7 c8)
              (:init (lit c3) {links}) (:goal (lit c4)))""",
        )
    )
    order, operators = variable_order(task, Meter()), task.operators
    distances = [
        abs(order.index(task.variable_of[read]) - order.index(task.variable_of[changed]))
        for operator in range(operators.count)
        for read in operators.preconditions[operator]
        for changed in operators.effects[operator]
    ]
    assert distances == [1] * 7


@pytest.mark.parametrize("name", ["decimal-costs", "zero-cost-actions", "derived-recursion"])
def test_cases(name):
    assert solve(case(name), SYMBOLIC).plan.cost == optimal_cost(case(name))


@pytest.mark.parametrize(
    ("effect", "feature"),
    [
        ("(when (< (level) 3) (increase (level) 1)) (when (> (level) 1) (p))", "numeric fluents"),
        (
            "(p) (when (p) (increase (total-cost) 2))",
            "costs that are negative or depend on the state",
        ),
        (
            "(p) (when (p) (increase (total-cost) (toll)))",
            "costs that are negative or depend on the state",
        ),
    ],
)
def test_refuses_by_name_alone_and_steps_aside_in_a_portfolio(effect, feature):
    task = task_from(
        f"""(define (domain d) (:predicates (p)) (:functions (level) (toll) (total-cost))
          (:action act :effect (and {effect})))""",
        """(define (problem p) (:domain d) (:init (= (level) 0) (= (total-cost) 0))
          (:goal (p)) (:metric minimize (total-cost)))""",
    )
    with pytest.raises(UnsupportedError, match=feature):
        solve(task, SYMBOLIC)
    assert list(solving.symbolic_steps(prepared(task))) == []


def test_proves_a_known_plan_optimal_without_finding_another():
    run = prepared(task_from(*hanoi(4)))
    run.bounds.upper = 15
    assert not any(solving.symbolic_steps(run))
    assert run.bounds.lower == 15


def test_repeats_exactly_and_leaves_no_thread():
    threads, results = _thread._count(), []
    for _ in range(2):
        run = prepared(task_from(*hanoi(7)))
        results.append((list(solving.symbolic_steps(run)), run.meter.work, run.bounds.lower))
    assert results[0] == results[1]
    assert results[0][2] == 127
    steps = solving.symbolic_steps(prepared(task_from(*hanoi(7))))
    next(steps)
    steps.close()
    for _ in range(500):
        if _thread._count() > threads:
            time.sleep(0.01)
    assert _thread._count() <= threads


def test_a_full_table_is_replaced_by_a_larger_one(monkeypatch):
    capacities, plans = [], Bidirectional.plans

    def noting_capacity(search):
        capacities.append(search.diagrams.capacity)
        return plans(search)

    monkeypatch.setattr(solving, "FIRST_NODES", 1 << 14)
    monkeypatch.setattr(Bidirectional, "plans", noting_capacity)
    assert solve(reversal(8), SYMBOLIC).plan.cost == 28
    assert capacities == [1 << 14, 1 << 17]


def test_alone_it_grows_a_table_that_the_task_itself_fills(monkeypatch):
    monkeypatch.setattr(solving, "FIRST_NODES", 1 << 6)
    monkeypatch.setattr(solving, "FEWEST_NODES", 1)
    assert solve(reversal(8), SYMBOLIC).plan.cost == 28


def test_ends_quietly_in_a_portfolio_when_no_table_is_large_enough(monkeypatch):
    monkeypatch.setattr(solving, "MOST_NODES", 1 << 14)
    run = prepared(reversal(8))
    assert not any(solving.symbolic_steps(run))
    assert 0 < run.bounds.lower < 28
    assert solve(reversal(8), SYMBOLIC).status == "out-of-memory"


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on address space")
@pytest.mark.parametrize(("megabytes", "status"), [(150, "out-of-memory"), (500, "solved")])
def test_a_limit_on_address_space_never_aborts(megabytes, status, tmp_path):
    files = [tmp_path / "domain.pddl", tmp_path / "problem.pddl"]
    for file, text in zip(files, hanoi(5), strict=True):
        file.write_text(text)
    command = [sys.executable, "-m", "planner", *files, "--search", "symbolic", "--json"]
    limited = ["sh", "-c", f'ulimit -v {megabytes << 10}; exec "$@"', "sh", *command]
    assert json.loads(subprocess.run(limited, capture_output=True).stdout)["status"] == status
