"""The files that a planner's figures depend on, and a version that changes when any of them does.

A `Program` has a version of its own. What that leaves out is added here, and where it leaves out
nothing it stands as it is, so that runs which were saved under it still count.
"""

import base64
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path

from planner.external.peers import PEERS, SHORTHANDS
from planner.external.programs import named_paths, program_for
from planner.interop.programs import WRAPPER

_IMPORTS = Path(__file__).with_name("imports.py")
_PYTHON = re.compile(r"(python|pypy)[\d.]*(\.exe)?")


def version_of(planner: str, comparison: str) -> str:
    """Its dependencies are sought once in a comparison, but their contents at every call."""
    version = program_for(planner).version
    stamps = [(path.name, _stamp(path)) for path in _dependencies(planner, comparison)]
    if not stamps:
        return version
    return f"{version} + {hashlib.sha256(repr(stamps).encode()).hexdigest()[:12]}"


@functools.lru_cache
def _dependencies(planner: str, comparison: str) -> list[Path]:
    program = program_for(planner)
    command = program.command
    name, *options = shlex.split(planner)
    name = SHORTHANDS.get(name, name).split()[0]
    if "{problem}" in planner:
        return sorted(_used_by(command) - set(map(Path, filter(os.path.isfile, command))))
    if name == "plan":
        return sorted(_used_by(command, "planner"))
    if name in PEERS:
        return sorted(_used_by(options).union(*map(_edited_files, PEERS[name].packages)))
    engine = _imported_files([sys.executable], ["unified_planning", program.engine_module])
    return sorted({WRAPPER, *engine})


def _used_by(words: Sequence[str], *modules: str) -> set[Path]:
    """What the words name, and what the Python code among that imports."""
    paths = named_paths(words)
    files = [path for path in paths if path.is_file()]
    pythons = {file: _python_of(file) for file in files}
    code = [str(file) for file in files if file.suffix == ".py" or pythons[file]]
    code += [*modules, *re.findall(r"(?:^|\s)-m\s+([\w.]+)", " ".join(words))]
    if not code:
        return set(paths)
    choices = ([str(file)] if _PYTHON.fullmatch(file.name) else pythons[file] for file in files)
    return {*paths, *_imported_files(next(filter(None, choices), [sys.executable]), code)}


def _python_of(file: Path) -> list[str]:
    """The interpreter that a script's first line asks for, if it is a Python."""
    try:
        with file.open("rb") as script:
            line = os.fsdecode(script.readline(4096)) if script.read(2) == b"#!" else ""
    except OSError:
        return []
    words = line.split()
    return words if any(_PYTHON.fullmatch(os.path.basename(word)) for word in words) else []


def _imported_files(python: list[str], code: list[str]) -> list[Path]:
    with tempfile.TemporaryDirectory(prefix="plan-") as folder:  # As empty as that of a run.
        try:
            command = [*python, str(_IMPORTS), *code]
            done = subprocess.run(command, cwd=folder, input=b"", capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            return []  # It is no Python 3 that works, and the run will show whether that matters.
    return list(map(Path, json.loads(done.stdout.splitlines()[-1])))


def _edited_files(package: str) -> Iterator[Path]:
    """Those of an installed package that are no longer as its version has them."""
    for entry in metadata.files(package) or ():
        file = Path(entry.locate())
        if entry.hash and entry.hash.value != _stamp(file, entry.hash.mode):
            yield file


def _stamp(path: Path, algorithm: str = "sha256") -> str:
    """A digest of a file's content. A folder may be huge, so of that only sizes and times count."""
    try:
        if path.is_dir():
            return hashlib.new(algorithm, repr(sorted(_listing(path))).encode()).hexdigest()
        return _digest(path, algorithm, _status(path))
    except OSError:
        return repr(_status(path))


def _status(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _listing(folder: Path) -> Iterator[tuple[str, tuple[int, ...]]]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in ("__pycache__", ".git")]
        for name in names:
            yield os.path.join(parent, name), _status(Path(parent, name))


@functools.cache
def _digest(file: Path, algorithm: str, status: tuple[int, ...]) -> str:
    """Written as packages record it. `status` is there to make the cache miss after a change."""
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, algorithm).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")
