"""The base of immutable values.

It stands in for frozen dataclasses, whose import and class creation would take longer than
solving a small task.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self, dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda cls: cls


_INCIDENTAL = ("place", "places", "warnings")


@dataclass_transform(frozen_default=True)
class Value:
    """Annotated names are fields. Equality ignores `place`, `places` and `warnings`."""

    _fields: ClassVar[tuple[str, ...]] = ()
    _compared: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls._fields = (*cls._fields, *cls.__annotations__)
        cls._compared = tuple(name for name in cls._fields if name not in _INCIDENTAL)
        cls.__match_args__ = cls._fields  # type: ignore[attr-defined, misc]

    def __init__(self, *values: object, **named: object) -> None:
        # Twice as fast as `zip` or `enumerate`, and a large domain has a million values.
        state, fields, index = self.__dict__, self._fields, 0
        for value in values:
            state[fields[index]] = value
            index += 1
        for name in named:
            if name not in fields:
                raise TypeError(f"{type(self).__name__} has no field {name!r}")
            state[name] = named[name]

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return type(self)(**self._asdict() | changes)

    def _asdict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._fields}

    def _key(self) -> tuple[object, ...]:
        return tuple([getattr(self, name) for name in self._compared])

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._compared)
        return f"{type(self).__name__}({fields})"
