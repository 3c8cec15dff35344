"""The bundled domains."""

from __future__ import annotations

import os
import shutil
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
        if (root / file).exists() and (root / file).read_bytes() != (DOMAINS / file).read_bytes():
            raise UsageError(f"{root / file} exists and differs, so nothing was copied")
    found: dict[str, list[Path]] = {}
    for file in files:
        if not (root / file).exists():
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(DOMAINS / file, root / file)
        found.setdefault(file.parent.name, []).append(root / file)
    return found
