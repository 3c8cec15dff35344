"""Every view takes numbers that no float can hold."""

import csv
import json
from decimal import Decimal
from fractions import Fraction

import pytest

from planner.cli.progress import progress_text
from planner.model.comparisons import PlannerComparison, PlannerRun
from planner.model.results import Progress, State, StateGraph
from planner.views.comparison_report import comparison_page
from planner.views.comparison_tables import comparison_csv, comparison_data, comparison_text
from planner.views.data import json_text
from planner.views.drawing import draw
from planner.views.text import brief_text, decimal_text, rounded_text
from planner.views.timelines import proportions

HUGE = 10**19_000  # It has more digits than `str` converts.


@pytest.mark.parametrize(
    ("number", "rounded", "brief"),
    [
        (0, "0.0", "0"),
        (Fraction(-1, 3), "-0.3333333333333333", "(/ -1 3)"),
        (Fraction(21, 20) ** 48, str(21**48 / 20**48), "~10.40126965"),
        (Fraction(-HUGE, 3), "-3.333333333333333e+18999", "~-3.333333333e+18999"),
        (Fraction(2, HUGE), "2.000000000000000e-19000", "~2.000000000e-19000"),
        (Fraction(HUGE + 1, 4 * HUGE), "0.25", "~0.25"),
    ],
    ids=["zero", "third", "growth", "huge", "tiny", "long"],
)
def test_rounding(number, rounded, brief):
    assert (rounded_text(number), brief_text(number)) == (rounded, brief)


def test_json_keeps_the_size_of_a_quotient():
    numbers = [Fraction(10**400, 3), Fraction(1, 3 * 10**400), 10**400]
    expected = [Decimal("3.333333333333333e399"), Decimal("3.333333333333333e-401"), 10**400]
    assert json.loads(json_text(numbers), parse_float=Decimal) == expected
    assert decimal_text(Fraction(1, 10**9)) == "0.000000001"


def test_a_timeline_keeps_its_shape_at_any_size():
    assert proportions([HUGE, -2 * HUGE, Fraction(1, 3)]) == [0.5, -1, 0]
    assert proportions([Fraction(1, HUGE), Fraction(4, HUGE)]) == [0.25, 1]
    assert proportions([0]) == [0]


def test_a_picture_and_the_progress_line_round():
    states = tuple(State(frozenset(), {("x",): value}) for value in (1, 10**400))
    graph = StateGraph(2, 1, states, ((0, ("grow",), 1),))
    assert "(= (x) ~1.000000000e+400)" in draw(graph, "svg").decode()
    line = progress_text(Progress("searching", 1, best_cost=HUGE), 1)
    assert line == "1 s | searching | best ~1.000000000e+19000"


def test_a_comparison_of_such_costs():
    costs = {"a": Fraction(10**400, 3), "b": 10**400, "c": Fraction(1, 10**9)}
    runs = tuple(
        PlannerRun("t", "d", name, "solved", 0.1, 2**20, cost) for name, cost in costs.items()
    )
    comparison = PlannerComparison(tuple(costs), runs, 10, 2**30)
    summary = json.loads(json_text(comparison_data(comparison)))["summary"]
    assert [row["ratios"]["cost"] for row in summary] == [1, pytest.approx(3), None]
    rows = csv.DictReader(comparison_csv(comparison).splitlines())
    assert [row["cost"] for row in rows] == ["3.333333333333333e+399", str(10**400), "0.000000001"]
    assert "~3.333333333e+399" in comparison_text(comparison, "task", 80)
    assert "~3.333333333e+399" in comparison_page(comparison)
