"""Signals, limits and failing streams. No test here measures time: one that is late hangs."""

import json
import os
import random
import re
import signal
import subprocess
import sys
import time

import pytest

from tools import scaling

pty = pytest.importorskip("pty")
resource = pytest.importorskip("resource")

BLOCKS = "domains/blocks/domain.pddl"
SUSSMAN = (BLOCKS, "domains/blocks/sussman.pddl")
ENDLESS = ("domains/walk/domain.pddl", "domains/walk/minus-three.pddl", "--search", "dfs")
STOPS = [
    (signal.SIGINT, "interrupted", 130),
    (signal.SIGTERM, "interrupted", 143),
    (signal.SIGXCPU, "timeout", 23),
]


@pytest.fixture
def start(plan):
    started = []

    def start(*words, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(plan.line(*words), text=True, **pipes | options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def hard(tmp_path):
    """Easy to solve, and far too hard to solve optimally."""
    names = [f"b{number}" for number in range(40)]
    goal = random.Random(1).sample(names, len(names))

    def towers(order):
        return " ".join(
            f"(on {block} {order[at - 1]})" if at % 8 else f"(on-table {block})"
            for at, block in enumerate(order)
        )

    clear = " ".join(f"(clear {name})" for name in names[7::8])
    (tmp_path / "hard.pddl").write_text(
        f"(define (problem hard) (:domain blocks) (:objects {' '.join(names)} - block)"
        f"(:init (arm-empty) {clear} {towers(names)}) (:goal (and {towers(goal)})))"
    )
    return BLOCKS, tmp_path / "hard.pddl"


@pytest.fixture
def fifo(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    return tmp_path / "fifo"


@pytest.mark.parametrize(("number", "status", "code"), STOPS)
def test_a_signal_keeps_the_best_plan(plan, start, hard, tmp_path, number, status, code):
    saved = tmp_path / "best"
    process = start(*hard, "--anytime", "--json", "--jobs", 1, "--plan-file", saved)
    while not saved.exists() and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(number)
    process.send_signal(number)
    output, errors = process.communicate(timeout=60)
    result = json.loads(output)
    if number == signal.SIGXCPU:
        status, code = "solved", 0  # A limit is how an anytime run is meant to end.
    assert (result["status"], process.returncode, errors) == (status, code, "")
    assert not result["optimal"]
    assert plan.json("validate", *hard, saved)[1]["cost"] == result["plans"][0]["cost"]


@pytest.mark.parametrize(("number", "status", "code"), STOPS)
def test_a_signal_while_reading(start, fifo, number, status, code):
    process = start(BLOCKS, fifo)
    with open(fifo, "w"):
        process.send_signal(number)
        output, errors = process.communicate(timeout=60)
    assert (output.partition(":")[0], process.returncode, errors) == (f"; {status}", code, "")


@pytest.mark.parametrize("command", [[], ["check"], ["graph"]])
def test_the_time_limit_holds_while_a_read_blocks(plan, fifo, command):
    code, result = plan.json(*command, BLOCKS, fifo, "--time-limit", 0.1)
    assert (code, result["status"]) == (23, "timeout")


def test_the_memory_limit_holds_while_reading(plan):
    code, result = plan.json(BLOCKS, "/dev/zero", "--memory-limit", "1M")
    assert (code, result["status"]) == (22, "out-of-memory")


@pytest.mark.parametrize("task", [ENDLESS, (BLOCKS, "/dev/zero")], ids=["searching", "reading"])
def test_a_cap_on_the_address_space_is_exit_22(plan, task):
    done = plan(*task, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (100 << 20,) * 2))
    assert (done.returncode, done.stderr) == (22, "")
    assert done.stdout.startswith("; out-of-memory")


def test_a_limit_that_start_up_has_passed_holds_for_a_tiny_task(plan):
    assert plan(*SUSSMAN, "--memory-limit", "1M").returncode == 22
    assert plan(*SUSSMAN, "--time-limit", "0.00001").returncode == 23


def test_a_closed_pipe_is_quiet(start):
    process = start(*ENDLESS, "--trace")
    assert process.stdout.readline().startswith("; depth 0")
    process.stdout.close()
    assert (process.wait(timeout=60), process.stderr.read()) == (141, "")


def test_a_failed_write_leaves_the_old_plan_file(plan, tmp_path):
    (tmp_path / "plan").write_text("old")
    done = plan(
        *SUSSMAN,
        *("--plan-file", tmp_path / "plan"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (done.returncode, "(stack a b)" in done.stdout) == (35, True)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("plan", "old")]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_under_standard_output(plan):
    with open("/dev/full", "w") as full:
        done = plan(*SUSSMAN, stdout=full)
    assert done.returncode == 35
    assert done.stderr == "error: cannot write standard output: No space left on device\n"


def test_an_internal_error_has_no_traceback():
    broken = "import planner.api.tasks as t; t.load = None; from planner.cli.main import *; main()"
    done = subprocess.run([sys.executable, "-c", broken, *SUSSMAN], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (32, False)
    assert done.stderr.startswith("error: internal error, TypeError")


def test_a_terminal_shows_progress_and_is_left_clean(start, hard):
    terminal, device = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    process = start(*hard, "--search", "bfs", "--time-limit", 30, stderr=device, env=environment)
    os.close(device)
    shown = b""
    while not re.search(rb"states \| .*/s .* MB", shown):
        shown += os.read(terminal, 1000)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60)[0].startswith("; interrupted")
    assert os.read(terminal, 10000).endswith(b"\r\x1b[K")
    os.close(terminal)


def test_a_second_sigxcpu_does_not_cost_the_answer():
    late = (
        "import signal; from planner.cli.watch import Watch; watch = Watch(); watch.stop();"
        "watch.deaf_until = 0; signal.raise_signal(signal.SIGXCPU); print('answer')"
    )
    assert subprocess.run([sys.executable, "-c", late], capture_output=True).stdout == b"answer\n"


@pytest.mark.parametrize("megabytes", [36, 45, 54])
def test_there_is_room_to_say_that_memory_has_run_out(plan, tmp_path, megabytes):
    paths = tmp_path / "domain.pddl", tmp_path / "problem.pddl"
    for path, text in zip(paths, scaling.chain(20_000), strict=True):
        path.write_text(text)
    cap = (megabytes << 20,) * 2
    done = plan(*paths, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, cap))
    assert (done.returncode, done.stderr) == (22, "")


def test_listed_plans_are_all_written_at_a_limit(plan, tmp_path):
    saved = tmp_path / "plans"
    code, result = plan.json(*ENDLESS[:2], "--top", 10**8, "--time-limit", 1, "--plan-file", saved)
    assert (code, len(result["plans"])) == (23, result["count"])
    assert (saved.read_text() if result["count"] else "").count("; Plan ") == result["count"]


@pytest.mark.parametrize(("number", "status", "code"), STOPS)
def test_a_signal_waits_for_the_first_plan_to_be_validated(number, status, code):
    script = f"""
import signal, sys, time
from planner.cli.main import main
from planner.situations.validation import Validator

replay, signals = Validator.replay, [{int(number)}]

def replay_and_signal(self, actions, states=False):
    time.sleep(0.15)  # Until progress is due, by which the command hears of the phase.
    replay(self, actions, states)
    signal.raise_signal(signals.pop())  # A second replay would fail here.

Validator.replay = replay_and_signal
main()
"""
    files = [f"tests/faults/long-plan-lost/{name}.pddl" for name in ("domain", "problem")]
    done = subprocess.run([sys.executable, "-c", script, *files, "--json"], capture_output=True)
    result = json.loads(done.stdout)
    assert len(result["plans"][0]["steps"]) == 100_000
    assert (result["status"], done.returncode) in ((status, code), ("solved", 0))
