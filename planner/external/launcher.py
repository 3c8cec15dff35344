"""A small program that runs one command and measures it.

    python launcher.py SECONDS CORES FOLDER COMMAND...

It is a process of its own because the kernel counts a parent's memory into the peak of its
child, and because it outlives a caller that is killed: the command ends when standard input
closes. It prints the exit code, wall-clock and CPU seconds, peak bytes of the largest process, and
whether it stopped the command. FOLDER takes the log, and is removed if nobody is left to listen.

Windows keeps no account of a process's descendants, so there they are sampled.
"""

from __future__ import annotations

import ctypes
import os
import select
import signal
import sys
import threading
import time

LOG = "output.log"
_PR_SET_CHILD_SUBREAPER = 36
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
_SAMPLE_SECONDS = 0.02  # Less would miss fewer peaks of memory, and take more time from the run.
_CANNOT_RUN = 127  # As a shell reports it.

Report = tuple[int, float, float, int, bool]


def _complaint(command: list[str], error: OSError) -> bytes:
    return f"cannot run {command[0]}: {error.strerror}\n".encode()


def _start(command: list[str], log: str) -> tuple[int, float]:
    """The command's process, and the moment it began: after the fork, which is our cost."""
    reader, writer = os.pipe()
    if process := os.fork():
        os.close(writer)
        return process, float(os.read(reader, 64))
    try:
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT, 0o600), 1)
        os.dup2(1, 2)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.write(writer, b"%r" % time.monotonic())
        os.execv(command[0], command)
    except OSError as error:
        os.write(2, _complaint(command, error))
    finally:
        os._exit(_CANNOT_RUN)


def _kill_group(leader: int) -> None:
    try:
        os.killpg(leader, signal.SIGKILL)
    except OSError:
        pass  # All of it has ended.


def _sweep() -> None:
    """End what the command left running, in any group, and wait, so that its usage is counted."""
    try:
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                _kill_descendants()
                os.wait()
    except ChildProcessError:
        pass


def _kill_descendants() -> None:
    import psutil  # Only now: whatever is loaded before the fork counts as the command's memory.

    for process in psutil.Process().children(recursive=True):
        try:
            process.kill()
        except psutil.NoSuchProcess:
            pass


def _run_forked(command: list[str], log: str, seconds: float | None, cores: str) -> Report:
    import resource

    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Orphans come to us.
        if cores:
            os.sched_setaffinity(0, map(int, cores.split(",")))
    stopped = threading.Event()
    leader, start = _start(command, log)

    def guard() -> None:
        select.select([0], [], [], seconds)
        stopped.set()
        _kill_group(leader)

    threading.Thread(target=guard, daemon=True).start()
    _, status = os.waitpid(leader, 0)
    elapsed = time.monotonic() - start
    code = os.waitstatus_to_exitcode(status)
    killed = stopped.is_set() and code == -signal.SIGKILL
    _kill_group(leader)
    _sweep()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _BYTES_PER_RSS_UNIT
    return code, elapsed, cpu, peak, killed


def _run_sampled(command: list[str], log: str, seconds: float | None) -> Report:
    import subprocess
    from contextlib import suppress

    import psutil

    input_closed = threading.Event()

    def listen() -> None:
        os.read(0, 1)
        input_closed.set()

    with open(log, "wb") as output:
        try:
            leader = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        except OSError as error:
            output.write(_complaint(command, error))
            return _CANNOT_RUN, 0.0, 0.0, 0, False
    start = time.monotonic()
    threading.Thread(target=listen, daemon=True).start()
    # Every process that was ever seen stays here, because an orphan is nobody's descendant.
    cpu: dict[psutil.Process, float] = {}
    peak, deadline = 0, float("inf") if seconds is None else start + seconds

    def sample() -> int:
        """Gives the resident bytes of the largest process."""
        sizes = [0]
        for process in psutil.Process().children(recursive=True):
            cpu.setdefault(process, 0.0)
        for process in cpu:
            with suppress(psutil.Error):  # A process may end at any moment.
                cpu[process] = sum(process.cpu_times()[:2])
                sizes.append(process.memory_info().rss)
        return max(sizes)

    while leader.returncode is None and not input_closed.is_set() and time.monotonic() < deadline:
        peak = max(peak, sample())
        with suppress(subprocess.TimeoutExpired):
            leader.wait(_SAMPLE_SECONDS)
    elapsed, killed = time.monotonic() - start, leader.poll() is None
    sample()
    for process in cpu:
        with suppress(psutil.Error):
            process.kill()
    code = leader.wait()
    psutil.wait_procs(cpu, timeout=1)  # Until they have gone, their folder cannot be removed.
    return code, elapsed, sum(cpu.values()), peak, killed


def main(seconds: str, cores: str, folder: str, *command: str) -> None:
    log, limit = os.path.join(folder, LOG), float(seconds) if seconds else None
    if sys.platform == "win32":
        code, elapsed, cpu, peak, killed = _run_sampled(list(command), log, limit)
    else:
        code, elapsed, cpu, peak, killed = _run_forked(list(command), log, limit, cores)
    try:
        os.write(1, f"{code} {elapsed} {cpu} {peak} {int(killed)}\n".encode())
    except OSError:
        import shutil

        os.chdir(os.path.dirname(folder))  # Windows does not remove a working folder.
        shutil.rmtree(folder, ignore_errors=True)  # The caller has gone, and cannot.


if __name__ == "__main__":
    main(*sys.argv[1:])
