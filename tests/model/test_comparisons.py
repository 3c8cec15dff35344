import pytest

from planner.model.comparisons import PlannerComparison, PlannerRun


def comparison(*runs):
    return PlannerComparison(("a", "b"), runs, 10, 2**30)


def test_ratios_are_geometric_means_over_the_tasks_that_both_solve():
    both = comparison(
        PlannerRun("1", "d", "a", "solved", 1.0, 10, 4),
        PlannerRun("1", "d", "b", "solved", 2.0, 10, 1),
        PlannerRun("2", "e", "a", "solved", 1.0, 10, 0),
        PlannerRun("2", "e", "b", "solved", 8.0, 90, 0),
        PlannerRun("3", "e", "a", "solved", 1.0, 10, 4),
        PlannerRun("3", "e", "b", "timeout", 10.0, 99, 9),
    )
    ratios = both.ratios("b", "a")
    assert (ratios.tasks, ratios.seconds, ratios.memory, ratios.cost) == pytest.approx(
        (2, 4, 3, 0.5)
    )
    assert both.by("domain")["e"].ratios("b", "a").seconds == pytest.approx(8)
    assert both.by("task")["3"].ratios("b", "a").seconds is None
    assert both.flags == []


def test_claims_that_a_plan_refutes_are_flagged():
    assert comparison(
        PlannerRun("1", "d", "a", "unsolvable", 1.0, 10),
        PlannerRun("1", "d", "b", "solved", 1.0, 10, 3),
        PlannerRun("2", "d", "a", "solved", 1.0, 10, 5, optimal=True),
        PlannerRun("2", "d", "b", "solved", 1.0, 10, 4),
    ).flags == [
        "1: a calls it unsolvable, but b found a plan of cost 3",
        "2: a calls cost 5 optimal, but b found a plan of cost 4",
    ]
