"""Saving an output under the name that the user gave, without harm to what is there.

A regular file is replaced whole. Anything else is a stream, which is only ever added to: a device,
a pipe, or a descriptor that the caller opened, whatever file is behind it.
"""

from __future__ import annotations

import errno
import os
import stat
import sys
import time

from planner.cli.output import OutputError
from planner.model.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import TypeAlias

# Gives the seconds until the time limit, if there is one.
Remaining: TypeAlias = "Callable[[], float | None]"

MOST_LINKS = 40  # As many as Linux follows.
CLOSED = -1  # A descriptor that can never be written to.
POLL_SECONDS = 0.02  # Less would notice a reader or the limit sooner, and wake more often.
# A run may end at its limit, so even past it a reader gets this long to take the next piece.
STALL_SECONDS = 0.5


class Destination:
    """Make it before any work, while the only open descriptors are those of the caller."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.target = _followed(path)
        self.descriptor = _descriptor(self.target)
        self.is_standard_output = self.descriptor == 1
        self.is_stream = (
            self.descriptor is not None
            or _descriptor_owner(self.target) is not None
            or _is_special(path)
        )

    def save(self, content: str | bytes, remaining: Remaining) -> None:
        data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
        # Standard output may go to a pager, whose user reads at leisure.
        patience = Patience((lambda: None) if self.is_standard_output else remaining)
        try:
            if self.descriptor is not None:
                _send(self.descriptor, data, patience)
            elif self.is_stream:
                with open(_open_stream(self.path, patience), "wb") as stream:
                    _send(stream.fileno(), data, patience)
            else:
                _save_file(self.target, data)
        except OSError as error:
            if self.is_standard_output and isinstance(error, BrokenPipeError):
                raise
            raise OutputError(self.path, error) from error


def destinations(
    paths: Iterable[str | None], inputs: Iterable[str | None]
) -> list[Destination | None]:
    """One for each path that is given. None may be an input, and only streams may be shared."""
    found = [None if path is None else Destination(path) for path in paths]
    outputs = [output for output in found if output and not _is_special(output.path)]
    protected = list(filter(None, inputs))
    for number, output in enumerate(outputs):
        rivals = [o.path for o in outputs[:number] if not (o.is_stream and output.is_stream)]
        for other in protected + rivals:
            if _is_same_file(output.path, other):
                raise UsageError(f"writing {output.path} would overwrite {other}")
    return found


def _is_special(path: str) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


def _is_same_file(path: str, other: str) -> bool:
    if os.path.exists(path) and os.path.exists(other):
        return os.path.samefile(path, other)
    return os.path.realpath(path) == os.path.realpath(other)


def _followed(path: str) -> str:
    """Where its symbolic links lead, short of the file behind a descriptor.

    `realpath` would go on to that file. It would also turn `folder/` and `missing/../name`, which
    the system refuses, into names that it takes.
    """
    for _ in range(MOST_LINKS):
        if not os.path.islink(path) or _descriptor_owner(path) is not None:
            break
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    return path


def _descriptor_owner(path: str) -> int | None:
    """The process, if the path is one of its descriptors."""
    folder, name = os.path.split(path)
    if name.isdecimal():
        match os.path.realpath(folder).split("/"):
            case ["", "dev", "fd"]:
                return os.getpid()
            case ["", "proc", process, *_, "fd"] if process.isdecimal():
                return int(process)
    return None


def _descriptor(path: str) -> int | None:
    """Our own descriptor that the path stands for, by its name or by its file."""
    is_ours = _descriptor_owner(path) == os.getpid()
    if not os.path.exists(path):
        return CLOSED if is_ours else None
    status = os.stat(path)
    for number, stream in enumerate((sys.stdout, sys.stderr), 1):
        # Windows gives all devices and pipes the inode 0.
        if status.st_ino and os.path.samestat(status, os.fstat(stream.fileno())):
            return number
    return int(os.path.basename(path)) if is_ours else None


def _save_file(path: str, data: bytes) -> None:
    try:
        # Opening it refuses a file that is write-protected, which a rename would not.
        os.close(os.open(path, os.O_WRONLY))
    except FileNotFoundError:
        _replace(path, data, None)
        return
    old = os.stat(path)
    if old.st_nlink == 1:  # A rename would part a file from its other names.
        try:
            _replace(path, data, old)
            return
        except OSError:
            pass  # Its folder is not ours to write, its owner not ours to give, or it is mounted.
    _rewrite(path, data)


def _replace(path: str, data: bytes, old: os.stat_result | None) -> None:
    """Atomic: a reader sees the old file or the new one, and a failure leaves the old one."""
    draft = os.path.join(os.path.dirname(path), f".plan-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if old:
                new = os.fstat(file.fileno())
                if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
                    os.chown(draft, old.st_uid, old.st_gid)
                os.chmod(draft, stat.S_IMODE(old.st_mode))
            file.write(data)
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.remove(draft)


def _rewrite(path: str, data: bytes) -> None:
    """In place. The old bytes keep their room until the end, so a failure can put them back."""
    with open(path, "rb") as file:
        old = file.read()

    def write(content: bytes) -> None:
        with open(path, "r+b") as file:
            file.write(content)
            file.truncate()

    try:
        write(data)
    except BaseException:
        write(old)
        raise


class Patience:
    """Waiting for a reader, which ends once the time limit has passed and the reader stalls."""

    def __init__(self, remaining: Remaining) -> None:
        self.remaining = remaining
        self.renew()

    def renew(self) -> None:
        self.stalled_at = time.monotonic() + STALL_SECONDS

    def check(self) -> None:
        seconds = self.remaining()
        if seconds is not None and seconds < POLL_SECONDS and time.monotonic() > self.stalled_at:
            raise TimeoutError(errno.ETIMEDOUT, "nothing read it in time")


def _open_stream(path: str, patience: Patience) -> int:
    """A blocking `open` of a FIFO would wait for a reader for ever."""
    while True:
        try:
            return os.open(path, os.O_WRONLY | os.O_APPEND | getattr(os, "O_NONBLOCK", 0))
        except OSError as error:
            if error.errno != errno.ENXIO or not stat.S_ISFIFO(os.stat(path).st_mode):
                raise
        patience.check()
        time.sleep(POLL_SECONDS)


def _send(descriptor: int, data: bytes, patience: Patience) -> None:
    if descriptor == CLOSED:
        raise OSError(errno.EBADF, os.strerror(errno.EBADF))
    if sys.platform == "win32":  # It can poll nothing but sockets.
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(data)
        return
    import select

    os.write(descriptor, b"")  # One that is open only for reading fails here, and never gets ready.
    sent = 0
    while sent < len(data):
        # Others share the descriptor, so it stays blocking, and gets only what is sure to fit.
        if select.select([], [descriptor], [], POLL_SECONDS)[1]:
            sent += os.write(descriptor, data[sent : sent + select.PIPE_BUF])
            patience.renew()
        else:
            patience.check()
