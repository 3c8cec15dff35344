"""The bundled domains."""

import os
from pathlib import Path

from planner.model.errors import UsageError

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds them inside the package, and a checkout beside it.
DOMAINS = (PACKAGE if (PACKAGE / "domains").is_dir() else PACKAGE.parent) / "domains"


def examples(folder: str | os.PathLike[str] | None = None) -> dict[str, list[Path]]:
    """The files of each bundled domain; or, given a folder, their copies in it.

    Nothing is copied if that would replace a file with other contents.
    """
    files = [path.relative_to(DOMAINS) for path in sorted(DOMAINS.glob("*/*.*"))]
    root = DOMAINS if folder is None else Path(folder)
    for file in files:
        if os.path.lexists(root / file) and not _is_copy(root / file, DOMAINS / file):
            raise UsageError(f"{root / file} exists and differs, so nothing was copied")
    found: dict[str, list[Path]] = {}
    for file in files:
        if not (root / file).exists():
            _create(root / file, (DOMAINS / file).read_bytes())
        found.setdefault(file.parent.name, []).append(root / file)
    return found


def _is_copy(path: Path, original: Path) -> bool:
    return path.is_file() and path.read_bytes() == original.read_bytes()


def _create(path: Path, content: bytes) -> None:
    """Leaves no part of a file behind, which the next attempt would take for the user's edit."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()
        raise
