"""Limits on time and memory, checked by polling, and what the machine has to give."""

from __future__ import annotations

import os
import sys
import time

from planner.model.errors import LimitError

# Linux is asked through /proc, because importing psutil takes longer than solving a small task.
# Elsewhere the import cannot wait, as the first look at memory may come in a signal handler.
if sys.platform != "linux":
    import psutil

WORK_PER_SECOND = 600_000_000  # Roughly, in the units of a `Meter`.
MEMORY_PERIOD = 0.01
# Of the memory that the system would grant, the part that a run with no stated limit may take.
SAFE_SHARE = 0.85
# Other processes grow too, so the system is asked again after each growth by so many bytes.
MEMORY_STRIDE = 16 << 20
TIGHT = 0.88  # Of the limit.
_MAPPED, _RESIDENT, _WRITABLE = 0, 1, 5  # Columns of /proc/self/statm.


class Stopped(Exception):
    """Ends the work of a thread whose result is no longer wanted."""


class Limits:
    """`check` raises `LimitError` once either limit is passed. The clock starts at creation."""

    def __init__(self, time_limit: float | None = None, memory_limit: int | None = None) -> None:
        self.started = time.monotonic()
        self.time_limit = time_limit
        self.memory_limit = memory_limit
        self._ceiling = 0.0
        self.used = self._first_use = self._next_use = 0  # Bytes, at the last look.
        self._next_memory_check = 0.0 if memory_limit else MEMORY_PERIOD

    def elapsed(self) -> float:
        return time.monotonic() - self.started

    def check(self) -> None:
        if self.time_limit is not None and self.elapsed() >= self.time_limit:
            raise LimitError("timeout")
        self.look_at_memory()
        if self.used > self._ceiling:
            raise LimitError("out-of-memory")

    def spare_memory(self) -> float:
        """The bytes that the process may still take."""
        used = memory_in_use()
        self._next_memory_check = self.elapsed() + MEMORY_PERIOD
        if used >= self._next_use:
            first = self._first_use = self._first_use or used
            safe = first + SAFE_SHARE * (used - first + _grantable())
            self._ceiling = min(self.memory_limit or float("inf"), safe)
            self._next_use = used + MEMORY_STRIDE
        self.used = used
        return self._ceiling - used

    def look_at_memory(self) -> None:
        """Brings `used` up to date, unless that was done a moment ago."""
        if self.elapsed() >= self._next_memory_check:
            self.spare_memory()

    def is_tight(self) -> bool:
        """Whether memory is so short that a table which doubles might pass the limit."""
        return self.used > TIGHT * self._ceiling


def release_memory() -> None:
    """glibc keeps what has been freed, and one thread would not use what another has."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # musl has one heap.
            trim(0)


def usable_cores() -> list[int]:
    """The cores that the process may run on, but no more than its control groups keep busy."""
    if sys.platform != "linux":
        return list(range(os.cpu_count() or 1))
    cores = sorted(os.sched_getaffinity(0))
    for folder, version in _control_groups("cpu"):
        names = ("max",) if version == 2 else ("cfs_quota_us", "cfs_period_us")
        match " ".join([_read(f"{folder}/cpu.{name}") for name in names]).split():
            case [quota, period] if quota.isdigit():
                del cores[max(1, int(quota) // int(period)) :]
    return cores


def memory_in_use() -> int:
    """The resident size of the process in bytes."""
    if sys.platform != "linux":
        return psutil.Process().memory_info().rss
    return _size(_RESIDENT)


def address_space_left() -> float:
    """The bytes that may still be mapped under `ulimit -v` and `ulimit -d`.

    It is for code that cannot fail safely. Only Linux holds mappings to those limits.
    """
    caps = _read("/proc/self/limits").replace("unlimited", "0").replace("data size", "data")
    left = [float("inf")]
    for name, column in (("space", _MAPPED), ("data", _WRITABLE)):
        if most := _field(caps, name):
            left.append(most - _size(column))
    return min(left)


def _size(column: int) -> int:
    pages = _read("/proc/self/statm").split()
    return int(pages[column]) * os.sysconf("SC_PAGE_SIZE") if pages else 0


def _grantable() -> float:
    """What the machine and the control groups have left. Past that, the system kills.

    A limit on address space needs no such care: under it, an allocation simply fails.
    """
    if sys.platform != "linux":
        return psutil.virtual_memory().available
    left = [1024.0 * _field(_read("/proc/meminfo"), "MemAvailable:") or float("inf")]
    for folder, version in _control_groups("memory"):
        limit, usage, total = (
            ("max", "current", "")
            if version == 2
            else ("limit_in_bytes", "usage_in_bytes", "total_")
        )
        most = _read(f"{folder}/memory.{limit}").strip()
        if most.isdigit():
            # The kernel drops cached files, whether lately used or not, before it kills.
            counts = _read(f"{folder}/memory.stat")
            cache = _field(counts, f"{total}active_file") + _field(counts, f"{total}inactive_file")
            left.append(int(most) - int(_read(f"{folder}/memory.{usage}") or 0) + cache)
    return min(left)


def _control_groups(controller: str) -> list[tuple[str, int]]:
    """The folder and cgroup version of the process's group, and of each group above it."""
    groups = []
    for line in _read("/proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        root, version = (
            (f"/sys/fs/cgroup/{controller}", 1) if controllers else ("/sys/fs/cgroup", 2)
        )
        parts = group.rstrip("/").split("/")
        groups += [(root + "/".join(parts[: depth + 1]), version) for depth in range(len(parts))]
    return groups


def _field(text: str, name: str) -> int:
    words = text.split()
    return int(words[words.index(name) + 1]) if name in words else 0


def _read(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""
