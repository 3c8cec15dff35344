"""The output as Downward Lab and the PDDL extension of VS Code read it."""

import itertools
import os
import re

import pytest

from planner.model.results import Plan, Result
from planner.views.text import exit_code_text, statistics_text

MONKEY = ("domains/monkey/domain.pddl", "domains/monkey/bananas.pddl")
STEPS = ["(go loc4 loc1)", "(push loc1 loc3)", "(climb-on loc3)", "(grab loc3)"]
STUCK = [f"tests/cases/one-way-connection/{name}.pddl" for name in ("domain", "problem")]


def codes_for_lab(output):
    return [line for line in output.splitlines() if line.startswith("search exit code:")]


def test_lab_is_told_of_a_failure_in_any_phase(plan, tmp_path):
    assert codes_for_lab(plan(*STUCK, "--statistics").stdout) == ["search exit code: 11"]
    os.mkfifo(tmp_path / "silent")
    done = plan(MONKEY[0], tmp_path / "silent", "--statistics", "--time-limit", 0.1)
    assert codes_for_lab(done.stdout) == ["search exit code: 23"]
    assert plan.json(*STUCK, "--statistics")[1]["status"] == "unsolvable"


def test_a_plan_before_the_exit_code_is_still_a_plan_file(plan):
    text = plan(*MONKEY, "--statistics").stdout + exit_code_text(23, follows_plan=True)
    assert codes_for_lab(text) == ["search exit code: 23"]
    assert all(line.startswith((";", "(")) for line in text.strip().split("\n"))
    assert plan("validate", *MONKEY, "/dev/stdin", input=text).returncode == 0


def test_lab_can_read_a_cost_that_is_no_decimal(plan, tmp_path):
    (tmp_path / "domain").write_text(
        "(define (domain d) (:predicates (done)) (:functions (total-cost))"
        " (:action go :effect (and (done) (increase (total-cost) (/ 1 3)))))"
    )
    (tmp_path / "problem").write_text(
        "(define (problem p) (:domain d) (:init (= (total-cost) 0)) (:goal (done))"
        " (:metric minimize (total-cost)))"
    )
    output = plan(tmp_path / "domain", tmp_path / "problem", "--statistics").stdout
    assert list(map(float, re.findall("Plan cost: (.+)\n", output))) == [1 / 3]


@pytest.mark.parametrize(
    ("optimal", "needs_proof", "counts"),
    [(True, True, True), (False, False, True), (False, True, False)],
)
def test_lab_counts_an_optimal_run_only_with_its_proof(optimal, needs_proof, counts):
    result = Result("solved", (Plan((("go",),), 7),), optimal)
    assert ("Plan cost: 7\n" in statistics_text(result, needs_proof)) == counts


def test_states_do_not_split_the_plan(plan):
    lines = plan(*MONKEY, "--states", "--statistics").stdout.splitlines()
    runs = itertools.groupby(lines, lambda line: line.startswith("("))
    assert [list(steps) for are_steps, steps in runs if are_steps] == [STEPS]
    assert lines[-3] == "; After step 4, (grab loc3):"
    assert ["(has-bananas)" in line for line in lines if line.startswith(";   ")] == [0, 0, 0, 0, 1]


def test_the_states_of_an_invalid_plan_end_at_the_failure(plan):
    steps = "\n".join([STEPS[0], STEPS[2]])
    output = plan("validate", *MONKEY, "/dev/stdin", "--states", input=steps).stdout
    assert re.findall("^; (A.*)", output, re.MULTILINE) == [
        "At the start:",
        "After step 1, (go loc4 loc1):",
    ]
