import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest

from planner.comparing.compare import compare
from planner.comparing.journal import Journal

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address, and the processes of its two workers, all on loopback."""
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with ExitStack() as stack:
        scheduler = stack.enter_context(distributed.LocalCluster(n_workers=0, **settings))
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1"]
        command += ["--dashboard-address=127.0.0.1:0", f"--local-directory={tmp_path}"]
        workers = []
        for _ in range(2):
            workers.append(
                stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            )
            stack.callback(workers[-1].kill)
        scheduler.wait_for_workers(2, timeout=60)
        yield scheduler.scheduler_address, workers


def test_a_worker_killed_in_mid_run_loses_and_doubles_nothing(cluster, roads, script, tmp_path):
    address, workers = cluster
    near = (roads / "near.pddl").read_text()
    for number in range(5):
        (roads / f"p{number}.pddl").write_text(f"{near} ; number {number}")
    # The first run of p2 names its worker, the parent of its launcher, and waits to be killed.
    victim = tmp_path / "victim"
    planner = script(
        f"if 'number 2' in open(problem).read() and not os.path.lexists({str(victim)!r}):\n"
        f"    os.symlink(str(os.getppid()), {str(victim)!r}); time.sleep(600)\n"
        "write('(go a c)')"
    )
    files, results = sorted(roads.glob("p?.pddl")), tmp_path / "runs.jsonl"
    with ThreadPoolExecutor() as thread:
        running = thread.submit(
            compare, files, [planner], scheduler=address, results=results, time_limit=100
        )
        while not victim.is_symlink() and not running.done():
            time.sleep(0.02)
        parent = psutil.Process(int(victim.readlink().name)).ppid()
        next(worker for worker in workers if worker.pid == parent).kill()
        comparison = running.result(timeout=90)
    expected = [(f"roads/p{number}.pddl", "solved", 1) for number in range(5)]
    assert [(run.task, run.status, run.cost) for run in comparison.runs] == expected
    assert sorted((run.task, run.status, run.cost) for run in Journal(results).runs) == expected
