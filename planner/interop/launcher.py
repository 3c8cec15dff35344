"""A small program that runs one command and measures it.

    python launcher.py SECONDS CORES FOLDER COMMAND...

It is a process of its own because the kernel counts a parent's memory into the peak of its
child, and because it outlives a caller that is killed: the command ends when standard input
closes. It prints the exit code, wall-clock and CPU seconds, peak bytes of the largest process, and
whether it stopped the command. FOLDER takes the log, and is removed if nobody is left to listen.
"""

from __future__ import annotations

import ctypes
import os
import resource
import select
import signal
import sys
import threading
import time

LOG = "output.log"
_PR_SET_CHILD_SUBREAPER = 36
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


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
        os.write(2, f"cannot run {command[0]}: {error.strerror}\n".encode())
    finally:
        os._exit(127)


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


def main(seconds: str, cores: str, folder: str, *command: str) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Orphans come to us.
        if cores:
            os.sched_setaffinity(0, map(int, cores.split(",")))
    stopped = threading.Event()
    leader, start = _start(list(command), os.path.join(folder, LOG))

    def guard() -> None:
        select.select([0], [], [], float(seconds) if seconds else None)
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
    try:
        os.write(1, f"{code} {elapsed} {cpu} {peak} {int(killed)}\n".encode())
    except BrokenPipeError:
        import shutil

        shutil.rmtree(folder, ignore_errors=True)  # The caller has gone, and cannot.


if __name__ == "__main__":
    main(*sys.argv[1:])
