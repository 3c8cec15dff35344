"""How mypy should read the part of Cython's pure-Python mode that the planner uses."""

import builtins
from typing import Any, Protocol, TypeAlias, TypeVar

_T = TypeVar("_T")

class _Pointer(Protocol):
    def __getitem__(self, index: builtins.int, /) -> builtins.int: ...
    def __setitem__(self, index: builtins.int, value: builtins.int, /) -> None: ...

int: TypeAlias = builtins.int
longlong: TypeAlias = builtins.int
double: TypeAlias = float
bint: TypeAlias = bool
p_int: TypeAlias = _Pointer
p_longlong: TypeAlias = _Pointer
p_void: TypeAlias = Any
compiled: bool
gil: Any
nogil: Any
NULL: Any

def cclass(cls: _T) -> _T: ...
def final(cls: _T) -> _T: ...
def cfunc(function: _T) -> _T: ...
def ccall(function: _T) -> _T: ...
def cast(kind: type[_T], value: object) -> _T: ...
def declare(kind: type[_T], value: object = ...) -> _T: ...
