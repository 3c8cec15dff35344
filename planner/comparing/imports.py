"""A small program that lists the code which Python scripts and modules import, without running it.

    python imports.py SCRIPT_OR_MODULE...

It prints a JSON list of files. It is run by the interpreter that would run them, since only that
one knows where each name leads, and so it uses nothing of this package. The standard library is
left out, and the imports of an installed package are not followed further.
"""

from __future__ import annotations

import ast
import json
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path


def _imported_names(file: Path) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (OSError, SyntaxError, ValueError):
        return set()  # What cannot be read or parsed imports nothing.
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {*names, *(n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module)}


def _files_of(spec: ModuleSpec | None) -> list[Path]:
    """A package counts whole, because it may load code and data by any means."""
    if spec is None:
        return []
    if spec.submodule_search_locations is None:
        return [Path(spec.origin)] if spec.has_location and spec.origin else []
    files = [file for folder in spec.submodule_search_locations for file in Path(folder).rglob("*")]
    return [file for file in files if file.is_file() and "__pycache__" not in file.parts]


def _is_installed(file: Path) -> bool:
    return "site-packages" in file.parts or "dist-packages" in file.parts


def imported_files(scripts: list[Path], modules: list[str]) -> set[Path]:
    folders = [str(script.resolve().parent) for script in scripts]
    library = Path(ast.__file__).parent
    waiting = set(modules).union(*map(_imported_names, scripts))
    seen, found = {"", "__main__"}, set()
    while waiting:
        name = waiting.pop().partition(".")[0]
        if name in seen:
            continue
        seen.add(name)
        for file in _files_of(PathFinder.find_spec(name, folders)) + _files_of(find_spec(name)):
            if _is_installed(file):
                found.add(file)
            elif library not in file.parents:
                found.add(file)
                waiting |= _imported_names(file) if file.suffix == ".py" else set()
    return found


def main(*operands: str) -> None:
    if Path(sys.path[0]).resolve() == Path(__file__).resolve().parent:
        del sys.path[0]  # The modules beside this one are nothing to the scripts.
    scripts = [Path(word) for word in operands if Path(word).is_absolute()]
    modules = [word for word in operands if not Path(word).is_absolute()]
    print(json.dumps([str(file) for file in imported_files(scripts, modules)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
