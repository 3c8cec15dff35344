from pathlib import Path
from textwrap import dedent

import pytest

from building.declarations import Translation
from building.symbols import Module, Symbols

CONTAINERS = Path(__file__).resolve().parents[2] / "planner" / "containers"
IMPORTS = """\
import cython
from planner.containers.arrays import Doubles, Ints, Lists, Longs, ints
from planner.containers.meter import Meter
from planner.containers.tables import Rows
"""


@pytest.fixture(scope="session")
def containers():
    """The sources of the real containers, by the names of their modules."""
    names = ("arrays", "meter", "tables")
    return {f"planner.containers.{name}": CONTAINERS / f"{name}.py" for name in names}


@pytest.fixture(scope="session")
def translate(containers):
    """Translates a text as the module `sample`. Each keyword gives another compiled module."""
    texts = {name: path.read_text(encoding="utf-8") for name, path in containers.items()}

    def translation(text, imports=IMPORTS, **others):
        own = {"sample": imports + dedent(text)} | {n: dedent(t) for n, t in others.items()}
        symbols = Symbols([Module(name, source) for name, source in (texts | own).items()])
        return Translation(symbols.modules["sample"], symbols)

    return translation
