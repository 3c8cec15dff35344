"""Every strategy and kind of answer, on random tasks, against the interpreter's graph."""

import heapq
from dataclasses import replace
from functools import cache
from itertools import islice
from random import Random

import pytest

from planner.model.errors import UnsupportedError
from planner.model.formulas import And, Atom, Not
from planner.solving.options import Options
from planner.solving.solve import plans, solve
from planner.solving.state_graph import state_graph
from planner.solving.tables import HEURISTICS, IF_ADMISSIBLE, IF_UNIFORM, NO, STRATEGIES, YES
from tools.random_tasks import STRIPS, random_task
from tools.reference import explore, task_from

SEEDS = [*range(12), *[pytest.param(n, marks=pytest.mark.uncompiled) for n in (21, 23)]]
# These walk every loop-free path, of which a small graph may have very many.
PATH_SEARCHES = ("dfs", "iddfs", "idastar")
FEW = 400


@cache
def drawn(seed, features=None):
    task = task_from(*random_task(seed, features))
    return task, explore(task)


def paths(graph, longest, loop_free, path=(0,), actions=(), cost=0):
    """Each with its last state and its cost, in depth-first order."""
    yield actions, path[-1], graph.finals[0] + cost
    for edge in graph.edges[path[-1]] if len(actions) < longest else ():
        if not (loop_free and edge.target in path):
            step = (*path, edge.target), (*actions, edge.action), cost + edge.cost
            yield from paths(graph, longest, loop_free, *step)


def all_plans(graph, shortest, longest, loop_free):
    """The cost of each, or None if there are too many paths to try."""
    found = list(islice(paths(graph, longest, loop_free), FEW + 1))
    if len(found) <= FEW:
        return {a: cost for a, end, cost in found if end in graph.goals and len(a) >= shortest}


def path_count(graph, length):
    return replace(graph, goals=frozenset(range(len(graph.states)))).count_plans(length)


def cheapest_by_length(graph, longest):
    layer, costs = {0: graph.finals[0]}, []
    for _ in range(longest + 1):
        costs.append(min((layer[state] for state in graph.goals & layer.keys()), default=None))
        arrivals = [(layer[s] + edge.cost, edge.target) for s in layer for edge in graph.edges[s]]
        layer = {state: cost for cost, state in sorted(arrivals, reverse=True)}
    return costs


def cheapest_costs(graph, count):
    """Dijkstra's search, in which each state may be reached `count` times."""
    queue, reached, costs = [(graph.finals[0], 0)], [0] * len(graph.states), []
    while queue and len(costs) < count:
        cost, state = heapq.heappop(queue)
        reached[state] += 1
        if reached[state] <= count:
            costs += [cost] * (state in graph.goals)
            for edge in graph.edges[state]:
                heapq.heappush(queue, (cost + edge.cost, edge.target))
    return costs


def check_claims(result, graph):
    assert result.status != "unsolvable" or graph.optimal_cost is None
    assert not result.optimal or result.plan.cost == graph.optimal_cost
    if result.lower_bound is not None and graph.optimal_cost is not None:
        assert result.lower_bound <= graph.optimal_cost


def check_no_plan(result, graph):
    assert result.status in ("no-plan-within-bound", "unsolvable")
    check_claims(result, graph)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_strategy_keeps_its_guarantees(seed):
    task, graph = drawn(seed)
    uniform = len({edge.cost for edges in graph.edges for edge in edges}) == 1 and not task.metric
    few_paths = all_plans(graph, 0, FEW, True) is not None
    for name, strategy in STRATEGIES.items():
        if name in ("backward", "symbolic") or (name in PATH_SEARCHES and not few_paths):
            continue
        result = solve(task, Options(search=name))
        check_claims(result, graph)
        if strategy.complete != NO:
            assert result.status == ("unsolvable" if graph.optimal_cost is None else "solved")
        if strategy.optimal in (YES, IF_ADMISSIBLE, *[IF_UNIFORM] * uniform):
            assert result.optimal == (graph.optimal_cost is not None), name
        if name in ("bfs", "iddfs") and result.plan:
            assert len(result.plan) == min(graph.depths[goal] for goal in graph.goals)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_heuristic_serves_each_search(seed):
    task, graph = drawn(seed)
    for name, estimate in HEURISTICS.items():
        for variant in (
            {"search": "ehc"},
            {"search": "subgoals"},
            {"search": "greedy", "max_length": 99},
            *[{"search": "idastar"}] * (all_plans(graph, 0, FEW, True) is not None),
            *[{"top": 3}] * estimate.admissible,
        ):
            result = solve(task, Options(heuristic=name, **variant))
            check_claims(result, graph)
            assert result.plan or graph.optimal_cost is None or variant["search"] == "ehc"


@pytest.mark.parametrize("seed", SEEDS)
def test_no_stages_lose_a_plan(seed):
    task, graph = drawn(seed)
    random = Random(seed)
    states = random.choices(graph.states, k=3)
    stages = [And(tuple(Atom(a[0], a[1:]) for a in sorted(state.atoms))) for state in states]
    result = solve(task, Options(search="subgoals", stages=(*stages, Not(task.goal)), trace=True))
    assert result.status == ("unsolvable" if graph.optimal_cost is None else "solved")
    assert {visit.state for visit in result.trace} <= set(graph.states)


@pytest.mark.parametrize("features", [STRIPS, ("negation", "disjunction", "costs", "derived")])
@pytest.mark.parametrize("seed", SEEDS)
def test_backward_search_is_optimal(seed, features):
    task, graph = drawn(seed, features)
    try:
        result = solve(task, Options(search="backward"))
    except UnsupportedError as error:
        assert features != STRIPS and "negated derived predicates" in str(error)
    else:
        check_claims(result, graph)
        assert result.optimal or result.status == "unsolvable"


@pytest.mark.parametrize("seed", SEEDS)
def test_one_plan_of_a_given_length(seed):
    task, graph = drawn(seed)
    length = Random(seed).randrange(7)
    costs = cheapest_by_length(graph, length)
    for bound, fitting in (("length", costs[-1:]), ("max_length", costs)):
        best = min([cost for cost in fitting if cost is not None], default=None)
        searches = [name for name, strategy in STRATEGIES.items() if bound in strategy.takes]
        variants = [{}, *[{"search": name} for name in searches]]
        variants += [
            {"search": name, "optimal": True} for name in (None, "ucs", "astar", "idastar")
        ]
        for variant in variants:
            if variant.get("search") in PATH_SEARCHES and path_count(graph, length) > 50 * FEW:
                continue
            result = solve(task, Options(**{bound: length}, **variant))
            if best is None:
                check_no_plan(result, graph)
                continue
            assert length - len(fitting) < len(result.plan) <= length, variant
            if "optimal" in variant:
                assert (result.plan.cost, result.optimal) == (best, True), variant
            else:
                check_claims(result, graph)


@pytest.mark.parametrize("seed", SEEDS)
def test_counting_by_length(seed):
    task, graph = drawn(seed)
    counts = [graph.count_plans(length) for length in range(9)]
    for options, count in (
        (Options(count=True, length=8), counts[8]),
        (Options(count=True, max_length=8), sum(counts)),
        (Options(count=True, length=3, search="dfs"), counts[3]),
        (Options(count=True, max_length=3, search="iddfs"), sum(counts[:4])),
    ):
        result = solve(task, options)
        assert (result.count, result.plans) == (count, ())
        if not count:
            check_no_plan(result, graph)


@pytest.mark.parametrize("loop_free", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_every_plan_is_listed_once(seed, loop_free):
    task, graph = drawn(seed)
    longest = max(n for n in range(9) if all_plans(graph, 0, n, loop_free) is not None)
    cases = [({"length": longest}, longest, longest), ({"max_length": longest}, 0, longest)]
    for bound, *lengths in [*cases, *[({}, 0, FEW)] * loop_free]:
        expected = all_plans(graph, *lengths, loop_free)
        if expected is None:
            continue
        options = Options(loop_free=loop_free, **bound)
        assert solve(task, options.replace(count=True)).count == len(expected)
        assert [p.actions for p in plans(task, options.replace(search="dfs"))] == list(expected)
        for variant in ({}, {"search": "iddfs"}, {"search": "idastar"}, {"heuristic": "hadd"}):
            listed = plans(task, options.replace(**variant))
            assert sorted(plan.actions for plan in listed) == sorted(expected), variant
        costs = sorted(expected.values())
        assert [plan.cost for plan in plans(task, options.replace(top=30))] == costs[:30]
        cheapest = [plan.cost for plan in plans(task, options.replace(optimal=True))]
        assert cheapest == [cost for cost in costs if cost == costs[0]]
        one = solve(task, options)
        assert one.plan.actions in expected if expected else one.plan is None


@pytest.mark.parametrize("seed", SEEDS)
def test_the_cheapest_plans(seed):
    task, graph = drawn(seed)
    expected = cheapest_costs(graph, 40)
    distances = dict(zip(graph.states, graph.distances, strict=True))

    def erratic(state):
        """Admissible but far from consistent, so that states are reopened."""
        return distances[state] if hash((seed, len(state.atoms), distances[state] or 0)) % 2 else 0

    for variant in ({}, {"search": "ucs"}, {"heuristic": erratic, "admissible": True}):
        result = solve(task, Options(top=40, **variant))
        assert [plan.cost for plan in result.plans] == expected
        assert len({plan.actions for plan in result.plans}) == len(expected)
        assert result.optimal if expected else result.status == "unsolvable"


@pytest.mark.parametrize("seed", SEEDS)
def test_a_perfect_heuristic_sees_the_interpreters_states(seed):
    task, graph = drawn(seed)
    perfect = dict(zip(graph.states, graph.distances, strict=True))
    options = Options(optimal=True, heuristic=lambda s: perfect[s], admissible=True, trace=True)
    result = solve(task, options)
    check_claims(result, graph)
    assert result.optimal or result.status == "unsolvable"
    assert all(visit.estimate == perfect[visit.state] for visit in result.trace)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_state_graph(seed):
    task, graph = drawn(seed)
    whole = state_graph(task, Options(), len(graph.states), None)
    assert (whole.state_count, whole.transition_count) == (
        len(graph.states),
        graph.transition_count,
    )
    assert (list(whole.states), whole.goals, whole.complete) == (graph.states, graph.goals, True)
    assert list(whole.edges) == [
        (source, edge.action, edge.target)
        for source, edges in enumerate(graph.edges)
        for edge in edges
    ]
    if plan := solve(task, Options(search="bfs")).plan:
        part = state_graph(task, Options(), len(plan) + 2, plan)
        assert len(part.states) <= len(plan) + 2 and part.state_count == whole.state_count
        assert tuple(part.edges[index][1] for index in part.plan) == plan.actions
