"""Runs the `console` and `python` blocks of the README and the manual, page by page, in order.

In a console block, the lines after `$ COMMAND` are its output, with `...` for any text. A command
with no lines after it must succeed. A Python block with `>>>` is a doctest. Pages run in a folder
that looks like the repository's root, so that the files they write are thrown away.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def tidy(text):
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n")


def matches(expected, output):
    # A line of dots may also stand for no line at all.
    pieces = re.split(r"^ *\.\.\.$\n?|\.\.\.", tidy(expected), flags=re.MULTILINE)
    return re.fullmatch(".*".join(map(re.escape, pieces)) + "\n?", tidy(output) + "\n", re.DOTALL)


def run_console(block):
    code = 0
    for command, expected in COMMAND.findall(block):
        done = subprocess.run(
            ["bash", "-c", f"(exit {code}); {command}"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=120,
        )
        code = done.returncode
        right = matches(expected, done.stdout) if expected.strip() else code == 0
        assert right, f"$ {command}\nexit {code}, with:\n{done.stdout}\nexpected:\n{expected}"


def run_python(block, names, page):
    if not block.startswith(">>>"):
        exec(compile(block, page.name, "exec"), names)
        return
    test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(test, clear_globs=False).failed
    names.update(test.globs)


@pytest.fixture
def checkout(tmp_path, monkeypatch, plan):
    programs, folder = tmp_path / "bin", tmp_path / "checkout"
    programs.mkdir()
    for name, command in {"plan": plan.line(), "python": [sys.executable]}.items():
        (programs / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (programs / name).chmod(0o755)
    for name in ("domains", "tools", "tests/cases"):
        shutil.copytree(ROOT / name, folder / name)
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    monkeypatch.chdir(folder)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda page: page.name
)
def test_commands_and_snippets(page, checkout):
    names = {"__name__": "snippet"}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "console":
            run_console(block)
        else:
            run_python(block, names, page)


def test_links_lead_to_files():
    for page in PAGES:
        prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


@pytest.mark.parametrize(
    ("expected", "output", "right"),
    [
        ("a\n...\nb", "a\nx\ny\nb\n", True),
        ("a\n...\nb", "a\nb\n", True),
        ("a\n...", "a\n", True),
        ("took ... s", "took 3 s\n", True),
        ("a", "a\nb\n", False),
        ("a.c", "abc\n", False),
    ],
)
def test_dots_stand_for_any_text(expected, output, right):
    assert bool(matches(expected, output)) == right


def test_the_architecture_quotes_the_source_as_it_is():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    source = "\n".join(path.read_text("utf-8") for path in (ROOT / "planner").rglob("*.py"))
    _diagram, *quotes = re.findall(r"^```text\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    words = " ".join(source.split())
    assert len(quotes) >= 2
    assert [quote for quote in quotes if " ".join(quote.split()) not in words] == []
