"""Finds the modules that import Cython, and turns them into extensions."""

import os
import shlex
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension

from building.declarations import Translation
from building.symbols import Module, Symbols

STAGE = Path("build", "cython")
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "infer_types": True,
    "binding": False,
    "auto_pickle": False,
}
# No flag names a processor: a wheel must run on any machine of its platform.
COMPILE = [] if sys.platform == "win32" else ["-O3", "-g0", "-fvisibility=hidden"]
# This environment variable adds flags after those. CFLAGS would replace Python's own, such as
# -fwrapv, and would reach every other package that pip builds.
ADDED_FLAGS = "PLAN_COMPILER_FLAGS"


def compiled_sources(root: Path = Path()) -> dict[str, Path]:
    return {
        ".".join(path.relative_to(root).with_suffix("").parts): path
        for path in sorted((root / "planner").rglob("*.py"))
        if "\nimport cython" in path.read_text(encoding="utf-8")
    }


def stage(path: Path, text: str) -> Path:
    """Leaves an unchanged file alone, so that it is not compiled again."""
    staged = STAGE / path
    if not staged.exists() or staged.read_text(encoding="utf-8") != text:
        staged.parent.mkdir(parents=True, exist_ok=True)
        staged.write_text(text, encoding="utf-8")
    return staged


def staged(sources: dict[str, Path]) -> list[Extension]:
    """Writes each module's rewritten source and its declarations, for Cython to read."""
    symbols = Symbols([Module(name, path.read_text("utf-8")) for name, path in sources.items()])
    added = shlex.split(os.environ.get(ADDED_FLAGS, ""))
    found = []
    for name, module in symbols.modules.items():
        translation, path = Translation(module, symbols), Path(*name.split("."))
        for package in path.parents[:-1]:
            stage(package / "__init__.py", "")
        stage(path.with_suffix(".pxd"), translation.pxd)
        source = stage(path.with_suffix(".py"), translation.source).as_posix()
        found.append(
            Extension(name, [source], extra_compile_args=COMPILE + added, extra_link_args=added)
        )
    return found


def cythonized(found: list[Extension]) -> list[Extension]:
    compiled: list[Extension] = cythonize(  # type: ignore[no-untyped-call]
        found,
        include_path=[str(STAGE)],
        compiler_directives=DIRECTIVES,
        # Other start methods would run setup.py again in each worker.
        nthreads=os.cpu_count() if sys.platform == "linux" and sys.version_info < (3, 14) else 0,
        quiet=True,
    )
    return compiled


def extensions() -> list[Extension]:
    return cythonized(staged(compiled_sources()))
