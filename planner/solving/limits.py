"""Limits on time and memory, checked by polling, and what the machine has to give."""

from __future__ import annotations

import os
import time

from planner.model.errors import LimitError

WORK_PER_SECOND = 600_000_000  # Roughly, in the units of a `Meter`.
MEMORY_PERIOD = 0.01
# Of the memory that the system would grant, the part that a run with no stated limit may take.
SAFE_SHARE = 0.85
# Other processes grow too, so the system is asked again after each growth by so many bytes.
MEMORY_STRIDE = 16 << 20


class Limits:
    """`check` raises `LimitError` once either limit is passed. The clock starts at creation."""

    def __init__(self, time_limit: float | None = None, memory_limit: int | None = None) -> None:
        self.started = time.monotonic()
        self.time_limit = time_limit
        self.memory_limit = memory_limit
        self._ceiling = 0.0
        self._first_use = self._next_use = 0
        self._next_memory_check = 0.0 if memory_limit else MEMORY_PERIOD

    def elapsed(self) -> float:
        return time.monotonic() - self.started

    def check(self) -> None:
        elapsed = self.elapsed()
        if self.time_limit is not None and elapsed >= self.time_limit:
            raise LimitError("timeout")
        if elapsed >= self._next_memory_check:
            self._next_memory_check = elapsed + MEMORY_PERIOD
            if self.spare_memory() < 0:
                raise LimitError("out-of-memory")

    def spare_memory(self) -> float:
        """The bytes that the process may still take."""
        used = memory_in_use()
        if used >= self._next_use:
            first = self._first_use = self._first_use or used
            safe = first + SAFE_SHARE * (used - first + _grantable())
            self._ceiling = min(self.memory_limit or float("inf"), safe)
            self._next_use = used + MEMORY_STRIDE
        return self._ceiling - used


def usable_cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def memory_in_use() -> int:
    """The resident size of the process in bytes; where there is no /proc, its peak."""
    pages = _read("/proc/self/statm").split()
    if pages:
        return int(pages[1]) * os.sysconf("SC_PAGE_SIZE")
    if os.name != "posix":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # Bytes on macOS.


def address_space_left() -> float:
    """The bytes that may still be mapped under `ulimit -v`, for code that cannot fail safely."""
    pages = _read("/proc/self/statm").split()
    most = _field(_read("/proc/self/limits").replace("unlimited", "0"), "space")
    return most - int(pages[0]) * os.sysconf("SC_PAGE_SIZE") if most else float("inf")


def _grantable() -> float:
    """What the machine and the control groups have left. Past that, the system kills.

    A limit on address space needs no such care: under it, an allocation simply fails.
    """
    left = [1024.0 * _field(_read("/proc/meminfo"), "MemAvailable:") or float("inf")]
    for line in _read("/proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        root, limit, usage, cache = (
            ("/sys/fs/cgroup/memory", "limit_in_bytes", "usage_in_bytes", "total_inactive_file")
            if controllers
            else ("/sys/fs/cgroup", "max", "current", "inactive_file")
        )
        parts = group.rstrip("/").split("/")
        for depth in range(len(parts), 0, -1):
            prefix = f"{root}{'/'.join(parts[:depth])}/memory."
            most = _read(prefix + limit).strip()
            if most.isdigit():
                taken = int(_read(prefix + usage) or 0) - _field(_read(prefix + "stat"), cache)
                left.append(int(most) - taken)
    return min(left)


def _field(text: str, name: str) -> int:
    words = text.split()
    return int(words[words.index(name) + 1]) if name in words else 0


def _read(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""
