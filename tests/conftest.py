"""Makes sure that the tests run today's source, compiled or not, and offers the command `plan`."""

import json
import os
import runpy
import shutil
import subprocess
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

from building.extensions import compiled_sources

ROOT = Path(__file__).resolve().parents[1]
SUFFIX = EXTENSION_SUFFIXES[0]


def put_on_path(folder):
    """For subprocesses."""
    folders = filter(None, [str(folder), os.environ.get("PYTHONPATH")])
    os.environ["PYTHONPATH"] = os.pathsep.join(folders)


def refresh_build():
    """A compiled module shadows its source, so one that is stale would be tested in its place."""
    sources = {path.with_suffix(SUFFIX): path for path in compiled_sources(ROOT).values()}
    for orphan in set((ROOT / "planner").rglob(f"*{SUFFIX}")) - set(sources):
        orphan.unlink()
    if any(not b.exists() or b.stat().st_mtime < s.stat().st_mtime for b, s in sources.items()):
        command = [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"]
        build = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        if build.returncode:
            raise RuntimeError(f"the build was stale, and building again failed:\n{build.stderr}")


# This cannot wait for a hook: another conftest.py may import the planner before the first one.
put_on_path(ROOT)
if "--uncompiled" in sys.argv:
    put_on_path(ROOT / "tests" / "uncompiled")
    runpy.run_path(str(ROOT / "tests" / "uncompiled" / "sitecustomize.py"))
elif "PYTEST_XDIST_WORKER" not in os.environ:
    refresh_build()


def pytest_addoption(parser):
    parser.addoption("--uncompiled", action="store_true", help="run the hot loops as plain Python")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "uncompiled: CI runs it again with --uncompiled, and under AddressSanitizer"
    )


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nCI has all that the tests need, so a skip is a failure.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


class Command:
    """`plan(*words)` runs the real command from the repository's root, and returns the process."""

    @staticmethod
    def line(*words):
        return [sys.executable, "-m", "planner", *map(str, words)]

    def __call__(self, *words, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        defaults = {"cwd": ROOT, "encoding": "utf-8", "timeout": 120, **pipes}
        return subprocess.run(self.line(*words), **defaults | options)

    def json(self, *words, **options):
        """The exit code, and the object that `--json` prints."""
        done = self(*words, "--json", **options)
        return done.returncode, json.loads(done.stdout)


@pytest.fixture(scope="session")
def plan():
    return Command()


@pytest.fixture(scope="module")
def chromium():
    """A Playwright browser."""
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("Chromium is not on the PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)
