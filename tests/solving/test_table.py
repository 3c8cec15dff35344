"""Each row of the table of strategies keeps what it promises. `-k NAME` selects one."""

import pytest

from planner.model.errors import UnsupportedError
from planner.solving.options import Options
from planner.solving.solve import solve
from planner.solving.tables import IF_ADMISSIBLE, NO, STRATEGIES, YES
from tests.tasks import bundled, case


def rows(wanted):
    return [name for name, strategy in STRATEGIES.items() if wanted(strategy)]


@pytest.mark.parametrize("task", ["monkey/bananas", "hanoi/three", "blocks/sussman"])
@pytest.mark.parametrize("name", STRATEGIES)
def test_it_may_give_up_only_if_it_is_incomplete_and_never_denies_a_plan(name, task):
    strategy = STRATEGIES[name]
    for heuristic in (None, "blind", "goal-count") if strategy.heuristic else [None]:
        status = solve(bundled(task), Options(search=name, heuristic=heuristic)).status
        assert status == "solved" or (status == "gave-up" and strategy.complete == NO)


@pytest.mark.parametrize("task", ["costs-printed-from-floats", "cost-depends-on-the-state"])
@pytest.mark.parametrize("name", rows(lambda strategy: strategy.optimal in (YES, IF_ADMISSIBLE)))
def test_an_optimal_one_proves_its_plan_where_search_costs_are_not_exact(name, task):
    best = solve(case(task), Options(optimal=True)).plan.cost
    try:
        result = solve(case(task), Options(search=name))
    except UnsupportedError as refusal:
        assert "depend on the state" in str(refusal) or "numeric fluents" in str(refusal)
    else:
        assert (result.plan.cost, result.optimal) == (best, True)


@pytest.mark.parametrize("name", rows(lambda strategy: "top" in strategy.takes))
def test_one_that_takes_top_lists_so_many(name):
    result = solve(bundled("blocks/sussman"), Options(search=name, top=3, max_length=10))
    assert len(set(result.plans)) == 3


@pytest.mark.parametrize("name", rows(lambda strategy: "max_length" in strategy.takes))
def test_one_that_takes_a_length_heeds_it(name):
    result = solve(bundled("hanoi/three"), Options(search=name, max_length=3))
    assert result.status == "no-plan-within-bound"
