import json
import re
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

from planner.comparing.compare import compare
from planner.comparing.journal import Journal
from planner.model.comparisons import PlannerRun
from planner.model.errors import UsageError

# Version 0.1.0 wrote `runs.jsonl` there, from the files beside it. None of them may be edited.
FORMAT_1 = Path(__file__).with_name("format-1")
SAVED = (FORMAT_1 / "runs.jsonl").read_text()
LINES = SAVED.splitlines(keepends=True)
ONE_STEP = "./one-step.sh {domain} {problem}"
RUN = PlannerRun("t", "d", "p", "solved", 0.5, 9, Fraction(1, 3), True, ("(córdoba)",))
TORN = LINES[0][: LINES[0].index("seconds")]
COPIES = {
    "blank lines": ("\n" + "\n \n".join(LINES)).encode(),
    "no last newline": SAVED.strip().encode(),
    "torn at the end": (SAVED + TORN).encode(),
    "torn in the middle": "".join([*LINES[:2], TORN + "\n", *LINES[2:]]).encode(),
    "torn before a record": "".join([*LINES[:2], TORN, *LINES[2:]]).encode(),
    "joined without a newline": SAVED.replace("\n", "", 1).encode(),
    "zeros from a crash": SAVED.replace("\n", "\n\0\0\0\0", 2).encode(),
    "a spoilt record": (SAVED + LINES[0].replace('"seconds": ', '"seconds": [], "x": ')).encode(),
    "a time that is none": (
        SAVED + LINES[0].replace('"seconds":', '"seconds": NaN, "x":')
    ).encode(),
    "whole numbers with a point": re.sub(r"(: \d+),", r"\1.0,", SAVED).encode(),
    "a note": f"# café\n{SAVED}".encode("cp1252"),
    "Notepad": SAVED.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": SAVED.replace("\n", "\r\n").encode("utf-16"),
    "torn inside a character": (SAVED + TORN).encode("utf-16")[:-1],
    "reformatted": "\n".join(
        json.dumps(json.loads(line), indent=2, sort_keys=True) for line in LINES
    ).encode(),
}


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FORMAT_1, tmp_path / "old"))
    return Path("runs.jsonl")


def test_a_file_of_format_1_opens_whole(old):
    runs = {(run.task, run.planner): run for run in Journal(old).runs}
    assert {key: (run.status, run.cost, run.steps) for key, run in runs.items()} == {
        ("tolls/cut-off.pddl", "plan"): ("unsolvable", None, ()),
        ("tolls/far.pddl", "plan"): ("solved", 1, ("(go a b)", "(go b c)")),
        ("tolls/near.pddl", "plan"): ("solved", Fraction(1, 2), ("(go a b)",)),
        ("tolls/cut-off.pddl", ONE_STEP): ("invalid-plan", None, ()),
        ("tolls/far.pddl", ONE_STEP): ("invalid-plan", None, ()),
        ("tolls/near.pddl", ONE_STEP): ("solved", Fraction(1, 2), ("(go a b)",)),
    }


def test_its_runs_are_reused_where_the_planner_is_unchanged(old):
    saved = {run for run in Journal(old).runs if run.planner == ONE_STEP}
    assert set(compare("tolls", [ONE_STEP], results=old).runs) == saved
    assert old.read_text() == SAVED


@pytest.mark.parametrize("name", COPIES)
def test_no_good_record_is_lost(name, old):
    runs = Journal(old).runs
    old.write_bytes(COPIES[name])
    journal = Journal(old)
    assert journal.runs == runs
    journal.add(RUN)
    journal.add(RUN)
    assert Journal(old).runs == [*runs, RUN, RUN]
    assert old.read_bytes().startswith(COPIES[name])


@pytest.mark.parametrize("text", ["", "\n", '{"for', TORN])
def test_a_new_record_has_a_line_of_its_own(text, old):
    old.write_text(text)
    Journal(old).add(RUN)
    assert json.loads(old.read_text().splitlines()[-1])["cost"] == "1/3"
    assert Journal(old).runs == [RUN]


def test_costs_are_exact_at_any_size(tmp_path):
    costs = [0, -7, 3**40_000, Fraction(-(3**40_000), 2**65_000)]
    journal = Journal(tmp_path / "runs")
    for cost in costs:
        journal.add(RUN.replace(cost=cost))
    assert [run.cost for run in Journal(tmp_path / "runs").runs] == costs


@pytest.mark.parametrize(
    "text",
    ["notes", "notes\n", "{}", '{"format": 1}', '{"format": 2}\n', SAVED + '{"format": 2}\n'],
    ids=range(6),
)
def test_other_files_are_not_taken_for_results(text, tmp_path):
    (tmp_path / "file").write_text(text)
    with pytest.raises(UsageError, match="result"):
        Journal(tmp_path / "file")
    assert (tmp_path / "file").read_text() == text
