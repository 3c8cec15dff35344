"""Files and strings as sources."""

from __future__ import annotations

import os

from planner.model.errors import mistake, unsupported
from planner.model.places import Source
from planner.reading import mistakes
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
        raise mistake(mistakes.wording.unreadable(name, error)) from None
    content = b"".join(blocks)
    if content[:1].isascii():  # It has no byte order mark, which saves a slow import.
        return text_source(content.decode(errors="backslashreplace"), name)
    import webencodings  # type: ignore[import-untyped]

    return text_source(webencodings.decode(content, "utf-8", "backslashreplace")[0], name)


def text_source(text: str, name: str) -> Source:
    _check_size(len(text), name)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return Source(name, text if text.endswith("\n") else text + "\n")


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise unsupported(f"{name} is larger than the limit of {MAX_BYTES >> 20} MiB")
