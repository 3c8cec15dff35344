"""Running a command under limits, with its time and memory measured and nothing left running."""

import errno
import itertools
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from planner.external.launcher import LOG
from planner.model.errors import UsageError
from planner.model.value import Value
from planner.runtime.limits import usable_cores

_LAUNCHER = Path(__file__).with_name("launcher.py")
_SAMPLE_SECONDS = 0.1  # Less would notice a limit sooner, and take more time from the run.
_LONGEST_WAIT = 1e9  # `select` refuses to wait many more seconds than this.
_KEPT_OUTPUT = 1 << 24  # Only so many bytes are read, from the end of a run's output.


class ProcessLimits(Value):
    """Wall-clock seconds, resident bytes of all processes together, and the cores to pin to."""

    seconds: float | None = None
    memory: int | None = None
    cores: tuple[int, ...] = ()


class ProcessOutcome(Value):
    """How a command ended. `limit` is the status of what cut it short, if anything did."""

    exit_code: int
    seconds: float
    cpu_seconds: float
    memory: int
    output: str
    limit: str | None = None


def run_command(
    command: Sequence[str], folder: Path, limits: ProcessLimits, stop: threading.Event | None = None
) -> ProcessOutcome:
    """Run a command in a scratch `folder`, which takes its temporary files too.

    Ctrl-C, or `stop` from another thread, ends it with the limit `interrupted`.
    """
    log = folder / LOG
    seconds = "" if limits.seconds is None else str(min(limits.seconds, _LONGEST_WAIT))
    cores = ",".join(map(str, limits.cores))
    environment = {**os.environ, **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # It would slow planners written in Python.
    with (
        subprocess.Popen(
            [sys.executable, "-P", _LAUNCHER, seconds, cores, folder, *command],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Ctrl-C is for us alone to act on. Each system heeds one of these two.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        ) as launcher,
        ThreadPoolExecutor(1) as reader,
    ):
        assert launcher.stdin and launcher.stdout
        with launcher.stdin:  # Closing it ends the command.
            report = reader.submit(launcher.stdout.read)
            sampled, limit = _watch(launcher.pid, report, limits.memory, stop)
        code, elapsed, cpu, peak, stopped = report.result().split()
    memory = max(sampled, int(peak))
    if limits.memory is not None and memory > limits.memory:
        limit = "out-of-memory"
    if limit is None and int(stopped):
        limit = "timeout"
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _KEPT_OUTPUT))
        output = file.read().decode(errors="replace")
    return ProcessOutcome(int(code), float(elapsed), float(cpu), memory, output, limit)


def _watch(
    launcher: int, report: Future[bytes], memory_limit: int | None, stop: threading.Event | None
) -> tuple[int, str | None]:
    """Wait for the launcher's report. Gives the peak memory seen, and any reason to stop early.

    The kernel keeps the peak of each process, but the sum over several has to be sampled.
    """
    peak = 0
    try:
        while not wait([report], _SAMPLE_SECONDS).done:
            with suppress(psutil.Error):  # A process may end at any moment.
                processes = psutil.Process(launcher).children(recursive=True)
                peak = max(peak, sum(process.memory_info().rss for process in processes))
            if memory_limit is not None and peak > memory_limit:
                return peak, "out-of-memory"
            if stop and stop.is_set():
                return peak, "interrupted"
    except KeyboardInterrupt:
        return peak, "interrupted"
    return peak, None


@contextmanager
def claim_cores(count: int, group: str) -> Iterator[tuple[int, ...]]:
    """Wait for cores that no other thread or process of `group` holds on this machine.

    The lock on a set of cores is the name of an abstract socket, which needs no file and is
    freed when its holder dies. Only Linux has those, and only Linux pins.
    """
    if sys.platform != "linux":
        yield ()
        return
    cores = usable_cores()
    if count > len(cores):
        raise UsageError(f"a run cannot have {count} cores: there are {len(cores)}")
    shares = [tuple(cores[end - count : end]) for end in range(len(cores), count - 1, -count)]
    with socket.socket(socket.AF_UNIX) as lock:
        for share in itertools.cycle(shares):
            try:
                lock.bind(f"\0planner-{group}-core-{share[0]}")
                break
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
                if share == shares[-1]:
                    time.sleep(_SAMPLE_SECONDS)
        yield share
