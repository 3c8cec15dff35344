"""Each pruning, and all together, must keep the optimal cost, and say when there is no plan."""

from random import Random

import pytest

from planner.analysis.symmetries import find_symmetries
from planner.containers.meter import Meter
from planner.search.eager import EagerSearch
from planner.search.pruning.orbits import Orbits
from planner.search.pruning.stubborn_sets import stubborn_sets
from planner.search.search import RUNNING, UNBOUNDED
from planner.situations.validation import Validator
from planner.solving.strategies.pruned import pruned, pruned_astar
from tests.tasks import prepared
from tools.random_tasks import random_task
from tools.reference import optimal_cost, task_from

UNLIMITED = float("inf")


def seeds(count):
    checked = [pytest.param(n, marks=pytest.mark.uncompiled) for n in range(count, count + 6)]
    return [*range(count), *checked]


def cost_found(run, search, names=None):
    """The cost of the search's plan, by the interpreter; None if it proves that there is none."""
    names = names or run.task.names
    plans = [plan for plan in run.follow(search) if plan is not None]
    if not plans:
        assert run.bounds.lower == UNBOUNDED
        return None
    return Validator(run.source, lambda: None).validate(map(names.action, plans[0]), False).cost


def check_all_prunings(task):
    expected = optimal_cost(task)
    run = prepared(task)
    assert cost_found(run, pruned_astar(run, "blind")) == expected
    run = prepared(task)
    assert cost_found(run, pruned_astar(run, "blind", symmetry_work=0)) == expected
    run = prepared(task)
    smaller = pruned(run, UNLIMITED)
    assert cost_found(smaller, pruned_astar(smaller, "lmcut"), run.task.names) == expected


@pytest.mark.parametrize("seed", seeds(60))
def test_random_tasks(seed):
    check_all_prunings(task_from(*random_task(seed)))


def workshop(seed):
    """Random actions on a few objects that are alike, but for where they start and end."""
    random = Random(seed)
    features = random.choice([(), (), ("when",), ("derived",), ("when", "derived")])
    atoms = ["(p ?x)", "(q ?x)", "(r ?x)", "(s)", *["(p ?y)", "(q ?y)"] * random.randint(0, 1)]
    tests = atoms + ["(d ?x)"] * ("derived" in features)

    def literals(pool, count):
        chosen = random.sample(pool, count)
        return " ".join(f"(not {atom})" if random.random() < 0.35 else atom for atom in chosen)

    def action(number):
        effect = literals(atoms, random.randint(1, 2))
        if "when" in features:
            effect += f" (when {literals(tests, 1)} {literals(atoms, 1)})"
        return f"""(:action a{number} :parameters (?x ?y)
          :precondition (and {literals(tests, random.randint(1, 2))})
          :effect (and {effect} (increase (total-cost) {random.choice([0, 1, 2, "(w ?x)"])})))"""

    domain = f"""(define (domain workshop)
      (:predicates (p ?x) (q ?x) (r ?x) (s) (d ?x)) (:functions (total-cost) (w ?x))
      (:derived (d ?x) (or (q ?x) (exists (?y) (and (r ?y) (not (= ?x ?y))))))
      {" ".join(map(action, range(6)))})"""
    init = [f"({p} {o})" for p in "pqr" for o in "abc" if random.random() < seed % 2 * 0.3]
    weights = [f"(= (w {o}) {random.choice([1, 1, 1, 3])})" for o in "abc"]
    wish = literals(["(p ?x)", "(q ?x)", "(r ?x)"], 2)
    goal = " ".join(wish.replace("?x", o) for o in random.choice(["abc", "abc", "ab"]))
    problem = f"""(define (problem p) (:domain workshop) (:objects a b c)
      (:init {" ".join(init + weights)}) (:goal (and {goal})) (:metric minimize (total-cost)))"""
    return task_from(domain, problem)


@pytest.mark.parametrize("seed", seeds(60))
def test_random_tasks_with_symmetries(seed):
    check_all_prunings(workshop(seed))


@pytest.mark.parametrize("seed", seeds(60))
def test_merging_may_stop_at_any_time(seed):
    task = workshop(seed)
    run = prepared(task)
    expected = cost_found(run, EagerSearch(run.problem, Meter()))
    run = prepared(task)
    search = pruned_astar(run, "blind")
    if isinstance(search.nodes, Orbits) and search.advance(1 + 20 * seed) == RUNNING:
        search.nodes.payoff.pays = False
        assert cost_found(run, search) == expected
    else:
        assert cost_found(run, pruned_astar(run, "blind")) == expected


LAMPS = """
(define (domain lamps) (:predicates (wired ?x) (lit ?x))
  (:action wire :parameters (?x) :effect (wired ?x))
  (:action light :parameters (?x) :precondition (wired ?x) :effect (lit ?x)))
"""


def lamps(count, init=""):
    names = [f"l{n}" for n in range(count)]
    problem = f"""(define (problem p) (:domain lamps) (:objects {" ".join(names)})
      (:init {init}) (:goal (and {" ".join(f"(lit {name})" for name in names)})))"""
    return prepared(task_from(LAMPS, problem))


def test_independent_actions_are_tried_in_one_order():
    run = lamps(8)
    search = EagerSearch(run.problem, run.meter, pruning=stubborn_sets(run.task, run.meter))
    assert (cost_found(run, search), search.successors.expanded) == (16, 16)


def test_finds_every_permutation_of_like_objects():
    task = lamps(4).task
    generators = list(find_symmetries(task, Meter(), UNLIMITED))
    group = [tuple(range(task.fact_count))]
    for known in group:
        products = {tuple(generator[fact] for fact in known) for generator in generators}
        group += products.difference(group)
    assert (len(generators), len(group)) == (3, 24)


def test_symmetric_states_are_expanded_once():
    run = lamps(8)
    search = pruned_astar(run, "blind")
    search.successors.pruning = None
    # There are 45 ways to say how many of eight lamps are wired, and how many lit.
    assert (cost_found(run, search), search.successors.expanded) == (16, 44)


def test_a_pruned_run_shares_bounds_and_plans_with_the_whole():
    run = lamps(3)
    smaller = pruned(run, UNLIMITED)
    assert pruned(run, 0).workspace is smaller.workspace is not run.workspace
    smaller.try_all(smaller.follow(EagerSearch(smaller.problem, Meter())))
    assert (run.bounds.lower, run.bounds.upper, len(run.bounds.best)) == (6, 6, 6)


def test_past_the_budget_the_run_stays_as_it_is():
    run = lamps(3)
    assert pruned(run, 10) is run
