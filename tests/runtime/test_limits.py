"""Limits through the library, which has no timer, and tasks at the edge of what is allowed."""

import gc
import os
import sys
import weakref
from types import SimpleNamespace

import pytest

import planner
from planner.containers.arrays import Ints, Longs
from planner.grounding.ground import ground
from planner.model.errors import LimitError
from planner.reading.limits import MAX_NESTING
from planner.runtime import limits
from planner.solving import solve
from tools import scaling
from tools.scaling import each, task

MB = 1 << 20
CGROUPS = {
    "version 2": ("0::/jobs/mine", "/sys/fs/cgroup/jobs/memory.", "max", "current", ""),
    "version 1": (
        "5:cpu:/\n4:memory:/jobs/mine",
        "/sys/fs/cgroup/memory/jobs/memory.",
        "limit_in_bytes",
        "usage_in_bytes",
        "total_",
    ),
}


def walk():
    return planner.load("domains/walk/domain.pddl", "domains/walk/minus-three.pddl")


@pytest.fixture(params=CGROUPS)
def cgroup(request, monkeypatch):
    """A parent group with a limit of 1000 MB. Gives a function that sets what is in use."""
    membership, prefix, limit, usage, total = CGROUPS[request.param]
    files = {
        "/proc/self/cgroup": membership,
        "/proc/meminfo": "MemAvailable: 90000000 kB",
        prefix + limit: f"{1000 * MB}\n",
        prefix + "stat": f"anon 5\n{total}inactive_file {20 * MB}\n{total}active_file {30 * MB}\n",
    }
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(limits, "_read", lambda path: files.get(path, ""))

    def use(mine, others=0):
        files[prefix + usage] = f"{(mine + others + 50) * MB}\n"
        monkeypatch.setattr(limits, "memory_in_use", lambda: mine * MB)

    return use


def test_a_run_stays_below_the_limit_of_its_cgroup(cgroup):
    run = limits.Limits()
    cgroup(100)
    assert run.spare_memory() == pytest.approx(765 * MB)
    cgroup(870)
    assert run.spare_memory() < 0


def test_a_run_notices_that_its_neighbours_have_grown(cgroup):
    run = limits.Limits()
    cgroup(20)
    assert run.spare_memory() > 800 * MB
    cgroup(470, others=470)
    assert run.spare_memory() < 0


@pytest.mark.parametrize(
    ("membership", "files", "count"),
    [
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "250000 100000"}, 2),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 4),
        ("0::/", {"cpu.max": "900000 100000"}, 4),
        ("3:cpu,cpuacct:/a", {"cpu/cpu.cfs_quota_us": "30", "cpu/cpu.cfs_period_us": "10"}, 3),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 4),
    ],
)
def test_a_quota_limits_the_cores(membership, files, count, monkeypatch):
    files = {f"/sys/fs/cgroup/{name}": f"{text}\n" for name, text in files.items()}
    files["/proc/self/cgroup"] = membership
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(limits, "_read", lambda path: files.get(path, ""))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {4, 5, 6, 7}, raising=False)
    assert limits.usable_cores() == [4, 5, 6, 7][:count]


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_other_systems_tell_the_memory_of_the_moment(platform, monkeypatch):
    memory = SimpleNamespace(rss=100 * MB, available=1000 * MB)
    process = SimpleNamespace(memory_info=lambda: memory)
    psutil = SimpleNamespace(Process=lambda: process, virtual_memory=lambda: memory)
    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setattr(limits, "psutil", psutil, raising=False)
    assert limits.Limits().spare_memory() == pytest.approx(850 * MB)
    memory.rss = 30 * MB
    assert limits.Limits(memory_limit=50 * MB).spare_memory() == 20 * MB


@pytest.mark.parametrize(
    ("data", "space", "pages"),
    [("unlimited", "unlimited", float("inf")), (500, "unlimited", 300), (500, 1100, 100)],
)
def test_the_tighter_of_two_caps_bounds_the_address_space(data, space, pages, monkeypatch):
    page = os.sysconf("SC_PAGE_SIZE")
    data, space = (cap if cap == "unlimited" else cap * page for cap in (data, space))
    files = {
        "/proc/self/statm": "1000 50 10 1 0 200 0\n",
        "/proc/self/limits": f"Max data size  {data}  unlimited  bytes\n"
        f"Max address space  {space}  unlimited  bytes\n",
    }
    monkeypatch.setattr(limits, "_read", files.get)
    assert limits.address_space_left() == pages * page


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces it")
def test_a_cap_on_data_does_not_abort_symbolic_search(plan):
    import resource

    done = plan(
        *("domains/blocks/domain.pddl", "domains/blocks/sussman.pddl", "--search", "symbolic"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (100 * MB,) * 2),
    )
    assert (done.returncode, done.stderr) == (22, "")


def test_the_endless_walk_ends_with_no_stated_limit(monkeypatch):
    start = limits.memory_in_use()
    monkeypatch.setattr(limits, "_grantable", lambda: start + 30 * MB - limits.memory_in_use())
    assert planner.solve(walk(), search="dfs").status == "out-of-memory"


def test_a_run_is_freed_without_the_collector(monkeypatch):
    runs = []

    class Monitor(solve.Monitor):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            runs.append(weakref.ref(self))

    monkeypatch.setattr(solve, "Monitor", Monitor)
    gc.disable()
    try:
        assert planner.solve(walk(), search="dfs", time_limit=0.02).status == "timeout"
        assert [run() for run in runs] == [None]
    finally:
        gc.enable()


@pytest.mark.parametrize("array", [Ints, Longs])
def test_a_size_that_has_wrapped_round_is_refused(array):
    for size in (2**31 - 1, -(2**31) + 5):
        with pytest.raises(MemoryError):
            array().resize(size, 0)


ANY = "(?a ?b ?c ?d) (or (q ?a) (q ?b) (q ?c) (q ?d))"


@pytest.mark.parametrize(
    ("big", "goal", "blamed"),
    [
        (":parameters (?a ?b ?c ?d) :effect (p ?a ?b ?c ?d)", "(g)", "the action big has at"),
        (f":precondition (forall {ANY}) :effect (g)", "(g)", "of the action big"),
        (":effect (forall (?a ?b ?c ?d) (when (q ?a) (p ?a ?b ?c ?d)))", "(g)", "the action big"),
        (":effect (g)", f"(forall {ANY})", "the goal's quantifiers"),
    ],
)
def test_a_grounding_that_explodes_names_its_cause(big, goal, blamed):
    domain = f"""(:predicates (g) (q ?a) (p ?a ?b ?c ?d))
        (:action small :parameters (?a) :effect (q ?a)) (:action big {big})"""
    ticks = iter(range(10))

    def tick():
        if next(ticks, None) is None:
            raise LimitError("timeout")

    with pytest.raises(LimitError) as stop:
        ground(planner.loads(*task(domain, each("o{i}", range(100)), "", goal)), tick)
    assert blamed in stop.value.detail


LENGTHS = {"facts": 3, "goals": 1200, "chain": 1200, "schemas": 1200, "corridor": 1200}
LENGTHS |= {"counter": 1200}


@pytest.mark.parametrize("family", scaling.FAMILIES, ids=lambda family: family.__name__)
def test_a_task_that_is_large_in_one_dimension(family):
    """Longer than the lookahead's window, and than Python's stack is deep."""
    result = planner.solve(planner.loads(*family(1200)), jobs=1)
    assert len(result.plan.actions) == LENGTHS.get(family.__name__, 1)


def nested(levels, core, depth=MAX_NESTING - 4):
    for i in range(depth):
        core = levels[i % len(levels)].format(core, i=i)
    return core


@pytest.mark.parametrize(
    "condition",
    [
        nested(["(and (p) {})", "(or (g) {})"], "(p)"),
        nested(["(imply {} (g))"], "(p)"),
        nested(["(exists (?v{i}) {})", "(and (p) {})", "(forall (?v{i}) {})"], "(p)"),
        f"(> {nested(['(+ 0 {})', '(* 1 {})'], '(x)')} 0)",
    ],
    ids=["junctions", "implications", "quantifiers", "arithmetic"],
)
def test_the_deepest_nesting_overflows_no_stack(condition, tmp_path):
    domain = f"""(:predicates (p) (d) (g)) (:functions (x)) (:derived (d) {condition})
        (:action first :effect (and (p) (assign (x) 1)))
        (:action second :precondition {condition} :effect (when (d) (g)))"""
    texts = task(domain, "o", "(= (x) 0)", "(g)")
    deep = planner.loads(*texts)
    assert list(planner.solve(deep).plan.steps) == ["(first)", "(second)"]
    assert not planner.validate(deep, ["(second)"])
    assert deep.initial.do("(first)").holds(condition)
    (tmp_path / "domain.pddl").write_text(texts[0])
    assert planner.check(tmp_path / "domain.pddl").status == "ok"
    assert "second" in str(planner.axioms(tmp_path / "domain.pddl"))
    stuck = planner.loads(texts[0].replace("(and (p) (assign (x) 1))", "(not (g))"), texts[1])
    assert planner.solve(stuck, time_limit=0.3).status in ("unsolvable", "timeout")
