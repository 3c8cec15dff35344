"""What stands in for a C pointer when the containers run uncompiled. It catches every bad use."""

from __future__ import annotations

import weakref
from array import array
from typing import Any


class CheckedBlock:
    """Only the items below the owner's `size` may be touched, and none once the block has moved."""

    __slots__ = ("items", "owner")

    def __init__(self, owner: Any, code: str, capacity: int, old: object) -> None:
        self.owner = weakref.proxy(owner)
        self.items: Any = array(code, [-123456789]) * capacity  # C leaves new memory unset.
        if isinstance(old, CheckedBlock):
            self.items[: len(old.items)] = old.items
            old.items = ()

    def __getitem__(self, index: int) -> Any:
        if not 0 <= index < self.owner.size:
            raise IndexError(index)
        return self.items[index]

    def __setitem__(self, index: int, value: float) -> None:
        if not 0 <= index < self.owner.size:
            raise IndexError(index)
        self.items[index] = value
