"""For a caller that has no other work to take turns with."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import TypeVar

    T = TypeVar("T")


def finish(slices: Generator[object, None, T]) -> T:
    """What a generator that works in slices returns."""
    try:
        while True:
            next(slices)
    except StopIteration as end:
        result: T = end.value
        return result
