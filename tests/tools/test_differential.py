"""A slice of the differential test, and that it would notice a fault."""

from dataclasses import replace
from math import inf

import pytest

from planner.model.results import Plan, Result, State
from planner.solving.portfolios import default
from planner.solving.portfolios.optimal import Provers
from planner.solving.tables import PARTS
from tests.tasks import bundled, prepared
from tools import differential, downward_oracle
from tools.differential import AGREED, best_cost, compare, false_claim, faults
from tools.random_tasks import FEATURES, ODDITIES, odd_task
from tools.random_workshops import workshop_task
from tools.reference import Edge, Graph

NO_OPERATORS = 5867
SEEDS = [
    *range(60),
    NO_OPERATORS,
    *[pytest.param(n, marks=pytest.mark.uncompiled) for n in range(60, 64)],
]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_strategy_agrees_with_the_interpreter(seed):
    assert faults(compare(odd_task(seed), seed)) == {}


@pytest.mark.parametrize("seed", range(8))
def test_so_do_they_on_mid_sized_tasks(seed):
    assert faults(compare(workshop_task(seed), seed)) == {}


@pytest.mark.parametrize("seed", range(6))
def test_and_on_tasks_with_stocks(seed):
    assert faults(compare(differential.stock_case(seed), seed)) == {}


def test_every_pruning_has_an_effect_on_those():
    used = {name for seed in range(8) for name in differential.prunings(workshop_task(seed))}
    assert used == {"h2", "symmetries", "stubborn sets"}


def test_fast_downward_agrees_with_the_interpreter():
    if remedy := downward_oracle.PEER.missing():
        pytest.skip(f"Fast Downward is not installed: {remedy}")
    cases = list(filter(downward_oracle.within_language, map(odd_task, range(300))))
    with differential.peer_worker() as worker:
        outcomes = [differential.judge_peer(case, best_cost(case), worker) for case in cases]
    assert outcomes.count(AGREED) >= 10
    assert set(outcomes) <= {AGREED, differential.REFUSED}


def test_the_slice_has_every_feature():
    features = {feature for seed in range(60) for feature in odd_task(seed).features}
    assert features == {*FEATURES, *ODDITIES}


def test_every_member_of_a_portfolio_runs_alone(monkeypatch):
    run = prepared(bundled("monkey/bananas"))
    started = []
    for maker in ("member", "renewing_member"):
        monkeypatch.setattr(default, maker, lambda run, start, **keywords: started.append(start))
    lasting = [one for one in default.members(run) if one]
    assert lasting == [run.lasting["beam"], run.lasting["counts"]]  # These run by name too.
    provers = Provers(run)
    assert provers.members == [provers.scp, provers.lmcut, provers.symbolic, provers.counting]
    assert set(started) - set(differential.DEFAULT_MEMBERS.values()) == {PARTS["width"]}  # bfws


@pytest.mark.parametrize(("back", "best"), [(2, -1), (1, -inf)])
def test_the_best_cost_where_a_step_gains(back, best):
    case = odd_task(0)
    edges = [[Edge((), 1, 1), Edge((), 2, 0)], [Edge((), 2, -2)], [Edge((), 1, back)]]
    graph = Graph([State(frozenset())] * 3, edges, frozenset({2}), [0] * 3)
    assert best_cost(replace(case, task=case.task.replace(metric=None), graph=graph)) == best


def test_false_claims_are_noticed():
    plan = Plan((), 5)
    assert false_claim(Result("solved", (plan,), optimal=True, lower_bound=5), 5, 1) == ""
    assert "optimal" in false_claim(Result("solved", (plan,), optimal=True), 4, 1)
    assert "bound" in false_claim(Result("timeout", lower_bound=5), 4, 1)
    assert "bound" in false_claim(Result("timeout", lower_bound=3), 4, -1)
    case = next(case for case in map(odd_task, range(60)) if case.graph.goals)
    assert "no best value" in false_claim(Result("solved", (plan,), unbounded=True), 5, 1)
    assert "none" in compare(replace(case, graph=replace(case.graph, goals=frozenset())), 0)["bfs"]
