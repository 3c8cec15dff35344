"""No output destroys anything. No test here measures time: one that is late hangs."""

import errno
import os
import signal
import socket
import subprocess
import sys

import pytest

from planner.cli.destinations import Destination
from planner.cli.output import OutputError

resource = pytest.importorskip("resource")

MONKEY = ("domains/monkey/domain.pddl", "domains/monkey/bananas.pddl")
PLAN = """\
; Optimal plan, 4 steps, cost: 4
(go loc4 loc1)
(push loc1 loc3)
(climb-on loc3)
(grab loc3)
; cost = 4 (unit cost)
"""
# More text than a pipe holds.
MANY_PLANS = ("domains/coins/domain.pddl", "domains/coins/hht.pddl", "--all", "--length", 8)
COMPARE = ("compare", MONKEY[1], "--planners", "true {domain} {problem}")
OLD = "earlier lines\n"
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log").write_text(OLD)
    return tmp_path / "log"


@pytest.fixture
def fifo(tmp_path):
    os.mkfifo(tmp_path / "fifo.dot")
    return tmp_path / "fifo.dot"


def save(path, text):
    Destination(str(path)).save(text, lambda: None)


def small_files():
    """Options for a process whose files can have only 20 bytes."""
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)),
        "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    }


@pytest.mark.parametrize(
    "name", ["/dev/stdout", "/dev/fd/1", pytest.param("/proc/self/fd/1", marks=linux), "{log}"]
)
def test_a_plan_file_that_is_standard_output_adds_the_plan_once(plan, log, name):
    with log.open("a") as file:
        done = plan(*MONKEY, "--plan-file", name.format(log=log), stdout=file)
    assert (done.returncode, log.read_text()) == (0, OLD + PLAN)


@pytest.mark.parametrize("name", ["/dev/stderr", "{log}"])
def test_a_plan_file_that_is_standard_error_is_added_to(plan, log, name):
    with log.open("a") as file:
        done = plan(*MONKEY, "--plan-file", name.format(log=log), stderr=file)
    assert (done.stdout, log.read_text()) == (PLAN, OLD + PLAN)


def test_a_descriptor_gets_the_last_plan_at_its_position(plan, log):
    with log.open("r+b", buffering=0) as file:
        file.seek(len(OLD))
        number = file.fileno()
        plan(*MONKEY, "--anytime", "--plan-file", f"/dev/fd/{number}", pass_fds=[number])
        file.write(b"later\n")
    assert log.read_text() == OLD + PLAN + "later\n"


def test_a_descriptor_may_be_a_socket(plan):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        plan(*MONKEY, "--plan-file", f"/dev/fd/{theirs.fileno()}", pass_fds=[theirs.fileno()])
        assert ours.recv(1000).decode() == PLAN


@linux
def test_a_descriptor_of_another_process_is_added_to(plan, log):
    with log.open("a") as file:
        plan(*MONKEY, "--plan-file", f"/proc/{os.getpid()}/fd/{file.fileno()}")
    assert log.read_text() == OLD + PLAN


@pytest.mark.parametrize("name", ["/dev/stdin", "/dev/fd/7"])
def test_a_descriptor_that_is_not_open_for_writing_is_an_error(plan, log, name):
    with log.open() as file:
        done = plan(*MONKEY, "--plan-file", name, stdin=file)
    assert (done.returncode, done.stdout, log.read_text()) == (35, PLAN, OLD)


@pytest.mark.parametrize(
    ("words", "mark"),
    [
        ((*MONKEY, "--html"), "</html>"),
        (("validate", *MONKEY, os.devnull, "--html"), "</html>"),
        (("graph", *MONKEY, "-o"), "digraph"),
        ((*COMPARE, "--csv"), "task,domain,planner"),
    ],
)
def test_every_output_is_added_to_a_log(plan, log, tmp_path, words, mark):
    (tmp_path / "link.dot").symlink_to("/dev/stdout")
    with log.open("a") as file:
        plan(*words, tmp_path / "link.dot", stdout=file)
    assert log.read_text().startswith(OLD)
    assert log.read_text().count(mark) == 1


def test_a_file_is_not_replaced_under_a_stream_that_goes_to_it(plan, log):
    with log.open("a") as file:
        words = ("--plan-file", f"/dev/fd/{file.fileno()}", "--html", log)
        done = plan(*MONKEY, *words, pass_fds=[file.fileno()])
    assert (done.returncode, log.read_text()) == (2, OLD)


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        ((*MONKEY, "--plan-file"), PLAN),
        ((*MONKEY, "--anytime", "--plan-file"), PLAN),
        (("graph", *MONKEY, "-o"), "40 states"),
        ((*COMPARE, "--csv"), "monkey/bananas.pddl"),
    ],
    ids=["solve", "anytime", "graph", "compare"],
)
def test_the_wait_for_a_reader_ends_at_the_time_limit(plan, fifo, words, answer):
    done = plan(*words, fifo, "--time-limit", 1.5)
    assert (done.returncode, answer in done.stdout) == (35, True)
    assert done.stderr == f"error: cannot write {fifo}: nothing read it in time\n"
    assert fifo.is_fifo()


def test_the_wait_for_a_stalled_reader_ends_too(plan, fifo):
    with open(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        done = plan(*MANY_PLANS, "--plan-file", fifo, "--time-limit", 1.5)
        assert (done.returncode, "nothing read it in time" in done.stderr) == (35, True)
        assert reader.read().startswith(b"; Plan 1, 8 steps")


def test_a_late_reader_gets_everything(plan, fifo):
    line = plan.line(*MANY_PLANS, "--plan-file", fifo)
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        shown = ""
        while not (text := process.stdout.readline()).endswith(" plans\n"):
            shown += text
        assert fifo.read_text() == shown
    assert (process.returncode, len(shown) > 1 << 16) == (0, True)


def test_a_run_that_was_stopped_waits_for_no_reader(plan, fifo):
    words = ("--all", "--length", 60, "--plan-file", fifo)
    line = plan.line(*MANY_PLANS[:2], *words)
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert b"nothing read it in time" in process.communicate(timeout=60)[1]


def test_a_closed_standard_output_does_not_cost_the_files(plan, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    words = ("--plan-file", "/dev/stderr", "--html", tmp_path / "page")
    done = plan(*MONKEY, *words, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, PLAN)
    assert "(grab loc3)" in (tmp_path / "page").read_text()


def test_one_report_that_fails_does_not_cost_the_next(plan, tmp_path):
    done = plan(*COMPARE, "--csv", f"{tmp_path}/new/", "--plot", tmp_path / "plot")
    assert (done.returncode, os.listdir(tmp_path)) == (35, ["plot"])


@pytest.mark.parametrize("name", ["new/", "new/.", "log/", "new/../log", "to-new", "loop"])
def test_a_name_that_the_system_refuses_changes_nothing(log, tmp_path, name):
    os.symlink("new/", tmp_path / "to-new")
    os.symlink("loop", tmp_path / "loop")
    with pytest.raises(OutputError):
        save(f"{tmp_path}/{name}", "new")
    assert sorted(os.listdir(tmp_path)) == ["log", "loop", "to-new"]
    assert (log.read_text(), os.readlink(tmp_path / "loop")) == (OLD, "loop")


def test_a_regular_file_is_replaced_whole_with_its_mode_and_owner(log):
    log.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(log, 1234, 5678)
    before = log.stat()
    with log.open() as reader:
        save(log, "new")
        assert (reader.read(), log.read_text()) == (OLD, "new")
    after = log.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (0o100640, before.st_uid, before.st_gid)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_stays_a_link(log, tmp_path, link):
    link(log, tmp_path / "alias")
    save(tmp_path / "alias", "new")
    assert (log.read_text(), log.samefile(tmp_path / "alias")) == ("new", True)


def test_a_failure_in_place_puts_the_old_content_back(plan, log, tmp_path):
    os.link(log, tmp_path / "alias")
    done = plan(*MONKEY, "--plan-file", log, **small_files())
    assert (done.returncode, log.read_text()) == (35, OLD)


def test_a_mounted_file_is_written_in_place(log, tmp_path, monkeypatch):
    def busy(*_):
        raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))

    monkeypatch.setattr(os, "replace", busy)
    save(log, "new")
    assert (log.read_text(), os.listdir(tmp_path)) == ("new", ["log"])


@pytest.mark.parametrize(
    ("folder_mode", "file_mode", "content"), [(0o555, 0o666, "new"), (0o777, 0o444, OLD)]
)
def test_the_permission_of_the_file_decides(log, tmp_path, folder_mode, file_mode, content):
    code = (
        "import os; from planner.cli.destinations import Destination\n"
        "if os.geteuid() == 0: os.setuid(65534)\n"
        "Destination('log').save('new', lambda: None)"
    )
    log.chmod(file_mode)
    tmp_path.chmod(folder_mode)
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    tmp_path.chmod(0o700)
    assert (log.read_text(), b"Permission denied" in done.stderr) == (content, content == OLD)


@pytest.mark.parametrize(
    "words",
    [
        (*MONKEY, "--engine", "sh {log} {{domain}} {{problem}}", "--plan-file"),
        ("compare", MONKEY[1], "--planners", "plan --search greedy --heuristic {log}:h", "--csv"),
    ],
)
def test_no_output_overwrites_a_file_of_a_planner(plan, log, words):
    done = plan(*(word.format(log=log) for word in words), log)
    assert (done.returncode, "would overwrite" in done.stderr, log.read_text()) == (2, True, OLD)


def test_results_need_a_regular_file_of_their_own(plan, fifo, tmp_path):
    with (tmp_path / "runs").open("w") as file:
        assert plan(*COMPARE, "--results", file.name, stdout=file).returncode == 2
    assert plan(*COMPARE, "--results", fifo).returncode == 2
    assert plan(*COMPARE, "--results", f"{tmp_path}/new/").returncode == 2
    assert sorted(os.listdir(tmp_path)) == [fifo.name, "runs"]


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: os.symlink("gone", path)])
def test_examples_replace_nothing_of_any_kind(plan, tmp_path, make):
    (tmp_path / "monkey").mkdir()
    make(tmp_path / "monkey" / "domain.pddl")
    assert plan("examples", tmp_path).returncode == 2
    assert [path.name for path in tmp_path.rglob("*")] == ["monkey", "domain.pddl"]


def test_examples_leave_no_part_of_a_file(plan, tmp_path):
    assert plan("examples", tmp_path, **small_files()).returncode == 35
    assert plan("examples", tmp_path).returncode == 0
