"""A saved run is never reused after a change to what it depends on."""

import base64
import hashlib
import os
import shlex
import sys
import uuid
from pathlib import Path

import pytest

from planner.comparing.compare import compare
from planner.comparing.versions import version_of
from planner.external.peers import PEERS, Peer

PYTHON = shlex.quote(sys.executable)
FILES = {
    "my file.cfg": "",
    "tool.py": "import beside\nfrom library.part import thing",
    "beside.py": "def late():\n    import further",
    "further.py": "",
    "bin/solver": "#!/bin/sh\n",
    "bin/entry": f"#!{sys.executable}\nimport library",
    "path/library/__init__.py": "",
    "path/library/deep/fast.so": "",
    "classes/a/Main.class": "",
}


def version(planner):
    return version_of(planner, uuid.uuid4().hex)


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    file.chmod(0o755)


@pytest.fixture
def files(tmp_path, monkeypatch):
    for name, text in FILES.items():
        write(tmp_path / name, text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "path"), prepend=os.pathsep)
    return tmp_path


def test_editing_a_heuristic_runs_it_again(roads, files):
    def statuses():
        planner = "plan --search astar --heuristic h.py:h --admissible"
        return [run.status for run in compare(roads / "near.pddl", [planner], results="runs").runs]

    Path("h.py").write_text("def h(state): return 0")
    assert statuses() == statuses() == ["solved"]
    assert len(Path("runs").read_text().splitlines()) == 1
    Path("h.py").write_text("def h(state): return -1")
    assert statuses() == ["input-error"]


@pytest.mark.parametrize(
    ("command", "edited"),
    [
        ("solver", "bin/solver"),
        ("env DEPTH=3 solver", "bin/solver"),
        ("sh -c 'ulimit -s 9000; solver'", "bin/solver"),
        ("true 'my file.cfg'", "my file.cfg"),
        ("true '--settings=HERE/my file.cfg'", "my file.cfg"),
        ("true -fHERE/further.py", "further.py"),
        ("true 'learned(HERE/further.py,3)'", "further.py"),
        ("true further.py:h", "further.py"),
        ("true -cp HERE/bin:HERE/classes", "classes/a/Main.class"),
        (f"{PYTHON} tool.py", "further.py"),
        (f"{PYTHON} tool.py", "path/library/deep/fast.so"),
        (f"{PYTHON} -m library.deep", "path/library/__init__.py"),
        ("entry", "path/library/__init__.py"),
    ],
    ids=lambda text: text.replace(PYTHON, "python"),
)
def test_the_version_follows_what_a_command_uses(files, command, edited):
    planner = command.replace("HERE", str(files)) + " '(/ 1 3)' {domain} {problem}"
    before = version(planner)
    write(files / "unrelated.py", "")
    assert version(planner) == before
    write(files / edited, FILES[edited] + "\n")
    assert version(planner) != before


def test_our_version_follows_the_compiled_code_that_a_run_would_load(files):
    write(files / "path/planner/__init__.py", "")
    write(files / "path/planner/search.so", "old")
    before = version("plan")
    write(files / "path/planner/search.so", "new")
    assert version("plan") != before


def test_a_peer_has_its_release_as_its_version_until_it_is_edited(files, monkeypatch):
    digest = base64.urlsafe_b64encode(hashlib.sha256(b"pass").digest()).decode().rstrip("=")
    write(files / "path/peer.py", "pass")
    write(files / "path/peer-1.0.dist-info/METADATA", "Name: peer\nVersion: 1.0\n")
    write(files / "path/peer-1.0.dist-info/RECORD", f"peer.py,sha256={digest},4\n")
    monkeypatch.syspath_prepend(files / "path")
    peer = Peer(("peer",), "peer.py", "{python} {program} {options}", {"first": ""}, ())
    monkeypatch.setitem(PEERS, "peer", peer)
    planners = ["peer", f"peer --portfolio {files}/further.py"]
    before = list(map(version, planners))
    write(files / "further.py", "\n")
    assert version("peer") == before[0] == "peer 1.0"
    assert version(planners[1]) != before[1]
    write(files / "path/peer.py", "exit")
    assert version("peer") != before[0]


def test_an_engine_of_unified_planning_follows_its_code(files, monkeypatch):
    from unified_planning.environment import get_environment

    from planner.interop.engine import register

    register()
    engine = get_environment().factory.engine("planner")
    monkeypatch.setattr(engine, "__module__", "library.engine")
    before = version("up:planner")
    write(files / "path/library/engine.py", "")
    assert version("up:planner") != before


def test_a_run_that_saw_its_files_change_is_not_reused(roads, files, script):
    setting = files / "my file.cfg"
    planner = script(
        "if '(at c)' in open(problem).read(): open(plan[1], 'w').write('changed')",
        arguments="{domain} {problem} {plan} 'my file.cfg'",
    )
    for count in (1, 2):
        setting.write_text("")
        compare(roads / "near.pddl", [planner], results="runs")
        assert len(Path("runs").read_text().splitlines()) == count


def test_a_crash_is_tried_again(roads, files, script, monkeypatch):
    planner = script("os.environ['LICENCE']; write('(go a c)')")
    for status in ("internal-error", "solved"):
        assert compare(roads / "near.pddl", [planner], results="runs").runs[0].status == status
        monkeypatch.setenv("LICENCE", "yes")
