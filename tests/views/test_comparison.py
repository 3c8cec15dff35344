import csv
from fractions import Fraction

from planner.model.comparisons import PlannerComparison, PlannerRun
from planner.views.comparison_report import comparison_page, solved_plot
from planner.views.comparison_tables import comparison_csv, comparison_text

ODD = "=1+1 [red]<script>alert(1)</script> $\\x$"
COMPARISON = PlannerComparison(
    ("plan", ODD),
    (
        PlannerRun(ODD, "d", "plan", "solved", 0.02, 2**20, Fraction(5, 2)),
        PlannerRun(ODD, "d", ODD, "solved", 0.1, 2**21, 5),
    ),
    10,
    2**30,
)


def test_the_summary_gives_multiples_of_the_first_planner():
    lines = comparison_text(COMPARISON, "domain", 200).splitlines()
    [row] = [line.removeprefix(ODD).split() for line in lines if line.startswith(ODD)]
    assert row == ["1/1", "0.100", "1", "5.00x", "2.00x", "2.00x"]


def test_names_stay_text_in_a_spreadsheet():
    row = next(csv.DictReader(comparison_csv(COMPARISON).splitlines()))
    assert (row["task"], row["cost"]) == (f"'{ODD}", "2.5")


def test_a_comparison_without_runs_can_be_shown():
    empty = COMPARISON.replace(runs=(), interrupted=True)
    assert "Interrupted" in comparison_text(empty, "task", 80)
    assert "<svg" in solved_plot(empty)


def test_the_page_shows_its_plots_and_names_as_text(chromium):
    page = chromium.new_page()
    page.set_content(comparison_page(COMPARISON))
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [
        True,
        True,
    ]
    assert page.locator("script").count() == 0
    assert page.locator("td").all_inner_texts().count(ODD) == 4
