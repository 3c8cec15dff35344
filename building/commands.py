"""The two steps of the build that differ from setuptools' own."""

import shutil
import tempfile
from pathlib import Path

from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py
from setuptools.errors import CCompilerError, ExecError, PlatformError

BUILD_ERRORS = (CCompilerError, ExecError, PlatformError)
NO_COMPILER = """\
the planner compiles its hot loops, and found no working C compiler with Python's headers.
Install them, then install the planner again:

    Debian, Ubuntu   sudo apt install build-essential python3-dev
    Fedora           sudo dnf install gcc python3-devel
    macOS            xcode-select --install
    Windows          "Build Tools for Visual Studio", with its C++ workload
"""


class BuildExtensions(build_ext):
    def run(self) -> None:
        super().run()
        if self.inplace:
            # The tests take a module for stale if it is older than its source.
            for extension in self.extensions:
                Path(self.get_ext_fullpath(extension.name)).touch()

    def build_extensions(self) -> None:
        try:
            super().build_extensions()
        except BUILD_ERRORS:
            self.require_compiler()
            raise

    def require_compiler(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            probe = Path(folder, "probe.c")
            probe.write_text("#include <Python.h>\n", encoding="utf-8")
            try:
                self.compiler.compile([str(probe)], output_dir=folder)
            except BUILD_ERRORS:
                raise PlatformError(NO_COMPILER) from None


class BuildPackage(build_py):
    """Ships `domains/` inside the package, for `plan examples`."""

    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            target = Path(self.build_lib, "planner", "domains")
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree("domains", target, ignore=shutil.ignore_patterns("__pycache__"))
