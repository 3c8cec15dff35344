import os
import subprocess
import sys
import threading

import psutil
import pytest

from planner.external.processes import ProcessLimits, claim_cores, run_command
from planner.model.errors import UsageError
from planner.runtime.limits import usable_cores

MIB = 2**20
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux pins, and adopts orphans")


def python(code):
    return [sys.executable, "-S", "-c", code]


def test_gives_the_exit_code_and_the_output(tmp_path):
    outcome = run_command(python("print('hello'); raise SystemExit(7)"), tmp_path, ProcessLimits())
    assert (outcome.exit_code, outcome.output, outcome.limit) == (7, "hello\n", None)


def test_memory_is_that_of_the_command_and_not_of_its_caller(tmp_path):
    ballast = b"x" * (100 * MIB)
    outcome = run_command(python(f"b'x' * {40 * MIB}"), tmp_path, ProcessLimits())
    assert 40 * MIB < outcome.memory < 60 * MIB < len(ballast)


def test_the_memory_limit_holds_for_processes_together(tmp_path):
    code = f"import os, time; os.fork(); held = b'x' * {40 * MIB}; time.sleep(60)"
    assert run_command(python(code), tmp_path, ProcessLimits(30, 70 * MIB)).limit == "out-of-memory"


@linux
def test_a_process_that_leaves_its_group_is_ended_too(tmp_path):
    code = "import subprocess;print(subprocess.Popen(['sleep', '60'], start_new_session=True).pid)"
    assert not psutil.pid_exists(int(run_command(python(code), tmp_path, ProcessLimits()).output))


def test_time_limit_and_stop(tmp_path):
    sleep, stop = python("import time; time.sleep(60)"), threading.Event()
    stop.set()
    assert run_command(sleep, tmp_path, ProcessLimits(0.05)).limit == "timeout"
    assert run_command(sleep, tmp_path, ProcessLimits(), stop).limit == "interrupted"


def test_nothing_is_left_when_the_caller_is_killed(tmp_path):
    folder = tmp_path / "scratch"
    folder.mkdir()
    os.mkfifo(tmp_path / "pipe")
    command = python("import time; held = open('../pipe', 'w'); time.sleep(600)")
    code = (
        "from pathlib import Path; from planner.external.processes import *;"
        f"run_command({command!r}, Path({str(folder)!r}), ProcessLimits())"
    )
    caller = subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE)
    with open(tmp_path / "pipe") as pipe:
        caller.kill()
        assert pipe.read() == ""  # It returns once the command, the only writer, has gone.
    assert caller.communicate()[1] == b""  # And this once the launcher has.
    assert not folder.exists()


@linux
def test_a_run_is_pinned_to_a_core_that_no_other_holds(tmp_path):
    with claim_cores(1, tmp_path.name) as first:
        code = "import os; print(*os.sched_getaffinity(0))"
        assert (
            run_command(python(code), tmp_path, ProcessLimits(cores=first)).output
            == f"{first[0]}\n"
        )
        if len(usable_cores()) > 1:
            with claim_cores(1, tmp_path.name) as second:
                assert second != first
    with pytest.raises(UsageError, match="cannot have 100000 cores"), claim_cores(100_000, "many"):
        pass
