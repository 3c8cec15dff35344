"""`plan` and `plan compare` in processes that call themselves Windows and lack what it lacks."""

import os

import psutil
import pytest

MIB = 2**20
DISGUISE = """
import os, select, shutil, signal, socket, subprocess, sys, sysconfig, tempfile, uuid
import ctypes, psutil, types, _signal
sysconfig.get_config_vars()
# These two libraries still have to work on the real system.
shutil.sys = types.SimpleNamespace(**vars(sys))
psutil._psposix.select = types.SimpleNamespace(**vars(select))
sys.platform = "win32"
sys.modules["resource"] = sys.modules["fcntl"] = None
del os.fork, os.killpg, os.setpgid, os.sched_getaffinity, os.sched_setaffinity, os.sysconf
del os.chown, os.O_NONBLOCK, select.poll, select.select, select.PIPE_BUF, socket.AF_UNIX
del signal.SIGPIPE, _signal.setitimer, _signal.SIGALRM, _signal.SIGXCPU
"""


@pytest.fixture(autouse=True)
def windows(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(DISGUISE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)


def test_a_comparison_is_measured_limited_and_saved(plan, roads, script, tmp_path):
    child = tmp_path / "child"
    planners = [
        "plan",
        script(f"held = b'x' * {40 * MIB}; time.sleep(0.3); write('(go a c)')", "small"),
        script(f"held = b'x' * {200 * MIB}; time.sleep(60)", "large"),
        script(
            "import subprocess; child = subprocess.Popen(['sleep', '60'])\n"
            f"print(child.pid, file=open({str(child)!r}, 'w'), flush=True); child.wait()",
            "slow",
        ),
        script("sys.exit('broken')", "crash"),
    ]
    words = ["--time-limit", 2, "--memory-limit", "150M", "--results", tmp_path / "runs"]
    code, data = plan.json("compare", roads / "near.pddl", "--planners", ",".join(planners), *words)
    assert [(run["status"], run["cost"]) for run in data["runs"]] == [
        ("solved", 1),
        ("solved", 1),
        ("out-of-memory", None),
        ("timeout", None),
        ("internal-error", None),
    ]
    assert 40 * MIB < data["runs"][1]["memory"] < 80 * MIB
    assert data["runs"][4]["note"] == "exit code 1\nbroken"
    assert (code, len((tmp_path / "runs").read_text().splitlines())) == (0, 5)
    running = [p.pid for p in psutil.process_iter(["status"]) if p.info["status"] != "zombie"]
    assert int(child.read_text()) not in running


def test_the_memory_limit_holds(plan):
    walk = ("domains/walk/domain.pddl", "domains/walk/minus-three.pddl", "--search", "dfs")
    assert plan(*walk, "--memory-limit", "60M", "--time-limit", 30).returncode == 22


def test_a_plan_is_saved_to_a_file_and_to_a_stream(plan, roads, tmp_path):
    task = (roads / "domain.pddl", roads / "near.pddl")
    done = plan(*task, "--plan-file", tmp_path / "plan")
    assert "(go a c)" in done.stdout
    assert (tmp_path / "plan").read_text() == done.stdout
    assert plan(*task, "--plan-file", "/dev/stderr").stderr == done.stdout
