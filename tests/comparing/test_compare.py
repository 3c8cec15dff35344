import csv
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from planner.comparing.compare import compare
from planner.comparing.journal import Journal

BENCHMARK = Path(__file__).parents[2] / "tools" / "benchmark.py"
DIRECT = "write('(go a c)') if '(at c)' in open(problem).read() else None"
DETOUR = "write('(go a b)(go b c)')"


def test_ours_beside_a_peer(plan, need, roads, tmp_path):
    need("fast-downward")
    files = {kind: tmp_path / f"out.{kind}" for kind in ("csv", "html", "plot")}
    outputs = [word for kind, file in files.items() for word in (f"--{kind}", file)]
    done = plan("compare", roads, "--planners", "plan,fast-downward", "--optimal", *outputs)
    assert (done.returncode, done.stderr) == (0, "")
    assert "roads/near.pddl" in done.stdout
    rows = csv.DictReader(files["csv"].read_text().splitlines())
    assert [(row["planner"], row["status"], row["cost"], row["optimal"]) for row in rows] == [
        ("plan --optimal", "unsolvable", "", "False"),
        ("fast-downward --optimal", "unsolvable", "", "False"),
        ("plan --optimal", "solved", "1", "True"),
        ("fast-downward --optimal", "solved", "1", "True"),
    ]
    assert "Tasks solved against time" in files["html"].read_text()
    assert "<svg" in files["plot"].read_text()


def test_an_invalid_plan_is_flagged_and_not_counted(plan, roads, script):
    code, data = plan.json("compare", roads, "--planners", script(DETOUR))
    assert code == 1
    assert [run["status"] for run in data["runs"]] == ["invalid-plan", "solved"]
    assert data["summary"][0]["solved"] == 1
    assert "roads/cut-off.pddl" in data["flags"][0]


def test_only_what_changed_is_run_again(roads, script, tmp_path):
    results, planner = tmp_path / "runs.jsonl", script(DIRECT)

    def saved_after(**options):
        comparison = compare(roads, [planner], results=results, **options)
        assert [run.status for run in comparison.runs] == ["gave-up", "solved"]
        return len(results.read_text().splitlines())

    assert saved_after() == 2
    assert saved_after() == 2
    (roads / "near.pddl").write_text((roads / "near.pddl").read_text() + "; edited")
    assert saved_after() == 3
    assert saved_after(time_limit=20) == 5
    script(f"{DIRECT}  # A new version.")
    assert saved_after() == 7
    assert {json.loads(line)["format"] for line in results.read_text().splitlines()} == {1}


def test_ctrl_c_keeps_what_is_done_and_ends_what_is_not(plan, roads, script, tmp_path):
    results = tmp_path / "runs.jsonl"
    code = (
        "if '(at c)' in open(problem).read():\n"
        f"    while not os.path.getsize({str(results)!r}): time.sleep(0.01)\n"
        f"    os.kill(int(open({str(tmp_path / 'pid')!r}).read()), {int(signal.SIGINT)})\n"
        "    time.sleep(600)"
    )
    words = ("--planners", script(code), "--results", results, "--time-limit", 600, "--json")
    with subprocess.Popen(plan.line("compare", roads, *words), stdout=subprocess.PIPE) as process:
        (tmp_path / "pid").write_text(str(process.pid))
        data = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, data["interrupted"]) == (130, True)
    assert [run.task for run in Journal(results).runs] == ["roads/cut-off.pddl"]


@pytest.mark.parametrize(
    ("words", "message"),
    [(["--jobs", "0"], "--jobs must be"), (["--csv", "roads/near.pddl"], "would overwrite")],
)
def test_usage_errors(words, message, plan, roads):
    done = plan("compare", "roads", *words, cwd=roads.parent)
    assert done.returncode == 2
    assert message in done.stderr


def test_the_benchmark_asks_a_referee_and_a_reference(roads, script, tmp_path):
    reference = tmp_path / "costs.csv"
    reference.write_text("problem,cost\nroads/near.pddl,3\n")
    referee = script("sys.exit(f'too long: {len(open(plan[0]).readlines())}')", "referee", "")
    words = ["--planners", script(DETOUR), "--referee", referee, "--reference", reference]
    done = subprocess.run(
        [sys.executable, BENCHMARK, roads / "near.pddl", *words], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "solved with cost 2, but the optimal cost is 3" in done.stderr
    assert "the referee rejects the plan: too long: 2" in done.stderr
