import os
import re
import shutil
import subprocess
import sys

import pytest

MONKEY = ("domains/monkey/domain.pddl", "domains/monkey/bananas.pddl")
COINS = ("domains/coins/domain.pddl", "domains/coins/hht.pddl")
TREE = ("domains/graph/domain.pddl", "domains/graph/tree.pddl")
PLAN = """\
; Optimal plan, 4 steps, cost: 4
(go loc4 loc1)
(push loc1 loc3)
(climb-on loc3)
(grab loc3)
; cost = 4 (unit cost)
"""


def case(name):
    return f"tests/cases/{name}/domain.pddl", f"tests/cases/{name}/problem.pddl"


def test_a_clean_run(plan, tmp_path):
    done = plan(*MONKEY, "--plan-file", tmp_path / "plan")
    assert (done.returncode, done.stdout, done.stderr) == (0, PLAN, "")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("plan", PLAN)]


@pytest.mark.parametrize(
    "options", ["--states --statistics", "--anytime", "--open-list --search bfs"]
)
def test_standard_output_is_a_plan_file(plan, tmp_path, options):
    (tmp_path / "plan").write_text(plan(*MONKEY, *options.split()).stdout)
    assert plan("validate", *MONKEY, tmp_path / "plan").stdout == "Valid plan, 4 steps, cost: 4\n"


def test_statistics_are_in_the_words_of_downward_lab(plan):
    text = plan(*MONKEY, "--statistics").stdout
    assert "; Plan length: 4 step(s).\n; Plan cost: 4\n" in text
    assert re.search(r"Expanded \d+ state\(s\)\.", text)
    assert re.findall(r"(Search|Total) time: [\d.]+s", text) == ["Search", "Total"]


def test_json(plan):
    code, result = plan.json(*MONKEY, "--states")
    assert (code, result["status"], result["optimal"], result["count"]) == (0, "solved", True, 1)
    assert result["plans"][0]["steps"] == PLAN.splitlines()[1:-1]
    assert "(has-bananas)" in result["plans"][0]["states"][4]
    assert {"expanded", "generated", "evaluated"} <= set(result["statistics"])
    assert "read" in result["statistics"]["seconds"]


def test_listed_plans_are_numbered_and_counted(plan, tmp_path):
    text = plan(*COINS, "--all", "--length", 2, "--plan-file", tmp_path / "plans").stdout
    assert re.findall("; Plan (.), 2 steps", text) == ["1", "2"]
    assert text == (tmp_path / "plans").read_text() + "; 2 plans\n"


def test_a_count_may_have_any_number_of_digits(plan):
    assert len(plan(*COINS, "--count", "--length", 10000).stdout) > 4700


def test_a_trace_is_the_same_in_text_and_json(plan):
    text = plan(*TREE, "--search", "dfs", "--trace").stdout
    trace = plan.json(*TREE, "--search", "dfs", "--trace")[1]["trace"]
    assert re.findall(r"^; depth .*: (.*)", text, re.MULTILINE) == list(map(" ".join, trace))
    assert trace[-1] == ["(at j)"]


def test_a_warning_that_bears_on_the_answer_is_a_comment(plan):
    done = plan(*case("costs-without-metric"))
    assert (done.returncode, done.stderr) == (0, "")
    assert re.match(r"; .*: warning: .*metric", done.stdout)


def test_reasons_are_comments(plan):
    done = plan(*case("one-way-connection"))
    assert (done.returncode, done.stderr) == (11, "")
    assert re.fullmatch(r"; unsolvable: no plan exists\n(;   .*\n)+", done.stdout)


def test_a_mistake_goes_to_standard_error(plan):
    done = plan(*case("wrong-arity"))
    assert (done.returncode, done.stdout) == (31, "")
    assert done.stderr.startswith("tests/cases/wrong-arity/domain.pddl:27:")


def test_the_failure_of_an_engine_goes_to_standard_error(plan):
    done = plan(*MONKEY, "--engine", "false {domain} {problem}")
    assert (done.returncode, done.stdout, "exit code 1" in done.stderr) == (32, "", True)


def test_output_is_utf8_in_any_locale(plan, tmp_path):
    problem = tmp_path / "problem.pddl"
    with open(MONKEY[1], encoding="utf-8") as original:
        problem.write_text(original.read().replace("loc3", "córdoba"), encoding="utf-8")
    done = plan(MONKEY[0], problem, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "(grab córdoba)" in done.stdout


@pytest.mark.parametrize("option", ["--plan-file", "--html"])
@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_no_output_overwrites_an_input(plan, tmp_path, option, link):
    problem = output = shutil.copy(MONKEY[1], tmp_path)
    if link:
        link(problem, output := tmp_path / "alias")
    done = plan(MONKEY[0], problem, option, output)
    assert (done.returncode, "would overwrite" in done.stderr) == (2, True)
    assert (tmp_path / "bananas.pddl").read_text().rstrip().endswith(")")


@pytest.mark.parametrize("path", ["no/such/folder/plan", "domains", ""])
def test_the_plan_still_appears_if_its_file_cannot_be_written(plan, path):
    done = plan(*MONKEY, "--plan-file", path)
    assert (done.returncode, done.stdout) == (35, PLAN)
    assert done.stderr.startswith(f"error: cannot write {path}: ")


def test_a_plain_solve_imports_no_slow_module():
    def imported(*arguments):
        command = [sys.executable, "-X", "importtime", "-c", *arguments]
        lines = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
        return {line.rpartition("| ")[2].strip().partition(".")[0] for line in lines}

    solving = imported("from planner.cli.main import main; main()", *MONKEY, "--json")
    assert solving - imported("pass") <= {"planner", "__future__", "gc", "errno"}
    assert "planner" in solving
