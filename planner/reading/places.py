"""The places of declarations and facts, of which there may be millions."""

from __future__ import annotations

from _collections_abc import Mapping  # Unlike `collections.abc`, this is already loaded.

from planner.containers.arrays import Ints
from planner.model.places import Place, Source
from planner.model.task import Ground

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

# A kind, its names or facts, and the offset and the length of each in turn.
Spans = tuple[str, "Sequence[str | Ground]", Source, Ints]


class Places(Mapping[tuple[str, ...], Place]):
    """Builds its index on first use, and a `Place` only when asked for one."""

    def __init__(self, *groups: Spans) -> None:
        self._groups = groups
        self._index: dict[tuple[str, ...], tuple[Spans, int]] = {}

    def _indexed(self) -> dict[tuple[str, ...], tuple[Spans, int]]:
        if not self._index:
            self._index = {
                (group[0], name) if isinstance(name, str) else (group[0], *name): (group, position)
                for group in self._groups
                for position, name in enumerate(group[1])
            }
        return self._index

    def __getitem__(self, key: tuple[str, ...]) -> Place:
        (_, _, source, spans), position = self._indexed()[key]
        return Place(source, spans[2 * position], spans[2 * position + 1])

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return iter(self._indexed())

    def __len__(self) -> int:
        return len(self._indexed())

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)
