import os
import sys

from setuptools import setup

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))

from building.commands import BuildExtensions, BuildPackage
from building.extensions import extensions

setup(
    ext_modules=extensions(),
    cmdclass={"build_ext": BuildExtensions, "build_py": BuildPackage},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
