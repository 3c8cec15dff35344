"""Files and strings as sources."""

from __future__ import annotations

import os

import webencodings  # type: ignore[import-untyped]

from planner.model.errors import Diagnostic, InputError, unsupported
from planner.model.places import Source
from planner.reading.limits import MAX_BYTES


def read_source(path: str | os.PathLike[str]) -> Source:
    """Reads UTF-8, or UTF-16 with a byte order mark. Other bytes stay distinct, as escapes."""
    name = os.fspath(path)
    try:
        with open(name, "rb") as file:
            _check_size(os.fstat(file.fileno()).st_size, name)
            blocks: list[bytes] = []
            # A pipe or a device has no size, and may have no end.
            while block := file.read(1 << 20):
                _check_size((len(blocks) << 20) + len(block), name)
                blocks.append(block)
    except (OSError, ValueError) as error:
        from planner.reading.mistakes.wording import unreadable

        raise InputError(Diagnostic("error", unreadable(name, error))) from None
    text, _ = webencodings.decode(b"".join(blocks), "utf-8", "backslashreplace")
    return text_source(text, name)


def text_source(text: str, name: str) -> Source:
    _check_size(len(text), name)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return Source(name, text if text.endswith("\n") else text + "\n")


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise unsupported(f"{name} is larger than the limit of {MAX_BYTES >> 20} MiB")
